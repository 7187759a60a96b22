// Predicts the bias and scale of the errors at one lead, or at several that are pooled.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "engine/method.hpp"
#include "methods/auto_rescp/faults.hpp"
#include "methods/auto_rescp/features.hpp"
#include "methods/auto_rescp/readouts.hpp"
#include "methods/auto_rescp/teams.hpp"

namespace rescp::auto_rescp {

// What the learners of a series have in common.
struct Series {
  Series(const Layout& layout, std::size_t units);

  Cycles cycles;
  Teams teams;
  bool pooled;       // whether a readout serves several leads
  bool pools_leads;  // and a learner does
  bool has_ranges;   // whether its learners serve a table's ranges of leads
  FaultLimits limits;
  Actuals actuals;
  std::span<const float> reservoir;
  // Of the forecast in hand.
  Buffer<Covariate> covariates;
  Features features;

  // A pending forecast that will train keeps each readout's features, one after the other.
  [[nodiscard]] std::size_t kept_features() const {
    return features.counts.bias + features.counts.scale + features.counts.edge;
  }
};

class Learner {
 public:
  // A team's first learner has no `captain`, and holds what the team has in common. For the
  // `lender`, see Profiles.
  Learner(Series& series, const Team& team, int lead, Learner* captain, Learner* lender);

  // See FaultGuard.
  [[nodiscard]] std::optional<double> stuck_error(const Target& target, double level) const {
    return faults_.stuck_error(series_.actuals, errors_, target, level);
  }
  [[nodiscard]] bool is_paused(double y) const {
    return faults_.pauses_learning(series_.actuals, errors_, y);
  }

  // With the target's covariates in `series`. Features that will train are copied to `kept`,
  // which is null unless the target teaches.
  void predict(const Target& target, ForecastPath path, bool wants_key, float* kept,
               Prediction& prediction);

  // Returns the error's score, unless it is one that the window must not hold.
  std::optional<double> learn(const Actual& actual, const Target& target, const Prediction& given,
                              const float* kept);

  // Prefetch what `predict` and `learn` will read.
  void prepare_to_predict(const Target& target) const;
  void prepare_to_learn(const Target& target, const Prediction& prediction, const float* kept);

  [[nodiscard]] const Errors& errors() const { return errors_; }
  [[nodiscard]] bool has_just_restarted() const { return faults_.restart_step() == next_step_; }
  [[nodiscard]] const Overlap& overlap() const { return overlap_; }
  void describe(Archive& archive, const Features::ByReadout<FeatureMatch>& features);

 private:
  // Only a residual says anything of the bias and the scale.
  enum class Outcome : std::uint8_t { residual, edge, tie };

  struct Common {
    BiasReadout bias;
    ScaleReadout scale;
    EdgeReadout edge;
  };

  void read_out(const Situation& now, Prediction& prediction);
  [[nodiscard]] Outcome classify(const Actual& actual, const Target& target,
                                 const Prediction& prediction) const;
  [[nodiscard]] double most_samples(const Target& target) const;
  void keep_features(const Target& target, Prediction& prediction, float* kept) const;
  void train(const Target& target, const Prediction& prediction, double score, const float* kept);
  void update_means(const Actual& actual, const Target& target, const Prediction& prediction,
                    Outcome outcome);
  void restart(const Restart& restart);

  Series& series_;
  int lead_;                    // the longest that it serves
  int team_lead_;               // and that its team does
  double team_log_lead_;        // over the middle of the team
  std::int64_t next_step_ = 0;  // one past that of the latest error
  FaultGuard faults_;
  Overlap overlap_;
  Errors errors_;
  Profiles profiles_;
  Trust trust_;
  std::unique_ptr<Common> held_;
  Common& common_;
};

}  // namespace rescp::auto_rescp
