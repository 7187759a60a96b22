// The kernels of the readouts, against scalar twins.
#include <doctest/doctest.h>

#include <numeric>
#include <vector>

#include "kernel_inputs.hpp"
#include "kernels/kernels.hpp"

namespace rescp::tests {
namespace {

// Rows are cut into bands of several vectors, so every length up to a few bands is tried.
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

TEST_CASE("combine_rows") {
  for (const std::size_t rows : lengths) {
    for (std::size_t stride = double_tile; stride <= longest_row; stride += double_tile) {
      auto matrix = random<double>(rows * stride, -1, 1, 1000);
      const auto factors = random<double>(rows, -1, 1, 1000);
      auto combined = filled<double>(stride, 9);
      kernels().combine_rows({matrix.data(), rows, stride}, factors.data(), combined.data());
      for (std::size_t j = 0; j < stride; ++j) {
        double expected = 0;
        for (std::size_t i = 0; i < rows; ++i) expected += factors[i] * matrix[i * stride + j];
        REQUIRE(near(combined[j], expected, 1e-13));
      }
    }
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
                               {&columns[rows], &lines[stride]}, 1.25);
      for (std::size_t i = 0; i < rows; ++i) {
        for (std::size_t j = 0; j < stride; ++j) {
          const double outer = columns[i] * lines[j] + columns[rows + i] * lines[stride + j];
          REQUIRE(near(matrix[i * stride + j], (before[i * stride + j] - outer) * 1.25, 1e-14));
        }
      }
    }
  }
}

}  // namespace
}  // namespace rescp::tests
