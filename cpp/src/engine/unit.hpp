// The caller's unit, once a series has been rescaled.
//
// A method keeps the unit in which it began, so nothing that it has learned needs converting. The
// clock turns the caller's *outer* values into *inner* ones on the way in, and back on the way out.
// Both turns round, so they take care that a value which equals a bound on one side also does on
// the other.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "checkpoint/archive.hpp"
#include "distribution/margin.hpp"
#include "engine/rounding.hpp"
#include "rescp/limits.hpp"
#include "rescp/options.hpp"

namespace rescp {

// Refuses a factor or a tick that no model could take.
void check_rescaling(double factor, std::optional<double> tick);

class Unit {
 public:
  // One value in both units.
  struct Pair {
    double inner = 0;
    double outer = 0;
  };

  // The unit of a series that has not been rescaled.
  Unit(const Options& options, double newest_actual);
  // Throws if that is not a valid unit. Without a `tick`, the caller's grid stays as it is.
  [[nodiscard]] Unit rescaled(double factor, std::optional<double> tick) const;

  [[nodiscard]] double factor() const { return factor_; }
  [[nodiscard]] std::optional<double> inner_tick() const {
    return tick_ > 0 ? std::optional(tick_ / factor_) : std::nullopt;
  }

  // For a difference between values, such as a band's width.
  [[nodiscard]] double inner_size(double size) const {
    return std::clamp(size / factor_, -limits::magnitude, limits::magnitude);
  }
  [[nodiscard]] double inner(double value) const;
  // A bound or quantile of this forecast. `outwards` is -1 for a lower one, and 1 for an upper.
  [[nodiscard]] double outer(double bound, double outwards, double forecast) const;
  [[nodiscard]] Interval outer(Interval bounds, double forecast) const {
    return {outer(bounds.lower, -1, forecast), outer(bounds.upper, 1, forecast)};
  }
  [[nodiscard]] distribution::Margin outer(distribution::Margin margin, double forecast) const;

  void note_newest_actual(Pair actual) { newest_ = actual; }
  void describe(Archive& archive);

 private:
  // Checks the factor and the tick, and works out what follows from them.
  void derive();
  [[nodiscard]] double unrounded(double bound, double outwards, double forecast) const;

  Interval limits_;    // inner
  double factor_ = 1;  // an outer value over its inner one
  double tick_;        // outer; 0 without a grid
  Pair newest_;
  Grid grid_;        // outer
  Interval open_{};  // the outer limits, moved in to the grid
};

}  // namespace rescp
