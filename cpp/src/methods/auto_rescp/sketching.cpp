// AutoResCP's quantiles at every chance: the steps that make an interval, less those which are
// learned for one level alone. The issued bounds bring those in, see distribution/anchoring.cpp.
#include <algorithm>
#include <cmath>

#include "methods/auto_rescp/calibrator.hpp"
#include "methods/auto_rescp/fallback.hpp"

namespace rescp::auto_rescp {

using distribution::knot_count;
using distribution::Quantiles;

Quantiles Calibrator::sketch(const Target& target, const Prediction& prediction,
                             const Learner& learner, double dependence) const {
  const std::span<const float> scores = windows_[target.learner].scores.sorted();
  const Basis basis = find_basis(target, prediction, learner, dependence);
  const Quantiles even = scores.empty() ? Quantiles{} : distribution::quantiles_of(scores);
  // The lowest level has seen the most misses, and lies nearest to most of the quantiles.
  const Blend& blend = blends_[target.learner * levels_.size() + layout_.level_order.front()];
  const double shift = blend.apply(basis.moves(0, 0, 0));
  const double growth = 1 + blend.apply(basis.moves(1, 0, 0)) - shift;
  const double prior = (1 - basis.window_share) * basis.prior_inflation / tuning::mean_normal_size;
  const Quantiles& gaussian = distribution::knot_scores();
  Quantiles errors{};
  for (std::size_t i = 0; i < knot_count; ++i) {
    const double score = basis.window_share * (growth * even[i] + shift) + prior * gaussian[i];
    errors[i] = basis.centre + prediction.scale * score;
  }
  return errors;
}

void Fallback::mix(const Target& target, const Prediction& prediction, const Overlap& overlap,
                   double dependence, Quantiles& errors) const {
  const PlainWindow& window = histories_[target.learner].window;
  const double share =
      modelled_share(target, layout_.level_order.front(), prediction, overlap, dependence);
  if (window.empty() || share == 1) return;
  const Quantiles plain = distribution::quantiles_of(window.sorted());
  for (std::size_t i = 0; i < knot_count; ++i)
    errors[i] = plain[i] + share * (errors[i] - plain[i]);
}

// A tie repeats the forecast, if errors of 0 account for the ties, and else the actual before.
distribution::PointMass Fallback::tie(const Target& target, const Prediction& prediction,
                                      double last_actual) const {
  const double chance = prediction.tie_chance * (1 - prediction.edge_chance);
  if (chance < distribution::tuning::least_mass) return {};
  const std::span<const double> errors = histories_[target.learner].window.sorted();
  const auto zeros = static_cast<double>(std::ranges::equal_range(errors, 0.0).size());
  const bool is_forecast =
      zeros > tuning::exact_tie_share * chance * static_cast<double>(errors.size());
  if (!is_forecast && target.lead > 1) return {};
  const double value = is_forecast ? target.forecast : last_actual;
  const double residual = target.error(value) - prediction.offset - prediction.bias;
  return {value, std::abs(residual) <= tuning::tie_score * prediction.scale ? chance : 0};
}

}  // namespace rescp::auto_rescp
