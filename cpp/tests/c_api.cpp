// The C API gives what the C++ one does, and refuses bad calls without a trace.
#include <doctest/doctest.h>

#include <array>
#include <cstring>
#include <filesystem>
#include <functional>
#include <random>
#include <thread>

#include "c_samples.hpp"
#include "errors.hpp"

namespace rescp::tests {
namespace {

namespace fs = std::filesystem;
constexpr std::size_t steps = 80;

bool same(const std::vector<double>& a, const std::vector<double>& b) {
  return a.size() == b.size() && std::memcmp(a.data(), b.data(), a.size() * sizeof(double)) == 0;
}
bool same(const Output& a, const Output& b) {
  return same(a.lower, b.lower) && same(a.upper, b.upper);
}

void fails(rescp_status status, rescp_status expected, const char* words) {
  CHECK(status == expected);
  CHECK(rescp_last_error() == doctest::Contains(words));
}

struct Folder {
  Folder() { REQUIRE(fs::create_directory(path)); }
  ~Folder() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }
  [[nodiscard]] std::string operator/(const char* name) const { return (path / name).string(); }

  fs::path path = fs::temp_directory_path() / join("rescp-", std::random_device{}());
};

TEST_CASE("a model in C equals one in C++") {
  CHECK(rescp_version() == build_info().version);
  for (const Configuration& configuration : small_configurations()) {
    Model model(configuration.method, configuration.options);
    auto twin = c_model(configuration);
    Sample sample(model.options(), steps);
    sample.y.back() = missing;
    Output expected(model.options(), sample.all());
    Output found = expected;
    rescp_forecasts forecasts = to_c(sample.all());
    rescp_bounds bounds = to_c(found);
    model.fit(sample.y, sample.all());
    model.rescale(1.5, 0.01);
    model.run(sample.y, sample.all(), expected.bounds());
    ok(rescp_model_fit(twin.get(), sample.y.data(), steps, &forecasts));
    ok(rescp_model_rescale(twin.get(), 1.5, 0.01));
    twin = made<rescp_model>(rescp_model_copy, twin.get());
    ok(rescp_model_run(twin.get(), sample.y.data(), steps, &forecasts, &bounds));
    REQUIRE(same(found, expected));

    if (model.options().max_delay > 0) {
      model.backfill(2 * steps - 1, 9);
      ok(rescp_model_backfill(twin.get(), 2 * steps - 1, 9));
    }
    found = expected = Output(model.options(), sample.row(0));
    forecasts = to_c(sample.row(0));
    bounds = to_c(found);
    model.predict(sample.row(0), expected.bounds());
    model.update(11);
    ok(rescp_model_predict(twin.get(), &forecasts, &bounds));
    ok(rescp_model_update(twin.get(), 11));
    REQUIRE(same(found, expected));
    REQUIRE(bytes_of(twin) == model.to_bytes());

    ok(rescp_model_stat(twin.get(), "coverage", found.lower.data(), found.lower.size()));
    CHECK(found.lower.back() == model.stats().back().coverage);
    ok(rescp_model_stat(twin.get(), "time", found.lower.data(), 1));
    CHECK(found.lower[0] == 2 * steps + 1);
  }
}

TEST_CASE("a panel and its distributions in C equal those in C++") {
  const Configuration configuration{shrunk(AutoResCP{}), {.horizons = {1, 2}, .max_delay = 2}};
  Panel panel(Model(configuration.method, configuration.options), {std::int64_t{7}, "north"}, 1);
  const auto twin = c_panel(configuration);
  const Sample sample(panel.options(), steps, 2);
  const rescp_forecasts all = to_c(sample.all());
  const std::array chances{0.2, 0.7};
  std::vector<double> expected(2 * sample.values.size());
  std::vector<double> found = expected;
  panel.run_quantiles(steps, sample.y, sample.all(), chances, expected);
  ok(rescp_panel_run_quantiles(twin.get(), steps, sample.y.data(), sample.y.size(), &all,
                               chances.data(), 2, found.data(), found.size()));
  CHECK(same(found, expected));

  const std::array<std::size_t, 1> second{1};
  const std::array values{10.0, 11.0};
  const rescp_forecasts two = to_c({values});
  panel.update(second, {&missing, 1});
  panel.backfill(second, steps, {values.data(), 1});
  panel.rescale(second, 1.1);
  const Distribution distribution = panel.predict_distribution(second, {values});
  ok(rescp_panel_update_some(twin.get(), second.data(), 1, &missing, 1));
  ok(rescp_panel_backfill_some(twin.get(), second.data(), 1, steps, values.data(), 1));
  ok(rescp_panel_rescale_some(twin.get(), second.data(), 1, 1.1, 0));
  const auto own = made<rescp_distribution>(rescp_panel_predict_distribution_some, twin.get(),
                                            second.data(), 1, &two);
  CHECK(bytes_of(twin) == panel.to_bytes());

  // Each query fills the next four values.
  found = expected = std::vector<double>(32);
  const auto part = [&](std::size_t i) { return std::span(expected).subspan(4 * i, 4); };
  const rescp_bounds plain{&found[8], &found[12], 4};
  const rescp_bounds joint{&found[16], &found[20], 4};
  distribution.quantile(chances, part(0));
  distribution.cdf(values, part(1).first(2));
  distribution.mean(part(1).last(2));
  distribution.interval(chances, {part(2), part(3)});
  distribution.joint_interval(chances, {part(4), part(5)});
  distribution.expected_shortfall(chances, Side::upper, part(6));
  distribution.sample(part(7), 3);
  ok(rescp_distribution_quantile(own.get(), chances.data(), 2, found.data(), 4));
  ok(rescp_distribution_cdf(own.get(), values.data(), 2, &found[4], 2));
  ok(rescp_distribution_mean(own.get(), &found[6], 2));
  ok(rescp_distribution_interval(own.get(), chances.data(), 2, &plain));
  ok(rescp_distribution_joint_interval(own.get(), chances.data(), 2, &joint));
  ok(rescp_distribution_expected_shortfall(own.get(), chances.data(), 2, "upper", &found[24], 4));
  ok(rescp_distribution_sample(own.get(), 3, &found[28], 4));
  CHECK(same(found, expected));

  std::array<double, 2> times{};
  ok(rescp_panel_stat(twin.get(), "time", times.data(), 2));
  CHECK(times == std::array<double, 2>{steps, steps + 1});
  rescp_id id{};
  std::size_t place = 9;
  ok(rescp_panel_id(twin.get(), 0, &id));
  CHECK((id.text == nullptr && id.number == 7));
  ok(rescp_panel_remove(twin.get(), &id));
  ok(rescp_panel_place(twin.get(), &north, &place));
  ok(rescp_panel_id(twin.get(), place, &id));
  CHECK((place == 0 && std::string(id.text) == "north"));
}

TEST_CASE("a statistic shows series that are out of step") {
  const auto panel = c_panel({ACI{}, {}});
  std::vector<double> y(400, 1);
  std::vector<double> values = y;
  // The second series has its forecasts at odd steps, and its actuals at even ones.
  for (std::size_t i = 0; i < y.size(); i += 4) values[i + 1] = y[i + 3] = missing;
  const rescp_forecasts forecasts = to_c({values});
  ok(rescp_panel_fit(panel.get(), y.size() / 2, y.data(), y.size(), &forecasts));
  std::array<double, 2> flags{};
  ok(rescp_panel_stat(panel.get(), "out_of_step", flags.data(), 2));
  CHECK(flags == std::array<double, 2>{0, 1});
}

TEST_CASE("options are read and refused by name") {
  const auto options =
      made<rescp_options>(rescp_model_options, c_model({ResCP{}, {.horizons = {4, 2}}}).get());
  const auto numbers = [&](const char* name) {
    const double* values = nullptr;
    std::size_t count = 0;
    ok(rescp_options_get_numbers(options.get(), name, &values, &count));
    return std::vector(values, values + count);
  };
  const auto text = [&](const char* name) {
    const char* found = nullptr;
    ok(rescp_options_get_text(options.get(), name, &found));
    return std::string(found);
  };
  const auto refused = [](rescp_status status, const char* words) {
    fails(status, RESCP_INVALID_ARGUMENT, words);
  };
  rescp_options* none = nullptr;
  const std::array two{1.0, 2.5};
  refused(rescp_options_new("Nothing", &none), "no method 'Nothing'; use one of AutoResCP, ResCP");
  refused(rescp_options_set_number(options.get(), "levels", 1),
          "no option 'levels'; it takes level,");
  refused(rescp_options_set_number(options.get(), "window", 1e30), "window=1e+30 is out of range");
  refused(rescp_options_set_number(options.get(), "window", missing), "window=nan is not valid");
  refused(rescp_options_set_numbers(options.get(), "horizon", two.data(), 2), "horizon=2.5");
  refused(rescp_options_set_numbers(options.get(), "window", two.data(), 2), "give one number");
  refused(rescp_options_set_text(options.get(), "side", "left"), "side='left' is unknown");
  CHECK(numbers("horizon") == std::vector<double>{4, 2});
  CHECK(numbers("window") == std::vector<double>{1.0 * ResCP{}.window});
  CHECK(numbers("tick").empty());
  CHECK(text("side") == "both");
  CHECK(text("method") == "ResCP");

  rescp_model* model = nullptr;
  rescp_panel* panel = nullptr;
  refused(rescp_panel_new(options.get(), 0, 1, &panel), "ResCP cannot learn across series");
  refused(rescp_panel_new(options.get(), -1, 0, &panel), "n_threads=-1");
  refused(rescp_panel_new(options.get(), 0, 2, &panel), "share=2");
  ok(rescp_options_set_number(options.get(), "level", 90));
  refused(rescp_model_new(options.get(), &model), "level=90 is outside (0, 1)");
  CHECK((none == nullptr && model == nullptr && panel == nullptr));
}

// Marks an argument that no other value can stand in for.
struct Length {
  std::size_t value;
  operator std::size_t() const { return value; }
};

// A warm model, panel and distribution, and room for all that a call can write.
class Bench {
 public:
  Bench() {
    const Sample sample(configuration.options, steps);
    const rescp_forecasts all = to_c(sample.all());
    ok(rescp_model_fit(model.get(), sample.y.data(), steps, &all));
    distribution = made<rescp_distribution>(rescp_model_predict_distribution, model.get(), &one);
  }

  void refuses(const std::function<rescp_status()>& call,
               rescp_status expected = RESCP_INVALID_ARGUMENT, const char* words = ";") {
    const std::string before = state();
    fails(call(), expected, words);
    CHECK(state() == before);
  }

  // Takes a valid call. It must be refused with each pointer null and each length wrong, also
  // inside a struct, and then succeed as it is.
  template <class... Parameters>
  void spoil(const char* name, rescp_status (*function)(Parameters...), auto... arguments) {
    INFO(std::string(name));
    const auto call = [&] { return function(arguments...); };
    (vary(arguments, call), ...);
    ok(call());
    Free()(std::exchange(out.options, nullptr));
    Free()(std::exchange(out.model, nullptr));
    Free()(std::exchange(out.panel, nullptr));
    Free()(std::exchange(out.distribution, nullptr));
  }

  const Configuration configuration{shrunk(AutoResCP{}),
                                    {.max_delay = 2, .seasons = {3}, .n_features = 1}};
  Owned<rescp_options> options = c_options(configuration);
  Owned<rescp_model> model = c_model(configuration);
  Owned<rescp_panel> panel = c_panel(configuration);
  Owned<rescp_distribution> distribution;

  const std::array<double, 2> values{0.25, 0.5};
  const std::array<std::int64_t, 2> phases{0, 1};
  const rescp_forecasts one{values.data(), 1, values.data(), 1, phases.data(), 1};
  const rescp_forecasts two{values.data(), 2, values.data(), 2, phases.data(), 2};
  struct {
    std::array<double, 2> lower, upper;
    std::array<std::size_t, 2> sizes;
    rescp_id id;
    const char* text;
    const double* numbers;
    rescp_options* options;
    rescp_model* model;
    rescp_panel* panel;
    rescp_distribution* distribution;
  } out{};
  const rescp_bounds one_bound{out.lower.data(), out.upper.data(), 1};
  const rescp_bounds two_bounds{out.lower.data(), out.upper.data(), 2};

 private:
  using Call = std::function<rescp_status()>;

  std::string state() {
    return bytes_of(model) + bytes_of(panel) +
           std::string(reinterpret_cast<char*>(&out), sizeof out);
  }
  template <class T>
  void with(T& argument, std::type_identity_t<T> spoiled, const Call& call, const char* words) {
    const T valid = std::exchange(argument, spoiled);
    refuses(call, RESCP_INVALID_ARGUMENT, words);
    argument = valid;
  }
  void vary_length(std::size_t& length, const Call& call) {
    with(length, length - 1, call, ";");
    with(length, SIZE_MAX, call, ";");
  }
  template <class T>
  void vary(T& argument, const Call& call) {
    if constexpr (std::is_same_v<T, Length>) vary_length(argument.value, call);
    if constexpr (std::is_pointer_v<T>) with(argument, nullptr, call, "is null");
    if constexpr (std::is_same_v<T, const rescp_forecasts*>) {
      rescp_forecasts copy = *argument;
      const T valid = std::exchange(argument, &copy);
      vary(copy.values, call);
      vary(copy.x, call);
      vary(copy.phase, call);
      vary_length(copy.count, call);
      vary_length(copy.x_count, call);
      with(copy.phase_count, 3, call, "phase has 3 values");
      argument = valid;
    }
    if constexpr (std::is_same_v<T, const rescp_bounds*>) {
      rescp_bounds copy = *argument;
      const T valid = std::exchange(argument, &copy);
      vary(copy.lower, call);
      vary(copy.upper, call);
      vary_length(copy.count, call);
      argument = valid;
    }
  }
};

#define SPOIL(function, ...) spoil(#function, function, __VA_ARGS__)

TEST_CASE_FIXTURE(Bench, "null pointers and wrong lengths are refused and change nothing") {
  rescp_model* const m = model.get();
  rescp_panel* const p = panel.get();
  const rescp_distribution* const d = distribution.get();
  const double* const in = values.data();
  double* const result = out.lower.data();
  std::size_t* const size = out.sizes.data();
  const std::array<std::size_t, 1> second{1};
  const std::size_t* const places = second.data();
  const Length n1{1};
  const Length n2{2};

  SPOIL(rescp_options_new, "ACI", &out.options);
  SPOIL(rescp_options_set_number, options.get(), "gamma", 0.01);
  SPOIL(rescp_options_set_numbers, options.get(), "level", in, 2);
  SPOIL(rescp_options_set_text, options.get(), "side", "upper");
  SPOIL(rescp_options_get_numbers, options.get(), "level", &out.numbers, size);
  SPOIL(rescp_options_get_text, options.get(), "side", &out.text);

  SPOIL(rescp_model_new, options.get(), &out.model);
  SPOIL(rescp_model_copy, m, &out.model);
  SPOIL(rescp_model_options, m, &out.options);
  SPOIL(rescp_model_predict, m, &one, &one_bound);
  SPOIL(rescp_model_predict_one, c_model({ACI{}, {}}).get(), 1.0, result, result + 1);
  SPOIL(rescp_model_predict_distribution, m, &one, &out.distribution);
  SPOIL(rescp_model_update, m, missing);
  SPOIL(rescp_model_backfill, m, steps, 1.0);
  SPOIL(rescp_model_rescale, m, 2.0, 0.0);
  SPOIL(rescp_model_run, m, in, n1, &two, &two_bounds);
  SPOIL(rescp_model_run_quantiles, m, in, n1, &two, in, n1, result, n2);
  SPOIL(rescp_model_fit, m, in, n1, &two);
  SPOIL(rescp_model_stat, m, "issued", result, n1);
  SPOIL(rescp_model_snapshot_size, m, size);

  const rescp_id south{"south", 0};
  SPOIL(rescp_panel_new, options.get(), 0, 1, &out.panel);
  SPOIL(rescp_panel_options, p, &out.options);
  SPOIL(rescp_panel_add, p, &south);
  SPOIL(rescp_panel_remove, p, &south);
  SPOIL(rescp_panel_add_with_history, p, &south, in, n1, &two);
  ok(rescp_panel_remove(p, &south));
  SPOIL(rescp_panel_size, p, size);
  SPOIL(rescp_panel_place, p, &north, size);
  SPOIL(rescp_panel_id, p, 0, &out.id);
  SPOIL(rescp_panel_predict, p, &two, &two_bounds);
  SPOIL(rescp_panel_predict_distribution, p, &two, &out.distribution);
  SPOIL(rescp_panel_update, p, std::array{missing, missing}.data(), n2);
  SPOIL(rescp_panel_backfill, p, 0, in, n2);
  SPOIL(rescp_panel_rescale, p, 2.0, 0.0);
  SPOIL(rescp_panel_predict_some, p, places, n1, &one, &one_bound);
  SPOIL(rescp_panel_predict_distribution_some, p, places, n1, &one, &out.distribution);
  SPOIL(rescp_panel_update_some, p, places, n1, &missing, n1);
  SPOIL(rescp_panel_backfill_some, p, places, n1, 1, in, n1);
  SPOIL(rescp_panel_rescale_some, p, places, 1, 2.0, 0.0);
  SPOIL(rescp_panel_run, p, n1, in, n2, &two, &two_bounds);
  SPOIL(rescp_panel_run_quantiles, p, n1, in, n2, &two, in, n1, result, n2);
  SPOIL(rescp_panel_fit, p, n1, in, n2, &two);
  SPOIL(rescp_panel_stat, p, "missing", result, n2);
  SPOIL(rescp_panel_snapshot_size, p, size);

  SPOIL(rescp_distribution_shape, d, size, size + 1);
  SPOIL(rescp_distribution_quantile, d, in, n2, result, n2);
  SPOIL(rescp_distribution_cdf, d, in, n2, result, n2);
  SPOIL(rescp_distribution_mean, d, result, n1);
  SPOIL(rescp_distribution_interval, d, in, n2, &two_bounds);
  SPOIL(rescp_distribution_joint_interval, d, in, n2, &two_bounds);
  SPOIL(rescp_distribution_expected_shortfall, d, in, n2, "lower", result, n2);
  SPOIL(rescp_distribution_sample, d, 0U, result, 2);

  const Folder folder;
  const std::string file = folder / "checkpoint";
  std::vector<char> memory(1 << 20);
  SPOIL(rescp_model_snapshot, m, memory.data(), memory.size(), size);
  SPOIL(rescp_model_from_bytes, memory.data(), *size, &out.model);
  SPOIL(rescp_save_snapshot, memory.data(), *size, file.c_str());
  CHECK(bytes_of(made<rescp_model>(rescp_model_load, file.c_str())) == bytes_of(model));
  SPOIL(rescp_model_save, m, file.c_str());
  SPOIL(rescp_model_load, file.c_str(), &out.model);
  SPOIL(rescp_panel_snapshot, p, memory.data(), memory.size(), size);
  SPOIL(rescp_panel_from_bytes, memory.data(), *size, &out.panel);
  SPOIL(rescp_panel_save, p, file.c_str());
  SPOIL(rescp_panel_load, file.c_str(), &out.panel);
}

TEST_CASE_FIXTURE(Bench, "bad values are refused and change nothing") {
  const std::array<std::size_t, 3> places{0, 0, 2};
  const rescp_id unknown{"south", 0};
  const auto invalid = [&](const char* words, const std::function<rescp_status()>& call) {
    refuses(call, RESCP_INVALID_ARGUMENT, words);
  };
  invalid("y holds inf", [&] { return rescp_model_update(model.get(), HUGE_VAL); });
  invalid("too old", [&] { return rescp_model_backfill(model.get(), 0, 1); });
  invalid("too old", [&] { return rescp_model_backfill(model.get(), INT64_MIN, 1); });
  invalid("factor=0", [&] { return rescp_model_rescale(model.get(), 0, 0); });
  invalid("tick=-1", [&] { return rescp_panel_rescale(panel.get(), 2, -1); });
  invalid("use one of issued, ",
          [&] { return rescp_model_stat(model.get(), "", out.lower.data(), 1); });
  invalid("given twice", [&] { return rescp_panel_add(panel.get(), &north); });
  invalid("given twice",
          [&] { return rescp_panel_update_some(panel.get(), places.data(), 2, values.data(), 2); });
  refuses([&] { return rescp_panel_update_some(panel.get(), &places[1], 2, values.data(), 2); },
          RESCP_UNKNOWN_SERIES, "at place 2");
  refuses([&] { return rescp_panel_remove(panel.get(), &unknown); }, RESCP_UNKNOWN_SERIES,
          "'south'");

  // The sanitizer sees any byte that is written past these.
  const std::size_t needed = bytes_of(model).size();
  for (std::size_t capacity = 1; capacity < needed; capacity += capacity / 4 + 1) {
    std::vector<char> memory(capacity);
    invalid("does not fit", [&] {
      return rescp_model_snapshot(model.get(), memory.data(), capacity, out.sizes.data());
    });
  }
}

TEST_CASE_FIXTURE(Bench, "damaged checkpoints are refused and change nothing") {
  const Folder folder;
  const std::string file = folder / "checkpoint";
  ok(rescp_model_save(model.get(), file.c_str()));
  const auto damaged = [&](const std::string& bytes, const char* words) {
    refuses([&] { return rescp_model_from_bytes(bytes.data(), bytes.size(), &out.model); },
            RESCP_BAD_CHECKPOINT, words);
    refuses([&] { return rescp_panel_from_bytes(bytes.data(), bytes.size(), &out.panel); },
            RESCP_BAD_CHECKPOINT, words);
    refuses([&] { return rescp_save_snapshot(bytes.data(), bytes.size(), file.c_str()); },
            RESCP_BAD_CHECKPOINT, words);
  };
  const std::string whole = bytes_of(model);
  for (std::size_t place = 0; place < whole.size(); place += place / 2 + 1) {
    damaged(whole.substr(0, place), "truncated");
    std::string flipped = whole;
    flipped[place] ^= 1;
    damaged(flipped, "checkpoint");
  }
  CHECK(bytes_of(made<rescp_model>(rescp_model_load, file.c_str())) == whole);
  refuses([&] { return rescp_panel_load(file.c_str(), &out.panel); }, RESCP_BAD_CHECKPOINT,
          "holds a Model");
  fs::resize_file(file, 100);
  refuses([&] { return rescp_model_load(file.c_str(), &out.model); }, RESCP_BAD_CHECKPOINT,
          "truncated");
  const std::string absent = folder / "absent/checkpoint";
  refuses([&] { return rescp_model_load(absent.c_str(), &out.model); }, RESCP_FILE_ERROR, "absent");
  refuses([&] { return rescp_model_save(model.get(), absent.c_str()); }, RESCP_FILE_ERROR,
          "absent");
}

TEST_CASE("each thread has its own message, which is cut between characters") {
  std::string name = "a";
  for (int i = 0; i < 1000; ++i) name += "\xC3\xA9";
  rescp_options* none = nullptr;
  for (const std::string& method : {name, "a" + name}) {
    fails(rescp_options_new(method.c_str(), &none), RESCP_INVALID_ARGUMENT, "there is no method");
    std::thread([] { rescp_model_update(nullptr, 1); }).join();
    CHECK(std::string(rescp_last_error()).ends_with("\xC3\xA9"));
  }
}

}  // namespace
}  // namespace rescp::tests
