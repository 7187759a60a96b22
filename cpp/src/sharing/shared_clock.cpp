#include "sharing/shared_clock.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <variant>

#include "drivers/threads.hpp"
#include "engine/settings.hpp"
#include "parts/harmonics.hpp"

namespace rescp::sharing {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
constexpr std::size_t runs_of_series = 32;        // which threads take in turn
constexpr std::uint64_t cost_of_a_cell = 10'000;  // in the units of parallel_for

double steering_rate_of(const MethodOptions& method) {
  const auto* own = std::get_if<AutoResCP>(&method);
  if (own == nullptr)
    refuse(name_of(method), " cannot learn across series; use AutoResCP, or leave out share");
  return own->gamma;
}

}  // namespace

SharedClock::SharedClock(const MethodOptions& method, const Options& options, int threads)
    : layout_(options),
      threads_(threads),
      fleet_(layout_, steering_rate_of(method)),
      period_(options.seasons.empty()
                  ? 1
                  : *std::min_element(options.seasons.begin(), options.seasons.end())),
      slot_width_(1 + (options.band ? 1 : 0) + 2 * layout_.levels()),
      ring_(layout_.longest_lead() + options.max_delay),
      samples_per_step_(static_cast<std::size_t>(
          std::clamp(tuning::pending_samples / layout_.longest_lead(), tuning::least_step_samples,
                     tuning::most_step_samples))),
      warm_levels_(ring_),
      kept_counts_(ring_),
      kept_(ring_ * samples_per_step_),
      kept_features_(kept_.size() * fleet_.features().size()) {
  Archive measure = Archive::measure();
  describe_fleet(measure);
  check_memory(fleet_bytes_ = measure.memory_bytes() + sizeof(SharedClock));
  Archive allocate = Archive::allocate();
  describe_fleet(allocate);
  fleet_.write(rule_);
  workspaces_.assign(runs_of_series, {std::vector<float>(fleet_.features().size()),
                                      std::vector<Interval>(layout_.levels()),
                                      std::vector<Query>(layout_.horizons.size())});
}

// A horizon has one slot fewer than in the layout, whose spare serves `explain`.
std::size_t SharedClock::slot(const Layout::Horizon& horizon, std::int64_t step) const {
  const auto index = static_cast<std::size_t>(&horizon - layout_.horizons.data());
  return slot_width_ *
         (horizon.first_slot - index + static_cast<std::size_t>(step) % (horizon.slots - 1));
}

std::size_t SharedClock::in_ring(std::int64_t step) const {
  return place_in_cycle(step, static_cast<int>(ring_));
}

std::uint64_t SharedClock::series_bytes() const {
  const std::size_t horizons = layout_.horizons.size();
  return sizeof(Member) + period_ * sizeof(Traits::Phase) +
         layout_.options.n_features * (sizeof(Standardiser) + sizeof(double)) +
         (layout_.slots - horizons) * slot_width_ * sizeof(Short) +
         ring_ * (sizeof(double) + sizeof(std::int32_t)) + layout_.options.max_delay +
         horizons * (sizeof(std::uint32_t) + layout_.levels() * sizeof(ShortTally));
}

void SharedClock::add(std::uint64_t key, std::span<const double> y, const Forecasts& forecasts) {
  const Options& options = layout_.options;
  const std::size_t horizons = layout_.horizons.size();
  Member member{Traits(period_, options.n_features), key, {time_, time_ - 1 - std::ssize(y)}};
  member.slots.assign((layout_.slots - horizons) * slot_width_, no_short);
  member.origins.resize(ring_);
  member.phases.resize(ring_);
  for (std::int64_t step = time_ - options.max_delay; step < time_ + layout_.longest_lead();
       ++step) {
    member.phases[in_ring(step)] = static_cast<std::int32_t>(place_in_cycle(step, period_));
  }
  member.known.assign(options.max_delay, 1);
  member.covariates.assign(options.n_features, not_a_number);
  member.issued.resize(horizons);
  member.tallies.resize(horizons * layout_.levels());
  const Bounds none;
  const Clock::Cells cells{forecasts, none, 0, horizons};
  std::vector<Query> due;
  for (std::int64_t row = 0; row < std::ssize(y); ++row) {
    if (std::isnan(y[row])) continue;
    const std::int64_t step = member.counts.newest_step = time_ - std::ssize(y) + row;
    due.clear();
    for (const Layout::Horizon& horizon : layout_.horizons) {
      const Query query = query_at(cells, row * horizons + horizon.column, horizon.lead, step);
      if (!std::isnan(query.forecast)) due.push_back(query);
    }
    member.traits.learn_actual(layout_.meant(y[row]),
                               forecasts.phase.empty() ? step : forecasts.phase[row * horizons]);
    member.traits.learn_errors(layout_.meant(y[row]), due);
    if (!due.empty()) member.traits.learn_covariates(due.front().x);
  }
  members_.push_back(std::move(member));
}

void SharedClock::remove(std::size_t series) {
  members_.erase(members_.begin() + static_cast<std::ptrdiff_t>(series));
  for (Kept& kept : kept_) {
    if (kept.series == series) kept.is_pending = 0;
    if (kept.series > series) --kept.series;
  }
}

void SharedClock::for_each_series(const auto& work) {
  const std::size_t count = members_.size();
  const std::size_t runs = std::min(count, runs_of_series);
  parallel_for(runs, threads_, cost_of_a_cell * layout_.horizons.size() * count / runs_of_series,
               [&](std::size_t run) {
                 for (std::size_t series = run * count / runs; series < (run + 1) * count / runs;
                      ++series)
                   work(series, workspaces_[run]);
               });
}

Query SharedClock::query_at(const Clock::Cells& cells, std::size_t cell, int lead,
                            std::int64_t step) const {
  const Forecasts& forecasts = cells.forecasts;
  const double* x = forecasts.x.data() + cell * layout_.covariates();
  return {forecasts.values[cell], lead, forecasts.phase.empty() ? step : forecasts.phase[cell],
          layout_.options.band ? x[layout_.options.n_features] : not_a_number, x};
}

// Calls `visit(horizon, cell, step)` for the cells of a series that are due at this tick.
void SharedClock::for_each_due(const Clock::Cells& cells, std::size_t series, std::int64_t time,
                               std::int64_t tick, const auto& visit) const {
  for (const Layout::Horizon& horizon : layout_.horizons) {
    if (tick + horizon.lead < 1) continue;
    const std::size_t row = tick + horizon.lead - 1;
    if (row >= cells.rows) break;
    visit(horizon, series * layout_.horizons.size() + row * cells.stride + horizon.column,
          time + horizon.lead - 1);
  }
}

Interval SharedClock::interval(const Short* slot, double origin, std::size_t level) const {
  const Short* bounds = slot + slot_width_ - 2 * (layout_.levels() - level);
  const auto restored = [&](Short offset, double outwards) {
    if (offset == shortened(-origin, outwards)) return 0.0;
    const double value = origin + lengthened(offset);
    return std::clamp(layout_.grid ? layout_.grid.nearest(value) : value, layout_.open.lower,
                      layout_.open.upper);
  };
  return {restored(bounds[0], -1), restored(bounds[1], 1)};
}

void SharedClock::issue_as_of(std::int64_t time, const Clock::Cells& cells, std::int64_t tick) {
  warm_levels_[in_ring(time)] = rule_.warm_level;
  if (cells.distributions != nullptr) begin_distributions(cells.distributions->series);
  for_each_series(
      [&](std::size_t series, Workspace& room) { issue_series(series, time, cells, tick, room); });
  keep_samples(time, cells, tick);
}

void SharedClock::issue_series(std::size_t series, std::int64_t time, const Clock::Cells& cells,
                               std::int64_t tick, Workspace& room) {
  Member& member = members_[series];
  const std::size_t levels = layout_.levels();
  // The smallest forecast is the origin, so that a wild one spoils no other's digits.
  double origin = not_a_number;
  for_each_due(cells, series, time, tick,
               [&](const Layout::Horizon&, std::size_t cell, std::int64_t) {
                 const double forecast = cells.forecasts.values[cell];
                 if (std::isnan(origin) || std::abs(forecast) < std::abs(origin)) origin = forecast;
               });
  // Longer leads that this tick has issued before, and that the array does not reach, keep theirs.
  double& kept_origin = member.origins[in_ring(time)];
  for (const Layout::Horizon& horizon : layout_.horizons) {
    const bool is_beyond =
        tick + horizon.lead > 0 && static_cast<std::size_t>(tick + horizon.lead - 1) >= cells.rows;
    if (is_beyond && member.slots[slot(horizon, time + horizon.lead - 1)] != no_short)
      origin = kept_origin;
  }
  kept_origin = origin;

  const Clock::Distributions* wanted = cells.distributions;
  bool is_shortest = true;
  for_each_due(cells, series, time, tick,
               [&](const Layout::Horizon& horizon, std::size_t cell, std::int64_t step) {
                 Short* const held = &member.slots[slot(horizon, step)];
                 const Query query = query_at(cells, cell, horizon.lead, step);
                 const bool is_given = !std::isnan(query.forecast);
                 member.issued[horizon.column] +=
                     (is_given ? 1 : 0) - (held[0] != no_short ? 1 : 0);
                 held[0] = is_given ? shortened(query.forecast - origin) : no_short;
                 Loan loan;
                 if (is_given) {
                   if (layout_.options.band) held[1] = shortened(query.band);
                   member.phases[in_ring(step)] =
                       static_cast<std::int32_t>(place_in_cycle(query.phase, period_));
                   if (std::exchange(is_shortest, false))
                     std::copy_n(query.x, member.covariates.size(), member.covariates.begin());
                   const Situation situation =
                       fleet_.features().write(member.traits, query, room.features.data());
                   const Estimate estimate = rule_.estimate(situation, room.features.data());
                   rule_.write_intervals(layout_, situation, estimate, room.intervals.data());
                   if (wanted != nullptr) loan = {rule_, situation, estimate};
                 }
                 Short* bounds = held + slot_width_ - 2 * levels;
                 for (std::size_t level = 0; level < levels; ++level) {
                   Interval returned{not_a_number, not_a_number};
                   if (is_given) {
                     *bounds++ = shortened(room.intervals[level].lower - origin, -1);
                     *bounds++ = shortened(room.intervals[level].upper - origin, 1);
                     room.intervals[level] = returned = interval(held, origin, level);
                   }
                   if (cells.bounds.lower.empty()) continue;
                   cells.bounds.lower[cell * levels + level] = returned.lower;
                   cells.bounds.upper[cell * levels + level] = returned.upper;
                 }
                 if (wanted == nullptr || !is_given) return;
                 const std::size_t position = &horizon - layout_.horizons.data();
                 write_margin(*wanted, cell, query.forecast, loan, room.intervals.data(),
                              wanted->series != nullptr ? wanted->series[series].margins[position]
                                                        : room.margin);
               });
}

void SharedClock::keep_samples(std::int64_t time, const Clock::Cells& cells, std::int64_t tick) {
  double given = 0;
  for (std::size_t series = 0; series < members_.size(); ++series) {
    for_each_due(cells, series, time, tick,
                 [&](const Layout::Horizon&, std::size_t cell, std::int64_t) {
                   given += std::isnan(cells.forecasts.values[cell]) ? 0 : 1;
                 });
  }
  // This call replaces any earlier one of its tick, whose samples are the last of their steps.
  for_each_due(
      cells, 0, time, tick, [&](const Layout::Horizon& horizon, std::size_t, std::int64_t step) {
        std::uint32_t& count = kept_counts_[in_ring(step)];
        while (count > 0 &&
               kept_[in_ring(step) * samples_per_step_ + count - 1].situation.lead == horizon.lead)
          --count;
      });
  if (given == 0) return;
  if (time != last_issue_time_)
    issue_gap_ = last_issue_time_ == never
                     ? 1
                     : std::min<std::int64_t>(time - last_issue_time_, layout_.longest_lead());
  last_issue_time_ = time;
  journal_.issue(time, members_.size());
  // Each step gets about given / gap forecasts in all.
  const double share =
      tuning::step_sample_fill * static_cast<double>(samples_per_step_ * issue_gap_) / given;
  const std::size_t width = fleet_.features().size();
  for (std::size_t series = 0; series < members_.size(); ++series) {
    const Member& member = members_[series];
    for_each_due(cells, series, time, tick,
                 [&](const Layout::Horizon& horizon, std::size_t cell, std::int64_t step) {
                   if (sampling_draw(member.key, step, horizon.lead) >= share ||
                       std::isnan(cells.forecasts.values[cell]))
                     return;
                   std::uint32_t& count = kept_counts_[in_ring(step)];
                   if (count == samples_per_step_) return;
                   const std::size_t place = in_ring(step) * samples_per_step_ + count++;
                   const Query query = query_at(cells, cell, horizon.lead, step);
                   kept_[place] = {fleet_.features().write(member.traits, query,
                                                           &kept_features_[place * width]),
                                   static_cast<std::uint32_t>(series), 1};
                 });
  }
}

// A panel that has seen nothing can still issue the cells that were due before the array's first
// row. Later, only those that are pending have an interval.
void SharedClock::catch_up(const Clock::Cells& cells) {
  if (time_ == 0 && last_issue_time_ == never) {
    for (std::int64_t tick = 1 - layout_.longest_lead(); tick < 0; ++tick)
      issue_as_of(tick, cells, tick);
    return;
  }
  const std::size_t levels = layout_.levels();
  for (std::size_t series = 0;
       series < members_.size() && (cells.distributions != nullptr || !cells.bounds.lower.empty());
       ++series) {
    const Member& member = members_[series];
    for (std::int64_t tick = 1 - layout_.longest_lead(); tick < 0; ++tick) {
      for_each_due(
          cells, series, time_ + tick, tick,
          [&](const Layout::Horizon& horizon, std::size_t cell, std::int64_t step) {
            const Short* held = &member.slots[slot(horizon, step)];
            const bool is_open =
                time_ + tick < member.counts.start && !std::isnan(cells.forecasts.values[cell]);
            if (is_open && cells.distributions != nullptr)
              cells.distributions->report_open(cell, cells.forecasts.values[cell], layout_);
            for (std::size_t level = 0; level < levels && !cells.bounds.lower.empty(); ++level) {
              Interval found = is_open ? layout_.open : Interval{not_a_number, not_a_number};
              if (held[0] != no_short)
                found = interval(held, member.origins[in_ring(time_ + tick)], level);
              cells.bounds.lower[cell * levels + level] = found.lower;
              cells.bounds.upper[cell * levels + level] = found.upper;
            }
          });
    }
  }
}

void SharedClock::observe_series(Member& member, std::int64_t step, double y, Workspace& room) {
  const std::size_t levels = layout_.levels();
  std::size_t count = 0;
  for (const Layout::Horizon& horizon : layout_.horizons) {
    const Short* held = &member.slots[slot(horizon, step)];
    if (held[0] == no_short) continue;
    const std::size_t issued_at = in_ring(step - horizon.lead + 1);
    const double origin = member.origins[issued_at];
    room.due[count++] = {origin + lengthened(held[0]), horizon.lead, member.phases[in_ring(step)],
                         layout_.options.band ? lengthened(held[1]) : not_a_number, nullptr};
    for (std::size_t level = 0; level < levels; ++level) {
      member.tallies[horizon.column * levels + level].count(
          interval(held, origin, level), y,
          layout_.options.levels[level] <= warm_levels_[issued_at]);
    }
  }
  if (step > member.counts.newest_step) member.traits.learn_actual(y, member.phases[in_ring(step)]);
  member.counts.newest_step = std::max(member.counts.newest_step, step);
  member.traits.learn_errors(y, std::span(room.due).first(count));
}

void SharedClock::observe(std::int64_t step, std::span<const double> y) {
  for_each_series([&](std::size_t series, Workspace& room) {
    if (!std::isnan(y[series]))
      observe_series(members_[series], step, layout_.meant(y[series]), room);
  });
  note_scores(step, y);
  const double before = fleet_.samples();
  std::vector<Interval>& issued = workspaces_[0].intervals;
  for (std::size_t i = 0; i < kept_counts_[in_ring(step)]; ++i) {
    const std::size_t place = in_ring(step) * samples_per_step_ + i;
    Kept& kept = kept_[place];
    if (kept.is_pending == 0 || std::isnan(y[kept.series])) continue;
    kept.is_pending = 0;
    const Member& member = members_[kept.series];
    const std::int64_t issue_time = step - kept.situation.lead + 1;
    const Short* held = &member.slots[slot(*layout_.find(kept.situation.lead), step)];
    for (std::size_t level = 0; level < issued.size(); ++level)
      issued[level] = interval(held, member.origins[in_ring(issue_time)], level);
    fleet_.learn({kept.situation, &kept_features_[place * fleet_.features().size()],
                  fold_of(member.key, issue_time), layout_.meant(y[kept.series]), issued.data(),
                  warm_levels_[in_ring(issue_time)]});
  }
  if (fleet_.samples() == before) return;
  fleet_.end_step();
  fleet_.write(rule_);
}

void SharedClock::update(std::span<const double> y) {
  observe(time_, y);
  // The step that can no longer be backfilled gives its slots to the furthest that is now in reach.
  const std::int64_t expired = time_ - layout_.options.max_delay;
  for_each_series([&](std::size_t series, Workspace&) {
    Member& member = members_[series];
    const bool is_known = !std::isnan(y[series]);
    member.counts.missing += is_known ? 0 : 1;
    if (!member.known.empty()) member.known[time_ % member.known.size()] = is_known ? 1 : 0;
    member.traits.learn_covariates(member.covariates.data());
    std::fill(member.covariates.begin(), member.covariates.end(), not_a_number);
    // Until a forecast names its phase, that step has the one after the step before.
    member.phases[in_ring(expired)] = (member.phases[in_ring(expired - 1)] + 1) % period_;
    for (const Layout::Horizon& horizon : layout_.horizons) {
      if (expired >= 0) member.slots[slot(horizon, expired)] = no_short;
    }
  });
  kept_counts_[in_ring(expired)] = expired >= 0 ? 0 : kept_counts_[in_ring(expired)];
  ++time_;
}

void SharedClock::check_backfill(std::size_t series, std::int64_t step, double y) const {
  const Member& member = members_[series];
  check_late_actual(step, y, {time_, 0, member.counts.start, layout_.options.max_delay},
                    member.known);
}

void SharedClock::backfill(std::int64_t step, std::span<const double> y) {
  for (std::size_t series = 0; series < members_.size(); ++series) {
    if (std::isnan(y[series])) continue;
    Member& member = members_[series];
    member.known[step % member.known.size()] = 1;
    --member.counts.missing;
  }
  observe(step, y);
}

bool SharedClock::is_out_of_step(std::size_t series) const {
  const Member& member = members_[series];
  const Layout::Horizon& first = layout_.horizons.front();
  return are_out_of_step(first, member.issued[first.column],
                         member.tallies[first.column * layout_.levels()].scored,
                         time_ - member.counts.start - member.counts.missing);
}

std::vector<std::int64_t> SharedClock::missing() const {
  std::vector<std::int64_t> counts(members_.size());
  std::ranges::transform(members_, counts.begin(),
                         [](const Member& one) { return one.counts.missing; });
  return counts;
}

std::vector<std::int64_t> SharedClock::steps_since_actual() const {
  std::vector<std::int64_t> counts(members_.size());
  std::ranges::transform(members_, counts.begin(),
                         [&](const Member& one) { return time_ - 1 - one.counts.newest_step; });
  return counts;
}

std::vector<Stats> SharedClock::stats() const {
  std::vector<Stats> stats;
  for (const Member& member : members_) {
    for (std::size_t i = 0; i < member.tallies.size(); ++i) {
      stats.push_back(member.tallies[i].whole().report(member.issued[i / layout_.levels()]));
    }
  }
  return stats;
}

}  // namespace rescp::sharing
