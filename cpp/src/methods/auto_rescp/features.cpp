#include "methods/auto_rescp/features.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace rescp::auto_rescp {
namespace {

// From -1 to 1, and half way there when |value| is `unit`.
double soft_sign(double value, double unit) { return value / (std::abs(value) + unit); }

// `add_level` takes the features that compare the forecast or the actuals with earlier actuals.
// They jump at an event that the forecast saw coming, though the errors do not.
void list_bias_features(const Situation& now, auto& add_level, auto& add) {
  const Actuals& actuals = now.actuals;
  const Errors& errors = now.errors;
  const double per_base = 1 / now.base;
  const double limit = tuning::bias_feature_limit * errors.error_size.scale();
  const auto in_bases = [=](double amount) { return clip(amount, limit) * per_base; };
  const double fresh_error = in_bases(errors.last - errors.mean.slow);
  const auto gap_to = [&](double value) {
    return in_bases((value - now.forecast) * now.per_spread);
  };
  const double gap_to_last = gap_to(actuals.last);

  add("intercept", 1);
  add("error.last", in_bases(errors.last));
  add("error.before_last", in_bases(errors.before_last));
  add("error.fast", in_bases(errors.mean.fast));
  add("error.medium", in_bases(errors.mean.medium));
  add("error.slow", in_bases(errors.mean.slow));
  add("residual.fast", in_bases(errors.fast_residual));
  add("residual.medium", in_bases(errors.medium_residual));
  add("tamed_residual",
      in_bases(clip(errors.last_score, tuning::tamed_score_limit) * errors.size.medium));
  add_level("gap_to_last", gap_to_last);
  add_level("actual.change", in_bases(actuals.last - actuals.before_last));
  add_level("actual.above_level", in_bases(actuals.last - actuals.level));
  add_level("forecast.change", in_bases(now.path.change));

  if (!now.phases.empty()) {
    add("cos1", now.waves[0]);
    add("sin1", now.waves[1]);
    add("cos2", now.waves[2]);
    add("sin2", now.waves[3]);
    // How long an error lasts depends on the time of day.
    add("cos1*fresh_error", tuning::interaction_gain * now.waves[0] * fresh_error);
    add("sin1*fresh_error", tuning::interaction_gain * now.waves[1] * fresh_error);
    add("phase.last_error", in_bases(now.phases[0].target->last_error));
    add("phase.slow_error", in_bases(now.phases[0].target->slow_error));
    add("latest_phase.slow_error", in_bases(now.phases[0].latest->slow_error));
  }
  // With the latest phase beside the target's, the readout can tell a profile from a passing shift.
  for (std::size_t i = 0; i < now.phases.size(); ++i) {
    const Phase* target = now.phases[i].target;
    const Phase* latest = now.phases[i].latest;
    add({"phase.fast_error", i}, in_bases(now.phases[i].target_error));
    add({"latest_phase.fast_error", i}, in_bases(now.phases[i].latest_error));
    add({"beside_phase.fast_error", i}, in_bases(now.phases[i].beside_error));
    add_level({"gap_to_phase", i}, target->count > 0 ? gap_to(target->actual) : 0);
    add_level({"latest_phase.gap", i},
              latest->count > 0 ? in_bases(latest->actual - actuals.last) : 0);
  }
  for (std::size_t i = 0; i < now.reservoir.size(); ++i) add({"reservoir", i}, now.reservoir[i]);
  // Times the long-run size, because a covariate's effect does not come and go with the base scale.
  for (std::size_t i = 0; i < now.covariates.size(); ++i) {
    add({"x", i}, in_bases(now.covariates[i].standardised * errors.long_error_size));
  }
  if (now.pooled) {
    // What has just happened tells more of a pool's short leads than of its long ones.
    const double nearness = 1 - std::sqrt(now.lead_share);
    add("nearness*fresh_error", nearness * fresh_error);
    add("nearness*error.fast", nearness * in_bases(errors.mean.fast - errors.mean.slow));
    add_level("nearness*gap_to_last", nearness * gap_to_last);
  }
}

// Most scale features are logarithms of ratios. `add_log` takes those ratios, so that one kernel
// call serves them all, and its `size()` tells how many it has so far.
Features::KeyPlaces list_scale_features(const Situation& now, double bias, auto& add_log,
                                        auto& add) {
  const Actuals& actuals = now.actuals;
  const Errors& errors = now.errors;
  const double base = now.base;
  const double per_base = 1 / base;
  const double centre = now.forecast + now.spread * bias;
  const double least = tuning::magnitude_floor * base;

  const auto within = [](double ratio, double most) {
    return std::min(std::max(ratio, 1 / most), most);
  };
  // Still 1 at 1, but never below about `floor`.
  const auto softened = [](double ratio, double floor) {
    return (std::min(ratio, tuning::size_ratio_limit) + floor) * (1 / (1 + floor));
  };
  const auto size = [&](double amount, double floor = tuning::size_floor) {
    return softened(std::abs(amount) * per_base, floor);
  };
  const auto distance = [&](double amount) { return size(amount, tuning::distance_floor); };
  const auto over_usual = [&](double change, double usual) {
    return softened(usual > 0 ? change / usual : 1, tuning::change_floor);
  };

  Features::KeyPlaces places{};
  const double magnitude = std::abs(centre) + least;
  places.level_ratio = add_log.size();
  add_log("centre_over_size",
          within(magnitude / (actuals.size + least), tuning::level_ratio_limit));
  places.fast_size = add_log.size();
  add_log("size.fast", size(errors.size.fast));
  add_log("size.medium", size(errors.size.medium));
  places.slow_size = add_log.size();
  add_log("size.slow", size(errors.size.slow));
  add_log("centre_over_recent",
          within(magnitude / (std::abs(actuals.recent) + least), tuning::recent_ratio_limit));
  add_log("centre_from_level",
          within((std::abs(centre - actuals.level) + base) / (actuals.swing.scale() + base),
                 tuning::size_ratio_limit));
  add_log("centre_from_last", distance(centre - actuals.last));
  add_log("forecast.change", distance(now.path.change));
  add_log("bias_from_mean", distance(bias - errors.mean.slow));
  add_log("size.long", within(errors.long_residual_size * per_base, tuning::long_size_ratio_limit));
  add_log("regime", softened(errors.regime.size(), tuning::size_floor));
  // At a long lead, the changes of the error show a new volatility sooner than its size does.
  add_log("error_change.fast", over_usual(errors.change.fast, errors.change.slow));
  add_log("error_change.medium", over_usual(errors.change.medium, errors.change.slow));
  add_log("forecast.roughness", over_usual(now.path.roughness, errors.forecast_change));

  if (!now.phases.empty()) {
    add_log("size_for_phase", softened(errors.size_for_phase, tuning::size_floor));
    // Distance to the highest and lowest actual at this phase: near a ceiling, errors shrink.
    const Phase& phase = *now.phases[0].target;
    const auto room = [&](double amount) {
      return size(phase.count > 0 ? std::max(amount, 0.0) : base, tuning::room_floor);
    };
    add_log("room_above", room(phase.highest - centre));
    add_log("room_below", room(centre - phase.lowest));
  }
  double usual = base;  // a cycle's phases start from the shorter cycle's
  for (std::size_t i = 0; i < now.phases.size(); ++i) {
    const PhaseView& view = now.phases[i];
    const Phase* target = view.target;
    const double beside = (view.before_size.or_else(usual) + view.after_size.or_else(usual)) / 2;
    usual = view.target_size.or_else(usual);
    add_log({"phase.size", i}, size(usual, tuning::phase_size_floor));
    add_log({"beside_phase.size", i}, size(beside, tuning::phase_size_floor));
    // A forecast far from the usual actual, as on a holiday, is less sure.
    const bool seen = target->count > 0;
    add_log({"centre_from_phase_last", i}, distance(seen ? centre - target->last_actual : base));
    add_log({"centre_from_phase", i}, distance(seen ? centre - target->actual : base));
  }

  add("intercept", 1);
  add("last_score", tuning::last_score_gain * clip(errors.last_score, tuning::last_score_limit));
  add("residual_balance", errors.size.medium > 0 ? errors.medium_residual / errors.size.medium : 0);
  add("above_level", soft_sign(centre - actuals.level, actuals.swing.scale() + least));
  add("above_last", soft_sign(centre - actuals.last, base));
  if (!now.phases.empty()) {
    add("cos1", now.waves[0]);
    add("sin1", now.waves[1]);
  }
  for (std::size_t i = 0; i < now.covariates.size(); ++i) {
    const Covariate& x = now.covariates[i];
    add_log({"x.magnitude", i}, softened(x.magnitude, tuning::size_floor));
    add({"x", i}, x.standardised);
    add({"x.size", i}, std::abs(x.standardised) - tuning::mean_normal_size);
  }
  if (now.pooled) add("log_lead", tuning::lead_gain * now.log_lead);
  return places;
}

void list_edge_features(const Situation& now, const Edge& edge, auto& add) {
  const Actuals& actuals = now.actuals;
  const double unit = std::max(edge.value == 0 ? actuals.size : actuals.swing.scale(),
                               tuning::least_base * now.base);
  const auto logit = [](double share) {
    return std::log((share + tuning::logit_floor) / (1 + tuning::logit_floor - share));
  };
  const auto log_distance = [&](double value) {
    return std::log(
        std::clamp(edge.outwards * (edge.value - value) / unit, 0.0, tuning::level_ratio_limit) +
        tuning::edge_distance_floor);
  };
  add("intercept", 1);
  add("share", logit(edge.share), 1);
  add("last_is_on_edge", actuals.last == edge.value ? 1 : 0);
  add("actual.last", log_distance(actuals.last));
  add("forecast", log_distance(now.forecast));
  for (std::size_t i = 0; i < now.phases.size(); ++i) {
    const Phase& phase = *now.phases[i].target;
    add({"phase.share", i}, phase.count > 0 ? logit(phase.edge_share) : 0);
    add({"phase.last_is_on_edge", i}, phase.count > 0 && phase.last_actual == edge.value ? 1 : 0);
  }
  for (std::size_t i = 0; i < now.covariates.size(); ++i) {
    add({"x", i}, now.covariates[i].standardised);
  }
}

class RatioWriter {
 public:
  explicit RatioWriter(float* ratios) : ratios_(ratios) {}
  void operator()(Label /*label*/, double ratio) { ratios_[size_++] = static_cast<float>(ratio); }
  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  float* ratios_;
  std::size_t size_ = 0;
};

// The lists, run on a blank situation of the model's shape.
struct Labels {
  explicit Labels(const Features::Shape& shape) {
    const Actuals actuals;
    const Errors errors;
    const Phase phase;
    const std::vector<float> reservoir(shape.units);
    const std::vector<PhaseView> phases(shape.cycles, {&phase, &phase, 0, 0, 0, {}, {}, {}});
    const std::vector<Covariate> covariates(shape.covariates);
    Situation blank{actuals, errors, reservoir, phases, covariates};
    blank.pooled = shape.pooled;

    FeatureLabels rest;
    list_bias_features(blank, bias, rest);
    level_features = bias.size();
    bias.append(rest);
    FeatureLabels others;
    key_places = list_scale_features(blank, 0, scale, others);
    logarithms = scale.size();
    scale.append(others);
    list_edge_features(blank, actuals.edges.floor, edge);
  }

  FeatureLabels bias;
  FeatureLabels scale;
  FeatureLabels edge;
  std::size_t level_features;
  std::size_t logarithms;
  Features::KeyPlaces key_places;
};

}  // namespace

Features::Features(const Shape& shape) {
  Labels labels(shape);
  counts = {labels.bias.size(), labels.scale.size(), labels.edge.size()};
  const auto room_for = [](std::size_t count) {
    return Buffer<double>(round_up(count, double_tile));
  };
  values = {room_for(counts.bias), room_for(counts.scale), room_for(counts.edge)};
  level_features = labels.level_features;
  first_weights = {labels.bias.first_weights(), labels.scale.first_weights(),
                   labels.edge.first_weights()};
  logarithms_ = labels.logarithms;
  key_places_ = labels.key_places;
  ratios_ = Buffer<float>(logarithms_, 1);
  labels_ = {std::move(labels.bias), std::move(labels.scale), std::move(labels.edge)};
}

Features::ByReadout<FeatureMatch> Features::describe(Archive& archive) {
  archive.scratch(values.bias);
  archive.scratch(values.scale);
  archive.scratch(values.edge);
  archive.scratch(ratios_);
  return {{archive, "bias_features", [&]() -> auto& { return labels_.bias; }},
          {archive, "scale_features", [&]() -> auto& { return labels_.scale; }},
          {archive, "edge_features", [&]() -> auto& { return labels_.edge; }}};
}

void Features::write_bias(const Situation& now) {
  FeatureWriter levels(values.bias.data());
  FeatureWriter others(values.bias.data() + level_features);
  list_bias_features(now, levels, others);
}

void Features::write_scale(const Situation& now, double bias) {
  RatioWriter ratios(ratios_.data());
  FeatureWriter others(values.scale.data() + logarithms_);
  list_scale_features(now, bias, ratios, others);
  kernels_->logarithms(ratios_.data(), logarithms_);
  std::copy_n(ratios_.data(), logarithms_, values.scale.data());
}

void Features::write_edge(const Situation& now, const Edge& edge) {
  FeatureWriter writer(values.edge.data());
  list_edge_features(now, edge, writer);
}

Key Features::key(const Situation& now, const Prediction& prediction) const {
  const Actuals& actuals = now.actuals;
  const double per_scale = 1 / prediction.scale;
  const double swing = actuals.swing.scale() + tuning::magnitude_floor * now.base;
  const double gain = tuning::key_other_gain;
  const double gap_to_last =
      ((actuals.last - now.forecast) * now.per_spread - prediction.bias) * per_scale;

  std::array<double, key_size> coordinates{};
  std::size_t size = 0;
  const auto add = [&](double coordinate) {
    if (size < key_size) coordinates[size++] = coordinate;
  };
  add(prediction.log_scale);
  add(tuning::key_skew_gain * prediction.skew);
  add((prediction.bias - now.errors.mean.slow) * per_scale);
  add(tuning::key_gap_gain * clip(gap_to_last, tuning::key_limit));
  add(gain * clip((now.forecast - actuals.level) / swing, tuning::key_limit));
  add(gain * values.scale[key_places_.level_ratio]);
  add(gain * values.scale[key_places_.fast_size]);
  add(gain * values.scale[key_places_.slow_size]);
  add(gain * now.waves[0]);
  add(gain * now.waves[1]);
  add(soft_sign(now.phase_scale() - 1, 1));
  // The first few covariates, and the reservoir in what room is left.
  const auto most_covariates = static_cast<std::size_t>(tuning::key_covariates);
  for (std::size_t i = 0; i < std::min(now.covariates.size(), most_covariates); ++i) {
    add(tuning::key_covariate_gain * now.covariates[i].standardised);
  }
  for (std::size_t i = 0; size < key_size && i < now.reservoir.size(); ++i) {
    add(gain * now.reservoir[i]);
  }
  return make_key(coordinates);
}

}  // namespace rescp::auto_rescp
