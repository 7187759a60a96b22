#include "distribution/margin.hpp"

#include "distribution/normal.hpp"

namespace rescp::distribution {
namespace {

// Over more ticks than this, rounding to them does not move a mean.
constexpr double most_summed_ticks = 512;
// The chance beyond which a sum over ticks lumps the rest together.
constexpr double last_summed_chance = 1e-6;

}  // namespace

void Margin::clear() {
  knots_.clear();
  forecast_ = not_a_number;
  resolved_ = {};
}

void Margin::set_open(double forecast, const Layout& layout) {
  clear();
  forecast_ = forecast;
  tick_ = layout.options.tick.value_or(0);
  grid_ = layout.grid;
  open_ = range_ = layout.open;
}

void Margin::quantiles(std::span<const double> chances, double* values) const {
  std::ranges::transform(chances, values, [](double chance) { return normal_score(chance); });
  quantiles_at({values, chances.size()}, values);
}

// Scores mostly ascend, so each search goes on from the one before.
void Margin::quantiles_at(std::span<const double> scores, double* values) const {
  const Knot* below = knots_.data();
  for (const double score : scores) {
    if (!is_resolved(score) || !is_warm()) {
      *values++ = quantile(score);
      continue;
    }
    if (score < below->score) below = knots_.data();
    while (below + 1 < &knots_.back() && below[1].score <= score + same_score) ++below;
    *values++ = allowed(between(below, score));
  }
}

Interval Margin::band(double reach, Side side) const {
  if (!is_issued()) return {not_a_number, not_a_number};
  if (!is_warm()) return open_;
  return {side == Side::upper ? open_.lower : quantile(-reach),
          side == Side::lower ? open_.upper : quantile(reach)};
}

double Margin::crossing(double value, bool passes) const {
  const std::size_t before = count_while(knots_.size(), [&](std::size_t i) {
    return passes ? knots_[i].value <= value : knots_[i].value < value;
  });
  if (before == 0) return -HUGE_VAL;
  if (before == knots_.size()) return HUGE_VAL;
  const Knot& below = knots_[before - 1];
  const Knot& above = knots_[before];
  return below.score +
         (value - below.value) / (above.value - below.value) * (above.score - below.score);
}

Interval Margin::scores(double value) const {
  if (!is_warm() || std::isnan(value)) return {not_a_number, not_a_number};
  Interval sources{value, value};  // the unrounded values that give this one
  if (grid_) {
    value = grid_.meant(value);
    sources = {grid_.at_least(value) - tick_ / 2, grid_.at_most(value) + tick_ / 2};
  }
  if (value < range_.lower) return {-HUGE_VAL, -HUGE_VAL};
  if (value > range_.upper) return {HUGE_VAL, HUGE_VAL};
  return {value == range_.lower ? -HUGE_VAL : crossing(sources.lower, false),
          value == range_.upper ? HUGE_VAL : crossing(sources.upper, true)};
}

double Margin::cdf(double value) const { return normal_chance(scores(value).upper); }

double Margin::pit(double value) const {
  const auto [lower, upper] = scores(value);
  return (normal_chance(lower) + normal_chance(upper)) / 2;
}

double Margin::mean(double from, double to) const {
  if (!is_warm()) return not_a_number;
  const double margin = last_summed_chance * (to - from);
  const Interval values{draw(bounded_score(from + margin)), draw(bounded_score(to - margin))};
  if (values.lower == values.upper) return values.lower;
  const bool is_coarse = values.upper - values.lower <= most_summed_ticks * tick_;
  return (is_coarse ? integral_on_grid(from, to, values) : integral(from, to)) / (to - from);
}

// Over the chances of a piece a + b z, that is a (Phi(z1) - Phi(z0)) + b (phi(z0) - phi(z1)).
double Margin::integral(double from, double to) const {
  const auto score_of = [](double chance) {
    return chance <= 0 ? -HUGE_VAL : (chance >= 1 ? HUGE_VAL : normal_score(chance));
  };
  const Interval wanted{score_of(from), score_of(to)};
  const double first = std::clamp(crossing(range_.lower, true), wanted.lower, wanted.upper);
  const double last = std::clamp(crossing(range_.upper, false), first, wanted.upper);
  // Taken about the median, so that a high level costs no digits.
  const double centre = draw(0);
  double sum = 0;
  if (first > wanted.lower) sum += (range_.lower - centre) * (normal_chance(first) - from);
  if (last < wanted.upper) sum += (range_.upper - centre) * (to - normal_chance(last));
  for (std::size_t i = 1; i < knots_.size(); ++i) {
    const Knot& below = knots_[i - 1];
    const double start = std::max(below.score, first);
    const double end = std::min(knots_[i].score, last);
    if (!(end > start + same_score)) continue;
    const double slope = (knots_[i].value - below.value) / (knots_[i].score - below.score);
    const double chance = normal_chance(end) - normal_chance(start);
    sum += (below.value - centre - slope * below.score) * chance +
           slope * (normal_density(start) - normal_density(end));
  }
  return sum + centre * (to - from);
}

// Each tick above the lowest value counts for the chances at which the quantile has reached it.
double Margin::integral_on_grid(double from, double to, Interval values) const {
  const auto ticks = static_cast<int>(std::rint((values.upper - values.lower) / tick_));
  double sum = values.lower * (to - from);
  for (int i = 0; i < ticks; ++i) {
    sum += tick_ * (to - std::clamp(cdf(values.lower + i * tick_), from, to));
  }
  return sum;
}

void Margin::describe(Archive& archive) {
  auto scores = archive.temporary<double>(knots_.size());
  auto values = archive.temporary<double>(knots_.size());
  for (std::size_t i = 0; i < knots_.size(); ++i) {
    scores[i] = knots_[i].score;
    values[i] = knots_[i].value;
  }
  archive.any_numbers("scores", scores);
  archive.any_numbers("values", values);
  archive("forecast", forecast_);
  archive("tick", tick_);
  archive("open", open_);
  archive("range", range_);
  archive("resolved", resolved_);
  if (!archive.loading()) return;
  archive.require([&] {
    return scores.size() == values.size() && scores.size() != 1 && tick_ >= 0 &&
           std::isfinite(tick_) && range_.lower <= range_.upper;
  });
  grid_ = Grid(tick_);
  knots_.clear();
  for (std::size_t i = 0; i < scores.size(); ++i) knots_.push_back({scores[i], values[i]});
}

}  // namespace rescp::distribution
