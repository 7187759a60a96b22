// Reads format 1, which release 0.1 wrote. That format is each part's memory, in a fixed order and
// with sizes that follow from the options. This folder knows that order and nothing of how the
// methods work today: it only copies values into named records.
#pragma once

#include <string>
#include <string_view>

#include "checkpoint/container.hpp"

namespace rescp::format1 {

// `body` is what lies between the header and the checksum.
std::string to_records(std::string_view body, CheckpointKind kind);

}  // namespace rescp::format1
