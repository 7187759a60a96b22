#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>

#include "checkpoint/archive.hpp"
#include "sharing/tuning.hpp"

namespace rescp::sharing {

// A fleet's weighted scores. A window would hold only part of one step's, so they are counted in
// bins that are even in asinh(score), and fade.
class ScoreHistogram {
 public:
  // `independence` is the share of an observation that it counts for.
  void add(double score, double weight, double independence) {
    observations_ += independence;
    count_ += 1;
    // The newest weigh most, because the readouts were better by then. Raising their weight is
    // lowering all the others'.
    newest_weight_ *= 1 + 1 / std::min(count_, tuning::score_memory);
    const double place = (std::asinh(score / linear_reach) / reach + 1) / 2 * bins;
    weights_[static_cast<std::size_t>(std::fmin(std::fmax(place, 0), bins - 1))] +=
        weight * newest_weight_;
    total_ += weight * newest_weight_;
    if (newest_weight_ < heaviest) return;
    for (double& one : weights_) one = one > 1 ? one / heaviest : 0;
    total_ /= heaviest;
    newest_weight_ /= heaviest;
  }

  [[nodiscard]] double observations() const { return observations_; }

  // The scores that cut off `tail` at each end, for a new score. There is at least one.
  [[nodiscard]] Interval cut(double tail) const {
    const double n = std::min(count_, tuning::score_memory);
    const double mass = total_ * std::clamp(tail - (0.5 - tail) / n, 0.1 / n, 1 - 0.1 / n);
    const auto walk = [&](auto bin) {
      double left = mass;
      std::size_t passed = 0;
      for (; passed + 1 < bins && !(left < *bin); ++passed) left -= *bin++;
      const double place = static_cast<double>(passed) + (left < *bin ? left / *bin : 1);
      return linear_reach * std::sinh(reach * (1 - 2 * place / bins));
    };
    return {-walk(weights_.begin()), walk(weights_.rbegin())};
  }

  void describe(Archive& archive) {
    archive("count", count_);
    archive("observations", observations_);
    archive("newest_weight", newest_weight_);
    archive("total", total_);
    archive("weights", weights_);
  }

 private:
  static constexpr std::size_t bins = 256;
  static constexpr double linear_reach = 0.5;  // the bins are even in the score up to about this
  static constexpr double reach = 6;           // in asinh, which is a score of 100
  static constexpr double heaviest = 1e30;

  double count_ = 0;
  double observations_ = 0;
  double newest_weight_ = 1;
  double total_ = 0;
  std::array<double, bins> weights_{};
};

}  // namespace rescp::sharing
