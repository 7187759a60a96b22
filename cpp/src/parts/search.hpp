#pragma once

#include <cstddef>

namespace rescp {

// How many of 0 .. n - 1 satisfy `holds`, which is true up to some point and false after it.
// It has no branch on the data, which a processor could not predict, and splits the range in four,
// as three looks at once take no longer than one.
inline std::size_t count_while(std::size_t n, const auto& holds) {
  const auto one_if = [&](std::size_t i) { return static_cast<std::size_t>(holds(i)); };
  std::size_t first = 0;
  for (; n > 3; n -= n / 4 * 3) {
    const std::size_t quarter = n / 4;
    const std::size_t last = first + quarter - 1;
    first += quarter * (one_if(last) + one_if(last + quarter) + one_if(last + 2 * quarter));
  }
  std::size_t count = first;
  for (std::size_t i = 0; i < n; ++i) count += one_if(first + i);
  return count;
}

}  // namespace rescp
