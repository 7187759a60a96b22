// Options by name, as Python passes them and checkpoints store them.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "rescp/options.hpp"

namespace rescp {

// Whole numbers and flags are doubles too, and an absent optional is an empty list.
using Setting = std::variant<double, std::vector<double>, std::string>;
using Settings = std::map<std::string, Setting>;

struct Configuration {
  MethodOptions method;
  Options options;
};

std::string_view name_of(const MethodOptions& method);
std::string_view name_of(Side side);
std::string_view name_of(Decay decay);
Side parse_side(const std::string& name);
Decay parse_decay(const std::string& name);

// A list of one number is that number, which an option that takes lists accepts too.
Setting setting_of(std::span<const double> numbers);
[[noreturn]] void refuse_unknown_option(const MethodOptions& method, std::string_view name);

// Calls `visit(name, value)` for each option, without allocating.
void for_each_option(const MethodOptions& method, const Options& options, const auto& visit) {
  // `fields` serves writers too, so it is not const. Here it hands out only const values.
  const auto read = [&](const char* name, const auto& value) { visit(name, value); };
  const_cast<Options&>(options).fields(read);
  std::visit([&](auto& own) { own.fields(read); }, const_cast<MethodOptions&>(method));
}

Settings to_settings(const Configuration& configuration);
// Options that are left out keep their defaults. Only names and types are checked here.
Configuration from_settings(std::string_view method, Settings settings);

}  // namespace rescp
