#include "engine/layout.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "errors.hpp"
#include "rescp/limits.hpp"

namespace rescp {
namespace {

template <class T>
void require_distinct(std::string_view name, std::vector<T> values, std::size_t least,
                      std::size_t most) {
  if (values.size() < least || values.size() > most) {
    refuse(name, " has ", values.size(), " values; give from ", least, " to ", most);
  }
  std::sort(values.begin(), values.end());
  const auto twice = std::adjacent_find(values.begin(), values.end());
  if (twice != values.end()) refuse(name, " ", *twice, " is given twice; give each once");
}

template <class T>
std::vector<std::size_t> ascending_order(const std::vector<T>& values) {
  std::vector<std::size_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](auto a, auto b) { return values[a] < values[b]; });
  return order;
}

void check(const Options& options) {
  for (const double level : options.levels) {
    if (level > 0 && level < 1) continue;
    refuse("level=", level, " is outside (0, 1); give coverage as a fraction, such as ",
           level > 1 && level < 100 ? level / 100 : 0.9);
  }
  require_distinct("level", options.levels, 1, limits::levels);
  require_distinct("horizon", options.horizons, 1, limits::horizons);
  require_distinct("season", options.seasons, 0, limits::seasons);
  for (const int lead : options.horizons) require_between("horizon", lead, 1, limits::lead);
  for (const int period : options.seasons) require_between("season", period, 1, limits::period);
  require_between("max_delay", options.max_delay, 0, limits::max_delay);
  require_between("pool", options.pool.value_or(1), 1, limits::lead);
  require_between("n_features", options.n_features, 0, limits::features);
  if (options.tick) require_positive("tick", *options.tick, limits::magnitude);
  const bool ordered = options.lower_limit < options.upper_limit;
  if (!ordered) {
    refuse("bounds=(", options.lower_limit, ", ", options.upper_limit,
           ") hold no interval; put the lower limit first and below the upper");
  }
}

}  // namespace

Interval limits_on_grid(Interval limits, double tick) {
  const Grid grid(tick);
  if (!grid) return limits;
  const Interval moved{grid.at_least(limits.lower), grid.at_most(limits.upper)};
  if (moved.lower > moved.upper) {
    refuse("bounds=(", limits.lower, ", ", limits.upper, ") hold no multiple of tick=", tick,
           "; widen them, or use a smaller tick");
  }
  return moved;
}

void Layout::set_tick(std::optional<double> tick) {
  open = limits_on_grid({options.lower_limit, options.upper_limit}, tick.value_or(0));
  options.tick = tick;
  grid = Grid(tick.value_or(0));
}

Layout::Layout(Options checked) : options(std::move(checked)) {
  check(options);
  level_order = ascending_order(options.levels);
  set_tick(options.tick);

  const int shortest = *std::min_element(options.horizons.begin(), options.horizons.end());
  const auto pool_of = [&](int lead) { return (lead - shortest) / options.pool.value_or(1); };
  for (const std::size_t column : ascending_order(options.horizons)) {
    const int lead = options.horizons[column];
    if (learner_leads.empty() || pool_of(learner_leads.back()) != pool_of(lead)) {
      learner_leads.emplace_back();
    }
    learner_leads.back() = lead;
    // The spare keeps the forecast before, for `explain`, when a new one is withdrawn.
    const std::size_t own_slots = lead + options.max_delay + 1;
    horizons.push_back({column, lead, learners() - 1, slots, own_slots});
    slots += own_slots;
  }
  pooled = learners() < horizons.size();
  pending_ticks = horizons.back().slots;
  if (horizons.size() > 1) learning_lag = longest_lead() - shortest + options.max_delay;
}

const Layout::Horizon* Layout::find(int lead) const {
  const auto found = std::partition_point(horizons.begin(), horizons.end(),
                                          [&](const Horizon& one) { return one.lead < lead; });
  return found != horizons.end() && found->lead == lead ? &*found : nullptr;
}

void Layout::refuse_seasons(std::string_view method) const {
  if (options.seasons.empty()) return;
  refuse(method, " takes no season (got ", options.seasons[0], "); use AutoResCP or ResCQR");
}

void Layout::refuse_covariates(std::string_view method) const {
  if (covariates() == 0) return;
  refuse(method, " takes no covariates (got n_features=", covariates(),
         "); use AutoResCP, ResCQR or ResCP");
}

void Layout::require_window(int window, std::int64_t needed) const {
  require_between("window", window, 1, limits::window);
  if (window >= needed) return;
  refuse("window=", window, " can never resolve level=", highest_level(), ", which needs ", needed,
         " errors; use a longer window or a lower level");
}

}  // namespace rescp
