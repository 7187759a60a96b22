#pragma once

#include <memory>

#include "distribution/sketch.hpp"
#include "sharing/rule.hpp"

namespace rescp::sharing {

// The whole distribution that a fleet lends one forecast. It outlives its rule.
struct Loan {
  Loan() = default;
  // After Fleet::write_shapes.
  Loan(const Rule& rule, const Situation& situation, const Estimate& estimate)
      : scores(rule.shapes[static_cast<std::size_t>(situation.kind)]),
        estimate(estimate),
        warm_level(rule.warm_level),
        has_floor_at_zero(situation.has_floor_at_zero != 0) {}

  // Once it is warm.
  [[nodiscard]] distribution::Sketch sketch() const {
    distribution::Sketch sketch{*scores};
    for (double& value : sketch.quantiles) value = estimate.centre + estimate.scale * value;
    if (has_floor_at_zero) sketch.range.lower = 0;
    return sketch;
  }

  std::shared_ptr<const distribution::Quantiles> scores;
  Estimate estimate{};
  double warm_level = 0;
  bool has_floor_at_zero = false;
};

}  // namespace rescp::sharing
