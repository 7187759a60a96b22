// From a bound on the error to a bound on the actual, so that a tie stays a tie.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

namespace rescp {

// An error is a rounded difference, and a bound is a rounded sum: 1.12100 + (1.12102 - 1.12101) is
// less than 1.12101. This share of their sizes, 64 roundings, also covers an error that was made
// when the values were much larger.
inline constexpr double rounding_share = 0x1p-46;

// How far to move a bound out. Whole numbers and other short binary fractions add up exactly.
inline double rounding_allowance(double forecast, double error) {
  constexpr std::uint64_t last_bits = 0xFFFFFF;
  const std::uint64_t bits =
      std::bit_cast<std::uint64_t>(forecast) | std::bit_cast<std::uint64_t>(error);
  const bool is_exact = (bits & last_bits) == 0 || error == 0 || error == -forecast;
  return is_exact ? 0 : rounding_share * std::min(std::abs(forecast) + std::abs(error), 1e300);
}

// The multiples of a tick size, each as the double that its decimal digits would be read as.
class Grid {
 public:
  // A size of 0 is no grid.
  explicit Grid(double size = 0) : size_(size), numerator_(size) {
    // 0.05 is 5 / 100. A size such as 1 / 3 keeps the denominator 1.
    constexpr int most_decimals = 15;
    double power = 1;
    for (int decimals = 0; size > 0 && decimals <= most_decimals; ++decimals, power *= 10) {
      if (std::rint(size * power) / power != size || size * power > 1e9) continue;
      numerator_ = std::rint(size * power);
      denominator_ = power;
      break;
    }
  }

  explicit operator bool() const { return size_ > 0; }

  [[nodiscard]] double nearest(double value) const {
    return point(std::rint(value / size_), value);
  }
  [[nodiscard]] double at_least(double value) const {
    return point(std::ceil(value / size_ - slack), value);
  }
  [[nodiscard]] double at_most(double value) const {
    return point(std::floor(value / size_ + slack), value);
  }
  // The point that a value was meant to be, even in float32; or the value, if it is off the grid.
  [[nodiscard]] double meant(double value) const {
    const double candidate = nearest(value);
    const double tolerance = slack * size_ + 0x1p-23 * std::abs(value);
    return std::abs(value - candidate) <= tolerance ? candidate : value;
  }

 private:
  static constexpr double slack = 1e-6;  // of a tick: far more than sums of doubles drift

  // Adding 0 turns -0 into 0. Where the grid is finer than doubles are, the value stands.
  [[nodiscard]] double point(double index, double value) const {
    return std::abs(index) < 0x1p53 ? index * numerator_ / denominator_ + 0.0 : value;
  }

  double size_;
  double numerator_;
  double denominator_ = 1;
};

}  // namespace rescp
