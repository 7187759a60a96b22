// Keeps the middle of the distributions calibrated, which the steering of intervals does not see.
//
// Each learner has a shift at a few chances p, in interquartile ranges. It moves by
//   shift <- shift + rate (p - [actual < quantile])
// and so comes to rest where that share of the actuals falls below. It learns only from forecasts
// whose distribution was asked for, and has no memory until there is one.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "distribution/margin.hpp"
#include "engine/method.hpp"

namespace rescp::distribution {

class QuantileSteering {
 public:
  // `gamma` is the method's own rate of steering.
  QuantileSteering(const Layout& layout, double gamma);

  // Makes the target's margin from its shifted sketch, and notes its quantiles.
  void write_margin(const Target& target, Sketch sketch, Margin& margin);
  // A slot has taken another forecast.
  void forget(std::size_t slot) {
    if (is_used_ != 0) issued_[slot * knots.size()] = not_a_number;
  }
  void learn(double y, std::span<const Target> targets) {
    for (std::size_t i = 0; is_used_ != 0 && i < targets.size(); ++i) learn(y, targets[i]);
  }

  void describe(Archive& archive, std::span<const Target> pending);

 private:
  static constexpr auto knots = middle_knots;

  void learn(double y, const Target& target);
  void allocate();

  const Layout& layout_;
  double gamma_;
  std::uint8_t is_used_ = 0;
  Buffer<double> shifts_;  // [learner][knot]
  Buffer<double> issued_;  // [slot][knot]; NaN first if there is nothing to learn
};

}  // namespace rescp::distribution
