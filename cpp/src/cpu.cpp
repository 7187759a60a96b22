// Picks the kernels that this CPU can run.
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "drivers/threads.hpp"
#include "errors.hpp"
#include "kernels/kernels.hpp"
#include "rescp/build_info.hpp"

#ifdef RESCP_X86_KERNELS
#include <cpuid.h>
#endif

namespace rescp {

namespace baseline {
extern const Kernels table;
}
namespace avx2 {
extern const Kernels table;
}
namespace avx512 {
extern const Kernels table;
}

namespace {

constexpr std::array<std::string_view, 3> isa_names{"baseline", "avx2", "avx512"};

#ifdef RESCP_X86_KERNELS
constexpr std::array tables{&baseline::table, &avx2::table, &avx512::table};

// Asks CPUID itself: __builtin_cpu_supports needs a runtime library that clang-cl does not link.
std::size_t best_isa() {
  const auto has = [](unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; };
  unsigned a = 0;
  unsigned b = 0;
  unsigned c = 0;
  unsigned d = 0;
  if (__get_cpuid(1, &a, &b, &c, &d) == 0 || !has(c, bit_OSXSAVE | bit_AVX | bit_FMA)) return 0;
  unsigned saved_registers = 0;  // by the operating system
  __asm__("xgetbv" : "=a"(saved_registers), "=d"(d) : "c"(0));
  if (__get_cpuid_count(7, 0, &a, &b, &c, &d) == 0) return 0;
  if (!has(saved_registers, 0x06) || !has(b, bit_AVX2)) return 0;
  const unsigned avx512 = bit_AVX512F | bit_AVX512BW | bit_AVX512DQ | bit_AVX512VL;
  return has(saved_registers, 0xE6) && has(b, avx512) ? 2 : 1;
}
#else
constexpr std::array tables{&baseline::table};
std::size_t best_isa() { return 0; }
#endif

std::size_t choose_isa() {
  const char* cap = std::getenv("RESCP_ISA");
  if (cap == nullptr || *cap == '\0') return best_isa();
  for (std::size_t isa = 0; isa < isa_names.size(); ++isa) {
    if (isa_names[isa] == cap) return isa < best_isa() ? isa : best_isa();
  }
  refuse("RESCP_ISA='", cap, "' is unknown; use baseline, avx2 or avx512, or unset it");
}

std::size_t chosen_isa() {
  static const std::size_t isa = choose_isa();
  return isa;
}

}  // namespace

const Kernels& kernels() { return *tables[chosen_isa()]; }

BuildInfo build_info() {
  return {.version = RESCP_VERSION,
          .compiler = RESCP_COMPILER,
          .isa = std::string(isa_names[chosen_isa()]),
          .available_isas = {isa_names.begin(), isa_names.begin() + best_isa() + 1},
          .openmp = has_openmp(),
          .max_threads = usable_threads()};
}

}  // namespace rescp
