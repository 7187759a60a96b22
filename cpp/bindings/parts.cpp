// The parts that researchers use alone. rescp.parts has checked the arrays' shapes.
#include <pybind11/numpy.h>

#include <span>
#include <string>
#include <vector>

#include "bindings.hpp"
#include "drivers/standalone.hpp"
#include "engine/settings.hpp"

namespace rescp::bindings {
namespace {

namespace py = pybind11;
using Doubles = py::array_t<double, py::array::c_style>;

std::span<const double> view(const Doubles& array) {
  return {array.data(), static_cast<std::size_t>(array.size())};
}

template <class T>
py::array_t<T> copy(const T* values, std::size_t count) {
  return py::array_t<T>(static_cast<py::ssize_t>(count), values);
}

template <class T>
py::array_t<T> copy(const std::vector<T>& values) {
  return copy(values.data(), values.size());
}

}  // namespace

void bind_parts(py::module_& module) {
  py::class_<Reservoir>(module, "Reservoir")
      .def(py::init([](int units, int inputs, double connectivity, double radius, double leak,
                       double input_scaling, double bias_scaling, std::uint32_t seed) {
        return allocated(Reservoir(
            {units, inputs, connectivity, radius, leak, input_scaling, bias_scaling, seed}));
      }))
      .def("run",
           [](Reservoir& self, const Doubles& inputs) {
             py::array_t<float> states({inputs.size() / self.inputs(), self.units()});
             run_reservoir(self, view(inputs), states.mutable_data());
             return states;
           })
      .def("reset", &Reservoir::reset)
      .def("state", [](const Reservoir& self) { return copy(self.state(), self.units()); })
      .def("bias", [](const Reservoir& self) { return copy(self.bias(), self.units()); })
      .def("recurrent_weights",
           [](const Reservoir& self) { return copy(self.recurrent_weights()); })
      .def("padded_input_weights", [](const Reservoir& self) {
        return copy(self.input_weights(), self.inputs() * self.padded_units());
      });

  py::class_<BiasCorrector>(module, "BiasCorrector")
      .def(py::init<double, double, int>())
      .def("update", &BiasCorrector::update, py::arg("error"), "Learn an error; NaN is skipped.")
      .def_property_readonly("bias", &BiasCorrector::bias, "The running mean of the errors.")
      .def_property_readonly("correction", &BiasCorrector::correction,
                             "What to add to a forecast: the bias, or 0 inside the dead zone.");

  module.def("similarity_weights", [](const Doubles& query, const Doubles& states,
                                      double temperature, const std::string& decay, double rate) {
    return copy(
        similarity_weights(view(query), view(states), temperature, parse_decay(decay), rate));
  });
  module.def("weighted_quantiles",
             [](const Doubles& values, const Doubles& weights, const Doubles& shares) {
               return copy(weighted_quantiles(view(values), view(weights), view(shares)));
             });
}

}  // namespace rescp::bindings
