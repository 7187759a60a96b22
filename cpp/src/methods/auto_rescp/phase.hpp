// What is usual at one phase of a seasonal cycle.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>

#include "checkpoint/archive.hpp"
#include "methods/auto_rescp/tuning.hpp"
#include "parts/running.hpp"

namespace rescp::auto_rescp {

// What a learner has seen of one step.
struct Sighting {
  double actual;
  bool is_on_edge;
  double error;
  double tamed;                  // the error clipped near its bias, as a phase forgets slowly
  std::optional<double> size{};  // |residual|, if it was one
  std::optional<double> score_size{};
};

// Running means over the cycles, at one phase.
struct Phase {
  double last_error = 0;
  double last_actual = 0;
  double fast_error = 0;
  double slow_error = 0;
  double actual = 0;
  double highest = 0;  // of the actuals; the two close in slowly
  double lowest = 0;
  double size = 0;  // |residual|
  float edge_share = 0;
  float score_size = 1;  // |score| before `scale_factor`; of the shortest cycle only
  std::uint16_t score_count = 0;
  std::uint16_t count = 0;  // the counts stop at their means' memory
  std::uint16_t size_count = 0;

  [[nodiscard]] double slow_rate() const { return 1 / (count + tuning::phase_prior_errors); }
  [[nodiscard]] double fast_rate() const { return std::max(tuning::phase_fast_rate, slow_rate()); }

  void learn(const Sighting& seen) {
    const double y = seen.actual;
    count = std::min(count + 1, static_cast<int>(tuning::phase_error_memory));
    const double closing = tuning::phase_range_rate * (highest - lowest);
    highest = count == 1 ? y : std::max(highest - closing, y);
    lowest = count == 1 ? y : std::min(lowest + closing, y);
    last_error = seen.error;
    last_actual = y;
    track(fast_error, seen.tamed, fast_rate());
    track(slow_error, seen.tamed, slow_rate());
    const double share = 1.0 / count;
    track(actual, y, std::max(tuning::phase_actual_rate, share));
    double on_edge = edge_share;
    track(on_edge, seen.is_on_edge ? 1 : 0, std::max(tuning::phase_edge_rate, share));
    edge_share = on_edge < 1e-9 ? 0 : static_cast<float>(on_edge);  // never subnormal
    if (!seen.size) return;
    size_count = std::min(size_count + 1, static_cast<int>(tuning::phase_size_memory));
    track(size, *seen.size, 1.0 / size_count);
  }

  void learn_score(double size) {
    score_count = std::min(score_count + 1, static_cast<int>(tuning::phase_score_memory));
    const double usual = std::max(score_size, 1.0F);
    size = std::min({size, tuning::phase_score_limit, tuning::phase_score_growth * usual});
    score_size +=
        static_cast<float>((size - score_size) / (score_count + tuning::phase_prior_errors));
  }

  // How much too small the readout's scale is here. One phase in hundreds, such as a market's open,
  // is too rare for the readout to learn. The excess e is shrunk by the garrote, e - threshold^2 /
  // e, which takes all of a large one and none that noise explains. `variance` is that of one
  // |score|.
  [[nodiscard]] double scale_factor(double variance) const {
    const double excess = score_size - 1;
    const double noise = tuning::phase_significance * tuning::phase_significance * variance;
    if (!(excess > 0 && excess * excess * score_count > noise)) return 1;
    return 1 + excess - noise / (score_count * excess);
  }

  void describe(Archive& archive) {
    archive("last_error", last_error);
    archive("last_actual", last_actual);
    archive("fast_error", fast_error);
    archive("slow_error", slow_error);
    archive("actual", actual);
    archive("highest", highest);
    archive("lowest", lowest);
    archive("size", size);
    archive("edge_share", edge_share);
    archive("score_size", score_size);
    archive("score_count", score_count);
    archive("count", count);
    archive("size_count", size_count);
  }
};

// A learner's own means at a phase that it borrows. They are in a unit near the base, so that
// floats can hold them.
struct BorrowedPhase {
  float fast_error = 0;
  float size = 0;

  // The lender's phase has learned the step already, and sets the rates.
  void learn(const Sighting& seen, const Phase& lent, double unit) {
    const auto follow = [&](float& mean, double value, double rate) {
      const double moved = mean + rate * (clip(value / unit, 1e30) - mean);
      mean = std::abs(moved) < 1e-30 ? 0 : static_cast<float>(moved);  // never subnormal
    };
    follow(fast_error, seen.tamed, lent.fast_rate());
    if (seen.size) follow(size, *seen.size, 1.0 / std::max<int>(lent.size_count, 1));
  }

  void describe(Archive& archive) {
    archive("fast_error", fast_error);
    archive("size", size);
  }
};

}  // namespace rescp::auto_rescp
