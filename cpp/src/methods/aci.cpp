// BCACI, and its special cases: ACI has no bias, and SplitCP no steering either.
#include <algorithm>
#include <vector>

#include "engine/method.hpp"
#include "parts/bias.hpp"
#include "parts/level_control.hpp"
#include "parts/ranks.hpp"
#include "parts/sorted_window.hpp"

namespace rescp {
namespace {

class WindowQuantile final : public Method {
 public:
  WindowQuantile(const Layout& layout, std::string_view name, const BCACI& options)
      : layout_(layout), control_(layout, options.gamma), steers_(options.gamma > 0) {
    layout.refuse_seasons(name);
    layout.refuse_covariates(name);
    layout.require_window(options.window, warmup(layout.highest_level()));
    for (std::size_t i = 0; i < layout.learners(); ++i) {
      learners_.push_back(
          {SortedWindow<double>(options.window), {options.rate, options.dead_zone}});
    }
  }

  void describe(Archive& archive, std::span<const Target> /*pending*/) override {
    control_.describe(archive);
    archive.by_learner("learners", learners_);
  }

  [[nodiscard]] std::int64_t warmup(double level) const override {
    return errors_to_resolve(level);
  }

  void predict(std::span<const Target> targets) override {
    for (const Target& target : targets) {
      const Learner& learner = learners_[target.learner];
      const std::span<const double> errors = learner.errors.sorted();
      if (!target.is_warm() || errors.empty()) continue;
      // A one-sided bound is a quantile of the signed errors, which a centre does not move.
      const double centre =
          layout_.options.side == Side::both ? learner.bias.correction(errors) : 0;
      for (std::size_t level = 0; level < layout_.levels(); ++level) {
        target.intervals[level] = interval(errors, centre, target.learner, level);
      }
    }
  }

  void learn(const Actual& actual, std::span<const Target> targets) override {
    for (const Target& target : targets) {
      Learner& learner = learners_[target.learner];
      const double error = target.error(actual.value);
      if (steers_) control_.learn(actual, target);
      learner.bias.learn(error);
      learner.errors.push(error);
    }
  }

 private:
  struct Learner {
    SortedWindow<double> errors;
    BiasTracker bias;

    void describe(Archive& archive) {
      archive("errors", errors);
      bias.describe(archive);
    }
  };

  [[nodiscard]] Interval interval(std::span<const double> errors, double centre,
                                  std::size_t learner, std::size_t level) const {
    const std::size_t n = errors.size();
    std::size_t rank = conformal_rank(n, control_.level(learner, level));
    double reach = 0;
    if (rank > n) {
      rank = n;
      const double resolvable = static_cast<double>(n) / static_cast<double>(n + 1);
      reach = control_.excess(learner, level, resolvable) * ranked_distance(errors, centre, n);
    }
    if (layout_.options.side != Side::both)
      return {errors[n - rank] - reach, errors[rank - 1] + reach};
    const double radius = ranked_distance(errors, centre, rank) + reach;
    return {centre - radius, centre + radius};
  }

  const Layout& layout_;
  LevelControl control_;
  bool steers_;
  std::vector<Learner> learners_;
};

}  // namespace

std::unique_ptr<Method> make_method(const Layout& layout, const BCACI& options) {
  return std::make_unique<WindowQuantile>(layout, BCACI::name, options);
}

std::unique_ptr<Method> make_method(const Layout& layout, const ACI& options) {
  const BCACI unbiased{.window = options.window, .gamma = options.gamma, .rate = 0};
  return std::make_unique<WindowQuantile>(layout, ACI::name, unbiased);
}

std::unique_ptr<Method> make_method(const Layout& layout, const SplitCP& options) {
  const BCACI unsteered{.window = options.window, .gamma = 0, .rate = 0};
  return std::make_unique<WindowQuantile>(layout, SplitCP::name, unsteered);
}

}  // namespace rescp
