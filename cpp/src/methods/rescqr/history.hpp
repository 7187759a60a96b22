#pragma once

#include <algorithm>
#include <cmath>

#include "parts/guarded_scale.hpp"
#include "parts/watchdog.hpp"

namespace rescp::rescqr {

// What a learner knows of its recent errors, with glitches clipped. It starts again when the errors
// have left it far behind.
class History {
 public:
  struct Limits {
    double block;        // errors in a row that are enough to show their whole range
    double stuck_after;  // equal errors in a row that mark a stuck sensor
    // A high level must cover rare spikes, so this many times more of one enters the scale.
    double spikes;
  };

  [[nodiscard]] double centre() const { return centre_; }
  // The mean distance from the centre: 0 while the errors do not vary.
  [[nodiscard]] double scale() const { return distance_.scale(); }
  [[nodiscard]] const Speeds& means() const { return means_; }
  [[nodiscard]] const Speeds& sizes() const { return sizes_; }

  void learn(double error, const Limits& limits) {
    repeats_.learn(error);
    if (count_.value() == 0 || repeats_.count >= limits.stuck_after) return start(error, 0);
    const double old_scale = scale();
    const double miss = std::abs(error - centre_);
    const double expected = was_far_ > 0 ? 0 : limits.spikes * old_scale;
    was_far_ = miss > far * old_scale ? 1 : 0;
    const double taken = distance_.learn(error - centre_, expected, slow_rate, limits.block);
    const double gap = clip(taken, far * scale());
    const double clipped = centre_ + gap;
    count_.add();
    count_.track(centre_, clipped, slow_rate);
    count_.track(means_, clipped, mean_rates);
    count_.track(sizes_, std::abs(gap), size_rates);

    const auto range =
        watchdog_.learn(error, repeats_.count > 0, std::max(miss, old_scale), limits.block);
    if (range) {
      start((range->lower + range->upper) / 2, (range->upper - range->lower) / 5);
    } else if (sizes_.medium > 12 * scale()) {
      start(error, sizes_.medium);
    }
  }

  void describe(Archive& archive) {
    archive("count", count_);
    archive("repeats", repeats_);
    archive("distance", distance_);
    archive("watchdog", watchdog_);
    archive("centre", centre_);
    archive("was_far", was_far_);
    archive("mean", means_);
    archive("size", sizes_);
  }

 private:
  static constexpr double far = 20;
  static constexpr double slow_rate = 0.002;
  static constexpr Speeds mean_rates{1, 0.2, 0.03};
  static constexpr Speeds size_rates{0.5, 0.1, 0.03};

  void start(double centre, double scale) {
    count_ = {};
    count_.add();
    distance_ = GuardedScale(scale);
    watchdog_ = {};
    centre_ = centre;
    means_ = {centre, centre, centre};
    sizes_ = {scale, scale, scale};
  }

  Count count_;
  Repeats repeats_;
  GuardedScale distance_;
  Watchdog watchdog_;
  double centre_ = 0;
  double was_far_ = 0;
  Speeds means_{};
  Speeds sizes_{};
};

}  // namespace rescp::rescqr
