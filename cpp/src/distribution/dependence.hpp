// Learns how one series' errors depend on each other across the forecasts of a cutoff.
//
// A forecast is known by its position within its cutoff. Each actual becomes a normal score through
// its own margin, and a cutoff teaches once its actuals are in. Times are in any one unit.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "distribution/copula.hpp"

namespace rescp::distribution {

// Cutoffs that overlap share their surprises, so a few in each span tell all there is. Returns how
// much of a span a cutoff stands for, or 0 if it is too soon after the last one that was followed.
inline double cutoff_weight(double since_last, double span) {
  return since_last * tuning::cutoffs_per_span < span ? 0 : std::min(since_last / span, 1.0);
}

// Chooses the cutoffs to follow.
class CutoffSpacing {
 public:
  // Returns the `cutoff_weight` of one whose last forecast is for `last_time`.
  double follow(std::int64_t cutoff, std::int64_t last_time) {
    const auto now = static_cast<double>(cutoff);
    const double weight = cutoff_weight(now - last_, static_cast<double>(last_time) - now);
    if (weight > 0) last_ = now;
    return weight;
  }
  void describe(Archive& archive) { archive("last_cutoff", last_); }

 private:
  double last_ = -HUGE_VAL;
};

// For cutoffs that await their actuals.
template <class Open>
void describe_open(Archive& archive, std::vector<Open>& open) {
  auto count = static_cast<std::uint32_t>(open.size());
  archive("open_count", count);
  archive.require([&] { return count <= tuning::most_open_cutoffs + 1; });
  open.resize(count);
  archive.list("open", count, [&](std::size_t i) { open[i].describe(archive); });
}

class Dependence {
 public:
  explicit Dependence(Side side) : side_(side) {}

  // Takes a cutoff's margins, with their ascending times. It replaces one with the same cutoff.
  void issue(std::int64_t cutoff, std::span<const std::int64_t> times,
             std::span<const Margin> margins);
  // Takes an actual, in any order. It does not allocate.
  void observe(std::int64_t time, double y);
  // Learns from the cutoffs that have all their actuals, or whose times are all up to `closed`.
  void settle(std::int64_t closed);
  // Learns from a cutoff's normal scores, which are NaN where they are unknown.
  void correlate(std::span<const double> scores, double weight);

  // For cutoffs of up to this many forecasts.
  const std::shared_ptr<const Copula>& copula(std::size_t positions);
  // As Copula::joint_reach, but without making a copula where none is needed.
  double joint_reach(std::span<const Margin> margins, double level);

  void describe(Archive& archive);

 private:
  struct OpenCutoff {
    std::int64_t cutoff = 0;
    double weight = 1;
    std::vector<std::int64_t> times;
    std::vector<Margin> margins;
    std::vector<double> actuals;

    [[nodiscard]] bool is_complete() const;
    void describe(Archive& archive);
  };

  void learn(const OpenCutoff& open);
  void learn_extreme(double reach, double weight);

  Side side_;
  std::vector<OpenCutoff> open_;  // oldest first
  CutoffSpacing spacing_;
  std::vector<double> products_;  // discounted sums of products of normal scores: a lower triangle
  std::vector<double> recent_extremes_;  // oldest first
  Extremes extremes_;
  std::shared_ptr<const Copula> copula_;  // null once it is out of date
};

}  // namespace rescp::distribution
