#include "sharing/features.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "kernels/kernels.hpp"
#include "parts/harmonics.hpp"
#include "parts/tuning.hpp"
#include "sharing/tuning.hpp"

namespace rescp::sharing {
namespace {

constexpr std::size_t most_logarithms = 2 * tile;

double shrunk(double count, double half) { return count / (count + half); }

// What the features are made from.
struct View {
  View(const Traits& traits, const Query& query)
      : own(traits),
        query(query),
        phase(traits.at(query.phase)),
        growth(sharing::growth(query.lead)) {
    // The unit moves from what the actuals suggest to the series' own errors, as those come.
    const double changes = own.changes.size.slow;
    const double seasonal = own.seasonal_changes.size.slow;
    const bool has_guess = own.changes.count.value() >= tuning::least_changes;
    const double guess = !has_guess ? 0
                         : seasonal > 0 && seasonal < changes &&
                                 own.seasonal_changes.count.value() >= tuning::least_changes
                             ? seasonal
                             : changes;
    record = shrunk(own.errors.count.value(), tuning::record_steps);
    usual = has_guess ? guess + record * (own.error_sizes.size.slow - guess) : 0;
    if (changes == 0) usual = 0;
    // An error that stays put, and dwarfs its own noise, is taken as part of the forecast.
    const double noise = tuning::offset_significance * own.offset_noise;
    if (own.errors.count.value() >= tuning::offset_after && std::abs(own.offset) > noise) {
      const double share = 1 - (noise / own.offset) * (noise / own.offset);
      offset = share * own.offset;
      usual += share * (own.offset_noise / growth - usual);
      kept = 1 - share;
    }
    has_band = query.band > 0;
    unit = usual;
    // Errors mostly grow with the level.
    if (usual > 0 && own.count.value() > 0) {
      const double level = own.errors.count.value() > 0 ? own.forecast_size : own.size;
      unit *=
          std::pow((std::abs(query.forecast) + usual) / (level + usual), tuning::level_exponent);
    }
    if (has_band) {
      band_record = shrunk(own.band_count.value(), tuning::record_steps);
      const double in_bands = tuning::first_error_in_bands +
                              band_record * (own.error_in_bands - tuning::first_error_in_bands);
      const double band = query.band / growth;
      const double by_band =
          tuning::first_error_in_bands * band *
          std::pow(in_bands / tuning::first_error_in_bands, tuning::band_record_exponent);
      const double by_level = tuning::band_level * std::abs(query.forecast) +
                              tuning::band_floor * (own.band > 0 ? own.band : band);
      unit = by_band * std::pow(by_level / by_band, 1 - tuning::band_share);
      if (own.band > 0) usual = tuning::first_error_in_bands * own.band;
    }
    per_unit = unit > 0 ? 1 / unit : 0;
  }

  // An amount over the unit, as a ratio that is 1 at 1 and never near 0. 1 if it is not `known`.
  [[nodiscard]] double over_unit(double amount, bool known = true) const {
    if (!known || per_unit == 0) return 1;
    return (std::min(std::abs(amount) * per_unit, tuning::ratio_limit) + tuning::ratio_floor) *
           (1 / (1 + tuning::ratio_floor));
  }
  [[nodiscard]] double ratio(double amount, double to) const {
    const double floor = tuning::ratio_floor * unit;
    if (!(floor > 0)) return 1;
    return std::clamp((std::abs(amount) + floor) / (std::abs(to) + floor), 1 / tuning::ratio_limit,
                      tuning::ratio_limit);
  }
  // A size of past errors, without the offset.
  [[nodiscard]] double error_size(double size) const { return kept * size + (1 - kept) * usual; }
  // An amount in the unit of this lead's errors.
  [[nodiscard]] double in_units(double amount) const {
    return clip(amount * per_unit / growth, 1e6);
  }

  const Traits& own;
  const Query& query;
  const Traits::Phase& phase;
  double growth;
  double offset = 0;
  double kept = 1;    // the share of the errors that the offset leaves
  double record = 0;  // how far the series' own errors are trusted
  double band_record = 0;
  bool has_band = false;
  double usual = 0;  // these two at lead 1
  double unit = 0;
  double per_unit = 0;
};

// `add_log` takes ratios, and one kernel call then takes all their logarithms. A weight is a factor
// on that logarithm.
void list_logarithms(const View& now, auto& add_log) {
  const Traits& own = now.own;
  const double forecast = now.query.forecast;
  const bool has_actual = own.count.value() > 0;
  const bool has_changes = own.changes.count.value() > 0;
  const bool has_cycle = own.seasonal_changes.count.value() > 0;
  const double log_lead = std::log(now.growth) / tuning::lead_exponent;
  const double reach = std::min(log_lead / 3, 1.5);
  const double nearness = tuning::close_leads / (now.query.lead + tuning::close_leads - 1);

  add_log("lead", now.query.lead, 1);
  add_log("lead^2", now.query.lead, reach - 1);
  add_log("lead*record", now.query.lead, now.record);
  add_log("length", 1 + std::min(own.count.value(), 200.0), 0.5);
  add_log("change.slow", now.over_unit(own.changes.size.slow, has_changes), 1);
  add_log("change.fast", now.over_unit(own.changes.size.fast, has_changes), 1);
  add_log("bend", now.over_unit(own.bends.size.slow, own.bends.count.value() > 0), 1);
  add_log("bend*reach", now.over_unit(own.bends.size.slow, own.bends.count.value() > 0), reach);
  add_log("seasonal_change.slow", now.over_unit(own.seasonal_changes.size.slow, has_cycle), 1);
  add_log("seasonal_change.slow*reach", now.over_unit(own.seasonal_changes.size.slow, has_cycle),
          reach);
  add_log("seasonal_change.fast", now.over_unit(own.seasonal_changes.size.fast, has_cycle), 1);
  add_log("phase.error_size", now.ratio(now.phase.error_size, own.error_sizes.size.slow),
          shrunk(now.phase.errors, tuning::phase_visits));
  add_log("error.medium", now.over_unit(now.error_size(own.error_sizes.size.medium)), now.record);
  add_log("error.fast", now.over_unit(now.error_size(own.error_sizes.size.fast)), now.record);
  add_log("error.fast*nearness", now.over_unit(now.error_size(own.error_sizes.size.fast)),
          now.record * nearness);
  add_log("error.mean", now.ratio(own.errors.mean.slow, own.error_sizes.size.slow), now.record);
  add_log("forecast_over_size", has_actual ? now.ratio(forecast, own.size) : 1, 1);
  add_log("forecast_over_forecasts", now.ratio(forecast, own.forecast_size), now.record);
  add_log("forecast", now.over_unit(forecast / 10), 1);
  add_log("forecast_from_phase",
          now.over_unit((forecast - now.phase.actual) / now.growth, now.phase.actuals > 0), 1);
  add_log("band", now.over_unit(now.query.band / now.growth, now.has_band), 1);
  add_log("band_over_usual", now.has_band ? now.ratio(now.query.band / now.growth, own.band) : 1,
          now.band_record);
  add_log("error.typical", now.over_unit(now.error_size(own.error_root * own.error_root)),
          now.record);
  add_log("change.typical", now.over_unit(own.change_root * own.change_root, has_changes), 1);
  add_log("forecast_from_level",
          now.over_unit((forecast - own.level.slow) / now.growth, has_actual), 1);
  add_log("forecast_away", std::max(now.ratio(forecast, own.size), now.ratio(own.size, forecast)),
          has_actual ? 1 : 0);
  add_log("zeros_in_a_row", 1 + own.zeros_in_a_row, 1);
}

void list_scale_features(const View& now, auto& add) {
  const Traits& own = now.own;
  const auto balance = [](const double mean, double size) { return size > 0 ? mean / size : 0; };
  const auto soft_sign = [&](double amount) {
    const double units = now.in_units(amount);
    return units / (std::abs(units) + 1);
  };
  add("intercept", 3);
  add("record", now.record);
  add("cold", 2 / (1 + own.count.value()));
  add("has_band", now.has_band ? 1 : 0);
  add("errors_log_lead", own.log_lead * now.record);
  add("tie_share", 2 * own.tie_share);
  add("error_balance.slow", now.record * balance(own.errors.mean.slow, own.errors.size.slow));
  add("error_balance.fast", now.record * balance(own.errors.mean.fast, own.errors.size.fast));
  add("change_balance.fast", balance(own.changes.mean.fast, own.changes.size.fast));
  add("change_balance.slow", balance(own.changes.mean.slow, own.changes.size.slow));
  std::array<double, 2> wave{};
  if (own.has_season())
    write_harmonics(now.query.phase, static_cast<int>(own.phases.size()), 1, wave.data());
  add("cos1", tuning::wave_gain * wave[0]);
  add("sin1", tuning::wave_gain * wave[1]);
  add("above_level", own.count.value() > 0 ? soft_sign(now.query.forecast - own.level.slow) : 0);
  for (std::size_t i = 0; i < own.standardisers.size(); ++i) {
    const double x =
        clip(own.standardisers[i].standardised(now.query.x[i]), tuning::bias_feature_limit);
    add({"x", i}, x);
    add({"x.size", i},
        std::isnan(now.query.x[i]) ? 0 : std::abs(x) - rescp::tuning::mean_normal_size);
  }
}

void list_bias_features(const View& now, auto& add) {
  const Traits& own = now.own;
  const double forecast = now.query.forecast;
  const double lead = now.query.lead;
  const double nearness = tuning::close_leads / (lead + tuning::close_leads - 1);
  const double cycles = lead / static_cast<double>(own.phases.size());
  const auto gap_to = [&](double value, bool known) {
    return known ? now.in_units(value - forecast - now.offset) : 0;
  };
  const bool has_actual = own.count.value() > 0;
  const bool has_phase = now.phase.actuals > 0;

  add("intercept", 1);
  add("nearness", nearness);
  add("error.last*nearness", now.in_units(own.newest_error - now.offset) * nearness);
  add("error.last", now.in_units(own.newest_error - now.offset));
  add("error.fast", now.in_units(own.errors.mean.fast * now.growth * now.kept) * now.record);
  add("error.medium", now.in_units(own.errors.mean.medium * now.growth * now.kept) * now.record);
  add("error.slow", now.in_units(own.errors.mean.slow * now.growth * now.kept) * now.record);
  add("phase.error", now.in_units(now.phase.error * now.growth * now.kept) *
                         shrunk(now.phase.errors, tuning::phase_visits));
  add("gap_to_last", gap_to(own.last, has_actual));
  add("gap_to_last*nearness", gap_to(own.last, has_actual) * nearness);
  add("gap_to_level.medium", gap_to(own.level.medium, has_actual));
  add("gap_to_level.slow", gap_to(own.level.slow, has_actual));
  add("gap_to_phase", gap_to(now.phase.actual, has_phase));
  add("gap_to_phase_mean", gap_to(now.phase.mean_actual, has_phase));
  add("seasonal_change.fast", now.in_units(own.seasonal_changes.mean.fast));
  add("seasonal_drift.slow", now.in_units(own.seasonal_changes.mean.slow * cycles));
  for (std::size_t i = 0; i < own.standardisers.size(); ++i) {
    add({"x", i}, own.standardisers[i].standardised(now.query.x[i]));
  }
}

struct FloatWriter {
  void operator()(Label /*label*/, double value) { *next++ = static_cast<float>(value); }
  float* next;
};

struct RatioWriter {
  void operator()(Label /*label*/, double ratio, double weight) {
    ratios[size] = static_cast<float>(ratio);
    weights[size++] = static_cast<float>(weight);
  }
  std::array<float, most_logarithms> ratios{};
  std::array<float, most_logarithms> weights{};
  std::size_t size = 0;
};

}  // namespace

Features::Features(std::size_t covariates) {
  const Traits traits(1, covariates);
  const std::vector<double> x(covariates);
  const Query query{0, 1, 0, 0, x.data()};
  const View blank(traits, query);
  const auto name_only = [&](Label label, double /*ratio*/, double /*weight*/) {
    scale_labels_(label, 0);
  };
  list_logarithms(blank, name_only);
  logarithms_ = scale_labels_.size();
  list_scale_features(blank, scale_labels_);
  list_bias_features(blank, bias_labels_);
  bias_offset_ = round_up(scale_labels_.size(), double_tile);
  size_ = bias_offset_ + round_up(bias_labels_.size(), double_tile);
}

Situation Features::write(const Traits& traits, const Query& query, float* values) const {
  const View now(traits, query);
  const double excess =
      traits.surprise_share * traits.surprise_share / (tuning::broken_share * tuning::broken_share);
  Situation situation{query.forecast + now.offset,
                      now.unit * now.growth,
                      1,
                      static_cast<float>(1 / (1 + excess * excess)),
                      query.lead,
                      traits.tie_share > tuning::tied_share ? Kind::tied : Kind::usual,
                      static_cast<std::uint8_t>(traits.has_floor_at_zero())};
  if (!(now.unit > 0)) {
    situation.kind = query.forecast != 0 ? Kind::new_series : Kind::new_at_zero;
    if (traits.changes.count.value() >= tuning::least_changes) {
      situation.kind = Kind::constant;
      situation.centre = traits.last;
    }
    situation.unit =
        now.growth * (situation.kind == Kind::new_series ? std::abs(query.forecast) : 1);
    return situation;
  }
  RatioWriter logs;
  list_logarithms(now, logs);
  kernels().logarithms(logs.ratios.data(), logarithms_);
  for (std::size_t i = 0; i < logarithms_; ++i) values[i] = logs.weights[i] * logs.ratios[i];
  FloatWriter scale{values + logarithms_};
  list_scale_features(now, scale);
  std::fill(scale.next, values + bias_offset_, 0.0F);
  FloatWriter bias{values + bias_offset_};
  list_bias_features(now, bias);
  std::fill(bias.next, values + size_, 0.0F);

  situation.over_usual = static_cast<float>(now.ratio(now.unit, now.usual));
  return situation;
}

}  // namespace rescp::sharing
