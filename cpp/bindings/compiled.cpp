// The C API for compiled Python, which calls it with no interpreter. See python/rescp/_numba.py.
#include <cstdint>

#include "bindings.hpp"
#include "c_api/status.hpp"
#include "handle.hpp"
#include "rescp/model.hpp"

namespace rescp::bindings {
namespace {

// Each of these calls the C API in the thread's turn with a Python model. They need no GIL, and
// take no struct.
rescp_status in_turn(const Handle<Model>* self, const auto& call) {
  rescp_status status = RESCP_OK;
  const rescp_status turn = c_api::guarded([&] {
    const Turn model(*self, Intent::write);
    status = call(reinterpret_cast<rescp_model*>(&*model));
  });
  return turn != RESCP_OK ? turn : status;
}

rescp_status predict(const Handle<Model>* self, const double* values, std::size_t count,
                     const double* x, std::size_t x_count, const std::int64_t* phase,
                     std::size_t phase_count, double* lower, double* upper,
                     std::size_t bound_count) {
  const rescp_forecasts forecasts{values, count, x, x_count, phase, phase_count};
  const rescp_bounds bounds{lower, upper, bound_count};
  return in_turn(
      self, [&](rescp_model* model) { return rescp_model_predict(model, &forecasts, &bounds); });
}

rescp_status predict_one(const Handle<Model>* self, double forecast, double* lower, double* upper) {
  return in_turn(self, [&](rescp_model* model) {
    return rescp_model_predict_one(model, forecast, lower, upper);
  });
}

rescp_status update(const Handle<Model>* self, double y) {
  return in_turn(self, [&](rescp_model* model) { return rescp_model_update(model, y); });
}

rescp_status backfill(const Handle<Model>* self, std::int64_t step, double y) {
  return in_turn(self, [&](rescp_model* model) { return rescp_model_backfill(model, step, y); });
}

rescp_status rescale(const Handle<Model>* self, double factor, double tick) {
  return in_turn(self,
                 [&](rescp_model* model) { return rescp_model_rescale(model, factor, tick); });
}

std::int64_t clock_time(const Handle<Model>* self) { return Turn(*self)->time(); }

std::uintptr_t address(auto* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

}  // namespace

void bind_compiled(py::module_& module) {
  using namespace py::literals;
  module.def("compiled_functions", [] {
    return py::dict("predict"_a = address(predict), "predict_one"_a = address(predict_one),
                    "update"_a = address(update), "backfill"_a = address(backfill),
                    "rescale"_a = address(rescale), "time"_a = address(clock_time),
                    "last_error"_a = address(rescp_last_error));
  });
  module.def("handle_address", [](const Handle<Model>& self) { return address(&self); });
}

}  // namespace rescp::bindings
