#pragma once

#include <filesystem>
#include <string_view>

#include "rescp/export.h"

namespace rescp {

// Saves the snapshot of a model or a panel as their `save` would have, from any thread. It refuses
// bytes that are damaged or cut wrongly, so that they cannot replace a good file.
RESCP_API void save_snapshot(std::string_view bytes, const std::filesystem::path& path);

}  // namespace rescp
