#include "sharing/fleet.hpp"

#include <algorithm>
#include <cmath>

#include "parts/ranks.hpp"
#include "parts/tuning.hpp"

namespace rescp::sharing {
namespace {

// What a score exceeds with this chance before any have been seen: Laplace's law, whose mean size
// is 1.
double prior_cut(double tail) {
  return tuning::prior_size * (tail < 0.5 ? -std::log(2 * tail) : std::log(2 * (1 - tail)));
}

// Errors of one series and cutoff overlap, so each tells less, the longer its lead.
double independence(int lead, double exponent) { return lead == 1 ? 1 : std::pow(lead, -exponent); }

double importance(const Situation& situation, double width, double exponent) {
  return situation.soundness * std::min(std::pow(width, exponent), tuning::importance_limit);
}

}  // namespace

Fleet::Fleet(const Layout& layout, double gamma)
    : layout_(layout),
      features_(layout.options.n_features),
      steers_(gamma > 0),
      folds_([&] {
        const auto make = [&] {
          return Fold{
              {features_.scale_labels().size(), 1, tuning::scale_ridge, tuning::readout_memory},
              {features_.bias_labels().size(), 1, tuning::bias_ridge, tuning::readout_memory}};
        };
        return std::array{make(), make()};
      }()),
      inputs_(features_.size()),
      steering_(layout.levels()) {}

void Fleet::learn(const Sample& sample) {
  const Situation& situation = sample.situation;
  samples_ += 1;
  const double width = has_readouts(situation.kind) ? train(sample) : 0;
  if (width > 0) steer(sample, importance(situation, width, tuning::steering_importance));

  if (situation.soundness < 0.5) return;
  // Any forecast shows what to expect of a series that is new.
  const double error = (sample.y - situation.centre) / growth(situation.lead);
  if (situation.kind == Kind::constant) return count_plain(Kind::constant, error, situation.lead);
  count_plain(Kind::new_at_zero, error, situation.lead);
  if (situation.centre != 0)
    count_plain(Kind::new_series, error / std::abs(situation.centre), situation.lead);
}

void Fleet::count_plain(Kind kind, double size, int lead) {
  Scores& scores = scores_[static_cast<std::size_t>(kind)];
  if (size != 0 && std::isfinite(size)) {
    scores.count.add();
    scores.count.track(scores.log_size, std::log(std::abs(size)), 1 / tuning::score_memory);
  }
  scores.histogram.add(size * std::exp(-scores.log_size), 1,
                       independence(lead, tuning::score_overlap));
}

// Leaves the features in `inputs_`, as the fold's readouts take them.
Fleet::Outputs Fleet::read_out(Fold& fold, const float* features) {
  const std::size_t offset = features_.bias_offset();
  Outputs outputs{};
  fold.scale.predict(inputs_.data(), &outputs.log_scale);
  outputs.scale = scale_from(outputs.log_scale);
  const double per_scale = 1 / outputs.scale;
  for (std::size_t i = offset; i < features_.size(); ++i)
    inputs_[i] = in_scales<double>(features[i], per_scale);
  fold.bias.predict(&inputs_[offset], &outputs.bias);
  return outputs;
}

double Fleet::train(const Sample& sample) {
  const Situation& situation = sample.situation;
  const double error = clip((sample.y - situation.centre) / situation.unit, tuning::error_limit);
  const auto score_by = [&](const Outputs& outputs) {
    return error / outputs.scale - outputs.bias;
  };
  std::copy_n(sample.features, features_.bias_offset(), inputs_.data());

  // Wide intervals make up most of the loss, so they weigh more.
  const Outputs other = read_out(folds_[1 - sample.fold], sample.features);
  const double width = situation.over_usual * other.scale;
  scores_[static_cast<std::size_t>(situation.kind)].histogram.add(
      score_by(other), importance(situation, width, tuning::score_importance),
      independence(situation.lead, tuning::score_overlap));

  // One Newton step for each readout: towards a mean |score|^size_power of 1, and on Huber's loss.
  Fold& fold = folds_[sample.fold];
  const Outputs own = read_out(fold, sample.features);
  const double score = score_by(own);
  const double size = std::min(std::abs(score), tuning::score_limit);
  const double scale_step = (std::pow(size, tuning::size_power) - 1) / tuning::size_power +
                            clip(own.log_scale, tuning::log_scale_limit) - own.log_scale;
  const double bias_step = tuning::bias_gain * clip(score, tuning::huber_threshold);
  const double weight = importance(situation, width, tuning::training_importance);
  fold.scale.learn(inputs_.data(), &scale_step,
                   weight * independence(situation.lead, tuning::scale_overlap));
  fold.bias.learn(&inputs_[features_.bias_offset()], &bias_step,
                  weight * independence(situation.lead, tuning::bias_overlap));
  return width;
}

void Fleet::steer(const Sample& sample, double importance) {
  const double y = std::clamp(sample.y, layout_.open.lower, layout_.open.upper);
  // A long lead hears of its misses late, and in runs.
  const double weight = importance / std::sqrt(sample.situation.lead);
  for (std::size_t level = 0; level < layout_.levels(); ++level) {
    const auto [lower, upper] = sample.issued[level];
    const double asked = layout_.options.levels[level];
    // Ties that lie on a bound must not pay for other series' misses.
    if (asked > sample.warm_level || (sample.situation.kind == Kind::tied && y == lower)) continue;
    steering_[level].judged += 1;
    steering_[level].excess += weight * ((y < lower || y > upper ? 1 : 0) - (1 - asked));
  }
}

void Fleet::end_step() {
  steps_ += 1;
  for (std::size_t level = 0; level < layout_.levels(); ++level) {
    auto& [log_width, judged, excess] = steering_[level];
    if (steers_ && judged > 0) {
      const double scarcity =
          std::max(rescp::tuning::usual_miss_rate / (1 - layout_.options.levels[level]), 1.0);
      const double rate =
          std::min(tuning::steering_rate * std::sqrt(judged), tuning::most_steering_rate);
      log_width =
          clip(log_width + rate * std::sqrt(scarcity) * excess / judged, tuning::steering_limit);
    }
    judged = excess = 0;
  }
}

void Fleet::write(Rule& rule) const {
  const auto average = [&](std::vector<float>& weights, Ridge Fold::* readout, std::size_t count) {
    weights.resize(count);
    for (std::size_t i = 0; i < count; ++i) {
      weights[i] =
          static_cast<float>(((folds_[0].*readout).weight(i) + (folds_[1].*readout).weight(i)) / 2);
    }
  };
  const std::size_t offset = features_.bias_offset();
  average(rule.log_scale_weights, &Fold::scale, offset);
  average(rule.bias_weights, &Fold::bias, features_.size() - offset);
  for (std::size_t kind = 0; kind < kinds; ++kind) {
    rule.sizes[kind] = scores_[kind].count.value() > 0 ? std::exp(scores_[kind].log_size) : 0;
  }

  const std::size_t levels = layout_.levels();
  rule.scores.resize(kinds * levels);
  rule.warm_level = 0;
  for (const std::size_t level : layout_.level_order) {
    const double asked = layout_.options.levels[level];
    if (samples_ < static_cast<double>(errors_to_resolve(layout_.quantile(asked)))) break;
    rule.warm_level = asked;
    const double tail = layout_.tail(asked);
    const double widening = width_factor(level) - 1;
    for (std::size_t kind = 0; kind < kinds; ++kind) {
      const auto [lower, upper] = cut(kind, tail);
      // One bound alone may lie near the median, and must still be able to move.
      const double reach =
          std::max((upper - lower) / 2, layout_.options.side == Side::both ? 0.0 : 0.5);
      Interval& cuts =
          rule.scores[kind * levels + level] = {lower - widening * reach, upper + widening * reach};
      if (kind == static_cast<std::size_t>(Kind::constant))
        cuts = {std::min(lower, 0.0), std::max(upper, 0.0)};
    }
  }
}

double Fleet::width_factor(std::size_t level) const {
  return std::exp(steering_[level].log_width) * (1 + tuning::few_steps / steps_);
}

Interval Fleet::cut(std::size_t kind, double tail) const {
  const ScoreHistogram& histogram = scores_[kind].histogram;
  const double seen = histogram.observations() * tail;  // beyond each cut
  const double share = seen / (seen + tuning::prior_misses);
  const Interval own = seen > 0 ? histogram.cut(tail) : Interval{};
  return {share * own.lower - (1 - share) * prior_cut(tail),
          share * own.upper + (1 - share) * prior_cut(tail)};
}

void Fleet::write_shapes(Rule& rule) const {
  using distribution::median_knot;
  for (std::size_t kind = 0; kind < kinds && rule.warm_level > 0; ++kind) {
    const double count = scores_[kind].histogram.observations();
    distribution::Quantiles scores{};
    for (std::size_t i = 0; i <= distribution::resolved_knots(count); ++i) {
      const auto [lower, upper] = cut(kind, distribution::knot_tails[i]);
      scores[median_knot - i] = lower;
      scores[median_knot + i] = i == 0 ? (lower + upper) / 2 : upper;
    }
    distribution::fit_tails(scores, count);
    const double median = scores[median_knot];
    const double factor = width_factor(layout_.level_order.front());
    for (double& score : scores) score = median + factor * (score - median);
    rule.shapes[kind] = std::make_shared<const distribution::Quantiles>(scores);
  }
}

std::array<FeatureMatch, 2> Fleet::describe(Archive& archive) {
  const std::array<FeatureMatch, 2> features{
      FeatureMatch(archive, "scale_features", [&]() -> auto& { return features_.scale_labels(); }),
      FeatureMatch(archive, "bias_features", [&]() -> auto& { return features_.bias_labels(); })};
  archive.list("folds", folds_.size(), [&](std::size_t i) {
    archive.group("scale", [&] { folds_[i].scale.describe(archive, features[0]); });
    archive.group("bias", [&] { folds_[i].bias.describe(archive, features[1]); });
  });
  archive.scratch(inputs_);
  archive.list("kinds", kinds, [&](std::size_t kind) {
    archive("histogram", scores_[kind].histogram);
    archive("count", scores_[kind].count);
    archive("log_size", scores_[kind].log_size);
  });
  archive.scratch(steering_);
  archive.list("steering", steering_.size(), [&](std::size_t level) {
    if (archive.transfers()) archive("log_width", steering_[level].log_width);
  });
  archive("samples", samples_);
  archive("steps", steps_);
  return features;
}

std::size_t fold_of(std::uint64_t series, std::int64_t issue_time) {
  constexpr std::int64_t stretch = 128;
  return sampling_draw(series, std::max<std::int64_t>(issue_time, 0) / stretch, 0) < 0.5 ? 0 : 1;
}

// The finaliser of SplitMix64, on the three numbers spread by odd constants.
double sampling_draw(std::uint64_t series, std::uint64_t target, std::uint64_t lead) {
  std::uint64_t bits =
      series * 0x9E3779B97F4A7C15U + target * 0xD1B54A32D192ED03U + lead * 0x8CB92BA72F3D8DD7U;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
  return static_cast<double>((bits ^ bits >> 31) >> 11) * 0x1p-53;
}

}  // namespace rescp::sharing
