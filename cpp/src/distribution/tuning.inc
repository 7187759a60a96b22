// The tuned numbers of distributions, as TUNED(name, value). docs/distributions.md has their uses.

// ---- Tails (sketch.cpp)
TUNED(scores_beyond_knot, 4)  // a knot is read from the window if this many scores lie beyond it
TUNED(prior_tail_index,
      0.1)  // of the generalised Pareto tail: 0 is exponential, 1/4 is Student's t(4)
TUNED(prior_tail_scores, 1000)  // the scores at which the fitted index counts as much as that
TUNED(least_tail_index, -0.2)
TUNED(most_tail_index, 0.4)

// ---- Bending a sketch to the issued bounds (anchoring.cpp)
TUNED(least_mass, 0.002)      // a point mass with a smaller chance is left out
TUNED(tail_stretch_limit, 2)  // beyond the outermost bound, as a factor either way

// ---- Steering the middle (quantile_steering.cpp)
TUNED(steering_gain, 1.6)     // on the method's gamma, except in a table's range of leads
TUNED(fully_steered_lead, 8)  // from which the rate falls as 1 / lead
TUNED(shift_limit, 0.75)  // interquartile ranges
TUNED(least_steered_ticks, 4)  // in an interquartile range
TUNED(most_steered_mass, 0.15)

// ---- Dependence across leads (dependence.cpp, score_journal.hpp)
TUNED(cutoffs_per_span, 8)  // at most so many cutoffs are followed in the time that one spans
TUNED(most_open_cutoffs, 32)
TUNED(forgetting, 0.998)       // for each span
TUNED(shrinkage, 0.01)         // of the correlations, towards 0
TUNED(prior_correlation, 0.8)  // of neighbouring leads
TUNED(prior_cutoffs, 3)        // the weight of that
TUNED(normal_score_limit, 3.5)
TUNED(journal_cutoffs, 192)
TUNED(journal_series_share, 0.1)  // of a shared panel's series are followed at a cutoff,
TUNED(most_journal_series, 16)    // but no more than these

// ---- The joint band (dependence.cpp, copula.cpp)
TUNED(kept_extremes, 500)  // cutoffs
TUNED(trusted_misses,
      5)  // past extremes replace the copula's once a level leaves this many outside
TUNED(joint_steering, 0.05)  // normal scores for each miss
TUNED(steered_level, 0.9)
TUNED(joint_steering_limit, 0.5)
TUNED(joint_draws, 2048)

// ---- Totals (totals.cpp)
TUNED(total_draws, 1024)
TUNED(kept_totals, 128)         // of those, until the actual total comes
TUNED(total_prior_cutoffs, 80)  // whose normal scores count as standard
TUNED(recent_total_rate, 0.2)   // of the fast mean of those
TUNED(recent_total_ridge, 15)   // on the slope of the next score against it
