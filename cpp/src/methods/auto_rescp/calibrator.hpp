// The conformal part: from a prediction and a window of past scores to an interval at each level.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "engine/method.hpp"
#include "methods/auto_rescp/blend.hpp"
#include "methods/auto_rescp/neighbours.hpp"
#include "methods/auto_rescp/overlap.hpp"
#include "methods/auto_rescp/prediction.hpp"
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
    return learner == 0 || layout_.learner_leads[learner] <= tuning::longest_weighed_lead;
  }

  // Writes the target's intervals. `steady_bias` is the long-run mean error.
  void predict(const Target& target, Prediction& prediction, double steady_bias,
               const Overlap& overlap);
  // Takes the hits and misses of the intervals that `predict` wrote.
  void steer(const Actual& actual, const Target& target, const Prediction& prediction,
             const Overlap& overlap);
  void remember(const Target& target, const Key& key, double score, const Overlap& overlap);
  void explain(std::size_t learner, const Prediction& prediction, Explanation& explanation);

  // Prefetch what `predict`, or `steer` and `remember`, will read.
  void prepare_to_predict(const Target& target) const;
  void prepare_to_learn(const Target& target, const Overlap& overlap) const;

  void describe(Archive& archive);
  void describe_pending(Archive& archive, const Rows& slots);

 private:
  struct Level {
    double tail;      // the share of misses on each closed side
    double gaussian;  // the upper bound for Gaussian scores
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

  // What the blend needs to learn from a pending interval. A bound that sits at zero has no moves.
  struct BlendInput {
    Moves lower;
    Moves upper;
    float miss_share;       // of the level's misses that its bounds could make
    float volatile_margin;  // how far each bound was moved out, in scales

    void describe(Archive& archive) {
      archive("lower", lower);
      archive("upper", upper);
      archive("miss_share", miss_share);
      archive("volatile_margin", volatile_margin);
    }
  };

  // The shares of the scores to cut off, given that the actual may be exactly zero instead.
  struct Cuts {
    double lower;
    double upper;
    bool lower_is_zero;
    bool upper_is_zero;
  };

  [[nodiscard]] Cuts cuts(std::size_t level, double zero_chance) const;
  [[nodiscard]] bool admits(const Target& target, const Overlap& overlap) const;
  double weigh(const Target& target, Prediction& prediction);

  const Layout& layout_;
  std::vector<Level> levels_;
  double largest_score_;
  double wanted_size_;
  WidthControl control_;
  std::vector<Window> windows_;      // [learner]
  Buffer<Blend> blends_;             // [learner][level]
  Buffer<BlendInput> blend_inputs_;  // [slot][level]
  Buffer<float> weights_;            // by window position
  Tails tails_;
};

}  // namespace rescp::auto_rescp
