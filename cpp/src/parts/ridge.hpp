#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <span>

#include "checkpoint/archive.hpp"
#include "kernels/kernels.hpp"
#include "parts/feature_list.hpp"
#include "parts/prefetch.hpp"
#include "parts/running.hpp"

namespace rescp {

// Online ridge regression of several outputs on the same inputs, by recursive least squares.
// With P the inverse of the inputs' weighted second moments plus the ridge, a sample x of weight c
// whose target is r above the prediction gives
//   v = P x / sqrt(1 / c + x'P x),   w <- w + v r / sqrt(1 / c + x'P x),   P <- P - v v'
// and then P <- P / (1 - 1 / memory) forgets. That would also wear the ridge away, and constant
// inputs would blow up. So each sample renews the ridge of one input, in turn, by a second update
// that observes that input's weight to be 0. Every tick is then equally long.
class Ridge {
 public:
  // `memory` is about how many samples it remembers. `drift` is the variance of a weight's own
  // move from one sample to the next.
  Ridge(std::size_t inputs, std::size_t outputs, double ridge, double memory, double drift = 0)
      : inputs_(inputs),
        outputs_(outputs),
        ridge_(ridge),
        rate_(1 / std::max(memory, static_cast<double>(inputs))),
        drift_(drift),
        inverse_(padded(inputs) * (padded(inputs) + double_tile) / 2),
        weights_(outputs * padded(inputs)),
        workspace_(2 * (padded(inputs) + outputs)) {}

  // Input vectors are padded with zeros to this length.
  static std::size_t padded(std::size_t inputs) { return round_up(inputs, double_tile); }

  void predict(const double* x, double* outputs) { kernels_->dot_rows(weights(), x, outputs); }

  // Each residual is a target less the present prediction. The sample's weight is positive.
  // No prediction for this sample moves by more than `largest_move`.
  void learn(const double* x, const double* residuals, double weight,
             double largest_move = std::numeric_limits<double>::infinity()) {
    const std::size_t stride = padded(inputs_);
    double* g = workspace_.data();  // the sample's gain
    double* c = g + stride;         // the ridge's
    double* sample_moves = c + stride;
    double* ridge_moves = sample_moves + outputs_;
    const std::size_t j = next_renewal_;
    copy_column(j, c);
    double leverage = 0;
    kernels_->symmetric_product(inverse(), x, g);
    kernels_->dot_rows({g, 1, stride}, x, &leverage);

    // Both updates are written as v v', so the inverse stays symmetric to the bit.
    const double sample_root = 1 / std::sqrt(1 / weight + leverage);
    for (std::size_t i = 0; i < stride; ++i) g[i] *= sample_root;
    const double shared = g[j];
    const double renewal = rate_ * static_cast<double>(inputs_) * ridge_;
    const double ridge_root = 1 / std::sqrt(1 / renewal + c[j] - shared * shared);
    for (std::size_t i = 0; i < stride; ++i) c[i] = (c[i] - shared * g[i]) * ridge_root;

    const double most = largest_move * (1 + 1 / (weight * leverage));
    for (std::size_t k = 0; k < outputs_; ++k) {
      sample_moves[k] = -clip(residuals[k], most) * sample_root;
      ridge_moves[k] = (weights_[k * stride + j] - sample_moves[k] * shared) * ridge_root;
    }
    kernels_->subtract_outer(weights(), {sample_moves, g}, {ridge_moves, c});
    kernels_->subtract_squares(inverse(), g, c, 1 / (1 - rate_));
    entry(j, j) += drift_ * static_cast<double>(inputs_);
    flush(j);
    next_renewal_ = j + 1 == inputs_ ? 0 : j + 1;
  }

  [[nodiscard]] double weight(std::size_t input) const { return weights_[input]; }
  // Sets the first output's weights, before any sample. The ridge still pulls them towards 0.
  void start_from(std::span<const double> weights) {
    std::copy(weights.begin(), weights.end(), weights_.data());
  }

  void prepare_to_predict() const { prefetch(weights_.data(), weights_.size()); }
  // The inverse is long enough for the processor to fetch it ahead by itself.
  void prepare_to_learn() const {
    prepare_to_predict();
    prefetch(workspace_.data(), workspace_.size());
  }

  void describe(Archive& archive, const FeatureMatch& features) {
    describe(archive, features, archive.loading() ? Sources::same(outputs_) : Sources());
  }
  // For a load in which the outputs may not be those that were stored.
  void describe(Archive& archive, const FeatureMatch& features, const Sources& outputs);

 private:
  // What an input that has fallen silent leaves behind would fade to subnormal numbers, where
  // arithmetic is slow.
  void flush(std::size_t j) {
    constexpr double tiny = 1e-100;
    const std::size_t stride = padded(inputs_);
    if (std::abs(weights_[j]) >= tiny || weights_[j] == 0) return;
    for (std::size_t k = 0; k < outputs_; ++k) weights_[k * stride + j] = 0;
    for (std::size_t i = 0; i < inputs_; ++i) {
      if (i != j) set_inverse(i, j, 0);
    }
  }

  // Of the inverse, in a tile on or below the diagonal.
  double& entry(std::size_t row, std::size_t column) {
    const std::size_t tile_row = row / double_tile;
    const std::size_t tiles_before = tile_row * (tile_row + 1) / 2 + column / double_tile;
    return inverse_[(tiles_before * double_tile + row % double_tile) * double_tile +
                    column % double_tile];
  }
  void copy_column(std::size_t column, double* to) {
    std::size_t first = 0;
    for (; first <= column; first += double_tile) {
      std::memcpy(to + first, &entry(column, first), double_tile * sizeof(double));
    }
    for (; first < inputs_; first += double_tile) {
      const double* top = &entry(first, column);
      for (std::size_t i = 0; i < double_tile; ++i) to[first + i] = top[i * double_tile];
    }
  }
  void set_inverse(std::size_t i, std::size_t j, double value) {
    if (i / double_tile >= j / double_tile) entry(i, j) = value;
    if (j / double_tile >= i / double_tile) entry(j, i) = value;
  }

  Symmetric inverse() { return {inverse_.data(), inputs_}; }
  DoubleRows weights() { return {weights_.data(), outputs_, padded(inputs_)}; }

  const Kernels* kernels_ = &kernels();
  std::size_t inputs_;
  std::size_t outputs_;
  double ridge_;
  double rate_;
  double drift_;
  std::uint64_t next_renewal_ = 0;  // the input whose ridge is renewed next
  Buffer<double> inverse_;          // of the inputs' weighted second moments plus the ridge
  Buffer<double> weights_;          // [output][input]
  Buffer<double> workspace_;
};

}  // namespace rescp
