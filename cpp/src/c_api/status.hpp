// From exceptions to statuses.
#pragma once

#include "rescp/rescp.h"

namespace rescp::c_api {

// Inside a `catch`: keeps the exception's message for `rescp_last_error`, and gives its status.
// `refusal` is that of std::invalid_argument.
[[gnu::cold]] rescp_status failure(rescp_status refusal) noexcept;

rescp_status guarded(const auto& work, rescp_status refusal = RESCP_INVALID_ARGUMENT) noexcept {
  try {
    work();
    return RESCP_OK;
  } catch (...) {
    return failure(refusal);
  }
}

}  // namespace rescp::c_api
