// Methods called by CPython directly: pybind11's dispatch would cost more than some whole ticks.
#pragma once

#include <pybind11/pybind11.h>

#include <algorithm>
#include <array>
#include <cstddef>

#include "errors.hpp"
#include "gil.hpp"

namespace rescp::bindings {

namespace py = pybind11;

// `Verb` has a `name`, a `doc`, its `parameters` (the first is required) and `call(self,
// arguments)`. An optional argument that is None or left out is a null handle.
template <class Self, class Verb>
class FastMethod {
 public:
  static void attach(py::handle type) {
    static PyMethodDef definition{
        Verb::name, reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(&entry)),
        METH_FASTCALL | METH_KEYWORDS, Verb::doc};
    type.attr(Verb::name) = py::reinterpret_steal<py::object>(
        PyDescr_NewMethod(reinterpret_cast<PyTypeObject*>(type.ptr()), &definition));
  }

 private:
  using Arguments = std::array<py::handle, Verb::parameters.size()>;

  static PyObject* entry(PyObject* self, PyObject* const* values, Py_ssize_t positional,
                         PyObject* keywords) {
    try {
      return parked_at_exit([&] {
        return Verb::call(unwrap(self), match(values, positional, keywords)).release().ptr();
      });
    } catch (...) {
      py::detail::try_translate_exceptions();
      return nullptr;
    }
  }

  static Self& unwrap(PyObject* self) {
    auto* instance = reinterpret_cast<py::detail::instance*>(self);
    if (!instance->simple_layout) return py::handle(self).cast<Self&>();
    if (!instance->simple_holder_constructed) throw py::type_error("__init__ has not been called");
    return *static_cast<Self*>(instance->simple_value_holder[0]);
  }

  static Arguments match(PyObject* const* values, std::size_t positional, PyObject* keywords) {
    Arguments arguments{};
    if (positional > arguments.size()) mismatch();
    for (std::size_t i = 0; i < positional; ++i) arguments[i] = values[i];
    for (Py_ssize_t i = 0; keywords != nullptr && i < PyTuple_GET_SIZE(keywords); ++i) {
      const auto is_named = [&](const char* name) {
        return PyUnicode_CompareWithASCIIString(PyTuple_GET_ITEM(keywords, i), name) == 0;
      };
      const std::size_t place =
          std::ranges::find_if(Verb::parameters, is_named) - Verb::parameters.begin();
      if (place == arguments.size() || place < positional) mismatch();
      arguments[place] = values[positional + i];
    }
    if (!arguments[0]) mismatch();
    for (std::size_t i = 1; i < arguments.size(); ++i) {
      if (arguments[i].is_none()) arguments[i] = {};
    }
    return arguments;
  }

  [[noreturn]] static void mismatch() {
    const std::string_view doc = Verb::doc;
    const std::size_t first = doc.find(", ") + 2;
    throw py::type_error(join("the arguments do not fit ", Verb::name, "(",
                              doc.substr(first, doc.find('\n') - first)));
  }
};

}  // namespace rescp::bindings
