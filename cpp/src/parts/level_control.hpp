#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "engine/method.hpp"

namespace rescp {

// Adaptive conformal inference: each learner and level aims at a miss rate alpha_t, which a miss
// lowers and a hit raises, so that long-run coverage meets the level.
class LevelControl {
 public:
  LevelControl(const Layout& layout, double gamma)
      : levels_(layout.options.levels), shifts_(layout.learners() * layout.levels()) {
    require_between("gamma", gamma, 0, 1);
    // Overlapping forecasts miss in runs that are reported late, so long leads move slowly.
    for (const int lead : layout.learner_leads) rates_.push_back(gamma / std::sqrt(lead));
  }

  // 1 - alpha_t. Above what the errors can resolve, see `excess`.
  [[nodiscard]] double level(std::size_t learner, std::size_t index) const {
    return levels_[index] + shifts_[learner * levels_.size() + index];
  }

  // How far to reach past the largest error, as a share of it, where textbook ACI is infinite.
  [[nodiscard]] double excess(std::size_t learner, std::size_t index, double resolvable) const {
    return std::max(level(learner, index) - resolvable, 0.0) / (1 - levels_[index]);
  }

  void learn(const Actual& actual, const Target& target) {
    for (std::size_t index = 0; index < levels_.size(); ++index) {
      if (!target.was_issued(index, levels_[index])) continue;
      const Interval interval = target.intervals[index];
      double& shift = shifts_[target.learner * levels_.size() + index];
      const double alpha = 1 - levels_[index];
      // The limits stop wind-up. A point cannot be narrowed, and an actual beyond `bounds` was
      // not really covered, so such hits earn no credit.
      const bool hollow = target.is_point(index) || actual.value != actual.reachable;
      const double least = hollow ? std::min(shift, 0.0) : floor(index);
      const double miss = actual.misses(interval) ? 1 : 0;
      shift = std::clamp(shift + rates_[target.learner] * (miss - alpha), least, ceiling(index));
    }
  }

  void describe(Archive& archive) {
    archive.by_learner_and_level("level_shifts", shifts_, levels_.size());
    archive.require([&] {
      for (std::size_t i = 0; i < shifts_.size(); ++i) {
        const std::size_t index = i % levels_.size();
        const bool within = shifts_[i] >= floor(index) && shifts_[i] <= ceiling(index);
        if (!within) return false;
      }
      return true;
    });
  }

 private:
  [[nodiscard]] double floor(std::size_t index) const {
    return -std::min(1 - levels_[index], levels_[index] / 2);
  }
  [[nodiscard]] double ceiling(std::size_t index) const { return 6 * (1 - levels_[index]); }

  std::vector<double> levels_;
  std::vector<double> rates_;  // [learner]
  Buffer<double> shifts_;      // alpha - alpha_t, [learner][level]
};

}  // namespace rescp
