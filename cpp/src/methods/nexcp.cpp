// Non-exchangeable conformal prediction (Barber, Candès, Ramdas and Tibshirani, 2023).
#include <algorithm>
#include <cmath>
#include <vector>

#include "engine/method.hpp"
#include "parts/sorted_window.hpp"
#include "parts/tails.hpp"
#include "rescp/limits.hpp"

namespace rescp {
namespace {

// Errors older than this weigh under 1e-12 in all: they would only make the walk longer.
std::size_t useful_window(int window, double forgetting) {
  const double age = std::log(1e-12 * (1 - forgetting)) / std::log(forgetting) + 1;
  return age >= 1 && age < window ? static_cast<std::size_t>(age) : window;
}

class DecayingQuantile final : public Method {
 public:
  DecayingQuantile(const Layout& layout, const NexCP& options)
      : layout_(layout),
        forgetting_(
            options.forgetting.value_or(1 - std::min(0.1, 1 - layout.highest_level()) / 10)),
        weights_(useful_window(options.window, forgetting_)),
        totals_(weights_.size() + 1),
        tails_(weights_.size()) {
    layout.refuse_seasons(NexCP::name);
    layout.refuse_covariates(NexCP::name);
    require_positive("forgetting", forgetting_, 1);
    if (forgetting_ < 1 &&
        spare_mass(forgetting_ / (1 - forgetting_), layout.highest_level()) < 1e-6) {
      refuse("forgetting=", forgetting_, " can never resolve level=", layout.highest_level(),
             "; use a forgetting between the level and 1");
    }
    layout.require_window(options.window, warmup(layout.highest_level()));
    for (std::size_t i = 0; i < layout.learners(); ++i) scores_.emplace_back(weights_.size());
  }

  void describe(Archive& archive, std::span<const Target> /*pending*/) override {
    archive.each_learner("learners", scores_.size(), [&](std::size_t i) {
      // Another highest level forgets at another rate, and so keeps a window of another length.
      archive.group("scores", [&] {
        archive.reshape() != nullptr ? scores_[i].refill(archive) : scores_[i].describe(archive);
      });
    });
    archive.scratch(weights_);
    archive.scratch(totals_);
    tails_.describe(archive);
    if (!archive.allocating()) return;
    double weight = 1;
    for (std::size_t age = 0; age < weights_.size(); ++age) {
      weights_[age] = weight *= forgetting_;
      totals_[age + 1] = totals_[age] + weight;
    }
  }

  [[nodiscard]] std::int64_t warmup(double level) const override {
    std::int64_t errors = 0;
    double total = 0;
    for (double weight = forgetting_; errors <= limits::window; weight *= forgetting_) {
      total += weight;
      ++errors;
      if (spare_mass(total, level) >= 0) break;
    }
    return errors;
  }

  void predict(std::span<const Target> targets) override {
    const std::vector<double>& levels = layout_.options.levels;
    for (const Target& target : targets) {
      const auto& scores = scores_[target.learner];
      if (!target.is_warm() || scores.size() == 0) continue;
      const double total = totals_[scores.size()];
      const auto weight = [ring = scores.ring(), positions = scores.positions(),
                           by_age = weights_.data()](std::size_t i) {
        return by_age[ring.age(positions[i])];
      };
      tails_.walk(scores.size(), weight, -1, spare_mass(total, levels[layout_.level_order[0]]));
      for (std::size_t level = 0; level < levels.size(); ++level) {
        const double score = tails_.upper(scores.sorted(), spare_mass(total, levels[level]));
        target.intervals[level] = {-score, score};
      }
    }
  }

  void learn(const Actual& actual, std::span<const Target> targets) override {
    const Side side = layout_.options.side;
    for (const Target& target : targets) {
      const double error = target.error(actual.value);
      const double signed_score = side == Side::upper ? error : -error;
      scores_[target.learner].push(side == Side::both ? std::abs(error) : signed_score);
    }
  }

 private:
  // The weight that may lie above the bound. The coming error weighs 1 and counts as infinite.
  // The allowance undoes the rounding of a decimal level.
  static double spare_mass(double total, double level) {
    return (1 - level) * (total + 1) - 1 + 1e-9;
  }

  const Layout& layout_;
  double forgetting_;
  std::vector<SortedWindow<double, std::uint32_t>> scores_;  // [learner]
  Buffer<double> weights_;                                   // by age
  Buffer<double> totals_;                                    // by count
  Tails tails_;
};

}  // namespace

std::unique_ptr<Method> make_method(const Layout& layout, const NexCP& options) {
  return std::make_unique<DecayingQuantile>(layout, options);
}

}  // namespace rescp
