#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "engine/rounding.hpp"
#include "rescp/data.hpp"
#include "rescp/options.hpp"

namespace rescp {

// The limits, moved in to the multiples of a tick. A tick of 0 is no grid. Refuses limits that hold
// no multiple.
Interval limits_on_grid(Interval limits, double tick);

// Checked options, and what follows from them: the learners and the slots of pending forecasts.
struct Layout {
  struct Horizon {
    std::size_t column;  // its place in Options::horizons
    int lead;
    std::size_t learner;
    std::size_t first_slot;
    std::size_t slots;  // one for each step that can be pending or late, and a spare

    [[nodiscard]] std::size_t slot(std::int64_t step) const {
      return first_slot + (slots == 2 ? step & 1 : static_cast<std::size_t>(step) % slots);
    }
  };

  explicit Layout(Options checked);
  // With the `grid` and `open` that follow from it.
  void set_tick(std::optional<double> tick);

  [[nodiscard]] std::size_t levels() const { return options.levels.size(); }
  [[nodiscard]] std::size_t learners() const { return learner_leads.size(); }
  [[nodiscard]] std::size_t covariates() const { return options.covariates(); }
  [[nodiscard]] int longest_lead() const { return horizons.back().lead; }
  [[nodiscard]] double highest_level() const { return options.levels[level_order.back()]; }
  // The share of the misses that falls on each closed side.
  [[nodiscard]] double tail(double level) const {
    return (1 - level) / (options.side == Side::both ? 2 : 1);
  }
  // The quantile of the signed errors that an upper bound stands at.
  [[nodiscard]] double quantile(double level) const {
    return options.side == Side::both ? (1 + level) / 2 : level;
  }

  // Turns an interval for each level into bounds that obey the warm-up, `side`, `bounds` and
  // `tick`, and nest. `to_actual(bound, outwards)` gives a bound as a value of the actual.
  void nest(Interval* intervals, double warm_level, const auto& to_actual) const {
    const auto allowed = [&](double value) {
      return std::clamp(grid ? grid.nearest(value) : value, open.lower, open.upper);
    };
    Interval inner{open.upper, open.lower};
    for (const std::size_t level : level_order) {
      auto [lower, upper] = open;
      if (options.levels[level] <= warm_level) {
        if (options.side != Side::upper) lower = allowed(to_actual(intervals[level].lower, -1.0));
        if (options.side != Side::lower) upper = allowed(to_actual(intervals[level].upper, 1.0));
      }
      inner = {std::min({inner.lower, lower, upper}), std::max({inner.upper, upper, lower})};
      intervals[level] = inner;
    }
  }
  // An actual, moved to the grid if it was meant to lie there.
  [[nodiscard]] double meant(double y) const { return grid ? grid.meant(y) : y; }

  // Null if no horizon has this lead.
  [[nodiscard]] const Horizon* find(int lead) const;

  // For a method's constructor.
  void refuse_seasons(std::string_view method) const;
  void refuse_covariates(std::string_view method) const;
  // Refuses a window that is out of range, or shorter than the errors the levels need.
  void require_window(int window, std::int64_t needed) const;

  Options options;
  std::vector<Horizon> horizons;         // shortest lead first
  std::vector<int> learner_leads;        // the longest lead that each learner serves
  std::vector<std::size_t> level_order;  // lowest level first
  // A table's clock sets these itself, as its horizons stand for ranges of leads.
  std::size_t slots = 0;
  bool pooled = false;            // whether a learner serves several leads
  std::size_t range_errors = 0;   // how many a cutoff gives such a learner, where it is a table's
  std::size_t pending_ticks = 0;  // for how many ticks a forecast may stay pending
  std::size_t learning_lag = 0;   // how much later than another a learner may hear of a tick
  Grid grid;
  Interval open{};  // the limits, moved in to the grid
};

}  // namespace rescp
