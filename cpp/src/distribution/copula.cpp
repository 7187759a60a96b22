#include "distribution/copula.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <utility>

#include "distribution/normal.hpp"

namespace rescp::distribution {
namespace {

// Paths are drawn so many at a time, which fills the vector registers.
constexpr int block = 8;
using Lanes = Eigen::Array<float, block, 1>;

double draw_normal(Random& random) {
  constexpr std::uint32_t cells = 1U << 31;
  return normal_score((random.below(cells) + 0.5) / cells);
}

}  // namespace

double Extremes::trust(double level) const {
  const double outside = static_cast<double>(sorted.size()) * (1 - level);
  return std::clamp((outside - 1) / (tuning::trusted_misses - 1), 0.0, 1.0);
}

double single_reach(double level, Side side) {
  return side == Side::both ? -normal_score((1 - level) / 2) : normal_score(level);
}

// Cholesky's method, row by row, so that the first rows serve a cutoff with fewer forecasts.
Copula::Copula(std::size_t positions, std::vector<double> correlations, Extremes extremes)
    : positions_(positions), extremes_(std::move(extremes)) {
  const auto row = [&](std::size_t i, std::size_t length) {
    return Eigen::Map<const Eigen::VectorXd>(&correlations[triangle(i)],
                                             static_cast<Eigen::Index>(length));
  };
  for (std::size_t i = 0; i < positions; ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      double& cell = correlations[triangle(i) + j];
      cell -= row(i, j).dot(row(j, j));
      cell = j == i ? std::sqrt(cell) : cell / correlations[triangle(j) + j];
    }
  }
  factor_.assign(correlations.begin(), correlations.end());
}

// Calls `take(path, position, score)` for correlated normal scores: L times independent ones.
// Along a unit vector that is given, those are stratified: each path takes the next quantile.
void Copula::draw(std::size_t positions, Random& random, std::size_t paths, const auto& take,
                  std::span<const float> even_along) const {
  std::array<Lanes, most_positions> independent;
  for (std::size_t first = 0; first < paths; first += block) {
    const auto count = static_cast<int>(std::min<std::size_t>(block, paths - first));
    for (std::size_t i = 0; i < positions; ++i) {
      for (float& one : independent[i]) one = static_cast<float>(draw_normal(random));
    }
    if (!even_along.empty()) {
      Lanes gaps;
      for (int lane = 0; lane < block; ++lane) {
        const double place = static_cast<double>(first + lane) + 0.5;
        gaps[lane] = static_cast<float>(bounded_score(place / static_cast<double>(paths)));
      }
      for (std::size_t i = 0; i < positions; ++i) gaps -= even_along[i] * independent[i];
      for (std::size_t i = 0; i < positions; ++i) independent[i] += even_along[i] * gaps;
    }
    for (std::size_t i = 0; i < positions; ++i) {
      const float* row = &factor_[triangle(i)];
      Lanes scores = Lanes::Zero();
      for (std::size_t j = 0; j <= i; ++j) scores += row[j] * independent[j];
      for (int lane = 0; lane < count; ++lane) take(first + lane, i, double{scores[lane]});
    }
  }
}

void Copula::sample(std::span<const Margin> margins, Random random, std::size_t paths,
                    Destination to) const {
  draw(margins.size(), random, paths, [&](std::size_t path, std::size_t position, double score) {
    const std::size_t column = to.columns != nullptr ? to.columns[position] : position;
    to.first[path * to.stride + column] = margins[position].draw(score);
  });
}

// With the margins' spreads w, the sum is about w'L e, and so follows e along L'w.
void Copula::sample_evenly(std::span<const Margin> margins, Random random,
                           std::span<double> values) const {
  const std::size_t positions = margins.size();
  Eigen::VectorXd direction = Eigen::VectorXd::Zero(static_cast<Eigen::Index>(positions));
  for (std::size_t i = 0; i < positions; ++i) {
    const double spread = margins[i].draw(2) - margins[i].draw(-2);
    for (std::size_t j = 0; j <= i; ++j) direction.data()[j] += spread * factor_[triangle(i) + j];
  }
  const Eigen::VectorXf unit = direction.stableNormalized().cast<float>();
  const auto take = [&](std::size_t path, std::size_t position, double score) {
    values[path * positions + position] = margins[position].draw(score);
  };
  draw(positions, random, values.size() / positions, take, {unit.data(), positions});
}

double Copula::simulated_reach(std::span<const Margin> margins, double level, Side side) const {
  std::array<float, static_cast<std::size_t>(tuning::joint_draws)> reaches{};
  reaches.fill(-HUGE_VALF);
  Random random(0, 0);
  draw(margins.size(), random, reaches.size(),
       [&](std::size_t path, std::size_t position, double score) {
         if (!margins[position].is_warm()) return;
         const auto reach = static_cast<float>(reach_of({score, score}, side));
         reaches[path] = std::max(reaches[path], reach);
       });
  const std::size_t rank = conformal_rank(reaches.size(), level);
  if (rank > reaches.size()) return HUGE_VAL;
  std::nth_element(reaches.begin(), reaches.begin() + (rank - 1), reaches.end());
  return reaches[rank - 1];
}

double Copula::joint_reach(std::span<const Margin> margins, double level, Side side) const {
  const double single = single_reach(level, side);
  const auto count = static_cast<double>(std::ranges::count_if(margins, &Margin::is_warm));
  if (count <= 1) return single;
  const double trust = extremes_.trust(level);
  double reach = trust > 0 ? trust * extremes_.reach(level) : 0;
  if (trust < 1) {
    const double bonferroni = single_reach(1 - std::max((1 - level) / count, 1e-15), side);
    reach += (1 - trust) * std::min(simulated_reach(margins, level, side), bonferroni);
  }
  return std::max(reach, single);
}

void Copula::describe(Archive& archive) {
  std::uint64_t positions = positions_;
  archive("positions", positions);
  archive.any_numbers("factor", factor_);
  archive.any_numbers("extremes", extremes_.sorted);
  archive("steering", extremes_.steering);
  archive.require(
      [&] { return positions <= most_positions && factor_.size() == triangle(positions); });
  positions_ = positions;
}

}  // namespace rescp::distribution
