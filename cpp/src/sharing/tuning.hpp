#pragma once

namespace rescp::sharing::tuning {

#define TUNED(name, value) inline constexpr double name = value;
#include "sharing/tuning.inc"
#undef TUNED

}  // namespace rescp::sharing::tuning
