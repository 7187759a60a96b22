// A shared panel's distributions. All its series have one copula, which a few of them teach in
// turn.
#include <algorithm>

#include "sharing/loan.hpp"
#include "sharing/shared_clock.hpp"

namespace rescp::sharing {

void SharedClock::begin_distributions(Distribution::Parts::Series* series) {
  fleet_.write_shapes(rule_);
  journal_.teach(dependence_, time_);
  for (std::size_t i = 0; series != nullptr && i < members_.size(); ++i) {
    series[i].margins.resize(layout_.horizons.size());
    series[i].copula = dependence_.copula(layout_.horizons.size());
  }
}

void SharedClock::write_margin(const Clock::Distributions& wanted, std::size_t cell,
                               double forecast, const Loan& loan, const Interval* intervals,
                               distribution::Margin& margin) const {
  if (loan.warm_level > 0) {
    margin.set(loan.sketch(), {forecast, intervals, loan.warm_level}, layout_);
  } else {
    margin.set_open(forecast, layout_);
  }
  wanted.report(cell, margin);
}

// The bounds stand in for a bias and a scale, which are not kept.
void SharedClock::note_scores(std::int64_t step, std::span<const double> y) {
  journal_.observe(layout_, step, [&](std::size_t series, const Layout::Horizon& horizon) {
    if (series >= members_.size()) return distribution::not_a_number;
    const Member& member = members_[series];
    const Short* held = &member.slots[slot(horizon, step)];
    const double origin = member.origins[in_ring(step - horizon.lead + 1)];
    const double forecast = origin + lengthened(held[0]);
    const auto [lower, upper] = interval(held, origin, layout_.level_order.front());
    const Side side = layout_.options.side;
    const double centre = side == Side::both ? (lower + upper) / 2 : forecast;
    const double reach = std::abs((side == Side::lower ? lower : upper) - centre);
    const bool has_scale = held[0] != no_short && reach > 0 && std::isfinite(reach);
    return has_scale ? (y[series] - centre) / reach : distribution::not_a_number;
  });
}

}  // namespace rescp::sharing
