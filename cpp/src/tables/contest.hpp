#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <queue>
#include <tuple>
#include <vector>

#include "parts/pinball.hpp"
#include "parts/running.hpp"
#include "sharing/tuning.hpp"
#include "tables/actuals.hpp"
#include "tables/results.hpp"

namespace rescp::tables {

// A small fleet may know less of a young series than the series' own model does. So the two
// contest: the share of its own model grows with the evidence that this has had the lower loss.
class Contest {
 public:
  explicit Contest(const Layout& layout) {
    const std::vector<double>& levels = layout.options.levels;
    const auto is_nearer = [](double a, double b) {
      return std::abs(a - sharing::tuning::contest_level) <
             std::abs(b - sharing::tuning::contest_level);
    };
    level_ = std::min_element(levels.begin(), levels.end(), is_nearer) - levels.begin();
  }

  // Judges the forecasts whose times have passed.
  void judge(const Layout& layout, Time passed, const Actuals& actuals) {
    const double tail = layout.tail(layout.options.levels[level_]);
    for (; !pending_.empty() && pending_.top().time <= passed; pending_.pop()) {
      const auto& [time, row, lent, own, lead] = pending_.top();
      const double y = std::clamp(actuals.find(time), layout.open.lower, layout.open.upper);
      const double lent_loss = pinball_loss(lent, y, tail, layout.options.side);
      const double own_loss = pinball_loss(own, y, tail, layout.options.side);
      const double difference = lent_loss - own_loss;
      if (!std::isfinite(difference)) continue;
      count_.add();
      count_.track(usual_loss_, (lent_loss + own_loss) / 2, sharing::tuning::contest_rate);
      if (!(usual_loss_ > 0)) continue;
      // Clipped, so that no one error decides.
      const double relative = clip(difference / usual_loss_, sharing::tuning::contest_limit);
      track(mean_, relative, sharing::tuning::contest_rate / std::sqrt(lead));
    }
  }

  // Sets the row's share, where the fleet has left that to the contest.
  void enter(const Layout& layout, const Results& results, std::size_t row, Time time,
             const Issued& own) {
    if (results.own_shares.empty()) return;
    float& share = results.own_shares[row];
    if (!(share < 0)) return;
    const double earned = sharing::tuning::first_own_share * count_.value() /
                              (count_.value() + sharing::tuning::contest_errors) +
                          sharing::tuning::contest_gain * mean_;
    share = static_cast<float>(std::clamp<double>(earned, -share, 1));
    if (own.warm_level < layout.options.levels[level_]) return;
    const std::size_t rows = results.notes.size();
    const Interval lent{results.bounds[2 * level_ * rows + row],
                        results.bounds[(2 * level_ + 1) * rows + row]};
    pending_.push({time, entered_++, lent, own.intervals[level_], own.lead});
  }

 private:
  struct Entry {
    Time time;
    std::size_t number;
    Interval lent;
    Interval own;
    double lead;

    // The earliest is on top.
    bool operator<(const Entry& other) const {
      return std::tie(time, number) > std::tie(other.time, other.number);
    }
  };

  std::size_t level_;  // the one that is judged
  std::priority_queue<Entry> pending_;
  std::size_t entered_ = 0;
  Count count_;
  double usual_loss_ = 0;
  double mean_ = 0;  // of the differences over the usual loss
};

}  // namespace rescp::tables
