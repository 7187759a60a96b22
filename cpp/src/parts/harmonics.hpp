#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>

namespace rescp {

// From 0 to period - 1, for any phase.
inline std::size_t place_in_cycle(std::int64_t phase, int period) {
  const std::int64_t place = phase % period;
  return place < 0 ? place + period : place;
}

// Writes the cosine and sine of each of the first `count` harmonics.
inline void write_harmonics(std::int64_t phase, int period, std::size_t count, double* out) {
  const double angle =
      2 * std::numbers::pi * static_cast<double>(place_in_cycle(phase, period)) / period;
  const double first_cos = std::cos(angle);
  const double first_sin = std::sin(angle);
  double cos = first_cos;
  double sin = first_sin;
  for (std::size_t i = 0; i < count; ++i, out += 2) {
    out[0] = cos;
    out[1] = sin;
    cos = out[0] * first_cos - out[1] * first_sin;
    sin = out[1] * first_cos + out[0] * first_sin;
  }
}

}  // namespace rescp
