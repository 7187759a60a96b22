// Reservoir conformal prediction (Neglia, Cini, Bronstein and Bianchi, 2025).
#include <algorithm>
#include <utility>
#include <vector>

#include "engine/method.hpp"
#include "parts/decay.hpp"
#include "parts/level_control.hpp"
#include "parts/ranks.hpp"
#include "parts/reservoir.hpp"
#include "parts/sorted_window.hpp"
#include "parts/standardiser.hpp"
#include "parts/state_store.hpp"
#include "parts/subspace.hpp"
#include "parts/tails.hpp"

namespace rescp {
namespace {

// Without covariates, the horizons of a tick have one query state, and so one store and one scan.
// With them, each forecast has its own query, and each learner its own store.
class SimilarityQuantile final : public Method {
 public:
  SimilarityQuantile(const Layout& layout, const ResCP& options)
      : layout_(layout),
        options_(options),
        shares_queries_(layout.covariates() == 0),
        reservoir_(reservoir_options(options, 1 + layout.options.covariates())),
        // At this loss the weights move by about 1% in total variation, whatever the temperature.
        subspace_(reservoir_.units(), std::min(0.3 * options.temperature, 0.03)),
        control_(layout, options.gamma),
        decay_(options.decay, options.forgetting, options.window),
        standardisers_(reservoir_.inputs()),
        query_numbers_(shares_queries_ ? layout.pending_ticks : layout.slots, not_stored),
        queries_(query_numbers_.size() * reservoir_.padded_units()),
        inputs_(reservoir_.inputs()),
        peeked_(reservoir_.padded_units()),
        weights_(options.window),
        tails_(options.window) {
    layout.refuse_seasons(ResCP::name);
    layout.require_window(options.window, warmup(layout.highest_level()));
    require_between("temperature", options.temperature, 1e-3, 1e12);
    // A long lead learns a state later than a short one, and must still find it.
    const std::size_t capacity = options.window + (shares_queries_ ? layout.learning_lag : 0);
    products_ = Buffer<std::int32_t>(round_up(capacity, tile));
    similarities_ = Buffer<float>(capacity + 1);
    for (std::size_t i = 0; i < layout.learners(); ++i) {
      learners_.emplace_back(options.window);
      if (i == 0 || !shares_queries_) stores_.emplace_back(capacity, reservoir_.padded_units());
    }
  }

  void describe(Archive& archive, std::span<const Target> pending) override {
    archive("reservoir", reservoir_);
    archive("subspace", subspace_);
    control_.describe(archive);
    decay_.describe(archive);
    archive("standardisers", standardisers_);
    archive.group("queries", [&] { describe_queries(archive, pending); });
    const auto describe_store = [&](std::size_t i) {
      stores_[i].describe(archive, subspace_.rank());
    };
    if (shares_queries_) {
      archive.list("stores", 1, describe_store);
    } else {
      archive.each_learner("stores", stores_.size(), describe_store);
    }
    archive.by_learner("learners", learners_);
    archive.scratch(inputs_);
    archive.scratch(peeked_);
    archive.scratch(products_);
    archive.scratch(similarities_);
    archive.scratch(weights_);
    tails_.describe(archive);
  }

  [[nodiscard]] std::int64_t warmup(double level) const override {
    return errors_to_resolve(layout_.quantile(level));
  }

  void predict(std::span<const Target> targets) override {
    bool scanned = false;
    for (const Target& target : targets) {
      const std::size_t index = query_index(target);
      if (!shares_queries_ || &target == targets.data()) {
        make_query(target, query(index));
        query_numbers_[index] = not_stored;
        scanned = false;
      }
      if (!target.is_warm() || learners_[target.learner].errors.size() == 0) continue;
      if (!scanned) scan(target, query(index));
      scanned = true;
      set_intervals(target, weigh(target));
    }
  }

  void learn(const Actual& actual, std::span<const Target> targets) override {
    for (const Target& target : targets) {
      control_.learn(actual, target);
      const std::size_t index = query_index(target);
      if (query_numbers_[index] == not_stored) {
        const std::int16_t* coordinates = subspace_.admit(query(index), StateStore::stored_scale);
        query_numbers_[index] = store(target).push(coordinates, subspace_.rank());
      }
      Learner& learner = learners_[target.learner];
      const std::size_t position = learner.errors.push(target.error(actual.value));
      learner.state_numbers[position] = static_cast<std::uint32_t>(query_numbers_[index]);
      learner.steps[position] = actual.step;
    }
    if (!actual.newest || targets.empty()) return;
    // The reservoir reads the shortest lead's error, which holds the most news.
    const Target& freshest = targets.front();
    const double error = freshest.error(actual.value);
    standardisers_[0].learn(error);
    for (std::size_t i = 0; i < layout_.covariates(); ++i)
      standardisers_[i + 1].learn(freshest.x[i]);
    reservoir_.advance(inputs(standardisers_[0].standardised(error), freshest.x));
  }

  distribution::Sketch sketch(const Target& target) override {
    const auto& window = learners_[target.learner].errors;
    if (window.size() == 0) return Method::sketch(target);
    // With one query for the tick, the scan of `predict` still stands.
    if (!shares_queries_) scan(target, query(query_index(target)));
    weigh(target);
    distribution::Sketch sketch = distribution::Sketch::of_weighted_errors(
        window.sorted(), window.positions(), weights_.data());
    for (double& value : sketch.quantiles) value = target.value(value);
    sketch.masses[0].value = target.forecast;
    sketch.range = {target.value(sketch.range.lower), target.value(sketch.range.upper)};
    sketch.has_shortest_intervals = layout_.options.side == Side::both && options_.shortest;
    return sketch;
  }

  Explanation explain(const Target& target) override {
    std::vector<std::int16_t> direction(reservoir_.padded_units());
    make_query(target, direction.data());
    scan(target, direction.data());
    weigh(target);
    const Learner& learner = learners_[target.learner];
    const std::size_t n = learner.errors.size();
    Explanation explanation;
    explanation.steps.assign(learner.steps.data(), learner.steps.data() + n);
    explanation.weights.assign(weights_.data(), weights_.data() + n);
    return explanation;
  }

 private:
  static constexpr std::int64_t not_stored = -1;

  struct Learner {
    explicit Learner(std::size_t window) : errors(window), state_numbers(window), steps(window) {}
    SortedWindow<double, std::uint32_t> errors;
    Buffer<std::uint32_t> state_numbers;  // by position
    Buffer<std::int64_t> steps;           // by position

    void describe(Archive& archive) {
      archive("errors", errors);
      archive.table("state_numbers", state_numbers, errors.ring().used());
      archive.table("steps", steps, errors.ring().used());
    }
  };

  // Each query once, with the first of the pending forecasts that share it.
  void describe_queries(Archive& archive, std::span<const Target> pending) {
    const auto row_of = [&](std::size_t i) { return query_index(pending[i]); };
    auto is_listed = archive.temporary<std::uint8_t>(archive.saving() ? query_numbers_.size() : 0);
    const Rows rows = archive.choose_rows(
        pending.size(), [&](std::size_t i) { return std::exchange(is_listed[row_of(i)], 1) == 0; },
        row_of);
    archive.table("state_numbers", query_numbers_, rows);
    archive.table("directions", queries_, rows, reservoir_.units(), reservoir_.padded_units());
  }

  [[nodiscard]] std::size_t query_index(const Target& target) const {
    if (!shares_queries_) return target.slot;
    // A backtest issues its first forecasts before time 0.
    return (target.issue_time() + query_numbers_.size()) % query_numbers_.size();
  }
  std::int16_t* query(std::size_t index) { return &queries_[index * reservoir_.padded_units()]; }
  StateStore& store(const Target& target) { return stores_[shares_queries_ ? 0 : target.learner]; }

  const float* inputs(double standardised_error, const double* x) {
    inputs_[0] = static_cast<float>(standardised_error);
    for (std::size_t i = 0; i < layout_.covariates(); ++i) {
      inputs_[i + 1] = static_cast<float>(standardisers_[i + 1].standardised(x[i]));
    }
    return inputs_.data();
  }

  void make_query(const Target& target, std::int16_t* direction) {
    if (!shares_queries_) reservoir_.peek(inputs(0, target.x), peeked_.data());
    subspace_.to_direction(shares_queries_ ? reservoir_.state() : peeked_.data(), direction);
  }

  void scan(const Target& target, const std::int16_t* direction) {
    store(target).similarities(subspace_.project(direction, StateStore::query_scale),
                               subspace_.rank(), options_.temperature, products_.data(),
                               similarities_.data());
  }

  // Sets `weights_` from the last scan, and returns their sum.
  double weigh(const Target& target) {
    const Learner& learner = learners_[target.learner];
    const StateStore& states = store(target);
    const std::size_t n = learner.errors.size();
    const auto weigh_positions = [&](std::size_t first, std::size_t count, std::size_t older) {
      return kernels_->weigh(&learner.state_numbers[first], states.oldest_number(),
                             similarities_.data(), states.size(), decay_.factors(n) + older, count,
                             &weights_[first]);
    };
    const std::size_t newer = learner.errors.ring().next();
    return weigh_positions(newer, n - newer, 0) + weigh_positions(0, newer, n - newer);
  }

  void set_intervals(const Target& target, double total) {
    const auto& window = learners_[target.learner].errors;
    const std::span<const double> errors = window.sorted();
    const Side side = layout_.options.side;
    const bool shortest = side == Side::both && options_.shortest;
    const double share = side == Side::both && !shortest ? 0.5 : 1;
    const auto mass = [&](std::size_t level) {
      return share * total * (1 - control_.level(target.learner, level));
    };
    double most = 0;
    for (std::size_t level = 0; level < layout_.levels(); ++level)
      most = std::max(most, mass(level));
    const auto weight = [positions = window.positions(), by_position = weights_.data()](
                            std::size_t i) { return by_position[positions[i]]; };
    tails_.walk(errors.size(), weight, side == Side::upper ? -1 : most,
                side == Side::lower ? -1 : most);

    for (std::size_t level = 0; level < layout_.levels(); ++level) {
      Interval& interval = target.intervals[level];
      if (mass(level) <= 0) {
        const double reach =
            control_.excess(target.learner, level, 1) * ranked_distance(errors, 0, errors.size());
        interval = {errors.front() - reach, errors.back() + reach};
      } else if (shortest) {
        interval = tails_.shortest(errors, mass(level));
      } else {
        interval = {tails_.lower(errors, mass(level)), tails_.upper(errors, mass(level))};
      }
    }
  }

  const Kernels* kernels_ = &kernels();
  const Layout& layout_;
  ResCP options_;
  bool shares_queries_;
  Reservoir reservoir_;
  Subspace subspace_;
  LevelControl control_;
  DecayTable decay_;
  Buffer<Standardiser> standardisers_;  // of the error, then of each covariate
  // A pending query enters its store when its first error arrives, so missing actuals evict
  // nothing.
  Buffer<std::int64_t> query_numbers_;
  Buffer<std::int16_t> queries_;
  std::vector<StateStore> stores_;
  std::vector<Learner> learners_;

  Buffer<float> inputs_;
  Buffer<float> peeked_;
  Buffer<std::int32_t> products_;
  Buffer<float> similarities_;
  Buffer<float> weights_;  // by position
  Tails tails_;
};

}  // namespace

std::unique_ptr<Method> make_method(const Layout& layout, const ResCP& options) {
  return std::make_unique<SimilarityQuantile>(layout, options);
}

}  // namespace rescp
