// NumPy arrays in and out, without the costs of pybind11's general conversions.
#pragma once

#include <pybind11/numpy.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <type_traits>

#include "errors.hpp"

namespace rescp::bindings {

namespace py = pybind11;

// Lengths with the names of their axes.
class Shape {
 public:
  [[nodiscard]] Shape with(const char* axis, std::size_t length, bool present = true) const {
    Shape longer = *this;
    if (present) {
      longer.axes_[rank_] = axis;
      longer.lengths_[longer.rank_++] = static_cast<py::ssize_t>(length);
    }
    return longer;
  }
  // With a first axis more.
  [[nodiscard]] Shape after(const char* axis, std::size_t length) const {
    Shape longer = Shape().with(axis, length);
    for (std::size_t i = 0; i < rank_; ++i) longer = longer.with(axes_[i], lengths_[i]);
    return longer;
  }
  [[nodiscard]] std::span<const py::ssize_t> lengths() const { return {lengths_.data(), rank_}; }

  [[nodiscard]] std::string describe() const {
    if (rank_ == 0) return "a single number";
    std::string axes;
    for (std::size_t i = 0; i < rank_; ++i) axes += join(i > 0 ? ", " : "", axes_[i]);
    return join("shape ", text(lengths()), " with the axes (", axes, ")");
  }

  static std::string text(std::span<const py::ssize_t> lengths) {
    std::string items;
    for (const auto length : lengths) items += join(items.empty() ? "" : ", ", length);
    return join("(", items, lengths.size() == 1 ? ",)" : ")");
  }

 private:
  std::array<py::ssize_t, 4> lengths_{};
  std::array<const char*, 4> axes_{};
  std::size_t rank_ = 0;
};

// Contiguous and aligned.
template <class T>
using Ready = py::array_t<T, py::array::c_style | py::array::forcecast |
                                 int{py::detail::npy_api::NPY_ARRAY_ALIGNED_}>;

// Subclasses such as masked arrays mean more than their buffer.
template <class T>
bool is_ready(py::handle value) {
  const auto& numpy = py::detail::npy_api::get();
  return Py_TYPE(value.ptr()) == numpy.PyArray_Type_ &&
         py::array_t<T, py::array::c_style>::check_(value) &&
         py::detail::check_flags(value.ptr(), py::detail::npy_api::NPY_ARRAY_ALIGNED_);
}

// None, masked and pandas' missing values become NaN. `name` is for the error.
Ready<double> as_floats(py::handle value, const char* name);
Ready<std::int64_t> as_integers(py::handle value, const char* name);

// An argument as contiguous numbers. A null handle is an argument that was left out.
template <class T>
class Input {
 public:
  Input(py::handle value, const char* name) : name_(name) {
    if (!value) return;
    if (read_scalar(value.ptr())) {
      values_ = {&scalar_, 1};
      return;
    }
    if (is_ready<T>(value)) {
      owner_ = py::reinterpret_borrow<py::object>(value);
    } else if constexpr (std::is_integral_v<T>) {
      owner_ = as_integers(value, name);
    } else {
      owner_ = as_floats(value, name);
    }
    const auto array = py::reinterpret_borrow<py::array>(owner_);
    values_ = {static_cast<const T*>(array.data()), static_cast<std::size_t>(array.size())};
    lengths_ = {array.shape(), static_cast<std::size_t>(array.ndim())};
  }
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;
  ~Input() = default;

  [[nodiscard]] bool given() const { return owner_ || !values_.empty(); }
  [[nodiscard]] std::size_t rows() const { return lengths_.empty() ? 1 : lengths_[0]; }
  [[nodiscard]] std::span<const py::ssize_t> lengths() const { return lengths_; }

  [[nodiscard]] std::span<const T> shaped(const Shape& shape) const {
    if (!given()) refuse(name_, " is required; give ", shape.describe());
    if (!std::ranges::equal(lengths_, shape.lengths())) {
      refuse(name_, " has shape ", Shape::text(lengths_), "; give ", shape.describe());
    }
    return values_;
  }

 private:
  bool read_scalar(PyObject* value) {
    if constexpr (std::is_integral_v<T>) {
      int overflow = 0;
      if (PyLong_CheckExact(value) == 0) return false;
      scalar_ = PyLong_AsLongLongAndOverflow(value, &overflow);
      return overflow == 0;
    } else {
      if (PyFloat_Check(value) == 0) return false;
      scalar_ = PyFloat_AS_DOUBLE(value);
      return true;
    }
  }

  const char* name_;
  T scalar_{};
  py::object owner_;
  std::span<const T> values_;
  std::span<const py::ssize_t> lengths_;
};

// A result to be filled in: a Python float if it has no axes, and otherwise a new array.
class Output {
 public:
  explicit Output(const Shape& shape) {
    const auto lengths = shape.lengths();
    if (lengths.empty()) return;
    const auto& numpy = py::detail::npy_api::get();
    auto array = py::reinterpret_steal<py::array>(numpy.PyArray_NewFromDescr_(
        numpy.PyArray_Type_, py::dtype::of<double>().release().ptr(),
        static_cast<int>(lengths.size()), lengths.data(), nullptr, nullptr, 0, nullptr));
    if (!array) throw py::error_already_set();
    values_ = {static_cast<double*>(array.mutable_data()), static_cast<std::size_t>(array.size())};
    array_ = std::move(array);
  }
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output() = default;

  std::span<double> values() { return values_; }
  py::object result() { return array_ ? std::move(array_) : py::float_(scalar_); }

 private:
  double scalar_ = 0;
  std::span<double> values_{&scalar_, 1};
  py::object array_;
};

}  // namespace rescp::bindings
