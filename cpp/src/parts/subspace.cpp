#include "parts/subspace.hpp"

#include <algorithm>
#include <cmath>

namespace rescp {
namespace {

// About what rounding the basis to bytes loses.
constexpr float least_tolerance = 0.003F;
constexpr float loss_rate = 0.02F;
// One state may lose this many tolerances before it grows the basis whatever the average.
constexpr float outlier_allowance = 6;

}  // namespace

Subspace::Subspace(std::size_t units, double tolerance)
    : unpadded_units_(units),
      units_(round_up(units, tile)),
      tolerance_(std::max(static_cast<float>(tolerance), least_tolerance)),
      basis_(units_, units_),
      row_scales_(units_),
      products_(units_),
      coordinates_(units_),
      residual_(units_),
      quantised_(units_) {}

void Subspace::describe(Archive& archive) {
  archive("rank", rank_);
  archive.require([&] { return rank_ <= units_; });
  archive("mean_loss", mean_loss_);
  basis_.describe(archive, "basis", rank_, unpadded_units_);
  archive.table("row_scales", row_scales_, Rows::first(rank_));
  archive.scratch(products_);
  archive.scratch(coordinates_);
  archive.scratch(residual_);
  archive.scratch(quantised_);
}

std::size_t Subspace::padded_rank() const { return std::max(round_up(rank_, tile), tile); }

void Subspace::to_direction(const float* state, std::int16_t* direction) const {
  const float length = std::sqrt(kernels_->magnitudes(state, units_).sum_of_squares);
  kernels_->quantise(state, units_, length > 0 ? direction_scale / length : 0, direction);
}

void Subspace::find_coordinates(const std::int16_t* direction) {
  kernels_->tiled_product(basis_.leading(padded_rank(), units_), direction, products_.data());
  kernels_->rescale(products_.data(), row_scales_.data(), padded_rank(), coordinates_.data());
}

const std::int16_t* Subspace::scaled_coordinates(float scale) {
  kernels_->quantise(coordinates_.data(), padded_rank(), scale, quantised_.data());
  return quantised_.data();
}

const std::int16_t* Subspace::project(const std::int16_t* direction, float scale) {
  find_coordinates(direction);
  return scaled_coordinates(scale);
}

const std::int16_t* Subspace::admit(const std::int16_t* direction, float scale) {
  find_coordinates(direction);
  const float kept = kernels_->magnitudes(coordinates_.data(), padded_rank()).sum_of_squares;
  if (kept == 0 && std::all_of(direction, direction + units_, [](auto v) { return v == 0; })) {
    return scaled_coordinates(scale);
  }
  const float loss = 1 - kept;
  // A basis that is still small, or already past half of full rank, has little to save.
  const bool saves_time = rank_ >= 2 * tile && rank_ < units_ / 2;
  const float tolerance = saves_time ? tolerance_ : least_tolerance;
  const bool often_poor = loss > tolerance && mean_loss_ > tolerance;
  const bool grows = rank_ < units_ && (often_poor || loss > outlier_allowance * tolerance);
  mean_loss_ += loss_rate * ((grows ? 0 : loss) - mean_loss_);
  if (!grows) return scaled_coordinates(scale);
  grow(direction);
  return project(direction, scale);
}

void Subspace::grow(const std::int16_t* direction) {
  // Gram-Schmidt twice: the rounded basis is not quite orthogonal, and the residual is small.
  for (int pass = 0; pass < 2; ++pass) {
    if (pass > 0) {
      to_direction(residual_.data(), quantised_.data());
      direction = quantised_.data();
      find_coordinates(direction);
    }
    std::copy_n(direction, units_, residual_.data());
    for (std::size_t row = 0; row < padded_rank(); ++row) {
      coordinates_[row] *= row_scales_[row] * direction_scale * direction_scale;
    }
    kernels_->subtract_rows(basis_.leading(padded_rank(), units_), coordinates_.data(),
                            residual_.data());
  }
  // If the second pass removed much, the residual was only rounding, and no new direction.
  const Magnitudes left = kernels_->magnitudes(residual_.data(), units_);
  if (left.sum_of_squares < direction_scale * direction_scale / 2) return;
  kernels_->quantise(residual_.data(), units_, 127 / left.largest, quantised_.data());
  basis_.set_row(rank_, quantised_.data(), units_);
  std::copy_n(quantised_.data(), units_, residual_.data());
  const float length = std::sqrt(kernels_->magnitudes(residual_.data(), units_).sum_of_squares);
  row_scales_[rank_++] = 1 / (length * direction_scale);
}

}  // namespace rescp
