// The scores of some past cutoffs, kept as they came. A tick that asks for no distribution works
// out no margin, and pays only for this. When one is asked for, ranks stand in for the margins.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "distribution/dependence.hpp"
#include "engine/method.hpp"

namespace rescp::distribution {

class ScoreJournal {
 public:
  // With one horizon, or if not `wanted`, it keeps nothing.
  ScoreJournal(const Layout& layout, bool wanted);

  // Takes the issue time of several forecasts. Of many series it follows a few, in turn.
  void issue(std::int64_t time, std::size_t series = 1);
  // Takes an actual with its forecasts, shortest lead first.
  void observe(const Method& method, double y, std::span<const Target> targets) {
    if (count_ > 0) write_scores(method, y, targets);
  }
  // The same for many series: `score_of(series, horizon)` is that of the step's actual, or NaN.
  void observe(const Layout& layout, std::int64_t step, const auto& score_of) {
    for (std::int64_t number = count_ - 1; number >= oldest(); --number) {
      const std::int64_t lead = step - issue_times_[row(number)] + 1;
      if (lead > span_) return;
      const Layout::Horizon* horizon = lead > 0 ? layout.find(static_cast<int>(lead)) : nullptr;
      if (horizon == nullptr) continue;
      const double score = score_of(series_[row(number)], *horizon);
      if (!std::isnan(score)) write(number, horizon - layout.horizons.data(), score);
    }
  }
  // Hands over the cutoffs whose steps are all before `time`, each of them once.
  void teach(Dependence& dependence, std::int64_t time);

  void describe(Archive& archive);

 private:
  void write(std::int64_t number, std::size_t position, double score);
  void write_scores(const Method& method, double y, std::span<const Target> targets);
  [[nodiscard]] std::int64_t oldest() const { return std::max<std::int64_t>(count_ - capacity, 0); }
  [[nodiscard]] std::size_t used() const { return count_ - oldest(); }
  static std::size_t row(std::int64_t number) {
    return static_cast<std::size_t>(number) % capacity;
  }

  static constexpr auto capacity = static_cast<std::int64_t>(tuning::journal_cutoffs);
  std::size_t positions_;
  int span_;
  std::int64_t count_ = 0;            // of the cutoffs so far
  std::int64_t taught_ = 0;           // of those
  Buffer<std::int64_t> issue_times_;  // [row]
  Buffer<std::uint32_t> series_;      // [row]
  Buffer<float> weights_;             // [row]
  Buffer<float> scores_;              // [row][position]
};

}  // namespace rescp::distribution
