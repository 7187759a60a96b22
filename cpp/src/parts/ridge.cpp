// A ridge regression in a checkpoint, whose features may not be today's.
#include "parts/ridge.hpp"

#include <vector>

namespace rescp {
namespace {

// Where an entry of a symmetric matrix lies in its lower triangle, stored row by row.
std::size_t in_triangle(std::size_t i, std::size_t j) {
  return std::max(i, j) * (std::max(i, j) + 1) / 2 + std::min(i, j);
}

// Holds weight j at zero, which gives the fit that the other features would have had alone:
//   w <- w - P_j w_j / P_jj,   P <- P - P_j P_j' / P_jj
void drop_feature(std::size_t j, std::size_t inputs, std::vector<double>& inverse,
                  std::vector<double>& weights) {
  std::vector<double> column(inputs);
  for (std::size_t i = 0; i < inputs; ++i) column[i] = inverse[in_triangle(i, j)];
  for (std::size_t first = 0; first < weights.size(); first += inputs) {
    const double share = weights[first + j] / column[j];
    for (std::size_t i = 0; i < inputs; ++i) weights[first + i] -= share * column[i];
  }
  for (std::size_t i = 0; i < inputs; ++i) {
    for (std::size_t k = 0; k <= i; ++k) {
      inverse[in_triangle(i, k)] -= column[i] * column[k] / column[j];
    }
  }
}

}  // namespace

// A feature that is new keeps its prior: a weight of zero, and the whole variance 1 / ridge.
void Ridge::describe(Archive& archive, const FeatureMatch& features, const Sources& outputs) {
  const std::size_t stride = padded(inputs_);
  archive.scratch(inverse_);
  archive.scratch(weights_);
  archive.scratch(workspace_);
  for (std::size_t i = 0; archive.allocating() && i < inputs_; ++i) {
    entry(i, i) = 1 / ridge_;
  }
  if (!archive.transfers()) return;

  archive.stream<double>("inverse", in_triangle(inputs_, 0), [&](auto& put) {
    for (std::size_t i = 0; i < inputs_; ++i) {
      for (std::size_t j = 0; j <= i; j += double_tile)
        put(&entry(i, j), std::min(double_tile, i + 1 - j));
    }
  });
  archive.stream<double>("weights", outputs_ * inputs_, [&](auto& put) {
    for (std::size_t k = 0; k < outputs_; ++k) put(&weights_[k * stride], inputs_);
  });
  archive("next_renewal", next_renewal_);
  if (!archive.loading()) return;

  std::vector<double> triangle;
  std::vector<double> weights;
  archive.any_numbers("inverse", triangle);
  archive.any_numbers("weights", weights);
  const std::vector<std::size_t>& places = features.places();
  const std::size_t stored = places.size();
  archive.require([&] {
    return triangle.size() == in_triangle(stored, 0) && weights.size() == outputs.stored * stored;
  });
  next_renewal_ %= inputs_;
  for (std::size_t j = 0; j < stored; ++j) {
    if (places[j] == FeatureMatch::dropped) drop_feature(j, stored, triangle, weights);
  }
  for (std::size_t i = 0; i < stored; ++i) {
    if (places[i] == FeatureMatch::dropped) continue;
    for (std::size_t k = 0; k < outputs_; ++k)
      weights_[k * stride + places[i]] = weights[outputs.of[k] * stored + i];
    for (std::size_t j = 0; j <= i; ++j) {
      if (places[j] == FeatureMatch::dropped) continue;
      set_inverse(places[i], places[j], triangle[in_triangle(i, j)]);
    }
  }
}

}  // namespace rescp
