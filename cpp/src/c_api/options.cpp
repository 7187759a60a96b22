#include <string>
#include <utility>
#include <vector>

#include "c_api/arguments.hpp"
#include "c_api/status.hpp"

using namespace rescp;
using namespace rescp::c_api;

namespace {

void set(rescp_options* options, const char* name, Setting value) {
  rescp_options& own = given(options, "options");
  Settings settings = own.settings;
  settings[std::string(text(name, "name"))] = std::move(value);
  own = rescp_options(from_settings(name_of(own.configuration.method), std::move(settings)));
}

const Setting& get(const rescp_options* options, const char* name) {
  const rescp_options& own = given(options, "options");
  const auto found = own.settings.find(std::string(text(name, "name")));
  if (found == own.settings.end()) refuse_unknown_option(own.configuration.method, name);
  return found->second;
}

}  // namespace

rescp_status rescp_options_new(const char* method, rescp_options** options) {
  return guarded([&] {
    hand_over(options, "options",
              [&] { return rescp_options(from_settings(text(method, "method"), {})); });
  });
}

void rescp_options_free(rescp_options* options) { delete options; }

rescp_status rescp_options_set_number(rescp_options* options, const char* name, double value) {
  return guarded([&] { set(options, name, value); });
}

rescp_status rescp_options_set_numbers(rescp_options* options, const char* name,
                                       const double* values, size_t count) {
  return guarded([&] { set(options, name, setting_of(array(values, count, "values"))); });
}

rescp_status rescp_options_set_text(rescp_options* options, const char* name, const char* text) {
  return guarded([&] { set(options, name, std::string(c_api::text(text, "text"))); });
}

rescp_status rescp_options_get_numbers(const rescp_options* options, const char* name,
                                       const double** values, size_t* count) {
  return guarded([&] {
    const Setting& setting = get(options, name);
    if (std::holds_alternative<std::string>(setting))
      refuse(name, " is a text; use rescp_options_get_text");
    const auto* one = std::get_if<double>(&setting);
    const auto numbers =
        one != nullptr ? std::span(one, 1) : std::span(std::get<std::vector<double>>(setting));
    const double*& first = given(values, "values");
    given(count, "count") = numbers.size();
    first = numbers.data();
  });
}

rescp_status rescp_options_get_text(const rescp_options* options, const char* name,
                                    const char** text) {
  return guarded([&] {
    const char*& result = given(text, "text");
    if (c_api::text(name, "name") == "method") {
      result = name_of(given(options, "options").configuration.method).data();
      return;
    }
    const auto* stored = std::get_if<std::string>(&get(options, name));
    if (stored == nullptr) refuse(name, " holds numbers; use rescp_options_get_numbers");
    result = stored->c_str();
  });
}
