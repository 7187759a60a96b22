#pragma once

#include <cmath>
#include <span>

#include "checkpoint/archive.hpp"
#include "parts/ranks.hpp"

namespace rescp {

// A running mean of the errors, trusted only once it stands out from their spread.
class BiasTracker {
 public:
  BiasTracker(double rate, double dead_zone) : rate_(rate), dead_zone_(dead_zone) {
    require_between("rate", rate, 0, 1);
    require_between("dead_zone", dead_zone, 0, 1e6);
  }

  void learn(double error) {
    bias_ = (1 - rate_) * bias_ + rate_ * error;
    // Fading on zero errors, it would stick at a subnormal number, where arithmetic is slow.
    if (std::abs(bias_) < 1e-200) bias_ = 0;
  }

  [[nodiscard]] double bias() const { return bias_; }

  // The bias, or 0 inside the dead zone.
  [[nodiscard]] double correction(std::span<const double> sorted_errors) const {
    if (bias_ == 0 || sorted_errors.empty()) return 0;
    return exceeds_deviation(sorted_errors, std::abs(bias_), dead_zone_) ? bias_ : 0;
  }

  void describe(Archive& archive) { archive("bias", bias_); }

 private:
  double rate_;
  double dead_zone_;
  double bias_ = 0;
};

}  // namespace rescp
