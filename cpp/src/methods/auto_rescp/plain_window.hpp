#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "methods/auto_rescp/overlap.hpp"
#include "parts/prefetch.hpp"
#include "parts/ranks.hpp"
#include "parts/sorted_window.hpp"

namespace rescp::auto_rescp {

// One learner's latest errors as they came, with no model of them.
class PlainWindow {
 public:
  explicit PlainWindow(std::size_t capacity) : errors_(capacity) {}

  [[nodiscard]] bool empty() const { return errors_.size() == 0; }
  [[nodiscard]] std::span<const double> sorted() const { return errors_.sorted(); }
  // How many errors it has been given.
  [[nodiscard]] double count() const { return count_.value(); }
  // From the 5% quantile to the 95%.
  [[nodiscard]] double spread() const { return spread_; }

  // How many errors tell as much as an independent one. A long lead allows up to `most`, but its
  // errors need not use that, so it is measured: from (1 + r) / (1 - r), with r their correlation.
  [[nodiscard]] double dependence(double most) const {
    if (most == 1) return 1;
    const double prior = tuning::prior_correlation_weight;
    const double covariance = count() * (products_ - mean_ * mean_);
    const double variance = count() * (squares_ - mean_ * mean_);
    // With r = above / below, in one division.
    const double above = covariance + prior * tuning::prior_correlation;
    const double below = variance + prior;
    const double excess =
        most * (below + above) / std::max(most * (below - above), below) - tuning::dependence_slack;
    return std::min(std::max(1 + tuning::dependence_gain * excess, 1.0), most);
  }

  // Few independent errors span less than the next may, so their interval needs this share more of
  // its half-width. Errors that pile up at their extremes have shown their range already.
  [[nodiscard]] double stretch(double dependence) const {
    return std::min(tuning::plain_stretch * tail_share_ * (dependence - 1) / count(),
                    tuning::most_stretch);
  }

  // The errors that cut off `tail` at each end.
  [[nodiscard]] Interval quantiles(double tail) const {
    // While there are few, the exact rank leans too much on the most extreme.
    tail += tuning::plain_rank_shift * (1 - 2 * tail) / (count() + 1);
    return {interpolated_quantile(errors_.sorted(), tail),
            interpolated_quantile(errors_.sorted(), 1 - tail)};
  }

  void learn(const Target& target, double error, const Overlap& overlap) {
    count_.add();
    if (admits(target, overlap)) {
      errors_.push(error);
      const auto sorted = errors_.sorted();
      const std::size_t twentieth = sorted.size() / 20;
      median_ = sorted[sorted.size() / 2];
      spread_ = sorted[sorted.size() - 1 - twentieth] - sorted[twentieth];
      const std::size_t sixth = sorted.size() / 6;
      const double middle = sorted[sorted.size() - 1 - sixth] - sorted[sixth];
      tail_share_ = spread_ > 0 ? std::min(1 - middle / spread_, tuning::most_tail_share) : 0;
    }
    if (overlap.errors_per_observation == 1) return;
    const double deviations = spread_ > 0
                                  ? clip(tuning::spread_in_deviations * (error - median_) / spread_,
                                         tuning::correlation_limit)
                                  : 0;
    count_.track(mean_, deviations, tuning::correlation_rate);
    count_.track(products_, deviations * last_, tuning::correlation_rate);
    count_.track(squares_, (deviations * deviations + last_ * last_) / 2, tuning::correlation_rate);
    last_ = deviations;
  }

  void prepare_quantiles(double tail) const { prefetch_tails(errors_.sorted(), tail); }
  void prepare_to_learn(const Target& target, const Overlap& overlap) const {
    if (admits(target, overlap)) prefetch(errors_.sorted().data(), errors_.size());
  }

  void describe(Archive& archive) {
    archive("errors", errors_);
    archive("count", count_);
    archive("median", median_);
    archive("spread", spread_);
    archive("tail_share", tail_share_);
    archive("last", last_);
    archive("mean", mean_);
    archive("products", products_);
    archive("squares", squares_);
  }

 private:
  // In a team the window is short, and so takes only one error an observation.
  [[nodiscard]] bool admits(const Target& target, const Overlap& overlap) const {
    const double rate = overlap.rate_factor * (overlap.is_in_team() ? overlap.rate_factor : 1);
    return overlap.admits(target, errors_.ring(), tuning::plain_admit_all_below,
                          overlap.limited(rate, tuning::mature_plain_rate));
  }

  SortedWindow<double> errors_;
  Count count_;
  double median_ = 0;
  double spread_ = 0;
  double tail_share_ = 0;  // of the spread, beyond the middle two thirds of the errors
  // Running moments of the errors, in clipped deviations from the median.
  double last_ = 0;
  double mean_ = 0;
  double products_ = 0;  // of neighbours
  double squares_ = 0;
};

}  // namespace rescp::auto_rescp
