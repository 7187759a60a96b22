#include "tables/opening.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <queue>

#include "rescp/limits.hpp"

namespace rescp::tables {
namespace {

// Weekends and nights stretch a lead by two fifths or more; the odd missing row does not.
constexpr double stretch_of_closures = 1.4;
constexpr std::size_t gaps_to_show_step = 3;

std::vector<double> gaps_between(std::span<const Time> unordered) {
  std::vector<Time> times(unordered.begin(), unordered.end());
  std::sort(times.begin(), times.end());
  std::vector<double> gaps;
  for (std::size_t i = 1; i < times.size(); ++i) {
    if (times[i] > times[i - 1]) gaps.push_back(elapsed(times[i - 1], times[i]));
  }
  return gaps;
}

// Calls `visit(first row, places)` after each cutoff's rows have been placed.
void walk(Timeline& timeline, const Schedule& rows, const auto& visit) {
  std::vector<std::size_t> places;
  for (std::size_t first = 0; first < rows.size(); first += places.size()) {
    timeline.advance(rows.cutoff[first], [](const Timeline::Entry&) {});
    timeline.place(rows.cutoff[first], rows.time.subspan(first, rows.end_of_cutoff(first) - first),
                   places);
    visit(first, places);
  }
}

// One cutoff may have a mistyped row.
std::int64_t second_largest(std::vector<std::int64_t> values) {
  std::sort(values.begin(), values.end(), std::greater());
  return values[std::min<std::size_t>(values.size() - 1, 1)];
}

// How many steps ahead the rows look: by the clock, unless closures lengthen that.
std::int64_t find_reach(const Calendar& calendar, double step, const Schedule& rows) {
  Timeline counted(calendar, 0x1p62, 0);  // a step so long that no gap is filled
  const Timeline clock(calendar, step, 0);
  std::int64_t by_rows = 1;
  std::vector<std::int64_t> by_clock;
  Time frontier = no_time;
  std::size_t known = 0;
  bool leaves_holes = false;  // which later cutoffs fill, as with the leads 1, 6 and 24
  walk(counted, rows, [&](std::size_t first, const std::vector<std::size_t>& places) {
    const auto times = rows.time.subspan(first, places.size());
    by_rows = std::max(by_rows, counted.lead(places.back()));
    by_clock.push_back(clock.steps_in(elapsed(rows.cutoff[first], times.back())));
    known += times.end() - std::upper_bound(times.begin(), times.end(), frontier);
    leaves_holes |= counted.upcoming().back().step >= static_cast<std::int64_t>(known);
    frontier = std::max(frontier, times.back());
  });
  const std::int64_t longest = second_largest(by_clock);
  const bool closes = !leaves_holes && static_cast<double>(longest) >=
                                           stretch_of_closures * static_cast<double>(by_rows);
  return closes ? by_rows : longest;
}

}  // namespace

std::optional<std::size_t> opening_rows(const Request& request, const Schedule& schedule) {
  const auto warmup = static_cast<std::size_t>(request.warmup);
  if (!request.has_cutoffs) {
    const std::size_t rows = warmup + request.horizon.value_or(1);
    return rows <= schedule.size() ? std::optional(rows) : std::nullopt;
  }
  std::priority_queue<Time> earliest;
  for (std::size_t row = 0; row < schedule.size(); ++row) {
    if (earliest.size() == warmup && earliest.top() <= schedule.cutoff[row]) {
      return schedule.end_of_cutoff(row);
    }
    earliest.push(schedule.time[row]);
    if (earliest.size() > warmup) earliest.pop();
  }
  return std::nullopt;
}

Opening::Opening(const Request& request, const Schedule& rows, std::span<const Time> earlier) {
  const Calendar& calendar = request.calendar;
  std::vector<double> gaps = gaps_between(rows.time);
  if (gaps.size() < gaps_to_show_step) {
    const auto more = gaps_between(earlier.last(std::min(earlier.size(), 4 * gaps_to_show_step)));
    gaps.insert(gaps.end(), more.begin(), more.end());
  }
  const double step =
      calendar.step_of(gaps.empty() ? std::max(elapsed(rows.cutoff.back(), rows.time.back()), 1.0)
                                    : lower_median(gaps));
  if (!request.has_cutoffs) {
    leads = {request.horizon.value_or(1)};
    timeline = Timeline(calendar, step, leads[0]);
    timeline.fix_horizon(rows.time);
    return;
  }
  timeline = Timeline(calendar, step,
                      request.horizon ? *request.horizon : find_reach(calendar, step, rows));

  Timeline trial = timeline;
  std::vector<std::int64_t> spacings;
  std::vector<std::size_t> counts;
  std::int64_t before = 0;
  walk(trial, rows, [&](std::size_t first, const std::vector<std::size_t>& places) {
    if (first > 0 && trial.now() > before) spacings.push_back(trial.now() - before);
    before = trial.now();
    counts.push_back(places.size());
    for (const std::size_t place : places) {
      leads.push_back(static_cast<int>(
          std::min<std::int64_t>({trial.lead(place), trial.reach(), limits::lead})));
    }
  });
  std::sort(leads.begin(), leads.end());
  leads.erase(std::unique(leads.begin(), leads.end()), leads.end());
  if (!spacings.empty())
    spacing = static_cast<int>(std::min<std::int64_t>(lower_median(spacings), limits::lead));
  rows_per_cutoff = static_cast<int>(lower_median(counts));
}

std::vector<int> seasons_at(const Request& request, const std::vector<int>& before, double old_step,
                            double step) {
  if (!request.seasons) return request.calendar.usual_seasons(step);
  std::vector<int> seasons;
  for (const int period : before) {
    const double steps = std::round(period * old_step / step);
    const bool is_new = std::find(seasons.begin(), seasons.end(), steps) == seasons.end();
    if (is_new && steps > 1 && steps <= limits::period) seasons.push_back(static_cast<int>(steps));
  }
  return seasons;
}

void find_leads(const Request& request, const Schedule& schedule, std::span<std::int64_t> leads) {
  if (schedule.size() == 0) return;
  const std::size_t rows = opening_rows(request, schedule).value_or(schedule.size());
  Timeline timeline = Opening(request, schedule.first(rows)).timeline;
  walk(timeline, schedule, [&](std::size_t first, const std::vector<std::size_t>& places) {
    if (const auto step = timeline.new_step_at(places.front())) timeline.change_step(*step, true);
    for (const std::size_t place : places) leads[first++] = timeline.lead(place);
  });
}

}  // namespace rescp::tables
