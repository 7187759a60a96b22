#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "methods/auto_rescp/neighbours.hpp"

namespace rescp::auto_rescp {

// A window's similarity weights for one situation, in the order of its scores. They are worked out
// a chunk at a time as they are needed, so an interval pays only for its two tails.
class RankedWeights {
 public:
  explicit RankedWeights(std::size_t capacity)
      : weights_(round_up(capacity, chunk)), chunk_totals_(weights_.size() / chunk) {}

  // `positions` are those of the sorted scores, at least one. Returns the estimated sums.
  WeightSums begin(const Neighbours& neighbours, const Key& query,
                   std::span<const std::uint32_t> positions) {
    neighbours_ = &neighbours;
    query_ = query;
    positions_ = positions;
    std::fill_n(chunk_totals_.data(), chunks(), unweighed);
    return neighbours.estimate_sums(query, positions.size(), weights_.data());
  }

  // The rank of the lowest score that is left after cutting off at most `mass` from below.
  std::size_t lowest_left(double mass) {
    std::size_t index = 0;
    for (; mass >= chunk_total(index) && index + 1 < chunks(); ++index) mass -= chunk_total(index);
    std::size_t rank = index * chunk;
    const std::size_t last = chunk_end(index) - 1;
    for (; rank + 4 <= last && mass >= four_from(rank); rank += 4) mass -= four_from(rank);
    for (; rank < last && mass >= weights_[rank]; ++rank) mass -= weights_[rank];
    return rank;
  }
  // And of the highest, from above.
  std::size_t highest_left(double mass) {
    std::size_t index = chunks() - 1;
    for (; mass >= chunk_total(index) && index > 0; --index) mass -= chunk_total(index);
    std::size_t rank = chunk_end(index) - 1;
    const std::size_t last = index * chunk;
    for (; rank >= last + 4 && mass >= four_from(rank - 3); rank -= 4) mass -= four_from(rank - 3);
    for (; rank > last && mass >= weights_[rank]; --rank) mass -= weights_[rank];
    return rank;
  }

  // The weight of the `count` lowest scores.
  double of_lowest(std::size_t count) {
    double total = 0;
    for (std::size_t index = 0; index * chunk < count; ++index) total += chunk_total(index);
    const std::size_t end = count > 0 ? chunk_end((count - 1) / chunk) : 0;
    for (std::size_t rank = count; rank < end; ++rank) total -= weights_[rank];
    return total;
  }

  void describe(Archive& archive) {
    archive.scratch(weights_);
    archive.scratch(chunk_totals_);
  }

 private:
  static constexpr std::size_t chunk = 48;
  static constexpr float unweighed = -1;

  [[nodiscard]] std::size_t chunks() const { return round_up(positions_.size(), chunk) / chunk; }
  [[nodiscard]] std::size_t chunk_end(std::size_t index) const {
    return std::min((index + 1) * chunk, positions_.size());
  }
  [[nodiscard]] double four_from(std::size_t rank) const {
    return (weights_[rank] + weights_[rank + 1]) + (weights_[rank + 2] + weights_[rank + 3]);
  }
  double chunk_total(std::size_t index) {
    float& total = chunk_totals_[index];
    if (total == unweighed) {
      const std::size_t first = index * chunk;
      const auto positions = positions_.subspan(first, chunk_end(index) - first);
      total = neighbours_->weigh(query_, positions, &weights_[first]).total;
    }
    return total;
  }

  const Neighbours* neighbours_ = nullptr;
  Key query_{};
  std::span<const std::uint32_t> positions_;
  Buffer<float> weights_;  // by rank
  Buffer<float> chunk_totals_;
};

}  // namespace rescp::auto_rescp
