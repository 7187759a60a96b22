#include "sharing/traits.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "parts/harmonics.hpp"
#include "sharing/tuning.hpp"

namespace rescp::sharing {
namespace {

// Counts a visit to a phase, and returns the rate at which its means take it.
double visit(std::uint16_t& visits) {
  if (visits < std::numeric_limits<std::uint16_t>::max()) ++visits;
  return std::max(tuning::phase_rate, 1.0 / visits);
}

}  // namespace

double growth(int lead) {
  static const auto first = [] {
    std::array<double, 512> powers{};
    for (std::size_t i = 0; i < powers.size(); ++i)
      powers[i] = std::pow(static_cast<double>(i), tuning::lead_exponent);
    return powers;
  }();
  return lead < std::ssize(first) ? first[lead] : std::pow(lead, tuning::lead_exponent);
}

double Moves::learn(double move, double slow_rate) {
  if (count.value() >= tuning::glitch_after && size.slow > 0) {
    move = clip(move, tuning::glitch_limit * std::max(size.slow, size.fast));
  }
  const Speeds rates{tuning::fast_rate, tuning::medium_rate, slow_rate};
  count.add();
  count.track(mean, move, rates);
  count.track(size, std::abs(move), rates);
  return last = move;
}

void Traits::learn_actual(double y, std::int64_t phase) {
  const bool is_first = count.value() == 0;
  count.add();
  count.track(zero_share, y == 0 ? 1 : 0, tuning::slow_rate);
  count.track(tie_share, y == 0 || (y == last && !is_first) ? 1 : 0, tuning::slow_rate);
  zeros_in_a_row = y == 0 ? zeros_in_a_row + 1 : 0;
  lowest = is_first ? y : std::min(lowest, y);
  double tamed = y;
  if (!is_first) {
    const double before = changes.last;
    const double change = changes.learn(y - last, tuning::slow_rate);
    if (change != y - last) tamed = level.fast + clip(y - level.fast, std::abs(change));
    changes.count.track(change_root, std::sqrt(std::abs(change)), tuning::root_rate);
    if (changes.count.value() > 1) bends.learn(change - before, tuning::slow_rate);
  }
  last = y;
  count.track(level, tamed, {tuning::fast_rate, tuning::medium_rate, tuning::slow_rate});
  count.track(size, std::abs(tamed), tuning::slow_rate);
  if (!has_season()) return;
  Phase& own = phases[place_in_cycle(phase, static_cast<int>(phases.size()))];
  if (own.actuals > 0) {
    const double change = seasonal_changes.learn(tamed - own.actual, tuning::slow_rate);
    track(own.change_size, std::abs(change), std::max(tuning::phase_rate, 1.0 / own.actuals));
  }
  track(own.mean_actual, tamed, visit(own.actuals));
  own.actual = tamed;
}

void Traits::learn_errors(double y, std::span<const Query> forecasts) {
  if (forecasts.empty()) return;
  struct {
    double error = 0, size = 0, lead = 0, forecast = 0, bands = 0, band = 0, in_bands = 0;
  } sum;
  for (const Query& one : forecasts) {
    const double per_growth = 1 / growth(one.lead);
    const double error = y - one.forecast;
    sum.error += error * per_growth;
    sum.size += std::abs(error) * per_growth;
    sum.lead += one.lead;
    sum.forecast += std::abs(one.forecast);
    if (!(one.band > 0)) continue;
    sum.bands += 1;
    sum.band += one.band * per_growth;
    sum.in_bands += std::min(std::abs(error) / one.band, tuning::error_in_bands_limit);
  }
  const double share = 1 / static_cast<double>(forecasts.size());
  const bool surprises = errors.count.value() > 0 &&
                         sum.size * share > tuning::surprise_ratio * error_sizes.size.medium;
  track(surprise_share, surprises ? 1 : 0, tuning::medium_rate);
  const double error = errors.learn(sum.error * share, tuning::slow_error_rate);
  const double error_size = error_sizes.learn(sum.size * share, tuning::slow_error_rate);
  errors.count.track(error_root, std::sqrt(error_size), tuning::root_rate);
  newest_error = y - forecasts.front().forecast;
  const double gap =
      std::abs(y - forecasts.back().forecast - offset) + std::abs(newest_error - offset);
  if (errors.count.value() > 1)
    track(offset_noise, gap / 2,
          std::max(tuning::offset_noise_rate, 1 / (errors.count.value() - 1)));
  errors.count.track(offset, newest_error, tuning::offset_rate);
  errors.count.track(log_lead, std::log(sum.lead * share), tuning::slow_error_rate);
  errors.count.track(forecast_size, sum.forecast * share, tuning::slow_error_rate);
  if (sum.bands > 0) {
    band_count.add();
    band_count.track(band, sum.band / sum.bands, tuning::slow_error_rate);
    band_count.track(error_in_bands, sum.in_bands / sum.bands, tuning::slow_rate);
  }
  if (!has_season()) return;
  Phase& own = phases[place_in_cycle(forecasts.front().phase, static_cast<int>(phases.size()))];
  const double rate = visit(own.errors);
  track(own.error, error, rate);
  track(own.error_size, error_size, rate);
}

void Traits::learn_covariates(const double* x) {
  for (std::size_t i = 0; i < standardisers.size(); ++i) standardisers[i].learn(x[i]);
}

const Traits::Phase& Traits::at(std::int64_t phase) const {
  return phases[has_season() ? place_in_cycle(phase, static_cast<int>(phases.size())) : 0];
}

}  // namespace rescp::sharing
