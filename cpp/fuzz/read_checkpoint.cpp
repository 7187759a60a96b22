#include "read_checkpoint.hpp"

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <optional>

#include "../tests/samples.hpp"
#include "checkpoint/container.hpp"
#include "checkpoint/crc32.hpp"
#include "engine/clock.hpp"

namespace rescp::fuzz {
namespace {

using tests::Output;
using tests::Sample;

// Options may ask for up to limits::model_bytes, which is allowed but would make fuzzing slow.
constexpr std::uint64_t largest_model = 400'000;

void seal(std::string& bytes) {
  constexpr std::size_t length_offset = 16;
  const std::uint64_t length = bytes.size();
  std::uint32_t checksum = 0;
  if (length < length_offset + sizeof length + sizeof checksum) return;
  std::memcpy(&bytes[length_offset], &length, sizeof length);
  checksum = crc32(std::string_view(bytes).substr(0, length - sizeof checksum));
  std::memcpy(&bytes[length - sizeof checksum], &checksum, sizeof checksum);
}

bool accepted(const auto& call) {
  try {
    call();
    return true;
  } catch (const std::invalid_argument&) {
    return false;
  }
}

void use(Model& model) {
  const Options& options = model.options();
  const Sample sample(options, 8);
  Output output(options, sample.row(0));
  const auto explain = [&] { accepted([&] { model.explain(options.horizons.back(), 5); }); };
  explain();
  for (int late = 1; late <= std::min(options.max_delay, 4); ++late) {
    accepted([&] { model.backfill(model.time() - late, 9); });
  }
  for (std::size_t step = 0; step < sample.y.size(); ++step) {
    // The first actual scores what the checkpoint left pending.
    model.update(step == 3 ? tests::missing : sample.y[step]);
    model.predict(sample.row(step), output.bounds());
    if (step == 4) accepted([&] { model.backfill(model.time() - 2, 11); });
  }
  explain();
  Output ran(options, sample.all());
  model.run(sample.y, sample.all(), ran.bounds());
  static_cast<void>(model.stats());
  static_cast<void>(model.to_bytes());
}

void use(Panel& panel) {
  const Options& options = panel.options();
  accepted([&] { panel.add("added"); });
  const Sample sample(options, 4, panel.size());
  const auto y = std::span(sample.y).first(panel.size());
  accepted([&] { panel.backfill(panel.time() - 1, y); });
  panel.update(y);
  Output output(options, sample.row(0));
  panel.predict(sample.row(0), output.bounds());
  Output ran(options, sample.all());
  panel.run(4, sample.y, sample.all(), ran.bounds());
  static_cast<void>(panel.stats());
  static_cast<void>(panel.to_bytes());
  if (panel.size() > 0 && !panel.shares()) {
    Model copy = *panel.at(panel.ids().front());
    use(copy);
  }
}

template <class Driver>
bool load_and_use(std::string_view bytes) {
  std::optional<Driver> driver;
  accepted([&] { driver.emplace(Driver::from_bytes(bytes)); });
  if (driver) use(*driver);
  return driver.has_value();
}

// A new model with a checkpoint's options must give ordered bounds and checkpoints that load.
void use_options(const Configuration& configuration) {
  Model model(configuration.method, configuration.options);
  const Sample sample(model.options(), 80);
  Output output(model.options(), sample.row(0));
  for (std::size_t step = 0; step < sample.y.size(); ++step) {
    tests::tick(model, sample, step, output);
    for (std::size_t i = 0; i < output.lower.size(); ++i) {
      const bool issued = !std::isnan(sample.row(step).values[i / model.options().levels.size()]);
      const bool ordered = output.lower[i] <= output.upper[i];
      if (issued != ordered) throw std::logic_error("a new model gave crossed or NaN bounds");
    }
  }
  Model::from_bytes(model.to_bytes());
}

}  // namespace

bool read_checkpoint(std::string bytes) {
  seal(bytes);
  CheckpointKind kind{};
  Configuration configuration;
  std::uint64_t memory = 0;
  const auto read_options = [&] {
    kind = checkpoint_kind(bytes);
    configuration = CheckpointReader(bytes, kind).configuration();
    memory = Clock(configuration.method, configuration.options).memory_bytes();
  };
  if (!accepted(read_options) || memory > largest_model) return false;
  if (kind == CheckpointKind::panel) return load_and_use<Panel>(bytes);
  if (load_and_use<Model>(bytes)) return true;
  use_options(configuration);
  return false;
}

std::vector<std::string> seed_checkpoints() {
  std::vector<std::string> seeds;
  for (const auto& file : std::filesystem::directory_iterator(RESCP_FIXTURES)) {
    if (file.path().extension() == ".rescp") seeds.push_back(rescp::read_checkpoint(file));
  }
  std::sort(seeds.begin(), seeds.end());
  for (std::string& seed : tests::small_checkpoints()) seeds.push_back(std::move(seed));
  return seeds;
}

}  // namespace rescp::fuzz
