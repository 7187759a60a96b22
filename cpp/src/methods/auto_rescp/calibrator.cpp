#include "methods/auto_rescp/calibrator.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>

#include "parts/prefetch.hpp"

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

// The bounds that cut off these shares of a new score, between the conformal ranks.
Interval plain_quantiles(std::span<const float> sorted, double lower, double upper) {
  const auto last = static_cast<std::int64_t>(sorted.size()) - 1;
  const auto quantile = [&](double share) {
    const auto top = static_cast<double>(last);
    const double rank = std::min(top, std::max(0.0, share * (top + 2) - 1));
    const auto below = static_cast<std::int64_t>(rank);
    const double low = sorted[below];
    return low + (rank - static_cast<double>(below)) * (sorted[std::min(below + 1, last)] - low);
  };
  return {quantile(lower), quantile(1 - upper)};
}

}  // namespace

Calibrator::Calibrator(const Layout& layout, const AutoResCP& options)
    : layout_(layout),
      largest_score_(std::max(tuning::score_limit_per_level / (1 - layout.highest_level()),
                              tuning::least_score_limit)),
      wanted_size_(std::max(tuning::neighbours_in_tail / (1 - layout.highest_level()),
                            tuning::least_neighbours)),
      control_(layout, options.gamma, tuning::long_lead_least_log_width),
      blends_(layout.learners() * layout.levels()),
      blend_inputs_(layout.slots * layout.levels()),
      weights_(options.window),
      tails_(options.window) {
  for (const double level : layout.options.levels) {
    const double tail = (1 - level) / (layout.options.side == Side::both ? 2 : 1);
    levels_.push_back({tail, gaussian_bound(tail)});
  }
  for (std::size_t i = 0; i < layout.learners(); ++i) {
    windows_.emplace_back(options.window, weighs(i));
  }
}

void Calibrator::describe(Archive& archive) {
  control_.describe(archive);
  archive("windows", windows_);
  archive("blends", blends_);
  archive.scratch(weights_);
  tails_.describe(archive);
}

void Calibrator::describe_pending(Archive& archive, const Rows& slots) {
  archive.table("inputs", blend_inputs_, slots, levels_.size());
}

void Calibrator::prepare_to_predict(const Target& target) const {
  prefetch(&blends_[target.learner * levels_.size()], levels_.size());
  prefetch(&blend_inputs_[target.slot * levels_.size()], levels_.size());
  const std::span<const float> scores = windows_[target.learner].scores.sorted();
  for (const Level& level : levels_) {
    const auto rank = static_cast<std::size_t>(level.tail * static_cast<double>(scores.size()));
    prefetch(scores.data() + rank);
    prefetch(scores.data() + scores.size() - rank);
  }
}

void Calibrator::prepare_to_learn(const Target& target, const Overlap& overlap) const {
  prefetch(&blends_[target.learner * levels_.size()], levels_.size());
  prefetch(&blend_inputs_[target.slot * levels_.size()], levels_.size());
  if (!admits(target, overlap)) return;
  const Window& window = windows_[target.learner];
  prefetch(window.scores.sorted().data(), window.scores.size());
  prefetch(&window.steps[window.scores.ring().next()]);
}

// Of errors that overlap, a sample tells as much and lets the window reach further back.
bool Calibrator::admits(const Target& target, const Overlap& overlap) const {
  const Window& window = windows_[target.learner];
  return static_cast<double>(window.scores.size()) <
             tuning::admit_all_below * static_cast<double>(window.steps.size()) ||
         subsampling_draw(target) < overlap.rate_factor;
}

Calibrator::Cuts Calibrator::cuts(std::size_t level, double zero_chance) const {
  const double tail = levels_[level].tail;
  if (zero_chance == 0) return {tail, tail, false, false};
  const double rest = 1 - zero_chance;
  const double upper = std::min(tail / rest, tuning::most_upper_cut);
  const bool lower_is_zero = zero_chance > tail;
  return {lower_is_zero ? std::min(tail, 1 - upper) : (tail - zero_chance) / rest, upper,
          lower_is_zero, tail >= rest};
}

// Walks the tails under similarity weights, and returns their sum.
double Calibrator::weigh(const Target& target, Prediction& prediction) {
  const Window& window = windows_[target.learner];
  const std::size_t n = window.scores.size();
  const WeightSums sums = window.neighbours.weigh(prediction.key, n, weights_.data());
  prediction.effective_size = double{sums.total} * sums.total / sums.squares;
  // Under equal weights a cut often falls exactly between two scores: rounding must not choose.
  const double total = 0.9999 * sums.total;
  // The lowest level cuts off the most.
  double lower = 0;
  double upper = 0;
  for (std::size_t level = 0; level < levels_.size(); ++level) {
    const Cuts cut = cuts(level, prediction.zero_chance);
    lower = std::max(lower, cut.lower);
    upper = std::max(upper, cut.upper);
  }
  const auto weight = [positions = window.scores.positions(), by_position = weights_.data()](
                          std::size_t i) { return by_position[positions[i]]; };
  tails_.walk(n, weight, lower * total, upper * total);
  return total;
}

void Calibrator::predict(const Target& target, Prediction& prediction, double steady_bias,
                         const Overlap& overlap) {
  const Side side = layout_.options.side;
  const std::span<const float> scores = windows_[target.learner].scores.sorted();
  const bool weighted = prediction.has_readouts != 0 && weighs(target.learner) && !scores.empty();
  const double total = weighted ? weigh(target, prediction) : 0;
  prediction.calibrated = 1;

  // A few observations say little about a tail, so a Gaussian stands in for the rest. It is
  // widened by 1 + 1 / (n + 1), because its scale is estimated from those few too.
  const double observations = scores.empty() ? 0 : overlap.observations;
  const double window_share = observations / (observations + tuning::gaussian_observations /
                                                                 std::sqrt(overlap.rate_factor));
  const double prior_inflation = 1 + 1 / (observations + 1);
  const double centre = prediction.offset + prediction.bias;
  const double scale = prediction.scale * prediction.inflation;
  const double per_scale = 1 / prediction.scale;
  const double scale_gap = clip(prediction.base * per_scale - 1, tuning::scale_gap_limit);
  const double bias_gap =
      prediction.has_readouts != 0
          ? clip((steady_bias - prediction.bias) * per_scale, tuning::bias_gap_limit)
          : 0;
  // No filter sees a volatile spell begin, so the rest of the spell makes up for those misses.
  const double margin =
      tuning::volatile_margin *
      std::max(clip(prediction.scale / prediction.base - tuning::volatile_from, 1), 0.0);

  for (std::size_t level = 0; level < levels_.size(); ++level) {
    const Cuts cut = cuts(level, prediction.zero_chance);
    const Interval plain =
        scores.empty() ? Interval{0, 0} : plain_quantiles(scores, cut.lower, cut.upper);
    const Interval similar = weighted ? Interval{tails_.lower(scores, cut.lower * total),
                                                 tails_.upper(scores, cut.upper * total)}
                                      : plain;
    // One bound alone may lie near the median, and must still be able to move.
    const auto reach = [&](double lower, double upper) {
      return std::max((upper - lower) / 2, side == Side::both ? 0.0 : 1.0);
    };
    const double shift = prediction.skew * reach(plain.lower, plain.upper);
    const auto moves = [&](double own, double weighted_bound) {
      return Moves{{static_cast<float>(weighted_bound - own), static_cast<float>(shift),
                    static_cast<float>(own * scale_gap), static_cast<float>(bias_gap)}};
    };
    BlendInput& input = blend_inputs_[target.slot * levels_.size() + level];
    input = {moves(plain.lower, similar.lower), moves(plain.upper, similar.upper), 1, 0};

    const Blend& blend = blends_[target.learner * levels_.size() + level];
    const double prior = (1 - window_share) * prior_inflation * levels_[level].gaussian;
    double lower = window_share * (plain.lower + blend.apply(input.lower)) - prior;
    double upper = window_share * (plain.upper + blend.apply(input.upper)) + prior;
    const double widening =
        (control_.factor(target.learner, level) - 1 + margin) * reach(lower, upper);
    input.volatile_margin = static_cast<float>(margin * reach(lower, upper));
    lower = centre + scale * (lower - widening);
    upper = centre + scale * (upper + widening);

    if (prediction.zero_chance > 0) {
      const double zero = -target.forecast;
      const bool upper_is_zero = cut.upper_is_zero || upper <= zero;
      const bool lower_is_zero = cut.lower_is_zero || lower <= zero;
      if (lower_is_zero) {
        lower = zero;
        input.lower = {};
        input.miss_share = side == Side::both ? 0.5F : (side == Side::upper ? 1.0F : 0.0F);
      }
      if (upper_is_zero) {
        upper = zero;
        input.upper = {};
        if (side != Side::lower) input.miss_share = 0;
      }
    }
    target.intervals[level] = {lower, upper};
  }
}

void Calibrator::steer(const Actual& actual, const Target& target, const Prediction& prediction,
                       const Overlap& overlap) {
  const Options& options = layout_.options;
  const double weight = prediction.scale / prediction.base;
  for (std::size_t level = 0; level < levels_.size(); ++level) {
    const BlendInput& input = blend_inputs_[target.slot * levels_.size() + level];
    // Nights that are surely zero must not pay for days that miss.
    if (input.miss_share == 0) continue;
    control_.learn(actual, target, level, input.miss_share);

    const Interval interval = target.intervals[level];
    const double tail = levels_[level].tail;
    // The blend would learn to cancel a margin that it could see.
    const double margin = input.volatile_margin * prediction.scale * prediction.inflation;
    // The slopes of the pinball loss as each bound rises.
    const double below = (actual.reachable < interval.lower + margin ? 1 : 0) - tail;
    const double above = tail - (actual.reachable > interval.upper - margin ? 1 : 0);
    blends_[target.learner * levels_.size() + level].learn(
        input.lower, interval.lower > options.lower_limit ? weight * below : 0, input.upper,
        interval.upper < options.upper_limit ? weight * above : 0, overlap.rate_factor);
  }
  if (prediction.effective_size > 0) {
    Window& window = windows_[target.learner];
    const double wanted =
        std::min(wanted_size_ / std::sqrt(overlap.rate_factor),
                 static_cast<double>(window.scores.size()) * tuning::most_neighbour_share);
    window.neighbours.adapt(prediction.effective_size, wanted,
                            tuning::sharpness_rate * overlap.rate_factor);
  }
}

void Calibrator::remember(const Target& target, const Key& key, double score,
                          const Overlap& overlap) {
  Window& window = windows_[target.learner];
  if (std::isnan(score) || !admits(target, overlap)) return;
  const std::size_t position = window.scores.push(static_cast<float>(clip(score, largest_score_)));
  window.steps[position] = target.step;
  if (weighs(target.learner)) window.neighbours.set(position, key);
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
