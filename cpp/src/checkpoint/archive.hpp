// Every part lists what it holds once, by name, in `describe(Archive&)`. That one list measures a
// model, allocates it, saves it and loads it.
//
// Goals:
// - A part can gain, lose, reorder or retype a member with no new format. Loading fills what it
//   finds by name: a member that is new keeps its default, and a record that is not asked for is
//   skipped. So give a member a new name when its meaning or its length changes.
// - Records hold logical values: no padding, no tile order and nothing that is unused.
// - A crafted file cannot make a model read out of bounds. See `require`.
// - Saving allocates nothing, for the sake of snapshots. See `stream` and `temporary`.
//
// Not a goal: reading what a later release wrote.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "buffer.hpp"
#include "checkpoint/record_writer.hpp"
#include "checkpoint/records.hpp"
#include "checkpoint/reshape.hpp"
#include "checkpoint/temporary.hpp"
#include "rescp/data.hpp"

namespace rescp {

// The rows of a buffer that are in use.
class Rows {
 public:
  Rows() = default;
  explicit Rows(Temporary<std::uint32_t> chosen)
      : count_(chosen.size()), chosen_(std::move(chosen)) {}
  explicit Rows(std::vector<std::uint32_t> chosen) : Rows(Temporary(std::move(chosen))) {}
  static Rows first(std::size_t count) {
    Rows rows;
    rows.count_ = count;
    return rows;
  }

  [[nodiscard]] std::size_t size() const { return count_; }
  [[nodiscard]] bool are_first() const { return chosen_.size() == 0; }
  std::size_t operator[](std::size_t i) const { return are_first() ? i : chosen_[i]; }

 private:
  std::size_t count_ = 0;
  Temporary<std::uint32_t> chosen_;
};

class Archive {
 public:
  static Archive measure() { return Archive(Pass::measure); }
  static Archive allocate() { return Archive(Pass::allocate); }
  static Archive save(RecordWriter& writer) { return Archive(Pass::save, &writer); }
  // Only into a part that is as `allocate` left it.
  static Archive load(const GroupReader& reader, const Reshape* reshape = nullptr) {
    Archive archive(Pass::load, nullptr, reader);
    archive.reshape_ = reshape;
    return archive;
  }

  // A number, or a part that has a `describe` of its own.
  template <class T>
  void operator()(std::string_view name, T& item) {
    if constexpr (Number<T>) {
      numbers<T>(name, {&item, 1});
    } else {
      group(name, [&] { item.describe(*this); });
    }
  }
  template <Number T, std::size_t size>
  void operator()(std::string_view name, std::array<T, size>& items) {
    numbers<T>(name, items);
  }
  void operator()(std::string_view name, Interval& interval) {
    group(name, [&] {
      (*this)("lower", interval.lower);
      (*this)("upper", interval.upper);
    });
  }
  template <class T>
  void operator()(std::string_view name, Buffer<T>& buffer) {
    table(name, buffer, Rows::first(buffer.size()));
  }

  // Exactly this many numbers.
  template <Number T>
  void numbers(std::string_view name, std::span<T> items) {
    if (transfers()) transfer(name, type_of<T>(), items.data(), items.size_bytes());
  }
  // As many numbers as were saved.
  template <Number T>
  void any_numbers(std::string_view name, std::vector<T>& items) {
    if (saving()) writer_->numbers<T>(name, items);
    if (!loading()) return;
    if (const auto record = reader_.find(name)) items = record->numbers<T>();
  }
  template <Number T>
  void any_numbers(std::string_view name, Temporary<T>& items) {
    if (saving()) return writer_->numbers<T>(name, items.items());
    std::vector<T> loaded;
    any_numbers(name, loaded);
    items = Temporary(std::move(loaded));
  }
  void text(std::string_view name, std::string& text);

  // While saving: a record of values that do not lie side by side. See RecordWriter::stream.
  template <Number T>
  void stream(std::string_view name, std::size_t count, const auto& write) {
    if (saving()) writer_->stream<T>(name, count, write);
  }
  void stream_text(std::string_view name, std::size_t size, const auto& write) {
    if (saving()) writer_->stream<char>(name, size, write, Type::text);
  }
  // An array that lasts at most until the end of the `reusing_workspace` around it.
  template <class T>
  Temporary<T> temporary(std::size_t size) {
    return {writer_, size};
  }
  void reusing_workspace(const auto& work) { saving() ? writer_->reusing_workspace(work) : work(); }
  // For what can grow and is not a `Buffer`: how many bytes more a later save may need.
  void allow_growth(std::size_t size) {
    if (saving()) writer_->allow_growth(size);
  }

  // A counter that only grows; the bound keeps sums of two from overflowing.
  void count(std::string_view name, std::int64_t& item) {
    (*this)(name, item);
    require([&] { return is_count(item); });
  }

  void group(std::string_view name, const auto& describe) {
    if (saving()) return writer_->group(name, describe);
    if (!loading()) return describe();
    read_from(reader_.group(name), describe);
  }

  // A group for each of `count` items, which `describe(i)` fills.
  void list(std::string_view name, std::size_t count, const auto& describe) {
    group(name, [&] {
      for (std::size_t i = 0; i < count; ++i) {
        if (!loading()) {
          group("", [&] { describe(i); });
          continue;
        }
        const auto item = reader_.next();
        read_from(item ? GroupReader(*item) : GroupReader(), [&] { describe(i); });
      }
      require([&] { return reshape_ != nullptr || !reader_.next(); });
    });
  }

  // These say what is kept for each learner, horizon or level, so that a `Reshape` can move it.
  void each_learner(std::string_view name, std::size_t count, const auto& describe) {
    if (reshape_ == nullptr) return list(name, count, describe);
    std::vector<GroupReader> stored;
    for (GroupReader items = reader_.group(name); const auto item = items.next();) {
      stored.emplace_back(*item);
    }
    if (stored.empty()) stored.resize(reshape_->learners.stored);  // the list is new
    require([&] { return stored.size() == reshape_->learners.stored; });
    for (std::size_t i = 0; i < count; ++i) {
      read_from(stored[reshape_->learners.of[i]], [&] { describe(i); });
    }
  }
  template <class Part>
  void by_learner(std::string_view name, std::vector<Part>& parts) {
    each_learner(name, parts.size(), [&](std::size_t i) { parts[i].describe(*this); });
  }
  template <class T>
  void by_learner(std::string_view name, Buffer<T>& buffer, std::size_t width = 1) {
    moved_table(name, buffer, Rows::first(buffer.size() / width), width, &Reshape::learners,
                nullptr);
  }
  template <class T>
  void by_learner_and_level(std::string_view name, Buffer<T>& buffer, std::size_t levels) {
    moved_table(name, buffer, Rows::first(buffer.size() / levels), levels, &Reshape::learners,
                &Reshape::levels);
  }
  template <class T>
  void by_level(std::string_view name, Buffer<T>& buffer, const Rows& rows, std::size_t levels) {
    moved_table(name, buffer, rows, levels, nullptr, &Reshape::levels);
  }
  template <class T>
  void by_horizon(std::string_view name, Buffer<T>& buffer, std::size_t width) {
    moved_table(name, buffer, Rows::first(buffer.size() / width), width, &Reshape::horizons,
                nullptr);
  }
  // Null unless this is a load into another shape.
  [[nodiscard]] const Reshape* reshape() const { return reshape_; }

  // Some rows of a buffer. Each is `width` items, and starts `stride` items after the one before.
  // Structs are stored with a record for each member, which holds that member of every item.
  template <class T>
  void table(std::string_view name, Buffer<T>& buffer, const Rows& rows, std::size_t width = 1,
             std::size_t stride = 0) {
    scratch(buffer);
    if (transfers()) table_from(name, buffer[0], rows, width, stride);
  }
  // The same for any array, from its first item.
  template <class T>
  void table_from(std::string_view name, T& first, const Rows& rows, std::size_t width = 1,
                  std::size_t stride = 0) {
    table_ = {&rows, (stride == 0 ? width : stride) * sizeof(T), width, sizeof(T)};
    (*this)(name, first);
    table_ = {};
  }

  // Which of `count` candidates have a row in the tables that follow. `is_used(i)` is asked only
  // when saving. Returns `row_of(i)` for each.
  Rows choose_rows(std::size_t count, const auto& is_used, const auto& row_of) {
    auto chosen = temporary<std::uint32_t>(saving() ? count : 0);
    std::size_t used = 0;
    for (std::uint32_t i = 0; saving() && i < count; ++i) {
      if (is_used(i)) chosen[used++] = i;
    }
    chosen.keep(used);
    allow_growth((count - used) * sizeof(std::uint32_t));
    any_numbers("rows", chosen);
    for (std::uint32_t& i : chosen.items()) {
      require([&] { return i < count; });
      i = static_cast<std::uint32_t>(row_of(i));
    }
    return Rows(std::move(chosen));
  }

  // Memory that is not saved as it is: workspace, or what is worked out from the records.
  template <class T>
  void scratch(Buffer<T>& buffer) {
    memory_bytes_ += buffer.size() * sizeof(T) + allocation_overhead;
    if (allocating()) buffer.allocate();
    allow_growth(buffer.size() * sizeof(T));
  }

  // Memory outside any buffer, where there is much of it.
  void measure_parts(std::size_t bytes) { memory_bytes_ += bytes; }

  // A checksum does not stop a crafted file. Values that index memory, end a loop or become an
  // integer must be checked here; other numbers may hold anything, NaN included.
  void require(const auto& holds) const {
    if (loading() && !holds()) corrupt("its records are inconsistent");
  }

  static bool is_count(std::int64_t item) { return item >= 0 && item < std::int64_t{1} << 60; }
  [[nodiscard]] bool allocating() const { return pass_ == Pass::allocate; }
  [[nodiscard]] bool saving() const { return pass_ == Pass::save; }
  [[nodiscard]] bool loading() const { return pass_ == Pass::load; }
  [[nodiscard]] bool transfers() const { return saving() || loading(); }
  [[nodiscard]] std::uint64_t memory_bytes() const { return memory_bytes_; }

 private:
  enum class Pass : std::uint8_t { measure, allocate, save, load };
  static constexpr std::size_t allocation_overhead = 128;

  // While `table` describes a buffer's first item: where, in bytes, the others lie.
  struct Table {
    const Rows* rows = nullptr;
    std::size_t row_stride = 0;
    std::size_t width = 1;
    std::size_t item_stride = 0;
  };

  explicit Archive(Pass pass, RecordWriter* writer = nullptr,
                   const GroupReader& reader = GroupReader())
      : pass_(pass), writer_(writer), reader_(reader) {}

  void read_from(const GroupReader& inner, const auto& describe) {
    const GroupReader outer = std::exchange(reader_, inner);
    describe();
    reader_ = outer;
  }
  template <class T>
  void moved_table(std::string_view name, Buffer<T>& buffer, const Rows& rows, std::size_t width,
                   Sources Reshape::* row_axis, Sources Reshape::* column_axis) {
    if (reshape_ != nullptr) {
      row_sources_ = row_axis ? reshape_->*row_axis : Sources::same(rows.size());
      column_sources_ = column_axis ? reshape_->*column_axis : Sources::same(width);
    }
    table(name, buffer, rows, width);
    row_sources_ = column_sources_ = {};
  }
  void load_moved(std::string_view content, void* first, std::size_t size) const;
  void transfer(std::string_view name, Type type, void* first, std::size_t size);
  void for_each_piece(void* first, std::size_t size, const auto& visit) const;

  Pass pass_;
  RecordWriter* writer_;
  GroupReader reader_;
  Table table_{};
  const Reshape* reshape_ = nullptr;
  Sources row_sources_;  // of the table in hand; empty if its items do not move
  Sources column_sources_;
  std::uint64_t memory_bytes_ = 0;
};

// Gives memory to a part that is used outside a model.
template <class Part>
Part allocated(Part part) {
  Archive archive = Archive::allocate();
  part.describe(archive);
  return part;
}

}  // namespace rescp
