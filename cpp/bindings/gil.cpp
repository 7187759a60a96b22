#include "gil.hpp"

#include <atomic>
#include <chrono>
#include <exception>
#include <thread>
#include <utility>

#ifndef _WIN32
#include <pthread.h>
#endif

namespace rescp::bindings {
namespace {

// It rises only under the GIL, which Python holds while it forks, so a fork sees it only fall.
std::atomic<int> threads_in_core = 0;
std::uint64_t generation = 0;

#ifndef _WIN32
void wait_for_the_core() {
  while (threads_in_core > 0) std::this_thread::sleep_for(std::chrono::microseconds(200));
}

[[maybe_unused]] const int fork_watch =
    pthread_atfork(wait_for_the_core, nullptr, [] { ++generation; });
#endif

}  // namespace

void park_thread() {
  while (true) std::this_thread::sleep_for(std::chrono::hours(1));
}

std::uint64_t fork_generation() { return generation; }

void Working::begin() {
  ++threads_in_core;
  thread_ = PyEval_SaveThread();
}

void Working::end() {
  --threads_in_core;
  parked_at_exit([&] { PyEval_RestoreThread(thread_); });
}

void Working::with_gil(const std::function<void()>& call) {
  end();
  std::exception_ptr raised;
  parked_at_exit([&] {
    try {
      if (PyErr_CheckSignals() != 0) throw py::error_already_set();
      call();
    } catch (const std::exception&) {
      raised = std::current_exception();
    }
  });
  begin();
  if (raised) std::rethrow_exception(raised);
}

}  // namespace rescp::bindings
