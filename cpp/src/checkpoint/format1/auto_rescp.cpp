// The memory of AutoResCP.
#include <algorithm>
#include <vector>

#include "checkpoint/format1/converter.hpp"

namespace rescp::format1 {
namespace {

// The seasons, shortest first. One alone, of up to a day of minutes, had its week added.
std::vector<int> cycles_of(std::vector<int> seasons) {
  std::erase(seasons, 1);
  std::sort(seasons.begin(), seasons.end());
  if (seasons.size() == 1 && seasons[0] <= 1440) seasons.push_back(7 * seasons[0]);
  return seasons;
}

struct ReadoutLabels {
  ReadoutLabels(const Shape& shape, std::size_t cycles, std::size_t units) {
    const bool pooled = shape.learner_leads.size() < shape.horizons.size();
    bias.add("intercept error.last error.before_last error.fast error.medium error.slow")
        .add("residual.fast residual.medium tamed_residual gap_to_last actual.change")
        .add("actual.above_level forecast.change");
    if (cycles > 0) {
      bias.add("cos1 sin1 cos2 sin2 cos1*fresh_error sin1*fresh_error")
          .add("phase.last_error phase.slow_error latest_phase.slow_error");
    }
    bias.add_numbered(
            "phase.fast_error latest_phase.fast_error beside_phase.fast_error "
            "gap_to_phase latest_phase.gap",
            cycles)
        .add_numbered("reservoir", units)
        .add_numbered("x", shape.covariates);
    if (pooled) bias.add("nearness*fresh_error nearness*error.fast nearness*gap_to_last");

    scale.add("centre_over_size size.fast size.medium size.slow centre_over_recent")
        .add("centre_from_level centre_from_last forecast.change bias_from_mean size.long regime")
        .add("error_change.fast error_change.medium forecast.roughness");
    if (cycles > 0) scale.add("size_for_phase room_above room_below");
    scale
        .add_numbered("phase.size beside_phase.size centre_from_phase_last centre_from_phase",
                      cycles)
        .add_numbered("x.magnitude", shape.covariates)
        .add("intercept last_score residual_balance above_level above_last");
    if (cycles > 0) scale.add("cos1 sin1");
    scale.add_numbered("x x.size", shape.covariates);
    if (pooled) scale.add("log_lead");

    edge.add("intercept share last_is_on_edge actual.last forecast")
        .add_numbered("phase.share phase.last_is_on_edge", cycles)
        .add_numbered("x", shape.covariates);
  }

  Labels bias;
  Labels scale;
  Labels edge;  // zero was the only one
};

// A blend's input was four moves for each bound, a share of the misses and a margin.
constexpr std::size_t miss_share_at = 8 * sizeof(float);
constexpr std::size_t blend_input_size = 10 * sizeof(float);

Fields correction_fields() { return {"similarity", "skew", "steady_scale", "steady_bias"}; }

// Actuals that rested on zero have an established floor there.
void convert_actuals(Converter& converter) {
  converter.out.group("actuals", [&] {
    for (const Field& field : Fields{{"count", count_fields()},
                                     {"repeats", repeats_fields()},
                                     {"swing", guarded_scale_fields()},
                                     "last",
                                     "before_last",
                                     "recent",
                                     "level",
                                     "size"}) {
      converter.copy(field);
    }
    const auto zero_share = converter.in.number<double>();
    const auto negative_share = converter.in.number<double>();
    converter.out.group("edges", [&] {
      converter.out.group("floor", [&] {
        converter.out.number("share", zero_share);
        converter.out.number("visits", zero_share > 0.02 && negative_share < 0.002 ? 10.0 : 0.0);
      });
    });
  });
}

// The model had no rival. It starts with a t statistic of 3, while the plain window fills.
void write_evidence(Converter& converter) {
  const std::size_t cells = converter.shape.learner_leads.size() * converter.shape.levels;
  converter.out.group("fallback", [&] {
    converter.out.group("evidence", [&] {
      for (const auto& [name, value] :
           {std::pair("count", 300.0), {"sum", 0.9}, {"variance", 0.09}}) {
        converter.out.numbers<double>(name, std::vector(cells, value));
      }
    });
  });
}

void convert_keys(Converter& converter, std::size_t capacity, std::size_t size) {
  const Block halves = converter.take(2 * round_up(capacity, tile), sizeof(std::uint64_t));
  std::string keys;
  for (std::size_t i = 0; i < std::min(size, capacity); ++i) {
    const std::size_t front = i / tile * 2 * tile + i % 2 * tile / 2 + i % tile / 2;
    for (const std::size_t half : {front, front + tile}) {
      keys += halves.bytes.substr(half * halves.stride, halves.stride);
    }
  }
  converter.out.add("keys", Type::u8, keys);
  converter.copy("sharpness");
}

void convert_calibrator(Converter& converter, std::size_t window) {
  const Shape& shape = converter.shape;
  const std::size_t learners = shape.learner_leads.size();
  converter.copy("log_widths", learners * shape.levels);
  converter.list("windows", learners, [&](std::size_t i) {
    const Rows used = converter.window("scores", window, Type::f32, true);
    converter.write({"steps", Type::i64}, converter.take(window, sizeof(std::int64_t)), used);
    const bool has_keys = i == 0 || shape.learner_leads[i] <= 4;
    converter.out.group("neighbours",
                        [&] { convert_keys(converter, has_keys ? window : 0, used.size()); });
  });
  converter.copy({"blends", Fields{{"shares", correction_fields()},
                                   {"mean_squares", correction_fields()},
                                   {"count", count_fields()}}},
                 learners * shape.levels);
}

void convert_profile(Converter& converter, std::size_t period) {
  const Field phase("phases", Fields{"last_error",
                                     "last_actual",
                                     "fast_error",
                                     "slow_error",
                                     "actual",
                                     "highest",
                                     "lowest",
                                     "size",
                                     {"edge_share", Type::f32},
                                     {"count", Type::u16},
                                     {"size_count", Type::u16}});
  const Block phases = converter.take(period, phase.size);
  const Rows seen = converter.choose_rows(
      period, [&](std::size_t i) { return phases.at<std::uint32_t>(i, phase.size - 4) != 0; },
      [](std::size_t i) { return i; });
  converter.write(phase, phases, seen);
}

void convert_learner(Converter& converter, const std::vector<int>& cycles,
                     const ReadoutLabels& labels) {
  converter.copy({"next_step", Type::i64});
  converter.copy({"faults", Fields{{"restart_step", Type::i64},
                                   {"calm_from", Type::i64},
                                   "offset",
                                   {"watchdog", watchdog_fields()}}});
  converter.copy({"overlap", Fields{{"count", count_fields()},
                                    "gap",
                                    "errors_per_observation",
                                    "rate_factor",
                                    "observations"}});
  converter.copy({"errors", Fields{{"count", count_fields()},
                                   {"repeats", repeats_fields()},
                                   {"error_size", guarded_scale_fields()},
                                   "long_error_size",
                                   "last",
                                   "before_last",
                                   {"mean", speeds_fields()},
                                   {"change", speeds_fields()},
                                   "forecast_change",
                                   "lead",
                                   {"residual_count", count_fields()},
                                   {"residual_size", guarded_scale_fields()},
                                   "long_residual_size",
                                   "fast_residual",
                                   "medium_residual",
                                   {"size", speeds_fields()},
                                   "last_score",
                                   {"regime", Fields{{"odds", Type::f64, 8}, "per_total", "size"}},
                                   "size_for_phase"}});
  converter.list("profiles", cycles.size(),
                 [&](std::size_t i) { convert_profile(converter, cycles[i]); });
  converter.out.group("bias_readout", [&] {
    converter.ridge(labels.bias.size, 1);
    converter.copy("claimed");
    converter.copy("agreed");
  });
  converter.out.group("scale_readout", [&] { converter.ridge(labels.scale.size, 2); });
  converter.out.group("edge_readout", [&] { converter.ridge(labels.edge.size, 1); });
}

void convert_pending(Converter& converter, const ReadoutLabels& labels, const Block& blend_inputs) {
  const Shape& shape = converter.shape;
  const Field prediction("predictions", Fields{"bias",
                                               "scale",
                                               "log_scale",
                                               "skew",
                                               "edge_chance",
                                               {"key", Type::u8, 16},
                                               "offset",
                                               "base",
                                               "readout_bias",
                                               "inflation",
                                               "phase_scale",
                                               "forecast_change",
                                               "effective_size",
                                               "training_weight",
                                               {"has_readouts", Type::u32},
                                               {"calibrated", Type::u32}});
  const Block predictions = converter.take(shape.slots, prediction.size);
  const Block features = converter.take(
      shape.slots, (labels.bias.size + labels.scale.size + labels.edge.size) * sizeof(float));
  const auto offset_of = [&](std::string_view name) {
    std::size_t offset = 0;
    for (auto member = prediction.members.begin(); member->name != name; ++member) {
      offset += member->size;
    }
    return offset;
  };
  const auto is_positive = [&](const PendingForecast& forecast, std::string_view name) {
    return predictions.at<double>(forecast.slot, offset_of(name)) > 0;
  };

  converter.out.group("pending", [&] {
    converter.write(prediction, predictions, converter.choose_slots([](auto&) { return true; }));
  });
  std::size_t offset = 0;
  const auto write_features = [&](const char* name, const Labels& own, const char* needed) {
    converter.out.group(name, [&] {
      const Rows slots = converter.choose_slots([&](const PendingForecast& forecast) {
        return is_positive(forecast, "training_weight") && is_positive(forecast, needed);
      });
      converter.write({"features", Type::f32}, features, slots, own.size, offset);
    });
    offset += own.size * sizeof(float);
  };
  write_features("pending_bias", labels.bias, "training_weight");
  write_features("pending_scale", labels.scale, "training_weight");
  write_features("pending_edge", labels.edge, "edge_chance");
  converter.out.group("pending_blends", [&] {
    const Rows slots = converter.choose_slots([&](const PendingForecast& forecast) {
      return predictions.at<std::uint32_t>(forecast.slot, offset_of("calibrated")) != 0;
    });
    // The rest of an input is of no use without the modelled bounds, which were not kept.
    std::vector<float> shares;
    for (std::size_t i = 0; i < slots.size() * shape.levels; ++i) {
      const std::size_t offset = i % shape.levels * blend_input_size + miss_share_at;
      shares.push_back(blend_inputs.at<float>(slots[i / shape.levels], offset));
    }
    converter.out.group("inputs", [&] { converter.out.numbers<float>("miss_share", shares); });
  });
}

}  // namespace

void convert(Converter& converter, const Options& options, const AutoResCP& method) {
  const Shape& shape = converter.shape;
  const std::vector<int> cycles = cycles_of(options.seasons);
  const ReadoutLabels labels(shape, cycles.size(), method.units);
  converter.out.text("bias_features", labels.bias.text);
  converter.out.text("scale_features", labels.scale.text);
  converter.out.text("edge_features", labels.edge.text);

  converter.reservoir(method.units);
  converter.copy({"phases_name_days", Type::u8});
  convert_actuals(converter);
  convert_calibrator(converter, method.window);
  write_evidence(converter);
  const Block blend_inputs = converter.take(shape.slots, shape.levels * blend_input_size);
  converter.list("learners", shape.learner_leads.size(),
                 [&](std::size_t) { convert_learner(converter, cycles, labels); });
  converter.standardisers(shape.covariates);
  convert_pending(converter, labels, blend_inputs);
  converter.copy({"recent_forecasts", Fields{{"step", Type::i64}, "forecast", "roughness"}},
                 2 * shape.horizons.size());
}

}  // namespace rescp::format1
