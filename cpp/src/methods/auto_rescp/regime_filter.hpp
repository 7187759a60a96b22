#pragma once

#include <array>
#include <cstddef>

#include "checkpoint/archive.hpp"
#include "methods/auto_rescp/tuning.hpp"

namespace rescp::auto_rescp {

// A hidden Markov filter over a few volatilities, between which the series now and then jumps:
//   odds_i <- (chance_i + jump chance) density(value / size_i) / size_i
// Unlike a running mean it follows a jump within a few steps, and is steady in between.
class RegimeFilter {
 public:
  // The expected size of the next value.
  [[nodiscard]] double size() const { return size_; }

  // Takes a value whose usual size is 1.
  void learn(double value) {
    const auto square = static_cast<float>(tuning::regime_tail * value * value);
    const auto jump = static_cast<float>(tuning::regime_jump_chance);
    ByRegime weighted;
    for (std::size_t i = 0; i < regimes; ++i) {
      // The density is root^4, Student's t, so that one outlier is no jump.
      const float root = 1 / (1 + square * (per_sizes[i] * per_sizes[i]));
      odds_[i] = (odds_[i] * per_total_ + jump) * per_sizes[i] * ((root * root) * (root * root));
      weighted[i] = odds_[i] * sizes[i];
    }
    per_total_ = 1 / sum(odds_);
    size_ = sum(weighted) * per_total_;
  }

  void describe(Archive& archive) {
    archive("odds", odds_);
    archive("per_total", per_total_);
    archive("size", size_);
  }

 private:
  static constexpr std::size_t regimes = 8;
  using ByRegime = std::array<float, regimes>;
  static constexpr ByRegime sizes{
      tuning::regime_size_0, tuning::regime_size_1, tuning::regime_size_2, tuning::regime_size_3,
      tuning::regime_size_4, tuning::regime_size_5, tuning::regime_size_6, tuning::regime_size_7};
  static constexpr ByRegime per_sizes = [] {
    ByRegime inverses = sizes;
    for (float& one : inverses) one = 1 / one;
    return inverses;
  }();

  // In pairs, which need not wait for each other.
  static float sum(const ByRegime& v) {
    return ((v[0] + v[4]) + (v[2] + v[6])) + ((v[1] + v[5]) + (v[3] + v[7]));
  }

  ByRegime odds_{};
  float per_total_ = 0;  // turns the odds into chances
  float size_ = 1;
};

}  // namespace rescp::auto_rescp
