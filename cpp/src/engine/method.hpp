// What a method must supply. The engine does the rest: pending intervals, warm-up, `side`,
// `bounds`, `tick`, nesting, late actuals and statistics.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "checkpoint/archive.hpp"
#include "distribution/sketch.hpp"
#include "engine/layout.hpp"
#include "rescp/data.hpp"

namespace rescp {

// One forecast, from when it is issued until its actual comes.
struct Target {
  std::size_t learner;
  std::size_t horizon;  // its place in Layout::horizons
  std::size_t slot;     // below Layout::slots, and this forecast's own until its actual comes
  int lead;
  double warm_level;  // the highest level that had errors enough when it was issued, or 0
  std::int64_t step;
  std::int64_t phase;  // any integer, to be taken modulo a period
  double forecast;
  const double* x;  // raw covariates, which may hold NaN
  // One for each level. `predict` writes bounds on the error here; `learn` reads the bounds on
  // the actual, as they were returned.
  Interval* intervals;
  // Where a learner serves a range of leads, how much larger errors are at this one. A method sees
  // every error in this unit, so that all the range's errors are alike.
  double spread = 1;
  double per_spread = 1;
  double place_in_range = -1;  // from 0 at its first lead to 1 at its last; below 0 without one

  [[nodiscard]] double error(double value) const { return (value - forecast) * per_spread; }
  [[nodiscard]] double value(double error) const { return forecast + spread * error; }
  [[nodiscard]] Interval errors(Interval values) const {
    return {error(values.lower), error(values.upper)};
  }
  [[nodiscard]] std::int64_t issue_time() const { return step - lead + 1; }
  [[nodiscard]] bool is_warm() const { return warm_level > 0; }
  [[nodiscard]] bool is_warm(double level) const { return level <= warm_level; }
  // For `learn`. A level that was added while the forecast was pending has no interval.
  [[nodiscard]] bool was_issued(std::size_t index, double level) const {
    return is_warm(level) && !std::isnan(intervals[index].lower);
  }
  // Whether an interval that `learn` reads has no width but its allowance for rounding.
  [[nodiscard]] bool is_point(std::size_t level) const {
    const auto [lower, upper] = intervals[level];
    return upper - lower <=
               4 * rounding_share * (std::abs(forecast) + std::abs(upper - forecast)) &&
           std::isfinite(upper);
  }
};

struct Actual {
  std::int64_t step;
  double value;
  double reachable;  // the value clipped to `bounds`: steering cannot mend a miss beyond them
  bool newest;       // false when a later step's actual is already known

  [[nodiscard]] bool misses(Interval interval) const {
    return reachable < interval.lower || reachable > interval.upper;
  }
};

// A constructor checks options and records sizes, but allocates no `Buffer`: see
// checkpoint/archive.hpp.
class Method {
 public:
  Method() = default;
  Method(const Method&) = delete;
  Method& operator=(const Method&) = delete;
  virtual ~Method() = default;

  // `pending` lists the forecasts that the checkpoint holds. See `slots_where`.
  virtual void describe(Archive& archive, std::span<const Target> pending) = 0;
  // How many errors a learner needs for finite bounds. It never falls as the level rises.
  [[nodiscard]] virtual std::int64_t warmup(double level) const = 0;

  // Writes the intervals of the warm targets; open sides and levels are ignored. The targets are
  // those of one tick, at least one, shortest lead first. A tick may have several calls or none, so
  // this changes nothing but what it keeps for these slots or this issue time.
  virtual void predict(std::span<const Target> targets) = 0;

  // A later call in the same tick has replaced this forecast of Layout::horizons[horizon] by NaN.
  virtual void withdraw(std::size_t /*horizon*/, std::int64_t /*step*/) {}

  // Takes an actual, never NaN, with the forecasts that were made of it: shortest lead first, maybe
  // none.
  virtual void learn(const Actual& actual, std::span<const Target> targets) = 0;

  // What `predict` has just expected of a target's error, if the method has a model of that.
  struct Expected {
    double bias = std::nan("");
    double scale = std::nan("");
  };
  [[nodiscard]] virtual Expected expected(const Target& /*target*/) const { return {}; }

  // What `predict` has just expected of a warm target's actual, at every chance. Only the methods
  // that `has_distributions` names are asked.
  virtual distribution::Sketch sketch(const Target& target) {
    return distribution::Sketch::of_point(target.forecast);
  }

  // Every past step in the learner's window with its weight, in any order and on any scale.
  // The target is for the present tick, with the horizon's latest forecast (NaN if there is
  // none) and covariates. Its slot may be in use and must be left alone.
  virtual Explanation explain(const Target& /*target*/) {
    refuse("this method does not weigh past steps by similarity; use AutoResCP or ResCP");
  }
};

inline bool has_distributions(const MethodOptions& method) {
  return std::holds_alternative<AutoResCP>(method) || std::holds_alternative<ResCP>(method);
}

inline void require_distributions(const MethodOptions& method) {
  if (has_distributions(method)) return;
  refuse(std::visit([](const auto& own) { return own.name; }, method),
         " gives only intervals; for quantiles, paths and totals use AutoResCP or ResCP");
}

// The slots of those pending forecasts for which a method has something to save.
Rows slots_where(Archive& archive, std::span<const Target> pending, const auto& has_values) {
  return archive.choose_rows(
      pending.size(), [&](std::size_t i) { return has_values(pending[i]); },
      [&](std::size_t i) { return pending[i].slot; });
}

// The layout outlives the method.
std::unique_ptr<Method> make_method(const Layout& layout, const AutoResCP& options);
std::unique_ptr<Method> make_method(const Layout& layout, const ResCP& options);
std::unique_ptr<Method> make_method(const Layout& layout, const ResCQR& options);
std::unique_ptr<Method> make_method(const Layout& layout, const BCACI& options);
std::unique_ptr<Method> make_method(const Layout& layout, const ACI& options);
std::unique_ptr<Method> make_method(const Layout& layout, const NexCP& options);
std::unique_ptr<Method> make_method(const Layout& layout, const SplitCP& options);

}  // namespace rescp
