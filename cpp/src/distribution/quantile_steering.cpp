#include "distribution/quantile_steering.hpp"

#include <algorithm>
#include <cmath>

#include "parts/running.hpp"

namespace rescp::distribution {

QuantileSteering::QuantileSteering(const Layout& layout, double gamma)
    : layout_(layout),
      gamma_(gamma * (layout.range_errors > 0 ? 1 : tuning::steering_gain)),
      shifts_(layout.learners() * knots.size()),
      issued_(layout.slots * knots.size(), not_a_number) {}

void QuantileSteering::allocate() {
  is_used_ = 1;
  shifts_.allocate();
  issued_.allocate();
}

void QuantileSteering::write_margin(const Target& target, Sketch sketch, Margin& margin) {
  if (is_used_ == 0) allocate();
  Quantiles& quantiles = sketch.quantiles;
  const double unit = quantiles[knots.back() - 1] - quantiles[knots.front() + 1];
  // Where single values have a large chance, no quantile has exactly its share below it.
  const bool is_smooth =
      unit > tuning::least_steered_ticks * layout_.options.tick.value_or(0) &&
      sketch.masses[0].chance + sketch.masses[1].chance < tuning::most_steered_mass;
  if (is_smooth) {
    const double* shifts = &shifts_[target.learner * knots.size()];
    shift_middle(quantiles, {unit * shifts[0], unit * shifts[1], unit * shifts[2]});
  }
  margin.set(sketch, {target.forecast, target.intervals, target.warm_level}, layout_);
  for (std::size_t i = 0; i < knots.size(); ++i) {
    issued_[target.slot * knots.size() + i] =
        is_smooth ? margin.draw(knot_scores()[knots[i]]) : not_a_number;
  }
}

// Overlapping forecasts err in runs that are reported late, so long leads move slowly.
void QuantileSteering::learn(double y, const Target& target) {
  const double* issued = &issued_[target.slot * knots.size()];
  if (std::isnan(issued[0])) return;
  const double rate =
      gamma_ * std::min(1.0, tuning::fully_steered_lead / layout_.learner_leads[target.learner]);
  y = std::clamp(y, layout_.open.lower, layout_.open.upper);
  for (std::size_t i = 0; i < knots.size(); ++i) {
    // A quantile on a limit may have any share on it.
    const bool is_free = issued[i] > layout_.open.lower && issued[i] < layout_.open.upper;
    const double below = y < issued[i] ? 1 : (y == issued[i] ? 0.5 : 0);
    double& shift = shifts_[target.learner * knots.size() + i];
    const double push = is_free ? knot_chance(knots[i]) - below : 0;
    shift = clip(shift + rate * push, tuning::shift_limit);
  }
}

void QuantileSteering::describe(Archive& archive, std::span<const Target> pending) {
  if (!archive.loading() && is_used_ == 0) return;
  archive.group("quantile_steering", [&] {
    archive("is_used", is_used_);
    if (is_used_ == 0) return;
    if (archive.loading()) allocate();
    archive.by_learner("shifts", shifts_, knots.size());
    const auto has_quantiles = [&](const Target& target) {
      return !std::isnan(issued_[target.slot * knots.size()]);
    };
    archive.table("issued", issued_, slots_where(archive, pending, has_quantiles), knots.size());
  });
}

}  // namespace rescp::distribution
