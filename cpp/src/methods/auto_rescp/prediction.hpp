#pragma once

#include <cstdint>

#include "checkpoint/archive.hpp"
#include "methods/auto_rescp/neighbours.hpp"

namespace rescp::auto_rescp {

// What a learner expects of one forecast's error. It is kept until the actual comes.
//   error = offset + bias + scale * score
struct Prediction {
  double bias = 0;
  double scale = 0;   // the mean |residual|
  double offset = 0;  // see FaultGuard
  double base = 0;    // the base scale
  double forecast_change = 0;
  double magnitude = 0;  // the larger of |forecast| and |last actual|
  double edge = 0;       // the edge that is nearer to the forecast, if `edge_chance` is above 0
  Key key = origin_key;
  // The rest have no unit.
  float edge_outwards = -1;
  float edge_chance = 0;  // that the actual is exactly that
  float log_scale = 0;    // the readout's log(scale / base)
  float skew = 0;         // how much heavier the upper tail is than the lower
  // How far the bias may be off, in bases, where it rests on novel inputs.
  float doubt_below = 0;
  float doubt_above = 0;
  float phase_factor = 1;  // on the readout's scale, and part of `scale`
  // How many times larger than elsewhere errors surely are at this phase, or 1. What is usual over
  // all phases says that much less of it.
  float phase_excess = 1;
  float readout_bias = 0;         // in bases, before it was multiplied by the trust
  float inflation = 1;            // a factor on the scale, for the intervals alone
  float phase_scale = 1;          // the usual |residual| at the target's phase, in bases
  float effective_size = 0;       // of the similarity weights, if there were any
  float training_weight = 0;      // 0 unless its features were kept
  std::uint8_t teaches = 1;       // its team, see teams.hpp
  std::uint8_t has_readouts = 0;  // if not, the bias is 0 and the scale is the base
  std::uint8_t calibrated = 0;    // whether the calibrator made its intervals
  std::uint8_t sketched = 0;      // and its quantiles

  // What only issuing needs is left out.
  void describe(Archive& archive) {
    archive("bias", bias);
    archive("scale", scale);
    archive("log_scale", log_scale);
    archive("edge", edge);
    archive("edge_chance", edge_chance);
    archive("magnitude", magnitude);
    archive("phase_factor", phase_factor);
    archive.numbers("key", bytes_of(key));
    archive("offset", offset);
    archive("base", base);
    archive("readout_bias", readout_bias);
    archive("phase_scale", phase_scale);
    archive("forecast_change", forecast_change);
    archive("effective_size", effective_size);
    archive("training_weight", training_weight);
    archive("teaches", teaches);
    archive("has_readouts", has_readouts);
    archive("calibrated", calibrated);
    archive("sketched", sketched);
  }
};

}  // namespace rescp::auto_rescp
