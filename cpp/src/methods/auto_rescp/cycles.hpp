#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "checkpoint/archive.hpp"
#include "parts/harmonics.hpp"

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

}  // namespace rescp::auto_rescp
