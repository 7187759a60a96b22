#include "tables/timeline.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "rescp/limits.hpp"

namespace rescp::tables {
namespace {

// So many gaps between times show a new step, if three quarters of them agree on it.
constexpr std::size_t gaps_to_change_step = 12;
// A series that has run for so long with no closure has neither nights nor weekends.
constexpr double time_to_show_closures = 8.0 * day;
constexpr std::int64_t integer_steps_to_show_closures = 24;
// Rows keep to a step if this share of their gaps is about a whole number of steps.
constexpr double regular_share = 0.9;

bool is_about(double gap, double step) { return std::abs(gap - step) <= step_jitter * step; }

}  // namespace

Timeline::Timeline(const Calendar& calendar, double step, std::int64_t reach)
    : calendar_(&calendar), step_(step), reach_(reach) {}

std::int64_t Timeline::steps_in(double span) const {
  if (span <= step_) return 1;
  return static_cast<std::int64_t>(
      std::min<double>(std::ceil(span / step_ - step_jitter), limits::lead));
}

void Timeline::place(Time cutoff, std::span<const Time> times, std::vector<std::size_t>& places) {
  forget_passed();
  if (first_ < entries_.size()) {  // the cutoff may lie among missing steps
    const Entry& next = entries_[first_];
    const std::int64_t ahead = steps_in(elapsed(cutoff, next.time));
    if (ahead < limits::lead) now_ = std::max(now_, next.step - ahead + 1);
  }
  places.clear();
  gaps_.clear();
  for (const Time time : times) {
    places.push_back(insert(cutoff, time, places.empty() ? first_ : places.back() + 1));
  }
  // One mistyped row is no new reach.
  const std::int64_t furthest = lead(places.back());
  reach_ = std::max(reach_, std::min(furthest, std::exchange(last_furthest_, furthest)));
  fill_gaps(places.back());
}

// Returns the place of a time's entry, which is not before `from`.
std::size_t Timeline::insert(Time cutoff, Time time, std::size_t from) {
  std::size_t place = entries_.size();
  if (from < place && entries_[from].time == time) return from;
  if (from < place && time <= entries_.back().time) {
    const auto is_earlier = [&](const Entry& entry) { return entry.time < time; };
    place = std::partition_point(entries_.begin() + from, entries_.end(), is_earlier) -
            entries_.begin();
    if (entries_[place].time == time) return place;
  }
  const Entry before = place > first_ ? entries_[place - 1] : Entry{cutoff, now_ - 1};
  std::int64_t step = before.step + 1;
  std::int64_t missing = steps_in(elapsed(before.time, time)) - 1;
  if (place < entries_.size()) {  // steps that were missing here are counted already
    const std::int64_t counted =
        std::clamp<std::int64_t>(entries_[place].step - step - 1, 0, missing);
    step += counted;
    missing -= counted;
  }
  entries_.insert(entries_.begin() + place, {time, step});
  push_back_from(place);
  if (missing > 0) gaps_.push_back({place, missing});
  return place;
}

void Timeline::push_back_from(std::size_t place) {
  for (auto i = place + 1; i < entries_.size() && entries_[i].step <= entries_[i - 1].step; ++i) {
    entries_[i].step = entries_[i - 1].step + 1;
  }
}

// A gap between times may be missing rows, which are steps, or a closed market, which is not. It
// gets as many steps as keep the cutoff's longest lead within the reach, unless the series has
// shown that it never closes.
void Timeline::fill_gaps(std::size_t furthest) {
  for (const auto [place, missing] : gaps_) {
    const std::int64_t room = std::max<std::int64_t>(reach_ - lead(furthest), 0);
    const bool is_closure = missing > room && !never_closes();
    if (is_closure) steps_since_closure_ = 0;
    const std::int64_t added = is_closure ? room : missing;
    for (std::size_t i = place; added > 0 && i <= furthest; ++i) entries_[i].step += added;
    push_back_from(furthest);
  }
}

bool Timeline::never_closes() const {
  if (!calendar_->has_dates) return steps_since_closure_ > integer_steps_to_show_closures;
  return static_cast<double>(steps_since_closure_) * step_ > time_to_show_closures;
}

std::size_t Timeline::append(Time time) {
  forget_passed();
  const std::int64_t step = entries_.empty() ? now_ : entries_.back().step + 1;
  if (!entries_.empty() &&
      elapsed(entries_.back().time, time) < (1 - step_jitter) * horizon_step_) {
    newest_short_step_ = step;
  }
  entries_.push_back({time, step});
  return entries_.size() - 1;
}

void Timeline::fix_horizon(std::span<const Time> times) {
  double whole_gaps = 0;
  for (std::size_t i = 1; i < times.size(); ++i) {
    const double steps = elapsed(times[i - 1], times[i]) / step_;
    if (std::abs(steps - std::max(std::round(steps), 1.0)) <= step_jitter) whole_gaps += 1;
  }
  if (whole_gaps >= regular_share * static_cast<double>(times.size() - 1)) horizon_step_ = step_;
}

Time Timeline::cutoff_for(Time time, std::size_t horizon) const {
  if (entries_.size() - first_ < horizon) return no_time;
  std::size_t place = entries_.size() - horizon;
  const bool is_short = elapsed(entries_.back().time, time) < (1 - step_jitter) * horizon_step_;
  if (!is_short && newest_short_step_ <= entries_[place].step) return entries_[place].time;
  const double least = static_cast<double>(horizon) * horizon_step_;
  const auto is_old_enough = [&](const Entry& entry) { return elapsed(entry.time, time) >= least; };
  place = std::partition_point(&entries_[first_], &entries_[place] + 1, is_old_enough) -
          entries_.data();
  return place == first_ ? no_time : entries_[place - 1].time;
}

std::optional<double> Timeline::new_step_at(std::size_t place) const {
  const std::size_t last = std::min(place + gaps_to_change_step, entries_.size() - 1);
  if (last < gaps_to_change_step) return std::nullopt;
  const auto gap_before = [&](std::size_t i) {
    return elapsed(entries_[i - 1].time, entries_[i].time);
  };
  for (std::size_t i = 0; i < gaps_to_change_step; ++i) {
    if (is_about(gap_before(last - i), step_)) return std::nullopt;
  }
  std::vector<double> gaps(gaps_to_change_step);
  for (std::size_t i = 0; i < gaps.size(); ++i) gaps[i] = gap_before(last - i);
  const double step = calendar_->step_of(lower_median(gaps));
  const auto agreeing =
      std::count_if(gaps.begin(), gaps.end(), [&](double gap) { return is_about(gap, step); });
  if (4 * agreeing < 3 * std::ssize(gaps)) return std::nullopt;
  return step;
}

void Timeline::change_step(double step, bool fills) {
  const double ratio = step_ / step;
  const auto scaled = [&](std::int64_t steps) {
    return static_cast<std::int64_t>(
        std::clamp<double>(std::round(static_cast<double>(steps) * ratio), 1, limits::lead));
  };
  step_ = step;
  // A gap keeps its length in time, less what of it was a closure.
  std::int64_t old_before = now_ - 1;
  for (std::size_t i = first_; fills && i < entries_.size(); ++i) {
    std::int64_t steps = scaled(entries_[i].step - old_before);
    if (i > 0) steps = std::min(steps, steps_in(elapsed(entries_[i - 1].time, entries_[i].time)));
    old_before = entries_[i].step;
    entries_[i].step = (i == first_ ? now_ - 1 : entries_[i - 1].step) + steps;
  }
  reach_ = last_furthest_ =
      std::min(std::max(scaled(reach_), scaled(reach_ + 1) - 1), lead(entries_.size() - 1));
  steps_since_closure_ = scaled(steps_since_closure_);
}

void Timeline::forget_passed() {
  constexpr std::size_t worth_a_move = 256;
  if (first_ < worth_a_move || 2 * first_ < entries_.size()) return;
  entries_.erase(entries_.begin(), entries_.begin() + (first_ - gaps_to_change_step));
  first_ = gaps_to_change_step;
}

void Timeline::resume(std::int64_t now, std::vector<Entry> upcoming) {
  now_ = now;
  entries_ = std::move(upcoming);
}

void Timeline::describe(Archive& archive) {
  archive("step", step_);
  archive("horizon_step", horizon_step_);
  archive("newest_short_step", newest_short_step_);
  archive.count("reach", reach_);
  archive.count("last_furthest", last_furthest_);
  archive.count("now", now_);
  archive.count("steps_since_closure", steps_since_closure_);
  std::uint64_t passed = std::min(first_, gaps_to_change_step);
  std::vector<Time> times;
  std::vector<std::int64_t> steps;
  for (const Entry& entry : std::span(entries_).subspan(first_ - passed)) {
    times.push_back(entry.time);
    steps.push_back(entry.step);
  }
  archive("passed", passed);
  archive.any_numbers("times", times);
  archive.any_numbers("steps", steps);
  if (!archive.loading()) return;
  const auto is_rising = [](const auto& values) {
    return std::adjacent_find(values.begin(), values.end(), std::greater_equal()) == values.end();
  };
  archive.require([&] {
    return step_ >= 1 && step_ <= 0x1p62 && times.size() == steps.size() &&
           passed <= times.size() && is_rising(times) &&
           std::all_of(steps.begin(), steps.end(), Archive::is_count);
  });
  first_ = passed;
  for (std::size_t i = 0; i < times.size(); ++i) entries_.push_back({times[i], steps[i]});
}

}  // namespace rescp::tables
