// What a clock saves. Pending forecasts are listed by lead and step, whichever slots they lie in.
#include <algorithm>
#include <utility>
#include <vector>

#include "engine/clock.hpp"

namespace rescp {

void Clock::describe(Archive& archive) {
  archive("origin", origin_);
  archive.count("time", time_);
  archive.count("start", start_);
  archive.count("missing", missing_);
  archive.require([&] { return origin_ <= 0 && origin_ >= -time_ && start_ <= time_; });
  describe_awaited_steps(archive);
  std::vector<Target> pending;
  archive.group("pending", [&] { pending = describe_pending(archive); });
  archive("issued", issued_);
  archive("tallies", tallies_);
  archive.require([&] {
    return std::all_of(issued_.begin(), issued_.end(), Archive::is_count) &&
           std::all_of(tallies_.begin(), tallies_.end(), [](auto& one) { return one.is_sound(); });
  });
  archive.scratch(targets_);
  archive.scratch(target_cells_);
  ledger_.describe_learned(archive, pending);
  archive.require([&] { return ledger_.newest_step() < time_; });
  describe_dependence(archive);
}

// The past steps whose actuals may still be backfilled.
void Clock::describe_awaited_steps(Archive& archive) {
  archive.scratch(known_);
  std::vector<std::int64_t> steps;
  for (std::int64_t step = oldest_open_step(); archive.saving() && step < time_; ++step) {
    if (known_[known_index(step)] == 0) steps.push_back(step);
  }
  archive.any_numbers("awaited_steps", steps);
  if (!archive.loading()) return;
  std::fill(known_.begin(), known_.end(), 1);
  for (const std::int64_t step : steps) {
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

std::vector<Target> Clock::describe_pending(Archive& archive) {
  std::vector<std::int32_t> leads;
  std::vector<std::int64_t> steps;
  for (const Layout::Horizon& horizon : layout_.horizons) {
    if (!archive.saving()) break;
    const Slot& latest = ledger_.slot(latest_slot(horizon));
    for (const Slot& slot : std::span(&ledger_.slot(horizon.first_slot), horizon.slots)) {
      if (!is_needed(slot, latest)) continue;
      leads.push_back(horizon.lead);
      steps.push_back(slot.step);
    }
  }
  archive.any_numbers("lead", leads);
  archive.any_numbers("step", steps);
  archive.require([&] { return leads.size() == steps.size(); });

  std::vector<std::uint32_t> slots;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const Layout::Horizon* horizon = layout_.find(leads[i]);
    archive.require(
        [&] { return horizon != nullptr && steps[i] >= 0 && steps[i] < time_ + leads[i]; });
    slots.push_back(static_cast<std::uint32_t>(horizon->slot(steps[i])));
    ledger_.slot(slots.back()).step = steps[i];
  }
  const Rows rows(std::move(slots));
  ledger_.describe_pending(archive, rows);

  std::vector<Target> pending;
  pending.reserve(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    pending.push_back(ledger_.target(*layout_.find(leads[i]), rows[i]));
  }
  return pending;
}

}  // namespace rescp
