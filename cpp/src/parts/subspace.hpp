#pragma once

#include <cstddef>
#include <cstdint>

#include "checkpoint/archive.hpp"
#include "kernels/kernels.hpp"
#include "parts/tiled_matrix.hpp"

namespace rescp {

// An orthonormal basis that grows until it spans the reservoir's states well enough.
// A stable reservoir stays near a few directions, so cosines need far fewer bytes in this basis;
// a chaotic one grows it towards full rank and loses nothing. Directions are only ever added, so
// stored coordinates stay valid.
class Subspace {
 public:
  // A direction is a unit vector times this, rounded.
  static constexpr float direction_scale = 32767;

  // `tolerance` is the share of a state's energy that may be lost, on average.
  Subspace(std::size_t units, double tolerance);

  // Zero for the zero state.
  void to_direction(const float* state, std::int16_t* direction) const;

  // Coordinates times `scale`, padded with zeros to whole tiles; valid until the next call.
  const std::int16_t* project(const std::int16_t* direction, float scale);
  // The same, after growing the basis if it fits this direction badly.
  const std::int16_t* admit(const std::int16_t* direction, float scale);

  [[nodiscard]] std::size_t rank() const { return rank_; }
  void describe(Archive& archive);

 private:
  [[nodiscard]] std::size_t padded_rank() const;
  void find_coordinates(const std::int16_t* direction);
  const std::int16_t* scaled_coordinates(float scale);
  void grow(const std::int16_t* direction);

  const Kernels* kernels_ = &kernels();
  std::size_t unpadded_units_;
  std::size_t units_;  // in whole tiles
  float tolerance_;
  std::uint32_t rank_ = 0;
  float mean_loss_ = 1;
  TiledMatrix basis_;
  Buffer<float> row_scales_;  // turn a product with a direction into a coordinate
  Buffer<std::int32_t> products_;
  Buffer<float> coordinates_;
  Buffer<float> residual_;
  Buffer<std::int16_t> quantised_;
};

}  // namespace rescp
