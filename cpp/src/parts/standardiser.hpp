#pragma once

#include <algorithm>
#include <cmath>

#include "checkpoint/archive.hpp"
#include "parts/tuning.hpp"

namespace rescp {

// A running mean and deviation, over about the last 10,000 values.
class Standardiser {
 public:
  // (value - mean) / deviation; 0 for NaN, and while the values have not varied.
  [[nodiscard]] double standardised(double value) const {
    const double z = (value - mean_) / std::sqrt(variance_);
    return std::isfinite(z) ? std::clamp(z, -tuning::standardiser_limit, tuning::standardiser_limit)
                            : 0;
  }

  // |value| over the root mean square; 1 for NaN, and while every value has been 0.
  [[nodiscard]] double relative_size(double value) const {
    const double size = std::abs(value) / std::sqrt(mean_ * mean_ + variance_);
    return std::isfinite(size) ? size : 1;
  }

  void learn(double value) {
    if (std::isnan(value)) return;
    count_ = std::min(count_ + 1, tuning::standardiser_memory);
    double gap = value - mean_;
    // One glitch must not flatten all that follows.
    if (count_ > tuning::standardiser_guard_after && variance_ > 0) {
      const double most = tuning::standardiser_limit * std::sqrt(variance_);
      gap = std::clamp(gap, -most, most);
    }
    const double rate = 1 / count_;
    mean_ += rate * gap;
    variance_ = (1 - rate) * (variance_ + rate * gap * gap);
  }

  void describe(Archive& archive) {
    archive("count", count_);
    archive("mean", mean_);
    archive("variance", variance_);
  }

 private:
  double count_ = 0;
  double mean_ = 0;
  double variance_ = 0;
};

}  // namespace rescp
