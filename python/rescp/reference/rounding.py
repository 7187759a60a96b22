"""From a bound on the error to a bound on the actual, so that a tie stays a tie."""

from __future__ import annotations

import math
from fractions import Fraction

ROUNDING_SHARE = 2.0**-46
_SLACK = 1e-6  # of a tick


def rounding_allowance(forecast: float, error: float) -> float:
    """How far to move a bound out. Short binary fractions add up exactly."""
    is_short = math.frexp(forecast)[0] * 2**29 % 1 == 0 and math.frexp(error)[0] * 2**29 % 1 == 0
    if is_short or error in (0, -forecast) or math.isinf(error):
        return 0
    return ROUNDING_SHARE * (abs(forecast) + abs(error))


class Grid:
    """The multiples of a tick size, each as the double that its decimal digits would be read as."""

    def __init__(self, size: float) -> None:
        self._size, self._decimal = size, Fraction(repr(size))

    def nearest(self, value: float) -> float:
        return float(round(value / self._size) * self._decimal) if math.isfinite(value) else value

    def inside(self, least: float, most: float) -> tuple[float, float]:
        inwards = (0.5 - _SLACK) * self._size
        return self.nearest(least + inwards), self.nearest(most - inwards)

    def meant(self, value: float) -> float:
        point = self.nearest(value)
        return point if abs(value - point) <= _SLACK * self._size + abs(value) / 2**23 else value
