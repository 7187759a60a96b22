// Loops over the units of a reservoir state.
#pragma once

#include "kernels/kernels.hpp"
#include "kernels/simd.hpp"

namespace rescp::RESCP_ISA {
namespace {

inline void update_reservoir(const ReservoirUpdate& given, float* next) {
  const ReservoirUpdate update = given;  // a copy cannot alias `next`
  float before[tile];
  __builtin_memcpy(before, update.state, sizeof before);
  const std::size_t units = update.fed_back > 0 ? update.fed_back : update.units;
  for (std::size_t unit = 0; unit < units; unit += lanes) {
    Floats drive =
        to_floats(load<Ints>(update.drive + unit)) * update.gain + load(update.bias + unit);
    for (std::size_t input = 0; input < update.n_inputs; ++input) {
      drive += load(update.input_weights + input * update.units + unit) * update.inputs[input];
    }
    Floats fed{};
    for (std::size_t from = 0; from < update.fed_back; ++from) {
      fed += load(update.input_weights + (update.n_inputs + from) * update.units + unit) *
             before[from];
    }
    const Floats state =
        load(update.state + unit) * (1 - update.leak) + tanh(drive + fed) * update.leak;
    // A fading state would reach subnormal numbers, which are slow.
    store(next + unit, abs(state) > 1e-15F ? state : Floats{});
  }
}

inline Magnitudes magnitudes(const float* values, std::size_t n) {
  Floats most{};
  Floats squares{};
  for (std::size_t i = 0; i < n; i += lanes) {
    const Floats value = load(values + i);
    most = max(abs(value), most);
    squares += value * value;
  }
  return {largest(most), sum(squares)};
}

inline void quantise(const float* values, std::size_t n, float scale, std::int16_t* out) {
  for (std::size_t i = 0; i < n; i += lanes) {
    const Ints whole = round_to_ints(clamp(load(values + i) * scale, -32767, 32767));
    store(out + i, __builtin_convertvector(whole, HalfShorts));
  }
}

inline void rescale(const std::int32_t* values, const float* scales, std::size_t n, float* out) {
  for (std::size_t i = 0; i < n; i += lanes) {
    store(out + i, to_floats(load<Ints>(values + i)) * load(scales + i));
  }
}

}  // namespace
}  // namespace rescp::RESCP_ISA
