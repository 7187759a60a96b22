// The samples, as the C API takes them.
#pragma once

#include <doctest/doctest.h>

#include <memory>
#include <string>
#include <vector>

#include "rescp/rescp.h"
#include "samples.hpp"

namespace rescp::tests {

struct Free {
  void operator()(rescp_options* options) const { rescp_options_free(options); }
  void operator()(rescp_model* model) const { rescp_model_free(model); }
  void operator()(rescp_panel* panel) const { rescp_panel_free(panel); }
  void operator()(rescp_distribution* distribution) const { rescp_distribution_free(distribution); }
};
template <class Handle>
using Owned = std::unique_ptr<Handle, Free>;

inline void ok(rescp_status status) {
  const std::string message = status == RESCP_OK ? "" : rescp_last_error();
  REQUIRE_MESSAGE(status == RESCP_OK, message);
}

// What a function gives through its last argument.
template <class Handle>
Owned<Handle> made(auto function, auto... arguments) {
  Handle* handle = nullptr;
  ok(function(arguments..., &handle));
  return Owned<Handle>(handle);
}

inline Owned<rescp_options> c_options(const Configuration& configuration) {
  auto options = made<rescp_options>(rescp_options_new, name_of(configuration.method).data());
  for (const auto& [name, setting] : to_settings(configuration)) {
    if (const auto* number = std::get_if<double>(&setting)) {
      ok(rescp_options_set_number(options.get(), name.c_str(), *number));
    } else if (const auto* list = std::get_if<std::vector<double>>(&setting)) {
      ok(rescp_options_set_numbers(options.get(), name.c_str(), list->data(), list->size()));
    } else {
      ok(rescp_options_set_text(options.get(), name.c_str(),
                                std::get<std::string>(setting).c_str()));
    }
  }
  return options;
}

inline Owned<rescp_model> c_model(const Configuration& configuration) {
  return made<rescp_model>(rescp_model_new, c_options(configuration).get());
}

inline constexpr rescp_id seven{nullptr, 7};
inline constexpr rescp_id north{"north", 0};

// With the series `seven` and `north`.
inline Owned<rescp_panel> c_panel(const Configuration& configuration, int share = 0) {
  auto panel = made<rescp_panel>(rescp_panel_new, c_options(configuration).get(), 1, share);
  for (const rescp_id& id : {seven, north}) ok(rescp_panel_add(panel.get(), &id));
  return panel;
}

inline rescp_forecasts to_c(const Forecasts& forecasts) {
  const auto& [values, x, phase] = forecasts;
  return {values.data(), values.size(), x.data(), x.size(), phase.data(), phase.size()};
}
inline rescp_bounds to_c(Output& output) {
  return {output.lower.data(), output.upper.data(), output.lower.size()};
}

template <class Handle>
std::string bytes_of(const Owned<Handle>& handle) {
  const auto snapshot = [&](auto size_of, auto write) {
    std::size_t size = 0;
    ok(size_of(handle.get(), &size));
    std::string bytes(size, '\0');
    ok(write(handle.get(), bytes.data(), bytes.size(), &size));
    return bytes.substr(0, size);
  };
  if constexpr (std::is_same_v<Handle, rescp_model>) {
    return snapshot(rescp_model_snapshot_size, rescp_model_snapshot);
  } else {
    return snapshot(rescp_panel_snapshot_size, rescp_panel_snapshot);
  }
}

}  // namespace rescp::tests
