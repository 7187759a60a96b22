#pragma once

#include <pybind11/pybind11.h>

#include <cstdint>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <utility>

#include "gil.hpp"
#include "rescp/data.hpp"
#include "rescp/options.hpp"

namespace rescp::bindings {

namespace py = pybind11;

// Recursive, because a signal handler runs inside `run`, between ticks, and may save the model.
struct Lock {
  std::recursive_mutex mutex;
  bool running = false;
  std::uint64_t generation = fork_generation();  // of the last thread to take it
};

// Whether arrays have an axis for the levels, and one for the horizons: they do if the option was a
// sequence. The core knows only lists, so a sequence of one is noted in the metadata.
struct Axes {
  static constexpr const char* level_key = "python.level_axis";
  static constexpr const char* horizon_key = "python.horizon_axis";

  Axes(const Options& options, const Metadata& metadata)
      : level(options.levels.size() > 1 || metadata.contains(level_key)),
        horizon(options.horizons.size() > 1 || metadata.contains(horizon_key)),
        covariate(options.covariates() > 0) {}

  bool level;
  bool horizon;
  bool covariate;
};

// What a Python model or panel holds. A panel shares its lock with the views of its series.
template <class Driver>
struct Handle {
  std::shared_ptr<Driver> driver;
  std::shared_ptr<Lock> lock = std::make_shared<Lock>();
  Axes axes{driver->options(), driver->metadata()};
};

template <class Driver>
Handle<Driver> make_handle(Driver driver) {
  return {std::make_shared<Driver>(std::move(driver))};
}

enum class Intent : std::uint8_t { read, write, run };

// One thread's turn with a driver.
template <class Driver>
class Turn {
 public:
  explicit Turn(const Handle<Driver>& handle, Intent intent = Intent::read)
      : driver_(*handle.driver),
        lock_(*handle.lock),
        held_(lock_.mutex, std::try_to_lock),
        intent_(intent) {
    if (!held_) wait();
    lock_.generation = fork_generation();
    if (intent == Intent::read) return;
    if (lock_.running) {
      throw std::runtime_error("the model is inside run or fit; change it after that returns");
    }
    lock_.running = intent == Intent::run;
  }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn() {
    if (intent_ == Intent::run) lock_.running = false;
  }

  Driver* operator->() const { return &driver_; }
  Driver& operator*() const { return driver_; }

 private:
  void wait() {
    // The thread that holds it did not come through the fork.
    if (lock_.generation != fork_generation()) std::construct_at(&lock_);
    if (PyGILState_Check() == 0) return held_.lock();  // compiled Python may have given it up
    const Waiting others_may_run;
    held_.lock();
  }

  Driver& driver_;
  Lock& lock_;
  std::unique_lock<std::recursive_mutex> held_;
  Intent intent_;
};

}  // namespace rescp::bindings
