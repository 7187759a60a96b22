#include "distribution/score_journal.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "distribution/normal.hpp"
#include "parts/running.hpp"

namespace rescp::distribution {

ScoreJournal::ScoreJournal(const Layout& layout, bool wanted)
    : positions_(wanted && layout.horizons.size() > 1 ? layout.horizons.size() : 0),
      span_(layout.longest_lead()),
      issue_times_(positions_ > 0 ? capacity : 0),
      series_(issue_times_.size()),
      weights_(issue_times_.size()),
      scores_(issue_times_.size() * positions_) {}

void ScoreJournal::issue(std::int64_t time, std::size_t series) {
  if (positions_ == 0 || time < 0 || series == 0) return;
  const std::int64_t since_last = count_ > 0 ? time - issue_times_[row(count_ - 1)] : span_;
  const double weight = cutoff_weight(static_cast<double>(since_last), span_);
  if (!(weight > 0)) return;
  const double share = static_cast<double>(series) * tuning::journal_series_share;
  for (auto left = static_cast<int>(std::clamp(share, 1.0, tuning::most_journal_series)); left > 0;
       --left, ++count_) {
    issue_times_[row(count_)] = time;
    series_[row(count_)] = static_cast<std::uint32_t>(static_cast<std::size_t>(count_) % series);
    weights_[row(count_)] = static_cast<float>(weight);
    std::fill_n(&scores_[row(count_) * positions_], positions_, std::nanf(""));
  }
}

void ScoreJournal::write(std::int64_t number, std::size_t position, double score) {
  scores_[row(number) * positions_ + position] =
      static_cast<float>(clip(score, std::numeric_limits<float>::max()));
}

// The targets and the cutoffs both run from the newest to the oldest.
void ScoreJournal::write_scores(const Method& method, double y, std::span<const Target> targets) {
  std::int64_t number = count_ - 1;
  for (const Target& target : targets) {
    while (issue_times_[row(number)] > target.issue_time()) {
      if (--number < oldest()) return;
    }
    if (issue_times_[row(number)] != target.issue_time()) continue;
    const auto [bias, scale] = method.expected(target);
    const double error = y - target.forecast;
    write(number, target.horizon, scale > 0 ? (error - bias) / scale : error);
  }
}

void ScoreJournal::teach(Dependence& dependence, std::int64_t time) {
  taught_ = std::max(taught_, oldest());
  for (; taught_ < count_ && issue_times_[row(taught_)] <= time - span_; ++taught_) {
    std::vector<double> normal(positions_, not_a_number);
    for (std::size_t position = 0; position < positions_; ++position) {
      const float own = scores_[row(taught_) * positions_ + position];
      if (std::isnan(own)) continue;
      int below = 0;
      int above = 0;
      int equal = 0;
      for (std::size_t i = 0; i < used(); ++i) {
        const float other = scores_[i * positions_ + position];
        below += other < own ? 1 : 0;
        above += other > own ? 1 : 0;
        equal += other == own ? 1 : 0;
      }
      normal[position] = normal_score((below + equal / 2.0) / (below + equal + above));
    }
    dependence.correlate(normal, weights_[row(taught_)]);
  }
}

void ScoreJournal::describe(Archive& archive) {
  if (positions_ == 0) return;
  archive.group("score_journal", [&] {
    archive.count("count", count_);
    archive.count("taught", taught_);
    archive.table("issue_times", issue_times_, Rows::first(used()));
    archive.table("series", series_, Rows::first(used()));
    archive.table("weights", weights_, Rows::first(used()));
    archive.table("scores", scores_, Rows::first(used()), positions_);
    archive.require(
        [&] { return std::all_of(issue_times_.begin(), issue_times_.end(), Archive::is_count); });
  });
}

}  // namespace rescp::distribution
