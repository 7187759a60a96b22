// The distribution of one forecast's actual.
//
// Its quantile function is piecewise linear in the normal score, which is exact for a Gaussian and
// lets a copula's draws be read off directly. A point mass is a flat piece. `tick` and the limits
// apply last.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "checkpoint/archive.hpp"
#include "distribution/sketch.hpp"
#include "engine/layout.hpp"
#include "parts/search.hpp"

namespace rescp::distribution {

inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

// One forecast's intervals on the actual, as they were returned.
struct Issued {
  double forecast;
  const Interval* intervals;  // [level]
  double warm_level;          // see Target
};

class Margin {
 public:
  struct Knot {
    double score;
    double value;
  };

  // A margin starts as that of no forecast, which answers NaN to everything.
  void clear();
  // For a forecast in its warm-up: the median is the forecast, and other quantiles are open.
  void set_open(double forecast, const Layout& layout);
  // The sketch, bent so that it passes through the issued bounds.
  void set(const Sketch& sketch, const Issued& issued, const Layout& layout);

  [[nodiscard]] bool is_issued() const { return !std::isnan(forecast_); }
  [[nodiscard]] bool is_warm() const { return !knots_.empty(); }

  // The quantile at the chance with this normal score. It is open at a level that is not warm yet.
  [[nodiscard]] double quantile(double score) const {
    if (is_resolved(score)) return draw(score);
    if (!is_issued()) return not_a_number;
    if (score == 0 && !is_warm()) return allowed(forecast_);
    return score <= resolved_.lower ? open_.lower : open_.upper;
  }
  // Writes the quantile at each chance.
  void quantiles(std::span<const double> chances, double* values) const;
  // The same at normal scores, which `values` may overwrite.
  void quantiles_at(std::span<const double> scores, double* values) const;
  // As `quantile`, but never open: NaN unless it is warm.
  [[nodiscard]] double draw(double score) const {
    return is_warm() ? allowed(unrounded(score)) : not_a_number;
  }
  // From the quantile at `-reach` to the one at `reach`, on the closed sides.
  [[nodiscard]] Interval band(double reach, Side side) const;

  // The normal scores of P(actual < value) and P(actual <= value), which may be infinite.
  [[nodiscard]] Interval scores(double value) const;
  [[nodiscard]] double cdf(double value) const;
  // The probability integral transform. On a point mass, the middle of its chances.
  [[nodiscard]] double pit(double value) const;
  // The mean of the quantiles between two chances.
  [[nodiscard]] double mean(double from = 0, double to = 1) const;

  void describe(Archive& archive);

 private:
  class Anchoring;
  // 0.05 and (1 - 0.9) / 2 differ in their last bits, and must give one quantile.
  static constexpr double same_score = 1e-11;

  [[nodiscard]] bool is_resolved(double score) const {
    return score > resolved_.lower && score < resolved_.upper;
  }
  [[nodiscard]] double unrounded(double score) const {
    const Knot* below = knots_.data();
    below += count_while(knots_.size() - 2,
                         [&](std::size_t i) { return below[i + 1].score <= score + same_score; });
    return between(below, score);
  }
  static double between(const Knot* below, double score) {
    const Knot& above = below[1];
    if (score <= below->score + same_score) return below->value;
    const double share = (score - below->score) / (above.score - below->score);
    return std::min(above.value, below->value + share * (above.value - below->value));
  }
  [[nodiscard]] double allowed(double value) const {
    return std::min(std::max(grid_ ? grid_.nearest(value) : value, range_.lower), range_.upper);
  }
  // The score at which the unrounded quantiles reach a value, or with `passes`, leave it.
  [[nodiscard]] double crossing(double value, bool passes) const;
  [[nodiscard]] double integral(double from, double to) const;
  [[nodiscard]] double integral_on_grid(double from, double to, Interval values) const;

  std::vector<Knot> knots_;  // ascending in both; none or at least two
  double forecast_ = not_a_number;
  double tick_ = 0;
  Grid grid_;
  Interval open_{};      // see Layout
  Interval range_{};     // that within the series' edges
  Interval resolved_{};  // the scores between which quantiles are not open
};

}  // namespace rescp::distribution
