// Sizes past which a constructor or call is refused.
#pragma once

#include <cstdint>

namespace rescp::limits {

inline constexpr int units = 4096;
inline constexpr int readout_units = 512;  // of AutoResCP, whose work grows with their square
inline constexpr int window = 1'000'000;
inline constexpr int horizons = 1000;  // how many
inline constexpr int lead = 100'000;   // how far ahead
inline constexpr int levels = 100;
inline constexpr int features = 256;
inline constexpr int seasons = 4;  // how many
inline constexpr int period = 1'000'000;
inline constexpr int max_delay = 100'000;
inline constexpr std::uint64_t model_bytes = std::uint64_t{4} << 30;
inline constexpr std::uint64_t panel_bytes = std::uint64_t{16} << 30;
// Of any actual, forecast or covariate: sums of squared differences must stay finite.
inline constexpr double magnitude = 1e100;
// Of a factor given to `rescale`, of its inverse, and of the product of all so far.
inline constexpr double rescaling = 1e30;

}  // namespace rescp::limits
