// The errors of neighbouring leads are nearly the same observations, so a learner for each would
// learn the same thing many times. Such learners form a team. Each keeps what has a unit: its
// running means, its errors by phase, its steering and its fallback. The team has the rest in
// common: the readouts, the window of scores and the blends. Of the forecasts that a team issues at
// a tick, one teaches those.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/method.hpp"
#include "methods/auto_rescp/overlap.hpp"
#include "parts/harmonics.hpp"

namespace rescp::auto_rescp {

struct Team {
  std::size_t index;
  std::size_t first_learner;
  std::size_t size;
  int first_lead;
  int last_lead;
  std::size_t first_lesson;  // a lesson is where a pending teacher keeps its features
  int lessons;
};

class Teams {
 public:
  // The shortest lead has the most to tell, and stays alone. So does every learner of a model that
  // has few, or was given a `pool`.
  explicit Teams(const Layout& layout) {
    const bool all_alone =
        layout.options.pool || static_cast<double>(layout.learners()) <= tuning::most_lone_learners;
    for (std::size_t learner = 0; learner < layout.learners(); ++learner) {
      const int lead = layout.learner_leads[learner];
      if (all_alone || learner < 2 || lead > tuning::team_lead_ratio * teams_.back().first_lead) {
        teams_.push_back({teams_.size(), learner, 0, lead, lead, 0, 0});
      }
      ++teams_.back().size;
      teams_.back().last_lead = lead;
      of_learner_.push_back(static_cast<std::uint32_t>(teams_.size() - 1));
    }
    for (Team& team : teams_) {
      team.first_lesson = lessons_;
      team.lessons = team.last_lead + layout.options.max_delay;
      lessons_ += team.lessons;
    }
    if (!any_shares()) lessons_ = layout.slots;
  }

  [[nodiscard]] bool any_shares() const { return teams_.size() < of_learner_.size(); }
  [[nodiscard]] std::size_t size() const { return teams_.size(); }
  [[nodiscard]] auto begin() const { return teams_.begin(); }
  [[nodiscard]] auto end() const { return teams_.end(); }
  [[nodiscard]] const Team& of(std::size_t learner) const { return teams_[of_learner_[learner]]; }
  [[nodiscard]] std::size_t index_of(const Target& target) const {
    return of_learner_[target.learner];
  }

  [[nodiscard]] std::size_t lessons() const { return lessons_; }
  [[nodiscard]] std::size_t lesson(const Target& teacher) const {
    if (!any_shares()) return teacher.slot;
    const Team& team = of(teacher.learner);
    return team.first_lesson + place_in_cycle(teacher.issue_time(), team.lessons);
  }

  // Splits off the first team's targets. Without sharing, each target stands alone.
  std::span<const Target> take_team(std::span<const Target>& targets) const {
    std::size_t count = 1;
    while (any_shares() && count < targets.size() &&
           index_of(targets[count]) == index_of(targets[0])) {
      ++count;
    }
    const std::span<const Target> team = targets.first(count);
    targets = targets.subspan(count);
    return team;
  }

  // Of a team's targets. The draw steps by the root of 2, to be unrelated to Overlap::draw.
  static const Target& teacher(std::span<const Target> team) {
    constexpr std::uint32_t root_two_step = 0x6A09E667U;
    const std::uint32_t draw = static_cast<std::uint32_t>(team[0].issue_time()) * root_two_step;
    return team[std::uint64_t{draw} * team.size() >> 32];
  }

 private:
  std::vector<Team> teams_;
  std::vector<std::uint32_t> of_learner_;
  std::size_t lessons_ = 0;
};

}  // namespace rescp::auto_rescp
