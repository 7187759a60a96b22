#include "checkpoint/record_writer.hpp"

#include <memory>

namespace rescp {

char* RecordWriter::extend(std::size_t size) {
  const std::size_t start = this->size();
  if (growing_ != nullptr) {
    growing_->resize(start + size);
  } else {
    size_ += size;
    most_used_ = std::max(most_used_, size_ + borrowed_);
  }
  return fits() ? data() + start : nullptr;
}

char* RecordWriter::add(std::string_view name, Type type, std::size_t size) {
  const std::uint64_t stored_size = size;
  char* out = extend(1 + name.size() + 1 + sizeof stored_size + size);
  if (out == nullptr) return nullptr;
  *out++ = static_cast<char>(name.size());
  out += name.copy(out, name.size());
  *out++ = static_cast<char>(type);
  std::memcpy(out, &stored_size, sizeof stored_size);
  return out + sizeof stored_size;
}

void* RecordWriter::borrow(std::size_t size) {
  if (growing_ != nullptr) return nullptr;
  constexpr std::size_t alignment = alignof(std::max_align_t);
  std::size_t padded = size + alignment;
  borrowed_ += padded;
  most_borrowed_ = std::max(most_borrowed_, borrowed_);
  most_used_ = std::max(most_used_, size_ + borrowed_);
  if (!fits()) return nullptr;
  void* start = memory_.data() + (memory_.size() - borrowed_);
  return std::align(alignment, size, start, padded);
}

}  // namespace rescp
