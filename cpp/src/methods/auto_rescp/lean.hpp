#pragma once

#include <array>
#include <cstddef>

#include "methods/auto_rescp/neighbours.hpp"
#include "parts/running.hpp"

namespace rescp::auto_rescp {

// How far the median score leans in a situation. The bias readout aims near the mean, and moves
// slowly. This is linear in the situation's key, and follows the gradient of the absolute error.
class Lean {
 public:
  [[nodiscard]] double predict(Key key) const {
    double lean = 0;
    for (std::size_t i = 0; i < key_size; ++i) lean += weights_[i] * coordinate(key, i);
    return lean;
  }
  // `step` is positive if the score was above the leaning median.
  void learn(Key key, double step) {
    for (std::size_t i = 0; i < key_size; ++i) weights_[i] += step * coordinate(key, i);
  }
  void describe(Archive& archive) { archive("weights", weights_); }

 private:
  static double coordinate(Key& key, std::size_t i) {
    return clip((bytes_of(key)[i] - 128) / 32.0, tuning::lean_key_limit);
  }

  std::array<double, key_size> weights_{};
};

}  // namespace rescp::auto_rescp
