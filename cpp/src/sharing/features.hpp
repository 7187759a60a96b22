// What the fleet's readouts see of a forecast. No feature has a unit, so series of any size and
// unit can teach each other.
#pragma once

#include <cstddef>
#include <cstdint>

#include "parts/feature_list.hpp"
#include "sharing/traits.hpp"

namespace rescp::sharing {

// Forecasts whose scores differ in shape, and are kept apart.
enum class Kind : std::uint8_t {
  usual,
  tied,  // its series has many zeros or repeats
  // These series have shown no unit, so the readouts can say nothing of them.
  new_series,   // the fleet's errors over their forecasts stand in
  new_at_zero,  // or, for a forecast of 0, the errors themselves
  constant,
};
inline constexpr std::size_t kinds = 5;
inline bool has_readouts(Kind kind) { return kind <= Kind::tied; }

// A forecast, apart from its features.
struct Situation {
  double centre;     // the forecast, or the value that a constant series has kept
  double unit;       // a first guess at the error's size, up to a factor
  float over_usual;  // that over what is usual for the series
  float soundness;   // from 1, down to 0 for a series that keeps surprising and is likely broken
  int lead;
  Kind kind;
  std::uint8_t has_floor_at_zero;
};

class Features {
 public:
  explicit Features(std::size_t covariates);

  // Writes the scale's features, and from `bias_offset()` the bias's, which are in units.
  Situation write(const Traits& traits, const Query& query, float* values) const;

  [[nodiscard]] const FeatureLabels& scale_labels() const { return scale_labels_; }
  [[nodiscard]] const FeatureLabels& bias_labels() const { return bias_labels_; }
  [[nodiscard]] std::size_t bias_offset() const { return bias_offset_; }
  // Of `values`. What lies between and after the features is 0.
  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  FeatureLabels scale_labels_;
  FeatureLabels bias_labels_;
  std::size_t logarithms_;  // the first of the scale's features
  std::size_t bias_offset_;
  std::size_t size_;
};

}  // namespace rescp::sharing
