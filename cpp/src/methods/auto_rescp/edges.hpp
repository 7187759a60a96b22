// A series' edges: values that its actuals keep coming back to and do not pass, such as the zero of
// sales or sunshine and the rated power of a turbine. An edge is a point mass, which no bias and
// scale can describe, so it gets a chance of its own.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "methods/auto_rescp/tuning.hpp"
#include "parts/running.hpp"

namespace rescp::auto_rescp {

// The candidate for the floor (outwards = -1) or the ceiling (+1).
struct Edge {
  double outwards;
  double value = 0;
  double share = 0;   // of the actuals that are this value
  double visits = 0;  // runs of such actuals, discounted by age: one long dropout is one visit
  double passes =
      0;  // how often actuals went beyond this or an earlier candidate, discounted alike
  std::uint8_t was_beyond = 0;  // whether the latest actual was

  [[nodiscard]] bool is_established() const {
    return was_beyond == 0 && net_visits() > tuning::edge_visits;
  }

  // Takes the actual that `repeats` has just taken. Zero or a repeat becomes the
  // candidate if it lies on this side of the series' level, and the present one has lapsed.
  void learn(const Repeats& repeats, double level, const Count& count, double block) {
    const double y = repeats.value;
    if (y != value && (y == 0 || repeats.count > 0) && outwards * (y - level) >= 0 &&
        net_visits() < tuning::edge_lapse) {
      value = y;
      share = visits = 0;
    }
    const bool is_visit = y == value && (repeats.count == 0 || visits == 0);
    const bool is_beyond = outwards * (y - value) > 0;
    const bool is_pass = is_beyond && was_beyond == 0 && visits > tuning::edge_lapse;
    const double memory = tuning::edge_memory * block;
    track(visits, is_visit ? memory : 0, 1 / memory);
    track(passes, is_pass ? memory : 0, 1 / memory);
    count.track(share, y == value ? 1 : 0, tuning::actual_slow_rate);
    was_beyond = is_beyond ? 1 : 0;
  }

  void describe(Archive& archive) {
    archive("value", value);
    archive("share", share);
    archive("visits", visits);
    archive("passes", passes);
    archive("was_beyond", was_beyond);
  }

 private:
  [[nodiscard]] double net_visits() const { return visits - tuning::edge_visits_per_pass * passes; }
};

struct Edges {
  Edge floor{-1};
  Edge ceiling{1};

  [[nodiscard]] bool holds(double y) const {
    return (y == floor.value && floor.is_established()) ||
           (y == ceiling.value && ceiling.is_established());
  }

  // Whether the actuals have lately come to this candidate more than so many times.
  [[nodiscard]] bool remembers(double y, int times = 0) const {
    const double least = times + tuning::edge_forgotten;
    return (y == floor.value && floor.visits > least) ||
           (y == ceiling.value && ceiling.visits > least);
  }

  // The established edge that is nearer to a value, or null.
  [[nodiscard]] const Edge* nearest(double value) const {
    if (!ceiling.is_established()) return floor.is_established() ? &floor : nullptr;
    const bool is_low = value - floor.value <= ceiling.value - value;
    return floor.is_established() && is_low ? &floor : &ceiling;
  }

  // From one established edge to the other.
  [[nodiscard]] Interval range() const {
    return {floor.is_established() ? floor.value : -HUGE_VAL,
            ceiling.is_established() ? ceiling.value : HUGE_VAL};
  }

  void learn(const Repeats& repeats, double level, const Count& count, double block) {
    floor.learn(repeats, level, count, block);
    ceiling.learn(repeats, level, count, block);
  }

  void describe(Archive& archive) {
    archive("floor", floor);
    archive("ceiling", ceiling);
  }
};

}  // namespace rescp::auto_rescp
