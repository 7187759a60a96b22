#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>

#include "engine/clock.hpp"

namespace rescp {
namespace sharing {
class SharedClock;
}

// Arrays aligned by target, checked on construction, and the loop that plays them.
class Backtest {
 public:
  Backtest(const Options& options, std::size_t series, std::size_t ticks, std::span<const double> y,
           const Forecasts& forecasts);

  void ask_for(const Clock::Distributions& wanted) { distributions_ = wanted; }

  // Plays every series, in stretches that all of them finish before `after_stretch` gets the
  // number of ticks in it. `bounds` may be empty.
  void play(const std::function<Clock&(std::size_t)>& clock, const Bounds& bounds, int n_threads,
            const std::function<void(std::size_t)>& after_stretch) const;
  // The same for series that learn together, and so take each tick at once.
  void play_together(sharing::SharedClock& clock, const Bounds& bounds,
                     const std::function<void(std::size_t)>& after_stretch) const;

 private:
  void blank_future(const Bounds& bounds) const;

  std::span<const double> y_;
  Forecasts forecasts_;
  std::size_t series_;
  std::size_t horizons_;
  std::size_t ticks_;
  std::size_t rows_;
  std::optional<Clock::Distributions> distributions_;
};

// A rough cost of one tick, as the bytes that it may touch.
std::uint64_t tick_cost(const Clock& clock);

}  // namespace rescp
