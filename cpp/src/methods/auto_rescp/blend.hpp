#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>

#include "methods/auto_rescp/tuning.hpp"
#include "parts/running.hpp"

namespace rescp::auto_rescp {

// A move that may improve a plain quantile of the scores, and how its share is learned.
struct Correction {
  const char* name;
  double first_share;
  double rare_share;  // the first share at a rarity of 1
  double least_share;
  double most_share;
  double learning_rate;
};

inline constexpr std::array corrections{
    // To the quantile under similarity weights.
    Correction{"similarity", tuning::similarity_first_share, tuning::similarity_rare_share,
               tuning::similarity_least_share, tuning::similarity_most_share,
               tuning::similarity_learning_rate},
    // By the predicted skew.
    Correction{"skew", tuning::skew_first_share, tuning::skew_rare_share, tuning::skew_least_share,
               tuning::skew_most_share, tuning::skew_learning_rate},
    // Back towards the base scale.
    Correction{"steady_scale", tuning::steady_scale_first_share, tuning::steady_scale_rare_share,
               tuning::steady_scale_least_share, tuning::steady_scale_most_share,
               tuning::steady_scale_learning_rate},
    // Back towards the long-run mean error.
    Correction{"steady_bias", tuning::steady_bias_first_share, tuning::steady_bias_rare_share,
               tuning::steady_bias_least_share, tuning::steady_bias_most_share,
               tuning::steady_bias_learning_rate},
    // Towards a running mean of the predicted scales.
    Correction{"smooth_scale", tuning::smooth_scale_first_share, tuning::smooth_scale_rare_share,
               tuning::smooth_scale_least_share, tuning::smooth_scale_most_share,
               tuning::smooth_scale_learning_rate}};

template <class T>
struct ByCorrection : std::array<T, corrections.size()> {
  void describe(Archive& archive) {
    for (std::size_t i = 0; i < corrections.size(); ++i) archive(corrections[i].name, (*this)[i]);
  }
};

// How far each correction would move one bound, in scales.
using Moves = ByCorrection<float>;

// The share of each correction that one level takes, learned on its pinball loss by RMSProp:
//   share <- share - rate gradient / sqrt(mean gradient^2)
class Blend {
 public:
  Blend() = default;
  // Misses teach a high level slowly, so it starts from what is steadier.
  explicit Blend(double rarity) {
    for (std::size_t i = 0; i < corrections.size(); ++i)
      shares_[i] = corrections[i].first_share +
                   rarity * (corrections[i].rare_share - corrections[i].first_share);
  }

  [[nodiscard]] double apply(const Moves& moves) const {
    double total = 0;
    for (std::size_t i = 0; i < corrections.size(); ++i) total += shares_[i] * moves[i];
    return total;
  }

  // Each slope is that of the loss as its bound rises.
  void learn(const Moves& lower, double lower_slope, const Moves& upper, double upper_slope,
             double rate_factor) {
    count_.add();
    for (std::size_t i = 0; i < corrections.size(); ++i) {
      const Correction& correction = corrections[i];
      const double gradient = lower_slope * lower[i] + upper_slope * upper[i];
      count_.track(mean_squares_[i], gradient * gradient, tuning::blend_gradient_rate);
      const double descent = rate_factor * correction.learning_rate * gradient /
                             std::sqrt(mean_squares_[i] + tuning::blend_gradient_floor);
      shares_[i] =
          std::min(std::max(shares_[i] - descent, correction.least_share), correction.most_share);
    }
  }

  void describe(Archive& archive) {
    archive("shares", shares_);
    archive("mean_squares", mean_squares_);
    archive("count", count_);
  }

 private:
  ByCorrection<double> shares_{};
  ByCorrection<double> mean_squares_{};
  Count count_;
};

}  // namespace rescp::auto_rescp
