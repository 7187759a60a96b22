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
  if (places_.contains(id)) refuse("series ", quoted(id), " is given twice; ids must be distinct");
  require_room(size() + 1);
}

std::size_t Panel::place(const SeriesId& id) const {
  const auto found = places_.find(id);
  if (found != places_.end()) return found->second;
  throw std::out_of_range(join("the panel has no series ", quoted(id), "; see its ids"));
}

const SeriesId& Panel::id(std::size_t place) const {
  if (place < size()) return ids_[place];
  throw std::out_of_range(join("the panel has no series at place ", place, "; it has ", size()));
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
  places_.emplace(id, size());
  all_.push_back(size());
  is_chosen_.push_back(0);
  ids_.push_back(id);
  models_.push_back(model);
}

void Panel::remove(const SeriesId& id) {
  const std::size_t leaving = place(id);
  if (shared_) {
    shared_->remove(leaving);
  } else {
    models_[leaving]->is_in_panel_ = false;
  }
  places_.erase(id);
  for (auto& [other, place] : places_) place -= place > leaving ? 1 : 0;
  all_.pop_back();
  is_chosen_.pop_back();
  models_.erase(models_.begin() + static_cast<std::ptrdiff_t>(leaving));
  ids_.erase(ids_.begin() + static_cast<std::ptrdiff_t>(leaving));
}

std::shared_ptr<Model> Panel::at(const SeriesId& id) const {
  const std::size_t series = place(id);
  if (shared_)
    refuse("series ", quoted(id),
           " shares the panel's learners and has no model of its own; see the panel's stats");
  return models_[series];
}

void Panel::require_own_clocks() const {
  if (!shared_) return;
  refuse(
      "series that share have one clock, and cannot tick apart; give all of them, with NaN where "
      "one has no value, or leave out share");
}

void Panel::check_places(Places places) {
  for (const std::size_t series : places) static_cast<void>(id(series));
  const auto twice = std::ranges::find_if(
      places, [&](std::size_t series) { return std::exchange(is_chosen_[series], 1) != 0; });
  for (const std::size_t series : places) is_chosen_[series] = 0;
  if (twice != places.end())
    refuse("series ", quoted(ids_[*twice]), " is given twice; give each once");
}

// Calls `check(i)` for each of the places, and adds the series' id to a refusal.
void Panel::check_each(Places places, const auto& check) const {
  for (std::size_t i = 0; i < places.size(); ++i) {
    try {
      check(i);
    } catch (const std::invalid_argument& reason) {
      refuse("series ", quoted(ids_[places[i]]), ": ", reason.what());
    }
  }
}

void Panel::predict_at(Places places, const Forecasts& forecasts, const Bounds& bounds) {
  const std::size_t horizons = options_.horizons.size();
  check_forecasts(options_, forecasts, places.size() * horizons);
  check_bounds(options_, forecasts, bounds);
  if (shared_) return shared_->issue({forecasts, bounds});
  parallel_for(places.size(), n_threads_, model_bytes_,
               [&](std::size_t i) { clock(places[i]).issue({forecasts, bounds, i * horizons}); });
}

void Panel::update_at(Places places, std::span<const double> y) {
  check_size("y", y.size(), places.size());
  check_values("y", y);
  if (shared_) return shared_->update(y);
  // Backwards, so that each verb starts with the series that the other left in the cache.
  parallel_for(
      places.size(), n_threads_, model_bytes_,
      [&](std::size_t i) { clock(places[i]).update(y[i]); }, Order::backwards);
}

void Panel::backfill_at(Places places, std::int64_t step, std::span<const double> y) {
  check_size("y", y.size(), places.size());
  check_values("y", y);
  check_each(places, [&](std::size_t i) {
    if (shared_) return shared_->check_backfill(i, step, y[i]);
    // The step means nothing to a series on a clock of its own that is left as it is.
    const Clock& own = clock(places[i]);
    if (own.time() == time_ || !std::isnan(y[i])) own.check_backfill(step, y[i]);
  });
  if (shared_) return shared_->backfill(step, y);
  parallel_for(places.size(), n_threads_, model_bytes_,
               [&](std::size_t i) { clock(places[i]).backfill(step, y[i]); });
}

void Panel::predict(const Forecasts& forecasts, const Bounds& bounds) {
  predict_at(all_, forecasts, bounds);
}

void Panel::update(std::span<const double> y) {
  update_at(all_, y);
  ++time_;
}

void Panel::backfill(std::int64_t step, std::span<const double> y) { backfill_at(all_, step, y); }
void Panel::rescale(double factor, std::optional<double> tick) { rescale(all_, factor, tick); }

void Panel::predict(Places places, const Forecasts& forecasts, const Bounds& bounds) {
  require_own_clocks();
  check_places(places);
  predict_at(places, forecasts, bounds);
}

void Panel::update(Places places, std::span<const double> y) {
  require_own_clocks();
  check_places(places);
  update_at(places, y);
}

void Panel::backfill(Places places, std::int64_t step, std::span<const double> y) {
  require_own_clocks();
  check_places(places);
  backfill_at(places, step, y);
}

void Panel::rescale(Places places, double factor, std::optional<double> tick) {
  check_places(places);
  check_rescaling(factor, tick);
  check_each(places, [&](std::size_t i) {
    if (shared_) return shared_->check_rescale(places[i], factor, tick);
    static_cast<void>(clock(places[i]).rescaled_unit(factor, tick));
  });
  for (const std::size_t series : places) {
    shared_ ? shared_->rescale(series, factor) : models_[series]->rescale(factor, tick);
  }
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

std::vector<std::int64_t> Panel::times() const {
  return shared_ ? std::vector<std::int64_t>(size(), time_) : of_each(&Model::time);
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

std::vector<SeriesId> Panel::out_of_step() const {
  std::vector<SeriesId> found;
  for (const std::size_t series : all_) {
    if (shared_ ? shared_->is_out_of_step(series) : clock(series).is_out_of_step())
      found.push_back(ids_[series]);
  }
  return found;
}

void Panel::write(RecordWriter& records) const {
  begin_checkpoint(records, CheckpointKind::panel);
  write_configuration(records, method_, options_, metadata_);
  records.number("time", time_);
  records.number("n_threads", n_threads_);
  records.group("ids", [&] {
    for (const SeriesId& id : ids_) write_id(records, id);
  });
  if (shared_) {
    Archive::save(records)("shared", *shared_);
  } else {
    records.group("series", [&] {
      for (const auto& model : models_) records.group("", [&] { model->clock_->save(records); });
    });
  }
  seal_checkpoint(records);
}

std::string Panel::to_bytes() const {
  return checkpoint_bytes(memory_bytes(), [&](RecordWriter& records) { write(records); });
}

std::size_t Panel::snapshot(std::span<char> memory) const {
  return write_snapshot(memory, [&](RecordWriter& records) { write(records); });
}

std::size_t Panel::snapshot_size() const {
  return ample_snapshot_size([&](RecordWriter& records) { write(records); });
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
