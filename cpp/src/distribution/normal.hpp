// The standard normal law. A chance's *normal score* is its quantile under this law.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

namespace rescp::distribution {

inline double normal_chance(double score) { return std::erfc(-score / std::numbers::sqrt2) / 2; }

inline double normal_density(double score) {
  return std::exp(-score * score / 2) * (std::numbers::inv_sqrtpi / std::numbers::sqrt2);
}

// For a chance strictly between 0 and 1, by Acklam's rational functions: good to nine digits.
inline double normal_score(double chance) {
  const auto polynomial = [](double x, double highest, auto... lower) {
    return ((highest = highest * x + lower), ...);
  };
  const double tail = std::min(chance, 1 - chance);
  if (tail >= 0.02425) {
    const double off = chance - 0.5;
    return off *
           polynomial(off * off, -39.69683028665376, 220.9460984245205, -275.9285104469687,
                      138.3577518672690, -30.66479806614716, 2.506628277459239) /
           polynomial(off * off, -54.47609879822406, 161.5858368580409, -155.6989798598866,
                      66.80131188771972, -13.28068155288572, 1.0);
  }
  const double root = std::sqrt(-2 * std::log(tail));
  const double low =
      polynomial(root, -7.784894002430293e-3, -0.3223964580411365, -2.400758277161838,
                 -2.549732539343734, 4.374664141464968, 2.938163982698783) /
      polynomial(root, 7.784695709041462e-3, 0.3224671290700398, 2.445134137142996,
                 3.754408661907416, 1.0);
  return chance < 0.5 ? low : -low;
}

// The same for any chance, within about 8 either way.
inline double bounded_score(double chance) {
  return normal_score(std::min(std::max(0x1p-50, chance), 1 - 0x1p-50));
}

}  // namespace rescp::distribution
