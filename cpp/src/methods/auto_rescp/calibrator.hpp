// The conformal part: from a prediction and a window of past scores to an interval at each level.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "engine/method.hpp"
#include "methods/auto_rescp/blend.hpp"
#include "methods/auto_rescp/learner.hpp"
#include "methods/auto_rescp/neighbours.hpp"
#include "parts/sorted_window.hpp"
#include "parts/tails.hpp"
#include "parts/width_control.hpp"

namespace rescp::auto_rescp {

class Calibrator {
 public:
  Calibrator(const Layout& layout, const AutoResCP& options);

  // Similar situations at a long lead are mostly one another's neighbours in time, and weighing
  // by them gains nothing, so only the shortest leads pay for the scan.
  [[nodiscard]] bool weighs(std::size_t learner) const {
    return (learner == 0 && layout_.range_errors == 0) ||
           layout_.learner_leads[learner] <= tuning::longest_weighed_lead;
  }

  // Writes the target's modelled intervals, at every level whether it is warm or not, so that no
  // level's warm-up changes what another learns. `dependence` is that of PlainWindow.
  void predict(const Target& target, Prediction& prediction, const Learner& learner,
               double dependence);
  // Takes the hits and misses of the intervals that were returned.
  void steer(const Actual& actual, const Target& target, const Prediction& prediction,
             const Overlap& overlap, double dependence);
  void remember(const Target& target, const Key& key, double score, const Overlap& overlap);
  void explain(std::size_t learner, const Prediction& prediction, Explanation& explanation);
  [[nodiscard]] const WidthControl& steering() const { return control_; }

  // Prefetch what `predict`, or `steer` and `remember`, will read.
  void prepare_to_predict(const Target& target) const;
  void prepare_to_learn(const Target& target, const Overlap& overlap) const;

  void describe(Archive& archive);
  void describe_pending(Archive& archive, const Rows& slots);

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
    Buffer<std::int64_t> steps;  // by position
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

  // The shares of the scores to cut off, given that the actual may be a tie or on an edge instead.
  struct Cuts {
    double lower;
    double upper;
    bool near_is_edge;  // whether the bound on the edge's side stands on it
    bool far_is_edge;   // and the other too
  };

  [[nodiscard]] Cuts cuts(std::size_t level, const Prediction& prediction) const;
  void pin_to_edge(const Target& target, const Prediction& prediction, const Cuts& cut,
                   Interval& errors, BlendInput& input) const;
  [[nodiscard]] bool admits(const Target& target, const Overlap& overlap) const;
  double weigh(const Target& target, Prediction& prediction);

  const Layout& layout_;
  std::vector<Level> levels_;
  WidthControl control_;
  std::vector<Window> windows_;      // [learner]
  Buffer<Blend> blends_;             // [learner][level]
  Buffer<BlendInput> blend_inputs_;  // [slot][level]
  Buffer<float> weights_;            // by window position
  Tails tails_;
};

}  // namespace rescp::auto_rescp
