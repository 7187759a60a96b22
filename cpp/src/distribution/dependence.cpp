#include "distribution/dependence.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "distribution/normal.hpp"
#include "parts/running.hpp"

namespace rescp::distribution {

void Dependence::issue(std::int64_t cutoff, std::span<const std::int64_t> times,
                       std::span<const Margin> margins) {
  if (std::ranges::count_if(margins, &Margin::is_warm) < 2) return;
  if (open_.empty() || open_.back().cutoff != cutoff) {
    const double weight = spacing_.follow(cutoff, times.back());
    if (!(weight > 0)) return;
    open_.push_back({cutoff, weight, {}, {}, {}});
  }
  OpenCutoff& open = open_.back();
  open.times.assign(times.begin(), times.end());
  open.margins.assign(margins.begin(), margins.end());
  open.actuals.assign(times.size(), not_a_number);
}

void Dependence::observe(std::int64_t time, double y) {
  for (OpenCutoff& open : open_) {
    const auto place = std::ranges::lower_bound(open.times, time);
    if (place != open.times.end() && *place == time) open.actuals[place - open.times.begin()] = y;
  }
}

bool Dependence::OpenCutoff::is_complete() const {
  for (std::size_t i = 0; i < times.size(); ++i) {
    if (margins[i].is_warm() && std::isnan(actuals[i])) return false;
  }
  return true;
}

void Dependence::settle(std::int64_t closed) {
  for (auto open = open_.begin(); open != open_.end();) {
    const bool is_crowded = static_cast<double>(open_.size()) > tuning::most_open_cutoffs;
    if (is_crowded || open->times.back() <= closed || open->is_complete()) {
      learn(*open);
      open = open_.erase(open);
    } else {
      ++open;
    }
  }
}

void Dependence::learn(const OpenCutoff& open) {
  std::vector<double> scores(open.times.size(), not_a_number);
  double reach = -HUGE_VAL;
  std::ptrdiff_t known = 0;
  for (std::size_t i = 0; i < scores.size(); ++i) {
    const Interval own = open.margins[i].scores(open.actuals[i]);
    if (std::isnan(own.lower)) continue;
    const bool is_on_mass = own.upper > own.lower;
    scores[i] = is_on_mass ? bounded_score(open.margins[i].pit(open.actuals[i])) : own.lower;
    reach = std::max(reach, reach_of(own, side_));
    ++known;
  }
  if (known < 2) return;
  correlate(scores, open.weight);
  // A cutoff that lacks most of its actuals is too easily held.
  if (2 * known > std::ranges::count_if(open.margins, &Margin::is_warm)) {
    learn_extreme(clip(reach, knot_scores().back()), open.weight);
  }
}

// An unknown score counts as 0, which keeps the sums positive semi-definite.
void Dependence::correlate(std::span<const double> scores, double weight) {
  std::vector<double> tamed(scores.size());
  std::ranges::transform(scores, tamed.begin(), [](double score) {
    return std::isnan(score) ? 0 : clip(score, tuning::normal_score_limit);
  });
  products_.resize(std::max(products_.size(), triangle(tamed.size())));
  const double rate = weight * (1 - tuning::forgetting);
  for (double& sum : products_) track(sum, 0, rate);
  for (std::size_t i = 0; i < tamed.size(); ++i) {
    double* row = &products_[triangle(i)];
    for (std::size_t j = 0; j <= i; ++j) row[j] += weight * tamed[i] * tamed[j];
  }
  copula_.reset();
}

// The band is steered at one level, and all levels move with it.
void Dependence::learn_extreme(double reach, double weight) {
  std::vector<double>& sorted = extremes_.sorted;
  if (extremes_.trust(tuning::steered_level) > 0) {
    const double miss = reach > extremes_.reach(tuning::steered_level) ? 1 : 0;
    const double move = weight * tuning::joint_steering * (miss - (1 - tuning::steered_level));
    extremes_.steering = clip(extremes_.steering + move, tuning::joint_steering_limit);
  }
  if (static_cast<double>(sorted.size()) >= tuning::kept_extremes) {
    sorted.erase(std::ranges::lower_bound(sorted, recent_extremes_.front()));
    recent_extremes_.erase(recent_extremes_.begin());
  }
  recent_extremes_.push_back(reach);
  sorted.insert(std::ranges::upper_bound(sorted, reach), reach);
}

// The sums start from those of a few cutoffs whose correlation decays with the distance.
const std::shared_ptr<const Copula>& Dependence::copula(std::size_t positions) {
  if (copula_ && copula_->positions() >= positions) return copula_;
  std::vector<double> cells(products_);
  cells.resize(triangle(positions));
  std::vector<double> per_deviation(positions);
  for (std::size_t i = 0; i < positions; ++i) {
    double* row = &cells[triangle(i)];
    double prior = tuning::prior_cutoffs;
    per_deviation[i] = 1 / std::sqrt(row[i] + prior);
    row[i] = 1;
    for (std::size_t j = i; j-- > 0;) {
      prior *= tuning::prior_correlation;
      row[j] = (1 - tuning::shrinkage) * (row[j] + prior) * per_deviation[i] * per_deviation[j];
    }
  }
  copula_ = std::make_shared<const Copula>(positions, std::move(cells), extremes_);
  return copula_;
}

double Dependence::joint_reach(std::span<const Margin> margins, double level) {
  if (extremes_.trust(level) < 1) return copula(margins.size())->joint_reach(margins, level, side_);
  return Copula(0, {}, extremes_).joint_reach(margins, level, side_);
}

void Dependence::OpenCutoff::describe(Archive& archive) {
  archive("cutoff", cutoff);
  archive("weight", weight);
  archive.any_numbers("times", times);
  archive.any_numbers("actuals", actuals);
  archive.require([&] {
    return !times.empty() && times.size() <= most_positions && actuals.size() == times.size();
  });
  margins.resize(times.size());
  archive.list("margins", margins.size(), [&](std::size_t i) { margins[i].describe(archive); });
}

void Dependence::describe(Archive& archive) {
  if (!archive.transfers()) return;
  describe_open(archive, open_);
  spacing_.describe(archive);
  archive.any_numbers("products", products_);
  archive.any_numbers("extremes", recent_extremes_);
  archive("steering", extremes_.steering);
  if (!archive.loading()) return;
  archive.require([&] {
    return std::ranges::all_of(recent_extremes_, [](double one) { return std::isfinite(one); });
  });
  extremes_.sorted = recent_extremes_;
  std::ranges::sort(extremes_.sorted);
}

}  // namespace rescp::distribution
