#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

#include "methods/auto_rescp/tuning.hpp"
#include "parts/prefetch.hpp"
#include "parts/running.hpp"

namespace rescp::auto_rescp {

// How the forecasts for the steps up to a target have moved.
struct ForecastPath {
  double change = 0;     // from the forecast for the step before
  double roughness = 0;  // a running mean of |change|
};

// Each horizon's last two forecasts. Horizons are counted from the shortest.
class RecentForecasts {
 public:
  explicit RecentForecasts(std::size_t horizons) : entries_(2 * horizons) {}

  // The step before was forecast by this horizon a tick ago, or else by the next shorter one just
  // now. If by neither, the path has the roughness `usual_change`.
  [[nodiscard]] ForecastPath path(std::size_t horizon, std::int64_t step, double forecast,
                                  double swing, double usual_change) const {
    const Entry* before = &entries_[index(horizon, step - 1)];
    if (before->step != step - 1 && horizon > 0) before = &entries_[index(horizon - 1, step - 1)];
    if (before->step != step - 1) return {0, usual_change};
    ForecastPath path{clip(forecast - before->forecast, tuning::forecast_change_limit * swing),
                      before->roughness};
    track(path.roughness, std::abs(path.change), tuning::roughness_rate);
    return path;
  }

  void add(std::size_t horizon, std::int64_t step, double forecast, const ForecastPath& path) {
    entries_[index(horizon, step)] = {step, forecast, path.roughness};
  }
  void withdraw(std::size_t horizon, std::int64_t step) { entries_[index(horizon, step)] = {}; }

  void prefetch() const { rescp::prefetch(entries_.data(), entries_.size()); }
  void describe(Archive& archive) { archive.by_horizon("recent_forecasts", entries_, 2); }

 private:
  struct Entry {
    std::int64_t step = -2;  // not even the step before the first
    double forecast = 0;
    double roughness = 0;

    void describe(Archive& archive) {
      archive("step", step);
      archive("forecast", forecast);
      archive("roughness", roughness);
    }
  };

  static std::size_t index(std::size_t horizon, std::int64_t step) {
    return 2 * horizon + (step & 1);
  }

  Buffer<Entry> entries_;  // [horizon][step % 2]
};

}  // namespace rescp::auto_rescp
