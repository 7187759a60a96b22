// The tuned numbers of tables, as TUNED(name, value).

// Ranges of leads
TUNED(range_ratio, 1.45)       // a range reaches at least this many times its first lead
TUNED(range_cutoffs, 3.2)     // and spans this many times the steps between cutoffs,
TUNED(steps_per_range_cutoff, 3)  // or less where cutoffs are frequent: a time for so many steps
TUNED(inner_range_share, 0.62)

// The curve of errors over leads
TUNED(prior_exponent, 0.25)
TUNED(prior_exponent_weight, 12)  // as a sum of squares of log leads
TUNED(most_exponent, 1)
TUNED(curve_forgetting, 0.995)  // at each cutoff
TUNED(log_size_limit, 3)        // how far a log |error| may lie from the mean

// Jobs
TUNED(delay_leads, 3)      // the default max_delay is this many longest leads,
TUNED(delay_rows, 1000)    // or the steps that have this many rows, if they are more
TUNED(stalled_cutoffs, 3)  // a feed has stalled after this many cutoffs without an actual
