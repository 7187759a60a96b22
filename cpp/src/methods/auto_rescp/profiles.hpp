// What is usual at each phase of each seasonal cycle.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "checkpoint/archive.hpp"
#include "methods/auto_rescp/tuning.hpp"
#include "parts/harmonics.hpp"
#include "parts/prefetch.hpp"
#include "parts/running.hpp"
#include "rescp/limits.hpp"

namespace rescp::auto_rescp {

// The seasons, shortest first. One given alone is taken for a day, and its week is added.
class Cycles {
 public:
  using Waves = std::array<double, 4>;  // cosine and sine of the shortest one's first two harmonics

  explicit Cycles(std::vector<int> seasons) : periods_(std::move(seasons)) {
    std::erase(periods_, 1);
    std::sort(periods_.begin(), periods_.end());
    adds_week_ = periods_.size() == 1 && periods_[0] <= longest_day;
    if (adds_week_) periods_.push_back(7 * periods_[0]);
    waves_ = Buffer<Waves>(periods_.empty() ? 0 : periods_[0]);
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

  [[nodiscard]] Waves waves(std::int64_t phase) const {
    return periods_.empty() ? Waves{} : waves_[place_in_cycle(phase, periods_[0])];
  }

  void learn(std::int64_t phase) {
    if (adds_week_ && !is_within_day(phase)) phases_name_days_ = 1;
  }

  void describe(Archive& archive) {
    archive("phases_name_days", phases_name_days_);
    archive.scratch(waves_);
    for (int phase = 0; archive.allocating() && phase < std::ssize(waves_); ++phase) {
      write_harmonics(phase, periods_[0], waves_[phase].size() / 2, waves_[phase].data());
    }
  }

 private:
  static constexpr int longest_day = 1440;  // of minutes

  [[nodiscard]] bool is_within_day(std::int64_t phase) const {
    return phase >= 0 && phase < periods_[0];
  }

  std::vector<int> periods_;
  bool adds_week_;
  Buffer<Waves> waves_;  // by phase
  std::uint8_t phases_name_days_ = 0;
};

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

// What bears on a forecast in one cycle.
struct PhaseView {
  struct Size {
    double mean;
    double count;
    // Shrunk towards a prior that counts as one residual.
    [[nodiscard]] double or_else(double prior) const {
      return (mean * count + prior) / (count + 1);
    }
  };

  // Only the shortest cycle's hold this learner's errors.
  const Phase* target;
  const Phase* latest;  // of the latest error
  // The fast errors and the sizes, which are always this learner's.
  double target_error;
  double beside_error;
  double latest_error;
  Size target_size;
  Size before_size;
  Size after_size;
};

// One learner's. In a team it borrows the longer cycles from the series' first learner, and keeps
// only its own errors there.
class Profiles {
 public:
  // The lender must outlive it.
  Profiles(const Cycles& cycles, Profiles* lender) : cycles_(cycles), lender_(lender) {
    for (std::size_t i = 0; i < cycles.size(); ++i) {
      if (i == 0 || lender == nullptr) {
        tables_.emplace_back(cycles.period(i));
      } else {
        borrowed_.emplace_back(cycles.period(i));
      }
    }
  }

  // The latest error came `age` steps before the target.
  [[nodiscard]] PhaseView view(std::size_t cycle, std::int64_t phase, std::int64_t step,
                               std::int64_t age) const {
    const bool is_own = cycle < tables_.size();
    const Buffer<Phase>& table = is_own ? tables_[cycle] : lender_->tables_[cycle];
    const std::size_t place = cycles_.place(cycle, phase, step);
    const std::size_t before = place == 0 ? table.size() - 1 : place - 1;
    const std::size_t after = place + 1 == table.size() ? 0 : place + 1;
    const std::size_t latest =
        place_in_cycle(static_cast<std::int64_t>(place) - age, cycles_.period(cycle));
    const auto view_of = [&](const auto& errors, double unit) {
      const auto size = [&](std::size_t i) {
        return PhaseView::Size{unit * errors[i].size, static_cast<double>(table[i].size_count)};
      };
      return PhaseView{&table[place],
                       &table[latest],
                       unit * errors[place].fast_error,
                       unit * (double{errors[before].fast_error} + errors[after].fast_error) / 2,
                       unit * errors[latest].fast_error,
                       size(place),
                       size(before),
                       size(after)};
    };
    return is_own ? view_of(table, 1) : view_of(borrowed_[cycle - 1], unit_);
  }

  // The lender's longer cycles hear of a step from whichever learner comes first.
  void learn(std::int64_t phase, std::int64_t step, const Sighting& seen, double base) {
    const bool is_far =
        base > unit_ * tuning::borrowed_unit_limit || unit_ > base * tuning::borrowed_unit_limit;
    if (lender_ != nullptr && base > 0 && is_far) {
      unit_ = base;
      forget_borrowed();
    }
    Profiles& keeper = lender_ != nullptr ? *lender_ : *this;
    const bool is_first = std::exchange(keeper.next_step_, step + 1) != step + 1;
    for (std::size_t cycle = 0; cycle < cycles_.size(); ++cycle) {
      const std::size_t place = cycles_.place(cycle, phase, step);
      Phase& usual = (cycle == 0 ? *this : keeper).tables_[cycle][place];
      if (cycle == 0 || is_first) usual.learn(seen);
      if (cycle == 0 && seen.score_size) usual.learn_score(*seen.score_size);
      if (cycle >= tables_.size() && unit_ > 0)
        borrowed_[cycle - 1][place].learn(seen, usual, unit_);
    }
  }

  // Of the shortest cycle, which no other learner has brought into the cache.
  void prefetch(std::int64_t phase, std::int64_t step, std::int64_t age) const {
    if (tables_.empty()) return;
    const auto place = static_cast<std::int64_t>(cycles_.place(0, phase, step));
    rescp::prefetch(&tables_[0][std::max<std::int64_t>(place - 1, 0)], 2);
    rescp::prefetch(&tables_[0][place_in_cycle(place - age, cycles_.period(0))]);
  }

  void forget_errors_above(double limit) {
    forget_borrowed();
    for (Buffer<Phase>& table : tables_) {
      for (Phase& phase : table) {
        const double bias = std::max(std::abs(phase.last_error), std::abs(phase.slow_error));
        if (std::max(phase.size, bias) > limit) phase = {};
      }
    }
  }

  void describe(Archive& archive) {
    archive.count("profiles_next_step", next_step_);
    if (lender_ != nullptr) {
      archive("borrowed_unit", unit_);
      archive.list("borrowed_profiles", borrowed_.size(),
                   [&](std::size_t i) { archive("phases", borrowed_[i]); });
    }
    archive.list("profiles", tables_.size(), [&](std::size_t cycle) {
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
  void forget_borrowed() {
    for (Buffer<BorrowedPhase>& table : borrowed_) std::ranges::fill(table, BorrowedPhase{});
  }

  static void describe_table(Archive& archive, Buffer<Phase>& table) {
    const Rows seen = archive.choose_rows(
        table.size(), [&](std::size_t i) { return table[i].count > 0; }, std::identity());
    archive.table("phases", table, seen);
  }

  const Cycles& cycles_;
  Profiles* lender_;
  std::int64_t next_step_ = 0;  // one past the latest that its longer cycles have learned
  std::vector<Buffer<Phase>> tables_;
  std::vector<Buffer<BorrowedPhase>> borrowed_;  // [cycle - 1]
  double unit_ = 0;                              // of those
};

}  // namespace rescp::auto_rescp
