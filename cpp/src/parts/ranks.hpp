// Order statistics of sorted signed errors.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>

#include "parts/search.hpp"

namespace rescp {

// ceil((n + 1) level), at least 1. The allowance undoes the rounding of a decimal level:
// 20 * 0.9 is rank 18, although the double 0.9 is a little more than nine tenths.
inline std::size_t conformal_rank(std::size_t n, double level) {
  const double exact = static_cast<double>(static_cast<std::int64_t>(n) + 1) * level;
  return static_cast<std::int64_t>(exact * (1 - 1e-14)) + 1;
}

// The fewest errors whose conformal rank at this level is one of theirs.
inline std::int64_t errors_to_resolve(double level) {
  auto n = static_cast<std::int64_t>(std::clamp(level / (1 - level) - 1, 1.0, 1e12));
  for (int tries = 0; tries < 2 && conformal_rank(n, level) > static_cast<std::size_t>(n);
       ++tries) {
    ++n;
  }
  return n;
}

// The value that a new one falls below with this chance: between the conformal ranks, and no
// further out than the extremes. There is at least one value.
template <class Value>
double interpolated_quantile(std::span<const Value> sorted, double chance) {
  const auto last = static_cast<std::int64_t>(sorted.size()) - 1;
  const auto top = static_cast<double>(last);
  const double rank = std::min(top, std::max(0.0, chance * (top + 2) - 1));
  const auto below = static_cast<std::int64_t>(rank);
  const double low = sorted[below];
  return low + (rank - static_cast<double>(below)) * (sorted[std::min(below + 1, last)] - low);
}

// The rank-th smallest |value - centre|, for a rank from 1 to the count. The nearest values are
// neighbours, so this bisects for where their run starts.
inline double ranked_distance(std::span<const double> sorted, double centre, std::size_t rank) {
  const std::size_t start = count_while(sorted.size() - rank, [=](std::size_t i) {
    return centre - sorted[i] > sorted[i + rank] - centre;
  });
  return std::max(centre - sorted[start], sorted[start + rank - 1] - centre);
}

// Whether `size` exceeds `factor` times the median absolute deviation of at least one value.
inline bool exceeds_deviation(std::span<const double> sorted, double size, double factor) {
  const std::size_t n = sorted.size();
  const std::size_t low = (n + 1) / 2;
  const std::size_t high = n / 2 + 1;
  const double median = (sorted[low - 1] + sorted[high - 1]) / 2;
  // The deviation lies between the distances to the two quartiles, which mostly settles it.
  const std::size_t quartile = (n - low) / 2;
  const double below = median - sorted[quartile];
  const double above = sorted[std::min(quartile + low, n - 1)] - median;
  if (size <= factor * std::min(below, above)) return false;
  if (size > factor * std::max(below, above)) return true;
  const double twice = ranked_distance(sorted, median, low) + ranked_distance(sorted, median, high);
  return size > factor * (twice / 2);
}

}  // namespace rescp
