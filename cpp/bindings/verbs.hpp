// The verbs that models and panels share, from Python arguments to the core and back.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <type_traits>
#include <vector>

#include "arrays.hpp"
#include "handle.hpp"
#include "rescp/panel.hpp"

namespace rescp::bindings {

template <class Driver>
inline constexpr bool is_panel = std::is_same_v<Driver, Panel>;

inline Shape with_series(const Shape& shape, const Model& /*model*/) { return shape; }
inline Shape with_series(const Shape& shape, const Panel& panel) {
  return shape.with("series", panel.size());
}

inline Shape with_horizons(const Shape& shape, const auto& driver, Axes axes) {
  return with_series(shape, driver).with("horizon", driver.options().horizons.size(), axes.horizon);
}

inline Shape with_levels(const Shape& shape, const auto& driver, Axes axes) {
  return shape.with("level", driver.options().levels.size(), axes.level);
}

struct ForecastInput {
  Input<double> values;
  Input<double> x;
  Input<std::int64_t> phase;
  Input<double> band;

  ForecastInput(py::handle forecast, py::handle covariates, py::handle places, py::handle own_band)
      : values(forecast, "forecast"),
        x(optional(covariates), "x"),
        phase(optional(places), "phase"),
        band(optional(own_band), "band") {}

  static py::handle optional(py::handle value) { return value.is_none() ? py::handle() : value; }

  [[nodiscard]] Forecasts shaped(const Shape& shape, const Options& options) const {
    Forecasts forecasts{values.shaped(shape)};
    if (options.n_features > 0) {
      forecasts.x = x.shaped(shape.with("feature", options.n_features));
    } else if (x.given()) {
      refuse("x was given, but the model takes no covariates; make it with n_features");
    }
    if (phase.given()) forecasts.phase = phase.shaped(shape);
    if (options.band) {
      forecasts.x = with_widths(forecasts, shape);
    } else if (band.given()) {
      refuse("band was given, but the model takes none; make it with band=True");
    }
    return forecasts;
  }

 private:
  // The core takes a band as its width, after each forecast's covariates.
  std::span<const double> with_widths(const Forecasts& forecasts, const Shape& shape) const {
    const std::size_t cells = forecasts.values.size();
    const std::span<const double> ends = band.shaped(shape.after("end", 2));
    for (std::size_t cell = 0; cell < cells; ++cell) {
      const std::size_t each = forecasts.x.size() / cells;
      const auto own = forecasts.x.subspan(cell * each, each);
      joined_.insert(joined_.end(), own.begin(), own.end());
      const double width = std::abs(ends[cells + cell] - ends[cell]);
      joined_.push_back(std::isinf(width) ? std::nan("") : width);
    }
    return joined_;
  }

  mutable std::vector<double> joined_;
};

inline py::tuple pair_of(py::object first, py::object second) {
  py::tuple pair(2);
  PyTuple_SET_ITEM(pair.ptr(), 0, first.release().ptr());
  PyTuple_SET_ITEM(pair.ptr(), 1, second.release().ptr());
  return pair;
}

struct BoundsOutput {
  Output lower;
  Output upper;

  explicit BoundsOutput(const Shape& shape) : lower(shape), upper(shape) {}
  Bounds bounds() { return {lower.values(), upper.values()}; }
  py::tuple result() { return pair_of(lower.result(), upper.result()); }
};

// A panel's tick is long enough to be worth releasing the GIL for; one model's is not.
template <class Driver>
void tick(const auto& work) {
  if constexpr (is_panel<Driver>) {
    const Working others_may_run;
    work();
  } else {
    work();
  }
}

inline double actuals(const Input<double>& y, const Model& /*model*/) { return y.shaped({})[0]; }
inline std::span<const double> actuals(const Input<double>& y, const Panel& panel) {
  return y.shaped(with_series({}, panel));
}

struct Predict {
  static constexpr const char* name = "predict";
  static constexpr std::array parameters{"forecast", "x", "phase", "band"};
  static constexpr const char* doc =
      "predict($self, forecast, x=None, phase=None, band=None)\n--\n\n"
      "Issue intervals for step `time + horizon - 1`, and return (lower, upper).\n\n"
      "A second call in the same tick replaces the first. A NaN forecast issues nothing.";

  template <class Driver>
  static py::object call(const Handle<Driver>& self, const std::array<py::handle, 4>& arguments) {
    if constexpr (!is_panel<Driver>) {
      if (is_one_number(self, arguments)) return predict_number(self, arguments[0]);
    }
    const ForecastInput input(arguments[0], arguments[1], arguments[2], arguments[3]);
    const Turn driver(self, Intent::write);
    const Shape shape = with_horizons({}, *driver, self.axes);
    const Forecasts forecasts = input.shaped(shape, driver->options());
    BoundsOutput output(with_levels(shape, *driver, self.axes));
    tick<Driver>([&] { driver->predict(forecasts, output.bounds()); });
    return output.result();
  }

 private:
  // The usual tick has no shapes to check, which would take a sixth of a simple method's time.
  static bool is_one_number(const Handle<Model>& self, const std::array<py::handle, 4>& arguments) {
    return PyFloat_Check(arguments[0].ptr()) != 0 && !arguments[1] && !arguments[2] &&
           !arguments[3] && !self.axes.horizon && !self.axes.level && !self.axes.covariate;
  }

  static py::object predict_number(const Handle<Model>& self, py::handle forecast) {
    const auto [lower, upper] =
        Turn(self, Intent::write)->predict(PyFloat_AS_DOUBLE(forecast.ptr()));
    return pair_of(py::float_(lower), py::float_(upper));
  }
};

struct Update {
  static constexpr const char* name = "update";
  static constexpr std::array parameters{"y"};
  static constexpr const char* doc =
      "update($self, y)\n--\n\n"
      "Give the actual of step `time`, NaN if it is missing, and advance the clock.";

  template <class Driver>
  static py::object call(const Handle<Driver>& self, const std::array<py::handle, 1>& arguments) {
    if constexpr (!is_panel<Driver>) {
      if (PyFloat_Check(arguments[0].ptr()) != 0) {
        Turn(self, Intent::write)->update(PyFloat_AS_DOUBLE(arguments[0].ptr()));
        return py::none();
      }
    }
    const Input<double> input(arguments[0], "y");
    const Turn driver(self, Intent::write);
    const auto y = actuals(input, *driver);
    tick<Driver>([&] { driver->update(y); });
    return py::none();
  }
};

template <class Driver>
void backfill(const Handle<Driver>& self, py::handle step, py::handle y) {
  const std::int64_t late_step = Input<std::int64_t>(step, "step").shaped({})[0];
  const Input<double> input(y, "y");
  const Turn driver(self, Intent::write);
  const auto values = actuals(input, *driver);
  tick<Driver>([&] { driver->backfill(late_step, values); });
}

// The arrays of a backtest.
struct History {
  History(const Input<double>& y_input, const ForecastInput& input, const auto& driver, Axes axes)
      : ticks(y_input.rows()),
        y(y_input.shaped(with_series(Shape().with("time", ticks), driver))),
        shape(with_horizons(Shape().with("time", input.values.rows()), driver, axes)),
        forecasts(input.shaped(shape, driver.options())) {}

  // Calls `verb(poll, arrays...)` without the GIL, with the arrays that the driver's `run` takes.
  template <class Driver>
  void play(const auto& verb) const {
    Working working;
    const Poll check_signals = [&] { working.check_signals(); };
    if constexpr (is_panel<Driver>) {
      verb(check_signals, ticks, y, forecasts);
    } else {
      verb(check_signals, y, forecasts);
    }
  }

  std::size_t ticks;
  std::span<const double> y;
  Shape shape;  // of the forecasts
  Forecasts forecasts;
};

// `run`, or with `refit`, `fit`.
template <class Driver>
py::object backtest(const Handle<Driver>& self, py::handle y, py::handle forecast, py::handle x,
                    py::handle phase, py::handle band, bool refit) {
  const Input<double> y_input(y, "y");
  const ForecastInput input(forecast, x, phase, band);
  const Turn driver(self, Intent::run);
  const History history(y_input, input, *driver, self.axes);
  BoundsOutput output(refit ? Shape() : with_levels(history.shape, *driver, self.axes));
  history.play<Driver>([&](const Poll& poll, auto... arrays) {
    if (refit) {
      driver->fit(arrays..., poll);
    } else {
      driver->run(arrays..., output.bounds(), poll);
    }
  });
  return refit ? py::none() : py::object(output.result());
}

// Adds a series to a panel, with a history in the shapes of one model's `run`.
inline void add_with_history(const Handle<Panel>& self, const SeriesId& id, py::handle y,
                             py::handle forecast, py::handle x, py::handle phase, py::handle band) {
  const Input<double> y_input(y, "y");
  const ForecastInput input(forecast, x, phase, band);
  const Turn panel(self, Intent::run);
  const Options& options = panel->options();
  const auto values = y_input.shaped(Shape().with("time", y_input.rows()));
  const Shape shape = Shape()
                          .with("time", input.values.rows())
                          .with("horizon", options.horizons.size(), self.axes.horizon);
  const Forecasts forecasts = input.shaped(shape, options);
  Working working;
  panel->add(id, values, forecasts, [&] { working.check_signals(); });
}

}  // namespace rescp::bindings
