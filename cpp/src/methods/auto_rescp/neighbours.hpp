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
#include "methods/auto_rescp/overlap.hpp"
#include "methods/auto_rescp/tuning.hpp"
#include "parts/prefetch.hpp"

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
  explicit Neighbours(std::size_t capacity)
      : keys_(round_up(capacity, tile)), sample_(round_up(capacity / sample_stride + 1, tile)) {}

  [[nodiscard]] bool has_keys() const { return keys_.size() > 0; }
  // For one that had no room for keys. The first n positions get the origin's.
  void make_room(std::size_t capacity, std::size_t n) {
    if (has_keys()) return;
    *this = Neighbours(capacity);
    keys_.allocate();
    sample_.allocate();
    for (std::size_t position = 0; position < n; ++position) set(position, origin_key);
  }

  void set(std::size_t position, const Key& key) {
    keys_[position] = key;
    const std::size_t run = position / sample_stride;
    // By the golden ratio, so that the sample favours no phase.
    const std::uint64_t draw = static_cast<std::uint32_t>(run * golden_step);
    if (position % sample_stride == draw * sample_stride >> 32) sample_[run] = key;
  }

  // Writes the weights of the first n positions.
  WeightSums weigh(const Key& query, std::size_t n, float* weights) const {
    return kernels_->weigh_keys(keys_.data(), n, query, static_cast<float>(sharpness_), weights);
  }
  WeightSums weigh(const Key& query, std::span<const std::uint32_t> positions,
                   float* weights) const {
    return kernels_->weigh_chosen_keys(keys_.data(), positions.data(), positions.size(), query,
                                       static_cast<float>(sharpness_), weights);
  }
  // The sums over the first n positions, from a sample of them once there are many. Only a tail's
  // few neighbours place a bound, and their own noise is much the larger.
  WeightSums estimate_sums(const Key& query, std::size_t n, float* workspace) const {
    if (static_cast<double>(n) <= tuning::sample_keys_from) return weigh(query, n, workspace);
    const std::size_t runs = n / sample_stride;
    const WeightSums sums = kernels_->weigh_keys(sample_.data(), runs, query,
                                                 static_cast<float>(sharpness_), workspace);
    const float factor = static_cast<float>(n) / static_cast<float>(runs);
    return {factor * sums.total, factor * sums.squares};
  }

  // Some of the sample, and the keys of a few scores from each end of the order.
  void prefetch(std::span<const std::uint32_t> positions, std::size_t piece) const {
    constexpr std::size_t sampled = 32;
    constexpr std::size_t ranks = 8;
    const std::size_t first = piece * ranks;
    if (!has_keys() || (piece + 1) * sampled * sample_stride > positions.size()) return;
    rescp::prefetch(&sample_[piece * sampled], sampled);
    for (std::size_t rank = first; rank < first + ranks; ++rank) {
      __builtin_prefetch(&keys_[positions[rank]]);
      __builtin_prefetch(&keys_[positions[positions.size() - 1 - rank]]);
    }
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
    archive.scratch(sample_);
    const std::size_t wanted = has_keys() ? n : 0;
    archive.stream<std::uint8_t>("keys", wanted * key_size, [&](auto& put) {
      put(reinterpret_cast<const std::uint8_t*>(keys_.data()), wanted * key_size);
    });
    std::vector<std::uint8_t> bytes;
    if (archive.loading()) archive.any_numbers("keys", bytes);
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
  static constexpr auto sample_stride = static_cast<std::size_t>(tuning::key_sample_stride);

  const Kernels* kernels_ = &kernels();
  Buffer<Key> keys_;    // by position
  Buffer<Key> sample_;  // one of each run of `sample_stride` positions
  double sharpness_ = tuning::first_sharpness;
};

}  // namespace rescp::auto_rescp
