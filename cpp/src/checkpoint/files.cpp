#include "checkpoint/files.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <random>
#include <system_error>

#include "errors.hpp"

#ifdef _WIN32
#define NOMINMAX
#include <io.h>
#include <windows.h>
#else
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#endif

namespace rescp {
namespace {

namespace fs = std::filesystem;

struct Close {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};
using File = std::unique_ptr<std::FILE, Close>;

[[noreturn]] void fail(const fs::path& path, int code = errno,
                       const std::error_category& category = std::generic_category()) {
  throw fs::filesystem_error("rescp", path, std::error_code(code, category));
}

#ifdef _WIN32
File open_to_read(const fs::path& path) { return File(_wfopen(path.c_str(), L"rb")); }
File create_new(const fs::path& path) { return File(_wfopen(path.c_str(), L"wbx")); }
bool reach_disk(std::FILE* file) { return _commit(_fileno(file)) == 0; }
void copy_owner(const fs::path& /*from*/, std::FILE* /*to*/) {}  // it inherits the folder's rights

void replace_durably(const fs::path& from, const fs::path& to) {
  if (!MoveFileExW(from.c_str(), to.c_str(), MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH)) {
    fail(to, static_cast<int>(GetLastError()), std::system_category());
  }
}
#else
File open_to_read(const fs::path& path) { return File(std::fopen(path.c_str(), "rb")); }
File create_new(const fs::path& path) { return File(std::fopen(path.c_str(), "wbx")); }

bool reach_disk(std::FILE* file) {
#ifdef __APPLE__
  if (fcntl(fileno(file), F_FULLFSYNC) == 0) return true;  // its fsync stops at the drive's cache
#endif
  return fsync(fileno(file)) == 0;
}

// Only root may give a file away. Others keep at least its group, if they belong to it.
void copy_owner(const fs::path& from, std::FILE* to) {
  struct stat old{};
  if (stat(from.c_str(), &old) != 0 || fchown(fileno(to), old.st_uid, old.st_gid) == 0) return;
  [[maybe_unused]] const int refused = fchown(fileno(to), static_cast<uid_t>(-1), old.st_gid);
}

void replace_durably(const fs::path& from, const fs::path& to) {
  if (std::rename(from.c_str(), to.c_str()) != 0) fail(to);
  // The new name is part of the folder. EINVAL: this file system does not sync folders.
  const File folder = open_to_read(to.parent_path());
  if (folder && !reach_disk(folder.get()) && errno != EINVAL) fail(to);
}
#endif

// Where a path leads, also through links to a file that is not there yet.
fs::path resolved(const fs::path& path) {
  constexpr int most_links = 40;  // as in Linux
  fs::path target = fs::absolute(path);
  for (int links = 0; fs::is_symlink(target); ++links) {
    if (links == most_links) fail(path, ELOOP);
    target = target.parent_path() / fs::read_symlink(target);
  }
  return target;
}

}  // namespace

std::string read_file(const fs::path& path, std::size_t most_bytes) {
  const File file = open_to_read(path);
  if (!file) fail(path);
  // The size is only a hint: a save may have replaced the path since it was opened.
  constexpr std::size_t least_read = 4096;
  std::string bytes;
  std::size_t wanted = std::max<std::size_t>(fs::file_size(path) + 1, least_read);
  while (bytes.size() < most_bytes && std::feof(file.get()) == 0) {
    const std::size_t have = bytes.size();
    bytes.resize(have + std::min(wanted, most_bytes - have));
    bytes.resize(have + std::fread(&bytes[have], 1, bytes.size() - have, file.get()));
    if (std::ferror(file.get()) != 0) fail(path);
    wanted = bytes.size() + least_read;
  }
  return bytes;
}

void write_atomically(const fs::path& path, std::span<const std::string_view> pieces) {
  const fs::path target = resolved(path);
  const fs::file_status old = fs::status(target);
  if (fs::exists(old) && !fs::is_regular_file(old)) {
    fail(path, fs::is_directory(old) ? EISDIR : EINVAL);  // never replace a device or a pipe
  }
  fs::path draft = target;
  draft += join(".", std::random_device{}(), ".tmp");
  File file = create_new(draft);
  if (!file) fail(path);
  try {
    copy_owner(target, file.get());
    if (fs::exists(old)) fs::permissions(draft, old.permissions());
    const auto write = [&](std::string_view bytes) {
      return std::fwrite(bytes.data(), 1, bytes.size(), file.get()) == bytes.size();
    };
    const bool written = std::all_of(pieces.begin(), pieces.end(), write) &&
                         std::fflush(file.get()) == 0 && reach_disk(file.get());
    if (!written) fail(path);
    file.reset();
    replace_durably(draft, target);
  } catch (...) {
    file.reset();
    std::error_code ignored;
    fs::remove(draft, ignored);
    throw;
  }
}

}  // namespace rescp
