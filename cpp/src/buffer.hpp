#pragma once

#include <cstddef>
#include <memory>
#include <new>
#include <type_traits>

namespace rescp {

constexpr std::size_t round_up(std::size_t count, std::size_t unit) {
  return (count + unit - 1) / unit * unit;
}

// A fixed-size array that has no memory until `allocate`, so that a model can be measured, and
// refused, before it takes any. It starts on a cache line and has a spare one at its end, so
// kernels may run over by up to one vector.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);
  static constexpr std::size_t line = 64;

 public:
  Buffer() = default;
  explicit Buffer(std::size_t size, T fill = {}) : size_(size), fill_(fill) {}

  void allocate() {
    const std::size_t padded = size_ + (line + sizeof(T) - 1) / sizeof(T);
    data_.reset(static_cast<T*>(::operator new(padded * sizeof(T), std::align_val_t{line})));
    std::uninitialized_fill_n(data_.get(), padded, fill_);
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  T* data() { return data_.get(); }
  [[nodiscard]] const T* data() const { return data_.get(); }
  T& operator[](std::size_t i) { return data()[i]; }
  const T& operator[](std::size_t i) const { return data()[i]; }
  T* begin() { return data(); }
  T* end() { return data() + size_; }
  [[nodiscard]] const T* begin() const { return data(); }
  [[nodiscard]] const T* end() const { return data() + size_; }

 private:
  struct Free {
    void operator()(T* data) const { ::operator delete(data, std::align_val_t{line}); }
  };
  std::unique_ptr<T, Free> data_;
  std::size_t size_ = 0;
  T fill_{};
};

}  // namespace rescp
