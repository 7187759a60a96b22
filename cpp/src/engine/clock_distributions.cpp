// What a clock does only when it is asked for distributions.
#include <algorithm>

#include "engine/clock.hpp"

namespace rescp {

void Clock::issue_margins(std::int64_t time, const Cells& cells, std::size_t count) {
  if (!dependence_) dependence_ = std::make_unique<distribution::Dependence>(layout_.options.side);
  const Distributions& wanted = *cells.distributions;
  std::vector<distribution::Margin>& margins =
      wanted.margins != nullptr ? *wanted.margins : margins_;
  margins.resize(layout_.horizons.size());
  for (distribution::Margin& margin : margins) margin.clear();
  for (std::size_t i = 0; i < count; ++i) {
    distribution::Margin& margin = margins[targets_[i].horizon];
    ledger_.write_margin(targets_[i], margin);
    margin.quantiles(wanted.chances,
                     wanted.quantiles.data() + target_cells_[i] * wanted.chances.size());
  }
  if (margins.size() == 1) return;
  journal_.teach(*dependence_, time_);
  dependence_->settle(oldest_open_step() - 1);
  std::vector<std::int64_t> steps;
  steps.reserve(margins.size());
  for (const Layout::Horizon& horizon : layout_.horizons) steps.push_back(time + horizon.lead - 1);
  dependence_->issue(time - 1, steps, margins);
}

void Clock::report_open_quantiles(const Cells& cells, std::size_t cell) const {
  if (cells.distributions == nullptr) return;
  const Distributions& wanted = *cells.distributions;
  distribution::Margin margin;
  margin.set_open(cells.forecasts.values[cell], layout_);
  margin.quantiles(wanted.chances, wanted.quantiles.data() + cell * wanted.chances.size());
}

std::shared_ptr<const distribution::Copula> Clock::copula() {
  return dependence_->copula(layout_.horizons.size());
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
