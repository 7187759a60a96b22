#include "tables/replay.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "tables/contest.hpp"
#include "tables/distributions.hpp"
#include "tables/row_clock.hpp"

namespace rescp::tables {
namespace {

constexpr std::size_t rows_between_reports = 8192;

std::int64_t longest_lead(const Request& request, RowClock& clock) {
  return request.has_cutoffs ? clock.timeline().reach() : clock.ranges()[0].last;
}

// A series that borrows all its intervals needs no model of its own yet.
bool needs_model(const SeriesRows& rows, const Results& results) {
  if (results.own_shares.empty()) return true;
  for (std::size_t i = 0; i < rows.forecast.size(); ++i) {
    if (!std::isnan(rows.forecast[i]) && results.own_shares[rows.numbers[i]] != 0) return true;
  }
  return false;
}

void write_open_bounds(const Request& request, const SeriesRows& rows, const Results& results) {
  const Layout layout(request.model.options);
  const std::vector<Interval> open(layout.levels(), layout.open);
  for (std::size_t i = 0; i < rows.forecast.size(); ++i) {
    if (!std::isnan(rows.forecast[i]))
      results.write_own(layout, rows.numbers[i], {.intervals = open});
  }
}

}  // namespace

Outcome replay(const Request& request, const SeriesRows& rows, const Settled& settled, bool settles,
               const Results& results, const Progress& progress) {
  const bool only_borrows = settled.model.empty() && !needs_model(rows, results);
  if (only_borrows && results.distributions == nullptr) {
    progress(rows.time.size());
    return {};
  }
  const std::size_t first = rows.count_through(settled.cutoff);
  const Schedule schedule = rows.schedule(first);
  Actuals actuals(rows.time, rows.y, rows.count_through(no_time), rows.is_fresh);
  Outcome outcome;
  std::optional<RowClock> started;
  std::optional<SeriesDistributions> distributions;
  if (results.distributions != nullptr) {
    distributions.emplace(request, rows, actuals, results, settled.model, settled.cutoff);
  }
  std::size_t opening = 0;
  if (!settled.model.empty()) {
    started.emplace(request, settled.model);
  } else if (const auto count = only_borrows ? std::nullopt : opening_rows(request, schedule)) {
    opening = *count;
    started.emplace(request, Opening(request, schedule.first(opening)), schedule.size());
  } else {
    write_open_bounds(request, rows, results);
    if (distributions) distributions->issue_without_model();
    progress(rows.time.size());
    return outcome;
  }
  RowClock& clock = *started;

  // A forecast whose time is within `max_delay` may have a cutoff that is a lead older still.
  outcome.max_delay = request.max_delay.value_or(
      default_delay(longest_lead(request, clock), clock.rows_per_cutoff()));
  const auto unsettled = static_cast<std::size_t>(outcome.max_delay + longest_lead(request, clock));
  const auto newest = [&](std::size_t back) {
    return actuals.newest(back, static_cast<double>(unsettled) * clock.timeline().step(),
                          outcome.max_delay, settled.cutoff);
  };
  outcome.newest_actual = newest(0);
  std::size_t settle_after = settles ? rows.count_through(newest(unsettled)) : 0;
  // A contest is not saved, so nothing settles while it goes on.
  for (std::size_t row = settle_after; row < rows.time.size() && !results.own_shares.empty();
       ++row) {
    if (results.own_shares[rows.numbers[row]] < 0) settle_after = 0;
  }
  Contest contest(clock.ledger().layout());

  const std::size_t levels = request.model.options.levels.size();
  const std::size_t covariates = request.model.options.covariates();
  std::size_t reported = 0;
  for (std::size_t row = first; row < rows.time.size();) {
    const std::size_t end = first + schedule.end_of_cutoff(row - first);
    const Time cutoff = rows.cutoff[row];
    const Target* target =
        clock
            .issue(cutoff, std::span(rows.time).subspan(row, end - row), &rows.forecast[row],
                   rows.x.data() + row * covariates, actuals)
            .data();
    Ledger& ledger = clock.ledger();
    contest.judge(ledger.layout(), clock.timeline().last_passed(), actuals);
    const std::int64_t waited = clock.steps_since_actual();
    const Note note =
        note_on(request, clock.timeline(), clock.ranges().spacing(), waited, outcome.newest_actual);
    if (distributions) distributions->begin_cutoff(row, end);
    for (; row < end; ++row) {
      if (std::isnan(rows.forecast[row])) continue;
      const auto [bias, scale] = results.details.empty() && !distributions
                                     ? Method::Expected()
                                     : ledger.method().expected(*target);
      const Issued issued{target->forecast,
                          1.0 * target->lead,
                          target->warm_level,
                          {target->intervals, levels},
                          note,
                          waited,
                          ledger.errors_seen(target->learner),
                          bias,
                          scale};
      contest.enter(ledger.layout(), results, rows.numbers[row], rows.time[row], issued);
      results.write_own(ledger.layout(), rows.numbers[row], issued);
      if (distributions) distributions->issue(row, ledger, *target, issued);
      ++target;
    }
    if (distributions) distributions->end_cutoff(ledger.layout());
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
