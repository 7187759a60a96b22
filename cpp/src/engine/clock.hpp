#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <vector>

#include "checkpoint/archive.hpp"
#include "distribution/parts.hpp"
#include "distribution/score_journal.hpp"
#include "engine/ledger.hpp"
#include "engine/tally.hpp"
#include "engine/unit.hpp"

namespace rescp {

struct ClockReading {
  std::int64_t time;
  std::int64_t origin;  // the time of the first step
  std::int64_t start;   // the steps from there to when the series joined
  int max_delay;
};
// Refuses what cannot be backfilled. `known` has a flag for each step, by its count from the
// origin.
void check_late_actual(std::int64_t step, double y, const ClockReading& now,
                       std::span<const std::uint8_t> known);

// Whether a series gets both forecasts and actuals, but mostly for different steps. The counts are
// those of one horizon.
bool are_out_of_step(const Layout::Horizon& horizon, std::int64_t issued, std::int64_t scored,
                     std::int64_t actuals);

// The tick of a model whose horizons are fixed, with a slot for each forecast that can be pending.
// Its input is already checked.
class Clock {
 public:
  // What is wanted beyond the bounds.
  struct Distributions {
    void report(std::size_t cell, const distribution::Margin& margin) const {
      margin.quantiles(chances, quantiles.data() + cell * chances.size());
    }
    // For a forecast that was due before its series began.
    void report_open(std::size_t cell, double forecast, const Layout& layout) const {
      distribution::Margin margin;
      margin.set_open(forecast, layout);
      report(cell, margin);
    }

    std::span<const double> chances{};
    std::span<double> quantiles{};                  // [cell][chance]
    Distribution::Parts::Series* series = nullptr;  // of one tick, from the clock's first series on
  };
  // Where one series' forecasts lie in an array. The cell of a row and horizon is
  // `first + row * stride + column`. A stride of zero makes one row serve as a single tick.
  struct Cells {
    const Forecasts& forecasts;
    const Bounds& bounds;  // empty if they are not wanted
    std::size_t first = 0;
    std::size_t stride = 0;
    std::size_t rows = std::numeric_limits<std::size_t>::max();
    const Distributions* distributions = nullptr;
  };

  // Checks the options and measures the model. `allocate` must follow before any other use.
  Clock(const MethodOptions& method, const Options& options);
  static std::unique_ptr<Clock> make(const MethodOptions& method, const Options& options);
  void allocate();

  // Issues the cells that are due `tick` ticks after the time of the array's first row.
  void issue(const Cells& cells, std::int64_t tick = 0) { issue_as_of(time_, cells, tick); }
  // Deals with the cells that were due before the array's first row, whose step is `time()`.
  void catch_up(const Cells& cells);
  void update(double y);
  void check_backfill(std::int64_t step, double y) const;
  void backfill(std::int64_t step, double y);
  // A rescaling in two steps, of which only the first can be refused.
  [[nodiscard]] Unit rescaled_unit(double factor, std::optional<double> tick) const;
  void set_unit(const Unit& unit);
  // Moves a new clock to another time, as a series that joins a panel. Its history may begin before
  // step 0: the steps that the clock and its method count then start at 0 all the same.
  void start_at(std::int64_t time) {
    origin_ = std::min<std::int64_t>(time, 0);
    time_ = start_ = time - origin_;
  }

  void save(RecordWriter& records);
  // Into a clock that is new.
  void load(const GroupReader& records);
  [[nodiscard]] std::vector<Stats> stats() const;
  [[nodiscard]] const Buffer<Tally>& tallies() const { return tallies_; }
  Explanation explain(int lead);

  [[nodiscard]] const MethodOptions& method_options() const { return method_options_; }
  // As they were given. A rescaling changes the layout's tick.
  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] std::int64_t time() const { return origin_ + time_; }
  [[nodiscard]] std::int64_t warmup() const { return ledger_.warmups().back(); }
  [[nodiscard]] std::int64_t missing() const { return missing_; }
  [[nodiscard]] std::int64_t steps_since_actual() const {
    return time_ - std::max(ledger_.newest_step() + 1, start_);
  }
  [[nodiscard]] std::uint64_t memory_bytes() const { return memory_bytes_; }
  // Whether it is as it was made, but for `start_at`.
  [[nodiscard]] bool is_new() const { return has_seen_nothing() && !unit_; }
  [[nodiscard]] bool is_out_of_step() const;

 private:
  using Slot = Ledger::Slot;
  static constexpr std::int64_t no_step = Ledger::no_step;

  void describe(Archive& archive);
  void describe_awaited_steps(Archive& archive);
  Temporary<Target> describe_pending(Archive& archive);
  void for_each_needed(const auto& visit) const;
  [[nodiscard]] bool has_seen_nothing() const;
  [[nodiscard]] bool is_needed(const Slot& slot, const Slot& latest) const;

  void prefetch_slots(std::int64_t first, int per_lead) const;
  void issue_as_of(std::int64_t time, const Cells& cells, std::int64_t tick);
  void issue_margins(std::int64_t time, const Cells& cells, std::size_t count);
  void describe_dependence(Archive& archive);
  void report(const Bounds& bounds, std::size_t cell, const Interval* intervals) const;
  void report_all(const Bounds& bounds, std::size_t cell, Interval interval) const;
  void observe(std::int64_t step, double y);
  [[nodiscard]] std::size_t latest_slot(const Layout::Horizon& horizon) const;
  [[nodiscard]] std::int64_t oldest_open_step() const {
    return std::max(start_, time_ - layout_.options.max_delay);
  }
  [[nodiscard]] std::size_t known_index(std::int64_t step) const {
    return static_cast<std::size_t>(step) % known_.size();
  }

  // In clock_rescaling.cpp. The reports convert what has been written in the inner unit.
  void describe_unit(Archive& archive);
  void hold_rescaled(const Unit& unit, Target& target);
  double observe_rescaled(Unit& unit, std::int64_t step, double y) const;
  void report_rescaled(const Unit& unit, const Cells& cells, std::size_t cell) const;
  static void report_rescaled_quantiles(const Unit& unit, const Cells& cells, std::size_t cell);

  MethodOptions method_options_;
  Options options_;
  Ledger ledger_;
  const Layout& layout_ = ledger_.layout();
  std::uint64_t memory_bytes_ = 0;

  std::int64_t origin_ = 0;  // what callers call step 0 of this clock
  std::int64_t time_ = 0;
  std::int64_t start_ = 0;
  std::int64_t missing_ = 0;
  Buffer<std::uint8_t> known_;   // whether each step that may still be backfilled has its actual
  Buffer<std::int64_t> issued_;  // [column]
  Buffer<Tally> tallies_;        // [column][level]
  Buffer<Target> targets_;       // of the call in progress
  Buffer<std::size_t> target_cells_;
  std::optional<Unit> unit_;  // none until it is rescaled

  distribution::ScoreJournal journal_;
  std::unique_ptr<distribution::Dependence> dependence_;  // null until a distribution is asked for
  std::vector<distribution::Margin> margins_;             // of the call in progress
};

}  // namespace rescp
