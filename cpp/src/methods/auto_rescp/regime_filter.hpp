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
    double total = 0;
    double weighted = 0;
    for (std::size_t i = 0; i < regimes; ++i) {
      // The density is root^4, Student's t, so that one outlier is no jump.
      const double per_size = 1 / sizes[i];
      const double root = 1 / (1 + value * value * (per_size * per_size * tuning::regime_tail));
      odds_[i] = (odds_[i] * per_total_ + tuning::regime_jump_chance) * per_size *
                 ((root * root) * (root * root));
      total += odds_[i];
      weighted += odds_[i] * sizes[i];
    }
    per_total_ = 1 / total;
    size_ = weighted * per_total_;
  }

  void describe(Archive& archive) {
    archive("odds", odds_);
    archive("per_total", per_total_);
    archive("size", size_);
  }

 private:
  static constexpr std::array sizes{
      tuning::regime_size_0, tuning::regime_size_1, tuning::regime_size_2, tuning::regime_size_3,
      tuning::regime_size_4, tuning::regime_size_5, tuning::regime_size_6, tuning::regime_size_7};
  static constexpr std::size_t regimes = sizes.size();

  std::array<double, regimes> odds_{};
  double per_total_ = 0;  // turns the odds into chances
  double size_ = 1;
};

}  // namespace rescp::auto_rescp
