#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "checkpoint/record_writer.hpp"

namespace rescp {

// An array that a save or a load needs for a while. A snapshot, which must not allocate, borrows it
// from its writer's memory.
template <class T>
class Temporary {
  static_assert(std::is_trivially_destructible_v<T>);

 public:
  Temporary() = default;
  explicit Temporary(std::vector<T> items) : owned_(std::move(items)) {}
  // The writer may be null.
  Temporary(RecordWriter* writer, std::size_t size) {
    void* const room = writer != nullptr ? writer->borrow(size * sizeof(T)) : nullptr;
    if (room == nullptr) {
      owned_.resize(size);
      return;
    }
    borrowed_ = {static_cast<T*>(room), size};
    std::uninitialized_value_construct(borrowed_.begin(), borrowed_.end());
  }

  [[nodiscard]] std::span<T> items() { return owned_.empty() ? borrowed_ : std::span<T>(owned_); }
  [[nodiscard]] std::span<const T> items() const {
    return owned_.empty() ? std::span<const T>(borrowed_) : std::span<const T>(owned_);
  }
  [[nodiscard]] std::size_t size() const { return items().size(); }
  T& operator[](std::size_t i) { return items()[i]; }
  const T& operator[](std::size_t i) const { return items()[i]; }

  // Drops all but the first items.
  void keep(std::size_t count) {
    if (owned_.empty()) {
      borrowed_ = borrowed_.first(count);
    } else {
      owned_.resize(count);
    }
  }

 private:
  std::span<T> borrowed_;
  std::vector<T> owned_;
};

}  // namespace rescp
