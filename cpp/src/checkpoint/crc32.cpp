#include "checkpoint/crc32.hpp"

#include <array>
#include <cstddef>

#ifdef RESCP_X86_KERNELS
#include <cpuid.h>
#include <wmmintrin.h>
#endif

namespace rescp {
namespace {

// Continues a remainder, sixteen bytes a step.
std::uint32_t by_tables(std::uint32_t crc, std::string_view bytes) {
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

  for (; bytes.size() >= step; bytes.remove_prefix(step)) {
    std::uint32_t next = 0;
    for (std::size_t i = step; i-- > 0;) {
      const std::uint32_t carried = i < 4 ? crc >> (8 * i) : 0;
      next ^= tables[step - 1 - i][static_cast<std::uint8_t>(bytes[i] ^ carried)];
    }
    crc = next;
  }
  for (const char byte : bytes) crc = (crc >> 8) ^ tables[0][static_cast<std::uint8_t>(byte ^ crc)];
  return crc;
}

#ifdef RESCP_X86_KERNELS
constexpr std::size_t lanes = 4;
constexpr std::size_t block = lanes * sizeof(__m128i);

bool has_carryless_products() {
  std::array<unsigned, 4> r{};
  return __get_cpuid(1, r.data(), &r[1], &r[2], &r[3]) != 0 && (r[2] & bit_PCLMUL) != 0;
}

// The same for whole blocks, several times faster. Modulo the polynomial, moving a lane one block
// on is a product with a constant, so all blocks fold into the last, which the tables then take.
[[gnu::target("pclmul")]] std::uint32_t by_folding(std::uint32_t crc, std::string_view bytes) {
  // x^(512 - 32) and x^(512 + 32) modulo the polynomial, with their bits reversed.
  const __m128i powers = _mm_set_epi64x(0x1C6E41596, 0x154442BD4);
  const auto* next = reinterpret_cast<const __m128i*>(bytes.data());
  __m128i folded[lanes];
  for (__m128i& lane : folded) lane = _mm_loadu_si128(next++);
  folded[0] ^= _mm_cvtsi32_si128(static_cast<int>(crc));
  for (std::size_t done = block; done < bytes.size(); done += block) {
    for (__m128i& lane : folded) {
      lane = _mm_clmulepi64_si128(lane, powers, 0x00) ^ _mm_clmulepi64_si128(lane, powers, 0x11) ^
             _mm_loadu_si128(next++);
    }
  }
  return by_tables(0, {reinterpret_cast<const char*>(folded), block});
}
#endif

}  // namespace

std::uint32_t crc32(std::string_view bytes) {
  std::uint32_t crc = ~0U;
#ifdef RESCP_X86_KERNELS
  static const bool can_fold = has_carryless_products();
  if (const std::size_t whole = bytes.size() / block * block; can_fold && whole > 0) {
    crc = by_folding(crc, bytes.substr(0, whole));
    bytes.remove_prefix(whole);
  }
#endif
  return ~by_tables(crc, bytes);
}

}  // namespace rescp
