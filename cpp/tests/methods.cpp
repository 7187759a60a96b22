// What every method promises through the C++ API.
#include <doctest/doctest.h>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <random>

#include "../fuzz/read_checkpoint.hpp"
#include "allocations.hpp"
#include "buffer.hpp"
#include "errors.hpp"
#include "samples.hpp"

namespace rescp::tests {
namespace {

constexpr std::size_t steps = 240;

void for_each_model(const std::function<void(Model&)>& test) {
  for (const auto& [method, options] : small_configurations()) {
    INFO(name_of(method), " at horizon ", options.horizons[0]);
    Model model(method, options);
    test(model);
  }
}

bool same(double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); }

bool same(const Output& a, std::size_t i, const Output& b, std::size_t j) {
  return same(a.lower.at(i), b.lower.at(j)) && same(a.upper.at(i), b.upper.at(j));
}

std::size_t allocations_in_ticks(Model& model, std::size_t ticks) {
  const Sample sample(model.options(), ticks);
  Output output(model.options(), sample.row(0));
  const std::size_t before = allocations();
  for (std::size_t step = 0; step < ticks; ++step) tick(model, sample, step, output);
  return allocations() - before;
}

TEST_CASE("plain and aligned allocations are counted") {
  [[maybe_unused]] static const void* volatile kept = nullptr;  // or the compiler may drop them
  const std::size_t before = allocations();
  const std::vector<int> plain(100);
  kept = plain.data();
  Buffer<int> aligned(100);
  aligned.allocate();
  kept = aligned.data();
  REQUIRE(allocations() == before + 2);
  kept = nullptr;
}

TEST_CASE("ticks and backfills do not allocate") {
  for_each_model([](Model& model) {
    REQUIRE(allocations_in_ticks(model, steps) == 0);
    Model loaded = Model::from_bytes(model.to_bytes());
    REQUIRE(allocations_in_ticks(loaded, steps) == 0);
  });
}

TEST_CASE("ticks do not allocate at the default sizes") {
  for (const MethodOptions& method : default_methods()) {
    Model model(method, {.max_delay = 2});
    REQUIRE(allocations_in_ticks(model, steps) == 0);
  }
}

TEST_CASE("warm intervals are finite and cover near their level") {
  for (const MethodOptions& method : default_methods()) {
    Model model(shrunk(method), {.levels = {0.8}});
    const Sample sample(model.options(), 1500);
    for (std::size_t step = 0; step < sample.y.size(); ++step) {
      const Interval interval = model.predict(sample.values[step]);
      if (step >= steps && !std::isnan(sample.values[step])) {
        REQUIRE(interval.lower < interval.upper);
        REQUIRE(interval.upper - interval.lower < 10);
      }
      model.update(sample.y[step]);
    }
    REQUIRE(std::abs(model.stats().at(0).coverage - 0.8) < 0.04);
  }
}

TEST_CASE("run equals the loop") {
  for_each_model([](Model& model) {
    const Options& options = model.options();
    const std::size_t horizons = options.horizons.size();
    const std::size_t levels = options.levels.size();
    Sample sample(options, steps);
    // These were due before the loop's first tick.
    for (std::size_t j = 0; j < horizons; ++j) {
      for (int row = 0; row < options.horizons[j] - 1; ++row)
        sample.values[row * horizons + j] = missing;
    }
    Model backtested = model;
    Output ran(options, sample.all());
    backtested.run(sample.y, sample.all(), ran.bounds());

    for (std::size_t step = 0; step < steps; ++step) {
      const auto cell = [&](std::size_t j) {
        return (step + options.horizons[j] - 1) * horizons + j;
      };
      std::vector<double> values(horizons, missing);
      std::vector<double> x(horizons * sample.features);
      for (std::size_t j = 0; j < horizons; ++j) {
        if (cell(j) >= sample.values.size()) continue;
        values[j] = sample.values[cell(j)];
        std::copy_n(sample.x.data() + cell(j) * sample.features, sample.features,
                    x.data() + j * sample.features);
      }
      Output issued(options, {values});
      model.predict({values, x}, issued.bounds());
      model.update(sample.y[step]);
      for (std::size_t i = 0; i < horizons * levels; ++i) {
        if (cell(i / levels) >= sample.values.size()) continue;
        REQUIRE(same(issued, i, ran, cell(i / levels) * levels + i % levels));
      }
    }
    REQUIRE(model.to_bytes() == backtested.to_bytes());
  });
}

TEST_CASE("a model reloaded at any tick continues identically") {
  for_each_model([](Model& model) {
    const Sample sample(model.options(), steps);
    Model reloaded = model;
    Output expected(model.options(), sample.row(0));
    Output found = expected;
    for (std::size_t step = 0; step < steps; ++step) {
      if (step % 7 == 0) reloaded = Model::from_bytes(reloaded.to_bytes());
      tick(model, sample, step, expected);
      tick(reloaded, sample, step, found);
      for (std::size_t i = 0; i < found.lower.size(); ++i) REQUIRE(same(found, i, expected, i));
    }
    REQUIRE(reloaded.to_bytes() == model.to_bytes());
  });
}

TEST_CASE("save replaces a file and load reads it") {
  namespace fs = std::filesystem;
  const fs::path folder = fs::temp_directory_path() / join("rescp-", std::random_device{}());
  REQUIRE(fs::create_directory(folder));
  Model model(ACI{});
  model.save(folder / "model");
  model.predict(1);
  model.update(2);
  model.save(folder / "model");
  const std::string loaded = Model::load(folder / "model").to_bytes();
  REQUIRE(fs::remove_all(folder) == 2);
  REQUIRE(loaded == model.to_bytes());
}

TEST_CASE("bad input is refused and changes nothing") {
  for_each_model([](Model& model) {
    const Sample sample(model.options(), steps);
    model.fit(sample.y, sample.all());
    const std::string before = model.to_bytes();
    Output output(model.options(), sample.row(0));
    CHECK_THROWS_WITH_AS(model.update(HUGE_VAL), doctest::Contains("must be finite"),
                         std::invalid_argument);
    CHECK_THROWS_WITH_AS(model.predict(sample.all(), output.bounds()),
                         doctest::Contains("forecast has"), std::invalid_argument);
    CHECK_THROWS_WITH_AS(model.predict(sample.row(0), {}), doctest::Contains("lower has"),
                         std::invalid_argument);
    CHECK_THROWS_WITH_AS(model.run(sample.y, sample.all(), output.bounds()),
                         doctest::Contains("lower has"), std::invalid_argument);
    CHECK_THROWS_WITH_AS(model.backfill(model.time(), 1), doctest::Contains("in the future"),
                         std::invalid_argument);
    CHECK_THROWS_WITH_AS(model.backfill(0, 1), doctest::Contains("too old"), std::invalid_argument);
    REQUIRE(model.to_bytes() == before);
  });
}

TEST_CASE("a panel equals separate models") {
  for_each_model([](Model& model) {
    const Options& options = model.options();
    const std::vector<SeriesId> ids{"north", "south", std::int64_t{3}};
    const Sample sample(options, steps, ids.size());
    Panel ticked(model, ids);
    std::vector<Model> separate(ids.size(), model);
    const std::size_t horizons = options.horizons.size();
    Output found(options, sample.row(0));
    for (std::size_t step = 0; step < steps; ++step) {
      if (step == steps / 2) ticked = Panel::from_bytes(ticked.to_bytes());
      const Forecasts row = sample.row(step);
      const auto y = std::span(sample.y).subspan(step * ids.size(), ids.size());
      ticked.predict(row, found.bounds());
      ticked.update(y);
      for (std::size_t series = 0; series < ids.size(); ++series) {
        const std::size_t covariates = horizons * sample.features;
        const Forecasts own{row.values.subspan(series * horizons, horizons),
                            row.x.subspan(series * covariates, covariates)};
        Output expected(options, own);
        separate[series].predict(own, expected.bounds());
        separate[series].update(y[series]);
        const std::size_t size = expected.lower.size();
        for (std::size_t i = 0; i < size; ++i) REQUIRE(same(found, series * size + i, expected, i));
      }
    }
    REQUIRE(ticked.at("south")->to_bytes() == separate[1].to_bytes());
  });
}

TEST_CASE("threads do not change a panels run") {
  for_each_model([](Model& model) {
    const std::vector<SeriesId> ids{"a", "b", "c", "d", "e"};
    const Sample sample(model.options(), steps, ids.size());
    Output expected(model.options(), sample.all());
    Output found = expected;
    Panel(model, ids, 1).run(steps, sample.y, sample.all(), expected.bounds());
    Panel(model, ids, 2).run(steps, sample.y, sample.all(), found.bounds());
    for (std::size_t i = 0; i < found.lower.size(); ++i) REQUIRE(same(found, i, expected, i));
  });
}

// A short, repeatable round of what cpp/fuzz does at length.
TEST_CASE("altered checkpoints are refused or usable") {
  std::minstd_rand generator(1);
  int loaded = 0;
  int refused = 0;
  for (const std::string& checkpoint : fuzz::seed_checkpoints()) {
    REQUIRE(fuzz::read_checkpoint(checkpoint));
    for (int round = 0; round < 20; ++round) {
      std::string altered = checkpoint;
      const std::size_t place = generator() % altered.size();
      altered[place] = static_cast<char>(generator());
      ++(fuzz::read_checkpoint(altered) ? loaded : refused);
    }
  }
  CHECK(loaded > 0);
  CHECK(refused > 0);
}

}  // namespace
}  // namespace rescp::tests
