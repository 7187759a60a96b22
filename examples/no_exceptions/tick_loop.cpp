// A C++ service with no exceptions, which uses the C API and goes on after a refusal:
//   c++ -std=c++11 -fno-exceptions tick_loop.cpp -o tick_loop $(pkg-config --cflags --libs rescp)
// Reads "forecast actual" lines and prints each forecast's interval before it learns the actual.
#include <rescp/rescp.h>

#include <cstdio>
#include <iostream>
#include <memory>
#include <string>
#include <vector>

namespace {

bool succeeded(rescp_status status) {
  if (status != RESCP_OK) std::cerr << "refused: " << rescp_last_error() << '\n';
  return status == RESCP_OK;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: tick_loop CHECKPOINT < TICKS\n";
    return 2;
  }
  rescp_model* loaded = nullptr;
  if (!succeeded(rescp_model_load(argv[1], &loaded))) return 1;
  const std::unique_ptr<rescp_model, void (*)(rescp_model*)> model(loaded, rescp_model_free);

  // This actual comes far too late. It is refused, and the model is as it was.
  if (succeeded(rescp_model_backfill(model.get(), 0, 100))) return 1;

  // All the memory that the loop needs is taken before it starts.
  std::size_t size = 0;
  if (!succeeded(rescp_model_snapshot_size(model.get(), &size))) return 1;
  std::vector<char> memory(size);

  std::string forecast;
  std::string actual;  // "nan" if it is missing
  while (std::cin >> forecast >> actual) {
    double lower = 0;
    double upper = 0;
    if (succeeded(rescp_model_predict_one(model.get(), std::stod(forecast), &lower, &upper))) {
      std::printf("%.17g %.17g\n", lower, upper);
    }
    succeeded(rescp_model_update(model.get(), std::stod(actual)));
  }

  // Another thread could now give this to rescp_save_snapshot. Half of it is no checkpoint.
  if (!succeeded(rescp_model_snapshot(model.get(), memory.data(), memory.size(), &size))) return 1;
  return rescp_model_from_bytes(memory.data(), size / 2, &loaded) == RESCP_BAD_CHECKPOINT ? 0 : 1;
}
