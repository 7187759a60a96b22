// The memory of every method but AutoResCP.
#include <set>

#include "checkpoint/format1/converter.hpp"

namespace rescp::format1 {
namespace {

// Takes a matrix of bytes in tiles, and writes its leading rows and columns, row by row.
void convert_tiled(Converter& converter, const char* name, std::size_t row_capacity,
                   std::size_t column_capacity, std::size_t rows, std::size_t columns) {
  row_capacity = round_up(row_capacity, tile);
  const std::string_view tiles = converter.take(row_capacity, column_capacity).bytes;
  char* to = converter.out.add(name, Type::i8, rows * columns);
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t column = 0; column < columns; ++column) {
      *to++ = tiles[column / tile * tile * row_capacity + row / tile * tile * tile +
                    column % tile / 2 * 2 * tile + row % tile * 2 + column % 2];
    }
  }
}

// Returns the rank.
std::size_t convert_subspace(Converter& converter, std::size_t units) {
  const std::size_t padded = round_up(units, tile);
  const auto rank = converter.in.number<std::uint32_t>();
  if (rank > padded) corrupt("its basis has more directions than its reservoir");
  converter.out.group("subspace", [&] {
    converter.out.number("rank", rank);
    converter.copy({"mean_loss", Type::f32});
    convert_tiled(converter, "basis", padded, padded, rank, units);
    converter.write({"row_scales", Type::f32}, converter.take(padded, sizeof(float)),
                    Rows::first(rank));
  });
  return rank;
}

// Without covariates, the forecasts of one tick shared a query.
void convert_queries(Converter& converter, std::size_t units) {
  const Shape& shape = converter.shape;
  const bool shared = shape.covariates == 0;
  const std::size_t count = shared ? shape.horizons.back().slots : shape.slots;
  const Block numbers = converter.take(count, sizeof(std::int64_t));
  const Block directions = converter.take(count, round_up(units, tile) * sizeof(std::int16_t));
  converter.out.group("queries", [&] {
    const auto row_of = [&](std::size_t i) {
      const PendingForecast& forecast = converter.pending[i];
      return shared ? static_cast<std::size_t>(forecast.issue_time) % count : forecast.slot;
    };
    std::set<std::size_t> seen;
    const Rows rows = converter.choose_rows(
        converter.pending.size(), [&](std::size_t i) { return seen.insert(row_of(i)).second; },
        row_of);
    converter.write({"state_numbers", Type::i64}, numbers, rows);
    converter.write({"directions", Type::i16}, directions, rows, units);
  });
}

std::size_t cells(const Shape& shape) { return shape.learner_leads.size() * shape.levels; }

}  // namespace

void convert_window_quantile(Converter& converter, std::size_t window) {
  converter.copy("level_shifts", cells(converter.shape));
  converter.list("learners", converter.shape.learner_leads.size(), [&](std::size_t) {
    converter.window("errors", window, Type::f64, false);
    converter.copy("bias");
  });
}

// Its windows were cut short where their weights had faded, so their room is found from the size.
void convert(Converter& converter, const Options& /*options*/, const NexCP& /*method*/) {
  const std::size_t learners = converter.shape.learner_leads.size();
  const std::size_t capacity =
      converter.in.left() / learners / (2 * sizeof(double) + sizeof(std::uint32_t));
  converter.list("learners", learners,
                 [&](std::size_t) { converter.window("scores", capacity, Type::f64, true); });
}

void convert(Converter& converter, const Options& /*options*/, const ResCP& method) {
  const Shape& shape = converter.shape;
  const std::size_t units = method.units;
  const std::size_t window = method.window;
  converter.reservoir(units);
  const std::size_t rank = convert_subspace(converter, units);
  converter.copy("level_shifts", cells(shape));
  converter.standardisers(1 + shape.covariates);
  convert_queries(converter, units);

  const bool shared = shape.covariates == 0;
  const std::size_t spread = shape.horizons.back().lead - shape.horizons.front().lead;
  const std::size_t capacity = window + (shared && spread > 0 ? spread + shape.max_delay : 0);
  converter.list("stores", shared ? 1 : shape.learner_leads.size(), [&](std::size_t) {
    const Rows used = converter.ring(capacity);
    converter.copy({"next_number", Type::u32});
    convert_tiled(converter, "states", capacity, round_up(units, tile), used.size(), rank);
  });
  converter.list("learners", shape.learner_leads.size(), [&](std::size_t) {
    const Rows used = converter.window("errors", window, Type::f64, true);
    converter.write({"state_numbers", Type::u32}, converter.take(window, 4), used);
    converter.write({"steps", Type::i64}, converter.take(window, 8), used);
  });
}

void convert(Converter& converter, const Options& options, const ResCQR& method) {
  const Shape& shape = converter.shape;
  Labels labels;
  labels.add("intercept centre naive_error naive_error_size mean.fast mean.medium mean.slow")
      .add("size.fast size.medium size.slow")
      .add_numbered("reservoir", method.units)
      .add_numbered("cos1 sin1 cos2 sin2 cos3 sin3", options.seasons.size())
      .add_numbered("x x.above x.below x.size", shape.covariates);
  converter.out.text("features", labels.text);

  converter.reservoir(method.units);
  converter.copy("log_widths", cells(shape));
  converter.copy("newest_actual");
  converter.standardisers(shape.covariates);
  converter.copy({"histories", Fields{{"count", count_fields()},
                                      {"repeats", repeats_fields()},
                                      {"distance", guarded_scale_fields()},
                                      {"watchdog", watchdog_fields()},
                                      "centre",
                                      "was_far",
                                      {"mean", speeds_fields()},
                                      {"size", speeds_fields()}}},
                 shape.learner_leads.size());

  const Field frame("frames", Fields{"centre", "scale", "prior_spread"});
  const Block frames = converter.take(shape.slots, frame.size);
  const Block features =
      converter.take(shape.slots, round_up(labels.size, double_tile) * sizeof(double));
  converter.out.group("pending", [&] {
    const Rows slots = converter.choose_slots([&](const PendingForecast& forecast) {
      return forecast.warm && frames.at<double>(forecast.slot, sizeof(double)) != 0;
    });
    converter.write(frame, frames, slots);
    converter.write("features", features, slots, labels.size);
  });
  converter.list("readouts", shape.learner_leads.size(),
                 [&](std::size_t) { converter.ridge(labels.size, 2 + 2 * shape.levels); });
}

}  // namespace rescp::format1
