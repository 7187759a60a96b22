// The tick of a panel whose series share one fleet. Its input is already checked.
//
// Series work side by side under the fleet's rule. The fleet learns between ticks, on one thread
// and in the order of the series, so the number of threads changes nothing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "engine/clock.hpp"
#include "rescp/limits.hpp"
#include "sharing/fleet.hpp"
#include "sharing/loan.hpp"
#include "sharing/member.hpp"

namespace rescp::sharing {

class SharedClock {
 public:
  SharedClock(const MethodOptions& method, const Options& options, int threads);
  SharedClock(const SharedClock&) = delete;
  SharedClock& operator=(const SharedClock&) = delete;
  ~SharedClock() = default;

  // A history teaches the series' own traits, and not the fleet.
  void add(std::uint64_t key, std::span<const double> y = {}, const Forecasts& forecasts = {});
  void remove(std::size_t series);

  // As Clock's, for all series: `cells` are those of the first.
  void issue(const Clock::Cells& cells, std::int64_t tick = 0) { issue_as_of(time_, cells, tick); }
  void catch_up(const Clock::Cells& cells);
  void update(std::span<const double> y);
  void check_backfill(std::size_t series, std::int64_t step, double y) const;
  void backfill(std::int64_t step, std::span<const double> y);
  void check_rescale(std::size_t series, double factor, std::optional<double> tick) const;
  void rescale(std::size_t series, double factor);

  [[nodiscard]] bool is_out_of_step(std::size_t series) const;
  [[nodiscard]] std::vector<std::int64_t> missing() const;
  [[nodiscard]] std::vector<std::int64_t> steps_since_actual() const;
  [[nodiscard]] std::int64_t time() const { return time_; }
  [[nodiscard]] std::vector<Stats> stats() const;
  [[nodiscard]] std::uint64_t series_bytes() const;
  [[nodiscard]] std::uint64_t memory_bytes() const {
    return fleet_bytes_ + members_.size() * series_bytes();
  }
  // For a load, the series have been added.
  void describe(Archive& archive);

 private:
  static constexpr std::int64_t never = -limits::lead;

  // A pending forecast that will train the fleet.
  struct Kept {
    Situation situation;
    std::uint32_t series;
    std::uint8_t is_pending;

    void describe(Archive& archive);
  };
  // One thread's room to work.
  struct Workspace {
    std::vector<float> features;
    std::vector<Interval> intervals;
    std::vector<Query> due;
    distribution::Margin margin{};
  };

  void issue_as_of(std::int64_t time, const Clock::Cells& cells, std::int64_t tick);
  void for_each_due(const Clock::Cells& cells, std::size_t series, std::int64_t time,
                    std::int64_t tick, const auto& visit) const;
  void issue_series(std::size_t series, std::int64_t time, const Clock::Cells& cells,
                    std::int64_t tick, Workspace& room);
  void keep_samples(std::int64_t time, const Clock::Cells& cells, std::int64_t tick);
  void observe(std::int64_t step, std::span<const double> y);
  void observe_series(Member& member, std::int64_t step, double y, Workspace& room);
  void for_each_series(const auto& work);

  [[nodiscard]] std::size_t slot(const Layout::Horizon& horizon, std::int64_t step) const;
  [[nodiscard]] std::size_t in_ring(std::int64_t step) const;
  // A pending forecast's interval, exactly as it was returned.
  [[nodiscard]] Interval interval(const Short* slot, double origin, std::size_t level) const;
  [[nodiscard]] Query query_at(const Clock::Cells& cells, std::size_t cell, int lead,
                               std::int64_t step) const;
  void describe_fleet(Archive& archive);

  // In shared_distributions.cpp.
  void begin_distributions(Distribution::Parts::Series* series);
  void write_margin(const Clock::Distributions& wanted, std::size_t cell, double forecast,
                    const Loan& loan, const Interval* intervals,
                    distribution::Margin& margin) const;
  void note_scores(std::int64_t step, std::span<const double> y);

  Layout layout_;
  int threads_;
  Fleet fleet_;
  Rule rule_;
  int period_;
  std::size_t slot_width_;
  std::size_t ring_;              // the steps that can be pending or late at once
  std::size_t samples_per_step_;  // at most
  std::uint64_t fleet_bytes_ = 0;

  std::int64_t time_ = 0;
  std::int64_t last_issue_time_ = never;
  std::int64_t issue_gap_ = 1;  // from the tick before that which issued anything
  std::vector<Member> members_;
  Buffer<double> warm_levels_;         // by issue time
  Buffer<std::uint32_t> kept_counts_;  // by step
  Buffer<Kept> kept_;                  // [step][sample]
  Buffer<float> kept_features_;        // [step][sample][feature]
  std::vector<Workspace> workspaces_;  // one for each run of series
  distribution::ScoreJournal journal_{layout_, true};
  distribution::Dependence dependence_{layout_.options.side};
};

}  // namespace rescp::sharing
