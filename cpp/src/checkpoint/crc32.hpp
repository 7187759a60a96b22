#pragma once

#include <cstdint>
#include <string_view>

namespace rescp {

// The CRC-32 of zlib and PNG.
std::uint32_t crc32(std::string_view bytes);

}  // namespace rescp
