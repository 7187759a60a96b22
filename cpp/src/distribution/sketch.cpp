#include "distribution/sketch.hpp"

#include <algorithm>

#include "distribution/normal.hpp"

namespace rescp::distribution {
namespace {

// How many times the chance beyond a knot has halved since the median.
const auto& knot_halvings() {
  static const auto counts = [] {
    std::array<double, knot_tails.size()> found{};
    for (std::size_t i = 0; i < found.size(); ++i) found[i] = std::log2(0.5 / knot_tails[i]);
    return found;
  }();
  return counts;
}

// `at(i)` is the i-th knot from the median, on one side.
//
// In a generalised Pareto tail of index k, each halving of the chance moves the quantile 2^k times
// as far as the one before. So the mean steps of the two outermost stretches of knots give k, as in
// Pickands' estimator. That is noisy, and is shrunk to a prior.
void fit_tail(const auto& at, std::size_t last, double count) {
  constexpr std::size_t stretch = 3;
  const auto& halvings = knot_halvings();
  const auto mean_step = [&](std::size_t from, std::size_t to) {
    return (at(to) - at(from)) / (halvings[to] - halvings[from]);
  };
  const std::size_t middle = last - std::min(last, stretch);
  const std::size_t first = middle - std::min(middle, stretch);
  double step = mean_step(middle, last);
  double index = tuning::prior_tail_index;
  if (first < middle && step != 0 && at(first) != at(middle)) {
    const double fitted =
        std::log2(step / mean_step(first, middle)) * 2 / (halvings[last] - halvings[first]);
    index += count / (count + tuning::prior_tail_scores) * (fitted - index);
    index = std::min(std::max(tuning::least_tail_index, index), tuning::most_tail_index);
  }
  const double growth = std::exp2(index);
  for (std::size_t i = last + 1; i < median_knot; ++i) {
    step *= i == last + 1 ? growth * growth : growth;  // the mean step lay one knot further in
    at(i) = at(i - 1) + step * (halvings[i] - halvings[i - 1]);
  }
  const double* scores = &knot_scores()[knot_count - 3];
  at(median_knot) = at(median_knot - 1) + step * (scores[2] - scores[1]) / (scores[1] - scores[0]);
}

}  // namespace

const Quantiles& knot_scores() {
  static const Quantiles scores = [] {
    Quantiles found{};
    for (std::size_t i = 0; i < knot_count; ++i) found[i] = normal_score(knot_chance(i));
    return found;
  }();
  return scores;
}

void shift_middle(Quantiles& quantiles, const ByMiddleKnot& shifts) {
  quantiles[median_knot] += shifts[1];
  for (std::size_t distance = 1; distance <= median_knot; ++distance) {
    const double share = static_cast<double>(std::min(distance, middle_reach)) / middle_reach;
    quantiles[median_knot - distance] += shifts[1] + share * (shifts[0] - shifts[1]);
    quantiles[median_knot + distance] += shifts[1] + share * (shifts[2] - shifts[1]);
  }
}

std::size_t resolved_knots(double count) {
  std::size_t last = 3;  // the quartiles, however few the values
  while (last + 2 < median_knot && knot_tails[last + 1] * (count + 1) >= tuning::scores_beyond_knot)
    ++last;
  return last;
}

void fit_tails(Quantiles& quantiles, double count) {
  const std::size_t last = resolved_knots(count);
  fit_tail([&](std::size_t i) -> double& { return quantiles[median_knot - i]; }, last, count);
  fit_tail([&](std::size_t i) -> double& { return quantiles[median_knot + i]; }, last, count);
}

Sketch Sketch::of_weighted_errors(std::span<const double> sorted, const std::uint32_t* positions,
                                  const float* weights) {
  const auto zeros = std::ranges::equal_range(sorted, 0.0);
  const std::size_t first_zero = zeros.begin() - sorted.begin();
  const std::size_t skipped = zeros.size() > 1 ? zeros.size() : 0;
  const std::size_t count = sorted.size() - skipped;
  const auto place = [&](std::size_t i) { return i < first_zero ? i : i + skipped; };
  const auto weight = [&](std::size_t i) { return double{weights[positions[place(i)]]}; };
  double total = 0;
  double squares = 0;
  for (std::size_t i = 0; i < count; ++i) {
    total += weight(i);
    squares += weight(i) * weight(i);
  }
  if (!(squares > 0)) return of_point(0);
  double on_zero = 0;
  for (std::size_t i = 0; i < skipped; ++i) on_zero += weights[positions[first_zero + i]];

  Sketch sketch;
  sketch.masses[0].chance = on_zero / (on_zero + total);
  // Such errors with none beyond them are an edge.
  if (skipped > 0 && sorted.front() == 0) sketch.range.lower = 0;
  if (skipped > 0 && sorted.back() == 0) sketch.range.upper = 0;
  const double effective = total * total / squares;
  const std::size_t resolved = resolved_knots(effective);
  std::size_t i = 0;
  double through = weight(0);
  for (std::size_t knot = median_knot - resolved; knot <= median_knot + resolved; ++knot) {
    while (through < knot_chance(knot) * total && i + 1 < count) through += weight(++i);
    sketch.quantiles[knot] = sorted[place(i)];
  }
  fit_tails(sketch.quantiles, effective);
  return sketch;
}

}  // namespace rescp::distribution
