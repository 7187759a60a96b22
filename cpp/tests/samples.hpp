// Small models of every method, and data for them. The tests and the fuzzer share these.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <random>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "engine/settings.hpp"
#include "rescp/rescp.hpp"

namespace rescp::tests {

inline constexpr double missing = std::numeric_limits<double>::quiet_NaN();

inline std::vector<MethodOptions> default_methods() {
  return []<std::size_t... index>(std::index_sequence<index...>) {
    return std::vector<MethodOptions>{std::variant_alternative_t<index, MethodOptions>{}...};
  }(std::make_index_sequence<std::variant_size_v<MethodOptions>>());
}

// The sizes are no multiple of a vector, so that the kernels' remainders run too.
inline MethodOptions shrunk(MethodOptions method) {
  const auto shrink = []<class Field>(std::string_view name, Field& field) {
    if constexpr (std::is_same_v<Field, int>) {
      if (name == "units") field = 11;
      if (name == "window") field = 53;
    }
  };
  std::visit([&](auto& own) { own.fields(shrink); }, method);
  return method;
}

inline bool takes(const MethodOptions& method, const Options& options) {
  try {
    const Model model(method, options);
    return true;
  } catch (const std::invalid_argument&) {
    return false;
  }
}

// Each method three times: plain, one-sided and pooled, and with every input that it takes.
// Then AutoResCP with teams.
inline std::vector<Configuration> small_configurations() {
  std::vector<Configuration> configurations;
  for (const MethodOptions& full_size : default_methods()) {
    const MethodOptions method = shrunk(full_size);
    Options rich{.levels = {0.9, 0.5}, .horizons = {3, 1}, .lower_limit = 8, .max_delay = 4};
    if (takes(method, {.seasons = {6}})) rich.seasons = {6};
    if (takes(method, {.n_features = 2})) rich.n_features = 2;
    const Options pooled{
        .horizons = {2, 3}, .side = Side::upper, .max_delay = 3, .pool = 2, .tick = 0.05};
    for (const Options& options : {Options{}, pooled, rich}) {
      configurations.push_back({method, options});
    }
  }
  const Options in_teams{.horizons = {1, 2, 3, 4, 5, 6, 7}, .max_delay = 3, .seasons = {6}};
  configurations.push_back({shrunk(AutoResCP{}), in_teams});
  return configurations;
}

// Noisy cycles with a level shift, some missing actuals and some missing forecasts.
struct Sample {
  Sample(const Options& options, std::size_t steps, std::size_t series = 1)
      : row_size(series * options.horizons.size()), features(options.n_features) {
    std::minstd_rand generator(1);  // unlike the distributions, the same in every standard library
    const auto noise = [&] { return static_cast<double>(generator() % 2001) / 1000 - 1; };
    for (std::size_t i = 0; i < steps * series; ++i) {
      const std::size_t step = i / series;
      const double cycle = 10 + std::sin(static_cast<double>(step));
      const double shift = step > 100 ? 2 : 0;
      y.push_back(generator() % 10 == 0 ? missing : cycle + shift + noise() + noise());
      for (std::size_t horizon = 0; horizon < options.horizons.size(); ++horizon) {
        values.push_back(generator() % 30 == 0 ? missing : cycle + noise() / 4);
        for (std::size_t feature = 0; feature < features; ++feature) x.push_back(noise());
      }
    }
  }

  [[nodiscard]] Forecasts all() const { return {values, x}; }
  [[nodiscard]] Forecasts row(std::size_t step) const {
    return {std::span(values).subspan(step * row_size, row_size),
            std::span(x).subspan(step * row_size * features, row_size * features)};
  }

  std::size_t row_size;
  std::size_t features;
  std::vector<double> y;
  std::vector<double> values;
  std::vector<double> x;
};

struct Output {
  Output(const Options& options, const Forecasts& forecasts)
      : lower(forecasts.values.size() * options.levels.size(), missing), upper(lower) {}
  Bounds bounds() { return {lower, upper}; }

  std::vector<double> lower;
  std::vector<double> upper;
};

// One tick of a live service. Every other missing actual arrives, as late as it may.
inline void tick(Model& model, const Sample& sample, std::size_t step, Output& output) {
  model.predict(sample.row(step), output.bounds());
  model.update(sample.y[step]);
  const std::size_t delay = model.options().max_delay;
  if (delay > 0 && step >= delay && step % 2 == 0 && std::isnan(sample.y[step + 1 - delay])) {
    model.backfill(model.time() - model.options().max_delay, 10.5);
  }
}

// Checkpoints of new and of warm models and of panels, all with forecasts pending but the first.
// Some are rescaled.
inline std::vector<std::string> small_checkpoints() {
  constexpr std::size_t steps = 150;
  std::vector<std::string> checkpoints;
  for (const auto& [method, options] : small_configurations()) {
    Model model(method, options);
    checkpoints.push_back(model.to_bytes());

    Panel panel(model, {std::int64_t{7}, "north"}, 1);
    const Sample pair(options, steps, 2);
    panel.fit(steps, pair.y, pair.all());
    checkpoints.push_back(panel.to_bytes());
    if (std::holds_alternative<AutoResCP>(method)) {
      Panel fleet(model, {std::int64_t{7}, "north"}, 1, Share::yes);
      fleet.fit(steps, pair.y, pair.all());
      checkpoints.push_back(fleet.to_bytes());
    }

    const Sample sample(options, steps);
    Output output(options, sample.row(0));
    for (std::size_t step = 0; step < steps; ++step) tick(model, sample, step, output);
    if (options.tick) model.rescale(1.25);
    checkpoints.push_back(model.to_bytes());
  }
  return checkpoints;
}

}  // namespace rescp::tests
