#include "tables/calendar.hpp"

#include <chrono>
#include <cmath>

namespace rescp::tables {
namespace {

constexpr Time week = 7 * day;
constexpr Time first_monday = 4 * day;  // 5 January 1970
constexpr double mean_month = 2'629'746e9;
constexpr Time most_steps_a_day = 1440;  // the phases of a finer cycle each see too few errors
constexpr double longest_step = 0x1p62;

// How many calendar months make a step, or 0.
int months_in(double step) {
  const double months = std::round(step / mean_month);
  return std::abs(step - months * mean_month) < 3.0 * day ? static_cast<int>(months) : 0;
}

std::int64_t floor_divide(std::int64_t value, std::int64_t by) {
  return value / by - (value % by < 0 ? 1 : 0);
}

}  // namespace

double Calendar::step_of(double gap) const {
  gap = std::min(gap, longest_step);
  return has_dates && months_in(gap) > 0 ? months_in(gap) * mean_month : gap;
}

std::vector<int> Calendar::usual_seasons(double step) const {
  if (!has_dates) return {};
  const auto whole = static_cast<Time>(step);
  if (whole < day) {
    if (day % whole != 0 || day / whole > most_steps_a_day) return {};
    return {static_cast<int>(day / whole)};
  }
  const int months = months_in(step);
  if (months > 0 && months < 12 && 12 % months == 0) return {12 / months};
  if (whole == day) return {7};
  if (whole == week) return {52};
  return {};
}

Time Calendar::local(Time time) const {
  const auto after = std::upper_bound(offset_starts.begin(), offset_starts.end(), time);
  return after == offset_starts.begin() ? time : time + offsets[after - offset_starts.begin() - 1];
}

Phases::Phases(const Calendar& calendar, double step, std::span<const int> seasons)
    : step_(static_cast<Time>(step)), months_(calendar.has_dates ? months_in(step) : 0) {
  const auto fits_week = [&](int period) { return std::fmod(week, period * step) == 0; };
  const bool is_on_calendar = !calendar.has_dates || months_ > 0 || step_ == week ||
                              std::all_of(seasons.begin(), seasons.end(), fits_week);
  if (is_on_calendar && !seasons.empty()) calendar_ = &calendar;
}

std::int64_t Phases::of(Time time, std::int64_t step) const {
  if (calendar_ == nullptr) return step;
  if (!calendar_->has_dates) return floor_divide(time, step_);
  const Time local = calendar_->local(time);
  if (months_ == 0) return floor_divide(local - first_monday, step_);
  const std::chrono::year_month_day date{
      std::chrono::sys_days(std::chrono::days(floor_divide(local, day)))};
  const int month = static_cast<int>(static_cast<unsigned>(date.month())) - 1;
  return floor_divide(12 * (static_cast<int>(date.year()) - 1970) + month, months_);
}

}  // namespace rescp::tables
