#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace rescp {

// The CRC-32 of zlib and PNG, sixteen bytes a step.
inline std::uint32_t crc32(std::string_view bytes) {
  constexpr std::size_t step = 16;
  // tables[k][b] is the remainder of the byte b followed by k zero bytes.
  static constexpr auto tables = [] {
    std::array<std::array<std::uint32_t, 256>, step> made{};
    for (std::uint32_t byte = 0; byte < 256; ++byte) {
      std::uint32_t remainder = byte;
      for (auto& table : made) {
        for (int bit = 0; bit < 8; ++bit)
          remainder = (remainder >> 1) ^ (remainder & 1) * 0xEDB88320;
        table[byte] = remainder;
      }
    }
    return made;
  }();

  std::uint32_t crc = ~0U;
  for (; bytes.size() >= step; bytes.remove_prefix(step)) {
    std::uint32_t next = 0;
    for (std::size_t i = step; i-- > 0;) {
      const std::uint32_t carried = i < 4 ? crc >> (8 * i) : 0;
      next ^= tables[step - 1 - i][static_cast<std::uint8_t>(bytes[i] ^ carried)];
    }
    crc = next;
  }
  for (const char byte : bytes) crc = (crc >> 8) ^ tables[0][static_cast<std::uint8_t>(byte ^ crc)];
  return ~crc;
}

}  // namespace rescp
