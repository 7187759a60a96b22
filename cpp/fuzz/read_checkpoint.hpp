#pragma once

#include <string>
#include <vector>

namespace rescp::fuzz {

// Makes the length and checksum valid, loads the bytes and uses the model or panel in every way.
// Returns whether they loaded. Any exception is a fault.
bool read_checkpoint(std::string bytes);

// Small checkpoints of every method in the present format, and those that releases wrote.
std::vector<std::string> seed_checkpoints();

}  // namespace rescp::fuzz
