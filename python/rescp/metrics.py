"""Scores of intervals and quantiles.

The bounds have the shape of `y`, or more axes after it, such as horizon and level. Each metric
averages over time, the first axis, and keeps the others. Cells with a NaN are skipped. Infinite
bounds cover, and make a width or score infinite; a warning then gives their share.
"""

from __future__ import annotations

import warnings
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from rescp._arrays import as_floats
from rescp.distribution import as_chances

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    from rescp._arrays import Floats


def coverage(y: ArrayLike, lower: ArrayLike, upper: ArrayLike) -> Any:
    """The share of actuals inside their interval. Ties count as covered."""
    actual, low, high, known = _aligned(y, lower, upper)
    return _mean((low <= actual) & (actual <= high), known)


def width(lower: ArrayLike, upper: ArrayLike) -> Any:
    """The mean of `upper - lower`."""
    _, low, high, known = _aligned(0.0, lower, upper)
    return _mean(high - low, known)


def winkler(
    y: ArrayLike,
    lower: ArrayLike,
    upper: ArrayLike,
    level: ArrayLike = 0.9,
    *,
    side: Literal["both", "upper", "lower"] = "both",
) -> Any:
    """The mean width plus `2 / (1 - level)` times the distance of each miss; lower is better.

    Several levels go with the bounds' last axis. With one `side`, the score is the pinball loss
    of that bound.
    """
    actual, low, high, known = _aligned(y, lower, upper)
    alpha = 1 - as_floats(level, "level")
    if not np.all((alpha > 0) & (alpha < 1)):
        raise ValueError(f"level={level!r} is outside (0, 1); give a fraction, such as 0.9")
    if alpha.ndim > 0 and (low.ndim < 2 or alpha.shape != low.shape[-1:]):
        raise ValueError(
            f"level has shape {alpha.shape}; give one for each of the bounds' last axis"
        )
    return _mean(interval_scores(actual, low, high, alpha, side), known)


def pinball(y: ArrayLike, values: ArrayLike, quantiles: ArrayLike) -> Any:
    """The mean pinball loss of each quantile; lower is better.

    Several `quantiles` go with the last axis of `values`, as `run_quantiles` takes and gives them.
    """
    actual, given, _, known = _aligned(y, values, values)
    chances = as_chances(quantiles)
    if chances.ndim > 0 and (given.ndim < 2 or chances.shape != given.shape[-1:]):
        raise ValueError(
            f"values has shape {given.shape} and quantiles has {chances.shape}; give one for each "
            "of the values' last axis"
        )
    errors = actual - given
    return _mean(np.maximum(chances * errors, (chances - 1) * errors), known)


def crps(y: ArrayLike, values: ArrayLike, quantiles: ArrayLike) -> Any:
    """The continuous ranked probability score, from quantiles as for `pinball`; lower is better.

    It is twice the integral of the pinball loss over the chances, here by the trapezoid rule.
    """
    chances = np.atleast_1d(as_chances(quantiles))
    losses, order = pinball(y, values, chances), np.argsort(chances)
    edges = np.concatenate([[0], chances[order], [1]])
    score = losses[..., order] @ (edges[2:] - edges[:-2])
    return float(score) if score.ndim == 0 else score


def interval_scores(y: Floats, lower: Floats, upper: Floats, alpha: Any, side: str) -> Floats:
    """The Winkler score, or with one side the pinball loss, of each interval."""
    below, above = np.maximum(lower - y, 0), np.maximum(y - upper, 0)
    if side == "both":
        scores = upper - lower + 2 / alpha * (below + above)
    elif side == "upper":
        scores = alpha * (upper - y) + above
    elif side == "lower":
        scores = alpha * (y - lower) + below
    else:
        raise ValueError(f"side={side!r} is unknown; use 'both', 'upper' or 'lower'")
    return np.asarray(scores)


def _aligned(
    y: ArrayLike, lower: ArrayLike, upper: ArrayLike
) -> tuple[Floats, Floats, Floats, NDArray[np.bool_]]:
    actual, low, high = as_floats(y, "y"), as_floats(lower, "lower"), as_floats(upper, "upper")
    if low.shape != high.shape or low.shape[: actual.ndim] != actual.shape:
        raise ValueError(
            f"y, lower and upper have shapes {actual.shape}, {low.shape} and {high.shape}; "
            "give bounds of one shape that starts with y's"
        )
    if np.isinf(actual).any():
        raise ValueError("y holds inf; actuals must be finite, or NaN where missing")
    low, high = np.atleast_1d(low, high)
    actual = actual.reshape(actual.shape + (1,) * (low.ndim - actual.ndim))
    return actual, low, high, ~(np.isnan(actual) | np.isnan(low) | np.isnan(high))


def _mean(values: NDArray[Any], known: NDArray[np.bool_]) -> Any:
    with np.errstate(invalid="ignore"):
        mean = values.sum(axis=0, where=known) / known.sum(axis=0)
    if np.isinf(mean).any():
        share = np.isinf(values[known]).mean()
        warnings.warn(
            f"{100 * share:.3g}% of the intervals are infinite, and so is their mean; "
            "leave out the warm-up, or score an open side with `side`",
            RuntimeWarning,
            stacklevel=3,
        )
    return float(mean) if mean.ndim == 0 else mean
