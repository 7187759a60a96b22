#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rescp/data.hpp"
#include "rescp/distribution.hpp"
#include "rescp/export.h"
#include "rescp/limits.hpp"
#include "rescp/options.hpp"

namespace rescp {

class Backtest;
class Clock;
class RecordWriter;

// Intervals for one series. Bad input throws std::invalid_argument before anything changes.
// `predict`, `update`, `backfill`, `rescale` and `snapshot` do not allocate, lock or make system
// calls.
// Use a model from one thread at a time.
class RESCP_API Model {
 public:
  explicit Model(const MethodOptions& method, const Options& options = {}, Metadata metadata = {});
  Model(const Model& other);
  Model(Model&& other) noexcept;
  Model& operator=(Model other) noexcept;
  ~Model();

  // Issues an interval for step `time() + horizon - 1`, for every horizon and level.
  void predict(const Forecasts& forecasts, const Bounds& bounds);
  // The same for one horizon, one level and no covariates.
  Interval predict(double forecast);
  // Gives the actual of step `time()`, NaN if it is missing, and advances the clock.
  void update(double y);
  // Gives an actual that was missing, at most `max_delay` steps late.
  void backfill(std::int64_t step, double y);
  // From now on all values are `factor` times what they were, as 1 / 7 after a 7:1 split. Pending
  // forecasts and the limits go along. The grid stays, unless a new `tick` is given.
  void rescale(double factor, std::optional<double> tick = {});

  // The predict and update loop over arrays aligned by target: row t forecasts y[t].
  // The forecasts may run up to the longest horizon past `y`.
  void run(std::span<const double> y, const Forecasts& forecasts, const Bounds& bounds,
           const Poll& poll = {});
  // Forgets everything, then runs.
  void fit(std::span<const double> y, const Forecasts& forecasts, const Poll& poll = {});

  // For AutoResCP and ResCP. It issues the forecasts exactly as `predict` does, but allocates.
  Distribution predict_distribution(const Forecasts& forecasts);
  Distribution predict_distribution(double forecast);
  // As `run`, with a quantile for each forecast and chance in place of the bounds. Forecasts that
  // were issued before the call get NaN.
  void run_quantiles(std::span<const double> y, const Forecasts& forecasts,
                     std::span<const double> chances, std::span<double> quantiles,
                     const Poll& poll = {});

  [[nodiscard]] const MethodOptions& method() const;
  [[nodiscard]] const Options& options() const;
  [[nodiscard]] const Metadata& metadata() const { return metadata_; }
  [[nodiscard]] std::int64_t time() const;
  // How many errors a horizon needs before its bounds are finite at the highest level.
  [[nodiscard]] std::int64_t warmup() const;
  // Actuals given as NaN and not backfilled.
  [[nodiscard]] std::int64_t missing() const;
  // How many steps have passed since the newest actual, or since the start if there is none.
  [[nodiscard]] std::int64_t steps_since_actual() const;
  [[nodiscard]] std::vector<Stats> stats() const;  // [horizon][level]
  [[nodiscard]] std::uint64_t memory_bytes() const;
  // The `top` heaviest past steps at a horizon, for methods that weigh by similarity.
  Explanation explain(int horizon, std::size_t top);

  // Checkpoints. A file that cannot be read or written throws std::filesystem::filesystem_error.
  [[nodiscard]] std::string to_bytes() const;
  static Model from_bytes(std::string_view bytes);
  void save(const std::filesystem::path& path) const;
  static Model load(const std::filesystem::path& path);
  // Writes what `to_bytes` gives to the front of `memory`, and returns its length. The rest of
  // `memory` is workspace.
  [[nodiscard]] std::size_t snapshot(std::span<char> memory) const;
  // Enough for every later snapshot, unless the model is asked for distributions.
  [[nodiscard]] std::size_t snapshot_size() const;

 private:
  friend class Panel;
  RESCP_INTERNAL void write(RecordWriter& records) const;
  RESCP_INTERNAL void require_own_clock() const;
  RESCP_INTERNAL void play(const Backtest& backtest, const Bounds& bounds, const Poll& poll);

  std::unique_ptr<Clock> clock_;
  Metadata metadata_;
  bool is_in_panel_ = false;
};

}  // namespace rescp
