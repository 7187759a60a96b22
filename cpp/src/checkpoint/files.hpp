// File access. Failures throw std::filesystem::filesystem_error.
#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace rescp {

std::string read_file(const std::filesystem::path& path, std::size_t most_bytes);

// After a crash or an error the path holds its old contents or all of the new ones, and on return
// the new ones are on disk. A link is followed, and a file keeps its owner and permissions.
void write_atomically(const std::filesystem::path& path, std::span<const std::string_view> pieces);
inline void write_atomically(const std::filesystem::path& path, std::string_view bytes) {
  write_atomically(path, {&bytes, 1});
}

}  // namespace rescp
