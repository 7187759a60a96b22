// What a model is made from: the options that all methods take, and each method's own.
// `fields` lists a struct's members under the names that Python and checkpoints use.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <variant>
#include <vector>

namespace rescp {

enum class Side : std::uint8_t { both, upper, lower };
enum class Decay : std::uint8_t { ramp, inverse, exponential, none };

struct Options {
  std::vector<double> levels{0.9};
  std::vector<int> horizons{1};
  Side side = Side::both;
  double lower_limit = -std::numeric_limits<double>::infinity();
  double upper_limit = std::numeric_limits<double>::infinity();
  int max_delay = 0;  // how many steps late an actual may arrive
  // Leads in one block of this many steps share a learner. Without it each has its own, and
  // AutoResCP's learn in teams.
  std::optional<int> pool{};
  std::vector<int> seasons{};    // steps a cycle, for methods that take a season
  int n_features = 0;            // for methods that take covariates
  std::optional<double> tick{};  // actuals lie on its multiples, and so will the bounds
  // Whether each forecast's covariates end with one more: the width of its forecaster's own band.
  bool band = false;

  [[nodiscard]] int covariates() const { return n_features + (band ? 1 : 0); }

  void fields(auto&& field) {
    field("level", levels);
    field("horizon", horizons);
    field("side", side);
    field("lower_limit", lower_limit);
    field("upper_limit", upper_limit);
    field("tick", tick);
    field("max_delay", max_delay);
    field("pool", pool);
    field("season", seasons);
    field("n_features", n_features);
    field("band", band);
  }
};

// Errors less their predicted bias and over their predicted scale, weighted by similarity.
struct AutoResCP {
  static constexpr const char* name = "AutoResCP";
  int units = 8;
  int window = 2048;
  double gamma = 0.008;
  std::uint32_t seed = 0;

  void fields(auto&& field) {
    field("units", units);
    field("window", window);
    field("gamma", gamma);
    field("seed", seed);
  }
};

// Reservoir conformal prediction: past errors weighted by the similarity of their states.
struct ResCP {
  static constexpr const char* name = "ResCP";
  int units = 512;
  double connectivity = 0.2;
  double spectral_radius = 1.19;
  double leak = 0.8;
  double input_scaling = 0.25;
  double bias_scaling = 0;
  double temperature = 0.1;
  int window = 3000;
  Decay decay = Decay::ramp;
  double forgetting = 0.999;  // of Decay::exponential
  bool shortest = true;
  double gamma = 0.005;
  std::uint32_t seed = 0;

  void fields(auto&& field) {
    field("units", units);
    field("connectivity", connectivity);
    field("spectral_radius", spectral_radius);
    field("leak", leak);
    field("input_scaling", input_scaling);
    field("bias_scaling", bias_scaling);
    field("temperature", temperature);
    field("window", window);
    field("decay", decay);
    field("forgetting", forgetting);
    field("shortest", shortest);
    field("gamma", gamma);
    field("seed", seed);
  }
};

// Reservoir quantile regression: a linear readout for each bound, trained on the pinball loss.
struct ResCQR {
  static constexpr const char* name = "ResCQR";
  int units = 16;
  double connectivity = 0.5;
  double spectral_radius = 0.9;
  double leak = 0.8;
  double input_scaling = 0.5;
  double bias_scaling = 0.5;
  double ridge = 20;
  int memory = 3000;
  double gamma = 0.005;
  std::uint32_t seed = 0;

  void fields(auto&& field) {
    field("units", units);
    field("connectivity", connectivity);
    field("spectral_radius", spectral_radius);
    field("leak", leak);
    field("input_scaling", input_scaling);
    field("bias_scaling", bias_scaling);
    field("ridge", ridge);
    field("memory", memory);
    field("gamma", gamma);
    field("seed", seed);
  }
};

// Adaptive conformal inference, re-centred when the errors' running mean leaves a dead zone.
struct BCACI {
  static constexpr const char* name = "BCACI";
  int window = 200;
  double gamma = 0.005;
  double rate = 0.05;
  double dead_zone = 0.5;

  void fields(auto&& field) {
    field("window", window);
    field("gamma", gamma);
    field("rate", rate);
    field("dead_zone", dead_zone);
  }
};

// Adaptive conformal inference: a window's quantile, at a level steered by hits and misses.
struct ACI {
  static constexpr const char* name = "ACI";
  int window = 200;
  double gamma = 0.005;

  void fields(auto&& field) {
    field("window", window);
    field("gamma", gamma);
  }
};

// A window's quantile under weights that decay with age.
struct NexCP {
  static constexpr const char* name = "NexCP";
  int window = 1000;
  std::optional<double> forgetting{};  // by default 0.99, or closer to 1 for levels above 0.9

  void fields(auto&& field) {
    field("window", window);
    field("forgetting", forgetting);
  }
};

// A sliding window's quantile, at the exact conformal rank.
struct SplitCP {
  static constexpr const char* name = "SplitCP";
  int window = 2000;

  void fields(auto&& field) { field("window", window); }
};

using MethodOptions = std::variant<AutoResCP, ResCP, ResCQR, BCACI, ACI, NexCP, SplitCP>;

}  // namespace rescp
