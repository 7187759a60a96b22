#include "distribution/totals.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace rescp::distribution {

double total_of(std::span<const double> values, Total how) {
  const double sum = std::accumulate(values.begin(), values.end(), 0.0);
  if (how == Total::sum || std::isnan(sum)) return sum;
  if (how == Total::mean) return sum / static_cast<double>(values.size());
  return how == Total::max ? std::ranges::max(values) : std::ranges::min(values);
}

void TotalSampler::draw(std::span<const Margin> margins, const Copula& copula, Total how,
                        Random random) {
  const auto count = static_cast<std::size_t>(tuning::total_draws);
  const std::size_t positions = margins.size();
  paths_.resize(count * positions);
  copula.sample(margins, random, count, {paths_.data(), positions});
  sorted_.resize(count);
  for (std::size_t path = 0; path < count; ++path) {
    sorted_[path] = total_of(std::span(paths_).subspan(path * positions, positions), how);
  }
  std::ranges::sort(sorted_);
}

// The conformal rank, counted from the nearer end, so that both tails are alike.
double TotalSampler::quantile(double chance) const {
  const std::size_t count = sorted_.size();
  const std::size_t rank = std::min(conformal_rank(count, std::max(chance, 1 - chance)), count);
  return sorted_[chance < 0.5 ? count - rank : rank - 1];
}

}  // namespace rescp::distribution
