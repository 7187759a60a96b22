// Loops that turn similarities into the weights of a window.
#pragma once

#include "kernels/simd.hpp"

namespace rescp::RESCP_ISA {
namespace {

inline std::int32_t largest_product(const std::int32_t* products, std::size_t n) {
  Ints most = Ints{} + products[0];
  std::size_t i = 0;
  for (; i + lanes <= n; i += lanes) most = max(most, load<Ints>(products + i));
  return largest(max(most, first_lanes(n - i, load<Ints>(products + i), most)));
}

inline float exp_products(const std::int32_t* products, std::size_t n, std::int32_t top,
                          float scale, float* out) {
  const auto weights = [=](std::size_t i) {
    const auto gap = bits<Ints>(load<Words>(products + i) - static_cast<std::uint32_t>(top));
    const Floats weight = exp(clamp(to_floats(gap) * scale, -40, 0));
    store(out + i, weight);
    return weight;
  };
  Floats total{};
  std::size_t i = 0;
  for (; i + lanes <= n; i += lanes) total += weights(i);
  return sum(total + first_lanes(n - i, weights(i)));
}

inline float weigh(const std::uint32_t* keys, std::uint32_t first_key, const float* table,
                   std::uint32_t last, const float* factors, std::size_t n, float* out) {
  const auto place = [=](std::size_t i) { return min(keys[i] - first_key, last); };
  Floats total{};
  std::size_t i = 0;
  for (; i + lanes <= n; i += lanes) {
    // Keys mostly count up by one, and a load is much faster than a gather.
    const std::uint32_t first = place(i);
    Floats found = load(table + first);
    const Words counting_up = bits<Words>(lane_numbers()) + keys[i];
    if (first + lanes > last || any(load<Words>(keys + i) ^ counting_up)) {
      for (std::size_t lane = 0; lane < lanes; ++lane) found[lane] = table[place(i + lane)];
    }
    const Floats weight = found * load(factors + i);
    store(out + i, weight);
    total += weight;
  }
  float rest = 0;
  for (; i < n; ++i) {
    out[i] = table[place(i)] * factors[i];
    rest += out[i];
  }
  return sum(total) + rest;
}

}  // namespace
}  // namespace rescp::RESCP_ISA
