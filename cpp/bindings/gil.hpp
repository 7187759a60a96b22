// Work without the GIL that is safe at exit and across a fork.
//
// At exit, Python before 3.14 ends a daemon thread that asks for the GIL by unwinding its stack,
// which aborts the process in C++. Such a thread is parked instead, as later Pythons do.
//
// A fork copies only the thread that calls it. So it waits until no other is inside the core, which
// leaves every model at a whole tick, and the child then knows that their locks have no owner.
#pragma once

#include <pybind11/pybind11.h>

#include <cstdint>
#include <functional>

#ifdef __GLIBCXX__
#include <cxxabi.h>
#endif

namespace rescp::bindings {

namespace py = pybind11;

[[noreturn]] void park_thread();

// Runs `work`, which may ask for the GIL.
decltype(auto) parked_at_exit(const auto& work) {
#ifdef __GLIBCXX__
  try {
    return work();
  } catch (const abi::__forced_unwind&) {
    park_thread();
  }
#else
  return work();
#endif
}

// How many forks lie between this process and the one that imported the module.
std::uint64_t fork_generation();

// Lets other threads run Python while this one waits, and touches no model.
class Waiting {
 public:
  Waiting() : thread_(PyEval_SaveThread()) {}
  Waiting(const Waiting&) = delete;
  Waiting& operator=(const Waiting&) = delete;
  ~Waiting() {
    parked_at_exit([&] { PyEval_RestoreThread(thread_); });
  }

 private:
  PyThreadState* thread_;
};

// Lets other threads run Python while this one works in the core.
class Working {
 public:
  Working() { begin(); }
  Working(const Working&) = delete;
  Working& operator=(const Working&) = delete;
  ~Working() { end(); }

  // Between ticks: lets Ctrl-C stop the work, and a fork go ahead.
  void check_signals() {
    with_gil([] {});
  }
  // The same, and calls into Python.
  void with_gil(const std::function<void()>& call);

 private:
  void begin();
  void end();

  PyThreadState* thread_ = nullptr;
};

}  // namespace rescp::bindings
