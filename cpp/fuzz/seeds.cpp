// Writes checkpoints of every method and format into a folder, for the fuzzer to start from.
#include <filesystem>
#include <fstream>
#include <iostream>

#include "read_checkpoint.hpp"

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  if (argc != 2) {
    std::cerr << "usage: rescp_fuzz_seeds FOLDER\n";
    return 2;
  }
  const std::filesystem::path folder = argv[1];
  std::filesystem::create_directories(folder);
  int number = 0;
  for (const std::string& checkpoint : rescp::fuzz::seed_checkpoints()) {
    std::ofstream(folder / ("seed-" + std::to_string(number++)), std::ios::binary) << checkpoint;
  }
}
