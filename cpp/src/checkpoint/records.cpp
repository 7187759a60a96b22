#include "checkpoint/records.hpp"

#include <cmath>
#include <limits>

namespace rescp {
namespace {

// Calls `use` with a zero of the C++ type that a type of number stands for.
auto with_number(Type type, const auto& use) {
  switch (type) {
    case Type::f64:
      return use(double{});
    case Type::f32:
      return use(float{});
    case Type::i64:
      return use(std::int64_t{});
    case Type::i32:
      return use(std::int32_t{});
    case Type::i16:
      return use(std::int16_t{});
    case Type::i8:
      return use(std::int8_t{});
    case Type::u64:
      return use(std::uint64_t{});
    case Type::u32:
      return use(std::uint32_t{});
    case Type::u16:
      return use(std::uint16_t{});
    case Type::u8:
      return use(std::uint8_t{});
    default:
      corrupt("a record that should hold numbers has the type ", static_cast<int>(type));
  }
}

template <class T>
bool can_hold(double value) {
  if constexpr (std::is_floating_point_v<T>) {
    return true;
  } else {
    using Limits = std::numeric_limits<T>;
    return value == std::floor(value) && value >= static_cast<double>(Limits::min()) &&
           value < std::ldexp(1.0, Limits::digits);
  }
}

}  // namespace

std::size_t size_of(Type type) {
  return with_number(type, [](auto zero) { return sizeof zero; });
}

std::string_view ByteReader::take(std::uint64_t size) {
  if (size > rest_.size()) corrupt("a record runs past its end");
  const std::string_view taken = rest_.substr(0, size);
  rest_.remove_prefix(size);
  return taken;
}

std::string_view Record::text() const {
  if (type != Type::text) corrupt("a record that should hold text does not");
  return content;
}

std::string Record::converted(Type wanted) const {
  if (content.size() % size_of(type) != 0) corrupt("a record ends inside a number");
  if (type == wanted) return std::string(content);
  std::string bytes;
  for (ByteReader reader(content); reader.left() > 0;) {
    const double value = with_number(
        type, [&]<class From>(From) { return static_cast<double>(reader.number<From>()); });
    with_number(wanted, [&]<class To>(To) {
      if (!can_hold<To>(value)) corrupt("a record holds ", value, ", which is out of its range");
      const auto number = static_cast<To>(value);
      bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
    });
  }
  return bytes;
}

GroupReader::GroupReader(const Record& group) : GroupReader(group.content) {
  if (group.type != Type::group) corrupt("a record that should hold others does not");
}

std::optional<Record> GroupReader::next() {
  if (cursor_.left() == 0) return std::nullopt;
  const std::string_view name = cursor_.take(cursor_.number<std::uint8_t>());
  const auto type = static_cast<Type>(cursor_.number<std::uint8_t>());
  return Record{name, type, cursor_.take(cursor_.number<std::uint64_t>())};
}

std::optional<Record> GroupReader::find(std::string_view name) {
  const std::size_t started_at = cursor_.left();
  while (const auto record = next()) {
    if (record->name == name) return record;
  }
  for (cursor_ = ByteReader(content_); cursor_.left() > started_at;) {
    if (const auto record = next(); record && record->name == name) return record;
  }
  return std::nullopt;
}

GroupReader GroupReader::group(std::string_view name) {
  const auto record = find(name);
  return record ? GroupReader(*record) : GroupReader();
}

}  // namespace rescp
