#pragma once

#include <algorithm>
#include <cmath>

#include "parts/running.hpp"
#include "parts/tuning.hpp"

namespace rescp {

// The running mean of |value|, which a glitch cannot ruin and a lasting change soon moves.
class GuardedScale {
 public:
  GuardedScale() = default;
  // As if it had seen a few values of this size.
  explicit GuardedScale(double scale) : scale_(scale), count_(tuning::restart_count) {}

  // Whether to take a value for a glitch, and learn nothing from it: it is wildly large, and not
  // yet one of a run. `expected` is another size that would be no surprise.
  bool dismisses(double value, double expected) {
    const bool is_wild = std::abs(value) > tuning::glitch_size * std::max(scale_, expected);
    if (!is_wild || outlier_run_ > tuning::longest_outlier_run || !is_guarded()) return false;
    outlier_run_ += 1;
    return true;
  }

  // Returns the value as it was taken in: an outlier is clipped. In a run of them the limit doubles
  // with each. `block` values in a row are enough to show their whole range.
  double learn(double value, double expected, double rate, double block) {
    constexpr double most_doublings = 200;  // the limit stays finite
    double limit = tuning::outlier_size * std::max(scale_, expected);
    if (outlier_run_ > tuning::longest_outlier_run) {
      limit *= std::exp2(std::min(outlier_run_ - tuning::longest_outlier_run, most_doublings));
    }
    if (is_guarded() && std::abs(value) > limit) {
      value = clip(value, limit);
      outlier_run_ += 1;
    } else if (outlier_run_ > 0) {
      outlier_run_ = std::floor((outlier_run_ - 1) / 2);
    }
    if (is_outrun()) count_ = tuning::restart_count;
    count_ = scale_ > 0 ? count_ + 1 : 1;
    track(scale_, std::abs(value), std::max(rate, 1 / count_));
    watch_for_collapse(std::abs(value), block);
    return value;
  }

  // Starts again from a multiple of the scale, which weighs as much as `count` values.
  void restart(double factor, double count) {
    scale_ *= factor;
    count_ = std::max(count, tuning::guard_after);
  }

  // Whether the values have outrun the limit for so long that the past says nothing of them.
  [[nodiscard]] bool is_outrun() const { return outlier_run_ > tuning::outrun_after; }
  // 0 until a value is not.
  [[nodiscard]] double scale() const { return scale_; }

  void describe(Archive& archive) {
    archive("scale", scale_);
    archive("count", count_);
    archive("outlier_run", outlier_run_);
    archive("block_largest", block_largest_);
    archive("block_non_zero", block_non_zero_);
    archive("block_count", block_count_);
  }

 private:
  [[nodiscard]] bool is_guarded() const { return count_ >= tuning::guard_after && scale_ > 0; }

  // A running mean would take thousands of values to forget a much larger scale.
  void watch_for_collapse(double size, double block) {
    block_largest_ = std::max(block_largest_, size);
    block_non_zero_ += size > 0 ? 1 : 0;
    if (++block_count_ < block) return;
    if (scale_ > tuning::collapse_ratio * block_largest_ &&
        block_non_zero_ >= tuning::informative_share * block_count_) {
      scale_ = block_largest_ / tuning::collapse_ratio;
      count_ = tuning::collapse_count;
    }
    block_largest_ = block_non_zero_ = block_count_ = 0;
  }

  double scale_ = 0;
  double count_ = 0;
  double outlier_run_ = 0;  // outliers in a row; each usual value halves it
  double block_largest_ = 0;
  double block_non_zero_ = 0;
  double block_count_ = 0;
};

}  // namespace rescp
