// A series' actuals by time, and how far they can be trusted to show the present.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "tables/rows.hpp"

namespace rescp::tables {

// Thrown with two rows that give one time different actuals.
struct Disagreement {
  std::size_t row;
  std::size_t other_row;
};

class Actuals {
 public:
  // The first `undated` rows are no forecasts. `is_fresh` marks the actuals that a job did not have
  // before this run. It is empty if the job did not have the series.
  Actuals(std::span<const Time> times, std::span<const double> y, std::size_t undated,
          std::span<const std::uint8_t> is_fresh);

  // NaN if there is none. Each call asks for a later time.
  double at(Time time) {
    while (next_ < known_.size() && known_[next_].time < time) ++next_;
    const bool found = next_ < known_.size() && known_[next_].time == time;
    return found ? known_[next_].y : std::numeric_limits<double>::quiet_NaN();
  }

  // The same for any time.
  [[nodiscard]] double find(Time time) const {
    const auto known = std::ranges::lower_bound(known_, time, {}, &Known::time);
    const bool found = known != known_.end() && known->time == time;
    return found ? known->y : std::numeric_limits<double>::quiet_NaN();
  }
  // Calls `visit(time, y)` for those that came after one time and by another.
  void for_each(Time after, Time through, const auto& visit) const {
    auto known = std::ranges::upper_bound(known_, after, {}, &Known::time);
    for (; known != known_.end() && known->time <= through; ++known) visit(known->time, known->y);
  }

  // The time of the `back`-th newest actual that was forecast, from 0, or no_time. Actuals past a
  // gap longer than `long_gap` may be misdated, and do not count until more than `proof` of them
  // have been followed by others in a later run.
  [[nodiscard]] Time newest(std::size_t back, double long_gap, std::size_t proof) const;

 private:
  struct Known {
    Time time;
    double y;
    std::uint32_t row;
    bool was_forecast;
    bool is_fresh;
  };

  std::vector<Known> known_;
  std::size_t next_ = 0;
  bool is_first_run_;
};

}  // namespace rescp::tables
