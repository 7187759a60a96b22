// What the table driver gives back.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include "engine/layout.hpp"
#include "tables/timeline.hpp"

namespace rescp::tables {

// What is unusual about a row's interval.
enum class Note : std::uint8_t {
  none,
  widened,  // without cutoffs: it lies more than the horizon past the newest actual
  stalled,  // its cutoff is long past the newest actual
};

// For the rows that were placed last. `waited` is the steps since their series' latest actual.
Note note_on(const Request& request, const Timeline& timeline, int spacing, std::int64_t waited,
             Time newest_actual);

// Every run of a job plays this many steps again, so a series with many leads gets fewer.
std::int64_t default_delay(std::int64_t longest_lead, int rows_per_cutoff);

// A forecast that has just been given its intervals.
struct Issued {
  static constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

  // The forecaster could not know more than the model, so its error has had longer to grow: at
  // worst like a random walk's, with the root of the distance.
  [[nodiscard]] double widening() const {
    return note == Note::widened ? std::sqrt(1 + static_cast<double>(steps_since_actual) / lead)
                                 : 1;
  }

  double forecast = unknown;
  double lead = unknown;
  double warm_level = 0;
  std::span<const Interval> intervals;
  Note note = Note::none;
  std::int64_t steps_since_actual = 0;
  std::int64_t errors_seen = 0;
  double bias = unknown;
  double scale = unknown;
};

struct DistributionResults;

// By the table's row numbers. A row that is not issued is left as it is.
struct Results {
  void write(const Layout& layout, std::size_t row, const Issued& issued) const;
  // For a series' own model, whose intervals are mixed with any that a fleet has written.
  void write_own(const Layout& layout, std::size_t row, const Issued& issued) const;

  std::span<double> bounds;  // [level][lower, upper][row]
  std::span<Note> notes;
  std::span<double> details;  // [lead, errors_seen, steps_since_actual, bias, scale][row], or empty
  // 1 unless a fleet has lent to the row, and empty without sharing. Below 0 it is left to a
  // Contest, with minus this as its least.
  std::span<float> own_shares;
  DistributionResults* distributions = nullptr;
};

// Of one series.
struct Outcome {
  std::string model;  // as of a later settled cutoff; empty if that did not move
  Time cutoff = no_time;
  Time awaited_from = no_time;   // earlier actuals come too late for that model
  Time newest_actual = no_time;  // that is not in doubt of being misdated

  // As of the last row; `stats` is empty if the series has no model of its own yet.
  double step = 0;
  std::vector<int> seasons;
  std::int64_t longest_lead = 0;
  std::int64_t max_delay = 0;
  std::vector<Stats> stats;  // [level]
};

}  // namespace rescp::tables
