// Turns whatever users pass as numbers into the arrays that the core reads.
#include <cmath>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "arrays.hpp"
#include "bindings.hpp"
#include "gil.hpp"

namespace rescp::bindings {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

std::vector<py::ssize_t> shape_of(const py::array& array) {
  return {array.shape(), array.shape() + array.ndim()};
}

// None and pandas' NA are missing. Text is no number, even where `float` could read it.
std::optional<double> read_object(py::handle item) {
  if (item.is_none() || std::string_view(Py_TYPE(item.ptr())->tp_name).ends_with("NAType")) {
    return not_a_number;
  }
  if (py::isinstance<py::str>(item) || py::isinstance<py::bytes>(item)) return std::nullopt;
  const double number = PyFloat_AsDouble(item.ptr());
  if (PyErr_Occurred() == nullptr) return number;
  PyErr_Clear();
  return std::nullopt;
}

std::optional<Ready<double>> read_array(py::handle value) {
  const py::array array = py::array::ensure(value);
  if (!array) return std::nullopt;
  const char kind = array.dtype().kind();
  if (std::string_view("biuf").find(kind) != std::string_view::npos) return Ready<double>(array);
  if (kind != 'O') return std::nullopt;
  Ready<double> floats(shape_of(array));
  double* out = floats.mutable_data();
  for (const py::handle item : array.attr("flat")) {
    const auto number = read_object(item);
    if (!number) return std::nullopt;
    *out++ = *number;
  }
  return floats;
}

}  // namespace

Ready<double> as_floats(py::handle value, const char* name) {
  if (is_ready<double>(value)) return py::reinterpret_borrow<Ready<double>>(value);
  auto floats = parked_at_exit([&] { return read_array(value); });  // NumPy may release the GIL
  if (!floats) {
    const py::object shown = py::module_::import("reprlib").attr("repr")(value);
    refuse(name, "=", py::str(" ").attr("join")(shown.attr("split")()).cast<std::string>(),
           " is not a number or a regular array of them; convert it first");
  }
  if (!py::isinstance<py::array>(value) || !py::hasattr(value, "filled")) return *floats;
  const py::module_ numpy = py::module_::import("numpy");
  return numpy.attr("where")(numpy.attr("ma").attr("getmaskarray")(value), not_a_number, *floats);
}

Ready<std::int64_t> as_integers(py::handle value, const char* name) {
  const Ready<double> floats = as_floats(value, name);
  Ready<std::int64_t> integers(shape_of(floats));
  for (py::ssize_t i = 0; i < floats.size(); ++i) {
    const double number = floats.data()[i];
    if (number != std::rint(number) || std::abs(number) > 0x1p53) {
      refuse(name, " holds ", number, "; give whole numbers within 2**53");
    }
    integers.mutable_data()[i] = static_cast<std::int64_t>(number);
  }
  return integers;
}

void bind_numbers(py::module_& module) {
  module.def("as_floats", &as_floats,
             "Contiguous float64, with None, masked and pandas' missing values as NaN.");
  module.def("as_integers", &as_integers);
}

}  // namespace rescp::bindings
