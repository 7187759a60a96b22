// From times to steps, seasons and phases.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace rescp::tables {

// Nanoseconds since 1970 in UTC, or a table's own integers.
using Time = std::int64_t;

// Months, and days with a clock change, are steps of slightly unequal length.
inline constexpr double step_jitter = 0.15;
inline constexpr Time day = 86'400'000'000'000;

// As a double, because the two may lie further apart than a Time can say.
inline double elapsed(Time from, Time to) {
  return static_cast<double>(static_cast<std::uint64_t>(to) - static_cast<std::uint64_t>(from));
}

// The lower of two middle values. There must be one.
template <class T>
T lower_median(std::vector<T> values) {
  const auto middle = values.begin() + (std::ssize(values) - 1) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

struct Calendar {
  // The step that a typical gap between times stands for: all months are the same step.
  [[nodiscard]] double step_of(double gap) const;
  // The steps in a day, or else in a week or a year; none if the step fits none of them.
  [[nodiscard]] std::vector<int> usual_seasons(double step) const;
  // What the wall clock showed.
  [[nodiscard]] Time local(Time time) const;

  bool has_dates = false;
  std::vector<Time> offset_starts;  // ascending; empty without a time zone
  std::vector<Time> offsets;
};

// Counts steps on the wall clock from a Monday midnight, or from a January. A season that fits
// neither the week nor the year, such as 5 business days, has no place there and counts rows.
class Phases {
 public:
  Phases() = default;
  Phases(const Calendar& calendar, double step, std::span<const int> seasons);

  [[nodiscard]] std::int64_t of(Time time, std::int64_t step) const;

 private:
  const Calendar* calendar_ = nullptr;  // null where rows are counted
  Time step_ = 1;
  int months_ = 0;
};

}  // namespace rescp::tables
