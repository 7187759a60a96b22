#pragma once

namespace rescp::tuning {

#define TUNED(name, value) inline constexpr double name = value;
#include "parts/tuning.inc"
#undef TUNED

}  // namespace rescp::tuning
