// All that a series keeps when it shares its learners: running means of its actuals and errors.
// They owe nothing to the fleet, so they mean the same whatever it has learned.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "checkpoint/archive.hpp"
#include "parts/running.hpp"
#include "parts/standardiser.hpp"

namespace rescp::sharing {

// A forecast, as it is issued.
struct Query {
  double forecast;
  int lead;
  std::int64_t phase;
  double band;      // the width of the forecaster's own band; NaN without one
  const double* x;  // covariates, which may hold NaN
};

// lead^lead_exponent
double growth(int lead);

// Running means of a change and of its size, with glitches clipped.
struct Moves {
  Count count;
  Speeds mean;
  Speeds size;
  double last = 0;

  // Returns the move, clipped.
  double learn(double move, double slow_rate);
  void describe(Archive& archive);
};

struct Means {
  Count count;
  double last = 0;
  double lowest = 0;
  Speeds level;
  double size = 0;  // |actual|
  double zero_share = 0;
  double tie_share = 0;  // of actuals that are zero or repeated
  double zeros_in_a_row = 0;
  Moves changes;  // from one actual to the next
  Moves bends;    // from one change to the next
  Moves seasonal_changes;
  double change_root = 0;  // the mean root of a size heeds spikes less than its mean does

  Moves errors;       // over the growth, as a mean for each step
  Moves error_sizes;  // likewise of their sizes
  double error_root = 0;
  double surprise_share = 0;  // of steps whose errors dwarfed those before
  double newest_error = 0;    // at the shortest lead, and not over the growth
  double offset = 0;          // a mean of those,
  double offset_noise = 0;    // and of their distances from it
  double log_lead = 0;        // of the errors
  double forecast_size = 0;   // |forecast|, of the errors
  Count band_count;
  double band = 0;  // its width over the growth
  double error_in_bands = 0;

  void describe(Archive& archive);
};

struct Traits : Means {
  struct Phase {
    double actual = 0;  // the latest
    double mean_actual = 0;
    double change_size = 0;  // of the actual, over a cycle
    double error = 0;        // these two over the growth
    double error_size = 0;
    std::uint16_t actuals = 0;
    std::uint16_t errors = 0;

    void describe(Archive& archive);
  };

  // A period of 1 is no season.
  Traits(int period, std::size_t covariates) : phases(period), standardisers(covariates) {}

  // In order of time.
  void learn_actual(double y, std::int64_t phase);
  // The forecasts that were made of one actual, shortest lead first.
  void learn_errors(double y, std::span<const Query> forecasts);
  void learn_covariates(const double* x);

  [[nodiscard]] const Phase& at(std::int64_t phase) const;
  [[nodiscard]] bool has_season() const { return phases.size() > 1; }
  [[nodiscard]] bool has_floor_at_zero() const { return zero_share > 0 && lowest == 0; }

  std::vector<Phase> phases;
  std::vector<Standardiser> standardisers;  // [covariate]
};

}  // namespace rescp::sharing
