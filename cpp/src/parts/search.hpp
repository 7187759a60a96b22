#pragma once

#include <cstddef>
#include <utility>

namespace rescp {

// How many of 0 .. n - 1 satisfy `holds`, which is true up to some point and false after it.
// It has no branch on the data, which a processor could not predict.
inline std::size_t count_while(std::size_t n, const auto& holds) {
  if (n == 0) return 0;
  std::size_t first = 0;
  while (n > 1) {
    const std::size_t half = n / 2;
    first = holds(first + half - 1) ? first + half : first;
    n -= half;
  }
  return first + (holds(first) ? 1 : 0);
}

// Two such counts at once, which takes no longer than one: each step waits for memory.
inline std::pair<std::size_t, std::size_t> count_both_while(std::size_t n, const auto& first_holds,
                                                            const auto& second_holds) {
  if (n == 0) return {0, 0};
  std::size_t first = 0;
  std::size_t second = 0;
  while (n > 1) {
    const std::size_t half = n / 2;
    first += half & -static_cast<std::size_t>(first_holds(first + half - 1));
    second += half & -static_cast<std::size_t>(second_holds(second + half - 1));
    n -= half;
  }
  return {first + (first_holds(first) ? 1 : 0), second + (second_holds(second) ? 1 : 0)};
}

}  // namespace rescp
