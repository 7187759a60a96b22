#include "tables/youth.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "rescp/limits.hpp"
#include "sharing/tuning.hpp"
#include "tables/actuals.hpp"
#include "tables/opening.hpp"

namespace rescp::tables {
namespace {

using sharing::Query;

// Plays a series' rows through its timeline and traits.
class Walker {
 public:
  Walker(const Request& request, const Layout& layout, const SeriesRows& rows,
         const Actuals& actuals, const Opening& opening)
      : request_(request),
        layout_(layout),
        rows_(rows),
        actuals_(actuals.all()),
        timeline_(opening.timeline),
        spacing_(opening.spacing),
        first_(rows.count_through(no_time)),
        seasons_(request.seasons.value_or(request.calendar.usual_seasons(timeline_.step()))) {
    start_cycle();
    traits_ = sharing::Traits(period(), layout.options.n_features);
  }

  // Learns what was known at the cutoff of the rows [first, end), and places them.
  void advance(std::size_t first, std::size_t end) {
    const bool has_cutoffs = request_.has_cutoffs;
    const int horizon = request_.horizon.value_or(1);
    known_through_ =
        has_cutoffs ? rows_.cutoff[first] : timeline_.cutoff_for(rows_.time[first], horizon);
    timeline_.advance(known_through_, [&](const Timeline::Entry& entry) { pass(entry); });
    learn_actuals_through(known_through_);
    if (has_cutoffs) {
      timeline_.place(known_through_, std::span(rows_.time).subspan(first, end - first), places_);
    } else {
      places_.assign(1, timeline_.append(rows_.time[first]));
    }
    if (const auto step = timeline_.new_step_at(places_.front())) {
      seasons_ = seasons_at(request_, seasons_, timeline_.step(), *step);
      timeline_.change_step(*step, has_cutoffs);
      start_cycle();
      traits_.phases.assign(period(), {});
    }
    for (std::size_t row = first; row < end; ++row) {
      Timeline::Entry& entry = timeline_[places_[row - first]];
      const auto lead = std::clamp<std::int64_t>(timeline_.lead(places_[row - first]),
                                                 has_cutoffs ? 1 : horizon, limits::lead);
      const bool is_given = !std::isnan(rows_.forecast[row]);
      const auto slot = static_cast<std::uint32_t>(row - first_);
      issued_.push_back({static_cast<int>(lead),
                         is_given ? std::exchange(entry.newest_slot, slot) : Timeline::no_slot});
      if (is_given) traits_.learn_covariates(covariates(row));
    }
  }

  [[nodiscard]] Query query(std::size_t row, const Timeline::Entry& entry) const {
    return {rows_.forecast[row], issued_[row - first_].lead, phases_.of(entry.time, entry.step),
            layout_.options.band ? covariates(row)[layout_.options.n_features] : std::nan(""),
            covariates(row)};
  }
  [[nodiscard]] Query issued_query(std::size_t row, std::size_t first) {
    return query(row, timeline_[places_[row - first]]);
  }

  [[nodiscard]] double age() const {
    return std::max(static_cast<double>(steps_passed_) / sharing::tuning::youth_steps,
                    static_cast<double>(forecasts_passed_) / sharing::tuning::youth_errors);
  }
  [[nodiscard]] std::int64_t steps_since_actual() const {
    return timeline_.now() - 1 - newest_step_;
  }
  [[nodiscard]] const sharing::Traits& traits() const { return traits_; }
  [[nodiscard]] const Timeline& timeline() const { return timeline_; }
  [[nodiscard]] const std::vector<int>& seasons() const { return seasons_; }
  [[nodiscard]] int spacing() const { return spacing_; }
  [[nodiscard]] Time known_through() const { return known_through_; }
  [[nodiscard]] std::int64_t errors_seen() const { return errors_seen_; }
  [[nodiscard]] std::int64_t steps_passed() const { return steps_passed_; }

 private:
  struct Issued {
    int lead;
    std::uint32_t older_slot;  // the forecast of the same time that was issued before it
  };

  [[nodiscard]] int period() const {
    return seasons_.empty() ? 1 : *std::min_element(seasons_.begin(), seasons_.end());
  }
  [[nodiscard]] const double* covariates(std::size_t row) const {
    return rows_.x.data() + row * layout_.covariates();
  }
  void start_cycle() { phases_ = Phases(request_.calendar, timeline_.step(), seasons_); }

  // Actuals that nobody forecast teach the series' scale too.
  void learn_actuals_through(Time last) {
    const std::size_t end = std::partition_point(actuals_.begin() + next_actual_, actuals_.end(),
                                                 [&](auto& one) { return one.time <= last; }) -
                            actuals_.begin();
    for (; next_actual_ < end; ++next_actual_) {
      const std::int64_t step = timeline_.now() - static_cast<std::int64_t>(end - next_actual_);
      traits_.learn_actual(layout_.meant(actuals_[next_actual_].y),
                           phases_.of(actuals_[next_actual_].time, step));
    }
  }

  void pass(const Timeline::Entry& entry) {
    due_.clear();
    for (auto slot = entry.newest_slot; slot != Timeline::no_slot;
         slot = issued_[slot].older_slot) {
      due_.push_back(query(first_ + slot, entry));
    }
    steps_passed_ += due_.empty() ? 0 : 1;
    forecasts_passed_ += std::ssize(due_);
    if (next_actual_ < actuals_.size() && actuals_[next_actual_].time < entry.time)
      learn_actuals_through(entry.time - 1);
    if (next_actual_ == actuals_.size() || actuals_[next_actual_].time != entry.time) return;
    const double y = layout_.meant(actuals_[next_actual_++].y);
    traits_.learn_actual(y, phases_.of(entry.time, entry.step));
    traits_.learn_errors(y, due_);
    errors_seen_ += std::ssize(due_);
    newest_step_ = entry.step;
  }

  const Request& request_;
  const Layout& layout_;
  const SeriesRows& rows_;
  std::span<const Actuals::Known> actuals_;
  Timeline timeline_;
  int spacing_;
  std::size_t first_;  // of the rows that have a cutoff
  std::vector<int> seasons_;
  Phases phases_;
  sharing::Traits traits_{1, 0};
  std::vector<Issued> issued_;  // [row - first_]
  std::size_t next_actual_ = 0;
  Time known_through_ = no_time;
  std::int64_t newest_step_ = -1;
  std::int64_t steps_passed_ = 0;
  std::int64_t forecasts_passed_ = 0;
  std::int64_t errors_seen_ = 0;
  std::vector<std::size_t> places_;
  std::vector<Query> due_;
};

}  // namespace

Outcome walk_youth(const Request& request, const Layout& layout, const SeriesRows& rows,
                   std::int64_t warmup, const std::function<void(const YoungForecast&)>& visit) {
  const std::size_t first = rows.count_through(no_time);
  const Schedule schedule = rows.schedule(first);
  const Actuals actuals(rows.time, rows.y, first, {});
  const std::size_t opening = opening_rows(request, schedule).value_or(SIZE_MAX);
  std::optional<Walker> walker;
  Outcome outcome;
  std::size_t planned_from = 0;
  for (std::size_t row = first, end = 0; row < rows.time.size(); row = end) {
    end = first + schedule.end_of_cutoff(row - first);
    // A fleet gives finite bounds before the opening is over, so until then the series' shape is
    // inferred afresh from the rows so far: each time they have doubled, and at its end.
    const std::size_t seen = end - first;
    if (planned_from < opening && (seen >= 2 * planned_from || seen == opening)) {
      planned_from = seen;
      const auto history = std::span(rows.time).first(first);
      const auto known =
          std::upper_bound(history.begin(), history.end(), rows.cutoff[row]) - history.begin();
      const Opening shape(request, schedule.first(seen), history.first(known));
      walker.emplace(request, layout, rows, actuals, shape);
      const std::int64_t reach = shape.timeline.reach();
      const std::int64_t delay = default_delay(reach, shape.rows_per_cutoff);
      outcome.newest_actual =
          actuals.newest(0, static_cast<double>(delay + reach) * shape.timeline.step(), delay);
      for (std::size_t past = first; past < row;) {
        const std::size_t past_end = first + schedule.end_of_cutoff(past - first);
        walker->advance(past, past_end);
        past = past_end;
      }
    }
    if (!walker) break;
    walker->advance(row, end);
    if (walker->age() >= 1 && walker->steps_passed() >= warmup) break;

    const Timeline& timeline = walker->timeline();
    const std::int64_t waited = walker->steps_since_actual();
    const Note note = note_on(request, timeline, walker->spacing(), waited, outcome.newest_actual);
    for (std::size_t own = row; own < end; ++own) {
      if (std::isnan(rows.forecast[own])) continue;
      visit({own, walker->traits(), walker->issued_query(own, row), walker->known_through(),
             layout.meant(actuals.find(rows.time[own])), walker->age(), timeline.now(),
             walker->errors_seen(), waited, note});
    }
    outcome.cutoff = rows.cutoff[row];
  }
  if (!walker) return outcome;
  outcome.step = walker->timeline().step();
  outcome.seasons = walker->seasons();
  outcome.longest_lead = walker->timeline().reach();
  return outcome;
}

}  // namespace rescp::tables
