// What a latency-critical thread calls makes no allocation and no system call. These tests go
// through the C API, and so through the C++ one too.
#include <doctest/doctest.h>

#include <array>
#include <functional>
#include <optional>

#include "allocations.hpp"
#include "c_samples.hpp"

#ifdef __linux__
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
#endif

namespace rescp::tests {
namespace {

constexpr std::size_t steps = 120;

// Returns the statuses of its calls, joined by `|`.
using Work = std::function<rescp_status()>;

// Whether the work succeeds in a child that the kernel stops at its first system call but `exit`.
// Empty where there are no such filters, as under an emulator.
std::optional<bool> succeeds_without_system_calls([[maybe_unused]] const Work& work) {
#ifdef __linux__
  constexpr int no_filters = 77;
  const pid_t child = fork();
  if (child == 0) {
    std::array<sock_filter, 4> rules{
        {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
         BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 0, 1),
         BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
         BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL)}};
    const sock_fprog filter{rules.size(), rules.data()};
    prctl(PR_SET_DUMPABLE, 0);  // so that being stopped leaves no core file
    const bool is_filtered = prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
                             prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0;
    // Not `_exit`, before which a sanitizer makes calls of its own.
    syscall(SYS_exit_group, is_filtered ? work() : no_filters);
  }
  int outcome = 0;
  REQUIRE(waitpid(child, &outcome, 0) == child);
  if (!WIFEXITED(outcome) || WEXITSTATUS(outcome) != no_filters) return outcome == 0;
#endif
  return std::nullopt;
}

void require_quiet(const Work& work) {
  CHECK(succeeds_without_system_calls(work).value_or(true));
  const std::size_t before = allocations();
  const rescp_status status = work();
  const std::size_t made = allocations() - before;
  ok(status);
  CHECK(made == 0);
}

// Ticks with a rescaling halfway, and with every tenth actual late if that is allowed.
struct Ticks {
  explicit Ticks(const Options& options, std::size_t series = 1)
      : sample(options, steps, series),
        output(options, sample.row(0)),
        can_wait(options.max_delay > 0) {}

  rescp_status operator()(const auto& predict, const auto& update, const auto& backfill,
                          const auto& rescale) {
    rescp_status status = RESCP_OK;
    const rescp_bounds bounds = to_c(output);
    const std::size_t series = sample.y.size() / steps;
    const std::array none{missing, missing};
    for (std::size_t step = 0; step < steps; ++step) {
      const rescp_forecasts forecasts = to_c(sample.row(step));
      const double* y = &sample.y[step * series];
      const bool is_late = can_wait && step % 10 == 0;
      status |= predict(&forecasts, &bounds);
      status |= update(is_late ? none.data() : y);
      if (is_late) status |= backfill(static_cast<std::int64_t>(step), y);
      if (step == steps / 2) status |= rescale(1.25);
    }
    return status;
  }

  rescp_status of(rescp_model* model) {
    return (*this)(
        [&](auto... both) { return rescp_model_predict(model, both...); },
        [&](const double* y) { return rescp_model_update(model, *y); },
        [&](std::int64_t step, const double* y) { return rescp_model_backfill(model, step, *y); },
        [&](double factor) { return rescp_model_rescale(model, factor, 0); });
  }
  rescp_status of(rescp_panel* panel) {
    return (*this)(
        [&](auto... both) { return rescp_panel_predict(panel, both...); },
        [&](const double* y) { return rescp_panel_update(panel, y, 2); },
        [&](std::int64_t step, const double* y) { return rescp_panel_backfill(panel, step, y, 2); },
        [&](double factor) { return rescp_panel_rescale(panel, factor, 0); });
  }
  rescp_status of(rescp_panel* panel, std::size_t place) {
    return (*this)(
        [&](auto... both) { return rescp_panel_predict_some(panel, &place, 1, both...); },
        [&](const double* y) { return rescp_panel_update_some(panel, &place, 1, y, 1); },
        [&](std::int64_t step, const double* y) {
          return rescp_panel_backfill_some(panel, &place, 1, step, y, 1);
        },
        [&](double factor) { return rescp_panel_rescale_some(panel, &place, 1, factor, 0); });
  }

  Sample sample;
  Output output;
  bool can_wait;
};

TEST_CASE("system calls are noticed") {
  const auto quiet = succeeds_without_system_calls([] { return RESCP_OK; });
  if (!quiet) {
    MESSAGE("System calls cannot be filtered here, so only allocations are tested.");
    return;
  }
  CHECK(*quiet);
  rescp_model* none = nullptr;
  const Work open_a_file = [&] { return rescp_model_load("", &none) == RESCP_FILE_ERROR ? 0 : 1; };
  CHECK(open_a_file() == 0);
  CHECK(succeeds_without_system_calls(open_a_file) == false);
}

TEST_CASE("ticks in C make no allocation and no system call") {
  std::vector<Configuration> configurations = small_configurations();
  for (const MethodOptions& method : default_methods()) configurations.push_back({method, {}});
  for (const Configuration& configuration : configurations) {
    INFO(name_of(configuration.method), " at horizon ", configuration.options.horizons[0]);
    const auto model = c_model(configuration);
    const auto panel = c_panel(configuration);
    Ticks ticks(configuration.options);
    require_quiet([&] { return ticks.of(model.get()) | ticks.of(panel.get(), 1); });
    Model copy = Model::from_bytes(bytes_of(model));
    REQUIRE(Panel::from_bytes(bytes_of(panel)).at("north")->to_bytes() == copy.to_bytes());
  }
}

TEST_CASE("ticks of a whole panel on one thread make none either") {
  const Configuration configuration{shrunk(AutoResCP{}), {.horizons = {1, 3}, .max_delay = 2}};
  for (const int share : {0, 1}) {
    const auto panel = c_panel(configuration, share);
    Ticks ticks(configuration.options, 2);
    require_quiet([&] { return ticks.of(panel.get()); });
  }
}

TEST_CASE("snapshots make no allocation and no system call") {
  for (const Configuration& configuration : small_configurations()) {
    INFO(name_of(configuration.method), " at horizon ", configuration.options.horizons[0]);
    const bool can_share = std::holds_alternative<AutoResCP>(configuration.method) &&
                           configuration.options.lower_limit < 0;
    const auto model = c_model(configuration);
    const auto panel = c_panel(configuration, can_share ? 1 : 0);
    std::array<std::size_t, 2> sizes{};
    ok(rescp_model_snapshot_size(model.get(), sizes.data()));
    ok(rescp_panel_snapshot_size(panel.get(), &sizes[1]));
    std::array<std::vector<char>, 2> memory{std::vector<char>(sizes[0]),
                                            std::vector<char>(sizes[1])};
    const Work snapshots = [&] {
      return rescp_model_snapshot(model.get(), memory[0].data(), memory[0].size(), sizes.data()) |
             rescp_panel_snapshot(panel.get(), memory[1].data(), memory[1].size(), &sizes[1]);
    };
    ok(Ticks(configuration.options).of(model.get()));
    ok(Ticks(configuration.options, 2).of(panel.get()));
    require_quiet(snapshots);
    const std::string_view bytes(memory[1].data(), sizes[1]);
    REQUIRE(Panel::from_bytes(bytes).to_bytes() == bytes);

    const Sample sample(configuration.options, 1);
    const rescp_forecasts forecasts = to_c(sample.all());
    rescp_distribution* distribution = nullptr;
    if (rescp_model_predict_distribution(model.get(), &forecasts, &distribution) != RESCP_OK)
      continue;
    rescp_distribution_free(distribution);
    ok(rescp_model_snapshot_size(model.get(), sizes.data()));
    memory[0].resize(sizes[0]);
    require_quiet(snapshots);
  }
}

}  // namespace
}  // namespace rescp::tests
