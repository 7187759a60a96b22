#include "tables/lead_ranges.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "parts/running.hpp"
#include "rescp/limits.hpp"
#include "tables/tuning.hpp"

namespace rescp::tables {

double LeadRanges::Range::place_of(int lead) const {
  if (first == last) return -1;
  return std::clamp((std::sqrt(lead) - std::sqrt(first)) / (std::sqrt(last) - std::sqrt(first)),
                    0.0, 1.0);
}

int LeadRanges::limit_from(int first) const {
  if (pool_ > 0) return first + pool_;
  const double cutoffs = std::min(tuning::range_cutoffs, spacing_ / tuning::steps_per_range_cutoff);
  return static_cast<int>(
      std::ceil(std::max(first + cutoffs * spacing_, tuning::range_ratio * first)));
}

// A lead also joins the range above it, if a range of its own would have reached that far.
std::optional<std::size_t> LeadRanges::find(int lead) const {
  const auto begins_by = [&](const Range& range) { return range.first <= lead; };
  const std::size_t above =
      std::partition_point(ranges_.begin(), ranges_.end(), begins_by) - ranges_.begin();
  if (above > 0 && lead < ranges_[above - 1].limit) return above - 1;
  if (above < ranges_.size() && ranges_[above].first < limit_from(lead)) return above;
  return std::nullopt;
}

LeadRanges::Change LeadRanges::admit(std::span<const int> leads) {
  auto [sources, successors] = Change::none(ranges_.size());
  for (const int lead : leads) {
    if (find(lead)) continue;
    int limit = limit_from(lead);  // no other range begins below it
    // Where more ranges must follow, none needs to be as wide, and the last is then not left short.
    if (pool_ == 0 && leads.back() >= limit) {
      limit = lead + static_cast<int>(std::ceil(tuning::inner_range_share * (limit - lead)));
    }
    const int last = *(std::lower_bound(leads.begin(), leads.end(), limit) - 1);
    Range range{lead, last, limit, lead == last ? lead : std::sqrt(1.0 * lead * last)};
    const auto is_below = [&](const Range& other) { return other.first < lead; };
    const auto place =
        std::partition_point(ranges_.begin(), ranges_.end(), is_below) - ranges_.begin();
    // A copy of a shorter lead's learner keeps its unit, so that the curve widens its intervals.
    // A copy of a longer lead's is not narrowed until its own errors say so.
    if (sources.stored > 0 && place > 0) range.pivot = ranges_[place - 1].pivot;
    const std::size_t source =
        sources.stored > 0 ? sources.of[std::max<std::ptrdiff_t>(place - 1, 0)] : 0;
    ranges_.insert(ranges_.begin() + place, range);
    sources.of.insert(sources.of.begin() + place, source);
    for (std::size_t& moved : successors) moved += std::cmp_greater_equal(moved, place) ? 1 : 0;
  }
  return {sources, successors};
}

LeadRanges::Change LeadRanges::rescale(double ratio) {
  const auto scaled = [&](int steps) {
    return static_cast<int>(std::clamp<double>(std::round(steps * ratio), 1, limits::lead));
  };
  spacing_ = scaled(spacing_);
  if (pool_ > 0) pool_ = scaled(pool_);
  Sources sources{ranges_.size(), {}};
  std::vector<std::size_t> successors;
  std::vector<Range> kept;
  for (std::size_t i = 0; i < ranges_.size(); ++i) {
    const Range& old = ranges_[i];
    const Range range{scaled(old.first), scaled(old.last),
                      std::max(scaled(old.limit), scaled(old.last) + 1), old.pivot * ratio};
    if (!kept.empty() && range.first <= kept.back().last) {  // a longer step has joined the two
      kept.back() = {kept.back().first, range.last, range.limit, range.pivot};
      sources.of.back() = i;
    } else {
      kept.push_back(range);
      sources.of.push_back(i);
    }
    successors.push_back(kept.size() - 1);
  }
  ranges_ = std::move(kept);
  return {sources, successors};
}

void LeadRanges::add_block(int first, int last) {
  ranges_.push_back({first, last, std::max(limit_from(first), last + 1),
                     first == last ? first : std::sqrt(1.0 * first * last)});
}

void LeadRanges::set_only(int lead) { ranges_ = {{lead, lead, lead + 1, 1.0 * lead}}; }

bool LeadRanges::pool_leads() const {
  return std::any_of(ranges_.begin(), ranges_.end(),
                     [](const Range& one) { return one.first < one.last; });
}

void LeadRanges::describe(Archive& archive) {
  archive("spacing", spacing_);
  archive("pool", pool_);
  auto count = static_cast<std::uint32_t>(ranges_.size());
  archive("count", count);
  const auto is_lead = [](int lead) { return lead >= 1 && lead <= limits::lead; };
  archive.require([&] {
    return count >= 1 && count <= limits::horizons && is_lead(spacing_) &&
           (pool_ == 0 || is_lead(pool_));
  });
  ranges_.resize(count);
  archive.list("ranges", count, [&](std::size_t i) {
    Range& range = ranges_[i];
    archive("first", range.first);
    archive("last", range.last);
    archive("limit", range.limit);
    archive("pivot", range.pivot);
    archive.require([&] {
      return is_lead(range.first) && is_lead(range.last) && range.first <= range.last &&
             range.last < range.limit && (i == 0 || ranges_[i - 1].last < range.first);
    });
  });
}

void LeadCurve::learn(double log_lead, double error) {
  if (error == 0) return;
  const double log_size = std::log(std::abs(error));
  if (weight_ == 0) mean_log_size_ = log_size;
  weight_ += 1;
  // Welford's update.
  const double lead_gap = log_lead - mean_log_lead_;
  const double size_gap = log_size - mean_log_size_;
  const double share = 1 / weight_;
  mean_log_lead_ += share * lead_gap;
  mean_log_size_ += share * size_gap;
  squares_ += (1 - share) * lead_gap * lead_gap;
  products_ += (1 - share) * lead_gap * clip(size_gap, tuning::log_size_limit);
}

void LeadCurve::refit() {
  for (double* sum : {&weight_, &squares_, &products_})
    track(*sum, 0, 1 - tuning::curve_forgetting);
  const double slope = (products_ + tuning::prior_exponent_weight * tuning::prior_exponent) /
                       (squares_ + tuning::prior_exponent_weight);
  exponent_ = std::clamp(slope, 0.0, tuning::most_exponent);
}

void LeadCurve::rescale(double ratio) { mean_log_lead_ += std::log(ratio); }

void LeadCurve::describe(Archive& archive) {
  archive("weight", weight_);
  archive("mean_log_lead", mean_log_lead_);
  archive("mean_log_size", mean_log_size_);
  archive("squares", squares_);
  archive("products", products_);
}

}  // namespace rescp::tables
