#include "checkpoint/container.hpp"

#include <limits>
#include <utility>

#include "checkpoint/crc32.hpp"
#include "checkpoint/files.hpp"
#include "checkpoint/format1/format1.hpp"
#include "engine/clock.hpp"
#include "rescp/snapshot.hpp"

namespace rescp {
namespace {

// Records may come and go within a version. It rises when an earlier release would misread them.
constexpr std::uint32_t format_version = 2;

constexpr std::string_view magic = "\x89RESCP\r\n";
constexpr std::size_t kind_offset = 12;
constexpr std::size_t length_offset = 16;
constexpr std::size_t header_size = 24;
constexpr std::size_t checksum_size = 4;

void append(RecordWriter& records, auto number) {
  if (char* room = records.extend(sizeof number)) std::memcpy(room, &number, sizeof number);
}

void check_header(std::string_view bytes) {
  if (!magic.starts_with(bytes.substr(0, magic.size()))) {
    refuse("this is not a rescp checkpoint; give one written by save or to_bytes");
  }
  if (bytes.size() < header_size + checksum_size) {
    refuse("the checkpoint is truncated: it has only ", bytes.size(),
           " bytes; restore an earlier copy");
  }
}

// As the `Setting` that it stands for.
template <class Value>
void write_option(RecordWriter& records, std::string_view name, const Value& value) {
  if constexpr (std::is_enum_v<Value>) {
    records.text(name, name_of(value));
  } else if constexpr (std::is_arithmetic_v<Value>) {
    records.number<double>(name, value);
  } else if constexpr (requires { value.has_value(); }) {
    const double number = value.value_or(0);
    records.numbers<double>(name, std::span(&number, value ? 1 : 0));
  } else {
    records.stream<double>(name, value.size(), [&](auto& put) {
      for (const double number : value) put(number);
    });
  }
}

Setting read_setting(const Record& record) {
  if (record.type == Type::text) return std::string(record.text());
  return setting_of(record.numbers<double>());
}

}  // namespace

std::string read_checkpoint(const std::filesystem::path& path) {
  check_header(read_file(path, header_size + checksum_size));
  return read_file(path, std::numeric_limits<std::size_t>::max());
}

CheckpointKind checkpoint_kind(std::string_view bytes) {
  check_header(bytes);
  return bytes[kind_offset] == 0 ? CheckpointKind::model : CheckpointKind::panel;
}

void save_snapshot(std::string_view bytes, const std::filesystem::path& path) {
  const CheckpointReader checked(bytes, checkpoint_kind(bytes));
  write_atomically(path, bytes);
}

void write_configuration(RecordWriter& records, const MethodOptions& method, const Options& options,
                         const Metadata& metadata) {
  records.text("method", name_of(method));
  records.group("options", [&] {
    for_each_option(method, options, [&](const char* name, const auto& value) {
      write_option(records, name, value);
    });
  });
  records.group("metadata", [&] {
    for (const auto& [key, value] : metadata) {
      records.text("", key);
      records.text("", value);
    }
  });
}

Configuration checked_configuration(std::string_view method, Settings settings) {
  try {
    Configuration configuration = from_settings(method, std::move(settings));
    const Clock measured(configuration.method, configuration.options);
    return configuration;
  } catch (const std::invalid_argument& reason) {
    corrupt("its options are not valid (", reason.what(), ")");
  }
}

void begin_checkpoint(RecordWriter& records, CheckpointKind kind) {
  if (char* room = records.extend(magic.size())) magic.copy(room, magic.size());
  append(records, format_version);
  append(records, static_cast<std::uint32_t>(kind));
  append(records, std::uint64_t{0});  // the length, known once it is sealed
}

void seal_checkpoint(RecordWriter& records) {
  char* const checksum_room = records.extend(checksum_size);
  if (checksum_room == nullptr) return;
  const std::uint64_t length = records.size();
  std::memcpy(records.data() + length_offset, &length, sizeof length);
  const std::uint32_t checksum = crc32({records.data(), length - checksum_size});
  std::memcpy(checksum_room, &checksum, checksum_size);
}

CheckpointReader::CheckpointReader(std::string_view bytes, CheckpointKind kind) {
  check_header(bytes);
  ByteReader reader(bytes.substr(magic.size()));
  const auto version = reader.number<std::uint32_t>();
  const auto stored_kind = reader.number<std::uint32_t>();
  const auto length = reader.number<std::uint64_t>();
  if (bytes.size() < length) {
    refuse("the checkpoint is truncated: it has ", bytes.size(), " of its ", length,
           " bytes; restore an earlier copy");
  }
  if (bytes.size() > length) corrupt("it has ", bytes.size(), " bytes, not ", length);
  const std::string_view body = reader.take(reader.left() - checksum_size);
  if (reader.number<std::uint32_t>() != crc32(bytes.substr(0, length - checksum_size))) {
    corrupt("its checksum is wrong");
  }

  if (version > format_version) {
    refuse("the checkpoint is from a newer rescp: its format is ", version,
           " and this release reads up to ", format_version, "; upgrade rescp");
  }
  if (version == 0 || stored_kind > 1) corrupt("its header is not valid");
  if (stored_kind != static_cast<std::uint32_t>(kind)) {
    refuse("the checkpoint holds a ", stored_kind == 0 ? "Model" : "Panel", "; load it as one");
  }
  if (version == 1) upgraded_ = format1::to_records(body, kind);
  records_ = GroupReader(version == 1 ? upgraded_ : body);
}

Configuration CheckpointReader::configuration() {
  const auto method = records_.find("method");
  if (!method) corrupt("it names no method");
  Settings settings;
  for (GroupReader options = records_.group("options"); const auto option = options.next();) {
    settings[std::string(option->name)] = read_setting(*option);
  }
  return checked_configuration(method->text(), std::move(settings));
}

Metadata CheckpointReader::metadata() {
  Metadata metadata;
  for (GroupReader pairs = records_.group("metadata"); const auto key = pairs.next();) {
    const auto value = pairs.next();
    if (!value) corrupt("a key of its metadata has no value");
    metadata[std::string(key->text())] = value->text();
  }
  return metadata;
}

}  // namespace rescp
