#include "methods/auto_rescp/calibrator.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>

#include "parts/prefetch.hpp"
#include "parts/ranks.hpp"

namespace rescp::auto_rescp {
namespace {

// What Gaussian values with a mean size of 1 exceed with this chance, by bisection.
double gaussian_bound(double chance) {
  double least = -20;
  double most = 20;
  for (int i = 0; i < 60; ++i) {
    const double middle = (least + most) / 2;
    (std::erfc(middle * std::numbers::inv_sqrtpi) / 2 > chance ? least : most) = middle;
  }
  return least;
}

}  // namespace

Calibrator::Calibrator(const Layout& layout, const AutoResCP& options)
    : layout_(layout),
      control_(layout, options.gamma, tuning::long_lead_least_log_width),
      blends_(layout.learners() * layout.levels()),
      blend_inputs_(layout.slots * layout.levels()),
      weights_(options.window),
      tails_(options.window),
      middle_blends_(layout.learners() * distribution::middle_knots.size()),
      leans_(layout.learners()),
      middle_inputs_(layout.slots) {
  for (const double level : layout.options.levels) {
    const double tail = layout.tail(level);
    levels_.push_back({tail, gaussian_bound(tail), std::max(1 - tail / tuning::usual_tail, 0.0)});
  }
  for (std::size_t i = 0; i < layout.learners(); ++i) {
    windows_.emplace_back(options.window, weighs(i));
  }
}

void Calibrator::describe(Archive& archive) {
  control_.describe(archive);
  describe_sketches(archive);
  archive.by_learner("windows", windows_);
  archive.by_learner_and_level("blends", blends_, levels_.size());
  for (std::size_t i = 0; archive.allocating() && i < blends_.size(); ++i) {
    blends_[i] = Blend(levels_[i % levels_.size()].rarity);
  }
  archive.scratch(weights_);
  tails_.describe(archive);
}

void Calibrator::describe_pending(Archive& archive, const Rows& slots) {
  archive.by_level("inputs", blend_inputs_, slots, levels_.size());
}

void Calibrator::prepare_to_predict(const Target& target) const {
  prefetch(&blends_[target.learner * levels_.size()], levels_.size());
  prefetch(&blend_inputs_[target.slot * levels_.size()], levels_.size());
  const std::span<const float> scores = windows_[target.learner].scores.sorted();
  for (const Level& level : levels_) prefetch_tails(scores, level.tail);
}

void Calibrator::prepare_to_learn(const Target& target, const Overlap& overlap) const {
  prefetch(&blends_[target.learner * levels_.size()], levels_.size());
  prefetch(&blend_inputs_[target.slot * levels_.size()], levels_.size());
  if (!admits(target, overlap)) return;
  const Window& window = windows_[target.learner];
  prefetch(window.scores.sorted().data(), window.scores.size());
  prefetch(&window.steps[window.scores.ring().next()]);
}

bool Calibrator::admits(const Target& target, const Overlap& overlap) const {
  return overlap.admits(target, windows_[target.learner].scores.ring(), tuning::admit_all_below);
}

// Ties lie inside the interval, so the scores make all its misses. An edge with the chance p takes
// that much of its own side's tail, and the scores have the rest of the mass, 1 - p.
Calibrator::Cuts Calibrator::cuts(std::size_t level, const Prediction& prediction) const {
  double tail = levels_[level].tail;
  if (prediction.tie_chance > 0 && tail < tuning::most_tie_cut) {
    tail = std::min(tail / (1 - prediction.tie_chance), tuning::most_tie_cut);
  }
  const double chance = prediction.edge_chance;
  if (chance == 0) return {tail, tail, false, false};
  const double rest = 1 - chance;
  const double far = std::min(tail / rest, tuning::most_edge_cut);
  const double near = chance > tail ? std::min(tail, 1 - far) : (tail - chance) / rest;
  const bool is_floor = prediction.edge_outwards < 0;
  return {is_floor ? near : far, is_floor ? far : near, chance > tail, tail >= rest};
}

// Writes the similarity weights, and returns their sum.
double Calibrator::weigh_keys(const Target& target, Prediction& prediction) {
  const Window& window = windows_[target.learner];
  const WeightSums sums =
      window.neighbours.weigh(prediction.key, window.scores.size(), weights_.data());
  prediction.effective_size = double{sums.total} * sums.total / sums.squares;
  weighed_slot_ = target.slot;
  return weighed_total_ = sums.total;
}

// Walks the tails under similarity weights, and returns their sum.
double Calibrator::weigh(const Target& target, Prediction& prediction) {
  const Window& window = windows_[target.learner];
  const std::size_t n = window.scores.size();
  // Under equal weights a cut often falls exactly between two scores: rounding must not choose.
  const double total = 0.9999 * weigh_keys(target, prediction);
  // The lowest level cuts off the most.
  double lower = 0;
  double upper = 0;
  for (std::size_t level = 0; level < levels_.size(); ++level) {
    const Cuts cut = cuts(level, prediction);
    lower = std::max(lower, cut.lower);
    upper = std::max(upper, cut.upper);
  }
  const auto weight = [positions = window.scores.positions(), by_position = weights_.data()](
                          std::size_t i) { return by_position[positions[i]]; };
  tails_.walk(n, weight, lower * total, upper * total);
  return total;
}

void Calibrator::predict(const Target& target, Prediction& prediction, const Learner& learner,
                         double dependence) {
  const Side side = layout_.options.side;
  const std::span<const float> scores = windows_[target.learner].scores.sorted();
  const bool weighted = prediction.has_readouts != 0 && weighs(target.learner) && !scores.empty();
  const double total = weighted ? weigh(target, prediction) : 0;
  prediction.calibrated = 1;

  const Basis basis = find_basis(target, prediction, learner, dependence);
  const double window_share = basis.window_share;
  const double centre = basis.centre;
  // No filter sees a volatile spell begin, so the rest of the spell makes up for those misses.
  const double margin =
      tuning::volatile_margin *
      std::max(clip(prediction.scale / prediction.base - tuning::volatile_from, 1), 0.0);

  for (std::size_t level = 0; level < levels_.size(); ++level) {
    const Cuts cut = cuts(level, prediction);
    const Interval even = scores.empty() ? Interval{0, 0}
                                         : Interval{interpolated_quantile(scores, cut.lower),
                                                    interpolated_quantile(scores, 1 - cut.upper)};
    const Interval similar = weighted ? Interval{tails_.lower(scores, cut.lower * total),
                                                 tails_.upper(scores, cut.upper * total)}
                                      : even;
    // One bound alone may lie near the median, and must still be able to move.
    const auto reach = [&](double lower, double upper) {
      return std::max((upper - lower) / 2, side == Side::both ? 0.0 : 1.0);
    };
    const double half_width = reach(even.lower, even.upper);
    const auto moves = [&](double own, double weighted_bound) {
      const double to_similar =
          clip(weighted_bound - own, tuning::similarity_move_limit * half_width);
      return basis.moves(own, to_similar, prediction.skew * half_width);
    };
    BlendInput& input = blend_inputs_[target.slot * levels_.size() + level];
    input = {moves(even.lower, similar.lower), moves(even.upper, similar.upper), 1, {}};

    const Blend& blend = blends_[target.learner * levels_.size() + level];
    const double prior = (1 - window_share) * basis.prior_inflation * levels_[level].gaussian;
    double lower = window_share * (even.lower + blend.apply(input.lower)) - prior;
    double upper = window_share * (even.upper + blend.apply(input.upper)) + prior;
    // A rare level is far out already, and both allowances for volatility would overshoot there.
    const double commonness = 1 - levels_[level].rarity;
    const double scale = prediction.scale * (1 + commonness * (prediction.inflation - 1));
    const double steered = (control_.factor(target, level) - 1) * reach(lower, upper);
    const double extra = scale * commonness * margin * reach(lower, upper);
    input.errors = {centre + scale * (lower - steered) + prediction.doubt.lower,
                    centre + scale * (upper + steered) + prediction.doubt.upper};
    target.intervals[level] = {input.errors.lower - extra, input.errors.upper + extra};
    if (prediction.edge_chance > 0)
      pin_to_edge(target, prediction, cut, target.intervals[level], input);
  }
}

// A bound on an edge cannot be missed, so the interval should make fewer of its level's misses.
void Calibrator::pin_to_edge(const Target& target, const Prediction& prediction, const Cuts& cut,
                             Interval& errors, BlendInput& input) const {
  const double edge = target.error(prediction.edge);
  const double outwards = prediction.edge_outwards;
  const bool is_floor = outwards < 0;
  const Side side = layout_.options.side;
  const Side far_side = is_floor ? Side::upper : Side::lower;
  double& near = is_floor ? errors.lower : errors.upper;
  double& far = is_floor ? errors.upper : errors.lower;
  if (cut.near_is_edge || outwards * (near - edge) >= 0) {
    near = edge;
    (is_floor ? input.lower : input.upper) = {};
    input.miss_share = side == Side::both ? 0.5F : (side == far_side ? 1.0F : 0.0F);
  }
  if (cut.far_is_edge || outwards * (far - edge) >= 0) {
    far = edge;
    (is_floor ? input.upper : input.lower) = {};
    if (side == Side::both || side == far_side) input.miss_share = 0;
  }
}

void Calibrator::steer(const Actual& actual, const Target& target, const Prediction& prediction,
                       const Overlap& overlap, double dependence) {
  const double error = target.error(actual.reachable);
  const double weight = prediction.scale / prediction.base;
  // A young model is further off, and errors that prove independent can be followed faster.
  const double gain =
      1 + tuning::young_steering * overlap.errors_per_observation /
              (dependence * (overlap.count.value() + tuning::young_steering_errors));
  for (std::size_t level = 0; level < levels_.size(); ++level) {
    const BlendInput& input = blend_inputs_[target.slot * levels_.size() + level];
    // Nights that are surely zero must not pay for days that miss.
    if (input.miss_share == 0 || !target.is_warm(layout_.options.levels[level])) continue;
    control_.learn(actual, target, level, input.miss_share, gain);

    // The slopes of the pinball loss as each bound rises. A bound at a limit has none.
    const Interval returned = target.intervals[level];
    const double tail = levels_[level].tail;
    const double below = (error < input.errors.lower ? 1 : 0) - tail;
    const double above = tail - (error > input.errors.upper ? 1 : 0);
    const double slowing = 1 + (tuning::rare_learning_rate - 1) * levels_[level].rarity;
    blends_[target.learner * levels_.size() + level].learn(
        input.lower, returned.lower > layout_.open.lower ? weight * below : 0, input.upper,
        returned.upper < layout_.open.upper ? weight * above : 0, overlap.rate_factor * slowing);
  }
  const bool is_on_edge = prediction.edge_chance > 0 && actual.value == prediction.edge;
  if (prediction.sketched != 0 && sketches_ != 0 && !is_on_edge)
    learn_middle(target, prediction.key, error, weight, overlap.rate_factor);
  if (prediction.effective_size > 0) {
    Window& window = windows_[target.learner];
    const double share = weighs(target.learner) ? 1 : tuning::middle_neighbour_share;
    const double wanted =
        std::min(share * tuning::wanted_neighbours / std::sqrt(overlap.rate_factor),
                 static_cast<double>(window.scores.size()) * tuning::most_neighbour_share);
    window.neighbours.adapt(prediction.effective_size, wanted,
                            tuning::sharpness_rate * overlap.rate_factor);
  }
}

void Calibrator::remember(const Target& target, const Key& key, double score,
                          const Overlap& overlap) {
  Window& window = windows_[target.learner];
  if (std::isnan(score) || !admits(target, overlap)) return;
  const std::size_t position =
      window.scores.push(static_cast<float>(clip(score, tuning::score_limit)));
  window.steps[position] = target.step;
  if (keeps_keys(target.learner)) window.neighbours.set(position, key);
}

void Calibrator::explain(std::size_t learner, const Prediction& prediction,
                         Explanation& explanation) {
  const Window& window = windows_[learner];
  const std::size_t n = window.scores.size();
  std::fill_n(weights_.data(), n, 1.0F);
  if (prediction.has_readouts != 0 && weighs(learner))
    window.neighbours.weigh(prediction.key, n, weights_.data());
  // Newest first, which is then the order among equal weights.
  for (std::size_t age = 0; age < n; ++age) {
    const std::size_t position = (window.scores.ring().next() + n - 1 - age) % n;
    explanation.steps.push_back(window.steps[position]);
    explanation.weights.push_back(weights_[position]);
  }
}

}  // namespace rescp::auto_rescp
