#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include "checkpoint/archive.hpp"
#include "parts/search.hpp"
#include "rescp/data.hpp"

namespace rescp {

// Exact weighted quantiles of sorted values. `walk` adds up weights from each end only as far as
// the largest mass that will be cut off, and one walk then serves every level.
class Tails {
 public:
  explicit Tails(std::size_t capacity) : low_(capacity + 1), high_(capacity + 1) {}

  // `weight(i)` is that of the i-th smallest of n >= 1 values.
  void walk(std::size_t n, const auto& weight, double low_mass, double high_mass) {
    low_count_ = accumulate(low_.data(), n, low_mass, weight);
    high_count_ =
        accumulate(high_.data(), n, high_mass, [&](std::size_t i) { return weight(n - 1 - i); });
  }

  // The extreme values left after cutting off at most `mass` at one end.
  template <class Value>
  [[nodiscard]] double lower(std::span<const Value> sorted, double mass) const {
    return sorted[cut(low_.data(), 0, low_count_, mass)];
  }
  template <class Value>
  [[nodiscard]] double upper(std::span<const Value> sorted, double mass) const {
    return sorted[sorted.size() - 1 - cut(high_.data(), 0, high_count_, mass)];
  }

  // The shortest interval that cuts off at most `mass` in all; of equals, the lowest.
  template <class Value>
  [[nodiscard]] Interval shortest(std::span<const Value> sorted, double mass) const {
    Search<Value> search{*this, sorted, mass};
    const Cuts first = search.best = search.complete(0, 0, high_count_);
    const Cuts last = search.complete(cut(low_.data(), 0, low_count_, mass), 0, first.high);
    search.consider(last);
    search.between(first, last);
    return {sorted[search.best.low], sorted[sorted.size() - 1 - search.best.high]};
  }

  void describe(Archive& archive) {
    archive.scratch(low_);
    archive.scratch(high_);
  }

 private:
  // How many values are cut off at each end.
  struct Cuts {
    std::size_t low;
    std::size_t high;
  };

  // Branch and bound over the low cut. No choice between two others is shorter than the lower
  // end of the later with the upper end of the earlier, which rules out most of them unseen.
  template <class Value>
  struct Search {
    const Tails& tails;
    std::span<const Value> sorted;
    double mass;
    Cuts best{};

    [[nodiscard]] double width(Cuts cuts) const {
      return double{sorted[sorted.size() - 1 - cuts.high]} - sorted[cuts.low];
    }
    [[nodiscard]] bool beats_best(double candidate, std::size_t low) const {
      return candidate < width(best) || (candidate == width(best) && low < best.low);
    }
    [[nodiscard]] Cuts complete(std::size_t low, std::size_t least, std::size_t most) const {
      return {low, cut(tails.high_.data(), least, most, mass - tails.low_[low])};
    }
    void consider(Cuts cuts) {
      if (beats_best(width(cuts), cuts.low)) best = cuts;
    }
    void between(Cuts first, Cuts last) {  // NOLINT(misc-no-recursion): at most log2(n) deep
      if (last.low - first.low < 2 || !beats_best(width({last.low, first.high}), first.low)) return;
      const Cuts middle = complete((first.low + last.low) / 2, last.high, first.high);
      consider(middle);
      between(first, middle);
      between(middle, last);
    }
  };

  // Sets sums[k] to the weight of the first k values, and returns how many fit in `mass`.
  // One value is always left.
  static std::size_t accumulate(double* sums, std::size_t n, double mass, const auto& weight) {
    double total = 0;
    std::size_t count = 0;
    // Four at a time, so that an addition need not wait for the one before.
    for (; count + 4 < n; count += 4) {
      const double first = weight(count);
      const double two = first + weight(count + 1);
      const double three = two + weight(count + 2);
      const double after = total + (three + weight(count + 3));
      if (!(after <= mass)) break;
      sums[count + 1] = total + first;
      sums[count + 2] = total + two;
      sums[count + 3] = total + three;
      sums[count + 4] = total = after;
    }
    while (count + 1 < n && (total += weight(count)) <= mass) sums[++count] = total;
    return count;
  }

  // The largest k from `least` to `most` with sums[k] <= mass, or `least`.
  static std::size_t cut(const double* sums, std::size_t least, std::size_t most, double mass) {
    if (sums[most] <= mass) return most;
    return least + count_while(most - least, [=](auto i) { return sums[least + i + 1] <= mass; });
  }

  Buffer<double> low_;
  Buffer<double> high_;
  std::size_t low_count_ = 0;
  std::size_t high_count_ = 0;
};

}  // namespace rescp
