// How the actuals of one cutoff's forecasts move together: a Gaussian copula, and how far out in
// their margins whole cutoffs have reached. It never changes once it is made.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "checkpoint/archive.hpp"
#include "distribution/margin.hpp"
#include "parts/random.hpp"

namespace rescp::distribution {

// The most forecasts that one cutoff may have.
inline constexpr std::size_t most_positions = 2048;

// Where row i of a lower triangle starts, and so the size of one with i rows.
constexpr std::size_t triangle(std::size_t i) { return i * (i + 1) / 2; }

// How far out the margins' normal scores must reach for a band to hold a whole cutoff.
struct Extremes {
  // The reach that held this share of the past cutoffs, after steering. There is at least one.
  [[nodiscard]] double reach(double level) const {
    return interpolated_quantile<double>(sorted, level) + steering;
  }
  // From 0 while they are too few to say anything at this level, to 1.
  [[nodiscard]] double trust(double level) const;

  std::vector<double> sorted;
  double steering = 0;
};

// The normal score of a bound of one forecast's interval.
double single_reach(double level, Side side);

class Copula {
 public:
  Copula() = default;
  // From a lower triangle of correlations that is positive definite.
  Copula(std::size_t positions, std::vector<double> correlations, Extremes extremes);

  [[nodiscard]] std::size_t positions() const { return positions_; }

  // A path's value for a margin goes to `first[path * stride + columns[position]]`.
  struct Destination {
    double* first;
    std::size_t stride;
    const std::uint32_t* columns = nullptr;  // or in the order of the margins
  };
  // The first paths do not depend on how many follow.
  void sample(std::span<const Margin> margins, Random random, std::size_t paths,
              Destination to) const;
  // The same paths in rows, but evenly spread over their sum. They are then not independent, and
  // give the quantiles of a total as well as many times more would. The margins are all warm.
  void sample_evenly(std::span<const Margin> margins, Random random,
                     std::span<double> values) const;
  // The `reach` of Margin::band that holds all these margins' actuals at once with this chance.
  [[nodiscard]] double joint_reach(std::span<const Margin> margins, double level, Side side) const;

  void describe(Archive& archive);

 private:
  void draw(std::size_t positions, Random& random, std::size_t paths, const auto& take,
            std::span<const float> even_along = {}) const;
  [[nodiscard]] double simulated_reach(std::span<const Margin> margins, double level,
                                       Side side) const;

  std::size_t positions_ = 0;
  std::vector<float> factor_;  // L of the correlations L L', as a lower triangle
  Extremes extremes_;
};

// The least `reach` whose band holds a value with these scores.
inline double reach_of(Interval scores, Side side) {
  return std::max(side == Side::lower ? -HUGE_VAL : scores.lower,
                  side == Side::upper ? -HUGE_VAL : -scores.upper);
}

}  // namespace rescp::distribution
