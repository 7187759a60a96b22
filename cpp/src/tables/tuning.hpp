#pragma once

namespace rescp::tables::tuning {

#define TUNED(name, value) inline constexpr double name = value;
#include "tables/tuning.inc"
#undef TUNED

}  // namespace rescp::tables::tuning
