#include "tables/results.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "rescp/limits.hpp"
#include "tables/tuning.hpp"

namespace rescp::tables {
namespace {

using Intervals = std::array<Interval, limits::levels>;

void widen(const Layout& layout, const Issued& issued, Interval* intervals) {
  const double factor = issued.widening();
  std::copy(issued.intervals.begin(), issued.intervals.end(), intervals);
  layout.nest(intervals, issued.warm_level, [&](double bound, double outwards) {
    const double grown = issued.forecast + factor * (bound - issued.forecast);
    return outwards * grown > outwards * bound ? grown : bound;
  });
}

}  // namespace

Note note_on(const Request& request, const Timeline& timeline, int spacing, std::int64_t waited,
             Time newest_actual) {
  if (waited <= 0) return Note::none;
  if (!request.has_cutoffs)
    return timeline.last_passed() > newest_actual ? Note::widened : Note::none;
  const auto usual = static_cast<std::int64_t>(tuning::stalled_cutoffs) * spacing;
  return waited > std::max(usual, timeline.reach()) ? Note::stalled : Note::none;
}

std::int64_t default_delay(std::int64_t longest_lead, int rows_per_cutoff) {
  return std::max(static_cast<std::int64_t>(tuning::delay_leads) * longest_lead,
                  static_cast<std::int64_t>(tuning::delay_rows) / rows_per_cutoff);
}

void Results::write(const Layout& layout, std::size_t row, const Issued& issued) const {
  const std::size_t rows = notes.size();
  Intervals widened;
  if (issued.note == Note::widened) widen(layout, issued, widened.data());
  const Interval* intervals =
      issued.note == Note::widened ? widened.data() : issued.intervals.data();
  for (std::size_t level = 0; level < layout.levels(); ++level) {
    bounds[2 * level * rows + row] = intervals[level].lower;
    bounds[(2 * level + 1) * rows + row] = intervals[level].upper;
  }
  if (issued.note != Note::none) notes[row] = issued.note;
  if (details.empty()) return;
  const std::array values{issued.lead, static_cast<double>(issued.errors_seen),
                          static_cast<double>(std::max<std::int64_t>(issued.steps_since_actual, 0)),
                          issued.bias, issued.scale};
  for (std::size_t i = 0; i < values.size(); ++i) details[i * rows + row] = values[i];
}

void Results::write_own(const Layout& layout, std::size_t row, const Issued& issued) const {
  const std::size_t rows = notes.size();
  const double share = own_shares.empty() ? 1 : own_shares[row];
  if (share == 0) return;
  // Past its youth a series still borrows a level for which it has too few errors.
  if (own_shares.empty() || (share == 1 && issued.warm_level == layout.highest_level()) ||
      std::isnan(bounds[row])) {
    return write(layout, row, issued);
  }
  Intervals own;
  if (issued.note == Note::widened)
    widen(layout, issued, own.data());
  else
    std::copy(issued.intervals.begin(), issued.intervals.end(), own.begin());
  double warm_level = issued.warm_level;
  for (std::size_t level = 0; level < layout.levels(); ++level) {
    const Interval lent{bounds[2 * level * rows + row], bounds[(2 * level + 1) * rows + row]};
    if (lent.lower == layout.open.lower && lent.upper == layout.open.upper) continue;
    const double asked = layout.options.levels[level];
    const auto mixed = [&](double borrowed, double its_own) {
      if (asked > issued.warm_level || borrowed == its_own) return borrowed;
      return share == 1 ? its_own : borrowed + share * (its_own - borrowed);
    };
    own[level] = {mixed(lent.lower, own[level].lower), mixed(lent.upper, own[level].upper)};
    warm_level = std::max(warm_level, asked);
  }
  layout.nest(own.data(), warm_level, [](double bound, double /*outwards*/) { return bound; });
  Issued both = issued;
  both.intervals = {own.data(), layout.levels()};
  both.note = Note::none;  // which the fleet has written
  write(layout, row, both);
}

}  // namespace rescp::tables
