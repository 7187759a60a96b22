#include "sharing/rule.hpp"

#include <cmath>

#include "kernels/kernels.hpp"

namespace rescp::sharing {
namespace {

// Eight sums side by side, which the compiler turns into vectors without reordering anything.
float dot(const std::vector<float>& weights, const auto& feature) {
  std::array<float, double_tile> sums{};
  for (std::size_t i = 0; i < weights.size(); i += double_tile) {
    for (std::size_t k = 0; k < double_tile; ++k) sums[k] += weights[i + k] * feature(i + k);
  }
  return ((sums[0] + sums[4]) + (sums[1] + sums[5])) + ((sums[2] + sums[6]) + (sums[3] + sums[7]));
}

}  // namespace

Estimate Rule::estimate(const Situation& situation, const float* features) const {
  if (!has_readouts(situation.kind)) {
    return {situation.centre, situation.unit * sizes[static_cast<std::size_t>(situation.kind)]};
  }
  const double in_units =
      scale_from(dot(log_scale_weights, [&](std::size_t i) { return features[i]; }));
  const float* for_bias = features + log_scale_weights.size();
  const auto per_scale = static_cast<float>(1 / in_units);
  const double bias =
      dot(bias_weights, [&](std::size_t i) { return in_scales(for_bias[i], per_scale); });
  const double scale = situation.unit * in_units;
  return {situation.centre + scale * bias, scale};
}

void Rule::write_intervals(const Layout& layout, const Situation& situation,
                           const Estimate& estimate, Interval* intervals) const {
  const Interval* cuts = &scores[static_cast<std::size_t>(situation.kind) * layout.levels()];
  for (std::size_t level = 0; level < layout.levels(); ++level) {
    auto& [lower, upper] = intervals[level];
    lower = estimate.centre + estimate.scale * cuts[level].lower;
    upper = estimate.centre + estimate.scale * cuts[level].upper;
    if (situation.has_floor_at_zero == 0) continue;
    // A bound just above the floor would miss every zero.
    if (lower < tuning::floor_reach * std::abs(upper - lower)) lower = 0;
    upper = std::max(upper, 0.0);
  }
  layout.nest(intervals, warm_level, [](double bound, double /*outwards*/) { return bound; });
}

}  // namespace rescp::sharing
