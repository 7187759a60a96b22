// What rescp.tables needs of the core.
#include <pybind11/numpy.h>

#include <cstdint>
#include <span>

#include "bindings.hpp"
#include "drivers/replay.hpp"
#include "handle.hpp"

namespace rescp::bindings {
namespace {

template <class T>
using Array = py::array_t<T, py::array::c_style>;

template <class T>
std::span<const T> view(const Array<T>& array) {
  return {array.data(), static_cast<std::size_t>(array.size())};
}

Array<double> replay_rows(const Handle<Model>& self, const Array<double>& y,
                          const Array<std::int64_t>& batch, const Array<std::int64_t>& tick,
                          const Array<std::int64_t>& column, const Array<bool>& borrowed,
                          const Array<double>& forecast, const Array<double>& x,
                          const Array<std::int64_t>& phase) {
  const Turn model(self, Intent::write);
  const auto levels = static_cast<py::ssize_t>(model->options().levels.size());
  Array<double> bounds({py::ssize_t{2}, forecast.size(), levels});
  const std::span both(bounds.mutable_data(), static_cast<std::size_t>(bounds.size()));
  {
    const Working others_may_run;
    replay(*model, view(y), {view(batch), view(tick), view(column), view(borrowed)},
           {view(forecast), view(x), view(phase)},
           {both.first(both.size() / 2), both.last(both.size() / 2)});
  }
  return bounds;
}

}  // namespace

void bind_tables(py::module_& module) { module.def("replay", &replay_rows); }

}  // namespace rescp::bindings
