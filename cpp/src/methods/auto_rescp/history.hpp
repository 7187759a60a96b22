// What AutoResCP remembers of the recent past, as running means with glitches clipped.
#pragma once

#include <algorithm>
#include <cmath>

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
  double recent = 0;  // a fast mean
  double level = 0;   // a slower one
  double size = 0;    // |actual|
  double zero_share = 0;
  double negative_share = 0;

  // A move as large as `error_size` is no surprise either.
  void learn(double y, double error_size, double block) {
    repeats.learn(y);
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
    count.track(zero_share, y == 0 ? 1 : 0, tuning::actual_slow_rate);
    count.track(negative_share, y < 0 ? 1 : 0, tuning::actual_slow_rate);
  }

  // As with sunshine and sales: often exactly zero, and never below.
  [[nodiscard]] bool rests_on_zero() const {
    return zero_share > tuning::least_zero_share && negative_share < tuning::most_negative_share &&
           size > 0;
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
    archive("zero_share", zero_share);
    archive("negative_share", negative_share);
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

  Count residual_count;
  GuardedScale residual_size;
  double long_residual_size = 0;
  double fast_residual = 0;
  double medium_residual = 0;
  Speeds size;                // |residual|
  double last_score = 0;      // residual / the scale that was predicted
  RegimeFilter regime;        // of the residuals over the base scale
  double size_for_phase = 1;  // |residual| / what is usual at its phase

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
    archive("residual_count", residual_count);
    archive("residual_size", residual_size);
    archive("long_residual_size", long_residual_size);
    archive("fast_residual", fast_residual);
    archive("medium_residual", medium_residual);
    archive("size", size);
    archive("last_score", last_score);
    archive("regime", regime);
    archive("size_for_phase", size_for_phase);
  }
};

}  // namespace rescp::auto_rescp
