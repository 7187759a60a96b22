// One series of a shared panel. With many leads nearly all its memory is pending forecasts, so each
// of their numbers takes 32 bits, as an offset from a forecast of the same tick.
#pragma once

#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "engine/tally.hpp"
#include "sharing/traits.hpp"

namespace rescp::sharing {

// The upper half of a double: all its range, and six digits.
using Short = std::uint32_t;
inline constexpr Short no_short = 0x7FF80000;  // NaN

inline double lengthened(Short value) { return std::bit_cast<double>(std::uint64_t{value} << 32); }
// Rounds down for `outwards` -1, up for 1, and towards zero for 0.
inline Short shortened(double value, double outwards = 0) {
  const auto bits = std::bit_cast<std::uint64_t>(value);
  const bool grows = outwards * value > 0 && static_cast<Short>(bits) != 0;
  return static_cast<Short>(bits >> 32) + (grows ? 1 : 0);
}

// A Tally in about half the room.
struct ShortTally {
  [[nodiscard]] Tally whole() const {
    return {1.0 * scored,     1.0 * warming_up, 1.0 * covered, recently_scored,
            recently_covered, 1.0 * finite,     total_width};
  }
  void count(Interval interval, double y, bool is_warm) {
    Tally tally{.recently_scored = recently_scored,
                .recently_covered = recently_covered,
                .total_width = total_width};
    tally.count(interval, y, is_warm);
    scored += 1;
    warming_up += static_cast<std::uint32_t>(tally.warming_up);
    covered += static_cast<std::uint32_t>(tally.covered);
    finite += static_cast<std::uint32_t>(tally.finite);
    recently_scored = static_cast<float>(tally.recently_scored);
    recently_covered = tally.recently_covered < 1e-30
                           ? 0
                           : static_cast<float>(tally.recently_covered);  // never subnormal
    total_width = tally.total_width;
  }
  void describe(Archive& archive);

  std::uint32_t scored = 0;
  std::uint32_t warming_up = 0;
  std::uint32_t covered = 0;
  std::uint32_t finite = 0;
  float recently_scored = 0;
  float recently_covered = 0;
  double total_width = 0;
};

struct Member {
  struct Counts {
    std::int64_t start = 0;  // the panel's time when it joined
    std::int64_t newest_step = 0;
    std::int64_t missing = 0;

    void describe(Archive& archive);
  };

  Traits traits;
  std::uint64_t key;  // which decides its samples and its fold
  Counts counts;
  std::vector<Short> slots{};           // the forecast, any band, and each level's bounds
  std::vector<double> origins{};        // of those offsets, by the tick that issued them
  std::vector<std::int32_t> phases{};   // by step
  std::vector<std::uint8_t> known{};    // whether each step that may be backfilled has its actual
  std::vector<double> covariates{};     // of this tick's shortest lead
  std::vector<std::uint32_t> issued{};  // [column]
  std::vector<ShortTally> tallies{};    // [column][level]
};

}  // namespace rescp::sharing
