#include "tables/actuals.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "parts/search.hpp"

namespace rescp::tables {

Actuals::Actuals(std::span<const Time> times, std::span<const double> y, std::size_t undated,
                 std::span<const std::uint8_t> is_fresh)
    : is_first_run_(is_fresh.empty()) {
  // With many cutoffs an actual comes on many rows. A small cache drops most repeats, and what is
  // left is usually in order.
  constexpr int cache_bits = 10;
  std::array<std::uint32_t, 1 << cache_bits> cache{};
  bool is_ordered = true;
  for (std::size_t row = 0; row < times.size(); ++row) {
    if (std::isnan(y[row])) continue;
    const Known one{times[row], y[row], static_cast<std::uint32_t>(row), row >= undated,
                    !is_first_run_ && is_fresh[row] != 0};
    auto& cached =
        cache[static_cast<std::uint64_t>(one.time) * 0x9E3779B97F4A7C15U >> (64 - cache_bits)];
    if (!known_.empty() && known_[cached].time == one.time && known_[cached].y == one.y) {
      known_[cached].was_forecast |= one.was_forecast;
      continue;
    }
    is_ordered &= known_.empty() || known_.back().time < one.time;
    cached = static_cast<std::uint32_t>(known_.size());
    known_.push_back(one);
  }
  if (is_ordered) return;
  std::stable_sort(known_.begin(), known_.end(),
                   [](const Known& a, const Known& b) { return a.time < b.time; });
  std::size_t last = 0;
  for (const Known& one : known_) {
    if (one.time != known_[last].time) known_[++last] = one;
    if (one.y != known_[last].y) throw Disagreement{known_[last].row, one.row};
    known_[last].was_forecast |= one.was_forecast;
  }
  known_.resize(last + 1);
}

double Actuals::find(Time time) const {
  const std::size_t found =
      count_while(known_.size(), [&](std::size_t i) { return known_[i].time < time; });
  return found < known_.size() && known_[found].time == time ? known_[found].y : std::nan("");
}

Time Actuals::newest(std::size_t back, double long_gap, std::size_t proof, Time settled) const {
  std::size_t trusted = known_.size();
  std::size_t held = 0;
  bool is_followed = is_first_run_;
  for (std::size_t i = known_.size(); i-- > 1;) {
    if (known_[i - 1].time <= settled || (is_followed && held > proof)) break;
    is_followed |= known_[i].is_fresh;
    held += known_[i].is_fresh ? 0 : 1;
    const bool is_proven = is_followed && held > proof;
    if (!is_proven && elapsed(known_[i - 1].time, known_[i].time) > long_gap) trusted = i;
  }
  while (trusted-- > 0) {
    if (known_[trusted].was_forecast && back-- == 0) return known_[trusted].time;
  }
  return no_time;
}

}  // namespace rescp::tables
