// From a sketch to a margin. The issued bounds carry all that a method has learned for its levels,
// steering included, so they are anchors: the sketch is stretched between them and beyond them.
#include <array>

#include "distribution/margin.hpp"
#include "distribution/normal.hpp"
#include "rescp/limits.hpp"

namespace rescp::distribution {
namespace {

constexpr std::size_t most_anchors = std::size_t{2} * limits::levels;
constexpr std::size_t most_masses = std::tuple_size_v<decltype(Sketch::masses)>;

// A rising, piecewise linear map of values.
class Stretch {
 public:
  // Leaves out a point that would make it fall or jump.
  void add(double from, double to) {
    const std::size_t place =
        count_while(count_, [&](std::size_t i) { return points_[i].from < from; });
    if (place > 0 && points_[place - 1].to > to) return;
    if (place < count_ && (points_[place].from == from || points_[place].to < to)) return;
    std::copy_backward(&points_[place], &points_[count_], &points_[count_ + 1]);
    points_[place] = {from, to};
    ++count_;
  }

  // With at least one point. Each tail stretches as its outermost point has, seen from the median.
  // A point near the median says little of that, so `least_reach` is added to both distances.
  void apply(std::span<Margin::Knot> knots, double median, double least_reach) const {
    const auto tail_slope = [&](const Point& end, double outwards) {
      const double before = outwards * (end.from - median) + least_reach;
      const double after = outwards * (end.to - median) + least_reach;
      if (!(before > least_reach)) return 1.0;
      return std::clamp(after / before, 1 / tuning::tail_stretch_limit, tuning::tail_stretch_limit);
    };
    auto knot = knots.begin();
    for (std::size_t next = 0; next <= count_; ++next) {
      const bool is_last = next == count_;
      const Point& start = points_[next == 0 ? 0 : next - 1];
      const Point end = is_last ? Point{HUGE_VAL, HUGE_VAL} : points_[next];
      const double slope = is_last || next == 0 ? tail_slope(start, is_last ? 1 : -1)
                                                : (end.to - start.to) / (end.from - start.from);
      for (; knot != knots.end() && knot->value < end.from; ++knot) {
        knot->value = std::min(end.to, start.to + slope * (knot->value - start.from));
      }
    }
  }

 private:
  struct Point {
    double from;
    double to;
  };
  std::array<Point, most_anchors + most_masses + middle_knots.size() + 1> points_;
  std::size_t count_ = 0;
};

}  // namespace

class Margin::Anchoring {
 public:
  Anchoring(Margin& margin, const Sketch& sketch) : margin_(margin), masses_(sketch.masses) {
    for (PointMass& mass : masses_) {
      if (!(mass.chance >= tuning::least_mass)) mass.chance = 0;
    }
    if (masses_[0].value > masses_[1].value) std::swap(masses_[0], masses_[1]);
  }

  // With the masses m, the chance c of any other value becomes (1 - sum m) c + the m below it.
  void add_masses() {
    const double rest = 1 - masses_[0].chance - masses_[1].chance;
    if (rest == 1) return;
    std::array<Knot, 2 * most_masses> ends{};
    std::size_t count = 0;
    double below = 0;
    for (const auto [value, chance] : masses_) {
      if (chance == 0) continue;
      const double start = below + rest * normal_chance(margin_.crossing(value, false));
      ends[count++] = {bounded_score(start), value};
      ends[count++] = {bounded_score(start + chance), value};
      below += chance;
    }
    for (std::size_t i = 0; i < knot_count; ++i) {
      double chance = rest * knot_chance(i);
      for (const PointMass& mass : masses_)
        chance += mass.value <= knots_[i].value ? mass.chance : 0;
      knots_[i].score = bounded_score(chance);
    }
    for (const Knot& end : std::span(ends).first(count)) pin(end);
  }

  void find_anchors(const Issued& issued, const Layout& layout, bool are_shortest) {
    const Side side = layout.options.side;
    Interval tails{1, 1};  // of the level before, which lies within this one
    for (const std::size_t index : layout.level_order) {
      const double level = layout.options.levels[index];
      const Interval bounds = issued.intervals[index];
      const bool is_warm = level <= issued.warm_level;
      const double tail = layout.tail(level);
      const double lower = are_shortest && is_warm ? 2 * tail * share_below(bounds) : tail;
      tails = {std::min(tails.lower, lower), std::min(tails.upper, 2 * tail - lower)};
      const Interval scores{bounded_score(tails.lower), -bounded_score(tails.upper)};
      Interval& resolved = margin_.resolved_;
      if (side != Side::upper) {
        if (is_warm) add_anchor(scores.lower, bounds.lower);
        if (!is_warm) resolved.lower = std::max(resolved.lower, scores.lower + same_score);
      }
      if (side != Side::lower) {
        if (is_warm) add_anchor(scores.upper, bounds.upper);
        if (!is_warm) resolved.upper = std::min(resolved.upper, scores.upper - same_score);
      }
    }
  }

  // Point masses stay where they are, and so does the middle, which is learned for itself.
  void stretch() {
    const double median = margin_.unrounded(0);
    Stretch stretch;
    for (const Anchor& anchor : anchors()) {
      const bool is_on_mass = std::ranges::any_of(masses_, [&](const PointMass& mass) {
        return mass.chance > 0 && mass.value == anchor.sketched;
      });
      if (!is_on_mass) stretch.add(anchor.sketched, anchor.knot.value);
    }
    for (const auto [value, chance] : masses_) {
      if (chance > 0) stretch.add(value, value);
    }
    for (const std::size_t knot : {median_knot, middle_knots.front(), middle_knots.back()}) {
      const double value = margin_.unrounded(knot_scores()[knot]);
      stretch.add(value, value);
    }
    const double least_reach = (margin_.unrounded(0.25) - margin_.unrounded(-0.25)) / 2;
    stretch.apply(knots_, median, least_reach);
    for (const Anchor& anchor : anchors()) pin(anchor.knot);
  }

 private:
  struct Anchor {
    Knot knot;
    double sketched;  // the value at its score before
  };

  [[nodiscard]] std::span<const Anchor> anchors() const { return {anchors_.data(), count_}; }

  // Of the sketch's chance outside these bounds.
  [[nodiscard]] double share_below(Interval bounds) const {
    constexpr double least = 1e-4;
    const double below = least + normal_chance(margin_.crossing(bounds.lower, false));
    const double above = least + normal_chance(-margin_.crossing(bounds.upper, true));
    return below / (below + above);
  }

  // A bound on the grid or on a limit stands for every value that gives it, and takes the nearest.
  void add_anchor(double score, double bound) {
    Interval& range = margin_.range_;
    range = {std::min(range.lower, bound), std::max(range.upper, bound)};
    const double sketched = margin_.unrounded(score);
    const double room = 0.499 * margin_.tick_;
    const double least = bound == range.lower && sketched < bound ? sketched : bound - room;
    const double most = bound == range.upper && sketched > bound ? sketched : bound + room;
    anchors_[count_++] = {{score, std::clamp(sketched, least, most)}, sketched};
  }

  // Adds a knot, and moves those that would cross it.
  void pin(Knot knot) {
    const auto place = std::ranges::find_if(
        knots_, [&](const Knot& other) { return other.score >= knot.score - same_score; });
    auto own = place;
    if (place == knots_.end() || place->score > knot.score + same_score) {
      own = knots_.insert(place, knot);
    }
    for (auto next = own; next != knots_.begin() && next[-1].value > knot.value; --next) {
      next[-1].value = knot.value;
    }
    for (;
         own != knots_.end() && (own->value < knot.value || own->score <= knot.score + same_score);
         ++own) {
      own->value = knot.value;
    }
  }

  Margin& margin_;
  std::vector<Knot>& knots_ = margin_.knots_;
  std::array<PointMass, most_masses> masses_;  // lowest first
  std::array<Anchor, most_anchors> anchors_;   // lowest level first
  std::size_t count_ = 0;
};

void Margin::set(const Sketch& sketch, const Issued& issued, const Layout& layout) {
  set_open(issued.forecast, layout);
  resolved_ = {-HUGE_VAL, HUGE_VAL};
  range_ = {allowed(sketch.range.lower), allowed(sketch.range.upper)};
  knots_.reserve(knot_count + 2 * (layout.levels() + most_masses));
  knots_.resize(knot_count);
  const Quantiles& scores = knot_scores();
  double highest = -HUGE_VAL;
  for (std::size_t i = 0; i < knot_count; ++i) {
    knots_[i] = {scores[i], highest = std::max(highest, sketch.quantiles[i])};
  }
  Anchoring anchoring(*this, sketch);
  anchoring.add_masses();
  anchoring.find_anchors(issued, layout, sketch.has_shortest_intervals);
  anchoring.stretch();
}

}  // namespace rescp::distribution
