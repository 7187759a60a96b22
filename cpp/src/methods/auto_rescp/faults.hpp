// Decides when a learner must not believe its feed, or its own past. It learns nothing itself.
// Lone glitches never get here: GuardedScale dismisses or clips them.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>

#include "methods/auto_rescp/history.hpp"
#include "methods/auto_rescp/overlap.hpp"
#include "parts/watchdog.hpp"

namespace rescp::auto_rescp {

struct FaultLimits {
  explicit FaultLimits(int shortest_season)
      : block(std::max<double>(shortest_season, tuning::least_block)) {}

  // Equal values in a row that mark a stuck sensor. A level must be surer the higher it is.
  [[nodiscard]] double stuck_after(double level = 0) const {
    return std::max(tuning::stuck_blocks * block, tuning::stuck_misses / (1 - level));
  }

  double block;  // steps in a row that are enough to show a series' whole range
};

// How a learner that is lost starts again.
struct Restart {
  double scale;
  double largest_phase_error;  // a phase that remembers a larger one is forgotten
};

class FaultGuard {
 public:
  FaultGuard(const FaultLimits& limits, int lead) : limits_(limits), lead_(lead) {}

  // The error that will come again, if the actual or the error is stuck surely enough for a level.
  [[nodiscard]] std::optional<double> stuck_error(const Actuals& actuals, const Errors& errors,
                                                  const Target& target, double level) const {
    if (std::max(actuals.repeats.count, errors.repeats.count) < limits_.block) return std::nullopt;
    if (actuals.repeats.count >= limits_.stuck_after(level))
      return target.error(actuals.repeats.value);
    if (errors.repeats.count >= limits_.stuck_after(level)) return errors.repeats.value;
    return std::nullopt;
  }

  // The error if a stale value comes again, once it has lasted as long as it must last yet.
  [[nodiscard]] static std::optional<double> stale_error(const Actuals& actuals,
                                                         const Target& target) {
    if (actuals.is_stale == 0 || actuals.repeats.count < target.lead) return std::nullopt;
    return target.error(actuals.repeats.value);
  }

  // A stale value is kept from the fallback, unless it has come before: then it is a risk.
  [[nodiscard]] static bool is_passing_fault(const Actuals& actuals, const Actual& actual) {
    return actual.newest && actuals.is_stale != 0 && !actuals.edges.remembers(actual.value, 1);
  }

  // A halt or a stuck spell would wear away all that was learned before it. A run on an edge may be
  // a night.
  [[nodiscard]] bool pauses_learning(const Actuals& actuals, const Errors& errors, double y) const {
    if (actuals.is_stale != 0 && y == actuals.repeats.value) return true;
    const double repeats = std::max(errors.repeats.count, actuals.repeats.count);
    if (repeats < limits_.block) return false;
    return !actuals.edges.holds(y) || repeats >= limits_.stuck_after();
  }

  // In an upheaval the features are in no steady unit, and would mislead the readouts for long.
  [[nodiscard]] bool is_calm(std::int64_t step) const { return step >= calm_from_; }
  // The step from which the running means date.
  [[nodiscard]] std::int64_t restart_step() const { return restart_step_; }
  // A bias that dwarfed the noise at the last restart. It is taken as part of the forecast.
  [[nodiscard]] double offset() const { return offset_; }

  // Takes the error of the step before `next_step`, and the larger of its residual and scale.
  std::optional<Restart> watch(std::int64_t next_step, double error, double miss,
                               const Errors& errors, const Overlap& overlap) {
    if (errors.error_size.is_outrun()) {
      calm_from_ =
          next_step + static_cast<std::int64_t>(tuning::upheaval_blocks * limits_.block) + lead_;
    }
    const double observation = std::min<double>(overlap.errors_per_observation, lead_);
    const double block = std::max(limits_.block, tuning::block_observations * observation);
    const auto range = watchdog_.learn(error, errors.repeats.count > 0, miss, block);
    if (!range) return std::nullopt;

    const double extent = range->upper - range->lower;
    const double middle = range->lower + extent / 2;
    const double offset = std::abs(middle) > extent ? middle : 0;
    const Restart restart{tuning::restart_scale * extent,
                          offset == offset_ ? tuning::restart_phase_limit * extent : 0};
    offset_ = offset;
    restart_step_ = next_step;
    return restart;
  }

  void describe(Archive& archive) {
    archive.count("restart_step", restart_step_);
    archive.count("calm_from", calm_from_);
    archive("offset", offset_);
    archive("watchdog", watchdog_);
  }

 private:
  FaultLimits limits_;
  int lead_;
  std::int64_t restart_step_ = 0;
  std::int64_t calm_from_ = 0;
  double offset_ = 0;
  Watchdog watchdog_;
};

}  // namespace rescp::auto_rescp
