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

// A difference of nanoseconds needs the same work on both sides, at nearly the same moment. So one
// model takes turns of a few ticks through each API, which differ only in the data that they meet.
constexpr int ticks_in_turn = 16;
constexpr int warm_ticks = 5000;
constexpr std::chrono::milliseconds time_for_method{1000};

using Clock = std::chrono::steady_clock;

double median(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

void check(rescp_status status) {
  if (status != RESCP_OK) throw std::runtime_error(rescp_last_error());
}

template <class Method>
void report() {
  std::mt19937_64 random(20);
  std::student_t_distribution<double> noise(5);
  rescp::Model model(Method{});
  auto* const handle = reinterpret_cast<rescp_model*>(&model);  // as the C API's own handles are
  const auto in_cpp = [&](double y) {
    model.predict(0);
    model.update(y);
  };
  const auto in_c = [&](double y) {
    rescp::Interval interval{};
    check(rescp_model_predict_one(handle, 0, &interval.lower, &interval.upper));
    check(rescp_model_update(handle, y));
  };
  const auto turn = [&](const auto& tick) {
    std::array<double, ticks_in_turn> actuals{};
    std::ranges::generate(actuals, [&] { return noise(random); });
    const auto start = Clock::now();
    for (const double y : actuals) tick(y);
    return std::chrono::duration<double>(Clock::now() - start).count() / ticks_in_turn;
  };

  for (int i = 0; i < warm_ticks; ++i) in_cpp(noise(random));
  std::vector<double> cpp;
  std::vector<double> extra;
  for (const auto start = Clock::now(); Clock::now() - start < time_for_method;) {
    // In a random order, so that no work that recurs falls on one side.
    const bool c_first = random() % 2 == 0;
    const double before = c_first ? turn(in_c) : 0;
    cpp.push_back(turn(in_cpp));
    extra.push_back((c_first ? before : turn(in_c)) - cpp.back());
  }
  std::printf(R"({"name": "%s", "cpp": %g, "extra": %g})"
              "\n",
              Method::name, median(cpp), median(extra));
}

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape)
  []<class... Methods>(std::variant<Methods...>) {
    (report<Methods>(), ...);
  }(rescp::MethodOptions{});
}
