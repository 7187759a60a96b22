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
      scores_(issue_times_.size() * positions_) {}

void ScoreJournal::issue(std::int64_t time) {
  if (positions_ == 0 || time < 0) return;
  if (count_ > 0 && !(weight(time - issue_times_[row(count_ - 1)]) > 0)) return;
  issue_times_[row(count_)] = time;
  std::fill_n(&scores_[row(count_) * positions_], positions_, std::nanf(""));
  ++count_;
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
    scores_[row(number) * positions_ + target.horizon] = static_cast<float>(
        clip(scale > 0 ? (error - bias) / scale : error, std::numeric_limits<float>::max()));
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
    const std::int64_t since_last =
        taught_ > oldest() ? issue_times_[row(taught_)] - issue_times_[row(taught_ - 1)] : span_;
    dependence.correlate(normal, weight(since_last));
  }
}

void ScoreJournal::describe(Archive& archive) {
  if (positions_ == 0) return;
  archive.group("score_journal", [&] {
    archive.count("count", count_);
    archive.count("taught", taught_);
    archive.table("issue_times", issue_times_, Rows::first(used()));
    archive.table("scores", scores_, Rows::first(used()), positions_);
    archive.require(
        [&] { return std::all_of(issue_times_.begin(), issue_times_.end(), Archive::is_count); });
  });
}

}  // namespace rescp::distribution
