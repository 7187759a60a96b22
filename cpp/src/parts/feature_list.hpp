// A readout lists its features once, in a function that calls `add(label, value)` for each.
// Given a FeatureWriter, that function writes the values. Given a FeatureLabels and any inputs of
// the right shape, it counts and names them. A third argument is a weight to start from.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "checkpoint/archive.hpp"

namespace rescp {

// A name, with a number if there is such a feature for each cycle, unit or covariate. Checkpoints
// store weights under these, so a feature whose meaning changes needs a new name.
struct Label {
  static constexpr std::size_t unnumbered = std::numeric_limits<std::size_t>::max();
  Label(const char* name, std::size_t number = unnumbered) : name(name), number(number) {}

  const char* name;
  std::size_t number;
};

class FeatureWriter {
 public:
  explicit FeatureWriter(double* values) : next_(values) {}
  void operator()(Label /*label*/, double value, double /*first_weight*/ = 0) { *next_++ = value; }

 private:
  double* next_;
};

class FeatureLabels {
 public:
  void operator()(Label label, double /*value*/, double first_weight = 0) {
    labels_.push_back(label);
    first_weights_.push_back(first_weight);
  }
  void append(const FeatureLabels& more) {
    labels_.insert(labels_.end(), more.labels_.begin(), more.labels_.end());
    first_weights_.insert(first_weights_.end(), more.first_weights_.begin(),
                          more.first_weights_.end());
  }
  [[nodiscard]] std::size_t size() const { return labels_.size(); }
  [[nodiscard]] const std::vector<double>& first_weights() const { return first_weights_; }
  // A line for each, such as "reservoir[3]".
  [[nodiscard]] std::string text() const;
  // Saves that text, without allocating.
  void save(Archive& archive, std::string_view name) const;

 private:
  void write_text(const auto& put) const;

  std::vector<Label> labels_;
  std::vector<double> first_weights_;
};

// How the features in a checkpoint match a readout's present ones.
class FeatureMatch {
 public:
  static constexpr std::size_t dropped = std::numeric_limits<std::size_t>::max();

  // Saves the labels that `list()` returns, or matches them with those that were saved.
  FeatureMatch(Archive& archive, std::string_view name, const auto& list) {
    if (archive.transfers()) match(archive, name, list());
  }

  // In a load: for each stored feature, its place among the present ones, or `dropped`.
  [[nodiscard]] const std::vector<std::size_t>& places() const { return places_; }

  // Rows of features, which lie at `offset` within each `stride` values. A feature that was not
  // stored is left as it is.
  template <class T>
  void table(Archive& archive, std::string_view name, Buffer<T>& buffer, const Rows& rows,
             std::size_t stride, std::size_t offset = 0) const {
    archive.stream<T>(name, rows.size() * present_, [&](auto& put) {
      for (std::size_t i = 0; i < rows.size(); ++i)
        put(&buffer[rows[i] * stride + offset], present_);
    });
    if (!archive.loading()) return;
    std::vector<T> stored;
    archive.any_numbers(name, stored);
    archive.require([&] { return stored.size() == rows.size() * places_.size(); });
    for (std::size_t i = 0; i < rows.size(); ++i) {
      for (std::size_t j = 0; j < places_.size(); ++j) {
        if (places_[j] == dropped) continue;
        buffer[rows[i] * stride + offset + places_[j]] = stored[i * places_.size() + j];
      }
    }
  }

 private:
  void match(Archive& archive, std::string_view name, const FeatureLabels& labels);

  std::size_t present_ = 0;  // how many features there are
  std::vector<std::size_t> places_;
};

}  // namespace rescp
