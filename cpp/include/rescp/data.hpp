// What goes into and comes out of a model. Arrays are row-major with the axes
// time, series, horizon, then level or feature; axes that do not apply have length one.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace rescp {

struct Forecasts {
  std::span<const double> values;         // [time][series][horizon]; NaN issues nothing
  std::span<const double> x{};            // n_features covariates for each value
  std::span<const std::int64_t> phase{};  // one for each value, or empty for the target's step
};

// Where bounds are written: one for each forecast and level.
struct Bounds {
  std::span<double> lower;
  std::span<double> upper;
};

struct Interval {
  double lower;
  double upper;
};

// Called a few times a second in a long run, between whole ticks. Throw from it to stop.
using Poll = std::function<void()>;

// The caller's own notes on a model, which checkpoints keep and the core never reads.
// Keys that start with "python." belong to the Python package.
using Metadata = std::map<std::string, std::string>;

// The record of one horizon and level. A ratio with nothing to count is NaN.
struct Stats {
  std::int64_t issued;
  std::int64_t scored;      // those whose actual has come
  double coverage;          // of the scored intervals, less those of the warm-up
  double recent_coverage;   // the same, as a running mean over about the last 200
  double mean_width;        // of those that were finite
  std::int64_t warming_up;  // the scored intervals that were open, because they came too early

  // The members, under the names that Python and C use.
  static void members(auto&& member) {
    member("issued", &Stats::issued);
    member("scored", &Stats::scored);
    member("warming_up", &Stats::warming_up);
    member("coverage", &Stats::coverage);
    member("recent_coverage", &Stats::recent_coverage);
    member("mean_width", &Stats::mean_width);
  }
};

// Why the intervals of one horizon are what they are now.
struct Explanation {
  std::vector<std::int64_t> steps;  // past steps, heaviest first
  std::vector<double> weights;      // their shares of the whole weight
  double effective_sample_size = 0;
  std::optional<double> bias;
  std::optional<double> scale;
};

}  // namespace rescp
