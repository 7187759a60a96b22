// The tuned numbers of learning across series, as TUNED(name, value). docs/sharing.md has the
// equations. A rate is that of a running mean.

// ---- A series' traits (traits.cpp)
TUNED(slow_rate, 0.04)
TUNED(medium_rate, 0.15)
TUNED(fast_rate, 0.3)
TUNED(phase_rate, 0.3)
TUNED(root_rate, 0.05)
TUNED(slow_error_rate, 0.01)
TUNED(glitch_limit, 30)         // a move counts for at most this many of its usual size,
TUNED(glitch_after, 4)          // once there have been so many
TUNED(error_in_bands_limit, 4)
TUNED(surprise_ratio, 5)  // of a step's errors to the recent ones
TUNED(broken_share, 0.3)  // of such steps, at which a series teaches half as much
TUNED(lead_exponent, 0.45)      // errors are first taken to grow as lead^this

// ---- The unit: a first guess at an error's size (features.cpp)
TUNED(least_changes, 2)            // of its actuals, before a series has one
TUNED(record_steps, 6)             // with so many steps of errors, those give half of it
TUNED(level_exponent, 0.6)         // it grows as the forecast^this
TUNED(offset_significance, 3)  // a mean error of so many times its noise is part of the forecast,
TUNED(offset_after, 16)  // once so many steps have shown it
TUNED(offset_rate, 0.1)  // of that mean error
TUNED(offset_noise_rate, 0.05)  // and of its noise
TUNED(first_error_in_bands, 0.3)   // a 90% band's width is about three mean errors
TUNED(band_record_exponent, 0.2)   // on the series' errors over those that its bands implied
TUNED(band_share, 0.5)             // of a geometric mean of the band and the level,
TUNED(band_level, 0.05)            // which is this share of |forecast|
TUNED(band_floor, 0.02)            // and this share of the usual band

// ---- Features (features.cpp)
TUNED(phase_visits, 1.5)      // with so many a phase has half its say
TUNED(ratio_floor, 0.1)       // added to a ratio before its logarithm is taken
TUNED(ratio_limit, 30)
TUNED(close_leads, 2.5)         // by which the latest error has lost about half its bearing
TUNED(wave_gain, 0.7)
TUNED(bias_feature_limit, 6)  // in scales
TUNED(tied_share, 0.18)       // of actuals that are zero or repeated, in a tied series
TUNED(floor_reach, 0.05)      // of the width: a lower bound so near a floor of zero goes to it

// ---- The readouts (fleet.cpp). A sample weighs importance / lead^overlap.
TUNED(scale_ridge, 40)
TUNED(bias_ridge, 100)
TUNED(readout_memory, 7000)      // samples, of each fold
TUNED(log_scale_limit, 4)
TUNED(error_limit, 1e6)          // in units
TUNED(score_limit, 12)
TUNED(size_power, 1.3)           // above 1, the scale follows the tails more than the middle
TUNED(huber_threshold, 1.1)      // in scales
TUNED(bias_gain, 2.3)            // about one over the share of scores within that
TUNED(scale_overlap, 0.4)
TUNED(bias_overlap, 1.5)
TUNED(training_importance, 0.5)  // the exponent of a sample's scale over its series' usual one
TUNED(importance_limit, 8)

// ---- The scores (fleet.cpp, score_histogram.hpp)
TUNED(score_memory, 30000)      // samples
TUNED(score_importance, 0.6)
TUNED(score_overlap, 1)
TUNED(prior_size, 1.1)          // the mean |score| before any has been seen,
TUNED(prior_misses, 1.3)          // which counts as much as so many scores beyond a cut
TUNED(few_steps, 0.3)           // widths are 1 + this / the steps so far
TUNED(steering_rate, 0.006)     // of the log width at each step, times the root of its samples,
TUNED(most_steering_rate, 0.1)  // and at most this
TUNED(steering_importance, 0.6)
TUNED(steering_limit, 1)

// ---- A table's samples (tables/borrowing.cpp)
TUNED(forecasts_all_sampled, 40000)  // the n-th after those has the chance this / n,
TUNED(least_sampled_share, 0.002)    // or at least this
TUNED(stale_share, 0.03)             // the rule is renewed after this share more samples,
TUNED(most_stale, 256)               // or so many

// ---- A panel's samples (shared_clock.cpp)
TUNED(pending_samples, 1500)   // room for so many, shared out over the steps ahead,
TUNED(least_step_samples, 16)  // but from this many for a step
TUNED(most_step_samples, 256)  // to this many
TUNED(step_sample_fill, 0.8)   // the share of that room that is aimed at

// ---- The youth of a table's series (tables/youth.cpp)
TUNED(youth_steps, 800)    // it lasts so many steps with forecasts,
TUNED(youth_errors, 6000)  // or so many forecasts, if those come sooner
TUNED(own_from, 0.4)       // from this share of it, the series leans more and more on its own model

// ---- The contest in a small fleet (tables/contest.hpp)
TUNED(small_fleet, 40)      // series
TUNED(first_own_share, 0.5)  // with no evidence, in the end,
TUNED(contest_errors, 60)   // and half of it after so many errors
TUNED(contest_level, 0.9)  // the level nearest to this is judged
TUNED(contest_rate, 0.04)  // of the mean loss, and over the root of the lead of the mean difference
TUNED(contest_limit, 3)     // of a difference of losses, in usual losses
TUNED(contest_gain, 4)      // what the mean such difference adds to the share
