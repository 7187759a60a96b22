// What surrounds a checkpoint's records: a header, the options, and a checksum.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "checkpoint/record_writer.hpp"
#include "engine/settings.hpp"
#include "rescp/data.hpp"

namespace rescp {

enum class CheckpointKind : std::uint8_t { model, panel };

// Reads a whole file, unless its first bytes show that it is no checkpoint.
std::string read_checkpoint(const std::filesystem::path& path);
// What the header says, before the rest is checked.
CheckpointKind checkpoint_kind(std::string_view bytes);

// A checkpoint is written by these two, with its records in between.
void begin_checkpoint(RecordWriter& records, CheckpointKind kind);
void seal_checkpoint(RecordWriter& records);

// The three places to which `write(records)` can write a checkpoint: a new string, which is not
// copied as it grows up to `expected_size`; the caller's memory; or none, to learn an ample size.
std::string checkpoint_bytes(std::size_t expected_size, const auto& write) {
  std::string bytes;
  bytes.reserve(expected_size);
  RecordWriter records(bytes);
  write(records);
  return bytes;
}
std::size_t write_snapshot(std::span<char> memory, const auto& write) {
  RecordWriter records(memory);
  write(records);
  if (!records.fits()) {
    refuse("the snapshot does not fit in ", memory.size(),
           " bytes; give it snapshot_size, which is ", records.ample_size());
  }
  return records.size();
}
std::size_t ample_snapshot_size(const auto& write) {
  RecordWriter records{std::span<char>()};
  write(records);
  return records.ample_size();
}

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
void write_configuration(RecordWriter& records, const MethodOptions& method, const Options& options,
                         const Metadata& metadata);
// From stored options. Refuses as corrupt what a constructor would refuse.
Configuration checked_configuration(std::string_view method, Settings settings);

}  // namespace rescp
