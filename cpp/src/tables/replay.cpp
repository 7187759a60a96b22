#include "tables/replay.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "rescp/limits.hpp"
#include "tables/distributions.hpp"
#include "tables/row_clock.hpp"
#include "tables/tuning.hpp"

namespace rescp::tables {
namespace {

constexpr std::size_t rows_between_reports = 8192;

std::int64_t longest_lead(const Request& request, RowClock& clock) {
  return request.has_cutoffs ? clock.timeline().reach() : clock.ranges()[0].last;
}

// Every run plays this many steps again, so a series with many leads gets fewer.
std::int64_t max_delay(const Request& request, RowClock& clock) {
  if (request.max_delay) return *request.max_delay;
  return std::max(static_cast<std::int64_t>(tuning::delay_leads) * longest_lead(request, clock),
                  static_cast<std::int64_t>(tuning::delay_rows) / clock.rows_per_cutoff());
}

void write_bounds(const Results& results, std::size_t row, std::span<const Interval> intervals) {
  const std::size_t rows = results.notes.size();
  for (std::size_t level = 0; level < intervals.size(); ++level) {
    results.bounds[2 * level * rows + row] = intervals[level].lower;
    results.bounds[(2 * level + 1) * rows + row] = intervals[level].upper;
  }
}

void write_open_bounds(const Request& request, const SeriesRows& rows, const Results& results) {
  const Layout layout(request.model.options);
  const std::vector<Interval> open(layout.levels(), layout.open);
  for (std::size_t i = 0; i < rows.forecast.size(); ++i) {
    if (!std::isnan(rows.forecast[i])) write_bounds(results, rows.numbers[i], open);
  }
}

// The forecaster could not know more than the model, so its error has had longer to grow: at worst
// like a random walk's, with the root of the distance.
void write_widened(const Results& results, std::size_t row, RowClock& clock, const Target& target) {
  const Layout& layout = clock.ledger().layout();
  const double factor =
      std::sqrt(1 + static_cast<double>(clock.steps_since_actual()) / target.lead);
  std::vector<Interval> intervals(target.intervals, target.intervals + layout.levels());
  layout.nest(intervals.data(), target.warm_level, [&](double bound, double outwards) {
    const double grown = target.forecast + factor * (bound - target.forecast);
    return outwards * grown > outwards * bound ? grown : bound;
  });
  write_bounds(results, row, intervals);
}

void write_details(const Results& results, std::size_t row, RowClock& clock, const Target& target) {
  const auto [bias, scale] = clock.ledger().method().expected(target);
  const std::array<double, static_cast<std::size_t>(Detail::count)> details{
      static_cast<double>(target.lead),
      static_cast<double>(clock.ledger().errors_seen(target.learner)),
      static_cast<double>(std::max<std::int64_t>(clock.steps_since_actual(), 0)), bias, scale};
  for (std::size_t i = 0; i < details.size(); ++i)
    results.details[i * results.notes.size() + row] = details[i];
}

Note note_on(const Request& request, RowClock& clock, Time newest_actual) {
  const std::int64_t waited = clock.steps_since_actual();
  if (waited <= 0) return Note::none;
  if (request.has_cutoffs) {
    const auto usual =
        static_cast<std::int64_t>(tuning::stalled_cutoffs) * clock.ranges().spacing();
    return waited > std::max(usual, clock.timeline().reach()) ? Note::stalled : Note::none;
  }
  return clock.timeline().last_passed() > newest_actual ? Note::widened : Note::none;
}

}  // namespace

Outcome replay(const Request& request, const SeriesRows& rows, const Settled& settled, bool settles,
               const Results& results, const Progress& progress) {
  const std::size_t first = rows.count_through(settled.cutoff);
  const Schedule schedule = rows.schedule(first);
  Actuals actuals(rows.time, rows.y, rows.count_through(no_time), rows.is_fresh);
  Outcome outcome;
  std::optional<RowClock> started;
  std::optional<SeriesDistributions> distributions;
  if (results.distributions != nullptr) {
    distributions.emplace(request, rows, actuals, *results.distributions, settled.model,
                          settled.cutoff);
  }
  std::size_t opening = 0;
  if (!settled.model.empty()) {
    started.emplace(request, settled.model);
  } else if (const auto count = opening_rows(request, schedule)) {
    opening = *count;
    started.emplace(request, Opening(request, schedule.first(opening)), schedule.size());
  } else {
    write_open_bounds(request, rows, results);
    if (distributions) distributions->issue_open();
    progress(rows.time.size());
    return outcome;
  }
  RowClock& clock = *started;

  // A forecast whose time is within `max_delay` may have a cutoff that is a lead older still.
  outcome.max_delay = max_delay(request, clock);
  const auto unsettled = static_cast<std::size_t>(outcome.max_delay + longest_lead(request, clock));
  const auto newest = [&](std::size_t back) {
    return actuals.newest(back, static_cast<double>(unsettled) * clock.timeline().step(),
                          outcome.max_delay);
  };
  outcome.newest_actual = newest(0);
  const std::size_t settle_after = settles ? rows.count_through(newest(unsettled)) : 0;

  const std::size_t levels = request.model.options.levels.size();
  const std::size_t covariates = request.model.options.n_features;
  std::size_t reported = 0;
  for (std::size_t row = first; row < rows.time.size();) {
    const std::size_t end = first + schedule.end_of_cutoff(row - first);
    const Time cutoff = rows.cutoff[row];
    const Target* target =
        clock
            .issue(cutoff, std::span(rows.time).subspan(row, end - row), &rows.forecast[row],
                   rows.x.data() + row * covariates, actuals)
            .data();
    const Note note = note_on(request, clock, outcome.newest_actual);
    const auto [first_row, first_target] = std::pair(row, target);
    for (; row < end; ++row) {
      if (std::isnan(rows.forecast[row])) continue;
      const std::size_t number = rows.numbers[row];
      write_bounds(results, number, {target->intervals, levels});
      if (note == Note::widened) write_widened(results, number, clock, *target);
      if (note != Note::none) results.notes[number] = note;
      if (!results.details.empty()) write_details(results, number, clock, *target);
      ++target;
    }
    if (distributions)
      distributions->issue(first_row, end, clock.ledger(), first_target, results.bounds);
    if (row == settle_after && row >= first + opening) {
      outcome.model = clock.save();
      if (distributions) distributions->save(outcome.model);
      outcome.cutoff = cutoff;
      const auto upcoming = clock.timeline().upcoming();
      outcome.awaited_from = std::min(cutoff + 1, upcoming.front().time);
    }
    if (row - reported >= rows_between_reports) progress(row - std::exchange(reported, row));
  }
  progress(rows.time.size() - reported);

  outcome.step = clock.timeline().step();
  outcome.seasons = clock.seasons();
  outcome.longest_lead = longest_lead(request, clock);
  for (std::size_t level = 0; level < levels; ++level) outcome.stats.push_back(clock.stats(level));
  return outcome;
}

}  // namespace rescp::tables
