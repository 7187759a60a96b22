// What surrounds a checkpoint's records: a header, the options, and a checksum.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "checkpoint/records.hpp"
#include "engine/settings.hpp"
#include "rescp/data.hpp"

namespace rescp {

enum class CheckpointKind : std::uint8_t { model, panel };

// Reads a whole file, unless its first bytes show that it is no checkpoint.
std::string read_checkpoint(const std::filesystem::path& path);
// What the header says, before the rest is checked.
CheckpointKind checkpoint_kind(std::string_view bytes);

class CheckpointWriter {
 public:
  // Reserves `expected_size`, so that a large checkpoint is not copied as it grows.
  CheckpointWriter(CheckpointKind kind, const Configuration& configuration,
                   const Metadata& metadata, std::size_t expected_size);
  CheckpointWriter(const CheckpointWriter&) = delete;
  CheckpointWriter& operator=(const CheckpointWriter&) = delete;
  ~CheckpointWriter() = default;

  RecordWriter& records() { return records_; }
  std::string seal();

 private:
  std::string bytes_;
  RecordWriter records_{bytes_};
};

class CheckpointReader {
 public:
  // Refuses bytes that are foreign, truncated, corrupt, newer or of the other kind. An older
  // format is turned into records. The bytes must outlive the reader.
  CheckpointReader(std::string_view bytes, CheckpointKind kind);
  CheckpointReader(const CheckpointReader&) = delete;
  CheckpointReader& operator=(const CheckpointReader&) = delete;
  ~CheckpointReader() = default;

  // Checked, as by a constructor.
  Configuration configuration();
  Metadata metadata();
  GroupReader& records() { return records_; }

 private:
  std::string upgraded_;
  GroupReader records_;
};

// The records of the options and metadata, which the readers of old formats write too.
void write_configuration(RecordWriter& records, const Configuration& configuration,
                         const Metadata& metadata);
// From stored options. Refuses as corrupt what a constructor would refuse.
Configuration checked_configuration(std::string_view method, Settings settings);

}  // namespace rescp
