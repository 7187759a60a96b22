#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include "checkpoint/archive.hpp"
#include "rescp/data.hpp"

namespace rescp {

// The running record of one horizon and level. Counts are doubles, exact up to 2^53.
struct Tally {
  static constexpr double recent_rate = 1.0 / 200;

  double scored = 0;
  double warming_up = 0;
  double covered = 0;
  double recently_scored = 0;
  double recently_covered = 0;
  double finite = 0;
  double total_width = 0;

  void count(Interval interval, double y, bool is_warm) {
    scored += 1;
    if (!is_warm) {
      warming_up += 1;
      return;
    }
    const double hit =
        static_cast<int>(interval.lower <= y) & static_cast<int>(y <= interval.upper);
    covered += hit;
    recently_scored += recent_rate * (1 - recently_scored);
    recently_covered += recent_rate * (hit - recently_covered);
    const double width = interval.upper - interval.lower;
    if (std::isfinite(width)) {
      finite += 1;
      total_width += width;
    }
  }

  void add(const Tally& other) {
    for (const auto sum :
         {&Tally::scored, &Tally::warming_up, &Tally::covered, &Tally::recently_scored,
          &Tally::recently_covered, &Tally::finite, &Tally::total_width}) {
      this->*sum += other.*sum;
    }
  }

  void describe(Archive& archive) {
    archive("scored", scored);
    archive("warming_up", warming_up);
    archive("covered", covered);
    archive("recently_scored", recently_scored);
    archive("recently_covered", recently_covered);
    archive("finite", finite);
    archive("total_width", total_width);
  }

  [[nodiscard]] bool is_sound() const {
    return warming_up >= 0 && scored >= warming_up && scored <= 0x1p53;
  }

  [[nodiscard]] Stats report(std::int64_t issued) const {
    const auto ratio = [](double part, double whole) {
      return whole > 0 ? part / whole : std::numeric_limits<double>::quiet_NaN();
    };
    return {issued,
            static_cast<std::int64_t>(scored),
            ratio(covered, scored - warming_up),
            ratio(recently_covered, recently_scored),
            ratio(total_width, finite),
            static_cast<std::int64_t>(warming_up)};
  }
};

}  // namespace rescp
