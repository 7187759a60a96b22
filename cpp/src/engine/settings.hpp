// Options by name, as Python passes them and checkpoints store them.
#pragma once

#include <map>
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
Decay parse_decay(const std::string& name);

Settings to_settings(Configuration configuration);
// Options that are left out keep their defaults. Only names and types are checked here.
Configuration from_settings(std::string_view method, Settings settings);

}  // namespace rescp
