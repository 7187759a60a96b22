// Reservoir quantile regression (Neglia, Cini, Bronstein and Bianchi, 2025), trained online.
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <vector>

#include "engine/method.hpp"
#include "methods/rescqr/history.hpp"
#include "parts/harmonics.hpp"
#include "parts/ranks.hpp"
#include "parts/reservoir.hpp"
#include "parts/ridge.hpp"
#include "parts/standardiser.hpp"
#include "parts/width_control.hpp"
#include "rescp/limits.hpp"

namespace rescp {
namespace {

using rescqr::History;

constexpr std::array wave_names{"cos1", "sin1", "cos2", "sin2", "cos3", "sin3"};
constexpr double largest_feature = 20;   // in scales
constexpr double largest_covariate = 5;  // in deviations
constexpr double gauge_tail = 0.05;
constexpr double least_spread = 0.25;
// The loss is rounded off this many spreads either side of its corner, so that a rounding error
// in a quantile cannot change an update by much.
constexpr double corner = 0.1;

// One output of the readouts, in units of the errors' scale.
struct Quantile {
  explicit Quantile(double below)
      : share(below), prior(std::log(below / (1 - below)) / (2 * std::numbers::ln2)) {
    // Newton's update divides by the density, taken as a Laplace distribution's. Past the gauge,
    // smaller gains keep the noise level.
    const double tail = std::min(below, 1 - below);
    gain = 1 / std::sqrt(tail * std::max(tail, gauge_tail));
  }
  double share;
  double prior;  // of a logistic distribution whose mean absolute value is 1
  double gain;
};

// The units of a forecast's quantiles, as of when it was issued.
struct Frame {
  double centre = 0;
  double scale = 0;
  double prior_spread = 1;

  void describe(Archive& archive) {
    archive("centre", centre);
    archive("scale", scale);
    archive("prior_spread", prior_spread);
  }
};

// All that is known when a forecast is issued.
struct Situation {
  const History& history;
  double naive_error;  // if the newest actual came again
  std::span<const float> reservoir;
  std::span<const int> seasons;
  std::int64_t phase;
  std::span<const Standardiser> standardisers;
  const double* x;
};

double in_scales(double value, double scale) { return clip(value / scale, largest_feature); }

// About 0 on average, for a standardised value.
double excess_size(double value) { return std::abs(value) - tuning::mean_normal_size; }

void list_features(const Situation& now, auto& add) {
  const double centre = now.history.centre();
  const Speeds& means = now.history.means();
  const Speeds& sizes = now.history.sizes();
  const auto scaled = [scale = now.history.scale()](double value) {
    return in_scales(value, scale);
  };
  const double naive_error = scaled(now.naive_error - centre);

  add("intercept", 1);
  add("centre", scaled(centre));
  add("naive_error", naive_error);
  add("naive_error_size", std::log1p(std::abs(naive_error)));
  add("mean.fast", scaled(means.fast - centre));
  add("mean.medium", scaled(means.medium - centre));
  add("mean.slow", scaled(means.slow - centre));
  add("size.fast", scaled(sizes.fast) - 1);
  add("size.medium", scaled(sizes.medium) - 1);
  add("size.slow", scaled(sizes.slow) - 1);
  for (std::size_t i = 0; i < now.reservoir.size(); ++i) add({"reservoir", i}, now.reservoir[i]);
  for (std::size_t i = 0; i < now.seasons.size(); ++i) {
    std::array<double, wave_names.size()> waves{};
    write_harmonics(now.phase, now.seasons[i], waves.size() / 2, waves.data());
    for (std::size_t k = 0; k < waves.size(); ++k) add({wave_names[k], i}, waves[k]);
  }
  for (std::size_t i = 0; i < now.standardisers.size(); ++i) {
    const double z = clip(now.standardisers[i].standardised(now.x[i]), largest_covariate);
    // Together these make any line that bends at -1, 0 and 1.
    add({"x", i}, z);
    add({"x.above", i}, 2 * std::max(z - 1, 0.0));
    add({"x.below", i}, 2 * std::min(z + 1, 0.0));
    add({"x.size", i}, std::isnan(now.x[i]) ? 0 : excess_size(z));
  }
}

// Outputs come in pairs, lower and upper. The first pair is a gauge: its distance tells how widely
// this error is spread, which sets the gains of all. Then comes a pair for each level.
class QuantileReadout final : public Method {
 public:
  QuantileReadout(const Layout& layout, const ResCQR& options)
      : layout_(layout),
        reservoir_(reservoir_options(options, 2)),
        control_(layout, options.gamma),
        labels_(list_labels()),
        inputs_(labels_.size()),
        standardisers_(layout.covariates()),
        histories_(layout.learners()),
        frames_(layout.slots),
        features_(layout.slots * Ridge::padded(inputs_)),
        outputs_(2 + 2 * layout.levels()) {
    require_between("ridge", options.ridge, 0.01, 1e12);
    require_between("memory", options.memory, 100, 1e9);
    if (warmup(layout.highest_level()) > limits::window) {
      refuse("level=", layout.highest_level(), " needs ", warmup(layout.highest_level()),
             " errors, and the limit is ", limits::window, "; use a lower level");
    }
    add_pair(gauge_tail);
    for (const double level : layout.options.levels) add_pair(layout.tail(level));

    int block = 50;
    for (const int period : layout.options.seasons) block = std::max(block, period);
    // Errors of one lead overlap, so a sample says less the longer the lead is.
    for (const int lead : layout.learner_leads) {
      readouts_.emplace_back(inputs_, outputs_.size(), options.ridge * lead,
                             options.memory * std::sqrt(lead));
    }
    const double alpha = 1 - layout.highest_level();
    history_limits_.assign(layout.learners(),
                           {.block = 0, .stuck_after = 0, .spikes = 0.1 / alpha});
    for (const Layout::Horizon& horizon : layout.horizons) {
      const double steps = std::max(block, 2 * horizon.lead);
      history_limits_[horizon.learner].block += steps;
      history_limits_[horizon.learner].stuck_after += std::max(4 * steps, 10 / alpha);
    }
  }

  void describe(Archive& archive, std::span<const Target> pending) override {
    const FeatureMatch match(archive, "features", [&]() -> auto& { return labels_; });
    archive("reservoir", reservoir_);
    control_.describe(archive);
    archive("newest_actual", newest_actual_);
    archive("standardisers", standardisers_);
    archive.by_learner("histories", histories_);
    archive.scratch(features_);
    archive.group("pending", [&] {
      const Rows slots = slots_where(archive, pending, [&](const Target& target) {
        return target.is_warm() && frames_[target.slot].scale != 0;
      });
      archive.table("frames", frames_, slots);
      match.table(archive, "features", features_, slots, Ridge::padded(inputs_));
    });
    archive.scratch(outputs_);
    const Sources outputs = archive.loading() ? output_sources(archive.reshape()) : Sources();
    archive.each_learner("readouts", readouts_.size(),
                         [&](std::size_t i) { readouts_[i].describe(archive, match, outputs); });
  }

  [[nodiscard]] std::int64_t warmup(double level) const override {
    return std::max<std::int64_t>(errors_to_resolve(level), 20);
  }

  void predict(std::span<const Target> targets) override {
    for (const Target& target : targets) {
      if (!target.is_warm()) continue;
      const Frame frame = frames_[target.slot] = make_features(target);
      const double spread = read_out(target);
      for (std::size_t level = 0; level < layout_.levels(); ++level) {
        const std::size_t pair = 2 + 2 * level;
        const double excess = control_.factor(target, level) - 1;
        // The cube takes over when the tails are far heavier than the spread suggests.
        const double margin = (excess * spread + excess * excess * excess) *
                              std::max(quantiles_[pair + 1].prior, 1.0);
        double lower = outputs_[pair] - margin;
        double upper = outputs_[pair + 1] + margin;
        if (layout_.options.side == Side::both && lower > upper) {
          lower = upper = (lower + upper) / 2;
        }
        const Interval errors{frame.centre + frame.scale * lower,
                              frame.centre + frame.scale * upper};
        target.intervals[level] = to_limits(errors, target, spread * frame.scale / 4);
      }
    }
  }

  void learn(const Actual& actual, std::span<const Target> targets) override {
    for (const Target& target : targets) {
      const double error = target.error(actual.value);
      control_.learn(actual, target);
      if (target.is_warm()) train(target, error);
      histories_[target.learner].learn(error, history_limits_[target.learner]);
    }
    if (actual.newest) newest_actual_ = actual.value;
    if (!actual.newest || targets.empty()) return;
    // The reservoir reads the shortest lead's error, which holds the most news.
    const Target& freshest = targets.front();
    for (std::size_t i = 0; i < layout_.covariates(); ++i) standardisers_[i].learn(freshest.x[i]);
    const History& history = histories_[freshest.learner];
    const double scale = history.scale();
    const double news =
        scale > 0 ? std::asinh((history.means().fast - history.centre()) / scale) : 0;
    const std::array inputs{static_cast<float>(news), static_cast<float>(excess_size(news))};
    reservoir_.advance(inputs.data());
  }

 private:
  void add_pair(double tail) {
    // A one-sided level can be so close to 0 that its tail rounds to 1.
    tail = std::min(tail, 1 - 1e-9);
    quantiles_.emplace_back(tail);
    quantiles_.emplace_back(1 - tail);
  }

  // A level that is new starts from the gauge's weights.
  [[nodiscard]] Sources output_sources(const Reshape* reshape) const {
    if (reshape == nullptr) return Sources::same(outputs_.size());
    Sources outputs{2 + 2 * reshape->levels.stored, {0, 1}};
    for (const std::size_t level : reshape->levels.of) {
      const std::size_t pair = level == Sources::none ? 0 : 2 + 2 * level;
      outputs.of.insert(outputs.of.end(), {pair, pair + 1});
    }
    return outputs;
  }

  // Actuals pile up at a physical limit, and a bound that stops just short would miss them all.
  [[nodiscard]] Interval to_limits(Interval errors, const Target& target, double near) const {
    constexpr double open = std::numeric_limits<double>::infinity();
    return {target.value(errors.lower) - near < layout_.open.lower ? -open : errors.lower,
            target.value(errors.upper) + near > layout_.open.upper ? open : errors.upper};
  }

  double* features(const Target& target) {
    return &features_[target.slot * Ridge::padded(inputs_)];
  }

  Frame make_features(const Target& target) {
    const History& history = histories_[target.learner];
    const double centre = history.centre();
    const double scale = history.scale();
    if (scale == 0) return {.centre = centre};
    FeatureWriter writer(features(target));
    list_features({.history = history,
                   .naive_error = target.error(newest_actual_),
                   .reservoir = {reservoir_.state(), reservoir_.units()},
                   .seasons = layout_.options.seasons,
                   .phase = target.phase,
                   .standardisers = {standardisers_.data(), standardisers_.size()},
                   .x = target.x},
                  writer);
    const Speeds& sizes = history.sizes();
    return {centre, scale, (1 + in_scales(sizes.medium, scale) + in_scales(sizes.slow, scale)) / 3};
  }

  [[nodiscard]] FeatureLabels list_labels() const {
    const std::vector<float> reservoir(reservoir_.units());
    const std::vector<Standardiser> standardisers(layout_.covariates());
    const std::vector<double> x(layout_.covariates());
    FeatureLabels labels;
    list_features({History(), 0, reservoir, layout_.options.seasons, 0, standardisers, x.data()},
                  labels);
    return labels;
  }

  // Sets `outputs_` to the quantiles, and returns the gauge's spread.
  double read_out(const Target& target) {
    readouts_[target.learner].predict(features(target), outputs_.data());
    for (std::size_t k = 0; k < outputs_.size(); ++k) {
      outputs_[k] += quantiles_[k].prior * frames_[target.slot].prior_spread;
    }
    return std::max((outputs_[1] - outputs_[0]) / (2 * quantiles_[1].prior), least_spread);
  }

  // One Newton update on the pinball loss. The density is inversely proportional to the spread for
  // every quantile, so they share one weighted least-squares problem.
  void train(const Target& target, double error) {
    const Frame& frame = frames_[target.slot];
    if (frame.scale == 0) return;
    const double spread = read_out(target);
    const double observed = (error - frame.centre) / frame.scale;
    for (std::size_t k = 0; k < outputs_.size(); ++k) {
      const double below =
          std::clamp(0.5 + (outputs_[k] - observed) / (2 * corner * spread), 0.0, 1.0);
      outputs_[k] = spread * quantiles_[k].gain * (quantiles_[k].share - below);
    }
    // While little is known, a rare miss would throw a quantile far out, and it returns slowly.
    readouts_[target.learner].learn(features(target), outputs_.data(), 1 / spread, spread);
  }

  const Layout& layout_;
  Reservoir reservoir_;
  WidthControl control_;
  FeatureLabels labels_;
  std::size_t inputs_;
  std::vector<Quantile> quantiles_;
  std::vector<History::Limits> history_limits_;  // [learner]
  std::vector<Ridge> readouts_;                  // [learner]
  double newest_actual_ = 0;
  Buffer<Standardiser> standardisers_;  // [covariate]
  Buffer<History> histories_;           // [learner]
  Buffer<Frame> frames_;                // [slot]
  Buffer<double> features_;             // [slot][input]
  Buffer<double> outputs_;
};

}  // namespace

std::unique_ptr<Method> make_method(const Layout& layout, const ResCQR& options) {
  return std::make_unique<QuantileReadout>(layout, options);
}

}  // namespace rescp
