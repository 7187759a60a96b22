#include "tables/ordering.hpp"

#include <algorithm>
#include <compare>
#include <numeric>
#include <vector>

#include "drivers/threads.hpp"
#include "errors.hpp"

namespace rescp::tables {
namespace {

struct Key {
  Time cutoff;
  Time time;
  std::int64_t row;

  auto operator<=>(const Key&) const = default;
};

// Most keys come in two ordered runs, a job's rows and the new ones, or else in no order at all.
// Then they are first dealt into buckets by their cutoff, which leaves a few in each.
void sort_keys(std::vector<Key>& keys) {
  const auto second_run = std::is_sorted_until(keys.begin(), keys.end());
  if (std::is_sorted(second_run, keys.end()))
    return std::inplace_merge(keys.begin(), second_run, keys.end());
  const auto [least, most] = std::minmax_element(keys.begin(), keys.end());
  const Time first = least->cutoff;
  const double per_time = static_cast<double>(keys.size() - 1) / (elapsed(first, most->cutoff) + 1);
  const auto bucket = [&](const Key& key) {
    return static_cast<std::size_t>(elapsed(first, key.cutoff) * per_time);
  };
  std::vector<std::size_t> ends(keys.size() + 1);
  for (const Key& key : keys) ++ends[bucket(key) + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<Key> dealt(keys.size());
  for (const Key& key : keys) dealt[ends[bucket(key)]++] = key;
  std::size_t start = 0;
  for (const std::size_t end : ends) {
    if (end > start + 1) std::sort(&dealt[start], dealt.data() + end);
    start = end;
  }
  keys.swap(dealt);
}

}  // namespace

std::int64_t order_rows(std::span<const std::int32_t> series, std::span<const Time> cutoff,
                        std::span<const Time> time, std::span<std::int64_t> order,
                        std::span<std::int64_t> starts, int most_threads) {
  const std::size_t count = starts.size() - 1;
  std::fill(starts.begin(), starts.end(), 0);
  for (const std::int32_t code : series) {
    if (code < 0 || static_cast<std::size_t>(code) >= count) refuse("there is no series ", code);
    ++starts[code + 1];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<std::int64_t> next(starts.begin(), starts.end());
  for (std::int64_t row = 0; row < std::ssize(series); ++row) order[next[series[row]]++] = row;

  const auto key = [&](std::int64_t row) { return Key{cutoff[row], time[row], row}; };
  std::vector<std::int64_t> repeats(count + 1, std::ssize(series));
  const std::size_t bytes_each = sizeof(Key) * series.size() / std::max<std::size_t>(count, 1);
  parallel_for(count, most_threads, bytes_each, [&](std::size_t i) {
    const auto rows = order.subspan(starts[i], starts[i + 1] - starts[i]);
    const auto is_not_before = [&](std::int64_t a, std::int64_t b) {
      return cutoff[a] != cutoff[b] ? cutoff[a] > cutoff[b] : time[a] >= time[b];
    };
    if (std::adjacent_find(rows.begin(), rows.end(), is_not_before) == rows.end()) return;
    std::vector<Key> keys(rows.size());
    std::transform(rows.begin(), rows.end(), keys.begin(), key);
    sort_keys(keys);
    for (std::size_t k = 0; k < keys.size(); ++k) {
      rows[k] = keys[k].row;
      if (k == 0 || keys[k].cutoff == no_time) continue;
      if (keys[k].cutoff == keys[k - 1].cutoff && keys[k].time == keys[k - 1].time) {
        repeats[i] = std::min(repeats[i], rows[k]);
      }
    }
  });
  const std::int64_t first = *std::min_element(repeats.begin(), repeats.end());
  return first == std::ssize(series) ? -1 : first;
}

}  // namespace rescp::tables
