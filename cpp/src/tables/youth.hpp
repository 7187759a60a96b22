// The youth of a table's series: its first rows, in which it borrows from a fleet and teaches it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "engine/layout.hpp"
#include "sharing/traits.hpp"
#include "tables/columns.hpp"
#include "tables/results.hpp"

namespace rescp::tables {

struct YoungForecast {
  std::size_t row;  // among the series'
  const sharing::Traits& traits;
  sharing::Query query;
  Time known_through;       // the newest time whose actuals, in any series, it may use
  double y;                 // its own, which is not known yet
  double age;               // the share of the youth that has passed
  std::int64_t issue_time;  // in its series' steps
  std::int64_t errors_seen;
  std::int64_t steps_since_actual;
  Note note;
};

// Visits the forecasts in order, each with the series' traits as of its cutoff. It goes on past
// the youth for as long as a model of the series' own could lack `warmup` errors. Returns the
// last cutoff, and the series' shape by then.
Outcome walk_youth(const Request& request, const Layout& layout, const SeriesRows& rows,
                   std::int64_t warmup, const std::function<void(const YoungForecast&)>& visit);

}  // namespace rescp::tables
