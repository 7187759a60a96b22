// What a driver fills to make a Distribution.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "distribution/copula.hpp"
#include "rescp/distribution.hpp"

namespace rescp {

struct Distribution::Parts {
  struct Series {
    std::vector<distribution::Margin> margins;           // shortest lead first
    std::shared_ptr<const distribution::Copula> copula;  // for at least as many positions
  };

  Parts() = default;
  // With room for everything but the margins.
  Parts(const Options& options, std::size_t series_count);

  // Where `predict` writes.
  Bounds bounds() {
    return {std::span(issued).first(issued.size() / 2), std::span(issued).last(issued.size() / 2)};
  }
  void describe(Archive& archive);

  Side side = Side::both;
  std::vector<double> levels;
  std::vector<std::uint32_t> columns;  // for each margin of a series, its place in the horizons
  std::vector<double> issued;          // [lower, upper][series][horizon][level]
  std::vector<Series> series;
};

namespace distribution {

// Refuses a chance or level that is not strictly between 0 and 1.
void check_chances(const char* name, std::span<const double> chances);

}  // namespace distribution
}  // namespace rescp
