#pragma once

#include <cstddef>
#include <numeric>
#include <vector>

namespace rescp {

// Which stored item each present one is loaded from. Several may have one source.
struct Sources {
  static constexpr std::size_t none = static_cast<std::size_t>(-1);  // it keeps its default

  static Sources same(std::size_t count) {
    Sources sources{count, std::vector<std::size_t>(count)};
    std::iota(sources.of.begin(), sources.of.end(), 0);
    return sources;
  }

  std::size_t stored = 0;
  std::vector<std::size_t> of;
};

// How to load what was learned into a model of another shape, as when a table gains a lead or a
// level, or changes its resolution.
struct Reshape {
  Sources learners;
  Sources horizons;
  Sources levels;
  bool cycles_last_as_long = true;  // even if they have another number of steps
};

}  // namespace rescp
