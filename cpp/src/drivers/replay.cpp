#include "drivers/replay.hpp"

#include <algorithm>
#include <limits>
#include <vector>

#include "drivers/input.hpp"

namespace rescp {
namespace {

// The arguments and results of one call to `predict`, with a cell for each horizon.
class Call {
 public:
  Call(Model& model, const RowTimes& times, const Forecasts& rows, const Bounds& results)
      : model_(model),
        times_(times),
        rows_(rows),
        results_(results),
        features_(model.options().n_features),
        levels_(model.options().levels.size()),
        values_(model.options().horizons.size(), nothing),
        x_(values_.size() * features_),
        phase_(rows.phase.empty() ? 0 : values_.size()),
        lower_(values_.size() * levels_),
        upper_(lower_.size()) {}

  // Issues those of the rows [first, last) that are borrowed, or those that are not.
  void issue(std::size_t first, std::size_t last, bool borrowed) {
    for (std::size_t row = first; row < last; ++row) {
      if (times_.borrowed[row] != borrowed) continue;
      const std::size_t cell = times_.column[row];
      values_[cell] = rows_.values[row];
      std::copy_n(rows_.x.data() + row * features_, features_, x_.data() + cell * features_);
      if (!phase_.empty()) phase_[cell] = rows_.phase[row];
    }
    model_.predict({values_, x_, phase_}, {lower_, upper_});
    for (std::size_t row = first; row < last; ++row) {
      if (times_.borrowed[row] != borrowed) continue;
      const std::size_t cell = times_.column[row];
      values_[cell] = nothing;
      for (std::size_t level = 0; level < levels_; ++level) {
        results_.lower[row * levels_ + level] = lower_[cell * levels_ + level];
        results_.upper[row * levels_ + level] = upper_[cell * levels_ + level];
      }
    }
  }

 private:
  static constexpr double nothing = std::numeric_limits<double>::quiet_NaN();

  Model& model_;
  const RowTimes& times_;
  const Forecasts& rows_;
  const Bounds& results_;
  std::size_t features_;
  std::size_t levels_;
  std::vector<double> values_;
  std::vector<double> x_;
  std::vector<std::int64_t> phase_;
  std::vector<double> lower_;
  std::vector<double> upper_;
};

void check(const Model& model, std::span<const double> y, const RowTimes& times) {
  const std::size_t rows = times.batch.size();
  check_size("tick", times.tick.size(), rows);
  check_size("column", times.column.size(), rows);
  check_size("borrowed", times.borrowed.size(), rows);
  if (rows == 0) return;
  const auto is_horizon = [count = std::ssize(model.options().horizons)](std::int64_t column) {
    return column >= 0 && column < count;
  };
  const bool fits = std::is_sorted(times.tick.begin(), times.tick.end()) &&
                    times.tick.front() >= model.time() &&
                    times.tick.back() - model.time() <= std::ssize(y) &&
                    std::all_of(times.column.begin(), times.column.end(), is_horizon);
  if (!fits) refuse("the rows do not fit the model's clock and horizons");
  check_values("y", y.first(times.tick.back() - model.time()));
}

}  // namespace

void replay(Model& model, std::span<const double> y, const RowTimes& times,
            const Forecasts& forecasts, const Bounds& bounds) {
  const std::size_t rows = times.batch.size();
  check(model, y, times);
  check_forecasts(model.options(), forecasts, rows);
  check_bounds(model.options(), forecasts, bounds);

  Call call(model, times, forecasts, bounds);
  const std::int64_t start = model.time();
  std::int64_t now = start;
  for (std::size_t first = 0, last = 0; first < rows; first = last) {
    for (; now < times.tick[first]; ++now) model.update(y[now - start]);
    for (; last < rows && times.batch[last] == times.batch[first]; ++last) {
      if (times.borrowed[last]) call.issue(last, last + 1, true);
    }
    call.issue(first, last, false);  // replaces whatever was borrowed
  }
}

}  // namespace rescp
