// What distributions promise through the C++ API.
#include <doctest/doctest.h>

#include <algorithm>
#include <array>

#include "allocations.hpp"
#include "distribution/normal.hpp"
#include "engine/ledger.hpp"
#include "samples.hpp"

namespace rescp::tests {
namespace {

TEST_CASE("a normal score inverts its chance") {
  for (const double chance : {1e-15, 1e-6, 0.024, 0.025, 0.3, 0.5, 0.9, 0.999}) {
    const double found = distribution::normal_chance(distribution::normal_score(chance));
    CHECK(std::abs(found / chance - 1) < 1e-7);
  }
}

TEST_CASE("a distribution agrees with predict, and neither queries nor plain ticks allocate") {
  constexpr std::size_t steps = 200;
  const std::array chances{0.001, 0.2, 0.5, 0.8, 0.999};
  for (const auto& [method, options] : small_configurations()) {
    if (!has_distributions(method)) continue;
    INFO(name_of(method), " at horizon ", options.horizons[0]);
    Model model(method, options);
    const Sample sample(options, steps);
    const std::size_t horizons = options.horizons.size();
    Output issued(options, sample.row(0));
    Output band(options, sample.row(0));
    std::vector<double> values(horizons * chances.size());
    std::vector<double> others(values.size());
    for (std::size_t step = 0; step < steps; ++step) {
      if (step % 50 == 0) model = Model::from_bytes(model.to_bytes());
      const Distribution dist = model.predict_distribution(sample.row(step));
      const std::size_t before = allocations();
      tick(model, sample, step, issued);
      dist.joint_interval(options.levels, band.bounds());
      dist.interval(options.levels, band.bounds());
      dist.sample(others, 7);
      dist.mean(std::span(others).first(horizons));
      dist.expected_shortfall(chances, Side::upper, others);
      dist.quantile(chances, values);
      dist.cdf(values, others);
      REQUIRE(allocations() == before);
      if (std::isnan(sample.row(step).values[0])) continue;
      REQUIRE(band.lower[0] == issued.lower[0]);
      REQUIRE(band.upper[0] == issued.upper[0]);
      REQUIRE(std::is_sorted(values.begin(), values.begin() + chances.size()));
      REQUIRE((step < 100 || others[1] >= chances[1] - 1e-8));
    }
  }
}

TEST_CASE("a sketch of scores stretches to the issued bounds") {
  const Layout layout({.levels = {0.9}});
  std::vector<float> scores;
  for (int i = 1; i < 2000; ++i)
    scores.push_back(static_cast<float>(distribution::normal_score(i / 2000.0)));
  const Interval bounds{5, 14};
  distribution::Margin margin;
  margin.set(distribution::Sketch::of_scores<float>(scores, 10, 2), {9, &bounds, 0.9}, layout);
  CHECK(margin.quantile(0) == doctest::Approx(10));
  CHECK(margin.quantile(0.5) == doctest::Approx(11).epsilon(1e-4));
  CHECK(margin.cdf(5) == doctest::Approx(0.05));
  CHECK(margin.cdf(14) == doctest::Approx(0.95));
}

}  // namespace
}  // namespace rescp::tests
