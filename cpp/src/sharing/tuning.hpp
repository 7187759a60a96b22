#pragma once
#include <cstdlib>
namespace rescp::sharing::tuning {
inline double env(const char* n, double v) {
  const char* t = std::getenv(n);
  return t ? std::atof(t) : v;
}
#define TUNED(name, value) inline const double name = env(#name, value);
#include "sharing/tuning.inc"
#undef TUNED

}  // namespace rescp::sharing::tuning
