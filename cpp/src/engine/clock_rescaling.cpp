// What a clock does only once it has been rescaled. See unit.hpp.
#include "engine/clock.hpp"

namespace rescp {

Unit Clock::rescaled_unit(double factor, std::optional<double> tick) const {
  return unit_.value_or(Unit(options_, ledger_.newest_actual())).rescaled(factor, tick);
}

void Clock::set_unit(const Unit& unit) {
  unit_ = unit;
  ledger_.set_tick(unit.inner_tick());
}

void Clock::describe_unit(Archive& archive) {
  // Ample for the records of a unit, which a clock has only once it is rescaled.
  constexpr std::size_t unit_bytes = 256;
  archive.allow_growth(unit_bytes);
  std::uint8_t is_rescaled = unit_ ? 1 : 0;
  if (archive.loading() || is_rescaled != 0) archive("is_rescaled", is_rescaled);
  if (is_rescaled == 0) return;
  Unit unit = unit_.value_or(Unit(options_, 0));
  archive("unit", unit);
  if (archive.loading()) set_unit(unit);
}

void Clock::hold_rescaled(const Unit& unit, Target& target) {
  target.forecast = ledger_.slot(target.slot).forecast = unit.inner(target.forecast);
  if (!options_.band) return;
  double& width = ledger_.band_width(target.slot);
  width = unit.inner_size(width);
}

double Clock::observe_rescaled(Unit& unit, std::int64_t step, double y) const {
  const double inner = layout_.meant(unit.inner(y));
  if (step > ledger_.newest_step()) unit.note_newest_actual({inner, y});
  return inner;
}

void Clock::report_rescaled(const Unit& unit, const Cells& cells, std::size_t cell) const {
  if (cells.bounds.lower.empty()) return;
  const double forecast = cells.forecasts.values[cell];
  for (std::size_t i = cell * layout_.levels(); i < (cell + 1) * layout_.levels(); ++i) {
    cells.bounds.lower[i] = unit.outer(cells.bounds.lower[i], -1, forecast);
    cells.bounds.upper[i] = unit.outer(cells.bounds.upper[i], 1, forecast);
  }
}

void Clock::report_rescaled_quantiles(const Unit& unit, const Cells& cells, std::size_t cell) {
  const std::span<const double> chances = cells.distributions->chances;
  for (std::size_t i = 0; i < chances.size(); ++i) {
    double& quantile = cells.distributions->quantiles[cell * chances.size() + i];
    quantile = unit.outer(quantile, chances[i] < 0.5 ? -1 : 1, cells.forecasts.values[cell]);
  }
}

}  // namespace rescp
