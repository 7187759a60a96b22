// Models and panels.
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include <optional>

#include "bindings.hpp"
#include "checkpoint/container.hpp"
#include "engine/settings.hpp"
#include "fast_method.hpp"
#include "some_series.hpp"
#include "verbs.hpp"

namespace rescp::bindings {
namespace {

using namespace py::literals;

// Calls `function` with the driver, in this thread's turn and without the GIL.
template <class Driver>
auto without_gil(const Handle<Driver>& self, const auto& function) {
  const Turn driver(self);
  const Working others_may_run;
  return function(*driver);
}

template <class Driver, auto getter>
auto property(const Handle<Driver>& self) {
  return ((*Turn(self)).*getter)();
}

// Every option by name. The level and the horizon are lists only where they have an axis.
py::dict options_of(Configuration configuration, Axes axes) {
  py::dict options;
  const auto add = [&]<class Field>(const char* name, const Field& field) {
    if constexpr (std::is_enum_v<Field>) {
      options[name] = name_of(field);
    } else {
      options[name] = field;
    }
  };
  configuration.options.fields(add);
  std::visit([&](auto& own) { own.fields(add); }, configuration.method);
  if (!axes.level) add("level", configuration.options.levels[0]);
  if (!axes.horizon) add("horizon", configuration.options.horizons[0]);
  return options;
}

Metadata note_axes(const Settings& settings) {
  Metadata metadata;
  for (const auto& [name, key] :
       {std::pair("level", Axes::level_key), {"horizon", Axes::horizon_key}}) {
    const auto given = settings.find(name);
    if (given == settings.end()) continue;
    const auto* list = std::get_if<std::vector<double>>(&given->second);
    if (list != nullptr && list->size() == 1) metadata[key] = "kept";
  }
  return metadata;
}

py::object by_series(std::int64_t count) { return py::int_(count); }
py::object by_series(const std::vector<std::int64_t>& counts) {
  return py::array_t<std::int64_t>(std::ssize(counts), counts.data());
}

template <class Driver>
py::dict stats(const Handle<Driver>& self) {
  const Turn driver(self);
  const std::vector<Stats> all = driver->stats();
  const Shape shape = with_levels(with_horizons({}, *driver, self.axes), *driver, self.axes);
  const auto column = [&]<class Value>(Value Stats::* member) {
    py::array_t<Value> values(std::vector(shape.lengths().begin(), shape.lengths().end()));
    std::ranges::transform(all, values.mutable_data(), [&](auto& one) { return one.*member; });
    return values.ndim() == 0 ? values.attr("item")() : py::object(values);
  };
  py::dict columns;
  Stats::members([&](const char* name, auto member) { columns[name] = column(member); });
  columns["missing"] = by_series(driver->missing());
  columns["steps_since_actual"] = by_series(driver->steps_since_actual());
  return columns;
}

// `memory` is writable, contiguous bytes.
template <class Driver>
std::size_t snapshot(const Handle<Driver>& self, const py::buffer& memory) {
  const py::buffer_info bytes = memory.request(true);
  const std::span room(static_cast<char*>(bytes.ptr), static_cast<std::size_t>(bytes.size));
  const Turn driver(self);
  std::size_t size = 0;
  tick<Driver>([&] { size = driver->snapshot(room); });
  return size;
}

template <class Driver>
py::class_<Handle<Driver>> bind_shared(py::module_& module, const char* name) {
  using Self = Handle<Driver>;
  py::class_<Self> type(module, name);
  FastMethod<Self, Predict>::attach(type);
  FastMethod<Self, Update>::attach(type);
  type.def(py::init<const Self&>())
      .def("backfill", &backfill<Driver>, "step"_a, "y"_a,
           "Give an actual that was NaN at `step`, at most `max_delay` steps late.")
      .def("_backtest", &backtest<Driver>)
      .def("_rescale",
           [](const Self& self, double factor, std::optional<double> tick) {
             Turn(self, Intent::write)->rescale(factor, tick);
           })
      .def("_snapshot", &snapshot<Driver>)
      .def(
          "snapshot_size",
          [](const Self& self) {
            return without_gil(self, [](Driver& driver) { return driver.snapshot_size(); });
          },
          "How many bytes are enough for this and every later `snapshot`, unless a series is "
          "added\n"
          "or distributions are asked for.")
      .def("_stats", &stats<Driver>)
      .def("_method_name", [](const Self& self) { return name_of(Turn(self)->method()); })
      .def("_settings",
           [](const Self& self) {
             const Turn driver(self);
             return options_of({driver->method(), driver->options()}, self.axes);
           })
      .def(
          "to_bytes",
          [](const Self& self) {
            return py::bytes(without_gil(self, [](Driver& driver) { return driver.to_bytes(); }));
          },
          "The whole model as a checkpoint, for `rescp.from_bytes`.")
      .def(
          "save",
          [](const Self& self, const std::filesystem::path& path) {
            without_gil(self, [&](Driver& driver) { driver.save(path); });
          },
          "path"_a, "Write a checkpoint for `rescp.load`, atomically and durably.")
      .def_property_readonly("time", &property<Driver, &Driver::time>, "How many updates so far.")
      .def_property_readonly(
          "warmup", &property<Driver, &Driver::warmup>,
          "How many errors a horizon needs before its bounds are finite at every level.")
      .def_property_readonly("nbytes", &property<Driver, &Driver::memory_bytes>,
                             "Memory held, apart from the shared reservoir matrix.");
  return type;
}

using Restored = std::variant<Handle<Model>, Handle<Panel>>;

Restored restore(std::string_view bytes) {
  if (checkpoint_kind(bytes) == CheckpointKind::model) return make_handle(Model::from_bytes(bytes));
  return make_handle(Panel::from_bytes(bytes));
}

void bind_model(py::module_& module) {
  using Self = Handle<Model>;
  bind_shared<Model>(module, "Model")
      .def(py::init([](std::string_view method, const Settings& settings) {
        const Configuration configuration = from_settings(method, settings);
        const Working others_may_run;
        return make_handle(Model(configuration.method, configuration.options, note_axes(settings)));
      }))
      .def("_copy", [](const Self& self) { return make_handle(Model(*Turn(self))); })
      .def("_explain", [](const Self& self, int horizon, std::size_t top) {
        const Explanation why = Turn(self)->explain(horizon, top);
        return py::make_tuple(why.steps, why.weights, why.effective_sample_size, why.bias,
                              why.scale);
      });
}

void bind_panel(py::module_& module) {
  using Self = Handle<Panel>;
  bind_shared<Panel>(module, "Panel")
      .def(py::init([](const Handle<Model>& model, const std::vector<SeriesId>& ids, int threads,
                       bool share) {
        return without_gil(model, [&](Model& one) {
          return make_handle(Panel(one, ids, threads, share ? Share::yes : Share::no));
        });
      }))
      .def("_add", [](const Self& self, const SeriesId& id) { Turn(self, Intent::write)->add(id); })
      .def("_add", &add_with_history)
      .def("_remove",
           [](const Self& self, const SeriesId& id) { Turn(self, Intent::write)->remove(id); })
      .def("_series",
           [](const Self& self, const SeriesId& id) {
             return Handle<Model>{Turn(self)->at(id), self.lock};
           })
      .def_property_readonly("share", &property<Panel, &Panel::shares>,
                             "Whether the series learn together.")
      .def("_predict_some", &predict_some)
      .def("_update_some", &update_some)
      .def("_backfill_some", &backfill_some)
      .def("_rescale_some",
           [](const Self& self, const Ids& ids, double factor, std::optional<double> tick) {
             const SomeSeries some(self, ids);
             some.panel->rescale(some.places, factor, tick);
           })
      .def("out_of_step", &property<Panel, &Panel::out_of_step>,
           "The ids of the series that get forecasts and actuals mostly for different steps.")
      .def("_ids", &property<Panel, &Panel::ids>)
      .def("__len__", &property<Panel, &Panel::size>);
}

}  // namespace

void bind_drivers(py::module_& module) {
  bind_model(module);
  bind_panel(module);
  const py::call_guard<Working> others_may_run;
  module.def("from_bytes", &restore, others_may_run);
  module.def(
      "load", [](const std::filesystem::path& path) { return restore(read_checkpoint(path)); },
      others_may_run);
  module.def("default_settings", [](std::string_view method) {
    const Configuration defaults = from_settings(method, {});
    return options_of(defaults, {defaults.options, {}});
  });
}

}  // namespace rescp::bindings
