#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "checkpoint/archive.hpp"
#include "rescp/options.hpp"

namespace rescp {

// The factors by which a window's weights fall with age.
class DecayTable {
 public:
  DecayTable(Decay decay, double forgetting, std::size_t capacity)
      : decay_(decay), forgetting_(forgetting), factors_(capacity) {
    require_positive("forgetting", forgetting, 1);
  }

  // For a window that holds n values, oldest first.
  [[nodiscard]] const float* factors(std::size_t n) const {
    return decay_ == Decay::ramp ? factors_.data() : factors_.end() - n;
  }

  void describe(Archive& archive) {
    archive.scratch(factors_);
    if (!archive.allocating()) return;
    for (std::size_t i = 0; i < factors_.size(); ++i) factors_[i] = static_cast<float>(factor(i));
  }

 private:
  [[nodiscard]] double factor(std::size_t place) const {
    const auto age = static_cast<double>(factors_.size() - place);
    if (decay_ == Decay::ramp) return static_cast<double>(place + 1);
    if (decay_ == Decay::inverse) return 1 / age;
    // The floor keeps products with similarity weights clear of subnormal numbers.
    return decay_ == Decay::exponential ? std::max(std::pow(forgetting_, age - 1), 1e-18) : 1;
  }

  Decay decay_;
  double forgetting_;
  Buffer<float> factors_;
};

}  // namespace rescp
