// Plays one series of a table, from nothing or from where a job had settled.
//
// A job keeps a series' model as of a settled cutoff, about `max_delay` before the newest actual,
// and the rows since. Each run plays those again, so late, corrected and repeated rows need no code
// here, and a table without a job is the same with nothing saved.
#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

#include "tables/columns.hpp"
#include "tables/results.hpp"

namespace rescp::tables {

struct Settled {
  std::string_view model;  // empty while the series is young
  Time cutoff = no_time;   // of the newest rows that the model has issued
};

// Called now and then with a number of rows just played. Throw from it to stop.
using Progress = std::function<void(std::size_t)>;

Outcome replay(const Request& request, const SeriesRows& rows, const Settled& settled, bool settles,
               const Results& results, const Progress& progress);

}  // namespace rescp::tables
