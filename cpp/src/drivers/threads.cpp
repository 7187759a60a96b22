#include "drivers/threads.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <string_view>

#ifdef _OPENMP
#include <omp.h>
#ifndef _WIN32
#include <pthread.h>
#endif
#endif

namespace rescp {

#ifdef _OPENMP
namespace {

constexpr std::uint64_t cost_of_waking_threads = 4'000'000;
constexpr int most_parts = 256;
constexpr std::size_t runs_in_part = 32;

// On a cache line of its own.
struct alignas(64) Part {
  std::atomic<std::size_t> taken = 0;
};

// Whether this process was forked, and has run no new program since, before this code was loaded.
// Linux tells by a flag, PF_FORKNOEXEC, in the seventh field after the name.
bool was_forked() noexcept {
  std::array<char, 512> line{};
  std::FILE* file = std::fopen("/proc/self/stat", "r");
  if (file == nullptr) return false;
  const std::string_view fields(line.data(), std::fread(line.data(), 1, line.size() - 1, file));
  static_cast<void>(std::fclose(file));
  std::size_t place = fields.rfind(')');
  for (int field = 0; field < 7; ++field) place = fields.find(' ', place + 1);
  constexpr unsigned long forked_without_exec = 0x40;
  return (std::strtoul(line.data() + (place + 1), nullptr, 10) & forked_without_exec) != 0;
}

// libgomp hangs in a forked child if any library used its threads in the parent.
bool forked = was_forked();
#ifndef _WIN32
[[maybe_unused]] const int fork_watch = pthread_atfork(nullptr, nullptr, [] { forked = true; });
#endif

}  // namespace

bool has_openmp() { return true; }

int usable_threads(int most) {
  const int allowed = forked ? 1 : omp_get_max_threads();
  return most > 0 ? std::min(most, allowed) : allowed;
}
#else
bool has_openmp() { return false; }
int usable_threads(int /*most*/) { return 1; }
#endif

void parallel_for(std::size_t count, [[maybe_unused]] int most_threads,
                  [[maybe_unused]] std::uint64_t cost_each, Order order,
                  void (*call)(const void* body, std::size_t i), const void* body) {
  // Those of the items from `first` to `end` that come from `from` to `to` in the order.
  const auto call_some = [=](std::size_t first, std::size_t end, std::size_t from, std::size_t to) {
    for (std::size_t i = from; i < to; ++i)
      call(body, order == Order::forwards ? first + i : end - 1 - i);
  };
#ifdef _OPENMP
  const bool worthwhile = count > 1 && count * cost_each >= cost_of_waking_threads;
  const std::size_t threads = worthwhile ? std::min(usable_threads(most_threads), most_parts) : 1;
  if (threads > 1) {
    // Each thread has a part of its own, which is still in its cache from the call before. When
    // that is done, it helps with the others.
    std::array<Part, most_parts> parts;
    const std::size_t run = std::max<std::size_t>(count / threads / runs_in_part, 1);
    std::exception_ptr raised;  // one that left its thread would abort the process
#pragma omp parallel num_threads(threads)
    try {
      for (std::size_t turn = 0; turn < threads; ++turn) {
        const std::size_t part = (omp_get_thread_num() + turn) % threads;
        const std::size_t first = count * part / threads;
        const std::size_t end = count * (part + 1) / threads;
        for (std::size_t from = 0; (from = parts[part].taken.fetch_add(run)) < end - first;) {
          call_some(first, end, from, std::min(from + run, end - first));
        }
      }
    } catch (...) {
#pragma omp critical(rescp_raised)
      raised = std::current_exception();
    }
    if (raised) std::rethrow_exception(raised);
    return;
  }
#endif
  call_some(0, count, 0, count);
}

}  // namespace rescp
