// The distribution of a total over one cutoff's actuals, from sample paths.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "distribution/copula.hpp"

namespace rescp::distribution {

enum class Total : std::uint8_t { sum, mean, max, min };

// Of at least one value. It is NaN if any is.
double total_of(std::span<const double> values, Total how);

class TotalSampler {
 public:
  // The margins are all warm.
  void draw(std::span<const Margin> margins, const Copula& copula, Total how, Random random);
  // Always one of the totals that were drawn, and so on the grid where they are.
  [[nodiscard]] double quantile(double chance) const;

 private:
  std::vector<double> paths_;
  std::vector<double> sorted_;
};

}  // namespace rescp::distribution
