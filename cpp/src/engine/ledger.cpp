#include "engine/ledger.hpp"

#include <cmath>
#include <utility>
#include <variant>

#include "rescp/limits.hpp"

namespace rescp {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

constexpr auto gamma_of = [](const auto& options) {
  if constexpr (requires { options.gamma; }) return options.gamma;
  return 0.0;
};

}  // namespace

Ledger::Ledger(const MethodOptions& method, Layout layout)
    : layout_(std::move(layout)),
      method_(std::visit([&](const auto& own) { return make_method(layout_, own); }, method)),
      slots_(layout_.slots),
      intervals_(layout_.slots * layout_.levels(), {not_a_number, not_a_number}),
      covariates_(layout_.slots * layout_.covariates(), not_a_number),
      errors_seen_(layout_.learners()),
      quantile_steering_(layout_, std::visit(gamma_of, method)) {
  for (const std::size_t level : layout_.level_order) {
    warmups_.push_back(method_->warmup(layout_.options.levels[level]));
  }
}

void Ledger::Slot::describe(Archive& archive) {
  archive("phase", phase);
  archive("warm_level", warm_level);
  archive("forecast", forecast);
}

void Ledger::describe_pending(Archive& archive, const Rows& slots) {
  archive.table("forecasts", slots_, slots);
  archive.by_level("intervals", intervals_, slots, layout_.levels());
  archive.table("covariates", covariates_, slots, layout_.covariates());
  for (std::size_t i = 0; archive.loading() && i < slots.size(); ++i) {
    archive.require([&] { return std::abs(slots_[slots[i]].forecast) <= limits::magnitude; });
  }
}

void Ledger::describe_learned(Archive& archive, std::span<const Target> pending) {
  archive("newest_step", newest_step_);
  archive("newest_actual", newest_actual_);
  archive.by_learner("errors_seen", errors_seen_);
  archive.require([&] {
    return (newest_step_ == no_step || Archive::is_count(newest_step_)) &&
           std::all_of(errors_seen_.begin(), errors_seen_.end(), Archive::is_count);
  });
  archive.group("method", [&] { method_->describe(archive, pending); });
  quantile_steering_.describe(archive, pending);
}

void check_memory(std::uint64_t bytes) {
  if (bytes <= limits::model_bytes) return;
  refuse("this model would need ", bytes >> 20, " MiB, and the limit is ",
         limits::model_bytes >> 20, " MiB; use a shorter window or max_delay, or fewer horizons");
}

}  // namespace rescp
