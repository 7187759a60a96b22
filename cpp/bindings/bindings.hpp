#pragma once

#include <pybind11/pybind11.h>

namespace rescp::bindings {

void bind_compiled(pybind11::module_& module);
void bind_distributions(pybind11::module_& module);
void bind_drivers(pybind11::module_& module);
void bind_numbers(pybind11::module_& module);
void bind_parts(pybind11::module_& module);
void bind_table_distributions(pybind11::module_& module);
void bind_tables(pybind11::module_& module);

}  // namespace rescp::bindings
