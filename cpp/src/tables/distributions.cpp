#include "tables/distributions.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace rescp::tables {

using distribution::Margin;
using distribution::Total;

SeriesDistributions::SeriesDistributions(const Request& request, const SeriesRows& rows,
                                         const Actuals& actuals, const DistributionResults& results,
                                         std::string_view saved, Time cutoff)
    : request_(request),
      rows_(rows),
      actuals_(actuals),
      results_(results),
      dependence_(request.model.options.side),
      cutoff_(cutoff) {
  for (std::size_t i = 0; i < distribution::total_names.size(); ++i)
    totals_.emplace_back(static_cast<Total>(i));
  Archive archive = Archive::load(GroupReader(saved));
  describe(archive);
}

void SeriesDistributions::describe(Archive& archive) {
  archive("dependence", dependence_);
  archive.group("totals", [&] {
    for (const Total how : results_.followed_totals) {
      archive(distribution::total_names[static_cast<std::size_t>(how)],
              totals_[static_cast<std::size_t>(how)]);
    }
  });
}

void SeriesDistributions::save(std::string& model) {
  RecordWriter records(model);
  Archive archive = Archive::save(records);
  describe(archive);
}

void SeriesDistributions::begin_cutoff(std::size_t first, std::size_t end) {
  const bool needs_copula = !results_.bands.empty() || !results_.paths.empty();
  if (needs_copula && end - first > distribution::most_positions) {
    refuse("a cutoff has ", end - first, " rows, and joint bands, totals and paths take at most ",
           distribution::most_positions, "; drop the furthest, or use longer steps");
  }
  first_ = first;
  margins_.resize(end - first);
  for (Margin& margin : margins_) margin.clear();
}

void SeriesDistributions::issue(std::size_t first, std::size_t end, Ledger& ledger,
                                const Target* targets, std::span<const double> bounds) {
  const Layout& layout = ledger.layout();
  begin_cutoff(first, end);
  issued_.resize(margins_.size() * layout.levels());
  warm_level_ = 1;
  for (std::size_t i = 0; i < margins_.size(); ++i) {
    if (std::isnan(rows_.forecast[first + i])) continue;
    Target target = *targets++;
    // The bounds as they are returned, which may have been widened.
    target.intervals = &issued_[i * layout.levels()];
    const double* own = &bounds[rows_.numbers[first + i]];
    for (std::size_t level = 0; level < layout.levels(); ++level) {
      target.intervals[level] = {own[2 * level * results_.rows],
                                 own[(2 * level + 1) * results_.rows]};
    }
    ledger.write_margin(target, margins_[i]);
    warm_level_ = std::min(warm_level_, target.warm_level);
    if (results_.details.empty() || results_.total) continue;
    const auto [bias, scale] = ledger.method().expected(target);
    put(results_.details, 0, i, bias);
    put(results_.details, 1, i, scale);
    put(results_.details, 2, i, margins_[i].pit(actuals_.find(rows_.time[first + i])));
  }
  if (request_.has_cutoffs && margins_.size() <= distribution::most_positions) {
    const Time before = std::exchange(cutoff_, rows_.cutoff[first]);
    actuals_.for_each(before, cutoff_, [&](Time time, double y) { dependence_.observe(time, y); });
    dependence_.settle(cutoff_);
    const auto times = std::span(rows_.time).subspan(first, end - first);
    dependence_.issue(cutoff_, times, margins_);
    if (!results_.followed_totals.empty()) follow_totals(times);
  }
  write(layout);
}

void SeriesDistributions::follow_totals(std::span<const Time> times) {
  const bool is_warm = std::ranges::all_of(margins_, &Margin::is_warm);
  if (is_warm) {
    // Each cutoff has random numbers of its own, so that their errors do not add up.
    const auto bits = static_cast<std::uint64_t>(cutoff_);
    const Random random(static_cast<std::uint32_t>(bits), static_cast<std::uint32_t>(bits >> 32));
    values_.resize(static_cast<std::size_t>(distribution::tuning::total_draws) * times.size());
    dependence_.copula(times.size())->sample_evenly(margins_, random, values_);
  }
  for (const Total how : results_.followed_totals) {
    distribution::TotalForecaster& own = totals_[static_cast<std::size_t>(how)];
    own.settle(cutoff_, [&](Time time) { return actuals_.find(time); });
    if (is_warm) own.issue(cutoff_, times, values_);
  }
}

void SeriesDistributions::issue_open() {
  const Layout layout(request_.model.options);
  const Schedule schedule = rows_.schedule();
  for (std::size_t first = rows_.count_through(no_time); first < schedule.size();
       first += margins_.size()) {
    begin_cutoff(first, schedule.end_of_cutoff(first));
    issued_.assign(margins_.size() * layout.levels(), layout.open);
    for (std::size_t i = 0; i < margins_.size(); ++i) {
      margins_[i].set_open(rows_.forecast[first + i], layout);
    }
    write(layout);
  }
}

void SeriesDistributions::write(const Layout& layout) {
  if (results_.total) return write_total(layout, *results_.total);
  write_quantiles();
  if (!results_.bands.empty()) write_joint_bands(layout);
  if (!results_.paths.empty()) write_paths();
}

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
