#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "checkpoint/archive.hpp"
#include "kernels/kernels.hpp"

namespace rescp {

// An int8 matrix in the layout of the product kernels. It starts as zeros.
class TiledMatrix {
 public:
  TiledMatrix(std::size_t rows, std::size_t columns)
      : row_capacity_(round_up(rows, tile)), tiles_(row_capacity_ * round_up(columns, tile)) {}

  std::int8_t& operator()(std::size_t row, std::size_t column) {
    return tiles_[column / tile * tile * row_capacity_ + row / tile * tile * tile +
                  column % tile / 2 * 2 * tile + row % tile * 2 + column % 2];
  }

  // Sets a row's first columns, rounded up to whole tiles, from values within +-127.
  void set_row(std::size_t row, const std::int16_t* values, std::size_t columns) {
    for (std::size_t first = 0; first < columns; first += tile) {
      std::int8_t* pair = &(*this)(row, first);
      for (std::size_t column = first; column < first + tile; column += 2, pair += 2 * tile) {
        pair[0] = static_cast<std::int8_t>(values[column]);
        pair[1] = static_cast<std::int8_t>(values[column + 1]);
      }
    }
  }

  [[nodiscard]] TiledView leading(std::size_t rows, std::size_t columns) const {
    return {tiles_.data(), row_capacity_, rows, columns};
  }

  void describe(Archive& archive) { archive.scratch(tiles_); }

  // Saves or loads the leading rows and columns, row by row.
  void describe(Archive& archive, std::string_view name, std::size_t rows, std::size_t columns) {
    describe(archive);
    if (!archive.transfers()) return;
    // A row's last tile is copied whole, into the next row's room or the spare room at the end.
    auto values = archive.temporary<std::int8_t>(rows * columns + tile);
    archive.allow_growth(tiles_.size());  // of that
    const auto for_each_pair = [&](const auto& visit) {
      for (std::size_t row = 0; row < rows; ++row) {
        for (std::size_t first = 0; first < columns; first += tile) {
          std::int8_t* const flat = &values[row * columns + first];
          std::int8_t* const tiled = &(*this)(row, first);
          for (std::size_t i = 0; i < tile; i += 2) visit(flat + i, tiled + i * tile);
        }
      }
    };
    if (archive.saving())
      for_each_pair([](auto* flat, auto* tiled) { std::memcpy(flat, tiled, 2); });
    archive.numbers<std::int8_t>(name, values.items().first(rows * columns));
    if (!archive.loading()) return;
    for_each_pair([](auto* flat, auto* tiled) { std::memcpy(tiled, flat, 2); });
    for (std::size_t row = 0; row < rows; ++row) {
      for (std::size_t column = columns; column % tile != 0; ++column) (*this)(row, column) = 0;
    }
  }

 private:
  std::size_t row_capacity_;
  Buffer<std::int8_t> tiles_;
};

}  // namespace rescp
