#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <random>

#include "buffer.hpp"

namespace rescp::tests {

// Around each vector width, and longer than any unrolled loop.
inline constexpr std::array<std::size_t, 14> lengths{1,  3,  4,  5,  7,  8,  9,
                                                     15, 16, 17, 32, 33, 64, 203};

// The spare vector past the end holds `value` too.
template <class T>
Buffer<T> filled(std::size_t n, T value) {
  Buffer<T> buffer(n, value);
  buffer.allocate();
  return buffer;
}

template <class T>
Buffer<T> random(std::size_t n, double least, double most, T past_the_end = {}) {
  static std::minstd_rand generator(1);
  Buffer<T> buffer = filled(n, past_the_end);
  for (T& value : buffer) {
    const double fraction = static_cast<double>(generator()) / std::minstd_rand::max();
    value = static_cast<T>(least + (most - least) * fraction);
  }
  return buffer;
}

inline bool near(double found, double expected, double tolerance) {
  return std::abs(found - expected) <= tolerance;
}

}  // namespace rescp::tests
