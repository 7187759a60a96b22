// All threading. Without OpenMP everything runs on the calling thread.
#pragma once

#include <cstddef>
#include <cstdint>

namespace rescp {

bool has_openmp();

// OpenMP's thread count, which threadpoolctl sets, capped at `most` if that is positive.
int usable_threads(int most = 0);

// The order in which each thread goes through its own part of the items.
enum class Order : std::uint8_t { forwards, backwards };

void parallel_for(std::size_t count, int most_threads, std::uint64_t cost_each, Order order,
                  void (*call)(const void* body, std::size_t i), const void* body);

// Calls `body(i)` for each i below `count`. `cost_each` is a rough count of
// the bytes that a call touches: small jobs are not worth waking threads for.
template <class Body>
void parallel_for(std::size_t count, int most_threads, std::uint64_t cost_each, const Body& body,
                  Order order = Order::forwards) {
  const auto call = [](const void* self, std::size_t i) { (*static_cast<const Body*>(self))(i); };
  parallel_for(count, most_threads, cost_each, order, call, &body);
}

}  // namespace rescp
