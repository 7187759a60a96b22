// How a row clock is saved and loaded, which is also how its ledger takes another shape.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "rescp/limits.hpp"
#include "tables/row_clock.hpp"

namespace rescp::tables {
namespace {

// Room for leads to grow within their ranges, which one mistyped row must not make huge.
constexpr int most_spare_ticks = 4096;

}  // namespace

void RowClock::PendingList::describe(Archive& archive) {
  archive.any_numbers("steps", steps);
  archive.any_numbers("ranges", ranges);
  archive.any_numbers("issue_times", issue_times);
  archive.any_numbers("log_leads", log_leads);
  archive.any_numbers("spreads", spreads);
  archive.require([&] {
    const std::size_t count = steps.size();
    const auto is_tick = [](std::int64_t tick) {
      return tick >= -limits::lead && tick < std::int64_t{1} << 60;
    };
    return ranges.size() == count && issue_times.size() == count && log_leads.size() == count &&
           spreads.size() == count && std::all_of(issue_times.begin(), issue_times.end(), is_tick);
  });
}

void RowClock::describe_shape(Archive& archive) {
  archive("timeline", timeline_);
  archive("lead_ranges", ranges_);
  archive("lead_curve", curve_);
  archive.any_numbers("seasons", seasons_);
  archive("rows_per_cutoff", rows_per_cutoff_);
  archive("pooled", pooled_);
  archive("pending_ticks", pending_ticks_);
  archive("learning_lag", learning_lag_);
  archive.count("issued", issued_);
  archive.list("tallies", tallies_.size(), [&](std::size_t i) {
    tallies_[i].describe(archive);
    archive.require([&] { return tallies_[i].is_sound(); });
  });
  archive.require([&] { return rows_per_cutoff_ > 0 && rows_per_cutoff_ <= limits::lead; });
}

std::string RowClock::save() {
  std::string bytes;
  RecordWriter records(bytes);
  records.numbers<double>("levels", request_.model.options.levels);
  Archive archive = Archive::save(records);
  describe_shape(archive);
  PendingList list;
  records.group("ledger", [&] { list = save_ledger(records); });
  archive("pending", list);
  return bytes;
}

RowClock::RowClock(const Request& request, std::string_view saved)
    : request_(request), timeline_(request.calendar, 1, 1) {
  GroupReader records(saved);
  Archive archive = Archive::load(records);
  std::vector<double> levels;
  archive.any_numbers("levels", levels);
  archive.require([&] { return !levels.empty() && levels.size() <= limits::levels; });
  tallies_.resize(levels.size());
  describe_shape(archive);
  PendingList list;
  archive("pending", list);
  const Sources ranges = Sources::same(ranges_.size());
  make_ledger(list.steps.size() + 2 * static_cast<std::size_t>(rows_per_cutoff_));
  load_ledger(records.group("ledger"), list, {ranges, ranges, level_sources(levels)});
}

Sources RowClock::level_sources(const std::vector<double>& stored) const {
  Sources sources{stored.size(), {}};
  for (const double level : request_.model.options.levels) {
    const auto found = std::find(stored.begin(), stored.end(), level);
    sources.of.push_back(found == stored.end() ? Sources::none : found - stored.begin());
  }
  return sources;
}

void RowClock::make_ledger(std::size_t slots) {
  // The horizon of a job without cutoffs may have grown.
  if (!request_.has_cutoffs && ranges_[0].last < request_.horizon)
    ranges_.set_only(request_.horizon.value_or(1));
  Options options = request_.model.options;
  options.horizons.clear();
  for (std::size_t i = 0; i < ranges_.size(); ++i) {
    options.horizons.push_back(ranges_[i].last);
  }
  options.seasons = seasons_;
  options.pool = 1;
  options.max_delay = 0;
  Layout layout(options);
  const LeadRanges::Range& longest = ranges_[ranges_.size() - 1];
  const int usual = static_cast<int>(std::min<std::int64_t>(timeline_.reach(), longest.last));
  if (pending_ticks_ <= static_cast<std::uint32_t>(std::min(longest.last, most_spare_ticks))) {
    pending_ticks_ = std::max(usual, std::min(longest.limit, most_spare_ticks)) + 1;
  }
  pooled_ |= static_cast<std::uint8_t>(ranges_.pool_leads());
  layout.slots = slots;
  layout.pooled = pooled_ != 0;
  const int ranges = static_cast<int>(ranges_.size());
  layout.range_errors = layout.pooled ? (rows_per_cutoff_ + ranges - 1) / ranges : 0;
  layout.pending_ticks = pending_ticks_;
  layout.learning_lag = learning_lag_;

  ledger_ = std::make_unique<Ledger>(request_.model.method, std::move(layout));
  Archive measure = Archive::measure();
  describe_ledger(measure, {});
  check_memory(measure.memory_bytes());
  Archive allocate = Archive::allocate();
  describe_ledger(allocate, {});
  places_by_lead_.clear();
  phases_ = Phases(request_.calendar, timeline_.step(), seasons_);
  pending_.assign(slots, {});
  free_slots_.resize(slots);
  std::iota(free_slots_.rbegin(), free_slots_.rend(), 0);
}

void RowClock::describe_ledger(Archive& archive, const std::vector<Target>& pending) {
  std::vector<std::uint32_t> slots;
  slots.reserve(pending.size());
  for (const Target& one : pending) slots.push_back(static_cast<std::uint32_t>(one.slot));
  archive.group("pending", [&] { ledger_->describe_pending(archive, Rows(std::move(slots))); });
  ledger_->describe_learned(archive, pending);
}

RowClock::PendingList RowClock::save_ledger(RecordWriter& records) {
  std::vector<Target> targets;
  for (const Timeline::Entry& entry : timeline_.upcoming()) {
    const std::ptrdiff_t first = std::ssize(targets);
    for (auto slot = entry.newest_slot; slot != Timeline::no_slot;
         slot = pending_[slot].older_slot) {
      targets.push_back(target(slot, entry.step));
    }
    std::reverse(targets.begin() + first, targets.end());
  }
  PendingList list;
  for (const Target& one : targets) {
    const Pending& pending = pending_[one.slot];
    list.steps.push_back(one.step);
    list.ranges.push_back(pending.range);
    list.issue_times.push_back(pending.issue_time);
    list.log_leads.push_back(pending.log_lead);
    list.spreads.push_back(pending.spread);
  }
  Archive archive = Archive::save(records);
  describe_ledger(archive, targets);
  return list;
}

// A listed forecast whose step is not upcoming is left out.
void RowClock::load_ledger(const GroupReader& records, const PendingList& list,
                           const Reshape& reshape) {
  Archive archive = Archive::load(records, &reshape);
  const std::span<Timeline::Entry> upcoming = timeline_.upcoming();
  for (Timeline::Entry& entry : upcoming) entry.newest_slot = Timeline::no_slot;
  free_slots_.erase(free_slots_.end() - std::ssize(list.steps), free_slots_.end());
  std::vector<std::uint32_t> oldest_first(list.steps.size());
  std::iota(oldest_first.begin(), oldest_first.end(), 0);
  std::stable_sort(oldest_first.begin(), oldest_first.end(),
                   [&](auto a, auto b) { return list.issue_times[a] < list.issue_times[b]; });
  std::vector<Target> targets(list.steps.size());
  for (const std::uint32_t slot : oldest_first) {
    archive.require([&] { return list.ranges[slot] < ranges_.size(); });
    const std::int64_t step = list.steps[slot];
    const auto entry = std::partition_point(upcoming.begin(), upcoming.end(),
                                            [&](const auto& one) { return one.step < step; });
    const bool is_upcoming = entry != upcoming.end() && entry->step == step;
    if (!is_upcoming) free_slots_.push_back(slot);
    pending_[slot] = {is_upcoming ? std::exchange(entry->newest_slot, slot) : Timeline::no_slot,
                      list.ranges[slot], list.issue_times[slot], list.log_leads[slot],
                      list.spreads[slot]};
    targets[slot] = target(slot, is_upcoming ? step : list.issue_times[slot]);
  }
  describe_ledger(archive, targets);

  std::vector<Tally> tallies;
  tallies.reserve(reshape.levels.of.size());
  for (const std::size_t level : reshape.levels.of)
    tallies.push_back(level == Sources::none ? Tally() : tallies_[level]);
  tallies_ = std::move(tallies);
}

void RowClock::reshape(const LeadRanges::Change& change, std::size_t slots,
                       bool cycles_last_as_long) {
  std::string bytes;
  RecordWriter records(bytes);
  PendingList list = save_ledger(records);
  for (std::uint32_t& range : list.ranges)
    range = static_cast<std::uint32_t>(change.successors[range]);
  make_ledger(slots);
  load_ledger(
      GroupReader(bytes), list,
      {change.sources, change.sources, Sources::same(tallies_.size()), cycles_last_as_long});
}

}  // namespace rescp::tables
