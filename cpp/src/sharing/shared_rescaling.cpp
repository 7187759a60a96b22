// Rescales a series that shares. The fleet has no unit, so the series' own few values are
// converted.
#include <algorithm>

#include "sharing/shared_clock.hpp"

namespace rescp::sharing {
namespace {

void rescale_speeds(Speeds& speeds, double factor) {
  for (double* value : {&speeds.fast, &speeds.medium, &speeds.slow}) *value *= factor;
}

void rescale_traits(Traits& own, double factor) {
  for (double* value : {&own.last, &own.lowest, &own.size, &own.newest_error, &own.offset,
                        &own.offset_noise, &own.forecast_size, &own.band}) {
    *value *= factor;
  }
  rescale_speeds(own.level, factor);
  for (Moves* moves :
       {&own.changes, &own.bends, &own.seasonal_changes, &own.errors, &own.error_sizes}) {
    rescale_speeds(moves->mean, factor);
    rescale_speeds(moves->size, factor);
    moves->last *= factor;
  }
  own.change_root *= std::sqrt(factor);
  own.error_root *= std::sqrt(factor);
  for (Traits::Phase& phase : own.phases) {
    for (double* value :
         {&phase.actual, &phase.mean_actual, &phase.change_size, &phase.error, &phase.error_size}) {
      *value *= factor;
    }
  }
}

}  // namespace

void SharedClock::check_rescale(std::size_t series, double factor,
                                std::optional<double> tick) const {
  check_rescaling(factor, tick);
  const Options& options = layout_.options;
  const auto would_move = [](double limit) { return std::isfinite(limit) && limit != 0; };
  if (would_move(options.lower_limit) || would_move(options.upper_limit)) {
    refuse("series that share have the same bounds=(", options.lower_limit, ", ",
           options.upper_limit,
           "), which cannot be rescaled; use bounds of 0 or none, or leave out share");
  }
  if (tick && tick != options.tick) {
    refuse("series that share have the same tick, which cannot become ", *tick,
           "; leave out tick, or leave out share");
  }
  const Traits& own = members_[series].traits;
  const double largest = factor * std::max({std::abs(own.last), own.size, own.forecast_size});
  if (largest > limits::magnitude) {
    refuse("factor=", factor, " would take its values to ", largest, "; they must stay within ",
           limits::magnitude);
  }
}

void SharedClock::rescale(std::size_t series, double factor) {
  Member& member = members_[series];
  rescale_traits(member.traits, factor);
  // So that a value which is stuck across the rescaling is still a repeat.
  member.traits.last = layout_.meant(member.traits.last);
  for (ShortTally& tally : member.tallies) tally.total_width *= factor;

  const std::size_t levels = layout_.levels();
  const std::int64_t oldest = std::max<std::int64_t>(time_ - layout_.options.max_delay, 0);
  for (const Layout::Horizon& horizon : layout_.horizons) {
    for (std::int64_t step = oldest; step < time_ + horizon.lead; ++step) {
      Short* const held = &member.slots[slot(horizon, step)];
      if (held[0] == no_short) continue;
      const double origin = member.origins[in_ring(step - horizon.lead + 1)];
      Short* const bounds = held + slot_width_ - 2 * levels;
      for (Short* value = held; value < bounds; ++value)
        *value = shortened(factor * lengthened(*value));
      for (std::size_t level = 0; level < levels; ++level) {
        const auto [lower, upper] = interval(held, origin, level);
        bounds[2 * level] = shortened(factor * lower - factor * origin, -1);
        bounds[2 * level + 1] = shortened(factor * upper - factor * origin, 1);
      }
    }
  }
  for (double& origin : member.origins) origin *= factor;

  for (Kept& kept : kept_) {
    if (kept.series != series || kept.is_pending == 0) continue;
    kept.situation.centre *= factor;
    // These have shown no unit, and teach the fleet their errors as they are.
    const bool has_unit =
        kept.situation.kind != Kind::new_at_zero && kept.situation.kind != Kind::constant;
    if (has_unit) kept.situation.unit *= factor;
  }
}

}  // namespace rescp::sharing
