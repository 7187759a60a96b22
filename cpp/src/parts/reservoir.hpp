#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "checkpoint/archive.hpp"
#include "kernels/kernels.hpp"
#include "parts/wiring.hpp"

namespace rescp {

struct ReservoirOptions {
  int units;
  int inputs;
  double connectivity;
  double spectral_radius;
  double leak;
  double input_scaling;
  double bias_scaling;
  std::uint32_t seed;
};

// From the options of a method that offers them all.
ReservoirOptions reservoir_options(const auto& method, int inputs) {
  return {method.units,           inputs,      method.connectivity,
          method.spectral_radius, method.leak, method.input_scaling,
          method.bias_scaling,    method.seed};
}

// An echo state network: h <- (1 - leak) h + leak tanh(W h + W_in u + b).
// States are padded with zeros to whole tiles.
class Reservoir {
 public:
  explicit Reservoir(const ReservoirOptions& options);

  void advance(const float* inputs);
  // The state that `advance` would reach.
  void peek(const float* inputs, float* next) const;
  void reset();

  [[nodiscard]] const float* state() const { return state_.data(); }
  [[nodiscard]] std::size_t units() const { return options_.units; }
  [[nodiscard]] std::size_t padded_units() const { return state_.size(); }
  [[nodiscard]] std::size_t inputs() const { return options_.inputs; }
  [[nodiscard]] std::vector<float> recurrent_weights() const;  // [unit][unit]
  [[nodiscard]] const float* input_weights() const {
    return input_weights_.data();
  }  // [input][padded unit]
  [[nodiscard]] const float* bias() const { return bias_.data(); }

  void describe(Archive& archive);

 private:
  void draw_weights();
  void compute_drive();
  // Such a reservoir reads its own state as more inputs, which is faster than quantising it.
  [[nodiscard]] bool is_small() const { return units() <= tile; }
  void wire_as_inputs();

  const Kernels* kernels_ = &kernels();
  ReservoirOptions options_;
  std::shared_ptr<const Wiring> wiring_;
  float gain_ = 0;  // W is the wiring times this
  Buffer<float> state_;
  Buffer<float> input_weights_;
  Buffer<float> bias_;
  Buffer<std::int16_t> quantised_;
  Buffer<std::int32_t> drive_;  // times `drive_gain_`, W h for the present state
  float drive_gain_ = 0;
};

}  // namespace rescp
