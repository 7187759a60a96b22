// Where the table driver writes what it gives beyond the bounds.
#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include <set>
#include <string>
#include <utility>

#include "bindings.hpp"
#include "distribution/parts.hpp"
#include "table_arrays.hpp"
#include "tables/distributions.hpp"

namespace rescp::bindings {
namespace {

using distribution::Total;

// The caller keeps the arrays alive.
tables::DistributionResults make_results(
    std::size_t rows, std::vector<double> chances, const std::optional<std::string>& total,
    const std::set<std::string>& followed, Array<double> quantiles, Array<double> bands,
    Array<double> details, std::uint32_t seed, const Array<std::int64_t>& path_places,
    const Array<std::uint32_t>& path_streams, Array<double> paths) {
  distribution::check_chances("quantiles", chances);
  check_size("quantiles", quantiles.size(), chances.size() * rows);
  std::optional<Total> own;
  std::vector<Total> kinds;
  for (std::size_t i = 0; i < distribution::total_names.size(); ++i) {
    const std::string name = distribution::total_names[i];
    if (name == total) own = static_cast<Total>(i);
    if (name == total || followed.contains(name)) kinds.push_back(static_cast<Total>(i));
  }
  return {rows,
          std::move(chances),
          own,
          std::move(kinds),
          room(quantiles),
          room(bands),
          room(details),
          seed,
          view(path_places),
          view(path_streams),
          room(paths),
          {}};
}

}  // namespace

void bind_table_distributions(py::module_& module) {
  py::class_<tables::DistributionResults>(module, "DistributionResults")
      .def(py::init(&make_results));
  module.def("require_distributions", [](std::string_view method) {
    require_distributions(from_settings(method, {}).method);
  });
}

}  // namespace rescp::bindings
