#include "parts/feature_list.hpp"

#include <algorithm>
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

std::string FeatureLabels::text() const {
  std::string text;
  for (const Label& label : labels_) {
    text += label.name;
    if (label.number != Label::unnumbered) {
      text.append("[").append(std::to_string(label.number)).append("]");
    }
    text += '\n';
  }
  return text;
}

void FeatureMatch::match(Archive& archive, std::string_view name, const FeatureLabels& labels) {
  std::string present = labels.text();
  std::string stored;
  archive.text(name, archive.saving() ? present : stored);
  if (archive.saving() || stored == present) {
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
