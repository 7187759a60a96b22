// Sorts a table's rows by series, cutoff and time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "tables/rows.hpp"

namespace rescp::tables {

// Writes the row numbers in order, and where each series' begin among them. Rows with one key keep
// their order. Returns the first row that repeats the key of a forecast before it, or -1.
std::int64_t order_rows(std::span<const std::int32_t> series, std::span<const Time> cutoff,
                        std::span<const Time> time, std::span<std::int64_t> order,
                        std::span<std::int64_t> starts, int most_threads);

}  // namespace rescp::tables
