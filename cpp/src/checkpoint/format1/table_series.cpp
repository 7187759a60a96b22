// A series of a job that release 0.1 saved. Its blocks of leads become ranges, its pending
// forecasts stay pending, and so do those whose actuals were late.
#include <algorithm>
#include <cmath>

#include "checkpoint/container.hpp"
#include "engine/clock.hpp"
#include "tables/row_clock.hpp"

namespace rescp::tables {

RowClock::RowClock(const Request& request, const ReleasedSeries& released) : request_(request) {
  CheckpointReader reader(released.checkpoint, CheckpointKind::model);
  const auto [method, options] = reader.configuration();
  const GroupReader records = reader.records().group("series");
  const auto clock = Clock::make(method, options);
  clock->load(records);  // which checks them
  const Layout& layout = clock->layout();

  Archive archive = Archive::load(records);
  std::vector<std::int64_t> awaited;
  std::vector<int> leads;
  PendingList list;
  archive.any_numbers("awaited_steps", awaited);
  archive.group("pending", [&] {
    archive.any_numbers("lead", leads);
    archive.any_numbers("step", list.steps);
  });
  std::vector<Timeline::Entry> upcoming;
  for (std::size_t i = 0; i < released.times.size(); ++i) {
    const std::int64_t step = released.first_step + static_cast<std::int64_t>(i);
    if (step >= clock->time() || std::binary_search(awaited.begin(), awaited.end(), step)) {
      upcoming.push_back({released.times[i], step});
    }
  }
  timeline_ =
      Timeline(request.calendar, request.calendar.step_of(released.step), layout.longest_lead());
  timeline_.resume(clock->time(), upcoming);
  timeline_.fix_horizon(released.times);

  Sources horizons{layout.horizons.size(), {}};
  ranges_ = LeadRanges(options.pool.value_or(1), request.pool);
  for (std::size_t i = 0; i < layout.horizons.size(); ++i) {
    const Layout::Horizon& horizon = layout.horizons[i];
    if (horizon.learner == ranges_.size())
      ranges_.add_block(horizon.lead, layout.learner_leads[horizon.learner]);
    horizons.of.resize(ranges_.size());
    horizons.of.back() = i;
  }
  seasons_ = options.seasons;
  rows_per_cutoff_ = static_cast<int>(layout.horizons.size());
  pooled_ = static_cast<std::uint8_t>(layout.pooled);
  pending_ticks_ = static_cast<std::uint32_t>(layout.pending_ticks);
  learning_lag_ = static_cast<std::uint32_t>(layout.learning_lag);
  tallies_.resize(layout.levels());
  for (std::size_t i = 0; i < clock->tallies().size(); ++i)
    tallies_[i % layout.levels()].add(clock->tallies()[i]);
  const std::vector<Stats> stats = clock->stats();
  for (std::size_t i = 0; i < stats.size(); i += layout.levels()) issued_ += stats[i].issued;

  for (std::size_t i = 0; i < leads.size(); ++i) {
    list.ranges.push_back(static_cast<std::uint32_t>(layout.find(leads[i])->learner));
    list.issue_times.push_back(list.steps[i] - leads[i] + 1);
    list.log_leads.push_back(std::log(leads[i]));
    list.spreads.push_back(1);
    // The newest cutoff could still be revised. Its rows are played again.
    if (request.has_cutoffs && list.issue_times.back() == clock->time()) {
      list.steps[i] = Ledger::no_step;
      --issued_;
    }
  }
  make_ledger(list.steps.size() + 1);
  load_ledger(records, list,
              {Sources::same(layout.learners()), horizons, level_sources(options.levels)});
}

}  // namespace rescp::tables
