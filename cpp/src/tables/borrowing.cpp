#include "tables/borrowing.hpp"

#include <algorithm>
#include <cmath>
#include <exception>
#include <limits>
#include <map>
#include <tuple>
#include <variant>

#include "drivers/threads.hpp"
#include "parts/ranks.hpp"
#include "sharing/fleet.hpp"
#include "sharing/tuning.hpp"
#include "tables/actuals.hpp"
#include "tables/distributions.hpp"
#include "tables/youth.hpp"

namespace rescp::tables {
namespace {

using sharing::Rule;

struct Sample {
  Time time;
  Time known_through;
  std::size_t series;  // its place in the group
  sharing::Situation situation;
  std::size_t fold;
  double y;
  const float* features;
};

struct DatedRule {
  Time time;  // of its newest sample
  double samples;
  double teachers;  // how many series it has learned from
  std::size_t last_teacher;
  Rule rule;
};

class Group {
 public:
  Group(const Request& request, const Columns& columns, std::span<const std::int64_t> series,
        int threads, const Poll& poll)
      : request_(request),
        columns_(columns),
        series_(series),
        threads_(threads),
        poll_(poll),
        layout_(request.model.options),
        fleet_(layout_, std::get<AutoResCP>(request.model.method).gamma),
        warmup_(errors_to_resolve(layout_.quantile(layout_.highest_level()))) {
    Archive archive = Archive::allocate();
    fleet_.describe(archive);
  }

  void collect_samples(std::span<const std::uint64_t> keys) {
    const std::map<Time, double> shares = sampled_shares();
    const std::size_t width = fleet_.features().size();
    std::vector<std::vector<Sample>> by_series(series_.size());
    features_.resize(series_.size());
    for_each_series([&](std::size_t i, const SeriesRows& rows) {
      auto next = shares.begin();  // of the cutoffs after the row's
      walk_youth(request_, layout_, rows, 0, [&](const YoungForecast& young) {
        const Time cutoff = rows.cutoff[young.row];
        if (next != shares.end() && next->first <= cutoff) next = shares.upper_bound(cutoff);
        const auto time = static_cast<std::uint64_t>(rows.time[young.row]);
        if (std::isnan(young.y) ||
            sharing::sampling_draw(keys[i], time, young.query.lead) >= std::prev(next)->second)
          return;
        features_[i].resize(features_[i].size() + width);
        const auto situation =
            fleet_.features().write(young.traits, young.query, &*(features_[i].end() - width));
        by_series[i].push_back({rows.time[young.row], young.known_through, i, situation,
                                sharing::fold_of(keys[i], young.issue_time), young.y, nullptr});
      });
    });
    for (std::size_t i = 0; i < by_series.size(); ++i) {
      for (std::size_t k = 0; k < by_series[i].size(); ++k) {
        samples_.push_back(by_series[i][k]);
        samples_.back().features = &features_[i][k * width];
      }
    }
    std::stable_sort(samples_.begin(), samples_.end(),
                     [](auto& a, auto& b) { return a.time < b.time; });
  }

  void learn(bool lends_distributions) {
    rules_.push_back({no_time, 0, 0, 0, {}});
    fleet_.write(rules_.back().rule);
    std::vector<Interval> issued(layout_.levels());
    std::vector<bool> has_taught(series_.size());
    double teachers = 0;
    for (const Sample& sample : samples_) {
      const Rule& then = rule_at(sample.known_through).rule;
      then.write_intervals(layout_, sample.situation,
                           then.estimate(sample.situation, sample.features), issued.data());
      fleet_.learn({sample.situation, sample.features, sample.fold, sample.y, issued.data(),
                    then.warm_level});
      teachers += has_taught[sample.series] ? 0 : 1;
      has_taught[sample.series] = true;
      if (&sample != &samples_.back() && (&sample)[1].time == sample.time) continue;
      fleet_.end_step();
      // A rule for every time would cost more than the learning, where series keep their own times.
      const double known = rules_.back().samples;
      const bool ends_warmup = known < static_cast<double>(warmup_);
      if (!ends_warmup && fleet_.samples() - known < std::min(sharing::tuning::stale_share * known,
                                                              sharing::tuning::most_stale))
        continue;
      rules_.push_back({sample.time, fleet_.samples(), teachers, sample.series, {}});
      fleet_.write(rules_.back().rule);
      if (lends_distributions) fleet_.write_shapes(rules_.back().rule);
      if (rules_.size() % rules_between_polls == 0) poll_();
    }
    samples_ = {};
    features_ = {};
  }

  std::vector<Outcome> issue(const Results& results, std::span<const std::uint8_t> borrows) {
    std::vector<Outcome> outcomes(series_.size());
    for_each_series([&](std::size_t i, const SeriesRows& rows) {
      if (borrows[i] == 0) return;
      std::vector<float> features(fleet_.features().size());
      std::vector<Interval> intervals(layout_.levels());
      const DatedRule* dated = &rules_.front();
      Time known_through = no_time;
      outcomes[i] = walk_youth(request_, layout_, rows, warmup_, [&](const YoungForecast& young) {
        if (std::exchange(known_through, young.known_through) != young.known_through)
          dated = &rule_at(known_through);
        const auto situation = fleet_.features().write(young.traits, young.query, features.data());
        const sharing::Estimate estimate = dated->rule.estimate(situation, features.data());
        dated->rule.write_intervals(layout_, situation, estimate, intervals.data());
        const Issued issued{young.query.forecast,
                            1.0 * young.query.lead,
                            dated->rule.warm_level,
                            intervals,
                            young.note,
                            young.steps_since_actual,
                            static_cast<std::int64_t>(dated->samples),
                            estimate.centre - young.query.forecast,
                            estimate.scale};
        results.write(layout_, rows.numbers[young.row], issued);
        if (results.distributions != nullptr) {
          results.distributions->loans[rows.numbers[young.row]] = {
              {dated->rule, situation, estimate}, issued.widening()};
        }
        results.own_shares[rows.numbers[young.row]] =
            static_cast<float>(own_share(young, *dated, i));
      });
    });
    return outcomes;
  }

 private:
  static constexpr std::size_t rules_between_polls = 16;

  // A series with nobody to learn from has only its own model, as in a table of its own.
  [[nodiscard]] double own_share(const YoungForecast& young, const DatedRule& dated,
                                 std::size_t series) const {
    if (dated.teachers == 1 && dated.last_teacher == series && !layout_.options.band &&
        young.errors_seen >= request_.warmup)
      return 1;
    const double from = sharing::tuning::own_from;
    const double least = std::clamp((young.age - from) / (1 - from), 0.0, 1.0);
    // A large fleet knows enough, and a model for each of its series would cost too much.
    const bool is_contested = least < 1 && dated.teachers <= sharing::tuning::small_fleet &&
                              young.errors_seen >= request_.warmup;
    return is_contested ? -std::max<double>(least, std::numeric_limits<float>::min()) : least;
  }

  [[nodiscard]] const DatedRule& rule_at(Time time) const {
    return *(std::partition_point(rules_.begin(), rules_.end(),
                                  [&](auto& one) { return one.time <= time; }) -
             1);
  }

  // For each cutoff, the share of its forecasts that are samples. Only a series' first forecasts
  // count, which a job holds too.
  [[nodiscard]] std::map<Time, double> sampled_shares() const {
    std::map<Time, double> shares;
    for (const std::int64_t series : series_) {
      double counted = 0;
      auto count = shares.end();
      for (const std::int64_t row : columns_.rows_of(series)) {
        if (std::isnan(columns_.forecast[row])) continue;
        const Time cutoff = columns_.cutoff[row];
        if (count == shares.end() || count->first != cutoff) {
          if (counted >= sharing::tuning::youth_steps) break;
          count = shares.try_emplace(count == shares.end() ? count : std::next(count), cutoff, 0);
        }
        count->second += 1;
        counted += 1;
      }
    }
    double forecasts = 0;
    for (auto& [cutoff, share] : shares) {
      forecasts += share;
      share = std::clamp(sharing::tuning::forecasts_all_sampled / forecasts,
                         sharing::tuning::least_sampled_share, 1.0);
    }
    return shares;
  }

  // In stretches, between which the caller may stop it. Rethrows the first series' error.
  void for_each_series(const auto& work) const {
    constexpr std::size_t rows_in_stretch = 1 << 20;
    constexpr std::size_t bytes_a_row = 2000;
    for (std::size_t first = 0, end = 0; first < series_.size(); first = end) {
      std::size_t count = 0;
      while (end < series_.size() && count < rows_in_stretch)
        count += columns_.rows_of(series_[end++]).size();
      std::vector<std::exception_ptr> errors(end - first);
      parallel_for(end - first, threads_, bytes_a_row * count / (end - first), [&](std::size_t i) {
        SeriesRows rows;
        try {
          rows.gather(columns_, series_[first + i]);
          work(first + i, rows);
        } catch (const Disagreement& rows_at) {
          errors[i] = std::make_exception_ptr(rows_at.in_table(rows.numbers));
        } catch (...) {
          errors[i] = std::current_exception();
        }
      });
      for (const std::exception_ptr& error : errors) {
        if (error) std::rethrow_exception(error);
      }
      poll_();
    }
  }

  const Request& request_;
  const Columns& columns_;
  std::span<const std::int64_t> series_;
  int threads_;
  const Poll& poll_;
  Layout layout_;
  sharing::Fleet fleet_;
  std::int64_t warmup_;  // of the highest level
  std::vector<Sample> samples_;
  std::vector<std::vector<float>> features_;  // [series][sample][feature]
  std::vector<DatedRule> rules_;
};

}  // namespace

std::vector<Outcome> borrow(const Request& request, const Columns& columns,
                            std::span<const std::int64_t> series,
                            std::span<const std::uint64_t> keys,
                            std::span<const std::uint8_t> borrows, const Results& results,
                            int threads, const Poll& poll) {
  Group group(request, columns, series, threads, poll);
  group.collect_samples(keys);
  group.learn(results.distributions != nullptr);
  return group.issue(results, borrows);
}

}  // namespace rescp::tables
