// Online prediction intervals for time series. This header brings in the whole API.
#pragma once

#include "rescp/build_info.hpp"
#include "rescp/distribution.hpp"
#include "rescp/model.hpp"
#include "rescp/options.hpp"
#include "rescp/panel.hpp"
#include "rescp/snapshot.hpp"
