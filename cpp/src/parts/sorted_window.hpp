#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstring>
#include <span>
#include <type_traits>
#include <vector>

#include "checkpoint/archive.hpp"
#include "parts/ring.hpp"
#include "parts/search.hpp"

namespace rescp {

// The latest values, kept in order by insertion. With a `Position` type wide enough for its
// capacity, it also keeps the ring position of each, by which the owner finds a value's weight.
template <class Value, class Position = void>
class SortedWindow {
  static constexpr bool has_positions = !std::is_void_v<Position>;
  using StoredPosition = std::conditional_t<has_positions, Position, std::uint8_t>;

 public:
  explicit SortedWindow(std::size_t capacity)
      : ring_(capacity),
        arrivals_(capacity),
        sorted_(capacity),
        positions_(has_positions ? capacity : 0) {}

  // Adds a value that is not NaN, in place of the oldest if the window is full. Returns its
  // position.
  std::size_t push(Value value) {
    const std::size_t n = size();
    const Value* sorted = sorted_.data();
    // Equal values stand oldest first, so the first of its equals is the one that leaves.
    const Value leaving = arrivals_[ring_.next()];
    const std::size_t gap =
        ring_.full() ? count_while(n - 1, [=](std::size_t i) { return sorted[i] < leaving; }) : n;
    const std::size_t below = count_while(n, [=](std::size_t i) { return sorted[i] <= value; });

    const std::size_t rising = below > gap ? 1 : 0;
    const std::size_t place = below - rising;
    const std::size_t first = std::min(place, gap);
    const std::size_t moved = std::max(place, gap) - first;
    const auto insert = [=]<class T>(T* items, T item) {
      std::memmove(items + first + 1 - rising, items + first + rising, moved * sizeof(T));
      items[place] = item;
    };
    const std::size_t position = ring_.push();
    arrivals_[position] = value;
    insert(sorted_.data(), value);
    if constexpr (has_positions) insert(positions_.data(), static_cast<Position>(position));
    return position;
  }

  [[nodiscard]] std::size_t size() const { return ring_.size(); }
  [[nodiscard]] const Ring& ring() const { return ring_; }
  [[nodiscard]] std::span<const Value> sorted() const { return {sorted_.data(), size()}; }
  // The position of each sorted value.
  [[nodiscard]] const StoredPosition* positions() const { return positions_.data(); }

  void describe(Archive& archive) {
    ring_.describe(archive);
    archive.table("values", arrivals_, ring_.used());
    if constexpr (has_positions) {
      archive.table("order", positions_, ring_.used());
      archive.scratch(sorted_);
      for (std::size_t i = 0; archive.loading() && i < size(); ++i) {
        archive.require([&] { return positions_[i] < size(); });
        sorted_[i] = arrivals_[positions_[i]];
        // Of equal values the older is first, so no position can stand twice.
        archive.require([&] {
          return i == 0 || sorted_[i - 1] < sorted_[i] ||
                 ring_.age(positions_[i - 1]) > ring_.age(positions_[i]);
        });
      }
    } else {
      // Saved too, as sorting would take most of the time of a load.
      archive.table("sorted", sorted_, ring_.used());
    }
    archive.require([&] {
      const auto values = sorted();
      return std::none_of(values.begin(), values.end(), [](Value v) { return std::isnan(v); }) &&
             std::is_sorted(values.begin(), values.end());
    });
  }
  // Loads the newest values of a window that may have had another capacity.
  void refill(Archive& archive) {
    std::vector<Value> values;
    std::uint32_t oldest = 0;
    archive("next", oldest);
    archive.any_numbers("values", values);
    for (std::size_t i = 0; i < values.size(); ++i) {
      const Value value = values[(oldest + i) % values.size()];
      archive.require([&] { return !std::isnan(value); });
      push(value);
    }
  }

 private:
  Ring ring_;
  Buffer<Value> arrivals_;  // by position
  Buffer<Value> sorted_;
  Buffer<StoredPosition> positions_;
};

}  // namespace rescp
