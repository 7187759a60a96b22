// Statistics by name.
#include <algorithm>
#include <string>
#include <vector>

#include "c_api/arguments.hpp"
#include "c_api/status.hpp"
#include "drivers/input.hpp"

using namespace rescp;
using namespace rescp::c_api;

namespace {

std::vector<double> as_doubles(auto number) { return {static_cast<double>(number)}; }
template <class T>
std::vector<double> as_doubles(const std::vector<T>& numbers) {
  return {numbers.begin(), numbers.end()};
}

// Each list calls `offer(name, values)`, where `values()` gives a number or a vector of them.
void list_own(const Model& model, const auto& offer) {
  offer("time", [&] { return model.time(); });
}

void list_own(const Panel& panel, const auto& offer) {
  offer("time", [&] { return panel.times(); });
  offer("panel_time", [&] { return panel.time(); });
  offer("out_of_step", [&] {
    std::vector<double> flags(panel.size());
    for (const SeriesId& id : panel.out_of_step()) flags[panel.place(id)] = 1;
    return flags;
  });
}

void list_all(const auto& driver, const auto& offer) {
  Stats::members([&](const char* name, auto member) {
    offer(name, [&] {
      std::vector<double> column;
      for (const Stats& one : driver.stats()) column.push_back(static_cast<double>(one.*member));
      return column;
    });
  });
  offer("missing", [&] { return driver.missing(); });
  offer("steps_since_actual", [&] { return driver.steps_since_actual(); });
  offer("warmup", [&] { return driver.warmup(); });
  offer("memory_bytes", [&] { return driver.memory_bytes(); });
  list_own(driver, offer);
}

void write_statistic(const auto& driver, std::string_view wanted, std::span<double> result) {
  std::optional<std::vector<double>> found;
  list_all(driver, [&](const char* name, const auto& values) {
    if (name == wanted) found = as_doubles(values());
  });
  if (!found) {
    std::string known;
    list_all(driver, [&](const char* name, const auto&) {
      known.append(known.empty() ? "" : ", ").append(name);
    });
    refuse("there is no statistic '", wanted, "'; use one of ", known);
  }
  check_size("values", result.size(), found->size());
  std::ranges::copy(*found, result.begin());
}

}  // namespace

rescp_status rescp_model_stat(const rescp_model* model, const char* name, double* values,
                              size_t count) {
  return guarded(
      [&] { write_statistic(from_c(model), text(name, "name"), array(values, count, "values")); });
}

rescp_status rescp_panel_stat(const rescp_panel* panel, const char* name, double* values,
                              size_t count) {
  return guarded(
      [&] { write_statistic(from_c(panel), text(name, "name"), array(values, count, "values")); });
}
