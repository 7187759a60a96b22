// From C's pointers to the C++ API's arguments. A handle is the address of the C++ object.
#pragma once

#include <cstddef>
#include <filesystem>
#include <limits>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>

#include "engine/settings.hpp"
#include "errors.hpp"
#include "rescp/panel.hpp"
#include "rescp/rescp.h"

struct rescp_options {
  explicit rescp_options(const rescp::Configuration& given)
      : configuration(given), settings(rescp::to_settings(given)) {}

  rescp::Configuration configuration;
  rescp::Settings settings;  // the same by name, which the getters point into
};

namespace rescp::c_api {

template <class T>
T& given(T* pointer, const char* name) {
  if (pointer == nullptr) refuse(name, " is null; give a valid pointer");
  return *pointer;
}

template <class T>
std::span<T> array(T* items, std::size_t count, const char* name) {
  if (items == nullptr && count > 0)
    refuse(name, " is null, but its count is ", count, "; give both or neither");
  if (count > std::numeric_limits<std::ptrdiff_t>::max() / sizeof(T)) {
    refuse(name, " has a count of ", count, ", which no array can have; give its number of items");
  }
  return {items, count};
}

inline std::string_view text(const char* start, const char* name) { return &given(start, name); }

inline std::string_view bytes_at(const void* start, std::size_t size) {
  return {array(static_cast<const char*>(start), size, "bytes").data(), size};
}

inline std::filesystem::path path_at(const char* start) {
  const std::string_view path = text(start, "path");
  return std::u8string(path.begin(), path.end());
}

inline std::optional<double> new_tick(double tick) {
  return tick == 0 ? std::nullopt : std::optional(tick);
}

inline Model& from_c(rescp_model* model) { return given(reinterpret_cast<Model*>(model), "model"); }
inline Panel& from_c(rescp_panel* panel) { return given(reinterpret_cast<Panel*>(panel), "panel"); }
inline const Model& from_c(const rescp_model* model) {
  return from_c(const_cast<rescp_model*>(model));
}
inline const Panel& from_c(const rescp_panel* panel) {
  return from_c(const_cast<rescp_panel*>(panel));
}
inline const Distribution& from_c(const rescp_distribution* distribution) {
  return given(reinterpret_cast<const Distribution*>(distribution), "distribution");
}

inline Forecasts from_c(const rescp_forecasts* forecasts) {
  const rescp_forecasts& own = given(forecasts, "forecasts");
  return {array(own.values, own.count, "forecasts.values"),
          array(own.x, own.x_count, "forecasts.x"),
          array(own.phase, own.phase_count, "forecasts.phase")};
}

inline Bounds from_c(const rescp_bounds* bounds) {
  const rescp_bounds& own = given(bounds, "bounds");
  return {array(own.lower, own.count, "bounds.lower"), array(own.upper, own.count, "bounds.upper")};
}

inline SeriesId from_c(const rescp_id* id) {
  const rescp_id& own = given(id, "id");
  return own.text != nullptr ? SeriesId(own.text) : SeriesId(own.number);
}

// Gives the caller what `make()` returns. That is called last, as it may change a model.
template <class Handle>
void hand_over(Handle** result, const char* name, const auto& make) {
  Handle*& handle = given(result, name);
  handle = reinterpret_cast<Handle*>(new std::invoke_result_t<decltype(make)>(make()));
}

}  // namespace rescp::c_api
