// Which leads share a learner, and how their errors are made alike.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "checkpoint/archive.hpp"

namespace rescp::tables {

// Each range of leads has a learner. Ranges widen with the lead, and with the time between cutoffs:
// forecasts that are issued once a day share one learner for three days ahead.
class LeadRanges {
 public:
  struct Range {
    int first;
    int last;      // the longest lead that it had when it began, which sets its learner's rates
    int limit;     // the first lead that is too long to join it
    double pivot;  // the lead in whose errors' unit its learner thinks

    // From 0 to 1, in the root of the lead, as errors change fastest at the shortest. -1 if it
    // began with one lead.
    [[nodiscard]] double place_of(int lead) const;
  };

  struct Change {
    static Change none(std::size_t ranges) {
      return {Sources::same(ranges), Sources::same(ranges).of};
    }

    Sources sources;                      // for each range, the old one that it is or starts from
    std::vector<std::size_t> successors;  // for each old one, the range that it has become
  };

  LeadRanges() = default;
  // With a `pool`, every range is that wide.
  LeadRanges(int spacing, std::optional<int> pool) : spacing_(spacing), pool_(pool.value_or(0)) {}

  [[nodiscard]] std::optional<std::size_t> find(int lead) const;
  // Begins ranges for those of these ascending leads that have none.
  Change admit(std::span<const int> leads);
  // For a step that is `ratio` times shorter.
  Change rescale(double ratio);
  // For the blocks of an earlier release, in order.
  void add_block(int first, int last);
  // For a table without cutoffs, which has one lead.
  void set_only(int lead);

  [[nodiscard]] std::size_t size() const { return ranges_.size(); }
  const Range& operator[](std::size_t i) const { return ranges_[i]; }
  [[nodiscard]] int spacing() const { return spacing_; }
  [[nodiscard]] bool pool_leads() const;
  void describe(Archive& archive);

 private:
  [[nodiscard]] int limit_from(int first) const;

  int spacing_ = 1;
  int pool_ = 0;
  std::vector<Range> ranges_;
};

// How errors grow with the lead: as lead^exponent, where a random walk's exponent is 1/2. It is
// the slope of log |error| on log lead, by least squares with forgetting, shrunk to a prior.
class LeadCurve {
 public:
  void learn(double log_lead, double error);
  // Once for each cutoff, so that all its forecasts lie on one curve.
  void refit();
  void rescale(double ratio);

  [[nodiscard]] double exponent() const { return exponent_; }
  void describe(Archive& archive);

 private:
  double weight_ = 0;
  double mean_log_lead_ = 0;
  double mean_log_size_ = 0;
  double squares_ = 0;   // of the log leads, about their mean
  double products_ = 0;  // of those and the log sizes
  double exponent_ = 0;
};

}  // namespace rescp::tables
