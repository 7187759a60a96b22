#include "rescp/panel.hpp"

#include <algorithm>
#include <utility>

#include "checkpoint/container.hpp"
#include "checkpoint/crc32.hpp"
#include "checkpoint/files.hpp"
#include "drivers/backtest.hpp"
#include "drivers/input.hpp"
#include "drivers/threads.hpp"
#include "engine/clock.hpp"
#include "sharing/shared_clock.hpp"

namespace rescp {
namespace {

std::string quoted(const SeriesId& id) {
  const auto* text = std::get_if<std::string>(&id);
  return text != nullptr ? join("'", *text, "'") : join(std::get<std::int64_t>(id));
}

void write_id(RecordWriter& records, const SeriesId& id) {
  if (const auto* text = std::get_if<std::string>(&id)) return records.text("", *text);
  records.number("", std::get<std::int64_t>(id));
}

SeriesId read_id(const Record& record) {
  if (record.type == Type::text) return std::string(record.text());
  const auto numbers = record.numbers<std::int64_t>();
  if (numbers.size() != 1) corrupt("a series id is not one number");
  return numbers[0];
}

std::uint64_t key_of(const SeriesId& id) { return crc32(quoted(id)); }

}  // namespace

Panel::Panel(const MethodOptions& method, Options options, Metadata metadata, int n_threads,
             Share share)
    : method_(method),
      options_(std::move(options)),
      metadata_(std::move(metadata)),
      n_threads_(n_threads) {
  if (n_threads < 0) refuse("n_threads=", n_threads, " is negative; use 1 or more");
  const Clock measured(method_, options_);
  warmup_ = measured.warmup();
  model_bytes_ = measured.memory_bytes();
  if (share == Share::no) return;
  shared_ = std::make_shared<sharing::SharedClock>(method_, options_, n_threads_);
  model_bytes_ = shared_->series_bytes();
}

Panel::Panel(const Model& model, const std::vector<SeriesId>& ids, int n_threads, Share share)
    : Panel(model.method(), model.options(), model.metadata(), n_threads, share) {
  if (!model.clock_->is_new()) {
    refuse("the model has seen data (time=", model.time(),
           "), and a panel takes only options; give it a new model and fit the panel");
  }
  require_room(ids.size());
  for (const SeriesId& id : ids) add(id);
}

void Panel::require_room(std::size_t series) const {
  if (series <= limits::panel_bytes / model_bytes_) return;
  refuse(series, " series would need ", (series * model_bytes_) >> 20, " MiB, and the limit is ",
         limits::panel_bytes >> 20, " MiB; split them over several panels");
}

std::uint64_t Panel::memory_bytes() const {
  return shared_ ? shared_->memory_bytes() : size() * model_bytes_;
}

void Panel::require_new(const SeriesId& id) const {
  if (by_id_.contains(id)) refuse("series ", quoted(id), " is given twice; ids must be distinct");
  require_room(size() + 1);
}

void Panel::require_known(const SeriesId& id) const {
  if (by_id_.contains(id)) return;
  throw std::out_of_range(join("the panel has no series ", quoted(id), "; see its ids"));
}

std::shared_ptr<Model> Panel::make_series(const SeriesId& id) const {
  require_new(id);
  return std::make_shared<Model>(method_, options_, metadata_);
}

void Panel::add(const SeriesId& id) {
  if (shared_) return add(id, {}, {});
  const auto model = make_series(id);
  model->clock_->start_at(time_);
  append(id, model);
}

void Panel::add(const SeriesId& id, std::span<const double> y, const Forecasts& forecasts,
                const Poll& poll) {
  if (shared_) {
    require_new(id);
    const Backtest checked(options_, 1, y.size(), y, forecasts);
    shared_->add(key_of(id), y, forecasts);
    return append(id, nullptr);
  }
  const auto model = make_series(id);
  model->clock_->start_at(time_ - std::ssize(y));
  std::vector<double> lower(forecasts.values.size() * options_.levels.size());
  std::vector<double> upper(lower.size());
  model->run(y, forecasts, {lower, upper}, poll);
  append(id, model);
}

void Panel::append(const SeriesId& id, const std::shared_ptr<Model>& model) {
  if (model) model->is_in_panel_ = true;
  ids_.push_back(id);
  models_.push_back(model);
  by_id_.emplace(id, model);
}

void Panel::remove(const SeriesId& id) {
  require_known(id);
  const auto place = std::find(ids_.begin(), ids_.end(), id) - ids_.begin();
  if (shared_) {
    shared_->remove(place);
  } else {
    models_[place]->is_in_panel_ = false;
  }
  by_id_.erase(id);
  models_.erase(models_.begin() + place);
  ids_.erase(ids_.begin() + place);
}

std::shared_ptr<Model> Panel::at(const SeriesId& id) const {
  require_known(id);
  if (shared_)
    refuse("series ", quoted(id),
           " shares the panel's learners and has no model of its own; see the panel's stats");
  return by_id_.at(id);
}

void Panel::predict(const Forecasts& forecasts, const Bounds& bounds) {
  const std::size_t horizons = options_.horizons.size();
  check_forecasts(options_, forecasts, size() * horizons);
  check_bounds(options_, forecasts, bounds);
  if (shared_) return shared_->issue({forecasts, bounds});
  parallel_for(size(), n_threads_, model_bytes_, [&](std::size_t series) {
    clock(series).issue({forecasts, bounds, series * horizons});
  });
}

void Panel::update(std::span<const double> y) {
  check_size("y", y.size(), size());
  check_values("y", y);
  ++time_;
  if (shared_) return shared_->update(y);
  parallel_for(size(), n_threads_, model_bytes_,
               [&](std::size_t series) { clock(series).update(y[series]); });
}

void Panel::backfill(std::int64_t step, std::span<const double> y) {
  check_size("y", y.size(), size());
  check_values("y", y);
  for (std::size_t series = 0; series < size(); ++series) {
    try {
      shared_ ? shared_->check_backfill(series, step, y[series])
              : clock(series).check_backfill(step, y[series]);
    } catch (const std::invalid_argument& reason) {
      refuse("series ", quoted(ids_[series]), ": ", reason.what());
    }
  }
  if (shared_) return shared_->backfill(step, y);
  parallel_for(size(), n_threads_, model_bytes_,
               [&](std::size_t series) { clock(series).backfill(step, y[series]); });
}

void Panel::run(std::size_t ticks, std::span<const double> y, const Forecasts& forecasts,
                const Bounds& bounds, const Poll& poll) {
  const Backtest backtest(options_, size(), ticks, y, forecasts);
  check_bounds(options_, forecasts, bounds);
  play(backtest, bounds, poll);
}

void Panel::fit(std::size_t ticks, std::span<const double> y, const Forecasts& forecasts,
                const Poll& poll) {
  const Backtest backtest(options_, size(), ticks, y, forecasts);
  if (shared_) {
    shared_ = std::make_shared<sharing::SharedClock>(method_, options_, n_threads_);
    for (const SeriesId& id : ids_) shared_->add(key_of(id));
  }
  for (const auto& model : models_) {
    if (model && (!model->clock_->is_new() || model->time() != 0))
      model->clock_ = Clock::make(method_, options_);
  }
  time_ = 0;
  play(backtest, {}, poll);
}

void Panel::play(const Backtest& backtest, const Bounds& bounds, const Poll& poll) {
  const auto after_stretch = [&](std::size_t played) {
    time_ += static_cast<std::int64_t>(played);
    if (poll) poll();
  };
  if (shared_) return backtest.play_together(*shared_, bounds, after_stretch);
  backtest.play([&](std::size_t series) -> Clock& { return clock(series); }, bounds, n_threads_,
                after_stretch);
}

std::vector<std::int64_t> Panel::of_each(std::int64_t (Model::*count)() const) const {
  std::vector<std::int64_t> counts;
  counts.reserve(size());
  for (const auto& model : models_) counts.push_back((*model.*count)());
  return counts;
}

std::vector<std::int64_t> Panel::missing() const {
  return shared_ ? shared_->missing() : of_each(&Model::missing);
}
std::vector<std::int64_t> Panel::steps_since_actual() const {
  return shared_ ? shared_->steps_since_actual() : of_each(&Model::steps_since_actual);
}

std::vector<Stats> Panel::stats() const {
  if (shared_) return shared_->stats();
  std::vector<Stats> stats;
  for (const auto& model : models_) {
    const std::vector<Stats> own = model->stats();
    stats.insert(stats.end(), own.begin(), own.end());
  }
  return stats;
}

std::string Panel::to_bytes() const {
  CheckpointWriter writer(CheckpointKind::panel, {method_, options_}, metadata_, memory_bytes());
  RecordWriter& records = writer.records();
  records.number("time", time_);
  records.number("n_threads", n_threads_);
  records.group("ids", [&] {
    for (const SeriesId& id : ids_) write_id(records, id);
  });
  if (shared_) {
    Archive archive = Archive::save(records);
    archive("shared", *shared_);
    return writer.seal();
  }
  records.group("series", [&] {
    for (const auto& model : models_) records.group("", [&] { model->clock_->save(records); });
  });
  return writer.seal();
}

Panel Panel::from_bytes(std::string_view bytes) {
  CheckpointReader reader(bytes, CheckpointKind::panel);
  const auto [method, options] = reader.configuration();
  std::int64_t time = 0;
  int n_threads = 0;
  Archive archive = Archive::load(reader.records());
  archive.count("time", time);
  archive("n_threads", n_threads);
  std::vector<SeriesId> ids;
  for (GroupReader stored = reader.records().group("ids"); const auto id = stored.next();) {
    ids.push_back(read_id(*id));
  }

  const Share share = reader.records().find("shared") ? Share::yes : Share::no;
  Panel panel(method, options, reader.metadata(), n_threads, share);
  panel.require_room(ids.size());
  panel.time_ = time;
  if (panel.shared_) {
    for (const SeriesId& id : ids) panel.add(id);
    archive("shared", *panel.shared_);
    archive.require([&] { return panel.shared_->time() == time; });
    return panel;
  }
  GroupReader series = reader.records().group("series");
  for (const SeriesId& id : ids) {
    const auto stored = series.next();
    if (!stored) corrupt("it lacks series ", quoted(id));
    const auto model = panel.make_series(id);
    model->clock_->load(GroupReader(*stored));
    panel.append(id, model);
  }
  return panel;
}

void Panel::save(const std::filesystem::path& path) const { write_atomically(path, to_bytes()); }
Panel Panel::load(const std::filesystem::path& path) { return from_bytes(read_checkpoint(path)); }

}  // namespace rescp
