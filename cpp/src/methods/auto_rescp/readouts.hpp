// The three regressions that predict an error's bias, its scale and skew, and an actual on an edge.
// Each turns its own loss into weighted least squares, which Ridge solves.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>

#include "methods/auto_rescp/prediction.hpp"
#include "methods/auto_rescp/tuning.hpp"
#include "parts/ridge.hpp"

namespace rescp::auto_rescp {

// The error in bases.
class BiasReadout {
 public:
  // Errors that overlap cannot show a drift soon enough to follow it.
  BiasReadout(std::size_t inputs, std::size_t level_features, int lead)
      : ridge_(inputs, 1, tuning::bias_ridge, tuning::readout_memory, tuning::bias_drift / lead),
        level_features_(level_features),
        usual_sizes_(inputs) {}

  double predict(const double* features) {
    double output = 0;
    ridge_.predict(features, &output);
    return output;
  }

  // A line fitted to small moves says nothing of level features far beyond their usual size. This
  // is how far the prediction could move if they were of that size, which has `floor` added.
  [[nodiscard]] Interval doubt(const double* features, double floor) const {
    double novel_part = 0;
    double usual_squares = 0;
    for (std::size_t i = 0; usual_count_.value() > 0 && i < level_features_; ++i) {
      const double usual = usual_sizes_[i] + floor;
      const double excess = std::abs(features[i]) - tuning::novel_from * usual;
      if (!(excess > 0)) continue;
      const double weight = std::min(excess / (tuning::novel_span * usual), 1.0) * ridge_.weight(i);
      novel_part += weight * features[i];
      usual_squares += (weight * usual_sizes_[i]) * (weight * usual_sizes_[i]);
    }
    const double usual_part = std::sqrt(usual_squares);
    return {std::min(-novel_part - usual_part, 0.0), std::max(-novel_part + usual_part, 0.0)};
  }

  void learn(double* features, std::size_t inputs, double came, double weight) {
    usual_count_.add();
    for (std::size_t i = 0; i < level_features_; ++i) {
      usual_count_.track(usual_sizes_[i], std::abs(features[i]), tuning::usual_size_rate);
    }
    double squares = 0;
    kernels_->dot_rows({features, 1, Ridge::padded(inputs)}, features, &squares);
    // Where the bias dwarfs the noise, an unbounded weight would leave the inverse ill-conditioned.
    const double residual = came - predict(features);
    ridge_.learn(features, &residual, std::min(weight, tuning::bias_information_limit / squares));
  }

  Ridge& ridge() { return ridge_; }
  [[nodiscard]] const Ridge& ridge() const { return ridge_; }
  void prepare_to_predict() const {
    ridge_.prepare_to_predict();
    prefetch(usual_sizes_.data(), level_features_);
  }

  void describe(Archive& archive, const FeatureMatch& features) {
    ridge_.describe(archive, features);
    archive.scratch(usual_sizes_);
    archive.group("usual_sizes", [&] {
      const Rows row = archive.choose_rows(1, [](std::size_t) { return true; }, std::identity());
      features.table(archive, "sizes", usual_sizes_, row, 0);
      usual_count_.describe(archive);
    });
  }

 private:
  const Kernels* kernels_ = &kernels();
  Ridge ridge_;
  std::size_t level_features_;
  Buffer<double> usual_sizes_;  // the mean |feature|, of the level features
  Count usual_count_;
};

// How much of the bias readout's prediction to take: the slope of what came on what was predicted,
// sum(predicted * came) / sum(predicted^2), shrunk to a prior. Each prediction was made before its
// sample was learned, so this falls when the readout overfits: a soft form of BC-ACI's dead zone.
class Trust {
 public:
  [[nodiscard]] double value() const {
    const double prior = tuning::prior_trust * tuning::prior_trust_weight;
    return std::clamp((agreed_ + prior) / (claimed_ + tuning::prior_trust_weight), 0.0,
                      tuning::most_trust);
  }

  void learn(double predicted, double came, double weight) {
    track(claimed_, tuning::trust_memory * weight * predicted * predicted,
          1 / tuning::trust_memory);
    track(agreed_, tuning::trust_memory * weight * predicted * came, 1 / tuning::trust_memory);
  }

  void describe(Archive& archive) {
    archive("claimed", claimed_);
    archive("agreed", agreed_);
  }

 private:
  double claimed_ = 0;  // the discounted sum of predicted^2
  double agreed_ = 0;   // and of predicted * came
};

// Two outputs. The first is log(scale / base), by a gamma regression of |residual|, whose working
// response is log_scale + |score| - 1. The second is the skew: the mean of the score's tails.
class ScaleReadout {
 public:
  explicit ScaleReadout(std::size_t inputs)
      : ridge_(inputs, 2, tuning::scale_ridge, tuning::readout_memory) {}

  void predict(const double* features, Prediction& prediction) {
    double outputs[2];
    ridge_.predict(features, outputs);
    prediction.log_scale = std::clamp(outputs[0], tuning::least_log_scale, tuning::most_log_scale);
    prediction.scale = prediction.base * std::exp(prediction.log_scale);
    prediction.skew = clip(outputs[1], tuning::skew_limit);
  }

  // `score` is the residual over the scale that `log_scale` gave.
  void learn(const double* features, double log_scale, double score, double weight) {
    double outputs[2];
    ridge_.predict(features, outputs);
    const double residuals[2]{
        log_scale + std::min(std::abs(score), tuning::scale_score_limit) - 1 - outputs[0],
        clip(score, tuning::tail_end) - clip(score, tuning::tail_start) - outputs[1]};
    ridge_.learn(features, residuals, weight);
  }

  Ridge& ridge() { return ridge_; }
  [[nodiscard]] const Ridge& ridge() const { return ridge_; }
  void describe(Archive& archive, const FeatureMatch& features) {
    ridge_.describe(archive, features);
  }

 private:
  Ridge ridge_;
};

// The chance p that the actual is on an edge, by a logistic regression: each sample has the weight
// p (1 - p) and the working residual (is_on_edge - p) / weight.
class EdgeReadout {
 public:
  explicit EdgeReadout(std::size_t inputs)
      : ridge_(inputs, 1, tuning::edge_readout_ridge, tuning::edge_readout_memory) {}

  double predict(const double* features) {
    double logit = 0;
    ridge_.predict(features, &logit);
    return 1 / (1 + std::exp(-clip(logit, tuning::edge_readout_logit_limit)));
  }

  void learn(const double* features, bool is_on_edge) {
    const double chance = predict(features);
    const double weight = std::max(chance * (1 - chance), tuning::least_edge_readout_weight);
    const double residual = ((is_on_edge ? 1 : 0) - chance) / weight;
    ridge_.learn(features, &residual, weight);
  }

  Ridge& ridge() { return ridge_; }

  void describe(Archive& archive, const FeatureMatch& features) {
    ridge_.describe(archive, features);
  }

 private:
  Ridge ridge_;
};

}  // namespace rescp::auto_rescp
