#include "checkpoint/format1/converter.hpp"

#include <algorithm>

namespace rescp::format1 {

Shape::Shape(const Options& options)
    : levels(options.levels.size()), covariates(options.n_features), max_delay(options.max_delay) {
  std::vector<int> leads = options.horizons;
  std::sort(leads.begin(), leads.end());
  const auto pool_of = [&](int lead) { return (lead - leads[0]) / options.pool.value_or(1); };
  for (const int lead : leads) {
    if (learner_leads.empty() || pool_of(learner_leads.back()) != pool_of(lead)) {
      learner_leads.emplace_back();
    }
    learner_leads.back() = lead;
    horizons.push_back({lead, slots, lead + max_delay});
    slots += lead + max_delay;
  }
}

Fields count_fields() { return {"count", "share"}; }
Fields repeats_fields() { return {"value", "count"}; }
Fields speeds_fields() { return {"fast", "medium", "slow"}; }
Fields guarded_scale_fields() {
  return {"scale", "count", "outlier_run", "block_largest", "block_non_zero", "block_count"};
}
Fields watchdog_fields() {
  return {{"range", Fields{"lower", "upper"}}, "total_miss", "changes", "count"};
}

void Labels::add_each(std::string_view names, std::string_view suffix) {
  for (std::size_t start = 0; start < names.size(); ++size) {
    const std::size_t end = std::min(names.find(' ', start), names.size());
    text.append(names.substr(start, end - start)).append(suffix).push_back('\n');
    start = end + 1;
  }
}

Labels& Labels::add(std::string_view names) {
  add_each(names, "");
  return *this;
}

Labels& Labels::add_numbered(std::string_view names, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) add_each(names, join("[", i, "]"));
  return *this;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the structs nest
void Converter::write_column(const Field& field, const Block& block, const Rows& rows,
                             std::size_t width, std::size_t offset, std::size_t item_size) {
  if (field.type == Type::group) {
    out.group(field.name, [&] {  // NOLINT(misc-no-recursion)
      for (const Field& member : field.members) {
        write_column(member, block, rows, width, offset, item_size);
        offset += member.size;
      }
    });
    return;
  }
  char* to = out.add(field.name, field.type, rows.size() * width * field.size);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (std::size_t k = 0; k < width; ++k) {
      to += block.bytes.copy(to, field.size, rows[i] * block.stride + offset + k * item_size);
    }
  }
}

void Converter::write(const Field& field, const Block& block, const Rows& rows, std::size_t width,
                      std::size_t offset) {
  write_column(field, block, rows, width, offset, field.size);
}

void Converter::copy(const Field& field, std::size_t count) {
  write(field, take(count, field.size), Rows::first(count));
}

void Converter::clock() {
  const Block times = take(4, sizeof(std::int64_t));
  const auto time = times.at<std::int64_t>(0);
  const auto start = times.at<std::int64_t>(1);
  if (!Archive::is_count(time) || !Archive::is_count(start)) corrupt("its time is ", time);
  out.number("time", time);
  out.number("start", start);
  out.number("missing", times.at<std::int64_t>(2));
  out.number("newest_step", times.at<std::int64_t>(3));
  copy("newest_actual");

  // A slot is a step, a phase, whether every level was warm, and a forecast.
  constexpr std::size_t phase_at = 8;
  constexpr std::size_t warm_at = 16;
  constexpr std::size_t forecast_at = 24;
  const Field interval("intervals", Fields{"lower", "upper"});
  const Block slots = take(shape.slots, forecast_at + sizeof(double));
  const Block intervals = take(shape.slots, shape.levels * interval.size);
  const Block covariates = take(shape.slots, shape.covariates * sizeof(double));
  const Block known = take(shape.max_delay, 1);

  std::vector<std::int64_t> awaited;
  for (auto step = std::max<std::int64_t>(start, time - known.all().size()); step < time; ++step) {
    if (known.at<std::uint8_t>(step % shape.max_delay) == 0) awaited.push_back(step);
  }
  out.numbers<std::int64_t>("awaited_steps", awaited);

  std::vector<std::int32_t> leads;
  std::vector<std::int64_t> steps;
  std::vector<double> warm_levels;
  std::vector<std::uint32_t> used;
  for (const Shape::Horizon& horizon : shape.horizons) {
    for (std::size_t slot = horizon.first_slot; slot < horizon.first_slot + horizon.slots; ++slot) {
      const auto step = slots.at<std::int64_t>(slot);
      if (step == -1) continue;
      if (!Archive::is_count(step)) corrupt("it has a forecast for step ", step);
      leads.push_back(horizon.lead);
      steps.push_back(step);
      used.push_back(static_cast<std::uint32_t>(slot));
      const bool warm = slots.at<std::int64_t>(slot, warm_at) != 0;
      warm_levels.push_back(warm ? 1 : 0);
      pending.push_back({slot, step - horizon.lead + 1, warm});
    }
  }
  out.group("pending", [&] {
    const Rows rows(std::move(used));
    out.numbers<std::int32_t>("lead", leads);
    out.numbers<std::int64_t>("step", steps);
    out.group("forecasts", [&] {
      write({"phase", Type::i64}, slots, rows, 1, phase_at);
      out.numbers<double>("warm_level", warm_levels);
      write("forecast", slots, rows, 1, forecast_at);
    });
    write(interval, intervals, rows, shape.levels);
    write("covariates", covariates, rows, shape.covariates);
  });

  copy({"errors_seen", Type::i64}, shape.learner_leads.size());
  copy({"issued", Type::i64}, shape.horizons.size());
  copy({"tallies", Fields{"scored", "covered", "recently_scored", "recently_covered", "finite",
                          "total_width"}},
       shape.horizons.size() * shape.levels);
}

Rows Converter::ring(std::size_t capacity) {
  const auto size = in.number<std::uint32_t>();
  if (size > capacity) corrupt("a window holds more than it has room for");
  out.number("size", size);
  copy({"next", Type::u32});
  return Rows::first(size);
}

Rows Converter::window(const char* name, std::size_t capacity, Type value, bool has_order) {
  Rows used;
  out.group(name, [&] {
    used = ring(capacity);
    write({"values", value}, take(capacity, size_of(value)), used);
    const Block sorted = take(capacity, size_of(value));
    if (has_order) {
      write({"order", Type::u32}, take(capacity, sizeof(std::uint32_t)), used);
    } else {
      write({"sorted", value}, sorted, used);
    }
  });
  return used;
}

void Converter::reservoir(std::size_t units) {
  out.group("reservoir", [&] {
    write({"state", Type::f32}, take(round_up(units, tile), sizeof(float)), Rows::first(units));
    copy({"gain", Type::f32});
  });
}

void Converter::ridge(std::size_t inputs, std::size_t outputs) {
  const std::size_t stride = round_up(inputs, double_tile) * sizeof(double);
  const Block inverse = take(inputs, stride);
  std::string triangle;
  for (std::size_t row = 0; row < inputs; ++row) {
    triangle += inverse.bytes.substr(row * stride, (row + 1) * sizeof(double));
  }
  out.add("inverse", Type::f64, triangle);
  write("weights", take(outputs, stride), Rows::first(outputs), inputs);
  copy({"next_renewal", Type::u64});
}

void Converter::standardisers(std::size_t count) {
  copy({"standardisers", Fields{"count", "mean", "variance"}}, count);
}

}  // namespace rescp::format1
