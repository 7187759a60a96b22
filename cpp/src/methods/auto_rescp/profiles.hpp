// What is usual at each phase of each seasonal cycle.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "checkpoint/archive.hpp"
#include "methods/auto_rescp/tuning.hpp"
#include "parts/harmonics.hpp"
#include "parts/running.hpp"
#include "rescp/limits.hpp"

namespace rescp::auto_rescp {

// The seasons, shortest first. One given alone is taken for a day, and its week is added.
class Cycles {
 public:
  explicit Cycles(std::vector<int> seasons) : periods_(std::move(seasons)) {
    std::erase(periods_, 1);
    std::sort(periods_.begin(), periods_.end());
    adds_week_ = periods_.size() == 1 && periods_[0] <= longest_day;
    if (adds_week_) periods_.push_back(7 * periods_[0]);
  }

  [[nodiscard]] std::size_t size() const { return periods_.size(); }
  [[nodiscard]] int period(std::size_t cycle) const { return periods_[cycle]; }

  [[nodiscard]] std::size_t place(std::size_t cycle, std::int64_t phase, std::int64_t step) const {
    const std::int64_t day = periods_[0];
    // Phases that stay within the day do not name the day, so the steps count those.
    if (adds_week_ && cycle == 1 && phases_name_days_ == 0 && is_within_day(phase)) {
      phase += (step - phase + day + day / 2) / day * day - day;
    }
    return place_in_cycle(phase, periods_[cycle]);
  }

  void learn(std::int64_t phase) {
    if (adds_week_ && !is_within_day(phase)) phases_name_days_ = 1;
  }

  void describe(Archive& archive) { archive("phases_name_days", phases_name_days_); }

 private:
  static constexpr int longest_day = 1440;  // of minutes

  [[nodiscard]] bool is_within_day(std::int64_t phase) const {
    return phase >= 0 && phase < periods_[0];
  }

  std::vector<int> periods_;
  bool adds_week_;
  std::uint8_t phases_name_days_ = 0;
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

  // The size, shrunk towards a prior that counts as one residual.
  [[nodiscard]] double size_or(double prior) const {
    return (size * size_count + prior) / (size_count + 1);
  }

  // `tamed` is the error clipped near its bias, as a phase forgets slowly.
  void learn(double y, bool is_on_edge, double error, double tamed) {
    count = std::min(count + 1, static_cast<int>(tuning::phase_error_memory));
    const double closing = tuning::phase_range_rate * (highest - lowest);
    highest = count == 1 ? y : std::max(highest - closing, y);
    lowest = count == 1 ? y : std::min(lowest + closing, y);
    last_error = error;
    last_actual = y;
    const double error_share = 1 / (count + tuning::phase_prior_errors);
    track(fast_error, tamed, std::max(tuning::phase_fast_rate, error_share));
    track(slow_error, tamed, error_share);
    const double share = 1.0 / count;
    track(actual, y, std::max(tuning::phase_actual_rate, share));
    double on_edge = edge_share;
    track(on_edge, is_on_edge ? 1 : 0, std::max(tuning::phase_edge_rate, share));
    edge_share = on_edge < 1e-9 ? 0 : static_cast<float>(on_edge);  // never subnormal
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

  void learn_size(double value) {
    size_count = std::min(size_count + 1, static_cast<int>(tuning::phase_size_memory));
    track(size, value, 1.0 / size_count);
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

// The phases of one cycle that bear on a forecast.
struct PhaseView {
  const Phase* target;
  const Phase* before;
  const Phase* after;
  const Phase* latest;  // of the latest error
};

class Profiles {
 public:
  explicit Profiles(const Cycles& cycles) : cycles_(cycles) {
    for (std::size_t i = 0; i < cycles.size(); ++i) tables_[i] = Buffer<Phase>(cycles.period(i));
  }

  // The latest error came `age` steps before the target.
  [[nodiscard]] PhaseView view(std::size_t cycle, std::int64_t phase, std::int64_t step,
                               std::int64_t age) const {
    const Buffer<Phase>& table = tables_[cycle];
    const std::size_t place = cycles_.place(cycle, phase, step);
    const std::size_t last = table.size() - 1;
    const auto earlier = static_cast<std::int64_t>(place) - age;
    return {&table[place], &table[place == 0 ? last : place - 1],
            &table[place == last ? 0 : place + 1],
            &table[place_in_cycle(earlier, cycles_.period(cycle))]};
  }

  Phase& at(std::size_t cycle, std::int64_t phase, std::int64_t step) {
    return tables_[cycle][cycles_.place(cycle, phase, step)];
  }

  void forget_errors_above(double limit) {
    for (Buffer<Phase>& table : tables_) {
      for (Phase& phase : table) {
        const double bias = std::max(std::abs(phase.last_error), std::abs(phase.slow_error));
        if (std::max(phase.size, bias) > limit) phase = {};
      }
    }
  }

  void describe(Archive& archive) {
    archive.list("profiles", cycles_.size(), [&](std::size_t cycle) {
      Buffer<Phase>& table = tables_[cycle];
      std::uint64_t period = table.size();
      archive("period", period);
      if (period == table.size()) return describe_table(archive, table);
      archive.require([&] { return archive.reshape() && period > 0 && period <= limits::period; });
      if (!archive.reshape()->cycles_last_as_long) return;
      // The resolution has changed. Each phase starts from the one that held its time.
      Buffer<Phase> stored(period);
      stored.allocate();
      describe_table(archive, stored);
      for (std::size_t i = 0; i < table.size(); ++i) table[i] = stored[i * period / table.size()];
    });
  }

 private:
  static void describe_table(Archive& archive, Buffer<Phase>& table) {
    const Rows seen = archive.choose_rows(
        table.size(), [&](std::size_t i) { return table[i].count > 0; }, std::identity());
    archive.table("phases", table, seen);
  }

  const Cycles& cycles_;
  std::array<Buffer<Phase>, limits::seasons> tables_;
};

}  // namespace rescp::auto_rescp
