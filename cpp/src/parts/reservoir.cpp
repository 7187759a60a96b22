#include "parts/reservoir.hpp"

#include <algorithm>

#include "parts/random.hpp"
#include "rescp/limits.hpp"

namespace rescp {
namespace {

ReservoirOptions checked(const ReservoirOptions& options) {
  require_between("units", options.units, 1, limits::units);
  require_between("n_inputs", options.inputs, 1, 2 * limits::features);
  require_positive("connectivity", options.connectivity, 1);
  require_between("spectral_radius", options.spectral_radius, 0, 100);
  require_positive("leak", options.leak, 1);
  require_positive("input_scaling", options.input_scaling, 100);
  require_between("bias_scaling", options.bias_scaling, 0, 100);
  return options;
}

}  // namespace

Reservoir::Reservoir(const ReservoirOptions& options)
    : options_(checked(options)),
      state_(round_up(options.units, tile)),
      input_weights_(state_.size() * (options.inputs + (is_small() ? options.units : 0))),
      bias_(state_.size()),
      quantised_(state_.size()),
      drive_(state_.size()) {}

void Reservoir::describe(Archive& archive) {
  archive.table("state", state_, Rows::first(units()));
  archive.scratch(input_weights_);
  archive.scratch(bias_);
  archive.scratch(quantised_);
  archive.scratch(drive_);
  if (archive.allocating()) draw_weights();
  // Saved, because another platform may estimate the radius a bit differently.
  archive("gain", gain_);
  if (is_small() && (archive.allocating() || archive.loading())) wire_as_inputs();
  if (archive.loading()) compute_drive();
}

void Reservoir::draw_weights() {
  wiring_ = Wiring::shared(units(), options_.connectivity, options_.seed);
  gain_ = static_cast<float>(options_.spectral_radius / wiring_->spectral_radius());
  Random signs(options_.seed, 1);
  for (std::size_t input = 0; input < inputs(); ++input) {
    std::generate_n(&input_weights_[input * padded_units()], units(),
                    [&] { return static_cast<float>(options_.input_scaling * signs.sign()); });
  }
  Random offsets(options_.seed, 2);
  std::generate_n(bias_.data(), units(),
                  [&] { return static_cast<float>(options_.bias_scaling * offsets.symmetric()); });
}

void Reservoir::wire_as_inputs() {
  const std::vector<float> weights = recurrent_weights();
  for (std::size_t to = 0; to < units(); ++to) {
    for (std::size_t from = 0; from < units(); ++from) {
      input_weights_[(inputs() + from) * padded_units() + to] = weights[to * units() + from];
    }
  }
}

void Reservoir::compute_drive() {
  if (is_small()) return;
  drive_gain_ = gain_ * wiring_->multiply(state_.data(), quantised_.data(), drive_.data());
}

void Reservoir::peek(const float* inputs, float* next) const {
  kernels_->update_reservoir({.state = state_.data(),
                              .drive = drive_.data(),
                              .input_weights = input_weights_.data(),
                              .inputs = inputs,
                              .bias = bias_.data(),
                              .units = padded_units(),
                              .n_inputs = this->inputs(),
                              .fed_back = is_small() ? units() : 0,
                              .gain = drive_gain_,
                              .leak = static_cast<float>(options_.leak)},
                             next);
}

void Reservoir::advance(const float* inputs) {
  peek(inputs, state_.data());
  compute_drive();
}

void Reservoir::reset() {
  std::fill(state_.begin(), state_.end(), 0.0F);
  compute_drive();
}

std::vector<float> Reservoir::recurrent_weights() const {
  std::vector<float> weights = wiring_->entries();
  for (float& weight : weights) weight *= gain_;
  return weights;
}

}  // namespace rescp
