#include "methods/auto_rescp/learner.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace rescp::auto_rescp {
namespace {

float* keep(const Buffer<double>& features, std::size_t count, float* to) {
  return std::transform(features.data(), features.data() + count, to,
                        [](double feature) { return static_cast<float>(feature); });
}

double* recall(const float* kept, std::size_t count, Buffer<double>& features) {
  std::copy_n(kept, count, features.data());
  return features.data();
}

}  // namespace

Series::Series(const Layout& layout, std::size_t units)
    : cycles(layout.options.seasons),
      teams(layout),
      pooled(layout.pooled || teams.any_shares()),
      pools_leads(layout.pooled),
      has_ranges(layout.range_errors > 0),
      limits(cycles.size() > 0 ? cycles.period(0) : 0),
      covariates(layout.covariates()),
      features({cycles.size(), units, layout.covariates(), pooled}) {}

Learner::Learner(Series& series, const Team& team, int lead, Learner* captain, Learner* lender)
    : series_(series),
      lead_(lead),
      team_lead_(team.last_lead),
      team_log_lead_(std::log(lead / std::sqrt(1.0 * team.first_lead * team.last_lead))),
      faults_(series.limits, lead),
      profiles_(series.cycles, lender ? &lender->profiles_ : nullptr),
      held_(captain ? nullptr
                    : std::make_unique<Common>(Common{
                          {series.features.counts.bias, series.features.level_features, team_lead_},
                          ScaleReadout(series.features.counts.scale),
                          EdgeReadout(series.features.counts.edge)})),
      common_(captain ? captain->common_ : *held_) {
  overlap_.team_lead = team.size > 1 ? team.last_lead : 0;
}

void Learner::describe(Archive& archive, const Features::ByReadout<FeatureMatch>& features) {
  archive.measure_parts(sizeof(Learner) + (held_ ? sizeof(Common) : 0));
  archive.count("next_step", next_step_);
  archive("faults", faults_);
  archive("overlap", overlap_);
  archive("errors", errors_);
  profiles_.describe(archive);
  archive.group("bias_readout", [&] {
    if (held_) held_->bias.describe(archive, features.bias);
    trust_.describe(archive);
  });
  if (!held_) return;
  archive.group("scale_readout", [&] { held_->scale.describe(archive, features.scale); });
  archive.group("edge_readout", [&] { held_->edge.describe(archive, features.edge); });
  if (!archive.allocating()) return;
  held_->bias.ridge().start_from(series_.features.first_weights.bias);
  held_->scale.ridge().start_from(series_.features.first_weights.scale);
  held_->edge.ridge().start_from(series_.features.first_weights.edge);
}

void Learner::prepare_to_predict(const Target& target) const {
  if (held_) {
    held_->bias.prepare_to_predict();
    held_->scale.ridge().prepare_to_predict();
  }
  profiles_.prefetch(target.phase, target.step, target.step + 1 - next_step_);
}

void Learner::prepare_to_learn(const Target& target, const Prediction& prediction,
                               const float* kept) {
  profiles_.prefetch(target.phase, target.step, 0);
  if (!(prediction.training_weight > 0)) return;
  prefetch(kept, series_.kept_features());
  common_.bias.ridge().prepare_to_learn();
  common_.scale.ridge().prepare_to_learn();
}

void Learner::predict(const Target& target, ForecastPath path, bool wants_key, float* kept,
                      Prediction& prediction) {
  prediction = {};
  prediction.teaches = kept != nullptr ? 1 : 0;
  prediction.offset = faults_.offset();
  prediction.base = prediction.scale = errors_.base_scale();
  prediction.forecast_change = std::abs(path.change);
  prediction.magnitude = std::max(std::abs(target.forecast), std::abs(series_.actuals.last));
  if (errors_.residual_count.value() < tuning::readouts_after) return;
  prediction.has_readouts = 1;

  const Cycles& cycles = series_.cycles;
  std::array<PhaseView, limits::seasons>
      phases;  // NOLINT(*-member-init): only those in use are set
  for (std::size_t i = 0; i < cycles.size(); ++i) {
    phases[i] = profiles_.view(i, target.phase, target.step, target.step + 1 - next_step_);
  }
  Situation now{
      .actuals = series_.actuals,
      .errors = errors_,
      .reservoir = series_.reservoir,
      .phases = {phases.data(), cycles.size()},
      .covariates = {series_.covariates.data(), series_.covariates.size()},
      .waves = cycles.waves(target.phase),
      .forecast = target.value(prediction.offset),
      .spread = target.spread,
      .per_spread = target.per_spread,
      .path = path,
      .pooled = series_.pooled,
      .lead_share =
          series_.pooled ? std::min(static_cast<double>(target.lead) / team_lead_, 1.0) : 1,
      .log_lead = series_.pools_leads ? std::log(target.lead / errors_.lead) : team_log_lead_,
      .base = prediction.base};
  read_out(now, prediction);
  if (wants_key) prediction.key = series_.features.key(now, prediction);
  if (kept != nullptr) keep_features(target, prediction, kept);
}

void Learner::read_out(const Situation& now, Prediction& prediction) {
  Features& features = series_.features;
  features.write_bias(now);
  prediction.readout_bias = common_.bias.predict(features.values.bias.data());
  const double trust = trust_.value();
  prediction.bias = trust * now.base * prediction.readout_bias;
  // A level feature that is large because the errors are is no novelty.
  const double recent_error = errors_.size.fast + std::abs(errors_.mean.fast);
  const double floor =
      tuning::usual_size_floor + tuning::usual_size_error_share * recent_error / now.base;
  const Interval doubt = common_.bias.doubt(features.values.bias.data(), floor);
  prediction.doubt_below = -trust * doubt.lower;
  prediction.doubt_above = trust * doubt.upper;

  features.write_scale(now, prediction.bias);
  common_.scale.predict(features.values.scale.data(), prediction);
  prediction.phase_scale = now.phase_scale();
  if (!now.phases.empty()) {
    const double cycles_per_observation =
        std::max(overlap_.errors_per_observation / series_.cycles.period(0), 1.0);
    const double variance = errors_.score_variance * cycles_per_observation;
    const double noise = std::sqrt(variance / (now.phases[0].target_size.count + 1));
    const double known =
        std::max(prediction.phase_scale / (1 + tuning::phase_size_significance * noise), 1.0);
    const double factor = now.phases[0].target->scale_factor(variance / (known * known));
    prediction.phase_factor = factor;
    prediction.phase_excess = std::max(factor, known * known);
    prediction.scale *= prediction.phase_factor;
  }
  // An estimate falls short of the most volatile spells, and a little extra width costs little.
  const double turmoil = std::clamp(errors_.regime.size() - 1, 0.0, tuning::regime_inflation_limit);
  prediction.inflation = 1 + tuning::regime_inflation * overlap_.rate_factor * turmoil;

  if (const Edge* edge =
          series_.actuals.edges.nearest(now.forecast + now.spread * prediction.bias)) {
    features.write_edge(now, *edge);
    prediction.edge = edge->value;
    prediction.edge_outwards = edge->outwards;
    prediction.edge_chance = common_.edge.predict(features.values.edge.data());
  }
}

double Learner::most_samples(const Target& target) const {
  if (series_.has_ranges) return tuning::range_samples;
  if (overlap_.is_in_team()) return tuning::team_samples;
  return target.learner == 0 ? tuning::first_learner_samples : tuning::other_learner_samples;
}

// Of errors that overlap, only a few to an observation train the readouts, because training is most
// of the time that further horizons take.
void Learner::keep_features(const Target& target, Prediction& prediction, float* kept) const {
  const double per_observation = overlap_.errors_per_observation;
  const double samples = std::min(per_observation, most_samples(target));
  if (!(overlap_.draw(target) * per_observation < samples)) return;
  prediction.training_weight = 1 / samples;
  const Features& features = series_.features;
  kept = keep(features.values.bias, features.counts.bias, kept);
  kept = keep(features.values.scale, features.counts.scale, kept);
  if (prediction.edge_chance > 0) keep(features.values.edge, features.counts.edge, kept);
}

// A tie is an actual that equals its forecast or the actual before, near the middle of the
// interval: a price that did not move. A thin spell of them would collapse the scale, and the
// scores taken against it would then outlive the spell.
Learner::Outcome Learner::classify(const Actual& actual, const Target& target,
                                   const Prediction& prediction) const {
  if (prediction.edge_chance > 0 && actual.value == prediction.edge) return Outcome::edge;
  const bool repeats = actual.newest && series_.actuals.repeats.count > 0;
  if (!repeats && actual.value != target.forecast) return Outcome::residual;
  const double residual = target.error(actual.value) - faults_.offset() - prediction.bias;
  return std::abs(residual) <= tuning::tie_score * prediction.scale ? Outcome::tie
                                                                    : Outcome::residual;
}

std::optional<double> Learner::learn(const Actual& actual, const Target& target,
                                     const Prediction& given, const float* kept) {
  // What was predicted before a restart is best forgotten.
  static constexpr Prediction nothing;
  const Prediction& prediction = target.issue_time() < faults_.restart_step() ? nothing : given;
  const bool has_readouts = prediction.has_readouts != 0;
  const double raw_error = target.error(actual.value);
  const double error = raw_error - faults_.offset();

  // A late error, or a second for its step, trains but is no news of the present.
  const std::int64_t steps_on = target.step + 1 - next_step_;
  const bool is_news = steps_on > 0;
  if (steps_on >= 0) overlap_.learn(lead_, next_step_ == 0 ? 1 : steps_on);
  if (is_news) {
    next_step_ = target.step + 1;
    errors_.repeats.learn(raw_error);
  }
  if (is_paused(actual.value)) return std::nullopt;

  const Outcome outcome = classify(actual, target, prediction);
  const bool is_residual = outcome == Outcome::residual;
  if (prediction.edge_chance > 0 && prediction.training_weight > 0) {
    const auto& counts = series_.features.counts;
    common_.edge.learn(
        recall(kept + counts.bias + counts.scale, counts.edge, series_.features.values.edge),
        outcome == Outcome::edge);
  }
  std::optional<double> score;
  if (has_readouts && is_residual) score = (error - prediction.bias) / prediction.scale;
  if (is_news && errors_.error_size.dismisses(error, prediction.scale)) return score;
  if (score && faults_.is_calm(target.step)) train(target, prediction, *score, kept);
  if (is_news) update_means(actual, target, prediction, outcome);
  if (!is_residual || !(errors_.base_scale() > 0)) return std::nullopt;

  if (!has_readouts) score = is_news ? errors_.last_score : error / errors_.base_scale();
  overlap_.observations += overlap_.rate_factor * overlap_.rate_factor;
  if (is_news) {
    const double miss = std::max(std::abs(error - prediction.bias), prediction.scale);
    if (const auto lost = faults_.watch(next_step_, raw_error, miss, errors_, overlap_)) {
      restart(*lost);
    }
  }
  return score;
}

// The readouts and the window have no unit, and are kept.
void Learner::restart(const Restart& restart) {
  profiles_.forget_errors_above(restart.largest_phase_error);
  errors_ = {};
  errors_.error_size = errors_.residual_size = GuardedScale(restart.scale);
}

void Learner::train(const Target& target, const Prediction& prediction, double score,
                    const float* kept) {
  Features& features = series_.features;
  const double spread = prediction.scale / prediction.base;
  // Huber's weight over the predicted scale, on an error that is clipped too: at a tiny weight the
  // solver would not see how far one odd sample moves it.
  const double tamed = clip(score, tuning::bias_score_limit);
  const double came = prediction.bias / prediction.base + tamed * spread;
  const double weight = std::min(1 / spread, tuning::bias_weight_limit) * tuning::huber_threshold /
                        std::max(std::abs(tamed), tuning::huber_threshold);
  trust_.learn(prediction.readout_bias, came, weight * overlap_.rate_factor * overlap_.rate_factor);
  double training_weight = prediction.training_weight;
  if (!(training_weight > 0)) return;
  // Readouts that have seen much lose little by a sample of the rest. It favours the large scores,
  // which move them most, and times when errors have grown. Each weighs the inverse of its chance.
  if (overlap_.is_mature()) {
    const double growth = std::max(1.0, errors_.error_size.scale() / errors_.long_error_size);
    const double size = growth * std::max(std::abs(score), tuning::small_training_score);
    training_weight /= std::min(tuning::mature_training_share * size, 1.0);
    if (!(overlap_.draw(target) * overlap_.errors_per_observation * training_weight < 1)) return;
  }
  common_.bias.learn(recall(kept, features.counts.bias, features.values.bias), features.counts.bias,
                     came, weight * training_weight);
  // Wide intervals make up most of the loss, so they weigh more.
  common_.scale.learn(
      recall(kept + features.counts.bias, features.counts.scale, features.values.scale),
      prediction.log_scale, score,
      std::sqrt(std::min(spread, tuning::scale_weight_limit)) * training_weight);
}

void Learner::update_means(const Actual& actual, const Target& target, const Prediction& prediction,
                           Outcome outcome) {
  const bool has_readouts = prediction.has_readouts != 0;
  const double expected = has_readouts ? prediction.scale : 0;
  const double block = series_.limits.block;
  const double rate = std::min(tuning::base_rate, tuning::base_rate_per_observation *
                                                      overlap_.rate_factor * overlap_.rate_factor);
  double error = target.error(actual.value) - faults_.offset();
  double residual = error - prediction.bias;
  error = errors_.learn_error(error, expected, rate, block);
  errors_.count.track(errors_.forecast_change, prediction.forecast_change,
                      tuning::forecast_change_rate);
  errors_.count.track(errors_.lead, target.lead, tuning::lead_rate);
  if (outcome != Outcome::edge) {
    errors_.count.track(errors_.tie_share, outcome == Outcome::tie ? 1 : 0, tuning::tie_rate);
  }
  const bool has_residual = outcome == Outcome::residual;
  if (has_residual) {
    residual = errors_.learn_residual(residual, expected, rate, block);
    if (series_.has_ranges) errors_.follow_surge(residual, overlap_.errors_per_observation);
    const double scale = has_readouts ? prediction.scale : errors_.base_scale();
    errors_.last_score = scale > 0 ? residual / scale : 0;
    if (has_readouts) {
      errors_.learn_scale(scale);
      const double size = std::abs(residual) / (prediction.phase_scale * prediction.base);
      track(errors_.size_for_phase, std::min(size, tuning::size_for_phase_limit),
            tuning::size_for_phase_rate);
    }
  }
  if (series_.cycles.size() == 0) return;
  const double limit = tuning::phase_error_limit * expected;
  Sighting seen{
      .actual = actual.newest ? series_.actuals.last : actual.value,
      .is_on_edge = series_.actuals.edges.holds(actual.value),
      .error = error,
      .tamed = has_readouts ? prediction.bias + clip(error - prediction.bias, limit) : error};
  if (has_residual) seen.size = std::abs(residual);
  if (has_residual && has_readouts) {
    seen.score_size = std::abs(errors_.last_score) * prediction.phase_factor;
  }
  profiles_.learn(target.phase, target.step, seen, errors_.base_scale());
}

}  // namespace rescp::auto_rescp
