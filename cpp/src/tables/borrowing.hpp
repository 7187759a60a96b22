// Gives the young rows of a group of series their intervals, from one fleet.
//
// A series' traits owe nothing to the fleet, so there are three passes. The series describe a
// sample of their forecasts, side by side. The fleet learns from those in order of time, and keeps
// its rule as of each time. Then every young forecast gets the rule of its cutoff. So nothing later
// than a cutoff changes its intervals, and neither do threads or the order of the rows.
//
// Nothing is saved: a job keeps its series' young rows instead.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "tables/columns.hpp"
#include "tables/results.hpp"

namespace rescp::tables {

// `series` are the group's, in an order that does not depend on the table's, and `keys` are hashes
// of their names. All teach. For those that `borrows` marks, it writes bounds and `own_shares`, and
// returns an outcome. `poll` is called now and then; throw from it to stop.
std::vector<Outcome> borrow(const Request& request, const Columns& columns,
                            std::span<const std::int64_t> series,
                            std::span<const std::uint64_t> keys,
                            std::span<const std::uint8_t> borrows, const Results& results,
                            int threads, const Poll& poll);

}  // namespace rescp::tables
