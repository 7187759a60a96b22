// The conformal part: from a prediction and a window of past scores to an interval at each level.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "engine/method.hpp"
#include "methods/auto_rescp/blend.hpp"
#include "methods/auto_rescp/lean.hpp"
#include "methods/auto_rescp/learner.hpp"
#include "methods/auto_rescp/ranked_weights.hpp"
#include "parts/sorted_window.hpp"
#include "parts/width_control.hpp"

namespace rescp::auto_rescp {

class Calibrator {
 public:
  Calibrator(const Layout& layout, const Teams& teams, const AutoResCP& options);

  // Similar situations at a long lead are mostly one another's neighbours in time, and weighing
  // by them gains nothing, so only the shortest leads pay for the scan.
  [[nodiscard]] bool weighs(const Team& team) const {
    return (team.index == 0 && layout_.range_errors == 0) ||
           (team.size == 1 && team.last_lead <= tuning::longest_weighed_lead);
  }

  // Writes the target's modelled intervals, at every level whether it is warm or not, so that no
  // level's warm-up changes what another learns. `dependence` is that of PlainWindow.
  void predict(const Target& target, Prediction& prediction, const Learner& learner,
               double dependence);
  // The modelled quantiles of the error that `predict` has just been given.
  distribution::Quantiles sketch(const Target& target, Prediction& prediction,
                                 const Learner& learner, double dependence);
  // Once distributions are asked for, every learner needs keys for them.
  [[nodiscard]] bool needs_keys(std::size_t learner) const {
    return sketches_ != 0 || weighs(teams_.of(learner));
  }
  // Takes the hits and misses of the intervals that were returned.
  void steer(const Actual& actual, const Target& target, const Prediction& prediction,
             const Overlap& overlap, double dependence);
  void remember(const Target& target, const Key& key, double score, const Overlap& overlap);
  void explain(const Target& target, const Prediction& prediction, Explanation& explanation);
  [[nodiscard]] const WidthControl& steering() const { return control_; }

  // Prefetch what `predict`, or `steer` and `remember`, will read.
  void prepare_to_predict(const Target& target) const;
  // A piece of what the target's scan will read. The lower the piece, the surer that is.
  void prepare_to_scan(const Target& target, std::size_t piece) const;
  void prepare_to_learn(const Target& target, const Prediction& prediction,
                        const Overlap& overlap) const;

  void describe(Archive& archive);
  void describe_pending(Archive& archive, const Rows& slots);
  void describe_pending_sketches(Archive& archive, const Rows& slots);

 private:
  struct Level {
    double tail;      // the share of misses on each closed side
    double gaussian;  // the upper bound for Gaussian scores
    double rarity;    // 0 up to about 90%, and towards 1 above
  };

  struct Window {
    Window(std::size_t capacity, bool weighs)
        : scores(capacity), steps(capacity), neighbours(weighs ? capacity : 0) {}
    SortedWindow<float, std::uint32_t> scores;
    Buffer<std::uint32_t> steps;  // by position, modulo 2^32
    Neighbours neighbours;

    void describe(Archive& archive) {
      archive("scores", scores);
      archive.table("steps", steps, scores.ring().used());
      archive.group("neighbours", [&] { neighbours.describe(archive, scores.size()); });
    }
  };

  // What the blend needs to learn from a pending interval. A bound that sits on an edge has no
  // moves.
  struct BlendInput {
    Moves lower;
    Moves upper;
    float miss_share;  // of the level's misses that its bounds could make
    Interval errors;   // the modelled bounds before the volatile margin, which it must not cancel

    void describe(Archive& archive) {
      archive("lower", lower);
      archive("upper", upper);
      archive("miss_share", miss_share);
      archive("errors", errors);
    }
  };

  // The same for the middle of a pending sketch. Its values are errors.
  struct MiddleInput {
    std::array<Moves, distribution::middle_knots.size()> moves;
    distribution::ByMiddleKnot quantiles;
    double leaning_median;

    void describe(Archive& archive) {
      archive("lower_moves", moves[0]);
      archive("median_moves", moves[1]);
      archive("upper_moves", moves[2]);
      archive("quantiles", quantiles);
      archive("leaning_median", leaning_median);
    }
  };

  // The shares of the scores to cut off, given that the actual may be a tie or on an edge instead.
  struct Cuts {
    double lower;
    double upper;
    bool near_is_edge;  // whether the bound on the edge's side stands on it
    bool far_is_edge;   // and the other too
  };

  // What all of a target's quantiles have in common.
  struct Basis {
    double window_share;  // the rest is a Gaussian's
    double prior_inflation;
    double centre;
    double scale_gap;
    double bias_gap;
    double smoothing;

    // Of the scores' quantile `own`.
    [[nodiscard]] Moves moves(double own, double to_similar, double by_skew) const {
      return {{static_cast<float>(to_similar), static_cast<float>(by_skew),
               static_cast<float>(own * scale_gap), static_cast<float>(bias_gap),
               static_cast<float>(own * smoothing)}};
    }
  };

  // A few observations say little about a tail, so a Gaussian stands in for the rest. It is
  // widened by 1 + 1 / (n + 1), because its scale is estimated from those few too.
  [[nodiscard]] Basis find_basis(const Target& target, const Prediction& prediction,
                                 const Learner& learner, double dependence) const {
    const Overlap& overlap = learner.overlap();
    const double observations =
        windows_[teams_.index_of(target)].scores.size() == 0
            ? 0
            : overlap.observations * overlap.errors_per_observation / dependence;
    const double per_scale = 1 / prediction.scale;
    const double per_excess = 1 / prediction.phase_excess;
    const double bias_gap = (learner.errors().mean.slow - prediction.bias) * per_scale;
    return {
        .window_share = observations / (observations + tuning::gaussian_observations /
                                                           std::sqrt(overlap.rate_factor)),
        .prior_inflation = 1 + 1 / (observations + 1),
        .centre = prediction.offset + prediction.bias,
        .scale_gap = clip(prediction.base * per_scale - 1, tuning::scale_gap_limit) * per_excess,
        .bias_gap = prediction.has_readouts != 0 ? clip(bias_gap, tuning::bias_gap_limit) : 0,
        .smoothing = learner.errors().smoothing(prediction.scale) * per_excess};
  }

  [[nodiscard]] Cuts cuts(std::size_t level, const Prediction& prediction, double tie_share) const;
  void pin_to_edge(const Target& target, const Prediction& prediction, const Cuts& cut,
                   Interval& errors, BlendInput& input) const;
  [[nodiscard]] bool admits(const Target& target, const Overlap& overlap) const;
  double weigh(const Target& target, Prediction& prediction);

  // In sketching.cpp.
  void begin_sketches();
  void describe_sketches(Archive& archive);
  distribution::ByMiddleKnot moves_to_similar(const Target& target, Prediction& prediction);
  void learn_middle(const Target& target, const Key& key, double error, double weight,
                    double rate_factor);

  const Layout& layout_;
  const Teams& teams_;
  std::vector<Level> levels_;
  WidthControl control_;
  std::vector<Window> windows_;      // [team]
  Buffer<Blend> blends_;             // [team][level]
  Buffer<BlendInput> blend_inputs_;  // [slot][level]
  RankedWeights weights_;
  std::size_t weighed_slot_ = 0;  // whose those are

  // These have no memory until the first sketch.
  std::uint8_t sketches_ = 0;
  Buffer<Blend> middle_blends_;        // [team][middle knot]
  Buffer<Lean> leans_;                 // [team]
  Buffer<MiddleInput> middle_inputs_;  // [slot]
};

}  // namespace rescp::auto_rescp
