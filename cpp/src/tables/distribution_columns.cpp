// Writes a cutoff's quantiles, joint bands, total and paths.
#include <algorithm>
#include <cmath>
#include <utility>

#include "tables/distributions.hpp"

namespace rescp::tables {

using distribution::Margin;
using distribution::Total;

void SeriesDistributions::write_quantiles() {
  values_.resize(results_.chances.size());
  for (std::size_t i = 0; i < margins_.size(); ++i) {
    margins_[i].quantiles(results_.chances, values_.data());
    for (std::size_t k = 0; k < values_.size(); ++k) put(results_.quantiles, k, i, values_[k]);
  }
}

// Each band contains the row's own interval, and the bands of the lower levels.
void SeriesDistributions::write_joint_bands(const Layout& layout) {
  const bool is_joint = std::ranges::count_if(margins_, &Margin::is_warm) > 1;
  double reach = -HUGE_VAL;
  for (const std::size_t level : layout.level_order) {
    if (is_joint)
      reach = std::max(reach, dependence_.joint_reach(margins_, layout.options.levels[level]));
    for (std::size_t i = 0; i < margins_.size(); ++i) {
      if (!margins_[i].is_issued()) continue;
      const Interval own = issued_[i * layout.levels() + level];
      const Interval band = is_joint ? margins_[i].band(reach, layout.options.side) : own;
      put(results_.bands, 2 * level, i, std::min(band.lower, own.lower));
      put(results_.bands, 2 * level + 1, i, std::max(band.upper, own.upper));
    }
  }
}

void SeriesDistributions::write_total(const Layout& layout, Total how) {
  const auto total = [&](const auto& value_at) {
    values_.resize(margins_.size());
    for (std::size_t i = 0; i < values_.size(); ++i) values_[i] = value_at(i);
    return distribution::total_of(values_, how);
  };
  const auto put_all = [&](std::span<double> columns, std::size_t column, double value) {
    for (std::size_t i = 0; i < margins_.size(); ++i) put(columns, column, i, value);
  };
  const double forecast = total([&](std::size_t i) { return rows_.forecast[first_ + i]; });
  put_all(results_.details, 0, forecast);
  put_all(results_.details, 1,
          total([&](std::size_t i) { return actuals_.find(rows_.time[first_ + i]); }));
  if (std::isnan(forecast)) return;

  const Interval open{total([&](std::size_t) { return layout.open.lower; }),
                      total([&](std::size_t) { return layout.open.upper; })};
  const distribution::TotalForecaster& own = totals_[static_cast<std::size_t>(how)];
  for (std::size_t k = 0; k < results_.chances.size(); ++k) {
    const double chance = results_.chances[k];
    const double cold = chance == 0.5 ? forecast : (chance < 0.5 ? open.lower : open.upper);
    put_all(results_.quantiles, k, warm_level_ > 0 ? own.quantile(chance) : cold);
  }
  const Side side = layout.options.side;
  for (std::size_t index = 0; index < layout.levels(); ++index) {
    const double level = layout.options.levels[index];
    const double tail = layout.tail(level);
    Interval band = open;
    if (level <= warm_level_ && side != Side::upper) band.lower = own.quantile(tail);
    if (level <= warm_level_ && side != Side::lower) band.upper = own.quantile(1 - tail);
    put_all(results_.bands, 2 * index, band.lower);
    put_all(results_.bands, 2 * index + 1, band.upper);
  }
}

void SeriesDistributions::write_paths() {
  const std::size_t count = results_.paths.size() / results_.path_streams.size();
  const std::size_t positions = margins_.size();
  bool is_drawn = false;
  for (std::size_t i = 0; i < positions; ++i) {
    const std::int64_t place = results_.path_places[rows_.numbers[first_ + i]];
    if (place < 0) continue;
    if (!std::exchange(is_drawn, true)) {
      values_.resize(count * positions);
      dependence_.copula(positions)->sample(margins_,
                                            Random(results_.seed, results_.path_streams[place]),
                                            count, {values_.data(), positions});
    }
    for (std::size_t path = 0; path < count; ++path) {
      results_.paths[place * count + path] = values_[path * positions + i];
    }
  }
}

}  // namespace rescp::tables
