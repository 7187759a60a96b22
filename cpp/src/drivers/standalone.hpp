// Parts of the methods on their own, with checked input, for researchers.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "parts/bias.hpp"
#include "parts/reservoir.hpp"
#include "parts/sorted_window.hpp"
#include "rescp/options.hpp"

namespace rescp {

// Advances through `inputs` [step][input] and writes each state [step][unit].
void run_reservoir(Reservoir& reservoir, std::span<const double> inputs, float* states);

// exp(cosine / temperature) times the decay, summing to 1. `states` is [n][query], oldest first.
std::vector<double> similarity_weights(std::span<const double> query,
                                       std::span<const double> states, double temperature,
                                       Decay decay, double forgetting);

// For each share, the smallest value with at least that share of the weight at or below it.
std::vector<double> weighted_quantiles(std::span<const double> values,
                                       std::span<const double> weights,
                                       std::span<const double> shares);

class BiasCorrector {
 public:
  BiasCorrector(double rate, double dead_zone, int window);
  void update(double error);
  [[nodiscard]] double bias() const { return tracker_.bias(); }
  [[nodiscard]] double correction() const { return tracker_.correction(errors_.sorted()); }

 private:
  BiasTracker tracker_;
  SortedWindow<double> errors_;
};

}  // namespace rescp
