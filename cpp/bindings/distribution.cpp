// Distributions, and the verbs of models and panels that give them.
#include <pybind11/stl.h>

#include <limits>
#include <vector>

#include "bindings.hpp"
#include "fast_method.hpp"
#include "some_series.hpp"
#include "verbs.hpp"

namespace rescp::bindings {
namespace {

using namespace py::literals;

// A distribution, with which of the model's axes its results have.
struct Shaped {
  Distribution distribution;
  bool has_series;
  bool has_horizons;

  [[nodiscard]] Shape shape(const Shape& before = {}) const {
    return before.with("series", distribution.series(), has_series)
        .with("horizon", distribution.horizons(), has_horizons);
  }
};

// One number, or a sequence of them, which adds a last axis to the result.
class Numbers {
 public:
  Numbers(py::handle given, const char* name) : input_(given, name), name_(name) {}
  [[nodiscard]] Shape after(const Shape& shape) const {
    return shape.with(name_, input_.rows(), !input_.lengths().empty());
  }
  [[nodiscard]] std::span<const double> values() const { return input_.shaped(after({})); }

 private:
  Input<double> input_;
  const char* name_;
};

struct PredictDistribution {
  static constexpr const char* name = "predict_distribution";
  static constexpr std::array parameters{"forecast", "x", "phase", "band"};
  static constexpr const char* doc =
      "predict_distribution($self, forecast, x=None, phase=None, band=None)\n--\n\n"
      "Issue the forecast exactly as `predict` does, and return its `Distribution`.";

  template <class Driver>
  static py::object call(const Handle<Driver>& self, const std::array<py::handle, 4>& arguments) {
    const ForecastInput input(arguments[0], arguments[1], arguments[2], arguments[3]);
    const Turn driver(self, Intent::write);
    const Forecasts forecasts =
        input.shaped(with_horizons({}, *driver, self.axes), driver->options());
    Distribution result(nullptr);
    tick<Driver>([&] { result = driver->predict_distribution(forecasts); });
    return py::cast(Shaped{std::move(result), is_panel<Driver>, self.axes.horizon});
  }
};

Shaped predict_distribution_some(const Handle<Panel>& self, const Ids& ids, py::handle forecast,
                                 py::handle x, py::handle phase, py::handle band) {
  const ForecastInput input(forecast, x, phase, band);
  const SomeSeries some(self, ids);
  const Forecasts forecasts = input.shaped(some.of_forecasts(), some.panel->options());
  const Working others_may_run;
  return {some.panel->predict_distribution(some.places, forecasts), true, self.axes.horizon};
}

struct Quantile {
  static constexpr const char* name = "quantile";
  static constexpr std::array parameters{"q"};
  static constexpr const char* doc =
      "quantile($self, q)\n--\n\n"
      "The value that the actual stays at or below with the chance `q`. Several add a last axis.";

  static py::object call(const Shaped& self, const std::array<py::handle, 1>& arguments) {
    const Numbers chances(arguments[0], "q");
    Output output(chances.after(self.shape()));
    self.distribution.quantile(chances.values(), output.values());
    return output.result();
  }
};

template <class Driver>
py::object run_quantiles(const Handle<Driver>& self, py::handle y, py::handle forecast,
                         py::handle quantiles, py::handle x, py::handle phase, py::handle band) {
  const Input<double> y_input(y, "y");
  const ForecastInput input(forecast, x, phase, band);
  const Numbers chances(quantiles, "quantiles");
  const Turn driver(self, Intent::run);
  const History history(y_input, input, *driver, self.axes);
  Output output(chances.after(history.shape));
  const std::span<const double> values = chances.values();
  history.play<Driver>([&](const Poll& poll, auto... arrays) {
    driver->run_quantiles(arrays..., values, output.values(), poll);
  });
  return output.result();
}

template <class Driver>
void add_verbs(const py::object& type) {
  FastMethod<Handle<Driver>, PredictDistribution>::attach(type);
  type.attr("_run_quantiles") =
      py::cpp_function(&run_quantiles<Driver>, py::name("_run_quantiles"), py::is_method(type));
  if constexpr (is_panel<Driver>) {
    type.attr("_predict_distribution_some") = py::cpp_function(
        &predict_distribution_some, py::name("_predict_distribution_some"), py::is_method(type));
  }
}

py::object cdf(const Shaped& self, py::handle value) {
  const Input<double> input(value, "value");
  const Shape own = self.shape();
  const auto lengths = input.lengths();
  const bool is_for_each = std::ranges::equal(
      lengths.first(std::min(lengths.size(), own.lengths().size())), own.lengths());
  if (is_for_each || lengths.size() > 1) {
    const bool has_more = lengths.size() > own.lengths().size();
    const Shape shape = own.with("value", has_more ? lengths.back() : 0, has_more);
    const std::span<const double> values = input.shaped(shape);
    Output output(shape);
    self.distribution.cdf(values, output.values());
    return output.result();
  }
  const Numbers thresholds(value, "value");
  const std::span<const double> shared = thresholds.values();
  Output output(thresholds.after(own));
  const std::span<double> cells = output.values();
  for (std::size_t i = 0; i < cells.size(); ++i) cells[i] = shared[i % shared.size()];
  self.distribution.cdf(cells, cells);
  return output.result();
}

py::object mean(const Shaped& self) {
  Output output(self.shape());
  self.distribution.mean(output.values());
  return output.result();
}

template <void (Distribution::*query)(std::span<const double>, const Bounds&) const>
py::tuple band(const Shaped& self, py::handle level) {
  const Numbers levels(level, "level");
  BoundsOutput output(levels.after(self.shape()));
  (self.distribution.*query)(levels.values(), output.bounds());
  return output.result();
}

py::object expected_shortfall(const Shaped& self, py::handle level, const std::string& side) {
  if (side != "lower" && side != "upper") {
    refuse("side='", side, "' has no expected shortfall; use 'lower' or 'upper'");
  }
  const Numbers levels(level, "level");
  Output output(levels.after(self.shape()));
  self.distribution.expected_shortfall(levels.values(), side == "lower" ? Side::lower : Side::upper,
                                       output.values());
  return output.result();
}

py::object sample(const Shaped& self, py::handle n, py::handle seed) {
  const std::int64_t count = Input<std::int64_t>(n, "n").shaped({})[0];
  const std::int64_t number = Input<std::int64_t>(seed, "seed").shaped({})[0];
  if (count < 0) refuse("n=", count, " is negative; give how many paths to draw");
  require_between("seed", static_cast<double>(number), 0,
                  std::numeric_limits<std::uint32_t>::max());
  Output output(self.shape(Shape().with("path", count)));
  {
    const Working others_may_run;
    self.distribution.sample(output.values(), static_cast<std::uint32_t>(number));
  }
  return output.result();
}

}  // namespace

void bind_distributions(py::module_& module) {
  py::class_<Shaped> type(
      module, "Distribution",
      "The distribution of the actuals that one `predict_distribution` forecast.\n\n"
      "It stays valid when the model moves on. Results have the model's axes of series and\n"
      "horizon, with the argument's axis last and paths first.");
  FastMethod<Shaped, Quantile>::attach(type);
  type.def("cdf", &cdf, "value"_a,
           "The chance that the actual is at or below `value`.\n\n"
           "Values in the model's shape, or in that with one more axis, go each to its own\n"
           "forecast. A number, or a sequence of another length, goes to all of them.")
      .def("mean", &mean, "The expected actual.")
      .def("interval", &band<&Distribution::interval>, "level"_a,
           "(lower, upper) at any level. At the model's own, they are those of `predict`.")
      .def("joint_interval", &band<&Distribution::joint_interval>, "level"_a,
           "(lower, upper) of a band that holds at all the horizons of a series at once.")
      .def("expected_shortfall", &expected_shortfall, "level"_a, "side"_a = "lower",
           "The mean actual in the share `1 - level` of the outcomes that are furthest to `side`.")
      .def("sample", &sample, "n"_a, "seed"_a = 0,
           "`n` paths, joint over the horizons. The same seed gives the same paths.")
      .def("__repr__",
           [](const Shaped& self) {
             return join("<Distribution of ", self.shape().describe(), ">");
           })
      .def(py::pickle(
          [](const Shaped& self) {
            return py::make_tuple(py::bytes(self.distribution.to_bytes()), self.has_series,
                                  self.has_horizons);
          },
          [](const py::tuple& saved) {
            return Shaped{Distribution::from_bytes(saved[0].cast<std::string>()),
                          saved[1].cast<bool>(), saved[2].cast<bool>()};
          }));
  add_verbs<Model>(module.attr("Model"));
  add_verbs<Panel>(module.attr("Panel"));
}

}  // namespace rescp::bindings
