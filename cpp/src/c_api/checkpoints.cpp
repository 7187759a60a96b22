#include "c_api/arguments.hpp"
#include "c_api/status.hpp"
#include "rescp/snapshot.hpp"

using namespace rescp;
using namespace rescp::c_api;

namespace {

rescp_status snapshot_size(const auto* handle, size_t* capacity) {
  return guarded([&] { given(capacity, "capacity") = from_c(handle).snapshot_size(); });
}

rescp_status snapshot(const auto* handle, void* memory, size_t capacity, size_t* size) {
  return guarded([&] {
    size_t& written = given(size, "size");
    written = from_c(handle).snapshot(array(static_cast<char*>(memory), capacity, "memory"));
  });
}

rescp_status save(const auto* handle, const char* path) {
  return guarded([&] { from_c(handle).save(path_at(path)); });
}

// Calls `use(arguments())`. What `use` refuses is the checkpoint, and not an argument.
rescp_status with_checkpoint(const auto& arguments, const auto& use) {
  std::invoke_result_t<decltype(arguments)> checked;
  const rescp_status status = guarded([&] { checked = arguments(); });
  return status != RESCP_OK ? status : guarded([&] { use(checked); }, RESCP_BAD_CHECKPOINT);
}

// The handle is made by `make(source())`.
rescp_status restore(auto** result, const char* name, const auto& source, const auto& make) {
  return with_checkpoint(
      [&] {
        given(result, name);
        return source();
      },
      [&](const auto& from) { hand_over(result, name, [&] { return make(from); }); });
}

}  // namespace

rescp_status rescp_model_snapshot_size(const rescp_model* model, size_t* capacity) {
  return snapshot_size(model, capacity);
}

rescp_status rescp_model_snapshot(const rescp_model* model, void* memory, size_t capacity,
                                  size_t* size) {
  return snapshot(model, memory, capacity, size);
}

rescp_status rescp_model_from_bytes(const void* bytes, size_t size, rescp_model** model) {
  return restore(model, "model", [&] { return bytes_at(bytes, size); }, Model::from_bytes);
}

rescp_status rescp_model_save(const rescp_model* model, const char* path) {
  return save(model, path);
}

rescp_status rescp_model_load(const char* path, rescp_model** model) {
  return restore(model, "model", [&] { return path_at(path); }, Model::load);
}

rescp_status rescp_panel_snapshot_size(const rescp_panel* panel, size_t* capacity) {
  return snapshot_size(panel, capacity);
}

rescp_status rescp_panel_snapshot(const rescp_panel* panel, void* memory, size_t capacity,
                                  size_t* size) {
  return snapshot(panel, memory, capacity, size);
}

rescp_status rescp_panel_from_bytes(const void* bytes, size_t size, rescp_panel** panel) {
  return restore(panel, "panel", [&] { return bytes_at(bytes, size); }, Panel::from_bytes);
}

rescp_status rescp_panel_save(const rescp_panel* panel, const char* path) {
  return save(panel, path);
}

rescp_status rescp_panel_load(const char* path, rescp_panel** panel) {
  return restore(panel, "panel", [&] { return path_at(path); }, Panel::load);
}

rescp_status rescp_save_snapshot(const void* bytes, size_t size, const char* path) {
  return with_checkpoint([&] { return std::pair(bytes_at(bytes, size), path_at(path)); },
                         [](const auto& both) { save_snapshot(both.first, both.second); });
}
