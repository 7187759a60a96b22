#pragma once

#include "parts/tuning.hpp"

namespace rescp::auto_rescp::tuning {

using rescp::tuning::mean_normal_size;

#define TUNED(name, value) inline constexpr double name = value;
#include "methods/auto_rescp/tuning.inc"
#undef TUNED

}  // namespace rescp::auto_rescp::tuning
