// libFuzzer's entry points. `.ci/prove fuzz` builds and runs this.
#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <random>

#include "read_checkpoint.hpp"

#pragma GCC visibility push(default)
extern "C" {

std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  rescp::fuzz::read_checkpoint({data, data + size});
  return 0;
}

// A record of the wrong size is refused unread, so most mutations keep the size. Many plant a
// number that byte-level changes would seldom hit on.
std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t most,
                                    unsigned seed) {
  std::minstd_rand random(seed);
  const auto choice = random() % 8;
  if (choice == 0 || size < 64) return LLVMFuzzerMutate(data, size, most);
  // The options and the clock come first, and are a small part of the whole.
  const std::size_t reach = random() % 3 == 0 ? std::min<std::size_t>(size, 800) : size;
  const std::size_t place = random() % (reach - 16);
  const auto plant = [&](const auto& values) {
    std::memcpy(data + place, &values[random() % values.size()], sizeof values[0]);
  };
  using Double = std::numeric_limits<double>;
  using Float = std::numeric_limits<float>;
  if (choice == 1) {
    plant(std::array{Double::quiet_NaN(), Double::infinity(), -Double::infinity(), Double::max(),
                     Double::lowest(), Double::denorm_min(), 0.0, 1.0, -1.0, 2.0, 1e-9, 4096.0});
  } else if (choice == 2) {
    plant(std::array{Float::quiet_NaN(), Float::infinity(), -Float::infinity(), Float::max(),
                     Float::lowest(), 0.0F});
  } else if (choice == 3) {
    plant(std::array<std::int64_t, 7>{INT64_MIN, INT64_MAX, INT32_MAX, (1LL << 60) - 1, -1, 0, 1});
  } else {
    LLVMFuzzerMutate(data + place, 16, 16);
  }
  return size;
}
}
#pragma GCC visibility pop
