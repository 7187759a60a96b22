// The kernels of the readouts, against scalar twins.
#include <doctest/doctest.h>

#include <numeric>
#include <vector>

#include "kernel_inputs.hpp"
#include "kernels/kernels.hpp"

namespace rescp::tests {
namespace {

constexpr std::size_t longest_row = 17 * double_tile;

TEST_CASE("dot_rows") {
  for (const std::size_t rows : lengths) {
    for (std::size_t stride = double_tile; stride <= longest_row; stride += double_tile) {
      auto matrix = random<double>(rows * stride, -1, 1, 1000);
      const auto vector = random<double>(stride, -1, 1, 1000);
      auto product = filled<double>(rows, 9);
      kernels().dot_rows({matrix.data(), rows, stride}, vector.data(), product.data());
      for (std::size_t i = 0; i < rows; ++i) {
        const double expected =
            std::inner_product(vector.begin(), vector.end(), &matrix[i * stride], 0.0);
        REQUIRE(near(product[i], expected, 1e-13));
      }
      REQUIRE(product[rows] == 9);
    }
  }
}

// The entries of a symmetric matrix in the order of its tiles, from `entry(row, column)`.
std::vector<double> in_tiles(std::size_t size, const auto& entry) {
  std::vector<double> tiles;
  for (std::size_t top = 0; top < size; top += double_tile) {
    for (std::size_t left = 0; left <= top; left += double_tile) {
      for (std::size_t i = 0; i < double_tile * double_tile; ++i) {
        tiles.push_back(entry(top + i / double_tile, left + i % double_tile));
      }
    }
  }
  return tiles;
}

TEST_CASE("symmetric_product and subtract_squares") {
  for (std::size_t size = double_tile; size <= longest_row; size += double_tile) {
    const auto square = random<double>(size * size, -1, 1);
    const auto entry = [&](std::size_t i, std::size_t j) {
      return square[i * size + j] + square[j * size + i];
    };
    const auto first = random<double>(size, -1, 1, 1000);
    const auto second = random<double>(size, -2, 1, 1000);
    std::vector<double> tiles = in_tiles(size, entry);

    auto product = filled<double>(size, 9);
    kernels().symmetric_product({tiles.data(), size}, first.data(), product.data());
    for (std::size_t i = 0; i < size; ++i) {
      double expected = 0;
      for (std::size_t j = 0; j < size; ++j) expected += entry(i, j) * first[j];
      REQUIRE(near(product[i], expected, 1e-13));
    }
    REQUIRE(product[size] == 9);

    kernels().subtract_squares({tiles.data(), size}, first.data(), second.data(), 1.25);
    const std::vector<double> expected = in_tiles(size, [&](std::size_t i, std::size_t j) {
      return (entry(i, j) - first[i] * first[j] - second[i] * second[j]) * 1.25;
    });
    for (std::size_t i = 0; i < tiles.size(); ++i) REQUIRE(near(tiles[i], expected[i], 1e-14));
  }
}

TEST_CASE("subtract_outer") {
  for (const std::size_t rows : lengths) {
    for (std::size_t stride = double_tile; stride <= longest_row; stride += double_tile) {
      auto matrix = random<double>(rows * stride, -1, 1);
      const std::vector<double> before(matrix.begin(), matrix.end());
      const auto columns = random<double>(2 * rows, -1, 1);
      const auto lines = random<double>(2 * stride, -1, 1);
      kernels().subtract_outer({matrix.data(), rows, stride}, {columns.data(), lines.data()},
                               {&columns[rows], &lines[stride]});
      for (std::size_t i = 0; i < rows; ++i) {
        for (std::size_t j = 0; j < stride; ++j) {
          const double outer = columns[i] * lines[j] + columns[rows + i] * lines[stride + j];
          REQUIRE(near(matrix[i * stride + j], before[i * stride + j] - outer, 1e-14));
        }
      }
    }
  }
}

}  // namespace
}  // namespace rescp::tests
