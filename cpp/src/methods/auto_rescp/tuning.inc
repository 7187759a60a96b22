// Every tuned number of AutoResCP. `rescp.reference` reads these values, and docs/autorescp.md has
// the equations in which they stand. The guards that other methods share are in parts/tuning.inc.
//
// A `_rate` is that of a running mean, which remembers about 1 / rate values. A `_limit` clips.
// "Bases" are multiples of the base scale, and "scales" multiples of the predicted scale.

// ---- The reservoir, which reads the residuals (auto_rescp.cpp)
TUNED(reservoir_connectivity, 0.5)
TUNED(reservoir_spectral_radius, 0.9)
TUNED(reservoir_leak, 0.8)
TUNED(reservoir_input_scaling, 0.5)
TUNED(reservoir_bias_scaling, 0.5)
TUNED(reservoir_input_damping, 0.5)   // r / sqrt(1 + this |r|), which is close to asinh(r)

// ---- Running means of the actuals (history.hpp)
TUNED(actual_recent_rate, 0.15)
TUNED(actual_level_rate, 0.02)
TUNED(actual_slow_rate, 0.005)        // their size, their swing, and the share that is on an edge

// ---- Values that recur (history.hpp, edges.hpp, learner.cpp)
TUNED(repeat_rate, 0.02)
TUNED(least_repeat_share, 0.02)
TUNED(stale_surprise, 9)              // a run of repeats with a chance below exp(-this) is stale
TUNED(dropout_size, 20)               // and so is a first zero this many errors' sizes from the last actual
TUNED(edge_memory, 10)                // blocks
TUNED(edge_visits, 2.3)               // more than this establish an edge,
TUNED(edge_lapse, 0.5)                // and with fewer than this it can be replaced
TUNED(edge_forgotten, 1e-4)           // visits
TUNED(edge_visits_per_pass, 20)       // that each pass cancels
TUNED(tie_score, 0.5)                 // a repeat with a smaller score than this is a tie
TUNED(tie_rate, 0.04)
TUNED(most_mixed_mass, 0.05)          // with more on point masses, a distribution has no fallback
TUNED(exact_tie_share, 0.25)          // ties are the forecast, if this share of them have no error

// ---- Running means of the errors and residuals (history.hpp)
TUNED(base_rate, 0.005)
TUNED(base_rate_per_observation, 0.12) // a ceiling on it, where errors overlap
TUNED(least_base, 1e-6)               // over the errors' size
TUNED(surge_memory, 2)                // observations of a table's range of leads,
TUNED(least_surge_errors, 24)         // or this many errors if that is more
TUNED(surge_limit, 12)                // in bases: one outlier is no surge
TUNED(surge_ratio, 2)                 // residuals so many bases large over that time are a surge,
TUNED(surge_weight, 0.25)             // and the new base weighs this share of them
TUNED(error_fast_rate, 0.3)
TUNED(error_medium_rate, 0.04)
TUNED(error_slow_rate, 0.004)
TUNED(change_fast_rate, 0.25)
TUNED(change_medium_rate, 0.04)
TUNED(change_slow_rate, 0.005)
TUNED(long_error_size_rate, 1e-4)
TUNED(long_error_size_limit, 10)      // over the errors' present size
TUNED(residual_fast_rate, 0.4)
TUNED(residual_medium_rate, 0.1)
TUNED(size_fast_rate, 0.35)
TUNED(size_medium_rate, 0.1)
TUNED(size_slow_rate, 0.03)
TUNED(long_size_memory, 7)            // over the base scale's memory
TUNED(least_long_size, 0.5)           // in bases
TUNED(size_for_phase_rate, 0.15)
TUNED(size_for_phase_limit, 10)
TUNED(lead_rate, 0.001)
TUNED(smooth_scale_rate, 0.15)
TUNED(scale_variance_rate, 0.002)
TUNED(jitter_variance, 0.06)          // a log scale that moves with less variance is mostly noise
TUNED(score_variance_rate, 0.002)

// ---- The path of the forecasts (forecast_path.hpp)
TUNED(forecast_change_limit, 30)      // over the actuals' swing
TUNED(roughness_rate, 0.2)
TUNED(forecast_change_rate, 0.005)

// ---- The filter of volatility regimes (regime_filter.hpp)
TUNED(regime_jump_chance, 0.001)      // each step, of landing in a given regime
TUNED(regime_tail, 0.115)             // Student's t with 7 degrees and a mean size of 1
TUNED(regime_input_limit, 100)        // in bases
TUNED(regime_size_0, 0.25)            // in bases
TUNED(regime_size_1, 0.4)
TUNED(regime_size_2, 0.6)
TUNED(regime_size_3, 0.9)
TUNED(regime_size_4, 1.35)
TUNED(regime_size_5, 2)
TUNED(regime_size_6, 3.2)
TUNED(regime_size_7, 6)

// ---- What is usual at each phase (profiles.hpp)
TUNED(phase_fast_rate, 0.18)
TUNED(phase_error_memory, 25)         // cycles
TUNED(phase_size_memory, 16)          // cycles
TUNED(phase_prior_errors, 2)          // imagined errors of zero that each phase starts from
TUNED(phase_error_limit, 3)           // in scales, about the bias
TUNED(phase_actual_rate, 0.2)
TUNED(phase_edge_rate, 0.1)
TUNED(phase_range_rate, 0.02)         // at which the highest and lowest actual close in
TUNED(phase_scale_floor, 0.02)        // in bases
TUNED(phase_score_memory, 100)        // cycles
TUNED(phase_score_limit, 30)
TUNED(phase_score_growth, 4)          // and at this many times the phase's mean: one outlier is no proof
TUNED(phase_size_significance, 2)    // and by which its size must be above the base
TUNED(phase_margin, 0.08)            // of the half-width, for the noise in such a phase's scale
TUNED(borrowed_unit_limit, 1e9)       // a base so many times off their unit resets the borrowed phases
TUNED(phase_significance, 3)          // standard errors by which a phase's scores must be too large

// ---- Features (features.hpp). Below a `_floor`, a size tells nothing more.
TUNED(covariate_limit, 6)             // in deviations
TUNED(bias_feature_limit, 30)         // over the errors' size
TUNED(tamed_score_limit, 1.5)
TUNED(interaction_gain, 0.5)          // on a wave times the last error
TUNED(magnitude_floor, 0.1)           // in bases, added to a size that divides
TUNED(size_ratio_limit, 1e3)
TUNED(size_floor, 0.05)               // in bases
TUNED(phase_size_floor, 0.03)         // in bases
TUNED(room_floor, 0.3)                // in bases
TUNED(distance_floor, 1)              // in bases
TUNED(change_floor, 0.1)              // over the usual change
TUNED(level_ratio_limit, 50)
TUNED(recent_ratio_limit, 20)
TUNED(long_size_ratio_limit, 7)
TUNED(last_score_limit, 3)
TUNED(last_score_gain, 0.3)
TUNED(lead_gain, 5)                   // large, so that the ridge does not hold the lead back
TUNED(logit_floor, 0.01)              // added to a share and to the rest
TUNED(edge_distance_floor, 0.02)      // over the actuals' size or swing

// ---- The readouts (readouts.hpp, learner.cpp)
TUNED(readouts_after, 30)             // residuals needed to set their unit
TUNED(readout_memory, 7000)           // samples
TUNED(bias_ridge, 10)
TUNED(bias_drift, 1e-6)               // variance of a weight's move each sample, over the lead
TUNED(bias_score_limit, 6)
TUNED(huber_threshold, 4)             // in scales
TUNED(bias_weight_limit, 25)          // of a sample whose predicted scale is small
TUNED(bias_information_limit, 1e4)    // of a sample's weight times its squared features
TUNED(trust_memory, 1000)             // observations
TUNED(prior_trust, 0.5)
TUNED(prior_trust_weight, 5)          // in squared bases
TUNED(most_trust, 1.05)
TUNED(usual_size_rate, 0.002)
TUNED(novel_from, 2.1)                // a feature is novel from this many times its usual size,
TUNED(novel_span, 2)                  // and wholly so this many further on
TUNED(usual_size_floor, 1)            // in bases, added to the usual size
TUNED(usual_size_error_share, 0.5)    // and this much of the recent error and residual
TUNED(scale_ridge, 70)
TUNED(least_log_scale, -5)
TUNED(most_log_scale, 2.7)
TUNED(scale_score_limit, 8)
TUNED(scale_weight_limit, 3)          // in bases
TUNED(tail_start, 1)                  // the skew is the mean of the score's part beyond this
TUNED(tail_end, 5)                    // and within this
TUNED(skew_limit, 1)
TUNED(edge_readout_ridge, 2)
TUNED(edge_readout_memory, 2000)      // samples
TUNED(edge_readout_logit_limit, 8)
TUNED(least_edge_readout_weight, 0.01)

// ---- Errors that overlap (overlap.hpp)
TUNED(gap_rate, 0.002)
TUNED(first_learner_samples, 7)       // errors an observation that train the shortest lead
TUNED(other_learner_samples, 4)       // and the others, where more would gain a thousandth
TUNED(range_samples, 5)               // and a table's range of leads
TUNED(mature_observations, 2000)      // after so many,
TUNED(mature_training_share, 0.3)     // those errors train with this chance times their |score|,
TUNED(small_training_score, 0.7)      // or times this if that is more;
TUNED(mature_window_rate, 0.5)        // at most this share of the scores joins the window,
TUNED(mature_plain_rate, 0.25)        // and this share of the errors the plain one
TUNED(admit_all_below, 0.25)          // of a window's room, after which it takes only a sample

// ---- Teams of neighbouring leads (teams.hpp)
TUNED(most_lone_learners, 6)          // a model with more forms teams,
TUNED(team_lead_ratio, 2.49)          // whose longest lead is at most this times the shortest
TUNED(team_samples, 6)                // errors an observation that train a team
TUNED(team_window, 0.5)               // of the option `window`, for a team's scores,
TUNED(team_window_misses, 20)         // but enough for so many in the rarest tail
TUNED(least_team_plain, 96)           // errors in a member's plain window,
TUNED(team_plain_misses, 4)           // and enough for so many in that tail

// ---- Similarity (features.hpp, neighbours.hpp). A `key_` gain is a coordinate's importance.
TUNED(key_skew_gain, 3)
TUNED(key_gap_gain, 0.3)
TUNED(key_covariate_gain, 1.5)
TUNED(key_other_gain, 0.4)
TUNED(key_limit, 4)
TUNED(key_covariates, 3)              // how many
TUNED(longest_weighed_lead, 4)
TUNED(key_sample_stride, 6)           // the weights' total is estimated from one key in so many,
TUNED(sample_keys_from, 256)          // once there are more than these
TUNED(first_sharpness, 0.0078125)
TUNED(least_sharpness, 1e-4)
TUNED(most_sharpness, 0.125)
TUNED(sharpness_rate, 0.02)
TUNED(wanted_neighbours, 170)         // the effective sample size that the sharpness seeks,
TUNED(most_neighbour_share, 0.5)      // but at most this share of the window

// ---- From scores to bounds (calibrator.cpp)
TUNED(score_limit, 1000)
TUNED(gaussian_observations, 120)     // after which the window and the Gaussian weigh the same
TUNED(most_edge_cut, 0.95)            // of the scores, where an edge takes the rest
TUNED(most_tie_cut, 0.25)             // and where ties do
TUNED(usual_tail, 0.05)               // a level's rarity rises from 0 at this tail to 1 at none
TUNED(similarity_move_limit, 4)       // in half-widths
TUNED(scale_gap_limit, 2)
TUNED(bias_gap_limit, 3)              // in scales
TUNED(volatile_from, 1.1)             // in bases
TUNED(volatile_margin, 0.16)          // of the half-width, at a scale one base above that
TUNED(regime_inflation, 0.08)         // of the scale, for each base that the regime is above 1,
TUNED(regime_inflation_limit, 2)      // up to this many
TUNED(long_lead_least_log_width, -0.05)
TUNED(young_steering, 100)            // steering is 1 + this / (errors + the next) times as fast
TUNED(young_steering_errors, 50)

// ---- The plain window, and the evidence for leaving it (plain_window.hpp, fallback.cpp)
TUNED(plain_window, 0.5)              // of the option `window`
TUNED(plain_admit_all_below, 0.5)     // of its room
TUNED(plain_rank_shift, 0.15)         // ranks, inwards
TUNED(plain_stretch, 14)              // times the tail share, over the count of independent errors
TUNED(most_tail_share, 0.45)          // as for a Gaussian
TUNED(most_stretch, 2)                // half-widths
TUNED(spread_in_deviations, 3.3)      // from 5% to 95% of a Gaussian
TUNED(correlation_limit, 2)           // in deviations
TUNED(correlation_rate, 0.002)
TUNED(prior_correlation, 0.8)
TUNED(prior_correlation_weight, 2)    // errors
TUNED(dependence_slack, 1.3)          // a measured dependence below this is taken for noise,
TUNED(dependence_gain, 1.8)           // and the rest is enlarged, as neighbours show only part of it
TUNED(overshoot_limit, 1.5)           // over the largest relative error so far
TUNED(unit_scale_share, 0.3)          // of the predicted scale, added to the spread
TUNED(evidence_after, 15)             // errors
TUNED(evidence_memory, 1000)          // errors
TUNED(young_forgetting, 3)            // until then the memory is the count over this
TUNED(unseen_miss_share, 0.1)
TUNED(least_variance, 1e-12)
TUNED(old_model_share, 0.8)           // the model's share with no evidence, in the end,
TUNED(model_share_errors, 200)        // and half of it after this many residuals
TUNED(evidence_gain, 0.35)            // what each unit of the t statistic adds to it

// ---- The blend of corrections (blend.hpp). A rare level starts nearer to the `_rare_share`.
TUNED(rare_learning_rate, 0.4)        // over the usual one
TUNED(blend_gradient_rate, 0.001)
TUNED(blend_gradient_floor, 1e-6)     // keeps rounding noise from passing for a gradient
TUNED(similarity_first_share, 0.3)
TUNED(similarity_rare_share, 0)
TUNED(similarity_least_share, 0)
TUNED(similarity_most_share, 1)
TUNED(similarity_learning_rate, 0.005)
TUNED(skew_first_share, 0.5)
TUNED(skew_rare_share, 0.2)
TUNED(skew_least_share, 0)
TUNED(skew_most_share, 1.5)
TUNED(skew_learning_rate, 0.005)
TUNED(steady_scale_first_share, 0)
TUNED(steady_scale_rare_share, 0.1)
TUNED(steady_scale_least_share, -0.2)
TUNED(steady_scale_most_share, 0.8)
TUNED(steady_scale_learning_rate, 0.002)
TUNED(steady_bias_first_share, 0)
TUNED(steady_bias_rare_share, 0)
TUNED(steady_bias_least_share, -0.5)
TUNED(steady_bias_most_share, 0.8)
TUNED(steady_bias_learning_rate, 0.002)
TUNED(smooth_scale_first_share, 0)
TUNED(smooth_scale_rare_share, 1)
TUNED(smooth_scale_least_share, 0)
TUNED(smooth_scale_most_share, 1)
TUNED(smooth_scale_learning_rate, 0.002)

// ---- Faults (faults.hpp). A block is enough steps to show a series' whole range.
TUNED(least_block, 50)                // or the shortest season
TUNED(block_observations, 2)          // that the watchdog's block holds at least
TUNED(stuck_blocks, 4)                // equal values for this long mark a stuck sensor,
TUNED(stuck_misses, 10)               // if the level would have missed this often by then
TUNED(upheaval_blocks, 3)             // for which the readouts rest after the scale is outrun
TUNED(restart_scale, 0.25)            // of the errors' range
TUNED(restart_phase_limit, 5)         // a phase with errors above this many ranges is forgotten

// ---- The middle of a distribution (sketching.cpp, lean.hpp)
TUNED(lean_learning_rate, 0.02)
TUNED(lean_weight_limit, 4)           // scales, in bases
TUNED(lean_key_limit, 2)
TUNED(middle_similarity_gain, 1.5)    // on the move to similar situations, which is noisier in a tail
TUNED(middle_neighbour_share, 0.4)    // of `wanted_neighbours`, in learners that weigh only for this
TUNED(least_similar_chance, 0.03)
