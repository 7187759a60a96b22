// A series' actuals by time, and how far they can be trusted to show the present.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <limits>
#include <span>
#include <vector>

#include "tables/rows.hpp"

namespace rescp::tables {

// Thrown with two rows that give one time different actuals.
struct Disagreement : std::exception {
  Disagreement(std::size_t one, std::size_t other) : row(one), other_row(other) {}

  std::size_t row;
  std::size_t other_row;

  // From the rows of a series to those of its table.
  [[nodiscard]] Disagreement in_table(std::span<const std::int64_t> numbers) const {
    return {static_cast<std::size_t>(numbers[row]), static_cast<std::size_t>(numbers[other_row])};
  }
};

class Actuals {
 public:
  struct Known {
    Time time;
    double y;
    std::uint32_t row;
    bool was_forecast;
    bool is_fresh;
  };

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

  [[nodiscard]] std::span<const Known> all() const { return known_; }
  // In any order.
  [[nodiscard]] double find(Time time) const;

  // The time of the `back`-th newest actual that was forecast, from 0, or no_time. Actuals past a
  // gap longer than `long_gap` may be misdated, and do not count until more than `proof` of them
  // have been followed by others in a later run. Gaps up to the `settled` time are a job's own
  // doing.
  [[nodiscard]] Time newest(std::size_t back, double long_gap, std::size_t proof,
                            Time settled = no_time) const;

 private:
  std::vector<Known> known_;
  std::size_t next_ = 0;
  bool is_first_run_;
};

}  // namespace rescp::tables
