#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <utility>

#include "engine/method.hpp"
#include "parts/running.hpp"
#include "parts/tuning.hpp"

namespace rescp {

// Evens coverage out over a table's range of leads, which for day-ahead forecasts are the hours.
// It adds to the logarithm of the width a line through some knots. Each is steered by the misses
// near it, and their mean is held at 0, so a day that misses throughout moves none of them.
class LeadSteering {
 public:
  explicit LeadSteering(const Layout& layout)
      : levels_(layout.levels()),
        per_error_(layout.range_errors > 0 ? 1.0 / static_cast<double>(layout.range_errors) : 0),
        lines_(layout.range_errors > 0 ? layout.learners() * levels_ : 0) {}

  [[nodiscard]] bool applies_to(const Target& target) const { return target.place_in_range >= 0; }

  [[nodiscard]] double factor(const Target& target, std::size_t level) const {
    const Line& line = lines_[target.learner * levels_ + level];
    const auto [knot, share] = locate(target);
    const double log =
        line.logs[knot] + share * (line.logs[knot + 1] - line.logs[knot]) - line.mean;
    return 1 + log * (1 + log * (1.0 / 2 + log * (1.0 / 6 + log / 24)));  // near enough to exp
  }

  // `excess` is the miss less the share that should miss, times a factor for its level's rarity.
  void learn(const Target& target, std::size_t level, double excess) {
    Line& line = lines_[target.learner * levels_ + level];
    line.cutoffs += per_error_;
    const double rate = tuning::lead_steering_rate +
                        tuning::young_lead_steering / (line.cutoffs + tuning::young_lead_cutoffs);
    const auto [knot, share] = locate(target);
    double moved = 0;
    // The next knots move too, so that noise leaves the line smooth.
    for (std::size_t i = knot - std::min<std::size_t>(knot, 1); i < std::min(knot + 3, knots);
         ++i) {
      const double distance = std::abs(static_cast<double>(knot) + share - static_cast<double>(i));
      moved += line.move(i, 1 - distance / 2, rate * excess);
    }
    line.mean += moved * (1.0 / knots);
  }

  void describe(Archive& archive) {
    if (lines_.size() > 0) archive.by_learner_and_level("lead_lines", lines_, levels_);
  }

 private:
  static constexpr auto knots = static_cast<std::size_t>(tuning::lead_knots);

  struct Line {
    std::array<double, knots> logs{};
    std::array<double, knots> weights{};  // of all the errors near each
    double mean = 0;
    double cutoffs = 0;  // about how many it has learned from

    // The errors that one cutoff has near a knot miss together, and so count as one.
    // Returns how far it moved.
    double move(std::size_t knot, double weight, double by) {
      weights[knot] += weight;
      const double share = weight * (cutoffs + 1) / std::max(weights[knot], cutoffs + 1);
      const double moved = mean + clip(logs[knot] - mean + by * share, tuning::lead_steering_limit);
      return moved - std::exchange(logs[knot], moved);
    }

    void describe(Archive& archive) {
      archive("logs", logs);
      archive("weights", weights);
      archive("mean", mean);
      archive("cutoffs", cutoffs);
    }
  };

  // The knot before a target, and how far it is from there to the next.
  static std::pair<std::size_t, double> locate(const Target& target) {
    const double place = target.place_in_range * (knots - 1);
    const std::size_t knot = std::min(static_cast<std::size_t>(place), knots - 2);
    return {knot, place - static_cast<double>(knot)};
  }

  std::size_t levels_;
  double per_error_;
  Buffer<Line> lines_;  // [learner][level]
};

}  // namespace rescp
