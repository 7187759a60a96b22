#include "checkpoint/container.hpp"

#include <limits>
#include <utility>

#include "checkpoint/crc32.hpp"
#include "checkpoint/files.hpp"
#include "checkpoint/format1/format1.hpp"
#include "engine/clock.hpp"

namespace rescp {
namespace {

// Records may come and go within a version. It rises when an earlier release would misread them.
constexpr std::uint32_t format_version = 2;

constexpr std::string_view magic = "\x89RESCP\r\n";
constexpr std::size_t kind_offset = 12;
constexpr std::size_t length_offset = 16;
constexpr std::size_t header_size = 24;
constexpr std::size_t checksum_size = 4;

void append(std::string& bytes, auto number) {
  bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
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

// A list of one number is stored as that number is, and an option that takes lists accepts both.
Setting read_setting(const Record& record) {
  if (record.type == Type::text) return std::string(record.text());
  std::vector<double> numbers = record.numbers<double>();
  return numbers.size() == 1 ? Setting(numbers[0]) : Setting(std::move(numbers));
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

void write_configuration(RecordWriter& records, const Configuration& configuration,
                         const Metadata& metadata) {
  records.text("method", name_of(configuration.method));
  records.group("options", [&] {
    for (const auto& [name, setting] : to_settings(configuration)) {
      if (const auto* one = std::get_if<double>(&setting)) {
        records.number(name, *one);
      } else if (const auto* list = std::get_if<std::vector<double>>(&setting)) {
        records.numbers<double>(name, *list);
      } else {
        records.text(name, std::get<std::string>(setting));
      }
    }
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

CheckpointWriter::CheckpointWriter(CheckpointKind kind, const Configuration& configuration,
                                   const Metadata& metadata, std::size_t expected_size)
    : bytes_(magic) {
  bytes_.reserve(expected_size);
  append(bytes_, format_version);
  append(bytes_, static_cast<std::uint32_t>(kind));
  append(bytes_, std::uint64_t{0});  // the length, known at `seal`
  write_configuration(records_, configuration, metadata);
}

std::string CheckpointWriter::seal() {
  const std::uint64_t length = bytes_.size() + checksum_size;
  std::memcpy(&bytes_[length_offset], &length, sizeof length);
  append(bytes_, crc32(bytes_));
  return std::move(bytes_);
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
