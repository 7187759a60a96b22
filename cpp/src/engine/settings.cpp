#include "engine/settings.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <limits>
#include <optional>

#include "errors.hpp"

namespace rescp {
namespace {

constexpr std::array<std::string_view, 3> side_names{"both", "upper", "lower"};
constexpr std::array<std::string_view, 4> decay_names{"ramp", "inverse", "exponential", "none"};

std::string shown(const Setting& setting) {
  if (const auto* number = std::get_if<double>(&setting)) return join(*number);
  if (const auto* text = std::get_if<std::string>(&setting)) return join("'", *text, "'");
  const auto& list = std::get<std::vector<double>>(setting);
  return list.empty() ? "None" : join("[", list[0], list.size() > 1 ? ", ...]" : "]");
}

template <class Choice>
Choice choose(std::string_view name, const Setting& setting, const auto& names) {
  const auto* text = std::get_if<std::string>(&setting);
  std::string choices;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (text != nullptr && *text == names[i]) return static_cast<Choice>(i);
    choices += join(i > 0 ? ", '" : "'", names[i], "'");
  }
  refuse(name, "=", shown(setting), " is unknown; use one of ", choices);
}

void assign(std::string_view name, const Setting& setting, Side& field) {
  field = choose<Side>(name, setting, side_names);
}

void assign(std::string_view name, const Setting& setting, Decay& field) {
  field = choose<Decay>(name, setting, decay_names);
}

void assign(std::string_view name, const Setting& setting, double& field) {
  const auto* number = std::get_if<double>(&setting);
  if (number == nullptr) refuse(name, "=", shown(setting), " is not valid; give one number");
  field = *number;
}

template <std::integral Whole>
void assign(std::string_view name, const Setting& setting, Whole& field) {
  double number = 0;
  assign(name, setting, number);
  if (number != std::floor(number)) refuse(name, "=", number, " is not valid; give a whole number");
  if (number < std::numeric_limits<Whole>::min() || number > std::numeric_limits<Whole>::max()) {
    refuse(name, "=", number, " is out of range; use a value closer to its default");
  }
  field = static_cast<Whole>(number);
}

template <class Item>
void assign(std::string_view name, const Setting& setting, std::optional<Item>& field) {
  const auto* list = std::get_if<std::vector<double>>(&setting);
  field.reset();
  if (list == nullptr || !list->empty()) assign(name, setting, field.emplace());
}

template <class Item>
void assign(std::string_view name, const Setting& setting, std::vector<Item>& field) {
  field.clear();
  if (const auto* list = std::get_if<std::vector<double>>(&setting)) {
    for (const double number : *list) assign(name, number, field.emplace_back());
  } else {
    assign(name, setting, field.emplace_back());
  }
}

Setting to_setting(double field) { return field; }
Setting to_setting(Side field) { return std::string(name_of(field)); }
Setting to_setting(Decay field) { return std::string(name_of(field)); }
template <class Item>
Setting to_setting(const std::optional<Item>& field) {
  return field ? to_setting(*field) : std::vector<double>{};
}
template <class Item>
Setting to_setting(const std::vector<Item>& field) {
  return std::vector<double>(field.begin(), field.end());
}

template <std::size_t index = 0>
MethodOptions default_method(std::string_view name) {
  if constexpr (index == std::variant_size_v<MethodOptions>) {
    const auto names = []<class... Methods>(const std::variant<Methods...>*) {
      return (join(", ", Methods::name) + ...).substr(2);
    };
    refuse("there is no method '", name, "'; use one of ",
           names(static_cast<MethodOptions*>(nullptr)));
  } else {
    using Candidate = std::variant_alternative_t<index, MethodOptions>;
    return name == Candidate::name ? Candidate{} : default_method<index + 1>(name);
  }
}

void for_each_field(Configuration& configuration, const auto& visit) {
  configuration.options.fields(visit);
  std::visit([&](auto& method) { method.fields(visit); }, configuration.method);
}

}  // namespace

std::string_view name_of(const MethodOptions& method) {
  return std::visit([](const auto& own) { return own.name; }, method);
}
std::string_view name_of(Side side) { return side_names.at(static_cast<std::size_t>(side)); }
std::string_view name_of(Decay decay) { return decay_names.at(static_cast<std::size_t>(decay)); }
Side parse_side(const std::string& name) { return choose<Side>("side", name, side_names); }
Decay parse_decay(const std::string& name) { return choose<Decay>("decay", name, decay_names); }

Setting setting_of(std::span<const double> numbers) {
  if (numbers.size() == 1) return numbers[0];
  return std::vector(numbers.begin(), numbers.end());
}

void refuse_unknown_option(const MethodOptions& method, std::string_view name) {
  std::string known;
  for_each_option(method, {}, [&](const char* own, const auto&) {
    known.append(known.empty() ? "" : ", ").append(own);
  });
  refuse(name_of(method), " has no option '", name, "'; it takes ", known);
}

Settings to_settings(const Configuration& configuration) {
  Settings settings;
  for_each_option(configuration.method, configuration.options,
                  [&](const char* name, const auto& field) { settings[name] = to_setting(field); });
  return settings;
}

Configuration from_settings(std::string_view method, Settings settings) {
  Configuration configuration{default_method(method), {}};
  for_each_field(configuration, [&](const char* name, auto& field) {
    if (const auto given = settings.extract(name)) assign(name, given.mapped(), field);
  });
  if (!settings.empty()) refuse_unknown_option(configuration.method, settings.begin()->first);
  return configuration;
}

}  // namespace rescp
