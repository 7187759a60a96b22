#pragma once

namespace rescp::distribution::tuning {

#define TUNED(name, value) inline constexpr double name = value;
#include "distribution/tuning.inc"
#undef TUNED

}  // namespace rescp::distribution::tuning
