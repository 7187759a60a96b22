// Named, typed records: the bytes inside a checkpoint. docs/checkpoints.md gives their layout.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "errors.hpp"

namespace rescp {

static_assert(std::endian::native == std::endian::little, "checkpoints are little-endian");

template <class... Pieces>
[[noreturn]] void corrupt(const Pieces&... pieces) {
  refuse("the checkpoint is corrupt: ", pieces..., "; restore an earlier copy");
}

// These values are stored.
enum class Type : std::uint8_t { group, text, f64, f32, i64, i32, i16, i8, u64, u32, u16, u8 };

// Not bool, of whose 256 values only two may be loaded.
template <class T>
concept Number = std::is_arithmetic_v<T> && !std::is_same_v<T, bool>;

template <Number T>
constexpr Type type_of() {
  Type widest = std::is_signed_v<T> ? Type::i64 : Type::u64;
  if (std::is_floating_point_v<T>) widest = Type::f64;
  return static_cast<Type>(static_cast<int>(widest) + std::countr_zero(8 / sizeof(T)));
}

// The bytes of one number.
std::size_t size_of(Type type);

// Takes bytes from the front, and refuses to run past the end.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  std::string_view take(std::uint64_t size);
  template <Number T>
  T number() {
    T value;
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }
  [[nodiscard]] std::size_t left() const { return rest_.size(); }

 private:
  std::string_view rest_;
};

struct Record {
  std::string_view name;
  Type type;
  std::string_view content;

  [[nodiscard]] std::string_view text() const;
  // The bytes of its numbers as another type, which must hold each of them.
  [[nodiscard]] std::string converted(Type wanted) const;

  template <Number T>
  [[nodiscard]] std::vector<T> numbers() const {
    const std::string bytes = converted(type_of<T>());
    std::vector<T> values(bytes.size() / sizeof(T));
    if (!values.empty()) std::memcpy(values.data(), bytes.data(), bytes.size());
    return values;
  }
};

// Reads the records of one group.
class GroupReader {
 public:
  explicit GroupReader(std::string_view content = {}) : content_(content), cursor_(content) {}
  explicit GroupReader(const Record& group);

  std::optional<Record> next();
  // Searches from the last record found, so reading in the order of writing needs no search.
  std::optional<Record> find(std::string_view name);
  // An absent group reads as an empty one.
  GroupReader group(std::string_view name);

 private:
  std::string_view content_;
  ByteReader cursor_;
};

}  // namespace rescp
