// Prints each method's tick in C++, and how much longer it is through C, a line of JSON each.
#include <rescp/rescp.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <random>
#include <rescp/rescp.hpp>
#include <stdexcept>
#include <vector>

namespace {

// A difference of nanoseconds needs the same work on both sides, at nearly the same moment. So two
// equal models take the same few ticks, one through each API. Which takes which changes at random,
// so that their order and their places in memory cancel out.
constexpr int ticks_in_turn = 4;
constexpr int warm_ticks = 5000;
constexpr std::chrono::milliseconds time_for_method{2000};

using Clock = std::chrono::steady_clock;

double median(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

void check(rescp_status status) {
  if (status != RESCP_OK) throw std::runtime_error(rescp_last_error());
}

void tick_in_cpp(rescp::Model& model, double y) {
  model.predict(0);
  model.update(y);
}

void tick_in_c(rescp::Model& model, double y) {
  auto* const handle = reinterpret_cast<rescp_model*>(&model);  // as the C API's own handles are
  rescp::Interval interval{};
  check(rescp_model_predict_one(handle, 0, &interval.lower, &interval.upper));
  check(rescp_model_update(handle, y));
}

template <class Method>
void report() {
  std::mt19937_64 random(20);
  std::student_t_distribution<double> noise(5);
  rescp::Model first(Method{});
  for (int i = 0; i < warm_ticks; ++i) tick_in_cpp(first, noise(random));
  rescp::Model second = first;

  std::array<double, ticks_in_turn> actuals{};
  const auto turn = [&](rescp::Model& model, bool in_c) {
    const auto start = Clock::now();
    for (const double y : actuals) in_c ? tick_in_c(model, y) : tick_in_cpp(model, y);
    return std::chrono::duration<double>(Clock::now() - start).count() / ticks_in_turn;
  };
  std::vector<double> in_cpp;
  std::array<std::vector<double>, 2> extra;  // by whether C came first
  for (const auto start = Clock::now(); Clock::now() - start < time_for_method;) {
    std::ranges::generate(actuals, [&] { return noise(random); });
    const bool c_first = random() % 2 == 0;
    const double before = turn(first, c_first);
    const double after = turn(second, !c_first);
    in_cpp.push_back(c_first ? after : before);
    extra[c_first ? 1 : 0].push_back(c_first ? before - after : after - before);
  }
  std::printf(R"({"name": "%s", "cpp": %g, "extra": %g})"
              "\n",
              Method::name, median(in_cpp), (median(extra[0]) + median(extra[1])) / 2);
}

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape)
  []<class... Methods>(std::variant<Methods...>) {
    (report<Methods>(), ...);
  }(rescp::MethodOptions{});
}
