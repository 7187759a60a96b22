#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <cstdlib>
#include <iostream>

#include "rescp/build_info.hpp"

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  constexpr int skipped = 77;      // as CMakeLists.txt tells CTest
  const char* wanted = std::getenv("RESCP_ISA");
  if (wanted != nullptr && rescp::build_info().isa != wanted) {
    std::cout << "This CPU cannot run " << wanted << ".\n";
    return skipped;
  }
  return doctest::Context(argc, argv).run();
}
