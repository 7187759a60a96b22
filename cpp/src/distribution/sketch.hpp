// What a method knows of one forecast's actual: quantiles at fixed chances, and point masses.
// `Margin` bends that to the intervals which were issued.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>

#include "distribution/tuning.hpp"
#include "parts/ranks.hpp"
#include "rescp/data.hpp"

namespace rescp::distribution {

// The chances beyond the knots of either side, from the median outwards. From 1/8 on they halve, so
// that the steps of a Pareto tail grow by one factor. The last knot only closes the range.
inline constexpr std::array knot_tails{
    0.5,    0.42,    0.34,    0.26,    0.19,    0x1p-3,  0x1p-4,  0x1p-5,  0x1p-6,  0x1p-7, 0x1p-8,
    0x1p-9, 0x1p-10, 0x1p-11, 0x1p-12, 0x1p-13, 0x1p-14, 0x1p-15, 0x1p-16, 0x1p-17, 0x1p-50};
inline constexpr std::size_t median_knot = knot_tails.size() - 1;
inline constexpr std::size_t knot_count = 2 * median_knot + 1;

constexpr double knot_chance(std::size_t knot) {
  return knot <= median_knot ? knot_tails[median_knot - knot] : 1 - knot_tails[knot - median_knot];
}

// The knots at the chances 0.19, 0.5 and 0.81, where the middle of a distribution is learned.
inline constexpr std::size_t middle_reach = 4;
inline constexpr std::array middle_knots{median_knot - middle_reach, median_knot,
                                         median_knot + middle_reach};
using ByMiddleKnot = std::array<double, middle_knots.size()>;

// A value for each knot, lowest first.
using Quantiles = std::array<double, knot_count>;

const Quantiles& knot_scores();  // the normal scores of their chances

// Moves the middle knots by these amounts, and the others as their neighbours among those.
void shift_middle(Quantiles& quantiles, const ByMiddleKnot& shifts);

// How many knots on each side of the median so many values can place.
std::size_t resolved_knots(double count);
// Replaces the knots beyond those by generalised Pareto tails, fitted to the ones within.
void fit_tails(Quantiles& quantiles, double count);

// Of at least one value.
template <class Value>
Quantiles quantiles_of(std::span<const Value> sorted) {
  const auto count = static_cast<double>(sorted.size());
  const std::size_t resolved = resolved_knots(count);
  Quantiles quantiles{};
  for (std::size_t knot = median_knot - resolved; knot <= median_knot + resolved; ++knot) {
    quantiles[knot] = interpolated_quantile(sorted, knot_chance(knot));
  }
  fit_tails(quantiles, count);
  return quantiles;
}

struct PointMass {
  double value = 0;
  double chance = 0;
};

// All in the unit of the actual.
struct Sketch {
  // Of an actual that is `centre + scale * score`, with at least one past score.
  template <class Value>
  static Sketch of_scores(std::span<const Value> sorted, double centre, double scale) {
    Sketch sketch{quantiles_of(sorted)};
    for (double& value : sketch.quantiles) value = centre + scale * value;
    return sketch;
  }
  // Of errors, at least one, whose weights are `weights[positions[i]]`. Errors of exactly 0 that
  // recur are its first point mass.
  static Sketch of_weighted_errors(std::span<const double> sorted, const std::uint32_t* positions,
                                   const float* weights);
  static Sketch of_point(double value) {
    Sketch sketch;
    sketch.quantiles.fill(value);
    return sketch;
  }

  Quantiles quantiles{};                // given that the actual is on no point mass
  std::array<PointMass, 2> masses{};    // whose chances add up to at most 1
  Interval range{-HUGE_VAL, HUGE_VAL};  // that actuals do not leave
  bool has_shortest_intervals = false;  // whose two tails need not be equal
};

}  // namespace rescp::distribution
