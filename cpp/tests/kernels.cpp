// Each kernel of the instruction set in use, against a scalar twin in double precision.
#include "kernels/kernels.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernel_inputs.hpp"
#include "parts/tiled_matrix.hpp"

namespace rescp::tests {
namespace {

TEST_CASE("tiled_product_and_subtract_rows") {
  for (const std::size_t rows : {1, 16, 37}) {
    for (const std::size_t columns : {1, 16, 50}) {
      const auto entries = random<std::int8_t>(rows * columns, -127, 127);
      TiledMatrix matrix = allocated(TiledMatrix(rows + tile, columns));
      for (std::size_t i = 0; i < entries.size(); ++i)
        matrix(i / columns, i % columns) = entries[i];
      const auto vector = random<std::int16_t>(columns, -32767, 32767);
      const auto coefficients = random<float>(rows, -1, 1);
      auto product = random<std::int32_t>(round_up(rows, tile), -9, 9);
      auto remainder = filled<float>(columns, 5);
      kernels().tiled_product(matrix.leading(rows, columns), vector.data(), product.data());
      kernels().subtract_rows(matrix.leading(rows, columns), coefficients.data(), remainder.data());

      for (std::size_t row = 0; row < rows; ++row) {
        const std::int8_t* own = &entries[row * columns];
        REQUIRE(product[row] == std::inner_product(own, own + columns, vector.data(), 0));
      }
      for (std::size_t column = 0; column < columns; ++column) {
        double expected = 5;
        for (std::size_t row = 0; row < rows; ++row) {
          expected -= static_cast<double>(coefficients[row]) * entries[row * columns + column];
        }
        REQUIRE(near(remainder[column], expected, 1e-3));
      }
    }
  }
}

TEST_CASE("sparse_product") {
  const std::vector<std::uint32_t> row_ends{0, 1, 1, 20, 60};
  const auto columns = random<std::uint16_t>(60, 0, 30);
  const auto values = random<std::int8_t>(60, -127, 127);
  const auto vector = random<std::int16_t>(31, -32767, 32767);
  auto product = filled<std::int32_t>(row_ends.size(), 9);
  kernels().sparse_product({row_ends.data(), columns.data(), values.data(), row_ends.size()},
                           vector.data(), product.data());
  std::size_t entry = 0;
  for (std::size_t row = 0; row < row_ends.size(); ++row) {
    int expected = 0;
    for (; entry < row_ends[row]; ++entry) expected += values[entry] * vector[columns[entry]];
    REQUIRE(product[row] == expected);
  }
}

TEST_CASE("update_reservoir") {
  constexpr std::size_t units = 3 * tile;
  for (const float gain : {0.0F, 1e-3F, 1.0F}) {
    const auto state = random<float>(units, -1, 1);
    const auto drive = random<std::int32_t>(units, -3000, 3000);
    const auto weights = random<float>(2 * units, -1, 1);
    const auto inputs = random<float>(2, -1, 1);
    const auto bias = random<float>(units, -1, 1);
    auto next = filled<float>(units, 9);
    kernels().update_reservoir({state.data(), drive.data(), weights.data(), inputs.data(),
                                bias.data(), units, 2, 0, gain, 0.75F},
                               next.data());
    for (std::size_t i = 0; i < units; ++i) {
      const double sum = static_cast<double>(gain) * drive[i] + weights[i] * inputs[0] +
                         weights[units + i] * inputs[1] + bias[i];
      REQUIRE(near(next[i], 0.25 * state[i] + 0.75 * std::tanh(sum), 1e-6));
    }
  }
}

TEST_CASE("update_reservoir_in_place_with_its_state_fed_back") {
  constexpr std::size_t units = 11;
  auto state = random<float>(tile, -1, 1);
  const std::vector<double> before(state.begin(), state.end());
  const auto drive = filled<std::int32_t>(tile, 0);
  const auto weights = random<float>((1 + units) * tile, -1, 1);
  const auto bias = random<float>(tile, -1, 1);
  const float input = 0.5F;
  kernels().update_reservoir(
      {state.data(), drive.data(), weights.data(), &input, bias.data(), tile, 1, units, 0, 0.75F},
      state.data());
  for (std::size_t i = 0; i < units; ++i) {
    double sum = weights[i] * input + bias[i];
    for (std::size_t j = 0; j < units; ++j) sum += weights[(1 + j) * tile + i] * before[j];
    REQUIRE(near(state[i], 0.25 * before[i] + 0.75 * std::tanh(sum), 1e-6));
  }
}

TEST_CASE("magnitudes_quantise_and_rescale") {
  for (const std::size_t n : {tile, 5 * tile}) {
    const auto values = random<float>(n, -3, 2);
    const auto wholes = random<std::int32_t>(n, -1e6, 1e6);
    auto quantised = filled<std::int16_t>(n, 9);
    auto rescaled = filled<float>(n, 9);
    const Magnitudes found = kernels().magnitudes(values.data(), n);
    kernels().quantise(values.data(), n, 32768, quantised.data());
    kernels().rescale(wholes.data(), values.data(), n, rescaled.data());
    float largest = 0;
    double squares = 0;
    for (std::size_t i = 0; i < n; ++i) {
      largest = std::max(largest, std::abs(values[i]));
      squares += values[i] * values[i];
      REQUIRE(quantised[i] == std::clamp(std::nearbyint(values[i] * 32768.0), -32767.0, 32767.0));
      REQUIRE(near(rescaled[i], static_cast<double>(wholes[i]) * values[i], 0.25));
    }
    REQUIRE(found.largest == largest);
    REQUIRE(near(found.sum_of_squares, squares, 1e-5 * squares));
  }
}

TEST_CASE("largest_score_and_exp_products") {
  for (const std::size_t n : lengths) {
    // What lies past the end is larger than any product, so it would show in both results.
    const auto products = random<std::int32_t>(n, -60'000, -10, 1000);
    const std::int32_t top = *std::max_element(products.begin(), products.end());
    REQUIRE(kernels().largest_product(products.data(), n) == top);
    auto weights = filled<float>(n, 9);
    const float total = kernels().exp_products(products.data(), n, top, 1e-3F, weights.data());
    double expected_total = 0;
    for (std::size_t i = 0; i < n; ++i) {
      const double expected = std::exp(std::max(1e-3 * (products[i] - top), -40.0));
      REQUIRE(near(weights[i], expected, 1e-5 * expected));
      expected_total += expected;
    }
    REQUIRE(near(total, expected_total, 1e-5 * expected_total));
  }
}

TEST_CASE("weigh") {
  constexpr std::uint32_t last = 90;
  constexpr std::uint32_t first_key = UINT32_MAX - 20;
  const auto table = random<float>(last + 1, 0, 1, 1000);
  for (const std::size_t n : lengths) {
    // Runs that count up, through zero and past the table, and a gap in any lane.
    for (std::size_t gap = 0; gap <= std::min<std::size_t>(n, 40); ++gap) {
      auto keys = filled<std::uint32_t>(n, 0);
      for (std::uint32_t i = 0; i < n; ++i) keys[i] = first_key + i + (i == gap ? 3 : 0);
      const auto factors = random<float>(n, 0, 1, 1000);
      auto weights = filled<float>(n, 9);
      const float total = kernels().weigh(keys.data(), first_key, table.data(), last,
                                          factors.data(), n, weights.data());
      double expected_total = 0;
      for (std::size_t i = 0; i < n; ++i) {
        REQUIRE(weights[i] == table[std::min(keys[i] - first_key, last)] * factors[i]);
        expected_total += weights[i];
      }
      REQUIRE(near(total, expected_total, 1e-5 * expected_total));
      REQUIRE(weights[n] == 9);
    }
  }
}

}  // namespace
}  // namespace rescp::tests
