// AutoResCP: ResCP's similarity weights, on errors whose bias and scale have been taken out.
// The learners predict those two, the calibrator turns what is left into intervals, and the
// fallback keeps those from doing worse than plain quantiles.
// docs/autorescp.md has the equations in order.
#include <algorithm>
#include <cmath>
#include <vector>

#include "engine/method.hpp"
#include "methods/auto_rescp/calibrator.hpp"
#include "methods/auto_rescp/fallback.hpp"
#include "methods/auto_rescp/learner.hpp"
#include "parts/ranks.hpp"
#include "parts/reservoir.hpp"
#include "parts/standardiser.hpp"

namespace rescp {
namespace auto_rescp {
namespace {

AutoResCP checked(const Layout& layout, const AutoResCP& options) {
  require_between("units", options.units, 1, limits::readout_units);
  layout.require_window(options.window, errors_to_resolve(layout.quantile(layout.highest_level())));
  return options;
}

class StandardisedQuantile final : public Method {
 public:
  StandardisedQuantile(const Layout& layout, const AutoResCP& options)
      : layout_(layout),
        reservoir_({.units = checked(layout, options).units,
                    .inputs = 2,
                    .connectivity = tuning::reservoir_connectivity,
                    .spectral_radius = tuning::reservoir_spectral_radius,
                    .leak = tuning::reservoir_leak,
                    .input_scaling = tuning::reservoir_input_scaling,
                    .bias_scaling = tuning::reservoir_bias_scaling,
                    .seed = options.seed}),
        series_(layout, options.units),
        calibrator_(layout, series_.teams, options),
        fallback_(layout, series_.teams, options),
        standardisers_(layout.covariates()),
        predictions_(layout.slots),
        kept_features_(series_.teams.lessons() * series_.kept_features()),
        recent_forecasts_(layout.horizons.size()) {
    learners_.reserve(layout.learners());  // they point at each other
    for (std::size_t i = 0; i < layout.learners(); ++i) {
      const Team& team = series_.teams.of(i);
      Learner* captain = i == team.first_learner ? nullptr : &learners_[team.first_learner];
      learners_.emplace_back(series_, team, layout.learner_leads[i], captain,
                             team.size > 1 ? &learners_[0] : nullptr);
    }
  }

  void describe(Archive& archive, std::span<const Target> pending) override {
    const auto features = series_.features.describe(archive);
    archive("reservoir", reservoir_);
    series_.cycles.describe(archive);
    archive("actuals", series_.actuals);
    archive.scratch(series_.covariates);
    calibrator_.describe(archive);
    archive("fallback", fallback_);
    archive.each_learner("learners", learners_.size(),
                         [&](std::size_t i) { learners_[i].describe(archive, features); });
    archive("standardisers", standardisers_);
    describe_pending(archive, pending, features);
    recent_forecasts_.describe(archive);
    if (archive.allocating()) series_.reservoir = {reservoir_.state(), reservoir_.units()};
  }

  [[nodiscard]] std::int64_t warmup(double level) const override {
    return errors_to_resolve(layout_.quantile(level));
  }

  void predict(std::span<const Target> targets) override {
    if (has_learner_for_each()) return issue_by_team(targets);
    for (const Target& target : targets) issue(target, note_path(target), true);
  }

  void withdraw(std::size_t horizon, std::int64_t step) override {
    recent_forecasts_.withdraw(horizon, step);
  }

  void learn(const Actual& actual, std::span<const Target> targets) override {
    const double error_size = learners_.front().errors().error_size.scale();
    if (!targets.empty()) series_.cycles.learn(targets.front().phase);
    if (actual.newest) series_.actuals.learn(actual.value, error_size, series_.limits.block);
    for (const Target& target : targets) {
      const Target* next = has_learner_for_each() ? look_ahead(targets, target) : nullptr;
      if (next != nullptr) prepare_to_learn(*next);
      learn_from(actual, target);
    }
    if (targets.empty()) return;
    const Target& freshest = targets.front();
    for (std::size_t i = 0; i < standardisers_.size(); ++i) standardisers_[i].learn(freshest.x[i]);
    if (!actual.newest) return;
    if (learners_[freshest.learner].has_just_restarted()) {
      series_.actuals = {};
      series_.actuals.learn(actual.value, 0, series_.limits.block);
    }
    feed_reservoir(freshest);
  }

  [[nodiscard]] Expected expected(const Target& target) const override {
    const Prediction& prediction = predictions_[target.slot];
    return {target.spread * (prediction.offset + prediction.bias),
            target.spread * prediction.scale};
  }

  distribution::Sketch sketch(const Target& target) override {
    const Learner& learner = learners_[target.learner];
    Prediction& prediction = predictions_[target.slot];
    const bool is_stuck = learner.stuck_error(target, layout_.highest_level()).has_value();
    if (is_stuck || prediction.calibrated == 0) {
      const auto [lower, upper] = target.intervals[layout_.level_order.front()];
      return distribution::Sketch::of_point(layout_.options.side == Side::upper ? upper : lower);
    }
    const double dependence = fallback_.dependence(target.learner, learner.overlap());
    distribution::Sketch sketch{calibrator_.sketch(target, prediction, learner, dependence)};
    // The plain errors hold the edge and the ties, which are counted apart here.
    sketch.masses = {
        {{prediction.edge, prediction.edge_chance},
         fallback_.tie(target, prediction, learner.errors().tie_share, series_.actuals.last)}};
    if (sketch.masses[0].chance + sketch.masses[1].chance < tuning::most_mixed_mass) {
      fallback_.mix(target, prediction, learner.overlap(), dependence, sketch.quantiles);
    }
    for (double& value : sketch.quantiles) value = target.value(value);
    sketch.range = series_.actuals.edges.range();
    return sketch;
  }

  Explanation explain(const Target& latest) override {
    Target target = latest;
    if (std::isnan(target.forecast)) target.forecast = series_.actuals.last;
    Prediction prediction;
    const Learner& learner = learners_[target.learner];
    const auto stuck = learner.stuck_error(target, 0);
    if (stuck || !(learner.errors().base_scale() > 0)) {
      prediction.bias = stuck.value_or(learner.errors().repeats.value);
    } else {
      predict_error(target, find_path(target), nullptr, prediction);
    }
    Explanation explanation;
    explanation.bias = prediction.offset + prediction.bias;
    explanation.scale = prediction.scale;
    calibrator_.explain(target, prediction, explanation);
    return explanation;
  }

 private:
  // Of several leads. Its state is then too large to stay in the cache.
  [[nodiscard]] bool has_learner_for_each() const {
    return !layout_.pooled && learners_.size() > 1;
  }

  // The first lead scans its window. It goes last, and the others' time serves to fetch that.
  void issue_by_team(std::span<const Target> targets) {
    const Target& first = targets.front();
    const ForecastPath first_path = note_path(first);
    const bool goes_last = first.learner == 0;
    std::span<const Target> rest = targets.subspan(goes_last ? 1 : 0);
    recent_forecasts_.prefetch();
    prefetch_learner(first);
    if (!rest.empty()) prepare_to_predict(rest.front());
    while (!rest.empty()) {
      const std::span<const Target> team = series_.teams.take_team(rest);
      dismiss_teacher(team);
      const Target& teacher = Teams::teacher(team);
      for (const Target& target : team) {
        const Target* next = look_ahead(targets, target);
        prepare_to_predict(next != nullptr ? *next : first);
        calibrator_.prepare_to_scan(first, &targets.back() - &target);
        issue(target, &target == &first ? first_path : note_path(target), &target == &teacher);
      }
    }
    if (goes_last) issue(first, first_path, true);
  }

  // An earlier call in this tick may have chosen a teacher that these targets do not replace.
  void dismiss_teacher(std::span<const Target> targets) {
    const Team& team = series_.teams.of(targets[0].learner);
    if (targets.size() == team.size) return;
    for (const auto& horizon : std::span(layout_.horizons).subspan(team.first_learner, team.size)) {
      const std::int64_t step = targets[0].issue_time() + horizon.lead - 1;
      if (step < 0) continue;
      Prediction& earlier = predictions_[horizon.slot(step)];
      earlier.teaches = 0;
      earlier.training_weight = 0;
    }
  }

  void issue(const Target& target, ForecastPath path, bool teaches) {
    const Learner& learner = learners_[target.learner];
    Prediction& prediction = predictions_[target.slot];
    if (!(learner.errors().base_scale() > 0)) {  // no error has had a size yet
      prediction = {};
      prediction.teaches = teaches ? 1 : 0;
      const double error = learner.errors().repeats.value;
      std::fill_n(target.intervals, layout_.levels(), Interval{error, error});
      return;
    }
    predict_error(target, path, teaches ? kept(target) : nullptr, prediction);
    const double dependence = fallback_.dependence(target.learner, learner.overlap());
    calibrator_.predict(target, prediction, learner, dependence);
    fallback_.mix(target, prediction, learner.overlap(), dependence, series_.actuals.edges,
                  calibrator_.steering());
    const auto stale = FaultGuard::stale_error(series_.actuals, target);
    for (std::size_t level = 0; level < layout_.levels(); ++level) {
      Interval& errors = target.intervals[level];
      if (stale) errors = {std::min(errors.lower, *stale), std::max(errors.upper, *stale)};
      if (const auto stuck = learner.stuck_error(target, layout_.options.levels[level])) {
        errors = {*stuck, *stuck};
      }
    }
  }

  void learn_from(const Actual& actual, const Target& target) {
    Learner& learner = learners_[target.learner];
    const Overlap& overlap = learner.overlap();
    const Prediction& prediction = predictions_[target.slot];
    if (prediction.calibrated != 0 && !learner.is_paused(actual.value)) {
      calibrator_.steer(actual, target, prediction, overlap,
                        fallback_.dependence(target.learner, overlap));
    }
    const auto score = learner.learn(actual, target, prediction, kept_by(target, prediction));
    if (score && prediction.teaches != 0) {
      calibrator_.remember(target, prediction.key, *score, overlap);
    }
    if (!FaultGuard::is_passing_fault(series_.actuals, actual)) {
      if (prediction.calibrated != 0) fallback_.judge(actual, target);
      fallback_.remember(target, prediction, target.error(actual.value), overlap);
    }
  }

  void describe_pending(Archive& archive, std::span<const Target> pending,
                        const Features::ByReadout<FeatureMatch>& features) {
    // A group with rows for the forecasts whose prediction `has_values`.
    const auto describe_some = [&](const char* name, const auto& has_values, const auto& describe) {
      archive.group(name, [&] {
        describe(slots_where(archive, pending, [&](const Target& target) {
          return has_values(predictions_[target.slot]);
        }));
      });
    };
    const auto describe_lessons = [&](const char* name, const auto& has_values,
                                      const FeatureMatch& match, std::size_t offset) {
      archive.group(name, [&] {
        const Rows lessons = archive.choose_rows(
            pending.size(),
            [&](std::size_t i) { return has_values(predictions_[pending[i].slot]); },
            [&](std::size_t i) { return series_.teams.lesson(pending[i]); });
        match.table(archive, "features", kept_features_, lessons, series_.kept_features(), offset);
      });
    };
    const auto trains = [](const Prediction& one) { return one.training_weight > 0; };
    const auto trains_edge = [&](const Prediction& one) {
      return trains(one) && one.edge_chance > 0;
    };
    const auto& counts = series_.features.counts;

    describe_some(
        "pending", [](const Prediction&) { return true; },
        [&](const Rows& slots) { archive.table("predictions", predictions_, slots); });
    archive.scratch(kept_features_);
    describe_lessons("pending_bias", trains, features.bias, 0);
    describe_lessons("pending_scale", trains, features.scale, counts.bias);
    describe_lessons("pending_edge", trains_edge, features.edge, counts.bias + counts.scale);
    describe_some(
        "pending_blends", [](const Prediction& one) { return one.calibrated != 0; },
        [&](const Rows& slots) {
          calibrator_.describe_pending(archive, slots);
          fallback_.describe_pending(archive, slots);
        });
    describe_some(
        "pending_sketches", [](const Prediction& one) { return one.sketched != 0; },
        [&](const Rows& slots) { calibrator_.describe_pending_sketches(archive, slots); });
  }

  // Returns the next target, if any, and prefetches what says where the one after keeps its data.
  const Target* look_ahead(std::span<const Target> targets, const Target& target) const {
    const std::size_t next = &target - targets.data() + 1;
    if (next + 1 < targets.size()) prefetch_learner(targets[next + 1]);
    return next < targets.size() ? &targets[next] : nullptr;
  }

  void prefetch_learner(const Target& target) const {
    prefetch(&learners_[target.learner]);
    prefetch(&predictions_[target.slot]);
    fallback_.look_ahead(target);
  }

  void prepare_to_predict(const Target& target) const {
    learners_[target.learner].prepare_to_predict(target);
    calibrator_.prepare_to_predict(target);
    fallback_.prepare_to_mix(target);
  }

  void prepare_to_learn(const Target& target) {
    Learner& learner = learners_[target.learner];
    const Prediction& prediction = predictions_[target.slot];
    learner.prepare_to_learn(target, prediction, kept_by(target, prediction));
    calibrator_.prepare_to_learn(target, prediction, learner.overlap());
    fallback_.prepare_to_learn(target, learner.overlap());
  }

  ForecastPath note_path(const Target& target) {
    const ForecastPath path = find_path(target);
    recent_forecasts_.add(target.horizon, target.step, target.forecast, path);
    return path;
  }

  [[nodiscard]] ForecastPath find_path(const Target& target) const {
    return recent_forecasts_.path(target.horizon, target.step, target.forecast,
                                  series_.actuals.swing.scale(),
                                  learners_[target.learner].errors().forecast_change);
  }

  void predict_error(const Target& target, ForecastPath path, float* kept, Prediction& prediction) {
    for (std::size_t i = 0; i < standardisers_.size(); ++i) {
      series_.covariates[i] = {
          clip(standardisers_[i].standardised(target.x[i]), tuning::covariate_limit),
          standardisers_[i].relative_size(target.x[i])};
    }
    learners_[target.learner].predict(target, path, calibrator_.needs_keys(target.learner), kept,
                                      prediction);
  }

  // The shortest lead's residual holds the most news. The inputs are it and its size.
  void feed_reservoir(const Target& freshest) {
    const Prediction& prediction = predictions_[freshest.slot];
    if (prediction.has_readouts == 0) return;
    const double residual =
        learners_[freshest.learner].errors().last_score * prediction.scale / prediction.base;
    const auto damped = static_cast<float>(
        residual / std::sqrt(1 + tuning::reservoir_input_damping * std::abs(residual)));
    const float inputs[2]{damped, std::abs(damped) - static_cast<float>(tuning::mean_normal_size)};
    reservoir_.advance(inputs);
  }

  float* kept(const Target& target) {
    return &kept_features_[series_.teams.lesson(target) * series_.kept_features()];
  }

  float* kept_by(const Target& target, const Prediction& prediction) {
    return prediction.training_weight > 0 ? kept(target) : nullptr;
  }

  const Layout& layout_;
  Reservoir reservoir_;
  Series series_;
  Calibrator calibrator_;
  Fallback fallback_;
  std::vector<Learner> learners_;
  Buffer<Standardiser> standardisers_;  // [covariate]
  Buffer<Prediction> predictions_;      // [slot]
  Buffer<float> kept_features_;         // [slot][feature]
  RecentForecasts recent_forecasts_;
};

}  // namespace
}  // namespace auto_rescp

std::unique_ptr<Method> make_method(const Layout& layout, const AutoResCP& options) {
  return std::make_unique<auto_rescp::StandardisedQuantile>(layout, options);
}

}  // namespace rescp
