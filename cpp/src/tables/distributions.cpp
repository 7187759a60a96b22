#include "tables/distributions.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace rescp::tables {

using distribution::Margin;
using distribution::Total;

SeriesDistributions::SeriesDistributions(const Request& request, const SeriesRows& rows,
                                         const Actuals& actuals, const Results& results,
                                         std::string_view saved, Time cutoff)
    : request_(request),
      rows_(rows),
      actuals_(actuals),
      intervals_(results),
      results_(*results.distributions),
      dependence_(request.model.options.side),
      cutoff_(cutoff) {
  for (std::size_t i = 0; i < distribution::total_names.size(); ++i)
    totals_.emplace_back(static_cast<Total>(i));
  Archive archive = Archive::load(GroupReader(saved));
  describe(archive);
}

void SeriesDistributions::describe(Archive& archive) {
  archive("dependence", dependence_);
  archive.group("totals", [&] {
    for (const Total how : results_.followed_totals) {
      archive(distribution::total_names[static_cast<std::size_t>(how)],
              totals_[static_cast<std::size_t>(how)]);
    }
  });
}

void SeriesDistributions::save(std::string& model) {
  RecordWriter records(model);
  Archive archive = Archive::save(records);
  describe(archive);
}

void SeriesDistributions::begin_cutoff(std::size_t first, std::size_t end) {
  const bool needs_copula = !results_.bands.empty() || !results_.paths.empty();
  if (needs_copula && end - first > distribution::most_positions) {
    refuse("a cutoff has ", end - first, " rows, and joint bands, totals and paths take at most ",
           distribution::most_positions, "; drop the furthest, or use longer steps");
  }
  first_ = first;
  margins_.resize(end - first);
  for (Margin& margin : margins_) margin.clear();
  issued_.resize(margins_.size() * request_.model.options.levels.size());
  warm_level_ = 1;
}

void SeriesDistributions::issue(std::size_t row, Ledger& ledger, const Target& target,
                                const Issued& issued) {
  ledger.write_margin(target, margins_[row - first_]);
  finish_margin(row - first_, ledger.layout(), issued);
}

// Takes the margin of the series' own model to the bounds as they are returned. Where those were
// widened, or mixed with a fleet's, so are its quantiles.
void SeriesDistributions::finish_margin(std::size_t position, const Layout& layout,
                                        const Issued& own) {
  const std::size_t row = rows_.numbers[first_ + position];
  Interval* const bounds = &issued_[position * layout.levels()];
  for (std::size_t level = 0; level < layout.levels(); ++level) {
    bounds[level] = {intervals_.bounds[2 * level * results_.rows + row],
                     intervals_.bounds[(2 * level + 1) * results_.rows + row]};
  }
  Margin& margin = margins_[position];
  static const DistributionResults::Lent nothing;
  const auto& [loan, lent_widening] = results_.loans.empty() ? nothing : results_.loans[row];
  double own_share = results_.loans.empty() ? 1 : intervals_.own_shares[row];
  const double own_warm_level = own_share > 0 ? own.warm_level : 0;
  const double warm_level = std::max(own_warm_level, loan.warm_level);
  if (own_warm_level == 0 || loan.warm_level == 0) own_share = loan.warm_level > 0 ? 0 : 1;
  warm_level_ = std::min(warm_level_, warm_level);

  if (warm_level == 0) {
    margin.set_open(own.forecast, layout);
  } else if (own_share < 1 || own.widening() > 1 || warm_level > own_warm_level) {
    distribution::Sketch sketch = own_share < 1 ? loan.sketch() : distribution::Sketch();
    for (std::size_t i = 0; i < distribution::knot_count; ++i) {
      double& value = sketch.quantiles[i];
      value = own_share < 1 ? (1 - own_share) * lent_widening * (value - own.forecast) : 0;
      if (own_share > 0)
        value += own_share * own.widening() *
                 (margin.draw(distribution::knot_scores()[i]) - own.forecast);
      value += own.forecast;
    }
    margin.set(sketch, {own.forecast, bounds, warm_level}, layout);
  }

  if (results_.details.empty() || results_.total) return;
  const auto mixed = [&](double lent, double its_own) {
    return own_share == 0 ? lent : (own_share == 1 ? its_own : std::lerp(lent, its_own, own_share));
  };
  put(results_.details, 0, position, mixed(loan.estimate.centre - own.forecast, own.bias));
  put(results_.details, 1, position, mixed(loan.estimate.scale, own.scale));
  put(results_.details, 2, position, margin.pit(actuals_.find(rows_.time[first_ + position])));
}

void SeriesDistributions::end_cutoff(const Layout& layout) {
  if (request_.has_cutoffs && margins_.size() <= distribution::most_positions) {
    const auto known = actuals_.all();
    auto next = std::ranges::upper_bound(known, std::exchange(cutoff_, rows_.cutoff[first_]), {},
                                         &Actuals::Known::time);
    for (; next != known.end() && next->time <= cutoff_; ++next)
      dependence_.observe(next->time, next->y);
    dependence_.settle(cutoff_);
    const auto times = std::span(rows_.time).subspan(first_, margins_.size());
    dependence_.issue(cutoff_, times, margins_);
    if (!results_.followed_totals.empty()) follow_totals(times);
  }
  if (results_.total) return write_total(layout, *results_.total);
  write_quantiles();
  if (!results_.bands.empty()) write_joint_bands(layout);
  if (!results_.paths.empty()) write_paths();
}

void SeriesDistributions::follow_totals(std::span<const Time> times) {
  const bool is_warm = std::ranges::all_of(margins_, &Margin::is_warm);
  if (is_warm) {
    // Each cutoff has random numbers of its own, so that their errors do not add up.
    const auto bits = static_cast<std::uint64_t>(cutoff_);
    const Random random(static_cast<std::uint32_t>(bits), static_cast<std::uint32_t>(bits >> 32));
    values_.resize(static_cast<std::size_t>(distribution::tuning::total_draws) * times.size());
    dependence_.copula(times.size())->sample_evenly(margins_, random, values_);
  }
  for (const Total how : results_.followed_totals) {
    distribution::TotalForecaster& own = totals_[static_cast<std::size_t>(how)];
    own.settle(cutoff_, [&](Time time) { return actuals_.find(time); });
    if (is_warm) own.issue(cutoff_, times, values_);
  }
}

void SeriesDistributions::issue_without_model() {
  const Layout layout(request_.model.options);
  const Schedule schedule = rows_.schedule();
  for (std::size_t first = rows_.count_through(no_time); first < schedule.size();
       first += margins_.size()) {
    begin_cutoff(first, schedule.end_of_cutoff(first));
    for (std::size_t i = 0; i < margins_.size(); ++i) {
      Issued cold;
      cold.forecast = rows_.forecast[first + i];
      if (!std::isnan(cold.forecast)) finish_margin(i, layout, cold);
    }
    end_cutoff(layout);
  }
}

}  // namespace rescp::tables
