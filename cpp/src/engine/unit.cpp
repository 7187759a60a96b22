#include "engine/unit.hpp"

#include <string>
#include <vector>

#include "engine/layout.hpp"

namespace rescp {
namespace {

// Values this close, as a share of their size, differ only by the roundings of a change of unit.
constexpr double same_value = 0x1p-50;

}  // namespace

void check_rescaling(double factor, std::optional<double> tick) {
  if (!(factor >= 1 / limits::rescaling && factor <= limits::rescaling)) {
    refuse("factor=", factor, " is out of range; give the new values over the old, from ",
           1 / limits::rescaling, " to ", limits::rescaling, ", such as 1 / 7 for a 7:1 split");
  }
  if (tick) require_positive("tick", *tick, limits::magnitude);
}

Unit::Unit(const Options& options, double newest_actual)
    : limits_{options.lower_limit, options.upper_limit},
      tick_(options.tick.value_or(0)),
      newest_{newest_actual, newest_actual} {
  derive();
}

Unit Unit::rescaled(double factor, std::optional<double> tick) const {
  check_rescaling(factor, tick);
  Unit next = *this;
  next.factor_ *= factor;
  next.newest_.outer *= factor;
  next.tick_ = tick.value_or(tick_);
  next.derive();
  return next;
}

void Unit::derive() {
  if (!(factor_ >= 1 / limits::rescaling && factor_ <= limits::rescaling)) {
    refuse("the factors so far multiply to ", factor_, ", which is not within ",
           1 / limits::rescaling, " and ", limits::rescaling, "; fit a new model in the new unit");
  }
  require_between("tick", tick_, 0, limits::magnitude);
  grid_ = Grid(tick_);
  open_ = limits_on_grid({limits_.lower * factor_, limits_.upper * factor_}, tick_);
  // The layout will need the same of the inner values, and must not be left half changed.
  static_cast<void>(limits_on_grid(limits_, tick_ / factor_));
}

double Unit::inner(double value) const {
  // A value that is stuck across the rescaling is still a repeat.
  const bool repeats = std::abs(value - newest_.outer) <= same_value * std::abs(newest_.outer);
  return repeats ? newest_.inner : inner_size(value);
}

double Unit::unrounded(double bound, double outwards, double forecast) const {
  if (bound == 0 || !std::isfinite(bound)) return bound;
  if (bound == inner(forecast)) return forecast;
  if (bound == newest_.inner) return newest_.outer;
  // Two outer values can have one inner value. The bound must hold both.
  const double product = bound * factor_;
  const double further = std::nextafter(product, outwards * HUGE_VAL);
  return further / factor_ == bound ? further : product;
}

double Unit::outer(double bound, double outwards, double forecast) const {
  const double value = unrounded(bound, outwards, forecast);
  return std::clamp(grid_ ? grid_.nearest(value) : value, open_.lower, open_.upper);
}

// A margin's records say all that it is, so they are converted as a checkpoint's would be.
distribution::Margin Unit::outer(distribution::Margin margin, double forecast) const {
  if (!margin.is_issued()) return margin;
  std::string stored;
  RecordWriter stored_records(stored);
  Archive save = Archive::save(stored_records);
  margin.describe(save);

  std::vector<double> scores;
  std::vector<double> values;
  Interval range{};
  Archive read = Archive::load(GroupReader(stored));
  read.any_numbers("scores", scores);
  read.any_numbers("values", values);
  read("range", range);
  double below = -HUGE_VAL;
  for (std::size_t i = 0; i < values.size(); ++i) {
    below = values[i] = std::max(below, unrounded(values[i], scores[i] < 0 ? -1 : 1, forecast));
  }
  range = outer(range, forecast);
  double tick = tick_;
  Interval open = open_;

  std::string converted;
  RecordWriter converted_records(converted);
  Archive write = Archive::save(converted_records);
  write.any_numbers("scores", scores);
  write.any_numbers("values", values);
  write("forecast", forecast);
  write("tick", tick);
  write("open", open);
  write("range", range);
  Archive load = Archive::load(GroupReader(converted));
  margin.describe(load);
  return margin;
}

void Unit::describe(Archive& archive) {
  archive("factor", factor_);
  archive("tick", tick_);
  archive("newest_inner", newest_.inner);
  archive("newest_outer", newest_.outer);
  if (!archive.loading()) return;
  archive.require([&] { return std::isfinite(newest_.outer) && std::isfinite(newest_.inner); });
  try {
    derive();
  } catch (const std::invalid_argument& reason) {
    corrupt("its unit is not valid (", reason.what(), ")");
  }
}

}  // namespace rescp
