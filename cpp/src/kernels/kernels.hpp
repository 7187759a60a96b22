// The hot loops, written once and compiled for each instruction set.
// Unless a kernel says otherwise, it may read and write up to one vector (64 bytes) past `n`.
#pragma once

#include <cstddef>
#include <cstdint>

namespace rescp {

// A tiled matrix is stored as [column / 16][row / 16][column % 16 / 2][row % 16][column % 2].
// A product then needs no sum across lanes, and its leading columns are contiguous.
inline constexpr std::size_t tile = 16;

struct TiledView {
  const std::int8_t* tiles;
  std::size_t row_capacity;  // a multiple of `tile`
  std::size_t rows;          // in use
  std::size_t columns;       // in use
};

struct SparseView {
  const std::uint32_t* row_ends;
  const std::uint16_t* columns;
  const std::int8_t* values;
  std::size_t rows;
};

// next = (1 - leak) state + leak tanh(gain drive + input_weights' inputs + bias)
struct ReservoirUpdate {
  const float* state;
  const std::int32_t* drive;
  const float* input_weights;  // [input][unit]
  const float* inputs;
  const float* bias;
  std::size_t units;  // a multiple of `tile`
  std::size_t n_inputs;
  // If not 0, only so many units are in use, at most a tile. Their state is an input too, with its
  // weights after the others'.
  std::size_t fed_back;
  float gain;
  float leak;
};

inline constexpr std::size_t double_tile = 8;

struct DoubleRows {
  double* values;
  std::size_t rows;
  std::size_t stride;  // a multiple of `double_tile`, and the length of every row
};

// A symmetric matrix, as the square tiles on and below its diagonal, row by row. It is padded with
// zeros to whole tiles, and those on the diagonal hold both their halves.
struct Symmetric {
  double* tiles;
  std::size_t size;
};

// The matrix column row'.
struct Outer {
  const double* column;
  const double* row;
};

inline constexpr std::size_t key_size = 16;

// A byte for each coordinate.
struct Key {
  std::uint64_t halves[2];
};

struct WeightSums {
  float total;
  float squares;
};

struct Magnitudes {
  float largest;
  float sum_of_squares;
};

struct Kernels {
  // out = matrix vector, exactly. Rows and columns are rounded up to whole tiles.
  void (*tiled_product)(const TiledView& matrix, const std::int16_t* vector, std::int32_t* out);
  // vector -= matrix' coefficients. Rows and columns are rounded up to whole tiles.
  void (*subtract_rows)(const TiledView& matrix, const float* coefficients, float* vector);
  void (*sparse_product)(const SparseView& matrix, const std::int16_t* vector, std::int32_t* out);

  void (*update_reservoir)(const ReservoirUpdate& update, float* next);

  // For these three, n is a multiple of `tile`.
  Magnitudes (*magnitudes)(const float* values, std::size_t n);
  // out = round(scale values), saturated to +-32767.
  void (*quantise)(const float* values, std::size_t n, float scale, std::int16_t* out);
  void (*rescale)(const std::int32_t* values, const float* scales, std::size_t n, float* out);

  // Of n >= 1 products.
  std::int32_t (*largest_product)(const std::int32_t* products, std::size_t n);
  // out = exp(scale (products - top)), floored at exp(-40) so that no product is subnormal.
  // Returns the sum.
  float (*exp_products)(const std::int32_t* products, std::size_t n, std::int32_t top, float scale,
                        float* out);
  // out = table[min(keys - first_key, last)] factors, with keys that wrap. Returns the sum.
  // Writes nothing past n.
  float (*weigh)(const std::uint32_t* keys, std::uint32_t first_key, const float* table,
                 std::uint32_t last, const float* factors, std::size_t n, float* out);

  // out = matrix vector. Writes nothing past the rows.
  void (*dot_rows)(const DoubleRows& matrix, const double* vector, double* out);
  // matrix -= first + second
  void (*subtract_outer)(const DoubleRows& matrix, Outer first, Outer second);
  // For these two, vectors are padded like the matrix.
  // out = matrix vector
  void (*symmetric_product)(const Symmetric& matrix, const double* vector, double* out);
  // matrix = (matrix - first first' - second second') factor
  void (*subtract_squares)(const Symmetric& matrix, const double* first, const double* second,
                           double factor);

  // In place, of positive normal numbers.
  void (*logarithms)(float* values, std::size_t n);
  // out = 1 / (1 + (sharpness d)^2)^4, where d sums the absolute differences of two keys' bytes.
  WeightSums (*weigh_keys)(const Key* keys, std::size_t n, const Key& query, float sharpness,
                           float* out);
  // The same of keys[chosen[i]]. What lies past n in `chosen` must be the index of a key too.
  WeightSums (*weigh_chosen_keys)(const Key* keys, const std::uint32_t* chosen, std::size_t n,
                                  const Key& query, float sharpness, float* out);
};

const Kernels& kernels();

}  // namespace rescp
