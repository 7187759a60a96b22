// Checks on a call's arrays, made before any state changes.
#pragma once

#include <cmath>
#include <cstddef>
#include <span>
#include <string_view>

#include "errors.hpp"
#include "rescp/data.hpp"
#include "rescp/limits.hpp"
#include "rescp/options.hpp"

namespace rescp {

[[noreturn, gnu::cold]] inline void refuse_value(std::string_view name,
                                                 std::span<const double> values,
                                                 const double& value) {
  refuse(name, " holds ", value,
         values.size() > 1 ? join(" at flat index ", &value - values.data()) : "",
         "; values must be finite and within ", limits::magnitude, ", or NaN where missing");
}

inline void check_values(std::string_view name, std::span<const double> values) {
  for (const double& value : values) {
    if (std::abs(value) > limits::magnitude) refuse_value(name, values, value);
  }
}

inline void check_size(std::string_view name, std::size_t size, std::size_t expected) {
  if (size != expected) refuse(name, " has ", size, " values; this call needs ", expected);
}

inline void check_forecasts(const Options& options, const Forecasts& forecasts, std::size_t cells) {
  check_size("forecast", forecasts.values.size(), cells);
  check_size("x", forecasts.x.size(), cells * options.covariates());
  if (!forecasts.phase.empty()) {
    if (options.seasons.empty()) refuse("phase was given, but the model has no season; set one");
    check_size("phase", forecasts.phase.size(), cells);
  }
  check_values("forecast", forecasts.values);
  check_values("x", forecasts.x);
}

inline void check_bounds(const Options& options, const Forecasts& forecasts, const Bounds& bounds) {
  const std::size_t size = forecasts.values.size() * options.levels.size();
  check_size("lower", bounds.lower.size(), size);
  check_size("upper", bounds.upper.size(), size);
}

}  // namespace rescp
