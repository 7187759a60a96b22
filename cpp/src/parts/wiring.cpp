#include "parts/wiring.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>
#include <tuple>

#include "parts/random.hpp"
#include "parts/spectral_radius.hpp"

namespace rescp {
namespace {

constexpr int largest_entry = 127;

// In cycles, as measured with AVX2.
bool dense_is_faster(std::size_t units, std::size_t entries) {
  const std::size_t padded = round_up(units, tile);
  return padded * padded / 16 < entries * 3 / 2 + 10 * units;
}

}  // namespace

Wiring::Wiring(std::size_t units, double connectivity, std::uint32_t seed) : units_(units) {
  Random random(seed, 0);
  auto cells_left = static_cast<std::uint32_t>(units * units);
  auto entries_left = std::max<std::uint32_t>(std::lround(connectivity * cells_left), 1);
  if (dense_is_faster(units, entries_left)) {
    dense_ = std::make_unique<TiledMatrix>(allocated(TiledMatrix(units, units)));
  }
  int heaviest_row = 0;
  for (std::size_t row = 0; row < units; ++row) {
    int row_weight = 0;
    for (std::size_t column = 0; column < units; ++column, --cells_left) {
      // The first unit always feeds itself: with no cycle, a very sparse matrix has radius zero.
      const bool anchor = row == 0 && column == 0;
      if (!anchor && random.below(cells_left) >= entries_left) continue;
      --entries_left;
      const int size = anchor ? largest_entry : 1 + static_cast<int>(random.below(largest_entry));
      columns_.push_back(static_cast<std::uint16_t>(column));
      values_.push_back(static_cast<std::int8_t>(size * random.sign()));
      if (dense_) (*dense_)(row, column) = values_.back();
      row_weight += size;
    }
    row_ends_.push_back(static_cast<std::uint32_t>(values_.size()));
    heaviest_row = std::max(heaviest_row, row_weight);
  }
  const int within_int32 = INT32_MAX / heaviest_row - 1;
  quantised_limit_ = static_cast<float>(std::min(INT16_MAX, within_int32));

  const std::size_t padded = round_up(units, tile);
  std::vector<float> input(padded);
  std::vector<std::int16_t> quantised(padded);
  std::vector<std::int32_t> product(padded);
  spectral_radius_ = static_cast<float>(estimate_spectral_radius(units, [&](double* vector) {
    std::copy_n(vector, units, input.begin());
    const double factor = multiply(input.data(), quantised.data(), product.data());
    for (std::size_t unit = 0; unit < units; ++unit) vector[unit] = factor * product[unit];
  }));
}

std::shared_ptr<const Wiring> Wiring::shared(std::size_t units, double connectivity,
                                             std::uint32_t seed) {
  using Live =
      std::map<std::tuple<std::size_t, double, std::uint32_t>, std::weak_ptr<const Wiring>>;
  // Never destroyed, because a daemon thread may still be making a model at exit.
  static std::mutex& mutex = *new std::mutex;
  static Live& live = *new Live;
  const std::tuple key(units, connectivity, seed);
  {
    const std::scoped_lock lock(mutex);
    std::erase_if(live, [](const auto& entry) { return entry.second.expired(); });
    if (auto wiring = live[key].lock()) return wiring;
  }
  // Built unlocked, so that neither another thread nor a forked child waits for it.
  auto wiring = std::make_shared<const Wiring>(units, connectivity, seed);
  const std::scoped_lock lock(mutex);
  live[key] = wiring;
  return wiring;
}

float Wiring::multiply(const float* vector, std::int16_t* quantised, std::int32_t* out) const {
  const std::size_t padded = round_up(units_, tile);
  const float largest = kernels_->magnitudes(vector, padded).largest;
  kernels_->quantise(vector, padded, largest > 0 ? quantised_limit_ / largest : 0, quantised);
  if (dense_) {
    kernels_->tiled_product(dense_->leading(units_, units_), quantised, out);
  } else {
    kernels_->sparse_product({row_ends_.data(), columns_.data(), values_.data(), units_}, quantised,
                             out);
  }
  return largest / quantised_limit_;
}

std::vector<float> Wiring::entries() const {
  std::vector<float> entries(units_ * units_);
  std::size_t entry = 0;
  for (std::size_t row = 0; row < units_; ++row) {
    for (; entry < row_ends_[row]; ++entry)
      entries[row * units_ + columns_[entry]] = values_[entry];
  }
  return entries;
}

}  // namespace rescp
