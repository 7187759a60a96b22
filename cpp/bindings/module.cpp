#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include <exception>
#include <filesystem>
#include <stdexcept>
#include <utility>

#include "bindings.hpp"
#include "checkpoint/files.hpp"
#include "gil.hpp"
#include "rescp/build_info.hpp"
#include "rescp/snapshot.hpp"

namespace py = pybind11;

namespace {

void translate(std::exception_ptr raised) {
  try {
    std::rethrow_exception(std::move(raised));
  } catch (const std::filesystem::filesystem_error& error) {
    // OSError picks its subclass, such as FileNotFoundError, from the code.
    const py::tuple details =
        py::make_tuple(error.code().default_error_condition().value(), error.code().message(),
                       py::str(py::cast(error.path1())));
    py::set_error(PyExc_OSError, details);
  } catch (const std::out_of_range& error) {
    py::set_error(PyExc_KeyError, error.what());
  }
}

py::dict build_info() {
  using namespace py::literals;
  const rescp::BuildInfo info = rescp::build_info();
  return py::dict("version"_a = info.version, "compiler"_a = info.compiler, "isa"_a = info.isa,
                  "available_isas"_a = info.available_isas, "openmp"_a = info.openmp,
                  "max_threads"_a = info.max_threads);
}

void write_pieces(const std::filesystem::path& path, const py::args& buffers) {
  std::vector<py::buffer_info> held;
  std::vector<std::string_view> pieces;
  for (const py::handle buffer : buffers) {
    const py::buffer_info& bytes = held.emplace_back(buffer.cast<py::buffer>().request());
    pieces.emplace_back(static_cast<const char*>(bytes.ptr), bytes.size * bytes.itemsize);
  }
  const rescp::bindings::Working others_may_run;
  rescp::write_atomically(path, pieces);
}

py::dict tuning() {
  py::dict numbers;
#define TUNED(name, value) numbers[#name] = value;
#include "methods/auto_rescp/tuning.inc"
#include "parts/tuning.inc"
#undef TUNED
  return numbers;
}

}  // namespace

PYBIND11_MODULE(_core, module) {
  py::register_local_exception_translator(translate);
  module.def("build_info", &build_info,
             "The version, compiler, instruction set in use, and threading of this build.");
  module.def("write_atomically", &write_pieces);
  module.def("save_snapshot", &rescp::save_snapshot, py::call_guard<rescp::bindings::Working>());
  module.def("tuning", &tuning, "The tuned numbers of AutoResCP and the shared parts, by name.");
  rescp::bindings::bind_numbers(module);
  rescp::bindings::bind_drivers(module);
  rescp::bindings::bind_compiled(module);
  rescp::bindings::bind_distributions(module);
  rescp::bindings::bind_parts(module);
  rescp::bindings::bind_table_distributions(module);
  rescp::bindings::bind_tables(module);
}
