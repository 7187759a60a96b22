// A panel's verbs for only some of its series.
#pragma once

#include <cstddef>
#include <vector>

#include "verbs.hpp"

namespace rescp::bindings {

using Ids = std::vector<SeriesId>;

// A turn with a panel, in which the places of these ids cannot change.
struct SomeSeries {
  SomeSeries(const Handle<Panel>& self, const Ids& ids)
      : panel(self, Intent::write), axes(self.axes) {
    places.reserve(ids.size());
    for (const SeriesId& id : ids) places.push_back(panel->place(id));
  }

  [[nodiscard]] Shape of_actuals() const { return Shape().with("series", places.size()); }
  [[nodiscard]] Shape of_forecasts() const {
    return of_actuals().with("horizon", panel->options().horizons.size(), axes.horizon);
  }

  Turn<Panel> panel;
  Axes axes;
  std::vector<std::size_t> places;
};

inline py::tuple predict_some(const Handle<Panel>& self, const Ids& ids, py::handle forecast,
                              py::handle x, py::handle phase, py::handle band) {
  const ForecastInput input(forecast, x, phase, band);
  const SomeSeries some(self, ids);
  const Forecasts forecasts = input.shaped(some.of_forecasts(), some.panel->options());
  BoundsOutput output(with_levels(some.of_forecasts(), *some.panel, self.axes));
  tick<Panel>([&] { some.panel->predict(some.places, forecasts, output.bounds()); });
  return output.result();
}

inline void update_some(const Handle<Panel>& self, const Ids& ids, py::handle y) {
  const Input<double> input(y, "y");
  const SomeSeries some(self, ids);
  const auto values = input.shaped(some.of_actuals());
  tick<Panel>([&] { some.panel->update(some.places, values); });
}

inline void backfill_some(const Handle<Panel>& self, const Ids& ids, py::handle step,
                          py::handle y) {
  const std::int64_t late_step = Input<std::int64_t>(step, "step").shaped({})[0];
  const Input<double> input(y, "y");
  const SomeSeries some(self, ids);
  const auto values = input.shaped(some.of_actuals());
  tick<Panel>([&] { some.panel->backfill(some.places, late_step, values); });
}

}  // namespace rescp::bindings
