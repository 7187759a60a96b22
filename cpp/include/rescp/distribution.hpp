#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "rescp/data.hpp"
#include "rescp/export.h"
#include "rescp/options.hpp"

namespace rescp {

// The distributions of one tick's actuals: a margin for each series and horizon, and how those of a
// series move together. It is a value, which stays as it is when the model moves on.
//
// Results have the axes series and horizon, with the argument's axis last and paths first. Queries
// do not allocate, and may be made from several threads. A NaN forecast gives NaN. In the warm-up,
// quantiles and intervals are open, and the rest is NaN.
class RESCP_API Distribution {
 public:
  [[nodiscard]] std::size_t series() const;
  [[nodiscard]] std::size_t horizons() const;

  void quantile(std::span<const double> chances, std::span<double> values) const;
  // P(actual <= value), with equally many values for each series and horizon.
  void cdf(std::span<const double> values, std::span<double> chances) const;
  void mean(std::span<double> values) const;
  // On the model's `side`. At its own levels, these are the bounds of `predict`.
  void interval(std::span<const double> levels, const Bounds& bounds) const;
  // A band that holds at all the horizons of a series at once.
  void joint_interval(std::span<const double> levels, const Bounds& bounds) const;
  // The mean actual in the share `1 - level` of the outcomes that are lowest, or highest.
  void expected_shortfall(std::span<const double> levels, Side side,
                          std::span<double> values) const;
  // As many paths as fill `values`, joint over the horizons and independent between series.
  void sample(std::span<double> values, std::uint32_t seed = 0) const;

  // The same for one series and one horizon.
  [[nodiscard]] double quantile(double chance) const;
  [[nodiscard]] double cdf(double value) const;
  [[nodiscard]] double mean() const;
  [[nodiscard]] Interval interval(double level) const;
  [[nodiscard]] double expected_shortfall(double level, Side side = Side::lower) const;

  // For passing it to another process of the same release.
  [[nodiscard]] std::string to_bytes() const;
  static Distribution from_bytes(std::string_view bytes);

  struct RESCP_INTERNAL Parts;  // see cpp/src/distribution/parts.hpp
  RESCP_INTERNAL explicit Distribution(std::shared_ptr<const Parts> parts);

 private:
  std::shared_ptr<const Parts> parts_;
};

}  // namespace rescp
