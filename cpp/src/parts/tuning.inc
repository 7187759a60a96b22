// The tuned numbers of the parts that several methods use. `rescp.reference` reads these values.
// AutoResCP's own are in methods/auto_rescp/tuning.inc.

// GuardedScale. Sizes are multiples of the scale.
TUNED(glitch_size, 100)         // a larger value is taken for a glitch
TUNED(outlier_size, 20)         // a larger value is clipped
TUNED(longest_outlier_run, 4)   // after more outliers in a row than this, the next is believed
TUNED(outrun_after, 7)          // after more than this, the past scale is given up
TUNED(guard_after, 5)           // values needed before any is clipped
TUNED(restart_count, 10)        // a scale that starts again weighs as much as this many values
TUNED(collapse_ratio, 2)        // a scale this many times a block's largest value has collapsed
TUNED(collapse_count, 20)       // and its replacement weighs as much as this many values

// GuardedScale and Watchdog.
TUNED(informative_share, 0.25)  // a block with fewer distinct or non-zero values proves nothing
TUNED(lost_ratio, 1.5)          // mean miss over the errors' range at which a learner is lost

// Standardiser.
TUNED(standardiser_memory, 10000)      // values
TUNED(standardiser_limit, 30)          // deviations at which a value is clipped
TUNED(standardiser_guard_after, 10)    // values needed before any is clipped

// WidthControl. The limits on the logarithm of the width's factor stop wind-up.
TUNED(least_log_width, -0.2)
TUNED(most_log_width, 2)
TUNED(usual_miss_rate, 0.1)  // the 1 - level at which `gamma` and the floors apply as given

// E|z| of a standard normal z, rounded: taken from |z|, it leaves an input with a mean near 0.
TUNED(mean_normal_size, 0.8)

// Steering by lead, within a table's range of leads
TUNED(lead_knots, 12)
TUNED(lead_steering_rate, 0.02)  // of the log width, for each cutoff that misses near a knot
TUNED(young_lead_steering, 4)    // and this over the cutoffs so far,
TUNED(young_lead_cutoffs, 40)    // plus so many
TUNED(lead_steering_limit, 1)
