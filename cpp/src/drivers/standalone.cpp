#include "drivers/standalone.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "drivers/input.hpp"
#include "parts/decay.hpp"
#include "parts/tails.hpp"

namespace rescp {
namespace {

void check_known(std::string_view name, std::span<const double> values) {
  check_values(name, values);
  const auto gap =
      std::find_if(values.begin(), values.end(), [](double v) { return std::isnan(v); });
  if (gap != values.end()) {
    refuse(name, " holds NaN at flat index ", gap - values.begin(), "; drop or fill it");
  }
}

std::size_t checked_window(int window) {
  require_between("window", window, 1, limits::window);
  return window;
}

}  // namespace

void run_reservoir(Reservoir& reservoir, std::span<const double> inputs, float* states) {
  check_known("inputs", inputs);
  std::vector<float> input_row(reservoir.inputs());
  for (; !inputs.empty(); inputs = inputs.subspan(input_row.size())) {
    // Far past where tanh saturates, and within a float's range.
    std::transform(inputs.data(), inputs.data() + input_row.size(), input_row.begin(),
                   [](double input) { return static_cast<float>(std::clamp(input, -1e30, 1e30)); });
    reservoir.advance(input_row.data());
    states = std::copy_n(reservoir.state(), reservoir.units(), states);
  }
}

std::vector<double> similarity_weights(std::span<const double> query,
                                       std::span<const double> states, double temperature,
                                       Decay decay, double forgetting) {
  require_between("temperature", temperature, 1e-3, 1e12);
  check_known("query", query);
  const std::size_t n = states.size() / query.size();
  const DecayTable table = allocated(DecayTable(decay, forgetting, n));
  if (n == 0) return {};

  using Vector = Eigen::Map<const Eigen::VectorXd>;
  const auto units = static_cast<Eigen::Index>(query.size());
  const Eigen::VectorXd direction = Vector(query.data(), units).normalized();
  constexpr double product_scale = 1 << 29;
  std::vector<std::int32_t> products(n + tile);
  for (std::size_t i = 0; i < n; ++i) {
    const Vector state(&states[i * query.size()], units);
    const double length = state.norm();
    if (!std::isfinite(length)) check_known("states", states);
    const double cosine = length > 0 ? state.dot(direction) / length : 0;
    products[i] = static_cast<std::int32_t>(std::lround(cosine * product_scale));
  }
  std::vector<float> similarities(n + tile);
  kernels().exp_products(products.data(), n, kernels().largest_product(products.data(), n),
                         static_cast<float>(1 / (temperature * product_scale)),
                         similarities.data());
  std::vector<double> weights(n);
  for (std::size_t i = 0; i < n; ++i) weights[i] = double{similarities[i]} * table.factors(n)[i];
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight /= total;
  return weights;
}

std::vector<double> weighted_quantiles(std::span<const double> values,
                                       std::span<const double> weights,
                                       std::span<const double> shares) {
  check_size("weights", weights.size(), values.size());
  check_known("values", values);
  std::vector<std::pair<double, double>> pairs;
  double total = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    require_between("a weight", weights[i], 0, limits::magnitude);
    if (weights[i] > 0) pairs.emplace_back(values[i], weights[i]);
    total += weights[i];
  }
  if (pairs.empty()) refuse("the weights sum to 0; give at least one value a positive weight");
  std::sort(pairs.begin(), pairs.end(), [](auto& a, auto& b) { return a.first < b.first; });
  std::vector<double> sorted(pairs.size());
  std::transform(pairs.begin(), pairs.end(), sorted.begin(), [](auto& pair) { return pair.first; });

  Tails tails = allocated(Tails(pairs.size()));
  tails.walk(pairs.size(), [&](std::size_t i) { return pairs[i].second; }, -1, 2 * total);
  std::vector<double> quantiles;
  for (const double share : shares) {
    require_between("q", share, 0, 1);
    // The allowance undoes the rounding of a decimal share.
    quantiles.push_back(tails.upper<double>(sorted, (1 - share) * total * (1 + 1e-12)));
  }
  return quantiles;
}

BiasCorrector::BiasCorrector(double rate, double dead_zone, int window)
    : tracker_(rate, dead_zone), errors_(allocated(SortedWindow<double>(checked_window(window)))) {}

void BiasCorrector::update(double error) {
  check_values("error", {&error, 1});
  if (std::isnan(error)) return;
  tracker_.learn(error);
  errors_.push(error);
}

}  // namespace rescp
