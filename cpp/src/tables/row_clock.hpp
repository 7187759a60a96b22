// The tick of one series of a table. Its leads, levels and step may change as it goes, and it keeps
// a slot only for each forecast that is pending.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/ledger.hpp"
#include "engine/tally.hpp"
#include "tables/actuals.hpp"
#include "tables/lead_ranges.hpp"
#include "tables/opening.hpp"

namespace rescp::tables {

// A series that release 0.1 has played, with a model that had a horizon for each lead.
struct ReleasedSeries {
  std::string_view checkpoint;
  std::span<const Time> times;  // of the steps from `first_step` on
  std::int64_t first_step;
  double step;
};

class RowClock {
 public:
  // `rows` is how many forecasts are to come.
  RowClock(const Request& request, const Opening& opening, std::size_t rows);
  // From what `save` returned.
  RowClock(const Request& request, std::string_view saved);
  RowClock(const Request& request, const ReleasedSeries& released);

  // Learns from the actuals that were known at a cutoff, and issues its rows. Returns the targets
  // of those whose forecast is not NaN. `x` has each row's covariates.
  std::span<const Target> issue(Time cutoff, std::span<const Time> times, const double* forecasts,
                                const double* x, Actuals& actuals);
  [[nodiscard]] std::string save();

  [[nodiscard]] Ledger& ledger() { return *ledger_; }
  [[nodiscard]] Timeline& timeline() { return timeline_; }
  [[nodiscard]] const LeadRanges& ranges() const { return ranges_; }
  [[nodiscard]] const std::vector<int>& seasons() const { return seasons_; }
  [[nodiscard]] int rows_per_cutoff() const { return rows_per_cutoff_; }
  [[nodiscard]] std::int64_t steps_since_actual() const {
    return timeline_.now() - 1 - ledger_->newest_step();
  }
  [[nodiscard]] Stats stats(std::size_t level) const { return tallies_[level].report(issued_); }

 private:
  // What the ledger does not know of the forecast in a slot.
  struct Pending {
    std::uint32_t older_slot;  // the forecast of the same time that was issued before it
    std::uint32_t range;
    std::int64_t issue_time;
    double log_lead;
    double spread;
  };
  // Where a lead lies.
  struct Place {
    std::uint32_t range = Timeline::no_slot;  // which stands for none
    double in_range = -1;
    double log_lead = 0;
    double log_over_pivot = 0;
  };
  // The pending forecasts, as they are saved: by time, and for each time oldest first.
  struct PendingList {
    std::vector<std::int64_t> steps;
    std::vector<std::uint32_t> ranges;
    std::vector<std::int64_t> issue_times;
    std::vector<double> log_leads;
    std::vector<double> spreads;

    void describe(Archive& archive);
  };

  void learn(const Timeline::Entry& entry, double y);
  void release(const Timeline::Entry& entry);
  Target target(std::uint32_t slot, std::int64_t step);
  const Place& place_of(int lead);
  void change_step(double step);
  void make_room(const double* forecasts);

  // The ledger's shape follows the members below, and changes by a save and a load.
  void make_ledger(std::size_t slots);
  void reshape(const LeadRanges::Change& change, std::size_t slots,
               bool cycles_last_as_long = true);
  void describe_shape(Archive& archive);
  PendingList save_ledger(RecordWriter& records);
  void load_ledger(const GroupReader& records, const PendingList& list, const Reshape& reshape);
  void describe_ledger(Archive& archive, const std::vector<Target>& pending);
  [[nodiscard]] Sources level_sources(const std::vector<double>& stored) const;

  const Request& request_;
  Timeline timeline_;
  LeadRanges ranges_;
  LeadCurve curve_;
  std::vector<int> seasons_;
  int rows_per_cutoff_ = 1;
  std::uint8_t pooled_ = 0;
  std::uint32_t pending_ticks_ = 0;  // see Layout
  std::uint32_t learning_lag_ = 0;
  std::int64_t issued_ = 0;
  std::vector<Tally> tallies_;  // [level]

  std::unique_ptr<Ledger> ledger_;
  Phases phases_;
  std::vector<Pending> pending_;  // [slot]
  std::vector<std::uint32_t> free_slots_;
  std::vector<Place> places_by_lead_;  // filled as leads come
  // Of the call in progress.
  std::vector<std::size_t> places_;
  std::vector<int> leads_;
  std::vector<Target> targets_;
};

}  // namespace rescp::tables
