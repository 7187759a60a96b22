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

Calibrator::Calibrator(const Layout& layout, const Teams& teams, const AutoResCP& options)
    : layout_(layout),
      teams_(teams),
      control_(layout, options.gamma, tuning::long_lead_least_log_width),
      blends_(teams.size() * layout.levels()),
      blend_inputs_(layout.slots * layout.levels()),
      weights_(options.window),
      middle_blends_(teams.size() * distribution::middle_knots.size()),
      leans_(teams.size()),
      middle_inputs_(layout.slots) {
  for (const double level : layout.options.levels) {
    const double tail = layout.tail(level);
    levels_.push_back({tail, gaussian_bound(tail), std::max(1 - tail / tuning::usual_tail, 0.0)});
  }
  const double window = options.window;
  const double needed =
      std::round(tuning::team_window_misses / layout.tail(layout.highest_level()));
  const double in_team =
      std::min(std::max(std::ceil(tuning::team_window * window), needed), window);
  for (const Team& team : teams) {
    windows_.emplace_back(static_cast<std::size_t>(team.size > 1 ? in_team : window), weighs(team));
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
  weights_.describe(archive);
}

void Calibrator::describe_pending(Archive& archive, const Rows& slots) {
  archive.by_level("inputs", blend_inputs_, slots, levels_.size());
}

void Calibrator::prepare_to_predict(const Target& target) const {
  prefetch(&blends_[teams_.index_of(target) * levels_.size()], levels_.size());
  prefetch(&blend_inputs_[target.slot * levels_.size()], levels_.size());
  const std::span<const float> scores = windows_[teams_.index_of(target)].scores.sorted();
  for (const Level& level : levels_) prefetch_tails(scores, level.tail);
}

void Calibrator::prepare_to_scan(const Target& target, std::size_t piece) const {
  const Window& window = windows_[teams_.index_of(target)];
  window.neighbours.prefetch({window.scores.positions(), window.scores.size()}, piece);
}

void Calibrator::prepare_to_learn(const Target& target, const Prediction& prediction,
                                  const Overlap& overlap) const {
  prefetch(&blend_inputs_[target.slot * levels_.size()], levels_.size());
  if (prediction.teaches == 0) return;
  prefetch(&blends_[teams_.index_of(target) * levels_.size()], levels_.size());
  if (!admits(target, overlap)) return;
  const Window& window = windows_[teams_.index_of(target)];
  prefetch(window.scores.sorted().data(), window.scores.size());
  prefetch(&window.steps[window.scores.ring().next()]);
}

bool Calibrator::admits(const Target& target, const Overlap& overlap) const {
  return overlap.admits(target, windows_[teams_.index_of(target)].scores.ring(),
                        tuning::admit_all_below,
                        overlap.limited(overlap.rate_factor, tuning::mature_window_rate));
}

// Ties lie inside the interval, so the scores make all its misses. An edge with the chance p takes
// that much of its own side's tail, and the scores have the rest of the mass, 1 - p.
Calibrator::Cuts Calibrator::cuts(std::size_t level, const Prediction& prediction,
                                  double tie_share) const {
  double tail = levels_[level].tail;
  if (tie_share > 0 && tail < tuning::most_tie_cut) {
    tail = std::min(tail / (1 - tie_share), tuning::most_tie_cut);
  }
  const double chance = prediction.edge_chance;
  if (chance == 0) return {tail, tail, false, false};
  const double rest = 1 - chance;
  const double far = std::min(tail / rest, tuning::most_edge_cut);
  const double near = chance > tail ? std::min(tail, 1 - far) : (tail - chance) / rest;
  const bool is_floor = prediction.edge_outwards < 0;
  return {is_floor ? near : far, is_floor ? far : near, chance > tail, tail >= rest};
}

// Begins the similarity weights, and returns an estimate of their sum.
double Calibrator::weigh(const Target& target, Prediction& prediction) {
  const Window& window = windows_[teams_.index_of(target)];
  const WeightSums sums = weights_.begin(window.neighbours, prediction.key,
                                         {window.scores.positions(), window.scores.size()});
  prediction.effective_size = double{sums.total} * sums.total / sums.squares;
  weighed_slot_ = target.slot;
  return sums.total;
}

void Calibrator::predict(const Target& target, Prediction& prediction, const Learner& learner,
                         double dependence) {
  const Side side = layout_.options.side;
  const std::span<const float> scores = windows_[teams_.index_of(target)].scores.sorted();
  const bool weighted =
      prediction.has_readouts != 0 && weighs(teams_.of(target.learner)) && !scores.empty();
  // Under equal weights a cut often falls exactly between two scores: rounding must not choose.
  const double total = weighted ? 0.9999 * weigh(target, prediction) : 0;
  prediction.calibrated = 1;

  const Basis basis = find_basis(target, prediction, learner, dependence);
  const double window_share = basis.window_share;
  const double centre = basis.centre;
  // No filter sees a volatile spell begin, so the rest of the spell makes up for those misses.
  const double margin =
      tuning::volatile_margin / prediction.phase_excess *
      std::max(clip(prediction.scale / prediction.base - tuning::volatile_from, 1), 0.0);
  const double phase_margin = tuning::phase_margin * (1 - 1 / prediction.phase_excess);

  for (std::size_t level = 0; level < levels_.size(); ++level) {
    const Cuts cut = cuts(level, prediction, learner.errors().tie_share);
    const Interval even = scores.empty() ? Interval{0, 0}
                                         : Interval{interpolated_quantile(scores, cut.lower),
                                                    interpolated_quantile(scores, 1 - cut.upper)};
    const Interval similar = weighted ? Interval{scores[weights_.lowest_left(cut.lower * total)],
                                                 scores[weights_.highest_left(cut.upper * total)]}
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

    const Blend& blend = blends_[teams_.index_of(target) * levels_.size() + level];
    const double prior = (1 - window_share) * basis.prior_inflation * levels_[level].gaussian;
    double lower = window_share * (even.lower + blend.apply(input.lower)) - prior;
    double upper = window_share * (even.upper + blend.apply(input.upper)) + prior;
    // A rare level is far out already, and both allowances for volatility would overshoot there.
    const double commonness = 1 - levels_[level].rarity;
    const double scale = prediction.scale * (1 + commonness * (prediction.inflation - 1));
    const double steered = (control_.factor(target, level) - 1) * reach(lower, upper);
    const double extra = scale * (commonness * margin + phase_margin) * reach(lower, upper);
    input.errors = {centre + scale * (lower - steered) - prediction.base * prediction.doubt_below,
                    centre + scale * (upper + steered) + prediction.base * prediction.doubt_above};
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
    if (prediction.teaches == 0) continue;

    // The slopes of the pinball loss as each bound rises. A bound at a limit has none.
    const Interval returned = target.intervals[level];
    const double tail = levels_[level].tail;
    const double below = (error < input.errors.lower ? 1 : 0) - tail;
    const double above = tail - (error > input.errors.upper ? 1 : 0);
    const double slowing = 1 + (tuning::rare_learning_rate - 1) * levels_[level].rarity;
    blends_[teams_.index_of(target) * levels_.size() + level].learn(
        input.lower, returned.lower > layout_.open.lower ? weight * below : 0, input.upper,
        returned.upper < layout_.open.upper ? weight * above : 0, overlap.rate_factor * slowing);
  }
  if (prediction.teaches == 0) return;
  const bool is_on_edge = prediction.edge_chance > 0 && actual.value == prediction.edge;
  if (prediction.sketched != 0 && sketches_ != 0 && !is_on_edge)
    learn_middle(target, prediction.key, error, weight, overlap.rate_factor);
  if (prediction.effective_size > 0) {
    Window& window = windows_[teams_.index_of(target)];
    const double share = weighs(teams_.of(target.learner)) ? 1 : tuning::middle_neighbour_share;
    const double wanted =
        std::min(share * tuning::wanted_neighbours / std::sqrt(overlap.rate_factor),
                 static_cast<double>(window.scores.size()) * tuning::most_neighbour_share);
    window.neighbours.adapt(prediction.effective_size, wanted,
                            tuning::sharpness_rate * overlap.rate_factor);
  }
}

void Calibrator::remember(const Target& target, const Key& key, double score,
                          const Overlap& overlap) {
  Window& window = windows_[teams_.index_of(target)];
  if (std::isnan(score) || !admits(target, overlap)) return;
  const std::size_t position =
      window.scores.push(static_cast<float>(clip(score, tuning::score_limit)));
  window.steps[position] = static_cast<std::uint32_t>(target.step);
  if (window.neighbours.has_keys()) window.neighbours.set(position, key);
}

void Calibrator::explain(const Target& target, const Prediction& prediction,
                         Explanation& explanation) {
  const Window& window = windows_[teams_.index_of(target)];
  const std::size_t n = window.scores.size();
  std::vector<float> weights(round_up(n, tile), 1);
  if (prediction.has_readouts != 0 && weighs(teams_.of(target.learner)))
    window.neighbours.weigh(prediction.key, n, weights.data());
  // Newest first, which is then the order among equal weights.
  for (std::size_t age = 0; age < n; ++age) {
    const std::size_t position = (window.scores.ring().next() + n - 1 - age) % n;
    const std::uint32_t ago = static_cast<std::uint32_t>(target.step) - window.steps[position];
    explanation.steps.push_back(target.step - ago);
    explanation.weights.push_back(weights[position]);
  }
}

}  // namespace rescp::auto_rescp
