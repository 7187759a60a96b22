// Loops that describe a situation and find the past ones like it.
#pragma once

#include "kernels/kernels.hpp"
#include "kernels/simd.hpp"

namespace rescp::RESCP_ISA {
namespace {

using KeyHalves [[gnu::vector_size(key_size)]] = std::uint64_t;

inline void logarithms(float* values, std::size_t n) {
  constexpr std::uint32_t root_half = 0x3F3504F3;
  for (std::size_t i = 0; i < n; i += lanes) {
    // value = 2^power m, with m between the roots of 1/2 and 2.
    const Words shifted = load<Words>(values + i) - root_half;
    const Floats power = to_floats(bits<Ints>(shifted) >> 23);
    const auto m = bits<Floats>((shifted & 0x7FFFFFU) + root_half);
    // ln m = 2 atanh t, whose series is good to 3e-8 here.
    const Floats t = (m - 1.0F) / (m + 1.0F);
    const Floats tt = t * t;
    const Floats series = 2.0F + tt * (2.0F / 3 + tt * (2.0F / 5 + tt * (2.0F / 7)));
    store(values + i, power * 0.693147181F + t * series);
  }
}

// The keys that a kernel weighs: those that are chosen, or without any choice the first.
template <bool chooses>
struct KeyRows {
  const Key* keys;
  const std::uint32_t* chosen;

  const Key* operator[](std::size_t row) const { return keys + (chooses ? chosen[row] : row); }
};

#ifdef __AVX2__
inline constexpr std::size_t keys_at_once = 8;

// For each of some keys from `row` on, the sum of its bytes' absolute differences from the query.
template <bool chooses>
inline auto distances(KeyRows<chooses> rows, std::size_t row, KeyHalves query) {
  const __m256i twice = _mm256_broadcastsi128_si256(bits<__m128i>(query));
  const auto pair = [=](std::size_t i) {
    if constexpr (!chooses) return _mm256_sad_epu8(load<__m256i>(rows[row + 2 * i]), twice);
    const __m256i both =
        _mm256_set_m128i(load<__m128i>(rows[row + 4 + i]), load<__m128i>(rows[row + i]));
    return _mm256_sad_epu8(both, twice);
  };
  const __m256i halves = _mm256_packs_epi32(_mm256_packs_epi32(pair(0), pair(1)),
                                            _mm256_packs_epi32(pair(2), pair(3)));
  const __m256i sums = _mm256_madd_epi16(halves, _mm256_set1_epi16(1));
  return chooses ? sums
                 : _mm256_permutevar8x32_epi32(sums, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
}
#else
inline constexpr std::size_t keys_at_once = 4;

inline KeyHalves half_distances(KeyHalves a, KeyHalves b) {
#ifdef __SSE2__
  return bits<KeyHalves>(_mm_sad_epu8(bits<__m128i>(a), bits<__m128i>(b)));
#else
  using Bytes [[gnu::vector_size(key_size)]] = std::uint8_t;
  const auto gaps =
      bits<KeyHalves>(max(bits<Bytes>(a), bits<Bytes>(b)) - min(bits<Bytes>(a), bits<Bytes>(b)));
  KeyHalves sums = (gaps & 0x00FF00FF00FF00FFU) + (gaps >> 8 & 0x00FF00FF00FF00FFU);
  sums += sums >> 32;
  return (sums + (sums >> 16)) & 0xFFFFU;
#endif
}

template <bool chooses>
inline auto distances(KeyRows<chooses> rows, std::size_t row, KeyHalves query) {
  const auto pair = [=](std::size_t first) {
    return half_distances(load<KeyHalves>(rows[first]), query) |
           half_distances(load<KeyHalves>(rows[first + 1]), query) << 32;
  };
  const KeyHalves front = pair(row);
  const KeyHalves back = pair(row + 2);
  return KeyHalves{front[0], back[0]} + KeyHalves{front[1], back[1]};
}
#endif

// In two passes, whose short chains of dependent steps overlap better than one long one.
template <bool chooses>
inline WeightSums weigh_rows(KeyRows<chooses> rows, std::size_t n, const Key& query,
                             float sharpness, float* out) {
  const auto wanted = load<KeyHalves>(&query);
  for (std::size_t row = 0; row < n; row += keys_at_once) {
    store(out + row, distances(rows, row, wanted));
  }
  const float reach = 1 / (sharpness * sharpness);
  const auto weights = [=](std::size_t row) {
    const Floats distance = to_floats(load<Ints>(out + row));
    const Floats root = reach / (reach + distance * distance);
    const Floats weight = (root * root) * (root * root);
    store(out + row, weight);
    return weight;
  };
  Floats total{};
  Floats squares{};
  const auto add = [&](Floats first, Floats second) {
    total += first + second;
    squares += first * first + second * second;
  };
  std::size_t row = 0;
  for (; row + 2 * lanes <= n; row += 2 * lanes) add(weights(row), weights(row + lanes));
  for (; row < n; row += lanes) add(first_lanes(n - row, weights(row)), Floats{});
  return {sum(total), sum(squares)};
}

inline WeightSums weigh_keys(const Key* keys, std::size_t n, const Key& query, float sharpness,
                             float* out) {
  return weigh_rows<false>({keys, nullptr}, n, query, sharpness, out);
}

inline WeightSums weigh_chosen_keys(const Key* keys, const std::uint32_t* chosen, std::size_t n,
                                    const Key& query, float sharpness, float* out) {
  return weigh_rows<true>({keys, chosen}, n, query, sharpness, out);
}

}  // namespace
}  // namespace rescp::RESCP_ISA
