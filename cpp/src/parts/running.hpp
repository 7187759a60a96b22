// Running means.
#pragma once

#include <algorithm>
#include <cmath>

#include "checkpoint/archive.hpp"

namespace rescp {

inline double clip(double value, double limit) { return std::min(std::max(value, -limit), limit); }

// An exponentially weighted mean: mean <- mean + rate (value - mean).
inline void track(double& mean, double value, double rate) {
  const double moved = mean + rate * (value - mean);
  // Fading on zeros, it would stick at a subnormal number, where arithmetic is slow.
  mean = std::abs(moved) < 1e-200 ? 0 : moved;
}

// Three running means of one quantity, or their rates.
struct Speeds {
  double fast = 0;
  double medium = 0;
  double slow = 0;

  void describe(Archive& archive) {
    archive("fast", fast);
    archive("medium", medium);
    archive("slow", slow);
  }
};

// Counts the values of some running means. The n-th is taken at a rate of at least 1 / n, so each
// is a plain average until its own rate takes over, and owes nothing to where it started.
class Count {
 public:
  void add() {
    count_ += 1;
    share_ = 1 / count_;
  }
  void track(double& mean, double value, double rate) const {
    rescp::track(mean, value, std::max(rate, share_));
  }
  void track(Speeds& means, double value, const Speeds& rates) const {
    track(means.fast, value, rates.fast);
    track(means.medium, value, rates.medium);
    track(means.slow, value, rates.slow);
  }
  [[nodiscard]] double value() const { return count_; }

  void describe(Archive& archive) {
    archive("count", count_);
    archive("share", share_);
  }

 private:
  double count_ = 0;
  double share_ = 1;
};

// How many times in a row the latest value has come again.
struct Repeats {
  double value = 0;
  double count = 0;

  void learn(double next) {
    count = next == value ? count + 1 : 0;
    value = next;
  }

  void describe(Archive& archive) {
    archive("value", value);
    archive("count", count);
  }
};

}  // namespace rescp
