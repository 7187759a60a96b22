// AutoResCP's quantiles at every chance: the steps that make an interval, less those which are
// learned for one level alone. The issued bounds bring those in, see distribution/anchoring.cpp.
#include <algorithm>
#include <cmath>

#include "methods/auto_rescp/calibrator.hpp"
#include "methods/auto_rescp/fallback.hpp"

namespace rescp::auto_rescp {

using distribution::ByMiddleKnot;
using distribution::knot_chance;
using distribution::knot_count;
using distribution::middle_knots;
using distribution::Quantiles;

void Calibrator::begin_sketches() {
  sketches_ = 1;
  middle_inputs_.allocate();
  middle_blends_.allocate();
  leans_.allocate();
  std::ranges::fill(middle_blends_, Blend(0));
  for (const Team& team : teams_) {
    Window& window = windows_[team.index];
    if (team.size == 1)
      window.neighbours.make_room(window.scores.ring().capacity(), window.scores.size());
  }
}

void Calibrator::describe_sketches(Archive& archive) {
  if (archive.loading() || sketches_ != 0) archive("sketches", sketches_);
  if (sketches_ == 0) return;
  if (archive.loading()) begin_sketches();
  archive.by_learner("middle_blends", middle_blends_, middle_knots.size());
  archive.by_learner("leans", leans_);
}

void Calibrator::describe_pending_sketches(Archive& archive, const Rows& slots) {
  if (sketches_ != 0) archive.table("inputs", middle_inputs_, slots);
}

// If similar situations have the share s below the quantile at the chance p, theirs lies about
// where the window has 2 p - s. That takes one pass over the weights, and is smoother than their
// quantile.
ByMiddleKnot Calibrator::moves_to_similar(const Target& target, Prediction& prediction) {
  const Window& window = windows_[teams_.index_of(target)];
  const std::span<const float> scores = window.scores.sorted();
  if (prediction.has_readouts == 0 || scores.empty() || !window.neighbours.has_keys()) return {};
  if (!(prediction.effective_size > 0 && weighed_slot_ == target.slot)) weigh(target, prediction);
  const double total = weights_.of_lowest(scores.size());
  ByMiddleKnot moves{};
  for (std::size_t i = 0; i < moves.size(); ++i) {
    const double chance = knot_chance(middle_knots[i]);
    const double below =
        weights_.of_lowest(std::lrint(chance * static_cast<double>(scores.size()))) / total;
    const double similar = std::clamp(2 * chance - below, tuning::least_similar_chance,
                                      1 - tuning::least_similar_chance);
    moves[i] = interpolated_quantile(scores, similar) - interpolated_quantile(scores, chance);
  }
  return moves;
}

Quantiles Calibrator::sketch(const Target& target, Prediction& prediction, const Learner& learner,
                             double dependence) {
  if (sketches_ == 0) begin_sketches();
  prediction.sketched = 1;
  const std::span<const float> scores = windows_[teams_.index_of(target)].scores.sorted();
  const Basis basis = find_basis(target, prediction, learner, dependence);
  Quantiles quantiles = scores.empty() ? Quantiles{} : distribution::quantiles_of(scores);
  const ByMiddleKnot to_similar = moves_to_similar(target, prediction);
  const double lean = leans_[teams_.index_of(target)].predict(prediction.key);
  MiddleInput& input = middle_inputs_[target.slot];
  input.leaning_median =
      basis.centre + prediction.scale * (quantiles[distribution::median_knot] + lean);
  ByMiddleKnot shifts{};
  for (std::size_t i = 0; i < shifts.size(); ++i) {
    input.moves[i] = basis.moves(quantiles[middle_knots[i]],
                                 tuning::middle_similarity_gain * to_similar[i], lean);
    shifts[i] = middle_blends_[teams_.index_of(target) * shifts.size() + i].apply(input.moves[i]);
  }
  distribution::shift_middle(quantiles, shifts);

  const double prior = (1 - basis.window_share) * basis.prior_inflation / tuning::mean_normal_size;
  const Quantiles& gaussian = distribution::knot_scores();
  for (std::size_t i = 0; i < knot_count; ++i) {
    quantiles[i] =
        basis.centre + prediction.scale * (basis.window_share * quantiles[i] + prior * gaussian[i]);
  }
  for (std::size_t i = 0; i < shifts.size(); ++i) input.quantiles[i] = quantiles[middle_knots[i]];
  return quantiles;
}

// Each middle knot learns its blend from its own pinball loss, as a bound does.
void Calibrator::learn_middle(const Target& target, const Key& key, double error, double weight,
                              double rate_factor) {
  const MiddleInput& input = middle_inputs_[target.slot];
  for (std::size_t i = 0; i < middle_knots.size(); ++i) {
    const double slope = (error < input.quantiles[i] ? 1 : 0) - knot_chance(middle_knots[i]);
    Blend& blend = middle_blends_[teams_.index_of(target) * middle_knots.size() + i];
    blend.learn(input.moves[i], weight * slope, {}, 0, rate_factor);
  }
  const double rate =
      tuning::lean_learning_rate * rate_factor * std::min(weight, tuning::lean_weight_limit);
  leans_[teams_.index_of(target)].learn(key, error < input.leaning_median ? -rate / 2 : rate / 2);
}

void Fallback::mix(const Target& target, const Prediction& prediction, const Overlap& overlap,
                   double dependence, Quantiles& errors) const {
  const PlainWindow& window = histories_[target.learner].window;
  // The lowest level has seen the most misses, and lies nearest to most of the quantiles.
  const double share =
      modelled_share(target, layout_.level_order.front(), prediction, overlap, dependence);
  if (window.empty() || share == 1) return;
  const Quantiles plain = distribution::quantiles_of(window.sorted());
  for (std::size_t i = 0; i < knot_count; ++i)
    errors[i] = plain[i] + share * (errors[i] - plain[i]);
}

// A tie repeats the forecast, if errors of 0 account for the ties, and else the actual before.
distribution::PointMass Fallback::tie(const Target& target, const Prediction& prediction,
                                      double tie_share, double last_actual) const {
  const double chance = tie_share * (1 - prediction.edge_chance);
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
