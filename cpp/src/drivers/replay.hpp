// Plays a table's rows through a model. Unlike `run`, it needs no cell for a lead that a tick
// does not forecast, so forecasts issued once a day cost what their rows cost.
#pragma once

#include <cstdint>
#include <span>

#include "rescp/model.hpp"

namespace rescp {

// One entry for each row, in the order in which they are issued.
struct RowTimes {
  std::span<const std::int64_t> batch;   // neighbours with the same value are issued together
  std::span<const std::int64_t> tick;    // the model's time when the row is issued
  std::span<const std::int64_t> column;  // which of the model's horizons gives the interval
  std::span<const bool> borrowed;        // the row gets that interval, but teaches nothing
};

// `y[0]` is the actual for the model's present step. The clock stops at the last row's tick.
void replay(Model& model, std::span<const double> y, const RowTimes& times,
            const Forecasts& forecasts, const Bounds& bounds);

}  // namespace rescp
