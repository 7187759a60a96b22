// Prints each kernel's time beside the least that this machine's bandwidth or arithmetic allows,
// a line of JSON each.
#include "kernels/kernels.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <string>

#include "buffer.hpp"
#include "errors.hpp"
#include "kernels/simd.hpp"

namespace {

using namespace rescp;
using namespace rescp::native;

template <class T>
Buffer<T> filled(std::size_t size, T value) {
  Buffer<T> buffer(size, value);
  buffer.allocate();
  return buffer;
}

void keep(auto value) { __asm__ volatile("" : : "g"(&value) : "memory"); }

double best_seconds(const auto& work) {
  constexpr int calls = 20;
  double best = 1e9;
  for (int round = 0; round < 100; ++round) {
    const auto start = std::chrono::steady_clock::now();
    for (int call = 0; call < calls; ++call) work();
    const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start;
    best = std::min(best, spent.count() / calls);
  }
  return best;
}

double seconds_to_read(const std::int8_t* bytes, std::size_t size) {
  return best_seconds([=] {
    Words seen[4]{};
    for (std::size_t i = 0; i < size; i += sizeof seen) {
      for (std::size_t k = 0; k < 4; ++k) seen[k] |= load<Words>(bytes + i + k * sizeof(Words));
    }
    keep(seen[0] | seen[1] | seen[2] | seen[3]);
  });
}

// Of one fused multiply-add on one float, with every unit busy.
double seconds_a_multiply_add() {
  constexpr std::size_t chains = 12;
  constexpr std::size_t turns = 1000;
  const double seconds = best_seconds([] {
    Floats sums[chains];
    for (std::size_t k = 0; k < chains; ++k) sums[k] = splat(static_cast<float>(k));
    for (std::size_t turn = 0; turn < turns; ++turn) {
      for (Floats& sum : sums) sum = sum * 0.999F + 0.5F;
    }
    Floats total{};
    for (const Floats sum : sums) total += sum;
    keep(total);
  });
  return seconds / (chains * turns * lanes);
}

void print(const std::string& name, double seconds, const char* limit, double least) {
  std::printf(R"({"name": "%s", "seconds": %g, "limit": "%s", "least": %g})"
              "\n",
              name.c_str(), seconds, limit, least);
}

void report_product(const char* purpose, std::size_t rows, std::size_t columns) {
  const auto matrix = filled<std::int8_t>(rows * columns, 3);
  const auto vector = filled<std::int16_t>(columns, 5);
  auto out = filled<std::int32_t>(rows, 0);
  const double seconds = best_seconds([&] {
    kernels().tiled_product({matrix.data(), rows, rows, columns}, vector.data(), out.data());
  });
  print(join(purpose, ", ", rows, " x ", columns, " bytes"), seconds, "only reading them",
        seconds_to_read(matrix.data(), matrix.size()));
}

void report_exp(std::size_t n) {
  constexpr int operations = 15;  // on each product
  const auto products = filled<std::int32_t>(n, -1000);
  auto out = filled<float>(n, 0);
  const double seconds =
      best_seconds([&] { kernels().exp_products(products.data(), n, 0, 1e-3F, out.data()); });
  print(join("exp of ", n, " products"), seconds, "its 15 operations at peak",
        static_cast<double>(n) * operations * seconds_a_multiply_add());
}

}  // namespace

int main() {
  report_product("reservoir", 512, 512);
  report_product("reservoir", 2048, 2048);
  report_product("scan", 4096, 96);
  report_product("scan at full rank", 4096, 512);
  report_exp(4096);
}
