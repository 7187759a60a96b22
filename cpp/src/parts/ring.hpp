#pragma once

#include <cstddef>
#include <cstdint>

#include "checkpoint/archive.hpp"

namespace rescp {

// The bookkeeping of a first-in first-out buffer. Oldest first, its positions are
// `next() .. size() - 1` and then `0 .. next() - 1`.
class Ring {
 public:
  explicit Ring(std::size_t capacity) : capacity_(static_cast<std::uint32_t>(capacity)) {}

  // Takes the next position, which is the oldest once the ring is full.
  std::size_t push() {
    const std::uint32_t position = next_;
    next_ = position + 1 == capacity_ ? 0 : position + 1;
    size_ += full() ? 0 : 1;
    return position;
  }

  [[nodiscard]] std::size_t capacity() const { return capacity_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t next() const { return next_; }
  [[nodiscard]] bool full() const { return size_ == capacity_; }
  // 0 for the newest.
  [[nodiscard]] std::size_t age(std::size_t position) const {
    return std::size_t{next_} - 1 - position + (position >= next_ ? capacity_ : 0);
  }

  [[nodiscard]] Rows used() const { return Rows::first(size_); }

  void describe(Archive& archive) {
    archive("size", size_);
    archive("next", next_);
    archive.require([&] { return next_ < capacity_ && (full() || next_ == size_); });
  }

 private:
  std::uint32_t capacity_;
  std::uint32_t size_ = 0;
  std::uint32_t next_ = 0;
};

}  // namespace rescp
