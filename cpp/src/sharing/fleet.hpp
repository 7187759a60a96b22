// One set of learners for many series. docs/sharing.md has the equations.
//
// It learns from samples, one at a time and in the order given. What it has learned is read through
// a Rule, which is a plain value: any number of threads may use one, and it stays as it was.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "parts/ridge.hpp"
#include "sharing/rule.hpp"
#include "sharing/score_histogram.hpp"

namespace rescp::sharing {

// A forecast whose actual has come.
struct Sample {
  const Situation& situation;
  const float* features;
  std::size_t fold;  // see fold_of
  double y;
  const Interval* issued;  // the intervals that it had, at this warm level
  double warm_level;
};

class Fleet {
 public:
  // The layout outlives the fleet, which has no memory until it is described to an archive.
  Fleet(const Layout& layout, double gamma);

  [[nodiscard]] const Features& features() const { return features_; }

  void learn(const Sample& sample);
  // After the samples of one step.
  void end_step();
  // Makes no allocation once `rule` has been written before.
  void write(Rule& rule) const;
  // After `write`, what a Loan needs.
  void write_shapes(Rule& rule) const;

  [[nodiscard]] double samples() const { return samples_; }
  // Returns how the stored features match, for the samples that the caller has kept.
  std::array<FeatureMatch, 2> describe(Archive& archive);

 private:
  // The errors of one series move together, so readouts that have just learned some would flatter
  // the rest. Each of two folds therefore scores the other's samples, and a rule is their mean.
  struct Fold {
    Ridge scale;  // log(scale / unit)
    Ridge bias;
  };
  struct Outputs {
    double log_scale;
    double scale;  // in units
    double bias;   // in scales
  };
  struct Steering {
    double log_width = 0;
    double judged = 0;  // these two in the step in hand
    double excess = 0;
  };
  // The scores of one kind of forecast, and for those with no readouts their geometric mean size.
  struct Scores {
    ScoreHistogram histogram;
    Count count;
    double log_size = 0;
  };

  [[nodiscard]] double width_factor(std::size_t level) const;
  // The scores that cut off `tail` at each end, drawn towards a prior while few lie beyond.
  [[nodiscard]] Interval cut(std::size_t kind, double tail) const;
  Outputs read_out(Fold& fold, const float* features);
  // Returns the sample's scale over its series' usual one.
  double train(const Sample& sample);
  void count_plain(Kind kind, double size, int lead);
  void steer(const Sample& sample, double importance);

  const Layout& layout_;
  Features features_;
  bool steers_;
  std::array<Fold, 2> folds_;
  Buffer<double> inputs_;
  std::array<Scores, kinds> scores_;
  Buffer<Steering> steering_;  // [level]
  double samples_ = 0;
  double steps_ = 0;
};

// A series keeps to one fold for long stretches of the steps at which it issues.
std::size_t fold_of(std::uint64_t series, std::int64_t issue_time);
// A number in [0, 1) that decides whether a forecast is among those that train the fleet.
double sampling_draw(std::uint64_t series, std::uint64_t target, std::uint64_t lead);

}  // namespace rescp::sharing
