#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "engine/method.hpp"
#include "methods/auto_rescp/tuning.hpp"
#include "parts/ring.hpp"
#include "parts/running.hpp"

namespace rescp::auto_rescp {

inline constexpr std::uint32_t golden_step = 0x9E3779B9U;  // 2^32 over the golden ratio

// Forecasts that are pending at once share their surprises, so each error is only a part of an
// independent observation. It takes lead / gap errors to make one: about the lead if every step has
// a forecast, and 1 if each actual comes before the next forecast is issued.
struct Overlap {
  Count count;
  double gap = 1;  // the mean steps between errors
  double errors_per_observation = 1;
  double rate_factor = 1;   // on learning rates: 1 / sqrt(errors_per_observation)
  double observations = 0;  // so far
  int team_lead = 0;        // the longest of its learner's team, unless that is alone

  // A number in [0, 1) by which to take a sample of the errors. It is a Weyl sequence on the golden
  // ratio, so the sample is evenly spread and favours no phase or lead. A team has one sequence.
  [[nodiscard]] double draw(const Target& target) const {
    const std::int64_t lead = is_in_team() ? team_lead : target.lead;
    const auto index = static_cast<std::uint32_t>(target.issue_time() - 1 + 1001 * lead);
    return static_cast<std::uint32_t>(index * golden_step) * 0x1p-32;
  }

  void learn(int longest_lead, std::int64_t steps_since_last) {
    count.add();
    const std::int64_t steps = std::min<std::int64_t>(steps_since_last, 2LL * longest_lead);
    count.track(gap, static_cast<double>(steps), tuning::gap_rate);
    const double now = std::max(longest_lead / std::max(gap, 1.0 / longest_lead), 1.0);
    if (now == errors_per_observation) return;
    errors_per_observation = now;
    rate_factor = 1 / std::sqrt(errors_per_observation);
  }

  // Whether a window takes this error. Once a share of it is filled it takes a sample at this rate,
  // which tells as much and lets it reach further back.
  [[nodiscard]] bool admits(const Target& target, const Ring& window, double share,
                            double rate) const {
    return static_cast<double>(window.size()) < share * static_cast<double>(window.capacity()) ||
           draw(target) < rate;
  }
  [[nodiscard]] bool is_mature() const { return observations > tuning::mature_observations; }
  [[nodiscard]] double limited(double rate, double once_mature) const {
    return is_mature() ? std::min(rate, once_mature) : rate;
  }
  [[nodiscard]] bool is_in_team() const { return team_lead > 0; }

  void describe(Archive& archive) {
    archive("count", count);
    archive("gap", gap);
    archive("errors_per_observation", errors_per_observation);
    archive("rate_factor", rate_factor);
    archive("observations", observations);
  }
};

}  // namespace rescp::auto_rescp
