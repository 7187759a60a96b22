// What a shared panel saves.
#include <algorithm>
#include <span>

#include "sharing/shared_clock.hpp"

namespace rescp::sharing {

void Moves::describe(Archive& archive) {
  archive("count", count);
  archive("mean", mean);
  archive("size", size);
  archive("last", last);
}

void Traits::Phase::describe(Archive& archive) {
  archive("actual", actual);
  archive("mean_actual", mean_actual);
  archive("change_size", change_size);
  archive("error", error);
  archive("error_size", error_size);
  archive("actuals", actuals);
  archive("errors", errors);
}

void Means::describe(Archive& archive) {
  archive("count", count);
  archive("last", last);
  archive("lowest", lowest);
  archive("level", level);
  archive("size", size);
  archive("zero_share", zero_share);
  archive("tie_share", tie_share);
  archive("zeros_in_a_row", zeros_in_a_row);
  archive("changes", changes);
  archive("bends", bends);
  archive("seasonal_changes", seasonal_changes);
  archive("change_root", change_root);
  archive("errors", errors);
  archive("error_sizes", error_sizes);
  archive("error_root", error_root);
  archive("surprise_share", surprise_share);
  archive("newest_error", newest_error);
  archive("offset", offset);
  archive("offset_noise", offset_noise);
  archive("log_lead", log_lead);
  archive("forecast_size", forecast_size);
  archive("band_count", band_count);
  archive("band", band);
  archive("error_in_bands", error_in_bands);
}

void ShortTally::describe(Archive& archive) {
  archive("scored", scored);
  archive("warming_up", warming_up);
  archive("covered", covered);
  archive("finite", finite);
  archive("recently_scored", recently_scored);
  archive("recently_covered", recently_covered);
  archive("total_width", total_width);
}

void Member::Counts::describe(Archive& archive) {
  archive("start", start);
  archive("newest_step", newest_step);
  archive("missing", missing);
}

void SharedClock::Kept::describe(Archive& archive) {
  archive("centre", situation.centre);
  archive("unit", situation.unit);
  archive("over_usual", situation.over_usual);
  archive("soundness", situation.soundness);
  archive("lead", situation.lead);
  archive("kind", reinterpret_cast<std::uint8_t&>(situation.kind));
  archive("has_floor_at_zero", situation.has_floor_at_zero);
  archive("series", series);
  archive("is_pending", is_pending);
}

void SharedClock::describe_fleet(Archive& archive) {
  const auto [scale_features, bias_features] = fleet_.describe(archive);
  journal_.describe(archive);
  archive("dependence", dependence_);
  archive("warm_levels", warm_levels_);
  archive("sample_counts", kept_counts_);
  auto used = archive.temporary<std::uint32_t>(archive.transfers() ? kept_.size() : 0);
  std::size_t count = 0;
  for (std::size_t step = 0; archive.transfers() && step < ring_; ++step) {
    archive.require([&] { return kept_counts_[step] <= samples_per_step_; });
    for (std::size_t i = 0; i < kept_counts_[step]; ++i)
      used[count++] = static_cast<std::uint32_t>(step * samples_per_step_ + i);
  }
  used.keep(count);
  const Rows rows(std::move(used));
  archive.table("samples", kept_, rows);
  archive.require([&] {
    return std::all_of(kept_.begin(), kept_.end(), [&](const Kept& kept) {
      return kept.is_pending == 0 ||
             (kept.series < members_.size() && layout_.find(kept.situation.lead) != nullptr &&
              static_cast<std::size_t>(kept.situation.kind) < kinds);
    });
  });
  archive.scratch(kept_features_);
  const Features& features = fleet_.features();
  scale_features.table(archive, "sample_scale_features", kept_features_, rows, features.size());
  bias_features.table(archive, "sample_bias_features", kept_features_, rows, features.size(),
                      features.bias_offset());
}

void SharedClock::describe(Archive& archive) {
  archive.count("time", time_);
  archive("last_issue_time", last_issue_time_);
  archive.count("issue_gap", issue_gap_);
  archive.require([&] {
    return last_issue_time_ <= time_ && last_issue_time_ >= never &&
           issue_gap_ <= layout_.longest_lead();
  });
  archive.group("fleet", [&] { describe_fleet(archive); });
  if (archive.loading()) fleet_.write(rule_);

  // One table for all series, so that a name is stored once.
  const auto table = [&](const char* name, const auto& items_of) {
    if (members_.empty()) return;
    using Item = typename decltype(items_of(members_[0]))::value_type;
    const std::size_t each = items_of(members_[0]).size();
    const std::size_t count = each * members_.size();
    archive.reusing_workspace([&] {
      auto all = archive.temporary<Item>(count + 1);  // even an empty table has a first item
      for (std::size_t i = 0; i < members_.size(); ++i)
        std::ranges::copy(items_of(members_[i]), &all[i * each]);
      archive.table_from(name, all[0], Rows::first(count));
      for (std::size_t i = 0; archive.loading() && i < members_.size(); ++i)
        std::copy_n(&all[i * each], each, items_of(members_[i]).begin());
    });
  };
  table("counts", [](Member& one) { return std::span(&one.counts, 1); });
  table("means", [](Member& one) { return std::span<Means>(static_cast<Means*>(&one.traits), 1); });
  table("phase_means", [](Member& one) { return std::span(one.traits.phases); });
  table("standardisers", [](Member& one) { return std::span(one.traits.standardisers); });
  table("slots", [](Member& one) { return std::span(one.slots); });
  table("origins", [](Member& one) { return std::span(one.origins); });
  table("phases", [](Member& one) { return std::span(one.phases); });
  table("known", [](Member& one) { return std::span(one.known); });
  table("covariates", [](Member& one) { return std::span(one.covariates); });
  table("issued", [](Member& one) { return std::span(one.issued); });
  table("tallies", [](Member& one) { return std::span(one.tallies); });
  archive.require([&] {
    return std::all_of(members_.begin(), members_.end(), [&](const Member& one) {
      const auto [start, newest_step, missing] = one.counts;
      const auto is_phase = [&](std::int32_t phase) { return phase >= 0 && phase < period_; };
      return Archive::is_count(start) && start <= time_ && newest_step < time_ &&
             newest_step > -(std::int64_t{1} << 60) && Archive::is_count(missing) &&
             std::all_of(one.phases.begin(), one.phases.end(), is_phase);
    });
  });
}

}  // namespace rescp::sharing
