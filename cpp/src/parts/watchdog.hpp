#pragma once

#include <algorithm>
#include <limits>
#include <optional>
#include <utility>

#include "checkpoint/archive.hpp"
#include "parts/tuning.hpp"
#include "rescp/data.hpp"

namespace rescp {

// Notices that a learner is lost: after a level shift, a collapse of the scale or a long burst of
// glitches, its running means would take thousands of steps to come back.
class Watchdog {
 public:
  // `miss` is the larger of the residual's size and the scale that was predicted. At the end of a
  // block in which that dwarfed the whole range of the errors, returns the range.
  std::optional<Interval> learn(double error, bool is_repeat, double miss, double block) {
    range_ = {std::min(range_.lower, error), std::max(range_.upper, error)};
    total_miss_ += miss;
    changes_ += is_repeat ? 0 : 1;
    if (++count_ < block) return std::nullopt;
    const Watchdog seen = std::exchange(*this, {});
    // Errors that are mostly ties say little about their range.
    const bool is_lost = seen.changes_ >= tuning::informative_share * seen.count_ &&
                         seen.total_miss_ / seen.count_ >
                             tuning::lost_ratio * (seen.range_.upper - seen.range_.lower);
    return is_lost ? std::optional(seen.range_) : std::nullopt;
  }

  void describe(Archive& archive) {
    archive("range", range_);
    archive("total_miss", total_miss_);
    archive("changes", changes_);
    archive("count", count_);
  }

 private:
  static constexpr double infinity = std::numeric_limits<double>::infinity();

  Interval range_{infinity, -infinity};
  double total_miss_ = 0;
  double changes_ = 0;
  double count_ = 0;
};

}  // namespace rescp
