// What a fleet has learned, as of one moment: from a forecast's features to its intervals.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <memory>
#include <vector>

#include "distribution/sketch.hpp"
#include "engine/layout.hpp"
#include "sharing/features.hpp"
#include "sharing/tuning.hpp"

namespace rescp::sharing {

// The predicted size of a residual, in units, from the output of its readout.
inline double scale_from(double log_scale) {
  return std::exp(clip(log_scale, tuning::log_scale_limit));
}

// A bias feature is in units. Its readout works in scales, so that it is fitted by weighted least
// squares, and no feature can move the bias far beyond the interval.
template <class Number>
Number in_scales(Number feature, Number per_scale) {
  const auto limit = static_cast<Number>(tuning::bias_feature_limit);
  return std::min(std::max(feature * per_scale, -limit), limit);
}

//   actual = centre + scale * score
struct Estimate {
  double centre;
  double scale;
};

struct Rule {
  [[nodiscard]] Estimate estimate(const Situation& situation, const float* features) const;
  // Writes the final bounds on the actual, one interval for each level.
  void write_intervals(const Layout& layout, const Situation& situation, const Estimate& estimate,
                       Interval* intervals) const;

  std::vector<float> log_scale_weights;
  std::vector<float> bias_weights;
  std::array<double, kinds> sizes{};  // of the errors, for the kinds that have no readouts
  std::vector<Interval> scores;       // [kind][level]
  double warm_level = 0;              // the highest that had errors enough
  // The quantiles of the scores, where distributions are asked for.
  std::array<std::shared_ptr<const distribution::Quantiles>, kinds> shapes;
};

}  // namespace rescp::sharing
