// What AutoResCP remembers of the recent past, as running means with glitches clipped.
#pragma once

#include <algorithm>
#include <cmath>

#include "methods/auto_rescp/edges.hpp"
#include "methods/auto_rescp/regime_filter.hpp"
#include "methods/auto_rescp/tuning.hpp"
#include "parts/guarded_scale.hpp"

namespace rescp::auto_rescp {

// Of a series' actuals.
struct Actuals {
  Count count;
  Repeats repeats;
  GuardedScale swing;  // |actual - level|
  double last = 0;
  double before_last = 0;
  double recent = 0;        // a fast mean
  double level = 0;         // a slower one
  double size = 0;          // |actual|
  double repeat_share = 0;  // of the actuals that equal the one before
  // Whether the latest value is no news: a halt, a stuck sensor, or a zero out of the blue.
  std::uint8_t is_stale = 0;
  Edges edges;

  // A move as large as `error_size` is no surprise either.
  void learn(double y, double error_size, double block) {
    repeats.learn(y);
    const bool is_dropout = y == 0 && error_size > 0 &&
                            (repeats.count > 0 ? is_stale != 0 : !edges.remembers(y)) &&
                            std::abs(last) > tuning::dropout_size * error_size;
    is_stale = static_cast<std::uint8_t>(is_dropout || repeats_too_often());
    // Only a first dropout is forgiven: more are a risk that the intervals must show.
    if (is_dropout && repeats.count == 0) edges.learn(repeats, level, count, block);
    if (is_stale != 0) return;
    if (count.value() == 0) last = level = y;
    if (swing.dismisses(y - level, error_size)) return;
    const double gap = swing.learn(y - level, error_size, tuning::actual_slow_rate, block);
    const double clean = gap == y - level ? y : level + gap;
    before_last = last;
    last = clean;
    count.add();
    count.track(recent, clean, tuning::actual_recent_rate);
    count.track(level, clean, tuning::actual_level_rate);
    count.track(size, std::abs(clean), tuning::actual_slow_rate);
    count.track(repeat_share, repeats.count > 0 ? 1 : 0, tuning::repeat_rate);
    edges.learn(repeats, level, count, block);
  }

  // The chance of such a run is repeat_share^count. A run on an edge may be a night.
  [[nodiscard]] bool repeats_too_often() const {
    if (repeats.count == 0 || edges.holds(repeats.value)) return false;
    const double share = std::max(repeat_share, tuning::least_repeat_share);
    return -repeats.count * std::log(share) > tuning::stale_surprise;
  }

  void describe(Archive& archive) {
    archive("count", count);
    archive("repeats", repeats);
    archive("swing", swing);
    archive("last", last);
    archive("before_last", before_last);
    archive("recent", recent);
    archive("level", level);
    archive("size", size);
    archive("repeat_share", repeat_share);
    archive("is_stale", is_stale);
    archive("edges", edges);
  }
};

// Of one learner's errors (actual - forecast) and residuals (error - predicted bias).
struct Errors {
  Count count;
  Repeats repeats;
  GuardedScale error_size;
  double long_error_size = 0;
  double last = 0;
  double before_last = 0;
  Speeds mean;
  Speeds change;               // |error - the one before|
  double forecast_change = 0;  // |forecast - the one before|
  double lead = 0;
  double tie_share = 0;  // see Learner::classify

  Count residual_count;
  GuardedScale residual_size;
  double long_residual_size = 0;
  double surge_size = 0;  // |residual| over the last few observations
  double fast_residual = 0;
  double medium_residual = 0;
  Speeds size;                // |residual|
  double last_score = 0;      // residual / the scale that was predicted
  RegimeFilter regime;        // of the residuals over the base scale
  double size_for_phase = 1;  // |residual| / what is usual at its phase
  double score_variance = 1;  // of |score|
  double smooth_scale = 0;    // a running mean of the predicted scales
  double scale_variance = 0;  // of their logarithms, about it

  // The unit of the readouts. It is 0 until an error is not.
  [[nodiscard]] double base_scale() const {
    return std::max(residual_size.scale(), tuning::least_base * error_size.scale());
  }

  // Returns the error, clipped. The other arguments are those of GuardedScale::learn.
  double learn_error(double error, double expected, double rate, double block) {
    error = error_size.learn(error, expected, rate, block);
    before_last = last;
    last = error;
    last_score = 0;
    count.add();
    count.track(mean, error,
                {tuning::error_fast_rate, tuning::error_medium_rate, tuning::error_slow_rate});
    count.track(change, std::abs(error - before_last),
                {tuning::change_fast_rate, tuning::change_medium_rate, tuning::change_slow_rate});
    count.track(long_error_size, std::abs(error), tuning::long_error_size_rate);
    long_error_size = std::min(long_error_size, tuning::long_error_size_limit * error_size.scale());
    return error;
  }

  // Returns the residual, clipped.
  double learn_residual(double residual, double expected, double rate, double block) {
    residual = residual_size.learn(residual, expected, rate, block);
    residual_count.add();
    residual_count.track(fast_residual, residual, tuning::residual_fast_rate);
    residual_count.track(medium_residual, residual, tuning::residual_medium_rate);
    residual_count.track(
        size, std::abs(residual),
        {tuning::size_fast_rate, tuning::size_medium_rate, tuning::size_slow_rate});
    residual_count.track(long_residual_size, std::abs(residual), rate / tuning::long_size_memory);
    long_residual_size = std::max(long_residual_size, tuning::least_long_size * base_scale());
    if (base_scale() > 0) regime.learn(clip(residual / base_scale(), tuning::regime_input_limit));
    return residual;
  }

  // After `learn_residual`. Where many errors come at once, the base scale remembers weeks. If they
  // outgrow it for good, it starts again, or its lag would fill the window with huge scores.
  void follow_surge(double residual, double errors_per_observation) {
    const double memory =
        std::max(tuning::surge_memory * errors_per_observation, tuning::least_surge_errors);
    const double limited = std::min(std::abs(residual), tuning::surge_limit * base_scale());
    residual_count.track(surge_size, limited, 1 / memory);
    if (!(base_scale() > 0 && surge_size > tuning::surge_ratio * base_scale())) return;
    const double factor = surge_size / base_scale();
    residual_size.restart(factor, memory * tuning::surge_weight);
    error_size.restart(1, memory * tuning::surge_weight);
  }

  // After `learn_residual`, if the readouts predicted this scale for it.
  void learn_scale(double scale) {
    const double excess = std::min(std::abs(last_score), tuning::phase_score_limit) - 1;
    track(score_variance, excess * excess, tuning::score_variance_rate);
    if (!(smooth_scale > 0)) smooth_scale = scale;
    const double log_ratio = 2 * (scale - smooth_scale) / (scale + smooth_scale);  // nearly
    residual_count.track(scale_variance, log_ratio * log_ratio, tuning::scale_variance_rate);
    track(smooth_scale, scale, tuning::smooth_scale_rate);
  }

  // The relative move from a scale to the smooth one. It fades where the scale moves much, as with
  // a daily cycle, because such moves are no noise.
  [[nodiscard]] double smoothing(double scale) const {
    if (!(smooth_scale > 0)) return 0;
    return clip(smooth_scale / scale - 1, tuning::scale_gap_limit) /
           (1 + scale_variance / tuning::jitter_variance);
  }

  void describe(Archive& archive) {
    archive("count", count);
    archive("repeats", repeats);
    archive("error_size", error_size);
    archive("long_error_size", long_error_size);
    archive("last", last);
    archive("before_last", before_last);
    archive("mean", mean);
    archive("change", change);
    archive("forecast_change", forecast_change);
    archive("lead", lead);
    archive("tie_share", tie_share);
    archive("residual_count", residual_count);
    archive("residual_size", residual_size);
    archive("long_residual_size", long_residual_size);
    archive("surge_size", surge_size);
    archive("fast_residual", fast_residual);
    archive("medium_residual", medium_residual);
    archive("size", size);
    archive("last_score", last_score);
    archive("regime", regime);
    archive("size_for_phase", size_for_phase);
    archive("score_variance", score_variance);
    archive("smooth_scale", smooth_scale);
    archive("scale_variance", scale_variance);
  }
};

}  // namespace rescp::auto_rescp
