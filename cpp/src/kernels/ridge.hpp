// The two matrix passes of recursive least squares. In float32, rounding would build up.
#pragma once

#include "kernels/kernels.hpp"
#include "kernels/simd.hpp"

namespace rescp::RESCP_ISA {
namespace {

inline constexpr std::size_t double_lanes = RESCP_VECTOR_BYTES / 8;
using Doubles [[gnu::vector_size(RESCP_VECTOR_BYTES)]] = double;

inline constexpr std::size_t strip = double_tile / double_lanes;  // vectors across a tile

inline double add_up(Doubles values) {
  for (std::size_t half = double_lanes / 2; half > 0; half /= 2) {
    for (std::size_t lane = 0; lane < half; ++lane) values[lane] += values[lane + half];
  }
  return values[0];
}

// The sums of neighbouring lanes: those of `a`, and then those of `b`.
inline Doubles add_pairs(Doubles a, Doubles b) {
#if RESCP_VECTOR_BYTES == 64
  return Doubles{a[0], a[2], a[4], a[6], b[0], b[2], b[4], b[6]} +
         Doubles{a[1], a[3], a[5], a[7], b[1], b[3], b[5], b[7]};
#elif RESCP_VECTOR_BYTES == 32
  return Doubles{a[0], a[2], b[0], b[2]} + Doubles{a[1], a[3], b[1], b[3]};
#else
  return Doubles{a[0], b[0]} + Doubles{a[1], b[1]};
#endif
}

// Lane i is the sum of vectors[i].
template <std::size_t count = double_lanes>
inline Doubles add_up_each(const Doubles* vectors) {
  if constexpr (count == 1) {
    return *vectors;
  } else {
    return add_pairs(add_up_each<count / 2>(vectors), add_up_each<count / 2>(vectors + count / 2));
  }
}

// A tile's width of doubles.
struct Strip {
  Doubles parts[strip];
};

inline Strip load_strip(const double* from) {
  Strip loaded;
  for (std::size_t k = 0; k < strip; ++k) loaded.parts[k] = load<Doubles>(from + k * double_lanes);
  return loaded;
}

inline void store_strip(double* to, const Strip& values) {
  for (std::size_t k = 0; k < strip; ++k) store(to + k * double_lanes, values.parts[k]);
}

inline void dot_rows(const DoubleRows& matrix, const double* vector, double* out) {
  const double* row = matrix.values;
  for (std::size_t i = 0; i < matrix.rows; ++i, row += matrix.stride) {
    Doubles totals[strip]{};
    for (std::size_t j = 0; j < matrix.stride; j += double_tile) {
      for (std::size_t k = 0; k < strip; ++k) {
        const std::size_t column = j + k * double_lanes;
        totals[k] += load<Doubles>(row + column) * load<Doubles>(vector + column);
      }
    }
    for (std::size_t k = 1; k < strip; ++k) totals[0] += totals[k];
    out[i] = add_up(totals[0]);
  }
}

inline void subtract_outer(const DoubleRows& matrix, Outer first, Outer second) {
  const DoubleRows held = matrix;  // a copy, which no store can alias
  for (std::size_t i = 0; i < held.rows; ++i) {
    double* row = held.values + i * held.stride;
    const double a = first.column[i];
    const double b = second.column[i];
    for (std::size_t j = 0; j < held.stride; j += double_lanes) {
      store(row + j, load<Doubles>(row + j) - a * load<Doubles>(first.row + j) -
                         b * load<Doubles>(second.row + j));
    }
  }
}

// sum += tile' factors, in two halves, so that fewer additions wait for the one before.
inline void add_down(const double* tile_rows, const double* factors, Strip& sum) {
  for (std::size_t k = 0; k < strip; ++k) {
    const auto term = [=](std::size_t i) {
      return load<Doubles>(tile_rows + i * double_tile + k * double_lanes) * factors[i];
    };
    sum.parts[k] +=
        (term(0) + term(1) + term(2) + term(3)) + (term(4) + term(5) + term(6) + term(7));
  }
}

// A tile below the diagonal also stands for its mirror image, so it is used across and down.
inline void symmetric_product(const Symmetric& matrix, const double* vector, double* out) {
  constexpr std::size_t tile_size = double_tile * double_tile;
  const double* rows = matrix.tiles;
  const std::size_t size = matrix.size;
  for (std::size_t top = 0; top < size; top += double_tile, rows += tile_size) {
    Doubles across[double_tile]{};
    for (std::size_t left = 0; left < top; left += double_tile, rows += tile_size) {
      const Strip factors = load_strip(vector + left);
      for (std::size_t i = 0; i < double_tile; ++i) {
        const Strip entries = load_strip(rows + i * double_tile);
        for (std::size_t k = 0; k < strip; ++k) across[i] += entries.parts[k] * factors.parts[k];
      }
      Strip down = load_strip(out + left);
      add_down(rows, vector + top, down);
      store_strip(out + left, down);
    }
    Strip own;
    for (std::size_t k = 0; k < strip; ++k) own.parts[k] = add_up_each(across + k * double_lanes);
    add_down(rows, vector + top, own);
    store_strip(out + top, own);
  }
}

inline void subtract_squares(const Symmetric& matrix, const double* first, const double* second,
                             double factor) {
  double* row = matrix.tiles;
  const std::size_t size = matrix.size;
  for (std::size_t top = 0; top < size; top += double_tile) {
    for (std::size_t left = 0; left <= top; left += double_tile) {
      const Strip first_row = load_strip(first + left);
      const Strip second_row = load_strip(second + left);
      for (std::size_t i = top; i < top + double_tile; ++i, row += double_tile) {
        if (i >= size) continue;
        Strip entries = load_strip(row);
        for (std::size_t k = 0; k < strip; ++k) {
          const Doubles less_first = entries.parts[k] - first[i] * first_row.parts[k];
          entries.parts[k] = (less_first - second[i] * second_row.parts[k]) * factor;
        }
        store_strip(row, entries);
      }
    }
  }
}

}  // namespace
}  // namespace rescp::RESCP_ISA
