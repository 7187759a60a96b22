// How much each past situation resembles the present.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "checkpoint/archive.hpp"
#include "kernels/kernels.hpp"
#include "methods/auto_rescp/tuning.hpp"

namespace rescp::auto_rescp {

inline constexpr Key origin_key{{0x8080808080808080, 0x8080808080808080}};

// Each coordinate is kept to a 32nd, from -4 to 4.
inline Key make_key(std::span<const double, key_size> coordinates) {
  std::uint8_t bytes[key_size];
  for (std::size_t i = 0; i < key_size; ++i) {
    const double place = std::min(255.0, std::max(0.0, 32 * coordinates[i] + 128.5));  // NaN: 0
    bytes[i] = static_cast<std::uint8_t>(static_cast<std::int32_t>(place));
  }
  return std::bit_cast<Key>(bytes);
}

inline std::span<std::uint8_t> bytes_of(Key& key) {
  return {reinterpret_cast<std::uint8_t*>(&key), key_size};
}

// A key for each position of a window, weighted by 1 / (1 + (sharpness distance)^2)^4. Unlike a
// Gaussian's, these weights need no exponential and never all vanish far from every key.
class Neighbours {
 public:
  explicit Neighbours(std::size_t capacity) : keys_(2 * round_up(capacity, tile)) {}

  // For one that had no room for keys. The first n positions get the origin's.
  void make_room(std::size_t capacity, std::size_t n) {
    if (keys_.size() > 0) return;
    *this = Neighbours(capacity);
    keys_.allocate();
    for (std::size_t position = 0; position < n; ++position) set(position, origin_key);
  }

  void set(std::size_t position, const Key& key) {
    keys_[front(position)] = key.halves[0];
    keys_[front(position) + tile] = key.halves[1];
  }

  // Writes the weights of the first n positions.
  WeightSums weigh(const Key& query, std::size_t n, float* weights) const {
    return kernels_->weigh_keys(keys_.data(), n, query, static_cast<float>(sharpness_), weights);
  }

  // Moves the effective sample size of later weights from `found` towards `wanted`.
  void adapt(double found, double wanted, double rate) {
    const double excess = (found - wanted) / (found + wanted);
    sharpness_ = std::clamp(sharpness_ * (1 + rate * excess), tuning::least_sharpness,
                            tuning::most_sharpness);
  }

  // The first n positions are in use.
  void describe(Archive& archive, std::size_t n) {
    archive.scratch(keys_);
    const std::size_t wanted = keys_.size() > 0 ? n : 0;
    std::vector<std::uint8_t> bytes;
    for (std::size_t i = 0; archive.saving() && i < wanted; ++i) {
      Key key{{keys_[front(i)], keys_[front(i) + tile]}};
      bytes.insert(bytes.end(), bytes_of(key).begin(), bytes_of(key).end());
    }
    archive.any_numbers("keys", bytes);
    // A learner that takes another lead may begin or cease to weigh.
    for (std::size_t i = 0; archive.loading() && i < wanted; ++i) {
      Key key = origin_key;
      if (bytes.size() == n * key_size)
        std::copy_n(&bytes[i * key_size], key_size, bytes_of(key).begin());
      set(i, key);
    }
    archive("sharpness", sharpness_);
  }

 private:
  // Where a key's first half lies, in the layout of Kernels::weigh_keys.
  static std::size_t front(std::size_t position) {
    return position / tile * 2 * tile + position % 2 * tile / 2 + position % tile / 2;
  }

  const Kernels* kernels_ = &kernels();
  Buffer<std::uint64_t> keys_;
  double sharpness_ = tuning::first_sharpness;
};

}  // namespace rescp::auto_rescp
