#include "tables/row_clock.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "rescp/limits.hpp"

namespace rescp::tables {

RowClock::RowClock(const Request& request, const Opening& opening, std::size_t rows)
    : request_(request),
      timeline_(opening.timeline),
      ranges_(opening.spacing, request.pool),
      seasons_(request.seasons.value_or(request.calendar.usual_seasons(timeline_.step()))),
      rows_per_cutoff_(opening.rows_per_cutoff),
      learning_lag_(opening.leads.back() - opening.leads.front()),
      tallies_(request.model.options.levels.size()) {
  ranges_.admit(opening.leads);
  const std::size_t cutoffs_pending = opening.leads.back() / opening.spacing + 1;
  make_ledger(std::min(rows_per_cutoff_ * cutoffs_pending, rows));
}

std::span<const Target> RowClock::issue(Time cutoff, std::span<const Time> times,
                                        const double* forecasts, const double* x,
                                        Actuals& actuals) {
  const bool has_cutoffs = request_.has_cutoffs;
  const int horizon = request_.horizon.value_or(1);
  if (!has_cutoffs) cutoff = timeline_.cutoff_for(times[0], horizon);
  timeline_.advance(cutoff, [&](const Timeline::Entry& entry) {
    if (const double y = actuals.at(entry.time); !std::isnan(y)) learn(entry, y);
    release(entry);
  });
  if (has_cutoffs) {
    timeline_.place(cutoff, times, places_);
    curve_.refit();
  } else {
    places_.assign(1, timeline_.append(times[0]));
  }
  if (const auto step = timeline_.new_step_at(places_.front())) change_step(*step);
  make_room(forecasts);

  const Layout& layout = ledger_->layout();
  targets_.clear();
  for (std::size_t row = 0; row < times.size(); ++row) {
    if (std::isnan(forecasts[row])) continue;
    Timeline::Entry& entry = timeline_[places_[row]];
    const int lead = leads_[targets_.size()];
    const std::uint32_t slot = free_slots_.back();
    free_slots_.pop_back();
    Pending& pending = pending_[slot];
    pending = {std::exchange(entry.newest_slot, slot), 0, entry.step - lead + 1, 0, 1};
    if (has_cutoffs) {
      const Place& place = place_of(lead);
      pending.range = place.range;
      pending.log_lead = place.log_lead;
      pending.spread = std::exp(curve_.exponent() * place.log_over_pivot);
    }
    ledger_->hold(layout.horizons[pending.range], slot, entry.step,
                  phases_.of(entry.time, entry.step), forecasts[row],
                  x + row * layout.covariates());
    targets_.push_back(target(slot, entry.step));
  }
  issued_ += std::ssize(targets_);
  if (!targets_.empty()) ledger_->predict(targets_);
  return targets_;
}

// Finds the leads of the forecasts that are given, and sees that each has a learner and a slot.
void RowClock::make_room(const double* forecasts) {
  leads_.clear();
  const std::int64_t least = request_.has_cutoffs ? 1 : request_.horizon.value_or(1);
  for (std::size_t row = 0; row < places_.size(); ++row) {
    if (std::isnan(forecasts[row])) continue;
    leads_.push_back(static_cast<int>(
        std::clamp<std::int64_t>(timeline_.lead(places_[row]), least, limits::lead)));
  }
  const auto has_range = [&](int lead) { return place_of(lead).range != Timeline::no_slot; };
  const bool fits = !request_.has_cutoffs || std::all_of(leads_.begin(), leads_.end(), has_range);
  const bool has_slots = leads_.size() <= free_slots_.size();
  if (fits && has_slots) return;
  reshape(fits ? LeadRanges::Change::none(ranges_.size()) : ranges_.admit(leads_),
          has_slots ? pending_.size() : 2 * pending_.size() + leads_.size());
}

const RowClock::Place& RowClock::place_of(int lead) {
  if (std::ssize(places_by_lead_) <= lead) places_by_lead_.resize(lead + 1);
  Place& place = places_by_lead_[lead];
  if (place.range != Timeline::no_slot) return place;
  if (const auto found = ranges_.find(lead)) {
    const LeadRanges::Range& range = ranges_[*found];
    const double log_lead = std::log(lead);
    place = {static_cast<std::uint32_t>(*found), range.place_of(lead), log_lead,
             log_lead - std::log(range.pivot)};
  }
  return place;
}

Target RowClock::target(std::uint32_t slot, std::int64_t step) {
  const Pending& pending = pending_[slot];
  Target target = ledger_->target(ledger_->layout().horizons[pending.range], slot);
  // Times that were forecast later may have come before this one, and moved its step on.
  target.step = step;
  target.lead =
      static_cast<int>(std::clamp<std::int64_t>(step - pending.issue_time + 1, 1, limits::lead));
  target.spread = pending.spread;
  target.per_spread = 1 / pending.spread;
  if (pooled_ != 0) target.place_in_range = place_of(target.lead).in_range;
  return target;
}

void RowClock::learn(const Timeline::Entry& entry, double y) {
  const Layout& layout = ledger_->layout();
  y = layout.meant(y);
  targets_.clear();
  for (auto slot = entry.newest_slot; slot != Timeline::no_slot; slot = pending_[slot].older_slot) {
    const Target& due = targets_.emplace_back(target(slot, entry.step));
    if (request_.has_cutoffs) curve_.learn(pending_[slot].log_lead, y - due.forecast);
    for (std::size_t level = 0; level < layout.levels(); ++level) {
      if (std::isnan(due.intervals[level].lower)) continue;  // it is newer than the forecast
      tallies_[level].count(due.intervals[level], y, due.is_warm(layout.options.levels[level]));
    }
  }
  ledger_->learn(entry.step, y, targets_);
}

void RowClock::release(const Timeline::Entry& entry) {
  for (auto slot = entry.newest_slot; slot != Timeline::no_slot; slot = pending_[slot].older_slot) {
    free_slots_.push_back(slot);
  }
}

// Leads and seasons keep their length in time.
void RowClock::change_step(double step) {
  const double ratio = timeline_.step() / step;
  const std::vector<int> seasons = seasons_at(request_, seasons_, timeline_.step(), step);
  const bool cycles_last_as_long =
      !seasons.empty() && !seasons_.empty() && std::abs(seasons[0] - seasons_[0] * ratio) < 0.5;
  seasons_ = seasons;
  timeline_.change_step(step, request_.has_cutoffs);
  curve_.rescale(ratio);
  auto change = LeadRanges::Change::none(1);
  if (request_.has_cutoffs) {
    change = ranges_.rescale(ratio);
    rows_per_cutoff_ = static_cast<int>(places_.size());
  } else {
    ranges_.set_only(static_cast<int>(timeline_.horizon_in_steps(request_.horizon.value_or(1))));
  }
  reshape(change, pending_.size(), cycles_last_as_long);
  for (const Timeline::Entry& entry : timeline_.upcoming()) {
    for (auto slot = entry.newest_slot; slot != Timeline::no_slot;
         slot = pending_[slot].older_slot) {
      ledger_->slot(slot).phase = phases_.of(entry.time, entry.step);
      pending_[slot].log_lead += std::log(ratio);
    }
  }
}

}  // namespace rescp::tables
