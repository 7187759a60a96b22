#include "methods/auto_rescp/fallback.hpp"

#include <algorithm>
#include <cmath>

#include "parts/pinball.hpp"

namespace rescp::auto_rescp {
namespace {

Interval within(Interval interval, Interval limits) {
  const auto limited = [&](double bound) {
    return std::min(std::max(bound, limits.lower), limits.upper);
  };
  return {limited(interval.lower), limited(interval.upper)};
}

// Exactly one of the two at a share of 0 or 1, however large the other is.
double between(double plain, double modelled, double share) {
  return share == 1 ? modelled : plain + share * (modelled - plain);
}

}  // namespace

Fallback::Fallback(const Layout& layout, const Teams& teams, const AutoResCP& options)
    : layout_(layout),
      evidence_(layout.learners() * layout.levels()),
      rivals_(layout.slots * layout.levels()) {
  for (const double level : layout.options.levels) tails_.push_back(layout.tail(level));
  const double alone = std::ceil(tuning::plain_window * options.window);
  const double in_team =
      std::clamp(std::round(tuning::team_plain_misses / layout.tail(layout.highest_level())),
                 std::min(tuning::least_team_plain, alone), alone);
  for (std::size_t i = 0; i < layout.learners(); ++i) {
    histories_.push_back(
        {PlainWindow(static_cast<std::size_t>(teams.of(i).size > 1 ? in_team : alone))});
  }
}

void Fallback::describe(Archive& archive) {
  archive.measure_parts(histories_.size() * sizeof(History));
  archive.by_learner("histories", histories_);
  archive.by_learner_and_level("evidence", evidence_, tails_.size());
}

void Fallback::describe_pending(Archive& archive, const Rows& slots) {
  archive.by_level("rivals", rivals_, slots, tails_.size());
}

void Fallback::prepare_to_mix(const Target& target) const {
  prefetch(&evidence_[target.learner * tails_.size()], tails_.size());
  prefetch(&rivals_[target.slot * tails_.size()], tails_.size());
  for (const double tail : tails_) histories_[target.learner].window.prepare_quantiles(tail);
}

void Fallback::prepare_to_learn(const Target& target, const Overlap& overlap) const {
  prefetch(&evidence_[target.learner * tails_.size()], tails_.size());
  prefetch(&rivals_[target.slot * tails_.size()], tails_.size());
  histories_[target.learner].window.prepare_to_learn(target, overlap);
}

void Fallback::mix(const Target& target, const Prediction& prediction, const Overlap& overlap,
                   double dependence, const Edges& edges, const WidthControl& steering) {
  const History& history = histories_[target.learner];
  const PlainWindow& window = history.window;
  Rivals* const rivals = &rivals_[target.slot * tails_.size()];
  if (window.empty()) {
    std::fill_n(rivals, tails_.size(), Rivals{});
    return;
  }
  const Interval possible = target.errors(edges.range());
  // A scale that has just jumped, times a quantile far out, can be beyond anything that ever came.
  const double overshoot =
      tuning::overshoot_limit * history.largest_relative_error * prediction.magnitude;
  const double stretch = window.stretch(dependence);

  for (std::size_t level = 0; level < tails_.size(); ++level) {
    const double tail = tails_[level];
    Interval modelled = target.intervals[level];
    if (overshoot > 0 && window.count() * tail > 1 + dependence) {
      modelled = within(modelled, {-overshoot, overshoot});
    }
    modelled = within(modelled, possible);

    // Steering narrows it by its rank: moved in by a hair, a bound on a tie would miss them all.
    // Next to an edge, the rank itself can jump from the edge to a far value, and is left alone.
    const double factor = steering.factor(target, level);
    const double odds = factor < 1 && prediction.edge_chance == 0 ? factor * factor : 1;
    Interval plain = window.quantiles(tail / (tail + (1 - tail) * odds));
    const double widening =
        (stretch + std::max(factor - 1, 0.0)) * std::max(plain.upper - plain.lower, 0.0) / 2;
    plain = within({plain.lower - widening, plain.upper + widening}, possible);

    // A unit at least as large as the gap keeps any one difference of losses within 1.
    const double gap =
        std::abs(plain.lower - modelled.lower) + std::abs(plain.upper - modelled.upper);
    const double unit =
        std::max(window.spread() + tuning::unit_scale_share * prediction.scale, gap);
    rivals[level] = {modelled, plain, window.count() < tuning::evidence_after ? 0 : unit};

    const double share = modelled_share(target, level, prediction, overlap, dependence);
    target.intervals[level] = {between(plain.lower, modelled.lower, share),
                               between(plain.upper, modelled.upper, share)};
  }
}

// Of the closed sides, as they would have been returned.
double Fallback::pinball_loss(Interval errors, const Actual& actual, const Target& target,
                              double tail) const {
  return rescp::pinball_loss(within(errors, target.errors(layout_.open)),
                             target.error(actual.reachable), tail, layout_.options.side);
}

void Fallback::judge(const Actual& actual, const Target& target) {
  for (std::size_t level = 0; level < tails_.size(); ++level) {
    const auto& [modelled, plain, unit] = rivals_[target.slot * tails_.size() + level];
    if (!(unit > 0)) continue;
    const double tail = tails_[level];
    const double per_unit = 1 / unit;
    // Clipped, because a glitch can be so large that the two losses are mostly rounding.
    const double difference = clip(
        (pinball_loss(plain, actual, target, tail) - pinball_loss(modelled, actual, target, tail)) *
            per_unit,
        1);
    // Between misses the narrower rival always wins, so the misses to come count as variance now.
    const double lower_gap = (plain.lower - modelled.lower) * per_unit;
    const double upper_gap = (plain.upper - modelled.upper) * per_unit;
    const double unseen =
        tuning::unseen_miss_share * tail * (lower_gap * lower_gap + upper_gap * upper_gap);

    // A young model improves fast, so its first losses are soon forgotten.
    Evidence& evidence = evidence_[target.learner * tails_.size() + level];
    evidence.count += 1;
    const double rate =
        std::max(1 / tuning::evidence_memory,
                 tuning::young_forgetting / (evidence.count + tuning::young_forgetting));
    track(evidence.sum, 0, rate);
    track(evidence.variance, 0, rate * (2 - rate));
    evidence.sum += difference;
    evidence.variance += difference * difference + unseen;
  }
}

void Fallback::remember(const Target& target, const Prediction& prediction, double error,
                        const Overlap& overlap) {
  History& history = histories_[target.learner];
  history.window.learn(target, error, overlap);
  // A magnitude of 0 makes it infinite: such a series' errors have no relative size.
  if (error != 0 && prediction.base > 0) {
    history.largest_relative_error =
        std::max(history.largest_relative_error, std::abs(error) / prediction.magnitude);
  }
}

}  // namespace rescp::auto_rescp
