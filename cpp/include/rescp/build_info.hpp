#pragma once

#include <string>
#include <vector>

#include "rescp/export.h"

namespace rescp {

struct BuildInfo {
  std::string version;
  std::string compiler;
  std::string isa;                          // the kernels in use
  std::vector<std::string> available_isas;  // those this CPU can run, slowest first
  bool openmp = false;
  int max_threads = 1;
};

// The environment variable RESCP_ISA, read once, caps the instruction set.
RESCP_API BuildInfo build_info();

}  // namespace rescp
