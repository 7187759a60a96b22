// The tuned numbers of learning across series, as TUNED(name, value). docs/sharing.md has the
// equations. A rate is that of a running mean.

// ---- A series' traits (traits.hpp)
TUNED(slow_rate, 0.03)
TUNED(medium_rate, 0.15)
TUNED(fast_rate, 0.3)
TUNED(phase_rate, 0.3)
TUNED(slow_error_rate, 0.01)
TUNED(glitch_limit, 30)      // a move counts for at most this many of its usual size,
TUNED(glitch_after, 4)       // once there have been so many
TUNED(lead_exponent, 0.45)   // errors are first taken to grow as lead^this

// ---- Features (features.cpp)
TUNED(cold_error_share, 0.1)  // of |forecast|: the unit of a series that has shown nothing else
TUNED(record_steps, 4)        // with so many steps of errors, those give half of the unit
TUNED(level_exponent, 0.6)
TUNED(first_error_in_bands, 0.3)
TUNED(band_share, 0.5)
TUNED(prior_trust, 0.7)
TUNED(prior_trust_weight, 5)
TUNED(trust_memory, 20000)
TUNED(steering_importance, 1)
TUNED(score_importance, 1)
TUNED(band_record_exponent, 0.2)
TUNED(band_level, 0.05)
TUNED(band_floor, 0.02)
TUNED(step_dependence, 0)
TUNED(dependence_rate, 0.05)
TUNED(phase_visits, 1.5)      // and with so many visits a phase has half its say
TUNED(ratio_floor, 0.1)      // added to a ratio before its logarithm is taken
TUNED(ratio_limit, 30)
TUNED(close_leads, 3)         // by which the latest error has lost half its bearing
TUNED(bias_feature_limit, 6)  // in scales
TUNED(tied_share, 0.25)       // of actuals that are zero or repeated, in a tied series
TUNED(cold_actuals, 3)
TUNED(floor_reach, 0.05)      // of the width: a lower bound so near a floor of zero goes to it

// ---- The fleet's readouts (fleet.cpp)
TUNED(scale_ridge, 25)
TUNED(bias_ridge, 60)
TUNED(readout_memory, 10000)  // samples
TUNED(first_log_scale, 0)
TUNED(log_scale_limit, 4)
TUNED(size_power, 1.3)
TUNED(score_limit, 12)
TUNED(skew_limit, 0.6)
TUNED(skew_gain, 0.04)
TUNED(tail_start, 1)
TUNED(tail_end, 3)
TUNED(huber_threshold, 0.7)    // in scales
TUNED(bias_gain, 1)
TUNED(training_importance, 0.5)  // of a sample's scale over its series' usual one
TUNED(importance_limit, 15)
TUNED(typical_unit_rate, 0.002)

// ---- Its scores (fleet.cpp, score_histogram.hpp)
TUNED(score_memory, 30000)    // samples
TUNED(kind_samples, 100)     // with so many, a kind of series has half its own quantiles
TUNED(few_steps, 0.6)        // widths are 1 + this / the steps so far, as the readouts overfit
TUNED(steering_rate, 0.003)   // of the log width at each step, times the root of its samples,
TUNED(most_steering_rate, 0.1)
TUNED(steering_limit, 1)

// ---- Samples
TUNED(forecasts_all_sampled, 40000)  // of a table; the n-th after those has the chance this / n,
TUNED(least_sampled_share, 0.002)    // or at least this

// ---- A series of a table leans on its own model (tables/youth.cpp)
TUNED(own_from, 0.3)      // from this share of its youth,
TUNED(youth_steps, 800)   // which lasts so many steps with forecasts,
TUNED(youth_errors, 6000)  // or so many forecasts, if those come sooner
TUNED(stale_share, 0.03)  // the fleet's rule is renewed after this share more samples,
TUNED(most_stale, 256)    // or so many
TUNED(f1, 0)
TUNED(f2, 1)
TUNED(f3, 1)
TUNED(f4, 1)
TUNED(f5, 0)
TUNED(f6, 1)
TUNED(f7, 0)
TUNED(f8, 0)
TUNED(f9, 0)
TUNED(f10, 1)
TUNED(typical_rate, 0.05)
TUNED(honest_share, 2)
TUNED(live_weight, 1)
TUNED(bias_overlap, 1)
TUNED(scale_overlap, 0.5)
TUNED(least_changes, 2)
TUNED(prior_size, 1.1)
TUNED(prior_misses, 1)
TUNED(score_overlap, 1)
TUNED(error_limit, 1e6)
