// A table of phases for each seasonal cycle.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "methods/auto_rescp/cycles.hpp"
#include "methods/auto_rescp/phase.hpp"
#include "parts/prefetch.hpp"
#include "rescp/limits.hpp"

namespace rescp::auto_rescp {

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
