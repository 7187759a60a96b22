// The kernels that find similar situations, against scalar twins.
#include <doctest/doctest.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "kernel_inputs.hpp"
#include "kernels/kernels.hpp"

namespace rescp::tests {
namespace {

TEST_CASE("logarithms") {
  for (const std::size_t n : lengths) {
    for (const double reach : {1.0, 80.0}) {
      auto values = random<float>(n, -reach, reach, 1);
      for (float& value : values) value = std::exp(value);
      const std::vector<double> before(values.begin(), values.end());
      kernels().logarithms(values.data(), n);
      for (std::size_t i = 0; i < n; ++i)
        REQUIRE(near(values[i], std::log(before[i]), 3e-7 * reach));
    }
  }
}

TEST_CASE("weigh_keys and weigh_chosen_keys") {
  for (const std::size_t n : lengths) {
    for (const float sharpness : {1e-3F, 0.07F}) {
      const auto bytes = random<std::uint8_t>((n + 1) * key_size, 0, 255.9);
      Key query{};
      std::memcpy(&query, &bytes[n * key_size], key_size);
      std::vector<Key> keys(round_up(n, tile));
      std::memcpy(keys.data(), bytes.data(), n * key_size);
      auto weights = filled<float>(n, 9);
      const WeightSums sums =
          kernels().weigh_keys(keys.data(), n, query, sharpness, weights.data());

      auto backwards = filled<std::uint32_t>(n, 0);
      for (std::size_t row = 0; row < n; ++row) backwards[row] = n - 1 - row;
      auto chosen_weights = filled<float>(n, 9);
      const WeightSums chosen_sums = kernels().weigh_chosen_keys(
          keys.data(), backwards.data(), n, query, sharpness, chosen_weights.data());

      double total = 0;
      double squares = 0;
      for (std::size_t row = 0; row < n; ++row) {
        double distance = 0;
        for (std::size_t i = 0; i < key_size; ++i) {
          distance += std::abs(bytes[row * key_size + i] - bytes[n * key_size + i]);
        }
        const double expected = std::pow(1 + std::pow(sharpness * distance, 2), -4);
        REQUIRE(near(weights[row], expected, 1e-5 * expected));
        REQUIRE(near(chosen_weights[n - 1 - row], expected, 1e-5 * expected));
        total += expected;
        squares += expected * expected;
      }
      REQUIRE(near(sums.total, total, 1e-5 * total));
      REQUIRE(near(chosen_sums.total, total, 1e-5 * total));
      REQUIRE(near(sums.squares, squares, 1e-5 * squares));
    }
  }
}

}  // namespace
}  // namespace rescp::tests
