#pragma once

#include <algorithm>

#include "engine/method.hpp"

namespace rescp {

// The sum over an interval's closed sides of tail * room + max(-room, 0), where the room is how far
// the value lies inside that bound.
inline double pinball_loss(Interval bounds, double value, double tail, Side side) {
  const auto loss = [&](double room) { return tail * room + std::max(-room, 0.0); };
  return (side != Side::upper ? loss(value - bounds.lower) : 0) +
         (side != Side::lower ? loss(bounds.upper - value) : 0);
}

}  // namespace rescp
