// What a series' first rows say of its shape. Later rows may change all of it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "tables/rows.hpp"
#include "tables/timeline.hpp"

namespace rescp::tables {

// Counts the rows up to the first cutoff that can know `warmup` errors, if there is one. Earlier
// intervals are open whatever the model's shape, so inferring it from these rows leaks nothing.
std::optional<std::size_t> opening_rows(const Request& request, const Schedule& schedule);

struct Opening {
  // From at least one row. Where the rows are too few to show the step, earlier times may.
  Opening(const Request& request, const Schedule& rows, std::span<const Time> earlier = {});

  Timeline timeline;       // before its first row
  std::vector<int> leads;  // ascending
  int spacing = 1;         // the steps from one cutoff to the next
  int rows_per_cutoff = 1;
};

// A series' seasons after a change of its step. They keep their length in time.
std::vector<int> seasons_at(const Request& request, const std::vector<int>& before, double old_step,
                            double step);

// The lead of every row of a finished table that has cutoffs.
void find_leads(const Request& request, const Schedule& schedule, std::span<std::int64_t> leads);

}  // namespace rescp::tables
