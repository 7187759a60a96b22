// The verbs of models and panels that give distributions.
#include <algorithm>
#include <utility>

#include "distribution/parts.hpp"
#include "drivers/backtest.hpp"
#include "drivers/input.hpp"
#include "drivers/threads.hpp"
#include "rescp/panel.hpp"
#include "sharing/shared_clock.hpp"

namespace rescp {
namespace {

std::shared_ptr<Distribution::Parts> checked_parts(const MethodOptions& method,
                                                   const Options& options, std::size_t series,
                                                   const Forecasts& forecasts) {
  require_distributions(method);
  check_forecasts(options, forecasts, series * options.horizons.size());
  return std::make_shared<Distribution::Parts>(options, series);
}

// For a shared clock, `series` is 0.
void issue(auto& clock, const Forecasts& forecasts, Distribution::Parts& parts,
           std::size_t series) {
  const Clock::Distributions wanted{.series = &parts.series[series]};
  clock.issue({.forecasts = forecasts,
               .bounds = parts.bounds(),
               .first = series * parts.columns.size(),
               .distributions = &wanted});
}

Clock::Distributions checked_quantiles(const MethodOptions& method, const Forecasts& forecasts,
                                       std::span<const double> chances,
                                       std::span<double> quantiles) {
  require_distributions(method);
  distribution::check_chances("quantiles", chances);
  check_size("the result", quantiles.size(), forecasts.values.size() * chances.size());
  std::ranges::fill(quantiles, distribution::not_a_number);
  return {chances, quantiles};
}

}  // namespace

Distribution Model::predict_distribution(const Forecasts& forecasts) {
  auto parts = checked_parts(method(), options(), 1, forecasts);
  issue(*clock_, forecasts, *parts, 0);
  return Distribution(std::move(parts));
}

Distribution Model::predict_distribution(double forecast) {
  return predict_distribution(Forecasts{{&forecast, 1}});
}

void Model::run_quantiles(std::span<const double> y, const Forecasts& forecasts,
                          std::span<const double> chances, std::span<double> quantiles,
                          const Poll& poll) {
  require_own_clock();
  Backtest backtest(options(), 1, y.size(), y, forecasts);
  backtest.ask_for(checked_quantiles(method(), forecasts, chances, quantiles));
  play(backtest, {}, poll);
}

Distribution Panel::distribution_at(Places places, const Forecasts& forecasts) {
  auto parts = checked_parts(method_, options_, places.size(), forecasts);
  if (shared_) {
    issue(*shared_, forecasts, *parts, 0);
  } else {
    parallel_for(places.size(), n_threads_, model_bytes_,
                 [&](std::size_t i) { issue(clock(places[i]), forecasts, *parts, i); });
  }
  return Distribution(std::move(parts));
}

Distribution Panel::predict_distribution(const Forecasts& forecasts) {
  return distribution_at(all_, forecasts);
}

Distribution Panel::predict_distribution(Places places, const Forecasts& forecasts) {
  require_own_clocks();
  check_places(places);
  return distribution_at(places, forecasts);
}

void Panel::run_quantiles(std::size_t ticks, std::span<const double> y, const Forecasts& forecasts,
                          std::span<const double> chances, std::span<double> quantiles,
                          const Poll& poll) {
  Backtest backtest(options_, size(), ticks, y, forecasts);
  backtest.ask_for(checked_quantiles(method_, forecasts, chances, quantiles));
  play(backtest, {}, poll);
}

}  // namespace rescp
