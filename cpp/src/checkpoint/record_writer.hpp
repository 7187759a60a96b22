#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "checkpoint/records.hpp"

namespace rescp {

// Writes the numbers of one record in turn. They need not lie aligned.
template <Number T>
class NumberWriter {
 public:
  explicit NumberWriter(char* content) : next_(content) {}

  void operator()(T value) { (*this)(&value, 1); }
  void operator()(const T* values, std::size_t count) {
    if (count > 0)
      std::memcpy(std::exchange(next_, next_ + count * sizeof(T)), values, count * sizeof(T));
  }

 private:
  char* next_;
};

// Appends records to a string, or writes them into fixed memory without allocating.
//
// Fixed memory fills from the front with records, and from the back with the workspace that saving
// needs. Once the two meet the writer only counts, so that it can tell how much would be enough.
class RecordWriter {
 public:
  explicit RecordWriter(std::string& bytes) : growing_(&bytes) {}
  explicit RecordWriter(std::span<char> memory) : memory_(memory) {}
  RecordWriter(const RecordWriter&) = delete;
  RecordWriter& operator=(const RecordWriter&) = delete;
  ~RecordWriter() = default;

  // These two return room that is valid until the next call, or null if the memory is full.
  char* extend(std::size_t size);
  char* add(std::string_view name, Type type, std::size_t size);

  void add(std::string_view name, Type type, std::string_view content) {
    if (char* room = add(name, type, content.size())) content.copy(room, content.size());
  }
  void text(std::string_view name, std::string_view text) { add(name, Type::text, text); }

  template <Number T>
  void numbers(std::string_view name, std::span<const T> values) {
    add(name, type_of<T>(), {reinterpret_cast<const char*>(values.data()), values.size_bytes()});
  }
  template <Number T>
  void number(std::string_view name, T value) {
    numbers<T>(name, {&value, 1});
  }
  // `write(put)` must give exactly `count` numbers to a NumberWriter. It may not be called at all.
  template <Number T>
  void stream(std::string_view name, std::size_t count, const auto& write,
              Type type = type_of<T>()) {
    if (char* room = add(name, type, count * sizeof(T))) {
      NumberWriter<T> put(room);
      write(put);
    }
  }

  // The records that `write()` adds go inside.
  void group(std::string_view name, const auto& write) {
    add(name, Type::group, std::size_t{0});
    const std::size_t start = size();
    write();
    const std::uint64_t length = size() - start;
    if (fits()) std::memcpy(data() + start - sizeof length, &length, sizeof length);
  }

  // Workspace, aligned for any type. Null if there is no fixed memory, or too little.
  void* borrow(std::size_t size);
  // What `work()` borrows is free again after it.
  void reusing_workspace(const auto& work) {
    const std::size_t before = borrowed_;
    work();
    borrowed_ = before;
  }
  // Notes that a later save of the same model may need this many bytes more.
  void allow_growth(std::size_t size) { growth_ += size; }

  [[nodiscard]] char* data() { return growing_ != nullptr ? growing_->data() : memory_.data(); }
  [[nodiscard]] std::size_t size() const { return growing_ != nullptr ? growing_->size() : size_; }
  [[nodiscard]] bool fits() const { return most_used_ <= memory_.size(); }
  // Fixed memory that will do for this save and later ones.
  [[nodiscard]] std::size_t ample_size() const { return size_ + most_borrowed_ + growth_; }

 private:
  std::string* growing_ = nullptr;
  std::span<char> memory_;
  std::size_t size_ = 0;
  std::size_t borrowed_ = 0;
  std::size_t most_borrowed_ = 0;
  std::size_t most_used_ = 0;  // by records and workspace at once
  std::size_t growth_ = 0;
};

}  // namespace rescp
