#include "engine/clock.hpp"

#include <algorithm>
#include <cmath>
#include <new>

#include "parts/prefetch.hpp"

namespace rescp {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
constexpr Interval unissued{not_a_number, not_a_number};

}  // namespace

Clock::Clock(const MethodOptions& method, const Options& options)
    : method_options_(method),
      options_(options),
      ledger_(method, Layout(options)),
      known_(options.max_delay),
      issued_(layout_.horizons.size()),
      tallies_(layout_.horizons.size() * layout_.levels()),
      targets_(layout_.horizons.size()),
      target_cells_(layout_.horizons.size()),
      journal_(layout_, has_distributions(method)) {
  Archive archive = Archive::measure();
  describe(archive);
  memory_bytes_ = archive.memory_bytes() + sizeof(Clock);
  check_memory(memory_bytes_);
}

std::unique_ptr<Clock> Clock::make(const MethodOptions& method, const Options& options) {
  auto clock = std::make_unique<Clock>(method, options);
  clock->allocate();
  return clock;
}

void Clock::allocate() {
  Archive archive = Archive::allocate();
  describe(archive);
}

void Clock::save(RecordWriter& records) {
  Archive archive = Archive::save(records);
  archive.reusing_workspace([&] { describe(archive); });
}

void Clock::load(const GroupReader& records) {
  Archive archive = Archive::load(records);
  describe(archive);
}

bool Clock::has_seen_nothing() const {
  return time_ == start_ &&
         std::all_of(issued_.begin(), issued_.end(), [](auto n) { return n == 0; });
}

inline void Clock::report(const Bounds& bounds, std::size_t cell, const Interval* intervals) const {
  if (bounds.lower.empty()) return;
  const std::size_t levels = layout_.levels();
  for (std::size_t level = 0; level < levels; ++level) {
    bounds.lower[cell * levels + level] = intervals[level].lower;
    bounds.upper[cell * levels + level] = intervals[level].upper;
  }
}

void Clock::report_all(const Bounds& bounds, std::size_t cell, Interval interval) const {
  if (bounds.lower.empty()) return;
  const std::size_t levels = layout_.levels();
  std::fill_n(&bounds.lower[cell * levels], levels, interval.lower);
  std::fill_n(&bounds.upper[cell * levels], levels, interval.upper);
}

// Each horizon's slot for the step `first + per_lead (lead - 1)`. They lie far apart.
inline void Clock::prefetch_slots(std::int64_t first, int per_lead) const {
  constexpr std::size_t few_slots = 64;  // which lie in a few lines
  if (layout_.horizons.size() == 1 || layout_.slots <= few_slots) return;
  prefetch(targets_.data(), targets_.size());
  for (const Layout::Horizon& horizon : layout_.horizons) {
    ledger_.prefetch(horizon.slot(first + std::int64_t{per_lead} * (horizon.lead - 1)));
  }
}

void Clock::issue_as_of(std::int64_t time, const Cells& cells, std::int64_t tick) {
  const Forecasts& forecasts = cells.forecasts;
  const std::size_t covariates = layout_.covariates();
  prefetch_slots(time, 1);
  std::size_t count = 0;
  for (const Layout::Horizon& horizon : layout_.horizons) {
    if (tick + horizon.lead < 1) continue;
    const std::size_t row = tick + horizon.lead - 1;
    if (row >= cells.rows) break;
    const std::size_t cell = cells.first + row * cells.stride + horizon.column;
    const std::int64_t step = time + horizon.lead - 1;
    const std::size_t slot = horizon.slot(step);
    const double forecast = forecasts.values[cell];
    if (ledger_.slot(slot).step == step) {
      ledger_.slot(slot) = {};
      --issued_[horizon.column];
      if (std::isnan(forecast)) ledger_.method().withdraw(&horizon - layout_.horizons.data(), step);
    }
    if (std::isnan(forecast)) {
      report_all(cells.bounds, cell, unissued);
      continue;
    }
    ++issued_[horizon.column];
    const std::int64_t phase = forecasts.phase.empty() ? origin_ + step : forecasts.phase[cell];
    target_cells_[count] = cell;
    // In its place, as a copy would wait for these stores to reach the cache.
    new (&targets_[count++]) Target(
        ledger_.hold(horizon, slot, step, phase, forecast, forecasts.x.data() + cell * covariates));
    if (unit_) [[unlikely]]
      hold_rescaled(*unit_, targets_[count - 1]);
  }
  if (count > 0) ledger_.predict({targets_.data(), count});
  for (std::size_t i = 0; i < count; ++i) {
    report(cells.bounds, target_cells_[i], targets_[i].intervals);
    if (unit_) [[unlikely]]
      report_rescaled(*unit_, cells, target_cells_[i]);
  }
  if (cells.distributions != nullptr) {
    issue_margins(time, cells, count);
  } else if (count > 1) {
    journal_.issue(time);
  }
}

// A series that has seen nothing can still issue them, as nothing was known when they were due
// either. Later, only those that are pending have an interval.
void Clock::catch_up(const Cells& cells) {
  if (has_seen_nothing()) {
    for (std::int64_t tick = 1 - layout_.longest_lead(); tick < 0; ++tick) {
      issue_as_of(time_ + tick, cells, tick);
    }
    return;
  }
  for (const Layout::Horizon& horizon : layout_.horizons) {
    const std::size_t rows = std::min<std::size_t>(horizon.lead - 1, cells.rows);
    for (std::size_t row = 0; row < rows; ++row) {
      const std::size_t cell = cells.first + row * cells.stride + horizon.column;
      const std::int64_t step = time_ + static_cast<std::int64_t>(row);
      const std::size_t slot = horizon.slot(step);
      if (ledger_.slot(slot).step == step) {
        report(cells.bounds, cell, ledger_.target(horizon, slot).intervals);
      } else {
        const bool before_start = step - horizon.lead + 1 < start_;
        const bool given = !std::isnan(cells.forecasts.values[cell]);
        report_all(cells.bounds, cell, before_start && given ? layout_.open : unissued);
        if (before_start && given && cells.distributions != nullptr) {
          const double forecast = cells.forecasts.values[cell];
          cells.distributions->report_open(cell, unit_ ? unit_->inner(forecast) : forecast,
                                           layout_);
          if (unit_) report_rescaled_quantiles(*unit_, cells, cell);
        }
      }
      if (unit_) report_rescaled(*unit_, cells, cell);
    }
  }
}

inline void Clock::observe(std::int64_t step, double y) {
  y = unit_ ? observe_rescaled(*unit_, step, y) : layout_.meant(y);
  const std::size_t levels = layout_.levels();
  prefetch_slots(step, 0);
  std::size_t count = 0;
  for (const Layout::Horizon& horizon : layout_.horizons) {
    const std::size_t slot = horizon.slot(step);
    if (ledger_.slot(slot).step != step) continue;
    const Target& due = *new (&targets_[count++]) Target(ledger_.target(horizon, slot));
    for (std::size_t level = 0; level < levels; ++level) {
      tallies_[horizon.column * levels + level].count(due.intervals[level], y,
                                                      due.is_warm(layout_.options.levels[level]));
    }
  }
  if (dependence_) dependence_->observe(step, y);
  ledger_.learn(step, y, {targets_.data(), count});
  journal_.observe(ledger_.method(), y, {targets_.data(), count});
}

void Clock::update(double y) {
  const bool known = !std::isnan(y);
  if (known) {
    observe(time_, y);
  } else {
    ++missing_;
  }
  if (known_.size() > 0) known_[known_index(time_)] = known ? 1 : 0;
  ++time_;
}

void check_late_actual(std::int64_t step, double y, const ClockReading& now,
                       std::span<const std::uint8_t> known) {
  if (step >= now.time) {
    refuse("step ", step, " is in the future: the clock is at ", now.time, "; give it to update");
  }
  if (step < now.origin) refuse("step ", step, " is too old: steps start at ", now.origin);
  if (now.time - step > now.max_delay) {
    refuse("step ", step, " is too old: it is ", now.time - step,
           " steps late and max_delay=", now.max_delay, "; make the model with a larger max_delay");
  }
  if (std::isnan(y)) return;
  if (step < now.origin + now.start) {
    refuse("step ", step, " is too old: the series was added at step ", now.start, "; give NaN");
  }
  if (known[(step - now.origin) % known.size()] != 0) {
    refuse("step ", step, " is already filled; only an actual given as NaN can be backfilled");
  }
}

void Clock::check_backfill(std::int64_t step, double y) const {
  check_late_actual(step, y, {time(), origin_, start_, layout_.options.max_delay}, known_);
}

void Clock::backfill(std::int64_t step, double y) {
  if (std::isnan(y)) return;
  step -= origin_;
  known_[known_index(step)] = 1;
  --missing_;
  observe(step, y);
}

std::vector<Stats> Clock::stats() const {
  std::vector<Stats> stats;
  stats.reserve(tallies_.size());
  for (std::size_t i = 0; i < tallies_.size(); ++i) {
    stats.push_back(tallies_[i].report(issued_[i / layout_.levels()]));
    if (unit_) stats.back().mean_width *= unit_->factor();
  }
  return stats;
}

bool are_out_of_step(const Layout::Horizon& horizon, std::int64_t issued, std::int64_t scored,
                     std::int64_t actuals) {
  constexpr std::int64_t least_evidence = 50;
  // Two series that take turns at random have half of their intervals scored.
  constexpr double least_scored_share = 2.0 / 3;
  const std::int64_t scorable =
      std::min(issued - static_cast<std::int64_t>(horizon.slots), actuals);
  return scorable >= least_evidence &&
         static_cast<double>(scored) < least_scored_share * static_cast<double>(scorable);
}

bool Clock::is_out_of_step() const {
  const Layout::Horizon& first = layout_.horizons.front();
  const auto scored = static_cast<std::int64_t>(tallies_[first.column * layout_.levels()].scored);
  return are_out_of_step(first, issued_[first.column], scored, time_ - start_ - missing_);
}

std::size_t Clock::latest_slot(const Layout::Horizon& horizon) const {
  const Slot* first = &ledger_.slot(horizon.first_slot);
  const auto is_earlier = [](const Slot& a, const Slot& b) { return a.step < b.step; };
  return std::max_element(first, first + horizon.slots, is_earlier) - &ledger_.slot(0);
}

Explanation Clock::explain(int lead) {
  const Layout::Horizon* horizon = layout_.find(lead);
  if (horizon == nullptr) {
    refuse("horizon=", lead, " is not one of this model's; try ", layout_.options.horizons[0]);
  }
  Target now = ledger_.target(*horizon, latest_slot(*horizon));
  const std::int64_t step = time_ + lead - 1;
  // The phase moves on with the step; unsigned, because any integer is a valid phase.
  const auto moved = static_cast<std::uint64_t>(now.phase) + (step - now.step);
  now.phase = now.step == no_step ? origin_ + step : static_cast<std::int64_t>(moved);
  now.step = step;
  now.warm_level = ledger_.warm_level(now.learner);
  const std::vector<double> unknown(layout_.covariates(), not_a_number);
  if (std::isnan(now.forecast)) now.x = unknown.data();
  Explanation explanation = ledger_.method().explain(now);
  for (std::int64_t& past : explanation.steps) {
    past = static_cast<std::int64_t>(static_cast<std::uint64_t>(past) +
                                     origin_);  // may wrap if corrupt
  }
  for (std::optional<double>* size : {&explanation.bias, &explanation.scale}) {
    if (unit_ && *size) **size *= unit_->factor();
  }
  return explanation;
}

}  // namespace rescp
