// The inputs of AutoResCP's readouts. None has a unit, so intervals scale with the data.
// To add one, add a line to its readout's list in features.cpp, and its twin to the reference.
#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "kernels/kernels.hpp"
#include "methods/auto_rescp/forecast_path.hpp"
#include "methods/auto_rescp/history.hpp"
#include "methods/auto_rescp/prediction.hpp"
#include "methods/auto_rescp/profiles.hpp"
#include "parts/feature_list.hpp"

namespace rescp::auto_rescp {

struct Covariate {
  double standardised;
  double magnitude;  // |value| / its root mean square
};

// All that is known when a forecast is issued.
struct Situation {
  const Actuals& actuals;
  const Errors& errors;
  std::span<const float> reservoir;
  std::span<const PhaseView> phases;  // one for each cycle, shortest first
  std::span<const Covariate> covariates;
  Cycles::Waves waves{};
  double forecast = 0;
  double spread = 1;  // see Target
  double per_spread = 1;
  ForecastPath path{};
  bool pooled = false;
  double lead_share = 1;  // of the learner's longest lead
  double log_lead = 0;    // over the usual one
  double base = 1;        // Errors::base_scale, above zero

  // The usual |residual| at the target's phase, in bases.
  [[nodiscard]] double phase_scale() const {
    return phases.empty() ? 1
                          : phases[0].target_size.or_else(base) / base + tuning::phase_scale_floor;
  }
};

// Writes a model's features, and holds them until the next forecast. Each readout's are followed
// by zeros.
class Features {
 public:
  struct Shape {
    std::size_t cycles;
    std::size_t units;
    std::size_t covariates;
    bool pooled;
  };
  template <class T>
  struct ByReadout {
    T bias;
    T scale;
    T edge;
  };

  explicit Features(const Shape& shape);

  void write_bias(const Situation& now);
  void write_scale(const Situation& now, double bias);
  void write_edge(const Situation& now, const Edge& edge);
  // The coordinates in which situations are compared. It needs `write_scale`.
  [[nodiscard]] Key key(const Situation& now, const Prediction& prediction) const;

  // Saves the labels, or matches them with those that were saved.
  ByReadout<FeatureMatch> describe(Archive& archive);

  ByReadout<std::size_t> counts{};
  ByReadout<Buffer<double>> values;
  ByReadout<std::vector<double>> first_weights;
  std::size_t level_features = 0;  // how many of the first bias features are

  // The scale features that the key uses again.
  struct KeyPlaces {
    std::size_t level_ratio;
    std::size_t fast_size;
    std::size_t slow_size;
  };

 private:
  const Kernels* kernels_ = &kernels();
  ByReadout<FeatureLabels> labels_;
  std::size_t logarithms_ = 0;  // how many of the scale features are
  KeyPlaces key_places_{};
  Buffer<float> ratios_;  // whose logarithms are to be taken
};

}  // namespace rescp::auto_rescp
