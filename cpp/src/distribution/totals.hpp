// The distributions of totals over one cutoff's actuals, from sample paths.
//
// A Gaussian copula is not the whole truth, least of all for a peak. So each kind of total keeps
// the mean m and deviation s of its own past normal scores, and reads the chance with the normal
// score z at m + s z. The scores also come in runs, so m has a learned share of their recent mean.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "distribution/dependence.hpp"

namespace rescp::distribution {

enum class Total : std::uint8_t { sum, mean, max, min };
inline constexpr std::array total_names{"sum", "mean", "max", "min"};

// Of at least one value. It is NaN if any is.
double total_of(std::span<const double> values, Total how);

class TotalForecaster {
 public:
  explicit TotalForecaster(Total how) : how_(how) {}

  // Learns from the cutoffs whose times are all up to `now`. `actual_at(time)` may give NaN.
  void settle(std::int64_t now, const auto& actual_at) {
    for (Open& open : open_) {
      for (std::size_t i = 0; i < open.times.size() && open.times[i] <= now; ++i) {
        if (std::isnan(open.actuals[i])) open.actuals[i] = actual_at(open.times[i]);
      }
      if (open.times.back() <= now) learn(open);
    }
    std::erase_if(open_, [&](const Open& open) { return open.times.back() <= now; });
  }
  // Takes a cutoff's ascending times, and paths with a value for each.
  void issue(std::int64_t cutoff, std::span<const std::int64_t> times,
             std::span<const double> paths);
  // Of the cutoff just issued. It is one of the totals that were drawn, and so on their grid.
  [[nodiscard]] double quantile(double chance) const;

  void describe(Archive& archive);

 private:
  struct Open {
    double weight = 1;
    double recent = 0;  // as it was issued
    std::vector<std::int64_t> times;
    std::vector<double> actuals;
    std::vector<double> totals;  // a sorted sample of those drawn

    void describe(Archive& archive);
  };

  void learn(const Open& open);
  [[nodiscard]] double usual_score() const {
    return sum_ / (weight_ + tuning::total_prior_cutoffs);
  }

  Total how_;
  std::vector<Open> open_;
  CutoffSpacing spacing_;
  // Discounted sums over the past normal scores.
  double weight_ = 0;
  double sum_ = 0;
  double squares_ = 0;
  double recent_ = 0;           // a fast mean of the scores, less their usual one
  double recent_products_ = 0;  // of that with the score that followed
  double recent_squares_ = 0;
  std::vector<double> sorted_;  // of the cutoff just issued
};

}  // namespace rescp::distribution
