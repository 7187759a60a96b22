#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "kernels/kernels.hpp"
#include "parts/ring.hpp"
#include "parts/tiled_matrix.hpp"

namespace rescp {

// The latest states, a byte for each coordinate, numbered in order of arrival.
// Several windows can refer to them by number, and so share one scan.
class StateStore {
 public:
  // Coordinates of unit vectors are stored, and queried, times these.
  static constexpr float stored_scale = 126;
  static constexpr float query_scale = 16384;

  StateStore(std::size_t capacity, std::size_t dimensions)
      : ring_(capacity), states_(capacity, dimensions) {}

  // Returns the state's number, which wraps.
  std::uint32_t push(const std::int16_t* coordinates, std::size_t rank) {
    states_.set_row(ring_.push(), coordinates, rank);
    return next_number_++;
  }

  // Writes exp(cosine / temperature), up to a common factor, for the states oldest first.
  // Their mean follows, to stand in for a state that has left. `products` is workspace.
  void similarities(const std::int16_t* query, std::size_t rank, double temperature,
                    std::int32_t* products, float* out) const {
    const std::size_t n = size();
    out[0] = 1;
    if (n == 0) return;
    kernels_->tiled_product(states_.leading(n, rank), query, products);
    const std::int32_t top = kernels_->largest_product(products, n);
    const auto scale = static_cast<float>(1 / (temperature * stored_scale * query_scale));
    const std::size_t newer = ring_.next();
    float total = kernels_->exp_products(products + newer, n - newer, top, scale, out);
    total += kernels_->exp_products(products, newer, top, scale, out + n - newer);
    out[n] = total / static_cast<float>(n);
  }

  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(ring_.size()); }
  [[nodiscard]] std::uint32_t oldest_number() const { return next_number_ - size(); }

  void describe(Archive& archive, std::size_t rank) {
    ring_.describe(archive);
    archive("next_number", next_number_);
    states_.describe(archive, "states", size(), rank);
  }

 private:
  const Kernels* kernels_ = &kernels();
  Ring ring_;
  std::uint32_t next_number_ = 0;
  TiledMatrix states_;
};

}  // namespace rescp
