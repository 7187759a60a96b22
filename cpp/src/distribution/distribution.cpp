#include <algorithm>
#include <numeric>
#include <utility>

#include "distribution/normal.hpp"
#include "distribution/parts.hpp"
#include "drivers/input.hpp"

namespace rescp {
namespace {

using distribution::check_chances;
using distribution::Margin;
using Parts = Distribution::Parts;

std::size_t cells(const Parts& parts) { return parts.series.size() * parts.columns.size(); }

// Calls `visit(cell, margin)`, where cells run over series and then horizons.
void for_each_margin(const Parts& parts, const auto& visit) {
  const std::size_t horizons = parts.columns.size();
  for (std::size_t series = 0; series < parts.series.size(); ++series) {
    for (std::size_t i = 0; i < horizons; ++i) {
      visit(series * horizons + parts.columns[i], parts.series[series].margins[i]);
    }
  }
}

void check_bands(const Parts& parts, std::span<const double> levels, const Bounds& bounds) {
  check_chances("level", levels);
  check_size("lower", bounds.lower.size(), cells(parts) * levels.size());
  check_size("upper", bounds.upper.size(), cells(parts) * levels.size());
}

}  // namespace

void distribution::check_chances(const char* name, std::span<const double> chances) {
  for (const double chance : chances) {
    if (chance > 0 && chance < 1) continue;
    refuse(name, "=", chance, " is out of range; give a fraction above 0 and below 1, such as 0.9");
  }
}

Parts::Parts(const Options& options, std::size_t series_count)
    : side(options.side),
      levels(options.levels),
      columns(options.horizons.size()),
      issued(2 * series_count * columns.size() * levels.size()),
      series(series_count) {
  std::iota(columns.begin(), columns.end(), 0);
  std::ranges::sort(columns, {}, [&](std::size_t column) { return options.horizons[column]; });
}

Distribution::Distribution(std::shared_ptr<const Parts> parts) : parts_(std::move(parts)) {}

std::size_t Distribution::series() const { return parts_->series.size(); }
std::size_t Distribution::horizons() const { return parts_->columns.size(); }

void Distribution::quantile(std::span<const double> chances, std::span<double> values) const {
  check_chances("q", chances);
  check_size("the result", values.size(), cells(*parts_) * chances.size());
  if (values.empty()) return;
  // The cell that comes last holds the normal scores until then.
  const std::size_t last = cells(*parts_) - horizons() + parts_->columns.back();
  const std::span<double> scores = values.subspan(last * chances.size(), chances.size());
  std::ranges::transform(chances, scores.begin(),
                         [](double chance) { return distribution::normal_score(chance); });
  for_each_margin(*parts_, [&](std::size_t cell, const Margin& margin) {
    margin.quantiles_at(scores, &values[cell * chances.size()]);
  });
}

void Distribution::cdf(std::span<const double> values, std::span<double> chances) const {
  const std::size_t each = values.size() / std::max<std::size_t>(cells(*parts_), 1);
  check_size("value", values.size(), each * cells(*parts_));
  check_size("the result", chances.size(), values.size());
  for_each_margin(*parts_, [&](std::size_t cell, const Margin& margin) {
    for (std::size_t i = cell * each; i < (cell + 1) * each; ++i)
      chances[i] = margin.cdf(values[i]);
  });
}

void Distribution::mean(std::span<double> values) const {
  check_size("the result", values.size(), cells(*parts_));
  for_each_margin(*parts_,
                  [&](std::size_t cell, const Margin& margin) { values[cell] = margin.mean(); });
}

void Distribution::interval(std::span<const double> levels, const Bounds& bounds) const {
  const Parts& parts = *parts_;
  check_bands(parts, levels, bounds);
  for (std::size_t i = 0; i < levels.size(); ++i) {
    const double reach = distribution::single_reach(levels[i], parts.side);
    for_each_margin(parts, [&](std::size_t cell, const Margin& margin) {
      auto [lower, upper] = margin.band(reach, parts.side);
      // The issued intervals may be the shortest ones, and not central. The others nest with them.
      for (std::size_t own = 0; own < parts.levels.size(); ++own) {
        const std::size_t place = cell * parts.levels.size() + own;
        const Interval issued{parts.issued[place], parts.issued[parts.issued.size() / 2 + place]};
        if (parts.levels[own] <= levels[i]) {
          lower = std::min(lower, issued.lower);
          upper = std::max(upper, issued.upper);
        }
        if (parts.levels[own] >= levels[i]) {
          lower = std::clamp(lower, issued.lower, issued.upper);
          upper = std::clamp(upper, issued.lower, issued.upper);
        }
      }
      bounds.lower[cell * levels.size() + i] = lower;
      bounds.upper[cell * levels.size() + i] = upper;
    });
  }
}

void Distribution::joint_interval(std::span<const double> levels, const Bounds& bounds) const {
  const Parts& parts = *parts_;
  interval(levels, bounds);  // which it must contain
  for (std::size_t i = 0; i < levels.size(); ++i) {
    const Parts::Series* reached = nullptr;  // the series of a shared panel have one copula
    double reach = 0;
    for (std::size_t series = 0; series < parts.series.size(); ++series) {
      const auto& [margins, copula] = parts.series[series];
      if (std::ranges::count_if(margins, &Margin::is_warm) < 2) continue;
      if (reached == nullptr || reached->copula != copula ||
          !std::ranges::equal(margins, reached->margins, {}, &Margin::is_warm, &Margin::is_warm)) {
        reached = &parts.series[series];
        reach = copula->joint_reach(margins, levels[i], parts.side);
      }
      for (std::size_t position = 0; position < margins.size(); ++position) {
        const std::size_t cell = series * margins.size() + parts.columns[position];
        const Interval band = margins[position].band(reach, parts.side);
        double& lower = bounds.lower[cell * levels.size() + i];
        double& upper = bounds.upper[cell * levels.size() + i];
        lower = std::min(lower, band.lower);
        upper = std::max(upper, band.upper);
      }
    }
  }
}

void Distribution::expected_shortfall(std::span<const double> levels, Side side,
                                      std::span<double> values) const {
  check_chances("level", levels);
  if (side == Side::both) refuse("side='both' has no expected shortfall; use 'lower' or 'upper'");
  check_size("the result", values.size(), cells(*parts_) * levels.size());
  for_each_margin(*parts_, [&](std::size_t cell, const Margin& margin) {
    for (std::size_t i = 0; i < levels.size(); ++i) {
      values[cell * levels.size() + i] =
          side == Side::lower ? margin.mean(0, 1 - levels[i]) : margin.mean(levels[i], 1);
    }
  });
}

void Distribution::sample(std::span<double> values, std::uint32_t seed) const {
  const std::size_t stride = cells(*parts_);
  const std::size_t paths = values.size() / std::max<std::size_t>(stride, 1);
  check_size("the result", values.size(), paths * stride);
  for (std::size_t i = 0; paths > 0 && i < series(); ++i) {
    const auto& [margins, copula] = parts_->series[i];
    copula->sample(margins, Random(seed, static_cast<std::uint32_t>(i)), paths,
                   {&values[i * horizons()], stride, parts_->columns.data()});
  }
}

double Distribution::quantile(double chance) const {
  double value = 0;
  quantile({&chance, 1}, {&value, 1});
  return value;
}

double Distribution::cdf(double value) const {
  double chance = 0;
  cdf({&value, 1}, {&chance, 1});
  return chance;
}

double Distribution::mean() const {
  double value = 0;
  mean({&value, 1});
  return value;
}

Interval Distribution::interval(double level) const {
  Interval bounds{};
  interval({&level, 1}, {{&bounds.lower, 1}, {&bounds.upper, 1}});
  return bounds;
}

double Distribution::expected_shortfall(double level, Side side) const {
  double value = 0;
  expected_shortfall({&level, 1}, side, {&value, 1});
  return value;
}

void Parts::describe(Archive& archive) {
  auto side_number = static_cast<std::uint8_t>(side);
  archive("side", side_number);
  side = static_cast<Side>(side_number);
  archive.any_numbers("levels", levels);
  archive.any_numbers("columns", columns);
  archive.any_numbers("issued", issued);
  const std::size_t each = 2 * columns.size() * levels.size();
  archive.require([&] {
    return each > 0 && issued.size() % each == 0 && std::ranges::max(columns) < columns.size();
  });
  series.resize(issued.size() / each);
  archive.list("series", series.size(), [&](std::size_t i) {
    std::vector<Margin>& margins = series[i].margins;
    margins.resize(columns.size());
    archive.list("margins", margins.size(), [&](std::size_t j) { margins[j].describe(archive); });
    auto copula = archive.saving() ? *series[i].copula : distribution::Copula();
    archive("copula", copula);
    archive.require([&] { return copula.positions() >= margins.size(); });
    series[i].copula = std::make_shared<const distribution::Copula>(std::move(copula));
  });
}

std::string Distribution::to_bytes() const {
  std::string bytes;
  RecordWriter records(bytes);
  Archive archive = Archive::save(records);
  Parts(*parts_).describe(archive);
  return bytes;
}

Distribution Distribution::from_bytes(std::string_view bytes) {
  auto parts = std::make_shared<Parts>();
  Archive archive = Archive::load(GroupReader(bytes));
  parts->describe(archive);
  return Distribution(std::move(parts));
}

}  // namespace rescp
