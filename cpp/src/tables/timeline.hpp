// Numbers the times that a series' forecasts are for, and so gives each forecast its lead. Nothing
// here reads an actual or a forecast, and no row changes what was decided at an earlier cutoff.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "checkpoint/archive.hpp"
#include "tables/rows.hpp"

namespace rescp::tables {

class Timeline {
 public:
  static constexpr std::uint32_t no_slot = static_cast<std::uint32_t>(-1);
  // A time that has been forecast, and that no cutoff has passed yet.
  struct Entry {
    Time time;
    std::int64_t step;
    std::uint32_t newest_slot = no_slot;  // of its pending forecasts, for the clock
  };

  Timeline() = default;
  // `reach` is the longest lead that the series is known to have.
  Timeline(const Calendar& calendar, double step, std::int64_t reach);

  // Calls `pass(entry)` for each time up to the cutoff, in order.
  void advance(Time cutoff, const auto& pass) {
    for (; first_ < entries_.size() && entries_[first_].time <= cutoff; ++first_) {
      pass(entries_[first_]);
      now_ = std::max(now_, entries_[first_].step + 1);
      ++steps_since_closure_;
    }
  }

  // After `advance`, takes the ascending times of a cutoff's rows, and writes their entries'
  // places.
  void place(Time cutoff, std::span<const Time> times, std::vector<std::size_t>& places);
  // For a table without cutoffs, whose rows are its steps. Returns the entry's place.
  std::size_t append(Time time);
  // The newest time whose actual the next row of such a table may use: `horizon` rows before it,
  // and never a shorter time than that many steps were at the start.
  [[nodiscard]] Time cutoff_for(Time time, std::size_t horizon) const;

  // That rule holds only for a series whose first rows, at these times, keep to its step.
  void fix_horizon(std::span<const Time> times);
  // How many steps such a horizon is now.
  [[nodiscard]] std::int64_t horizon_in_steps(int horizon) const {
    return std::max<std::int64_t>(horizon, steps_in(horizon * horizon_step_));
  }

  // The new step, if the times around this entry all keep to another than the present one.
  [[nodiscard]] std::optional<double> new_step_at(std::size_t place) const;
  // `fills` says whether a gap between times may hold steps.
  void change_step(double step, bool fills);

  Entry& operator[](std::size_t place) { return entries_[place]; }
  [[nodiscard]] std::span<Entry> upcoming() { return std::span(entries_).subspan(first_); }
  // The step of the next actual.
  [[nodiscard]] std::int64_t now() const { return now_; }
  [[nodiscard]] std::int64_t lead(std::size_t place) const {
    return entries_[place].step - now_ + 1;
  }
  [[nodiscard]] Time last_passed() const {
    return first_ > 0 ? entries_[first_ - 1].time : no_time;
  }
  [[nodiscard]] double step() const { return step_; }
  [[nodiscard]] std::int64_t reach() const { return reach_; }
  // How many steps it takes to cover a span of time.
  [[nodiscard]] std::int64_t steps_in(double span) const;

  // For a series that an earlier release has played.
  void resume(std::int64_t now, std::vector<Entry> upcoming);
  void describe(Archive& archive);

 private:
  struct Gap {
    std::size_t place;  // of the entry after it
    std::int64_t missing_steps;
  };

  std::size_t insert(Time cutoff, Time time, std::size_t from);
  void fill_gaps(std::size_t furthest);
  void push_back_from(std::size_t place);
  [[nodiscard]] bool never_closes() const;
  void forget_passed();

  const Calendar* calendar_ = nullptr;
  double step_ = 1;
  std::int64_t reach_ = 1;
  std::int64_t last_furthest_ = 0;  // the longest lead of the cutoff before
  std::int64_t now_ = 0;
  std::int64_t steps_since_closure_ = 0;
  std::vector<Entry> entries_;  // a few that have passed, and from `first_` the upcoming
  std::size_t first_ = 0;
  std::vector<Gap> gaps_;  // of the call in progress

  // Without cutoffs: the opening's step if its rows kept to one, and else 0.
  double horizon_step_ = 0;
  std::int64_t newest_short_step_ = -1;  // the latest that came sooner than that
};

}  // namespace rescp::tables
