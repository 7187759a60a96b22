#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "engine/method.hpp"
#include "parts/lead_steering.hpp"
#include "parts/tuning.hpp"

namespace rescp {

// Steers coverage through a factor on each learner's and level's width, which a miss raises and a
// hit lowers: factor = exp(k), with k <- k + rate (miss - (1 - level)).
class WidthControl {
 public:
  // A long lead is slow to undo a narrowing, so its factor's logarithm can be given a higher floor.
  WidthControl(const Layout& layout, double gamma, double long_floor = tuning::least_log_width)
      : levels_(layout.options.levels),
        logs_(layout.learners() * layout.levels()),
        factors_(logs_.size(), 1),
        by_lead_(layout),
        steers_(gamma > 0) {
    require_between("gamma", gamma, 0, 1);
    // Overlapping forecasts miss in runs that are reported late, so long leads move slowly.
    // Misses are rare at high levels, so each counts for more.
    for (const int lead : layout.learner_leads) {
      for (const double level : levels_) {
        // At low levels the same narrowing moves coverage less.
        const double for_level = long_floor * std::max((1 - level) / tuning::usual_miss_rate, 1.0);
        floors_.push_back(
            std::clamp(for_level, tuning::least_log_width, tuning::least_log_width / lead));
        rates_.push_back(gamma * std::sqrt(scarcity(level) / lead));
      }
    }
  }

  [[nodiscard]] double factor(const Target& target, std::size_t index) const {
    const double common = factors_[target.learner * levels_.size() + index];
    return by_lead_.applies_to(target) ? common * by_lead_.factor(target, index) : common;
  }

  void learn(const Actual& actual, const Target& target) {
    for (std::size_t index = 0; index < levels_.size(); ++index) {
      if (target.was_issued(index, levels_[index])) learn(actual, target, index, 1);
    }
  }

  // For one level, whose interval should make this share of the level's misses. `gain`
  // multiplies the rate.
  void learn(const Actual& actual, const Target& target, std::size_t index, double share,
             double gain = 1) {
    const Interval interval = target.intervals[index];
    const std::size_t cell = target.learner * levels_.size() + index;
    const double excess = (actual.misses(interval) ? 1 : 0) - share * (1 - levels_[index]);
    // A point cannot be narrowed, so its hits earn no credit.
    const double floor = target.is_point(index) ? std::min(logs_[cell], 0.0) : floors_[cell];
    logs_[cell] =
        std::clamp(logs_[cell] + gain * rates_[cell] * excess, floor, tuning::most_log_width);
    factors_[cell] = std::exp(logs_[cell]);
    if (by_lead_.applies_to(target) && steers_ && !target.is_point(index)) {
      by_lead_.learn(target, index, excess * std::sqrt(scarcity(levels_[index])));
    }
  }

  void describe(Archive& archive) {
    archive.by_learner_and_level("log_widths", logs_, levels_.size());
    by_lead_.describe(archive);
    archive.scratch(factors_);
    for (std::size_t i = 0; archive.loading() && i < logs_.size(); ++i)
      factors_[i] = std::exp(logs_[i]);
  }

 private:
  // How many times rarer than usual a level's misses are.
  static double scarcity(double level) {
    return std::max(tuning::usual_miss_rate / (1 - level), 1.0);
  }

  std::vector<double> levels_;
  std::vector<double> rates_;   // [learner][level]
  std::vector<double> floors_;  // [learner][level]
  Buffer<double> logs_;         // [learner][level]
  Buffer<double> factors_;      // their exponentials
  LeadSteering by_lead_;
  bool steers_;
};

}  // namespace rescp
