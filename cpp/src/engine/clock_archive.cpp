// What a clock saves. Pending forecasts are listed by lead and step, whichever slots they lie in.
#include <algorithm>
#include <utility>
#include <vector>

#include "engine/clock.hpp"

namespace rescp {
namespace {

// Ample for what a save needs for each pending forecast beyond its values: its target, its lead and
// step, and its row in a dozen lists, each both as a record and as workspace.
constexpr std::size_t listing_bytes = sizeof(Target) + 128;

}  // namespace

void Clock::describe(Archive& archive) {
  archive("origin", origin_);
  archive.count("time", time_);
  archive.count("start", start_);
  archive.count("missing", missing_);
  archive.require([&] { return origin_ <= 0 && origin_ >= -time_ && start_ <= time_; });
  describe_unit(archive);
  describe_awaited_steps(archive);
  Temporary<Target> pending;
  archive.group("pending", [&] { pending = describe_pending(archive); });
  archive("issued", issued_);
  archive("tallies", tallies_);
  archive.require([&] {
    return std::all_of(issued_.begin(), issued_.end(), Archive::is_count) &&
           std::all_of(tallies_.begin(), tallies_.end(), [](auto& one) { return one.is_sound(); });
  });
  archive.scratch(targets_);
  archive.scratch(target_cells_);
  ledger_.describe_learned(archive, pending.items());
  archive.require([&] { return ledger_.newest_step() < time_; });
  describe_dependence(archive);
}

// The past steps whose actuals may still be backfilled.
void Clock::describe_awaited_steps(Archive& archive) {
  archive.scratch(known_);
  auto steps = archive.temporary<std::int64_t>(archive.saving() ? known_.size() : 0);
  std::size_t count = 0;
  for (std::int64_t step = oldest_open_step(); archive.saving() && step < time_; ++step) {
    if (known_[known_index(step)] == 0) steps[count++] = step;
  }
  steps.keep(count);
  archive.allow_growth(known_.size() * sizeof(std::int64_t));
  archive.any_numbers("awaited_steps", steps);
  if (!archive.loading()) return;
  std::fill(known_.begin(), known_.end(), 1);
  for (const std::int64_t step : steps.items()) {
    archive.require([&] { return step >= oldest_open_step() && step < time_; });
    known_[known_index(step)] = 0;
  }
}

// Whether an actual can still come for it, or `explain` would read it.
bool Clock::is_needed(const Slot& slot, const Slot& latest) const {
  if (slot.step == no_step) return false;
  return &slot == &latest || slot.step >= time_ ||
         (slot.step >= oldest_open_step() && known_[known_index(slot.step)] == 0);
}

void Clock::for_each_needed(const auto& visit) const {
  for (const Layout::Horizon& horizon : layout_.horizons) {
    const Slot& latest = ledger_.slot(latest_slot(horizon));
    for (const Slot& slot : std::span(&ledger_.slot(horizon.first_slot), horizon.slots)) {
      if (is_needed(slot, latest)) visit(horizon.lead, slot.step);
    }
  }
}

Temporary<Target> Clock::describe_pending(Archive& archive) {
  std::size_t count = 0;
  if (archive.saving()) for_each_needed([&](int, std::int64_t) { ++count; });
  auto leads = archive.temporary<std::int32_t>(count);
  auto steps = archive.temporary<std::int64_t>(count);
  if (archive.saving()) {
    std::size_t i = 0;
    for_each_needed([&](int lead, std::int64_t step) {
      leads[i] = lead;
      steps[i++] = step;
    });
  }
  archive.allow_growth(layout_.slots * listing_bytes);
  archive.any_numbers("lead", leads);
  archive.any_numbers("step", steps);
  archive.require([&] { return leads.size() == steps.size(); });

  auto slots = archive.temporary<std::uint32_t>(steps.size());
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const Layout::Horizon* horizon = layout_.find(leads[i]);
    archive.require(
        [&] { return horizon != nullptr && steps[i] >= 0 && steps[i] < time_ + leads[i]; });
    slots[i] = static_cast<std::uint32_t>(horizon->slot(steps[i]));
    if (archive.loading()) ledger_.slot(slots[i]).step = steps[i];
  }
  const Rows rows(std::move(slots));
  ledger_.describe_pending(archive, rows);

  auto pending = archive.temporary<Target>(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    pending[i] = ledger_.target(*layout_.find(leads[i]), rows[i]);
  }
  return pending;
}

}  // namespace rescp
