#include "rescp/model.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "checkpoint/container.hpp"
#include "checkpoint/files.hpp"
#include "drivers/backtest.hpp"
#include "drivers/input.hpp"
#include "engine/clock.hpp"

namespace rescp {

void Model::play(const Backtest& backtest, const Bounds& bounds, const Poll& poll) {
  backtest.play([&](std::size_t) -> Clock& { return *clock_; }, bounds, 1,
                [&](std::size_t) {
                  if (poll) poll();
                });
}

Model::Model(const MethodOptions& method, const Options& options, Metadata metadata)
    : clock_(Clock::make(method, options)), metadata_(std::move(metadata)) {}
Model::Model(Model&& other) noexcept = default;
Model::~Model() = default;

Model::Model(const Model& other) : Model(other.method(), other.options(), other.metadata()) {
  if (other.clock_->is_new()) {
    clock_->start_at(other.time());
    return;
  }
  std::string bytes;
  bytes.reserve(memory_bytes());
  RecordWriter records(bytes);
  other.clock_->save(records);
  clock_->load(GroupReader(bytes));
}

Model& Model::operator=(Model other) noexcept {
  clock_ = std::move(other.clock_);
  metadata_ = std::move(other.metadata_);
  return *this;
}

void Model::require_own_clock() const {
  if (!is_in_panel_) return;
  refuse(
      "this series belongs to a panel, which moves its clock; give the panel's update only this "
      "series, give a new series its history in the panel's add, or work on a copy");
}

void Model::predict(const Forecasts& forecasts, const Bounds& bounds) {
  check_forecasts(options(), forecasts, options().horizons.size());
  check_bounds(options(), forecasts, bounds);
  clock_->issue({forecasts, bounds});
}

[[gnu::flatten]] Interval Model::predict(double forecast) {
  Interval interval{};
  predict({{&forecast, 1}}, {{&interval.lower, 1}, {&interval.upper, 1}});
  return interval;
}

[[gnu::flatten]] void Model::update(double y) {
  require_own_clock();
  check_values("y", {&y, 1});
  clock_->update(y);
}

void Model::backfill(std::int64_t step, double y) {
  check_values("y", {&y, 1});
  clock_->check_backfill(step, y);
  clock_->backfill(step, y);
}

void Model::rescale(double factor, std::optional<double> tick) {
  clock_->set_unit(clock_->rescaled_unit(factor, tick));
}

void Model::run(std::span<const double> y, const Forecasts& forecasts, const Bounds& bounds,
                const Poll& poll) {
  require_own_clock();
  const Backtest backtest(options(), 1, y.size(), y, forecasts);
  check_bounds(options(), forecasts, bounds);
  play(backtest, bounds, poll);
}

void Model::fit(std::span<const double> y, const Forecasts& forecasts, const Poll& poll) {
  require_own_clock();
  const Backtest backtest(options(), 1, y.size(), y, forecasts);
  if (!clock_->is_new() || time() != 0) clock_ = Clock::make(method(), options());
  play(backtest, {}, poll);
}

const MethodOptions& Model::method() const { return clock_->method_options(); }
const Options& Model::options() const { return clock_->options(); }
std::int64_t Model::time() const { return clock_->time(); }
std::int64_t Model::warmup() const { return clock_->warmup(); }
std::int64_t Model::missing() const { return clock_->missing(); }
std::int64_t Model::steps_since_actual() const { return clock_->steps_since_actual(); }
std::vector<Stats> Model::stats() const { return clock_->stats(); }
std::uint64_t Model::memory_bytes() const { return clock_->memory_bytes(); }

Explanation Model::explain(int horizon, std::size_t top) {
  const Explanation all = clock_->explain(horizon);
  const std::vector<double>& weights = all.weights;
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  const double squares = std::inner_product(weights.begin(), weights.end(), weights.begin(), 0.0);
  std::vector<std::size_t> order(weights.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](auto a, auto b) { return weights[a] > weights[b]; });
  order.resize(std::min(top, order.size()));

  Explanation heaviest{{}, {}, squares > 0 ? total * total / squares : 0, all.bias, all.scale};
  for (const std::size_t i : order) {
    heaviest.steps.push_back(all.steps[i]);
    heaviest.weights.push_back(weights[i] / total);
  }
  return heaviest;
}

void Model::write(RecordWriter& records) const {
  begin_checkpoint(records, CheckpointKind::model);
  write_configuration(records, method(), options(), metadata_);
  records.group("series", [&] { clock_->save(records); });
  seal_checkpoint(records);
}

std::string Model::to_bytes() const {
  return checkpoint_bytes(memory_bytes(), [&](RecordWriter& records) { write(records); });
}

std::size_t Model::snapshot(std::span<char> memory) const {
  return write_snapshot(memory, [&](RecordWriter& records) { write(records); });
}

std::size_t Model::snapshot_size() const {
  return ample_snapshot_size([&](RecordWriter& records) { write(records); });
}

Model Model::from_bytes(std::string_view bytes) {
  CheckpointReader reader(bytes, CheckpointKind::model);
  const auto [method, options] = reader.configuration();
  Model model(method, options, reader.metadata());
  model.clock_->load(reader.records().group("series"));
  return model;
}

void Model::save(const std::filesystem::path& path) const { write_atomically(path, to_bytes()); }
Model Model::load(const std::filesystem::path& path) { return from_bytes(read_checkpoint(path)); }

}  // namespace rescp
