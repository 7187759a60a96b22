#include "parts/feature_list.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <functional>
#include <numeric>
#include <unordered_map>

namespace rescp {
namespace {

std::vector<std::string_view> lines(std::string_view text) {
  std::vector<std::string_view> found;
  for (std::size_t start = 0; start < text.size(); start += found.back().size() + 1) {
    found.push_back(text.substr(start, text.find('\n', start) - start));
  }
  return found;
}

}  // namespace

// Gives the text to `put(characters, count)`, a piece at a time.
void FeatureLabels::write_text(const auto& put) const {
  for (const Label& label : labels_) {
    put(label.name, std::strlen(label.name));
    if (label.number != Label::unnumbered) {
      std::array<char, std::numeric_limits<std::size_t>::digits10 + 1> digits{};
      const char* end =
          std::to_chars(digits.data(), digits.data() + digits.size(), label.number).ptr;
      put("[", 1);
      put(digits.data(), end - digits.data());
      put("]", 1);
    }
    put("\n", 1);
  }
}

std::string FeatureLabels::text() const {
  std::string text;
  write_text([&](const char* piece, std::size_t count) { text.append(piece, count); });
  return text;
}

void FeatureLabels::save(Archive& archive, std::string_view name) const {
  std::size_t size = 0;
  write_text([&](const char*, std::size_t count) { size += count; });
  archive.stream_text(name, size, [&](auto& put) { write_text(std::ref(put)); });
}

void FeatureMatch::match(Archive& archive, std::string_view name, const FeatureLabels& labels) {
  present_ = labels.size();
  if (archive.saving()) return labels.save(archive, name);
  const std::string present = labels.text();
  std::string stored;
  archive.text(name, stored);
  if (stored == present) {
    places_.resize(labels.size());
    std::iota(places_.begin(), places_.end(), 0);
    return;
  }
  std::unordered_map<std::string_view, std::size_t> unclaimed;
  for (const std::string_view label : lines(present)) unclaimed.emplace(label, unclaimed.size());
  for (const std::string_view label : lines(stored)) {
    const auto found = unclaimed.extract(label);
    places_.push_back(found ? found.mapped() : dropped);
  }
}

}  // namespace rescp
