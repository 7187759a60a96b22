// Plays one series of a table, from nothing or from where a job had settled.
//
// A job keeps a series' model as of a settled cutoff, about `max_delay` before the newest actual,
// and the rows since. Each run plays those again, so late, corrected and repeated rows need no code
// here, and a table without a job is the same with nothing saved.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tables/columns.hpp"

namespace rescp::tables {

// What is unusual about a row's interval.
enum class Note : std::uint8_t {
  none,
  widened,  // without cutoffs: it lies more than the horizon past the newest actual
  stalled,  // its cutoff is long past the newest actual
};

enum class Detail : std::uint8_t { lead, errors_seen, steps_since_actual, bias, scale, count };

struct DistributionResults;

// By the table's row numbers. A row that is not issued is left as it is.
struct Results {
  std::span<double> bounds;  // [level][lower, upper][row]
  std::span<Note> notes;
  std::span<double> details;  // [Detail][row], or empty
  const DistributionResults* distributions = nullptr;
};

struct Settled {
  std::string_view model;  // empty while the series is young
  Time cutoff = no_time;   // of the newest rows that the model has issued
};

struct Outcome {
  std::string model;  // as of a later settled cutoff; empty if that did not move
  Time cutoff = no_time;
  Time awaited_from = no_time;   // earlier actuals come too late for that model
  Time newest_actual = no_time;  // that is not in doubt of being misdated

  // As of the last row; `stats` is empty if the series has no model yet.
  double step = 0;
  std::vector<int> seasons;
  std::int64_t longest_lead = 0;
  std::int64_t max_delay = 0;
  std::vector<Stats> stats;  // [level]
};

// Called now and then with a number of rows just played. Throw from it to stop.
using Progress = std::function<void(std::size_t)>;

Outcome replay(const Request& request, const SeriesRows& rows, const Settled& settled, bool settles,
               const Results& results, const Progress& progress);

}  // namespace rescp::tables
