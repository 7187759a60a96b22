// Keeps AutoResCP from doing harm. Each modelled interval has a rival, the plain quantiles of the
// raw errors, and what is returned lies between the two: the further towards the model, the more
// surely it has had the lower pinball loss. So the worst case is close to a rolling quantile.
#pragma once

#include <cstddef>
#include <vector>

#include "engine/method.hpp"
#include "methods/auto_rescp/learner.hpp"
#include "methods/auto_rescp/plain_window.hpp"
#include "parts/width_control.hpp"

namespace rescp::auto_rescp {

class Fallback {
 public:
  Fallback(const Layout& layout, const Teams& teams, const AutoResCP& options);

  // See PlainWindow::dependence.
  [[nodiscard]] double dependence(std::size_t learner, const Overlap& overlap) const {
    return histories_[learner].window.dependence(overlap.errors_per_observation);
  }

  // Moves the target's modelled intervals towards the plain ones.
  void mix(const Target& target, const Prediction& prediction, const Overlap& overlap,
           double dependence, const Edges& edges, const WidthControl& steering);
  // The same for modelled quantiles of the error.
  void mix(const Target& target, const Prediction& prediction, const Overlap& overlap,
           double dependence, distribution::Quantiles& errors) const;
  // Where a tie would lie, and its chance.
  [[nodiscard]] distribution::PointMass tie(const Target& target, const Prediction& prediction,
                                            double tie_share, double last_actual) const;
  // Compares the losses of the two rivals that `mix` was given.
  void judge(const Actual& actual, const Target& target);
  void remember(const Target& target, const Prediction& prediction, double error,
                const Overlap& overlap);

  // Prefetch what `mix`, or `judge` and `remember`, will read.
  void look_ahead(const Target& target) const { prefetch(&histories_[target.learner]); }
  void prepare_to_mix(const Target& target) const;
  void prepare_to_learn(const Target& target, const Overlap& overlap) const;

  void describe(Archive& archive);
  void describe_pending(Archive& archive, const Rows& slots);

 private:
  struct History {
    PlainWindow window;
    double largest_relative_error = 0;  // over Prediction::magnitude

    void describe(Archive& archive) {
      archive("window", window);
      archive("largest_relative_error", largest_relative_error);
    }
  };

  // Of one level, the discounted sums of d and of its variance, for d = plain loss - modelled loss.
  struct Evidence {
    double count = 0;
    double sum = 0;
    double variance = 0;

    void describe(Archive& archive) {
      archive("count", count);
      archive("sum", sum);
      archive("variance", variance);
    }
  };

  // A pending forecast's two intervals on the error, and the unit of their losses.
  struct Rivals {
    Interval modelled;
    Interval plain;
    double unit;  // 0 if the plain one had too few errors to be judged

    void describe(Archive& archive) {
      archive("modelled", modelled);
      archive("plain", plain);
      archive("unit", unit);
    }
  };

  [[nodiscard]] double modelled_share(const Target& target, std::size_t level,
                                      const Prediction& prediction, const Overlap& overlap,
                                      double dependence) const {
    const double experience = overlap.observations * overlap.errors_per_observation;
    const double prior_share =
        tuning::old_model_share * experience / (experience + tuning::model_share_errors);
    const Evidence& evidence = evidence_[target.learner * tails_.size() + level];
    const double t_statistic = evidence.sum / std::sqrt(std::sqrt(dependence) * evidence.variance +
                                                        tuning::least_variance);
    const double earned = std::clamp(prior_share + tuning::evidence_gain * t_statistic, 0.0, 1.0);
    // A phase with much larger errors is too rare to show in the evidence.
    return 1 - (1 - earned) / prediction.phase_excess;
  }
  [[nodiscard]] double pinball_loss(Interval errors, const Actual& actual, const Target& target,
                                    double tail) const;

  const Layout& layout_;
  std::vector<double> tails_;       // [level]
  std::vector<History> histories_;  // [learner]
  Buffer<Evidence> evidence_;       // [learner][level]
  Buffer<Rivals> rivals_;           // [slot][level]
};

}  // namespace rescp::auto_rescp
