#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "checkpoint/archive.hpp"
#include "distribution/quantile_steering.hpp"
#include "engine/layout.hpp"
#include "engine/method.hpp"

namespace rescp {

// A method with its pending forecasts, and what all methods have in common: warm-up, `side`,
// `bounds`, `tick` and nesting. A clock decides which slot a forecast takes, and when it is due.
class Ledger {
 public:
  static constexpr std::int64_t no_step = -1;
  struct Slot {
    std::int64_t step = no_step;
    std::int64_t phase = 0;
    double warm_level = 0;
    double forecast = std::numeric_limits<double>::quiet_NaN();

    void describe(Archive& archive);
  };

  // Checks the method's options, and takes no memory until it is described to an archive.
  Ledger(const MethodOptions& method, Layout layout);
  Ledger(const Ledger&) = delete;
  Ledger& operator=(const Ledger&) = delete;
  ~Ledger() = default;

  void prefetch(std::size_t slot) const {
    __builtin_prefetch(&slots_[slot]);
    __builtin_prefetch(&intervals_[slot * layout_.levels()]);
  }
  // Puts a forecast in a slot. `x` points at its covariates.
  Target hold(const Layout::Horizon& horizon, std::size_t slot, std::int64_t step,
              std::int64_t phase, double forecast, const double* x) {
    slots_[slot] = {step, phase, warm_level(horizon.learner), forecast};
    quantile_steering_.forget(slot);
    const std::size_t covariates = layout_.covariates();
    if (covariates > 0) std::copy_n(x, covariates, &covariates_[slot * covariates]);
    return target(horizon, slot);
  }
  Target target(const Layout::Horizon& horizon, std::size_t slot) {
    const Slot& held = slots_[slot];
    return {.learner = horizon.learner,
            .horizon = static_cast<std::size_t>(&horizon - layout_.horizons.data()),
            .slot = slot,
            .lead = horizon.lead,
            .warm_level = held.warm_level,
            .step = held.step,
            .phase = held.phase,
            .forecast = held.forecast,
            .x = &covariates_[slot * layout_.covariates()],
            .intervals = &intervals_[slot * layout_.levels()]};
  }

  // Gives the targets of one tick their final intervals.
  void predict(std::span<const Target> targets) {
    method_->predict(targets);
    for (const Target& target : targets) finish(target);
  }
  // The whole distribution of a target that has just been predicted.
  void write_margin(const Target& target, distribution::Margin& margin) {
    if (!target.is_warm()) return margin.set_open(target.forecast, layout_);
    quantile_steering_.write_margin(target, method_->sketch(target), margin);
  }
  // Takes an actual that the layout has put on its grid, with the forecasts that were made of it.
  void learn(std::int64_t step, double y, std::span<const Target> targets) {
    for (const Target& target : targets) ++errors_seen_[target.learner];
    quantile_steering_.learn(y, targets);
    const bool newest = step > newest_step_;
    if (newest) {
      newest_step_ = step;
      newest_actual_ = y;
    }
    method_->learn({step, y, std::clamp(y, layout_.open.lower, layout_.open.upper), newest},
                   targets);
  }

  // The pending forecasts in these slots. The clock saves their steps.
  void describe_pending(Archive& archive, const Rows& slots);
  void describe_learned(Archive& archive, std::span<const Target> pending);

  // For a rescaling, which moves the grid as the method sees it.
  void set_tick(std::optional<double> tick) { layout_.set_tick(tick); }
  // Of a pending forecast, if the options have `band`.
  double& band_width(std::size_t slot) {
    return covariates_[(slot + 1) * layout_.covariates() - 1];
  }

  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] Method& method() { return *method_; }
  Slot& slot(std::size_t index) { return slots_[index]; }
  [[nodiscard]] const Slot& slot(std::size_t index) const { return slots_[index]; }
  [[nodiscard]] std::int64_t newest_step() const { return newest_step_; }
  [[nodiscard]] double newest_actual() const { return newest_actual_; }
  [[nodiscard]] std::int64_t errors_seen(std::size_t learner) const {
    return errors_seen_[learner];
  }
  // The errors that each level needs, lowest level first.
  [[nodiscard]] const std::vector<std::int64_t>& warmups() const { return warmups_; }
  [[nodiscard]] double warm_level(std::size_t learner) const {
    std::size_t count = warmups_.size();
    while (count > 0 && errors_seen_[learner] < warmups_[count - 1]) --count;
    return count > 0 ? layout_.options.levels[layout_.level_order[count - 1]] : 0;
  }

 private:
  // Turns a method's bounds on the error into nested bounds on the actual.
  void finish(const Target& target) const {
    const double repeat_error = target.error(newest_actual_);
    layout_.nest(target.intervals, target.warm_level, [&](double error, double outwards) {
      if (error == repeat_error && error != 0) return newest_actual_;  // a stuck value, exactly
      if (error == target.error(0)) return 0.0;
      return target.value(error) +
             outwards * rounding_allowance(target.forecast, target.spread * error);
    });
  }

  Layout layout_;
  std::unique_ptr<Method> method_;
  std::vector<std::int64_t> warmups_;
  std::int64_t newest_step_ = no_step;
  double newest_actual_ = 0;
  Buffer<Slot> slots_;
  Buffer<Interval> intervals_;        // [slot][level]
  Buffer<double> covariates_;         // [slot][feature]
  Buffer<std::int64_t> errors_seen_;  // [learner]
  distribution::QuantileSteering quantile_steering_;
};

// Refuses a model past limits::model_bytes.
void check_memory(std::uint64_t bytes);

}  // namespace rescp
