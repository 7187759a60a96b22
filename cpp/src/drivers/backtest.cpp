#include "drivers/backtest.hpp"

#include <algorithm>

#include "drivers/input.hpp"
#include "drivers/threads.hpp"
#include "sharing/shared_clock.hpp"

namespace rescp {
namespace {

// About a third of a second: long enough to keep a series in cache, short enough to interrupt.
constexpr std::uint64_t stretch_cost = 12'000'000'000;

}  // namespace

std::uint64_t tick_cost(const Clock& clock) {
  const Layout& layout = clock.layout();
  return clock.memory_bytes() + 4096 * layout.horizons.size() * layout.levels();
}

Backtest::Backtest(const Options& options, std::size_t series, std::size_t ticks,
                   std::span<const double> y, const Forecasts& forecasts)
    : y_(y),
      forecasts_(forecasts),
      series_(series),
      horizons_(options.horizons.size()),
      ticks_(ticks),
      rows_(series == 0 ? ticks : forecasts.values.size() / (series * horizons_)) {
  const std::size_t longest = *std::max_element(options.horizons.begin(), options.horizons.end());
  if (rows_ < ticks || rows_ > ticks + longest) {
    refuse("forecast has ", rows_, " rows and y has ", ticks,
           "; give a row for each actual, and at most ", longest, " more (the longest horizon)");
  }
  check_size("y", y.size(), ticks * series);
  check_values("y", y);
  check_forecasts(options, forecasts, rows_ * series * horizons_);
}

// Cells that are not due by the end stay NaN.
void Backtest::blank_future(const Bounds& bounds) const {
  const std::size_t per_row = bounds.lower.size() / std::max<std::size_t>(rows_, 1);
  for (const std::span<double> bound : {bounds.lower, bounds.upper}) {
    const std::span<double> future = bound.subspan(ticks_ * per_row);
    std::fill(future.begin(), future.end(), std::numeric_limits<double>::quiet_NaN());
  }
}

void Backtest::play_together(sharing::SharedClock& clock, const Bounds& bounds,
                             const std::function<void(std::size_t)>& after_stretch) const {
  constexpr std::size_t cells_in_stretch = 1 << 20;
  const std::size_t stretch = cells_in_stretch / (series_ * horizons_ + 1) + 1;
  const Clock::Cells cells{forecasts_, bounds,
                           0,          series_ * horizons_,
                           rows_,      distributions_ ? &*distributions_ : nullptr};
  blank_future(bounds);
  clock.catch_up(cells);
  for (std::size_t tick = 0; tick < ticks_; ++tick) {
    clock.issue(cells, static_cast<std::int64_t>(tick));
    clock.update(y_.subspan(tick * series_, series_));
    if ((tick + 1) % stretch == 0) after_stretch(stretch);
  }
  clock.issue(cells, static_cast<std::int64_t>(ticks_));
  after_stretch(ticks_ % stretch);
}

void Backtest::play(const std::function<Clock&(std::size_t)>& clock, const Bounds& bounds,
                    int n_threads, const std::function<void(std::size_t)>& after_stretch) const {
  if (series_ == 0) {
    after_stretch(ticks_);
    return;
  }
  blank_future(bounds);

  const std::uint64_t cost = tick_cost(clock(0));
  const std::size_t threads = usable_threads(n_threads);
  const std::size_t series_a_thread = (series_ + threads - 1) / threads;
  const std::size_t stretch = std::max<std::size_t>(stretch_cost / (cost * series_a_thread), 1);
  std::size_t begin = 0;
  do {
    const std::size_t end = std::min(begin + stretch, ticks_);
    parallel_for(series_, n_threads, cost * (end - begin), [&](std::size_t series) {
      Clock& own = clock(series);
      const Clock::Cells cells{
          forecasts_,          bounds, series * horizons_,
          series_ * horizons_, rows_,  distributions_ ? &*distributions_ : nullptr};
      if (begin == 0) own.catch_up(cells);
      for (std::size_t tick = begin; tick < end; ++tick) {
        own.issue(cells, static_cast<std::int64_t>(tick));
        own.update(y_[tick * series_ + series]);
      }
      if (end == ticks_) own.issue(cells, static_cast<std::int64_t>(end));
    });
    after_stretch(end - begin);
    begin = end;
  } while (begin < ticks_);
}

}  // namespace rescp
