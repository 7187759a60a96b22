#include "distribution/totals.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "distribution/normal.hpp"
#include "parts/running.hpp"

namespace rescp::distribution {

double total_of(std::span<const double> values, Total how) {
  const double sum = std::accumulate(values.begin(), values.end(), 0.0);
  if (how == Total::sum || std::isnan(sum)) return sum;
  if (how == Total::mean) return sum / static_cast<double>(values.size());
  return how == Total::max ? std::ranges::max(values) : std::ranges::min(values);
}

void TotalForecaster::issue(std::int64_t cutoff, std::span<const std::int64_t> times,
                            std::span<const double> paths) {
  sorted_.resize(paths.size() / times.size());
  for (std::size_t path = 0; path < sorted_.size(); ++path) {
    sorted_[path] = total_of(paths.subspan(path * times.size(), times.size()), how_);
  }
  std::ranges::sort(sorted_);
  const double weight = spacing_.follow(cutoff, times.back());
  if (!(weight > 0) || static_cast<double>(open_.size()) >= tuning::most_open_cutoffs) return;
  Open& open = open_.emplace_back(Open{
      weight, recent_, {times.begin(), times.end()}, std::vector(times.size(), not_a_number), {}});
  const auto stride = static_cast<std::size_t>(tuning::total_draws / tuning::kept_totals);
  for (std::size_t i = stride / 2; i < sorted_.size(); i += stride)
    open.totals.push_back(sorted_[i]);
}

void TotalForecaster::learn(const Open& open) {
  const double total = total_of(open.actuals, how_);
  if (std::isnan(total)) return;
  const auto count = static_cast<double>(open.totals.size());
  const auto equal = std::ranges::equal_range(open.totals, total);
  // On a point mass the score could be any of many. Take the moments of them all: over the chances
  // from a to b, those of z and z^2 are -[phi(z)] / (b - a) and 1 - [z phi(z)] / (b - a).
  const auto below = static_cast<double>(equal.begin() - open.totals.begin());
  const double from = std::max(below - 0.5, 0.0) / count;
  const double to = std::min(below + static_cast<double>(equal.size()) + 0.5, count) / count;
  const double low = bounded_score(from);
  const double high = bounded_score(to);
  const double kept = 1 - open.weight * (1 - tuning::forgetting);
  const double per_chance = open.weight / (to - from);
  const double score = (normal_density(low) - normal_density(high)) / (to - from);
  const double surprise = score - usual_score();
  recent_products_ = kept * recent_products_ + open.weight * open.recent * surprise;
  recent_squares_ = kept * recent_squares_ + open.weight * open.recent * open.recent;
  track(recent_, surprise, open.weight * tuning::recent_total_rate);
  weight_ = kept * weight_ + open.weight;
  sum_ = kept * sum_ + open.weight * score;
  squares_ = kept * squares_ + open.weight +
             per_chance * (low * normal_density(low) - high * normal_density(high));
}

double TotalForecaster::quantile(double chance) const {
  const double weight = weight_ + tuning::total_prior_cutoffs;
  const double usual = usual_score();
  const double slope = recent_products_ / (recent_squares_ + tuning::recent_total_ridge);
  const double mean = usual + slope * recent_;
  const double unexplained = squares_ + tuning::total_prior_cutoffs - slope * recent_products_;
  const double deviation = std::sqrt(unexplained / weight - usual * usual);
  const double place =
      normal_chance(mean + deviation * normal_score(chance)) * static_cast<double>(sorted_.size());
  return sorted_[place > 0 ? std::min(static_cast<std::size_t>(place), sorted_.size() - 1) : 0];
}

void TotalForecaster::Open::describe(Archive& archive) {
  archive("weight", weight);
  archive("recent", recent);
  archive.any_numbers("times", times);
  archive.any_numbers("actuals", actuals);
  archive.any_numbers("totals", totals);
  archive.require([&] { return !times.empty() && actuals.size() == times.size(); });
}

void TotalForecaster::describe(Archive& archive) {
  describe_open(archive, open_);
  spacing_.describe(archive);
  archive("weight", weight_);
  archive("sum", sum_);
  archive("squares", squares_);
  archive("recent", recent_);
  archive("recent_products", recent_products_);
  archive("recent_squares", recent_squares_);
}

}  // namespace rescp::distribution
