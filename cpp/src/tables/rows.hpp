// What the table driver is given.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "engine/settings.hpp"
#include "tables/calendar.hpp"

namespace rescp::tables {

inline constexpr Time no_time = std::numeric_limits<Time>::min();

// The same for every series of a table. What is left empty is inferred from each series' rows.
struct Request {
  Configuration model;
  Calendar calendar;
  bool has_cutoffs = false;
  std::optional<int> horizon;  // without cutoffs the lead in rows, and with them the longest lead
  std::optional<int> pool;
  std::optional<int> max_delay;
  std::optional<std::vector<int>> seasons;
  std::int64_t warmup = 1;  // the errors that the lowest level needs
};

// The forecasts of one series, ordered by cutoff and then time. A table without cutoffs has each
// row's own time for one.
struct Schedule {
  std::span<const Time> cutoff;
  std::span<const Time> time;

  [[nodiscard]] std::size_t size() const { return time.size(); }
  [[nodiscard]] Schedule first(std::size_t rows) const {
    return {cutoff.first(rows), time.first(rows)};
  }
  // One past the last row that is issued together with this one.
  [[nodiscard]] std::size_t end_of_cutoff(std::size_t row) const {
    const Time own = cutoff[row];
    while (row < size() && cutoff[row] == own) ++row;
    return row;
  }
};

}  // namespace rescp::tables
