// What a table gives beyond its bounds: quantiles, details, joint bands, totals and paths.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "distribution/dependence.hpp"
#include "distribution/totals.hpp"
#include "engine/ledger.hpp"
#include "sharing/loan.hpp"
#include "tables/actuals.hpp"
#include "tables/columns.hpp"
#include "tables/results.hpp"

namespace rescp::tables {

// What is wanted, and where it goes. Rows are by the table's numbers, and an empty span is not
// wanted. With a `total`, every row of a cutoff gets the quantiles, bands and details of that.
struct DistributionResults {
  std::size_t rows = 0;
  std::vector<double> chances;
  std::optional<distribution::Total> total;
  std::vector<distribution::Total> followed_totals;  // that one, and those of a job's other runs
  std::span<double> quantiles;                       // [chance][row]
  std::span<double> bands;    // [level][lower, upper][row]: the joint ones, or the total's
  std::span<double> details;  // [bias, scale, pit][row], or the total's [forecast, actual][row]

  std::uint32_t seed = 0;
  std::span<const std::int64_t> path_places;    // [row]: its place in these two, or -1
  std::span<const std::uint32_t> path_streams;  // tells the series' random numbers apart
  std::span<double> paths;                      // [place][path]

  struct Lent {
    sharing::Loan loan;
    double widening = 1;
  };
  std::vector<Lent> loans;  // [row]; empty without sharing
};

// Follows one series through its cutoffs.
class SeriesDistributions {
 public:
  // `saved` is a settled model, or empty, and `cutoff` is the newest that it has issued.
  SeriesDistributions(const Request& request, const SeriesRows& rows, const Actuals& actuals,
                      const Results& results, std::string_view saved, Time cutoff);

  // For the rows from `first` to `end`.
  void begin_cutoff(std::size_t first, std::size_t end);
  // After the row's bounds have been written.
  void issue(std::size_t row, Ledger& ledger, const Target& target, const Issued& issued);
  void end_cutoff(const Layout& layout);
  // All of that, for a series that has no model of its own yet.
  void issue_without_model();
  // Adds what it has learned to a saved model.
  void save(std::string& model);

 private:
  void finish_margin(std::size_t position, const Layout& layout, const Issued& own);
  void describe(Archive& archive);
  void follow_totals(std::span<const Time> times);
  void write_quantiles();
  void write_joint_bands(const Layout& layout);
  void write_total(const Layout& layout, distribution::Total how);
  void write_paths();
  void put(std::span<double> columns, std::size_t column, std::size_t position,
           double value) const {
    columns[column * results_.rows + rows_.numbers[first_ + position]] = value;
  }

  const Request& request_;
  const SeriesRows& rows_;
  const Actuals& actuals_;
  const Results& intervals_;
  const DistributionResults& results_;
  distribution::Dependence dependence_;
  std::vector<distribution::TotalForecaster> totals_;  // [Total]
  Time cutoff_;

  // Of the cutoff in hand.
  std::size_t first_ = 0;
  std::vector<distribution::Margin> margins_;  // [position]
  double warm_level_ = 0;                      // that all its forecasts have reached
  std::vector<Interval> issued_;               // [position][level]
  std::vector<double> values_;
};

}  // namespace rescp::tables
