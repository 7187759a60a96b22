#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <variant>
#include <vector>

#include "rescp/model.hpp"

namespace rescp {

class Backtest;
namespace sharing {
class SharedClock;
}

using SeriesId = std::variant<std::int64_t, std::string>;

// Some series of a panel, by their places in its ids, in any order and each at most once.
using Places = std::span<const std::size_t>;

// Whether a panel's series have models of their own, or learn together. Only AutoResCP can share.
enum class Share : std::uint8_t { no, yes };

// Many series. The verbs are Model's with a series axis,
// in the order of `ids()`, and give the same results whatever the number of threads.
class RESCP_API Panel {
 public:
  // Takes only the options and metadata of `model`, which must be new. `n_threads` caps OpenMP's
  // count.
  Panel(const Model& model, const std::vector<SeriesId>& ids, int n_threads = 0,
        Share share = Share::no);
  Panel(const Panel&) = delete;
  Panel& operator=(const Panel&) = delete;
  Panel(Panel&&) = default;
  Panel& operator=(Panel&&) = default;
  ~Panel() = default;

  void predict(const Forecasts& forecasts, const Bounds& bounds);
  void update(std::span<const double> y);
  // NaN leaves a series as it is.
  void backfill(std::int64_t step, std::span<const double> y);
  void rescale(double factor, std::optional<double> tick = {});

  // The same for only some series, in the order of `places`. The others stay as they are, so each
  // series is on its own clock. Series that share have one clock, and can only be rescaled apart.
  void predict(Places places, const Forecasts& forecasts, const Bounds& bounds);
  Distribution predict_distribution(Places places, const Forecasts& forecasts);
  void update(Places places, std::span<const double> y);
  void backfill(Places places, std::int64_t step, std::span<const double> y);
  void rescale(Places places, double factor, std::optional<double> tick = {});

  // `ticks` counts the rows of `y`, which an empty panel could not tell.
  void run(std::size_t ticks, std::span<const double> y, const Forecasts& forecasts,
           const Bounds& bounds, const Poll& poll = {});
  void fit(std::size_t ticks, std::span<const double> y, const Forecasts& forecasts,
           const Poll& poll = {});
  Distribution predict_distribution(const Forecasts& forecasts);
  void run_quantiles(std::size_t ticks, std::span<const double> y, const Forecasts& forecasts,
                     std::span<const double> chances, std::span<double> quantiles,
                     const Poll& poll = {});

  // Appends a series that has seen nothing, at the panel's time.
  void add(const SeriesId& id);
  // Appends a series that has run through a history, whose last actual is that of the step before
  // `time()`. Where the series share, it teaches only the series' own running means.
  void add(const SeriesId& id, std::span<const double> y, const Forecasts& forecasts,
           const Poll& poll = {});
  void remove(const SeriesId& id);
  // From an id to its place in `ids()`, and back. An unknown id or place throws std::out_of_range,
  // here and elsewhere.
  [[nodiscard]] std::size_t place(const SeriesId& id) const;
  [[nodiscard]] const SeriesId& id(std::size_t place) const;
  // The live model of a series, whose clock only the panel can move. Series that share have none.
  [[nodiscard]] std::shared_ptr<Model> at(const SeriesId& id) const;

  [[nodiscard]] const std::vector<SeriesId>& ids() const { return ids_; }
  [[nodiscard]] std::size_t size() const { return ids_.size(); }
  [[nodiscard]] const MethodOptions& method() const { return method_; }
  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] const Metadata& metadata() const { return metadata_; }
  // How many updates the whole panel has had. `times` adds those of each series alone.
  [[nodiscard]] std::int64_t time() const { return time_; }
  [[nodiscard]] std::vector<std::int64_t> times() const;  // [series]
  [[nodiscard]] std::int64_t warmup() const { return warmup_; }
  [[nodiscard]] int n_threads() const { return n_threads_; }
  [[nodiscard]] std::vector<std::int64_t> missing() const;             // [series]
  [[nodiscard]] std::vector<std::int64_t> steps_since_actual() const;  // [series]
  [[nodiscard]] std::vector<Stats> stats() const;                      // [series][horizon][level]
  [[nodiscard]] std::uint64_t memory_bytes() const;
  [[nodiscard]] bool shares() const { return shared_ != nullptr; }
  // The series that get forecasts and actuals mostly for different steps, so that few of their
  // intervals are scored. That happens when series that tick apart are updated all together.
  [[nodiscard]] std::vector<SeriesId> out_of_step() const;

  [[nodiscard]] std::string to_bytes() const;
  static Panel from_bytes(std::string_view bytes);
  void save(const std::filesystem::path& path) const;
  static Panel load(const std::filesystem::path& path);
  // As a model's. The size holds until a series is added.
  [[nodiscard]] std::size_t snapshot(std::span<char> memory) const;
  [[nodiscard]] std::size_t snapshot_size() const;

 private:
  RESCP_INTERNAL Panel(const MethodOptions& method, Options options, Metadata metadata,
                       int n_threads, Share share);
  RESCP_INTERNAL void require_room(std::size_t series) const;
  RESCP_INTERNAL void require_new(const SeriesId& id) const;
  RESCP_INTERNAL void require_own_clocks() const;
  RESCP_INTERNAL void check_places(Places places);
  RESCP_INTERNAL void check_each(Places places, const auto& check) const;
  [[nodiscard]] RESCP_INTERNAL std::shared_ptr<Model> make_series(const SeriesId& id) const;
  RESCP_INTERNAL void append(const SeriesId& id, const std::shared_ptr<Model>& model);
  [[nodiscard]] RESCP_INTERNAL std::vector<std::int64_t> of_each(std::int64_t (Model::*count)()
                                                                     const) const;
  // The verbs, for places that are known to be valid.
  RESCP_INTERNAL void predict_at(Places places, const Forecasts& forecasts, const Bounds& bounds);
  RESCP_INTERNAL Distribution distribution_at(Places places, const Forecasts& forecasts);
  RESCP_INTERNAL void update_at(Places places, std::span<const double> y);
  RESCP_INTERNAL void backfill_at(Places places, std::int64_t step, std::span<const double> y);
  RESCP_INTERNAL void play(const Backtest& backtest, const Bounds& bounds, const Poll& poll);
  RESCP_INTERNAL void write(RecordWriter& records) const;
  [[nodiscard]] Clock& clock(std::size_t series) const { return *models_[series]->clock_; }

  MethodOptions method_;
  Options options_;
  Metadata metadata_;
  int n_threads_;
  std::int64_t time_ = 0;
  std::int64_t warmup_ = 0;
  std::uint64_t model_bytes_ = 0;
  std::vector<SeriesId> ids_;
  std::shared_ptr<sharing::SharedClock> shared_;  // in place of the models, whose pointers are null
  std::vector<std::shared_ptr<Model>> models_;
  std::unordered_map<SeriesId, std::size_t> places_;
  std::vector<std::size_t> all_;         // every place, in order
  std::vector<std::uint8_t> is_chosen_;  // workspace, to find a place that is given twice
};

}  // namespace rescp
