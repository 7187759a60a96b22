#include "c_api/status.hpp"

#include <array>
#include <filesystem>
#include <new>
#include <stdexcept>
#include <string_view>

namespace rescp::c_api {
namespace {

// Fixed, so that even a lack of memory can be reported.
thread_local std::array<char, 1024> message{};

rescp_status noted(rescp_status status, std::string_view text) {
  std::size_t size = text.copy(message.data(), message.size() - 1);
  // A text that is cut must not end inside a character.
  const auto continues = [](char byte) {
    return (static_cast<unsigned char>(byte) & 0xC0) == 0x80;
  };
  while (size > 0 && size < text.size() && continues(text[size])) --size;
  message[size] = '\0';
  return status;
}

}  // namespace

rescp_status failure(rescp_status refusal) noexcept {
  try {
    throw;
  } catch (const std::invalid_argument& error) {
    return noted(refusal, error.what());
  } catch (const std::out_of_range& error) {
    return noted(RESCP_UNKNOWN_SERIES, error.what());
  } catch (const std::filesystem::filesystem_error& error) {
    return noted(RESCP_FILE_ERROR, error.what());
  } catch (const std::bad_alloc&) {
    return noted(RESCP_OUT_OF_MEMORY, "there is not enough memory; use fewer or smaller models");
  } catch (const std::exception& error) {
    return noted(RESCP_INTERNAL_ERROR, error.what());
  } catch (...) {
    return noted(RESCP_INTERNAL_ERROR, "an unknown exception was thrown");
  }
}

}  // namespace rescp::c_api

const char* rescp_version() { return RESCP_VERSION; }
const char* rescp_last_error() { return rescp::c_api::message.data(); }
