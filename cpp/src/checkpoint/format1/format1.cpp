#include "checkpoint/format1/format1.hpp"

#include <utility>
#include <variant>

#include "checkpoint/format1/converter.hpp"

namespace rescp::format1 {
namespace {

// What follows, as an option's value or a series' id.
enum Tag : std::uint8_t { number_tag, list_tag, text_tag };

std::string_view read_text(ByteReader& in) { return in.take(in.number<std::uint32_t>()); }

Setting read_setting(ByteReader& in) {
  const auto tag = in.number<std::uint8_t>();
  if (tag == number_tag) return in.number<double>();
  if (tag == text_tag) return std::string(read_text(in));
  if (tag != list_tag) corrupt("an option has an unknown type");
  std::vector<double> list;
  for (auto left = in.number<std::uint32_t>(); left > 0; --left)
    list.push_back(in.number<double>());
  return list;
}

// Whether Python keeps the axis of a single level or horizon was an option.
void move_axis_to_metadata(const std::string& option, Settings& settings, Metadata& metadata) {
  const auto flag = settings.extract(option + "_axis");
  const auto* list = std::get_if<std::vector<double>>(&settings[option]);
  if (flag && flag.mapped() == Setting(1.0) && list != nullptr && list->size() == 1) {
    metadata["python." + flag.key()] = "kept";
  }
}

Configuration convert_options(ByteReader& in, RecordWriter& out) {
  const std::string_view method = read_text(in);
  Settings settings;
  for (auto left = in.number<std::uint32_t>(); left > 0; --left) {
    const std::string name(read_text(in));
    settings[name] = read_setting(in);
  }
  Metadata metadata;
  move_axis_to_metadata("level", settings, metadata);
  move_axis_to_metadata("horizon", settings, metadata);
  Configuration configuration = checked_configuration(method, std::move(settings));
  write_configuration(out, configuration.method, configuration.options, metadata);
  return configuration;
}

void convert_model(std::string_view memory, const Configuration& configuration, RecordWriter& out) {
  const Shape shape(configuration.options);
  Converter converter(memory, shape, out);
  converter.clock();
  const auto convert_method = [&](const auto& method) {
    if constexpr (requires { convert(converter, configuration.options, method); }) {
      convert(converter, configuration.options, method);
    } else {
      convert_window_quantile(converter, method.window);
    }
  };
  out.group("method", [&] { std::visit(convert_method, configuration.method); });
  if (converter.in.left() > 0) corrupt("it does not have the size that its options call for");
}

void convert_panel(ByteReader& in, const Configuration& configuration, RecordWriter& out) {
  out.number("time", in.number<std::int64_t>());
  out.number("n_threads", in.number<std::int32_t>());
  const auto count = in.number<std::uint64_t>();
  out.group("ids", [&] {
    for (std::uint64_t i = 0; i < count; ++i) {
      const auto tag = in.number<std::uint8_t>();
      if (tag == number_tag) {
        out.number("", in.number<std::int64_t>());
      } else if (tag == text_tag) {
        out.text("", read_text(in));
      } else {
        corrupt("a series id has an unknown type");
      }
    }
  });
  out.group("series", [&] {
    for (std::uint64_t left = count; left > 0; --left) {
      out.group("", [&] { convert_model(in.take(in.left() / left), configuration, out); });
    }
  });
}

}  // namespace

std::string to_records(std::string_view body, CheckpointKind kind) {
  std::string records;
  RecordWriter out(records);
  ByteReader in(body);
  const Configuration configuration = convert_options(in, out);
  if (kind == CheckpointKind::panel) {
    convert_panel(in, configuration, out);
  } else {
    out.group("series", [&] { convert_model(in.take(in.left()), configuration, out); });
  }
  return records;
}

}  // namespace rescp::format1
