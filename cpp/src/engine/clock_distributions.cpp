// What a clock does only when it is asked for distributions.
#include <algorithm>
#include <utility>

#include "engine/clock.hpp"

namespace rescp {

void Clock::issue_margins(std::int64_t time, const Cells& cells, std::size_t count) {
  if (!dependence_) dependence_ = std::make_unique<distribution::Dependence>(layout_.options.side);
  const Distributions& wanted = *cells.distributions;
  auto& margins = wanted.series != nullptr ? wanted.series->margins : margins_;
  margins.resize(layout_.horizons.size());
  for (distribution::Margin& margin : margins) margin.clear();
  for (std::size_t i = 0; i < count; ++i) {
    ledger_.write_margin(targets_[i], margins[targets_[i].horizon]);
    wanted.report(target_cells_[i], margins[targets_[i].horizon]);
  }
  if (margins.size() > 1) {
    journal_.teach(*dependence_, time_);
    dependence_->settle(oldest_open_step() - 1);
    std::vector<std::int64_t> steps;
    steps.reserve(margins.size());
    for (const Layout::Horizon& horizon : layout_.horizons)
      steps.push_back(time + horizon.lead - 1);
    dependence_->issue(time - 1, steps, margins);
  }
  for (std::size_t i = 0; unit_ && i < count; ++i) {
    report_rescaled_quantiles(*unit_, cells, target_cells_[i]);
    if (wanted.series == nullptr) continue;
    distribution::Margin& margin = margins[targets_[i].horizon];
    margin = unit_->outer(std::move(margin), cells.forecasts.values[target_cells_[i]]);
  }
  if (wanted.series != nullptr) wanted.series->copula = dependence_->copula(margins.size());
}

void Clock::describe_dependence(Archive& archive) {
  journal_.describe(archive);
  std::uint8_t has_dependence = dependence_ ? 1 : 0;
  if (archive.loading() || has_dependence != 0) archive("has_dependence", has_dependence);
  if (has_dependence == 0) return;
  if (!dependence_) dependence_ = std::make_unique<distribution::Dependence>(layout_.options.side);
  archive("dependence", *dependence_);
}

}  // namespace rescp
