"""Whole distributions, and the chances at which their quantiles are asked for."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from rescp._arrays import as_floats
from rescp._core import Distribution as Distribution
from rescp._messages import Message, Option

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from rescp._arrays import Floats

_MOST_SPACED = 9999


def as_chances(quantiles: ArrayLike) -> Floats:
    """Return the fractions that were given, or for a whole number n, 1/(n + 1) to n/(n + 1)."""
    if isinstance(quantiles, int | np.integer) and not isinstance(quantiles, bool):
        if not 1 <= quantiles <= _MOST_SPACED:
            raise ValueError(
                Message(Option("quantiles"), f" counts 1 to {_MOST_SPACED}, got {quantiles}")
            )
        return np.arange(1.0, quantiles + 1) / (quantiles + 1)
    chances = as_floats(quantiles, "quantiles")
    if chances.ndim > 1 or not np.all((chances > 0) & (chances < 1)):
        raise ValueError(
            Message(
                Option("quantiles"),
                " takes fractions above 0 and below 1, such as 0.1, or a whole number of evenly "
                f"spaced ones; got {chances.tolist()}",
            )
        )
    return chances
