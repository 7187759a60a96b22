#pragma once

#include <cstddef>
#include <span>

namespace rescp {

// Starts to bring items into the cache. A large panel finds all its state in main memory, and
// would otherwise wait for each line in turn.
template <class T>
void prefetch(const T* items, std::size_t count = 1) {
  constexpr std::size_t line = 64;
  const auto* bytes = reinterpret_cast<const char*>(items);
  const std::size_t size = count * sizeof(T);
  for (std::size_t i = 0; i < size; i += line) __builtin_prefetch(bytes + i);
  if (size > 0) __builtin_prefetch(bytes + size - 1);
  __asm__ volatile("");  // GCC drops calls to a function that only prefetches
}

// The values that cut off a share at each end.
template <class T>
void prefetch_tails(std::span<const T> sorted, double tail) {
  const auto rank = static_cast<std::size_t>(tail * static_cast<double>(sorted.size()));
  prefetch(sorted.data() + rank);
  prefetch(sorted.data() + sorted.size() - rank);
}

}  // namespace rescp
