// Copies the memory of one format-1 model into records, piece by piece.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "checkpoint/archive.hpp"
#include "engine/settings.hpp"

namespace rescp::format1 {

// A member of a C struct with no padding: numbers, or a struct itself.
struct Field {  // NOLINT(misc-no-recursion)
  Field(const char* name, Type type = Type::f64, std::size_t count = 1)
      : name(name), type(type), size(count * size_of(type)) {}
  Field(const char* name, std::vector<Field> inner)
      : name(name), type(Type::group), members(std::move(inner)) {
    for (const Field& member : members) size += member.size;
  }

  const char* name;
  Type type;
  std::size_t size = 0;
  std::vector<Field> members;
};
using Fields = std::vector<Field>;

// An array whose rows are each `stride` bytes long.
struct Block {
  std::string_view bytes;
  std::size_t stride;

  template <Number T>
  [[nodiscard]] T at(std::size_t row, std::size_t offset = 0) const {
    return ByteReader(bytes.substr(row * stride + offset)).number<T>();
  }
  [[nodiscard]] Rows all() const { return Rows::first(stride == 0 ? 0 : bytes.size() / stride); }
};

// The sizes that release 0.1 derived from the options.
struct Shape {
  struct Horizon {
    int lead;
    std::size_t first_slot;
    std::size_t slots;
  };
  explicit Shape(const Options& options);

  std::vector<Horizon> horizons;   // shortest lead first
  std::vector<int> learner_leads;  // the longest of each
  std::size_t slots = 0;
  std::size_t levels;
  std::size_t covariates;
  std::size_t max_delay;
};

struct PendingForecast {
  std::size_t slot;
  std::int64_t issue_time;
  bool warm;
};

class Converter {
 public:
  Converter(std::string_view memory, const Shape& shape, RecordWriter& out)
      : in(memory), out(out), shape(shape) {}

  Block take(std::size_t rows, std::size_t stride) { return {in.take(rows * stride), stride}; }
  // Writes a field of some rows. Each row has `width` such items side by side, from `offset` on.
  void write(const Field& field, const Block& block, const Rows& rows, std::size_t width = 1,
             std::size_t offset = 0);
  // Takes and writes an array.
  void copy(const Field& field, std::size_t count = 1);
  void list(std::string_view name, std::size_t count, const auto& convert) {
    out.group(name, [&] {
      for (std::size_t i = 0; i < count; ++i) out.group("", [&] { convert(i); });
    });
  }
  // As Archive::choose_rows does.
  Rows choose_rows(std::size_t count, const auto& is_used, const auto& row_of) {
    std::vector<std::uint32_t> chosen;
    for (std::uint32_t i = 0; i < count; ++i) {
      if (is_used(i)) chosen.push_back(i);
    }
    out.numbers<std::uint32_t>("rows", chosen);
    for (std::uint32_t& i : chosen) i = static_cast<std::uint32_t>(row_of(i));
    return Rows(std::move(chosen));
  }
  Rows choose_slots(const auto& is_used) {
    return choose_rows(
        pending.size(), [&](std::size_t i) { return is_used(pending[i]); },
        [&](std::size_t i) { return pending[i].slot; });
  }

  // The parts that several methods have. Those that return rows return the ones in use.
  void clock();
  Rows ring(std::size_t capacity);
  Rows window(const char* name, std::size_t capacity, Type value, bool has_order);
  void reservoir(std::size_t units);
  void ridge(std::size_t inputs, std::size_t outputs);
  void standardisers(std::size_t count);

  ByteReader in;
  RecordWriter& out;
  const Shape& shape;
  std::vector<PendingForecast> pending;  // set by `clock`

 private:
  void write_column(const Field& field, const Block& block, const Rows& rows, std::size_t width,
                    std::size_t offset, std::size_t item_size);
};

inline constexpr std::size_t tile = 16;
inline constexpr std::size_t double_tile = 8;

Fields count_fields();
Fields repeats_fields();
Fields guarded_scale_fields();
Fields watchdog_fields();
Fields speeds_fields();

// The labels of a readout's features, as its record holds them.
class Labels {
 public:
  // Each of the names, which are parted by spaces, and with each number from 0 to `count - 1`.
  Labels& add(std::string_view names);
  Labels& add_numbered(std::string_view names, std::size_t count);

  std::string text;
  std::size_t size = 0;

 private:
  void add_each(std::string_view names, std::string_view suffix);
};

void convert(Converter& converter, const Options& options, const AutoResCP& method);
void convert(Converter& converter, const Options& options, const ResCP& method);
void convert(Converter& converter, const Options& options, const ResCQR& method);
void convert(Converter& converter, const Options& options, const NexCP& method);
// BCACI, ACI and SplitCP.
void convert_window_quantile(Converter& converter, std::size_t window);

}  // namespace rescp::format1
