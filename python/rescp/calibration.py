"""Statistical tests of one series' intervals, distributions and risk measures.

Each takes arrays in time order, and skips the rows that have a NaN or are still open. The p-values
hold for forecasts that do not overlap; at a lead of h, give every h-th row.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from rescp._arrays import as_floats

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    from rescp._arrays import Floats

Tail = Literal["lower", "upper"]
# The Basel Committee's zones begin at these chances of no more exceptions.
_YELLOW_FROM, _RED_FROM = 0.95, 0.9999
_KOLMOGOROV_TERMS = 100


class CoverageTest(NamedTuple):
    """What `coverage_test` returns."""

    n: int
    """How many rows were tested."""
    coverage: float
    """The share of them inside their interval."""
    kupiec_p: float
    """Small if the share of misses is not the level's."""
    christoffersen_p: float
    """Small if that is so, or if misses come in runs."""


class PitTest(NamedTuple):
    """What `pit_test` returns."""

    n: int
    """How many rows were tested."""
    distance: float
    """The largest gap between a chance and the share of the actuals below its quantile."""
    p: float
    """Small if the values are not uniform, by the Kolmogorov-Smirnov test."""


class TrafficLight(NamedTuple):
    """What `traffic_light` returns."""

    n: int
    """How many rows were tested."""
    exceptions: int
    """How many of them lay beyond the bound."""
    zone: Literal["green", "yellow", "red"]
    """Green for up to 4 exceptions in 250 rows at 99%, and red from 10."""


class ShortfallTest(NamedTuple):
    """What `shortfall_test` returns."""

    n: int
    """How many rows were tested."""
    ratio: float
    """The losses beyond the value at risk, over those that were expected."""
    p: float
    """Small if they were larger than expected."""


def coverage_test(
    y: ArrayLike, lower: ArrayLike, upper: ArrayLike, level: float = 0.9
) -> CoverageTest:
    """Kupiec's and Christoffersen's tests. An interval may be open on one side."""
    _check_level(level)
    actual, low, high = _columns(y=y, lower=lower, upper=upper)
    is_open = np.isinf(low) & np.isinf(high)
    (missed,) = _rows((actual < low) | (actual > high), where=~is_open, of=(actual, low, high))
    kupiec, christoffersen = coverage_p_values(missed, level, np.zeros(len(missed), int))
    return CoverageTest(len(missed), 1 - float(missed.mean()), kupiec, christoffersen)


def pit_test(pit: ArrayLike) -> PitTest:
    """Test whether `dist.cdf(actual)` is uniform, as it is without point masses if all is well."""
    (values,) = _columns(pit=pit)
    (values,) = _rows(values, where=True, of=[values])
    if (outside := (values < 0) | (values > 1)).any():
        raise ValueError(f"pit holds {values[outside][0]}; give chances from 0 to 1")
    n = len(values)
    gaps = np.arange(1, n + 1) / n - np.sort(values)
    distance = float(max(gaps.max(), 1 / n - gaps.min()))
    # Kolmogorov's series, with Stephens' correction for a finite sample.
    scaled = distance * (math.sqrt(n) + 0.12 + 0.11 / math.sqrt(n))
    k = np.arange(1, _KOLMOGOROV_TERMS + 1)
    p = 2 * np.sum((-1.0) ** (k - 1) * np.exp(-2 * (k * max(scaled, 0.1)) ** 2))
    return PitTest(n, distance, float(np.clip(p, 0, 1)))


def traffic_light(
    y: ArrayLike, bound: ArrayLike, level: float = 0.99, side: Tail = "lower", last: int = 250
) -> TrafficLight:
    """The Basel zone of a one-sided bound, such as a value at risk, over the `last` rows."""
    _check_level(level)
    if last < 1:
        raise ValueError(f"last={last} is too few; give how many rows to count, such as 250")
    actual, limit = _columns(y=y, bound=bound)
    beyond = _outwards(side) * (actual - limit)
    (beyond,) = _rows(beyond, where=np.isfinite(limit), of=[actual])
    n, exceptions = len(beyond[-last:]), int(np.count_nonzero(beyond[-last:] > 0))
    k = np.arange(exceptions)
    log_ratios = np.log(
        (n - k) / (k + 1) * (1 - level) / level
    )  # of each binomial term to the last
    chance = np.exp(n * math.log(level) + np.append(0, np.cumsum(log_ratios))).sum()
    if chance < _YELLOW_FROM or not exceptions:
        return TrafficLight(n, exceptions, "green")
    return TrafficLight(n, exceptions, "yellow" if chance < _RED_FROM else "red")


def shortfall_test(
    y: ArrayLike, bound: ArrayLike, shortfall: ArrayLike, level: float = 0.975, side: Tail = "lower"
) -> ShortfallTest:
    """Backtest an expected shortfall, with the value at risk `bound` of the same level.

    If both are right, the loss beyond the bound has the mean `(1 - level) * |shortfall - bound|`.
    Each row's loss is taken over that, and the test is of their mean against 1.
    """
    _check_level(level)
    actual, limit, mean = _columns(y=y, bound=bound, shortfall=shortfall)
    actual, limit, mean = _rows(
        actual, limit, mean, where=np.isfinite(limit) & np.isfinite(mean), of=[actual]
    )
    expected = (1 - level) * _outwards(side) * (mean - limit)
    if (inside := expected < 0).any():
        raise ValueError(
            f"the shortfall {mean[inside][0]} is not beyond its bound {limit[inside][0]} on the "
            f"{side} side; give both as values of y, and set side"
        )
    losses = np.maximum(_outwards(side) * (actual - limit), 0)
    losses, expected = _rows(losses, expected, where=expected > 0, of=[losses])
    ratios = losses / expected
    # A right forecast's ratios vary at least so much, however few losses have come.
    variance = max(float(ratios.var()), level / (1 - level))
    score = (ratios.mean() - 1) * math.sqrt(len(ratios) / variance)
    return ShortfallTest(len(ratios), float(ratios.mean()), math.erfc(score / math.sqrt(2)) / 2)


def coverage_p_values(
    missed: NDArray[np.bool_], level: float, stream: NDArray[Any]
) -> tuple[float, float]:
    """Kupiec's and Christoffersen's. A miss may depend on the one before it in its `stream`."""
    misses = int(missed.sum())
    hits = len(missed) - misses
    expected = misses * math.log(1 - level) + hits * math.log(level)
    kupiec = max(2 * (_log_likelihood(hits, misses) - expected), 0)
    order = np.argsort(stream, kind="stable")
    missed, follows = missed[order], np.diff(stream[order]) == 0
    pairs = np.bincount((2 * missed[:-1] + missed[1:])[follows], minlength=4).reshape(2, 2)
    apart = _log_likelihood(*pairs[0]) + _log_likelihood(*pairs[1])
    clustering = max(2 * (apart - _log_likelihood(*pairs.sum(axis=0))), 0)
    # Both ratios are chi-squared, with 1 and 2 degrees of freedom.
    return math.erfc(math.sqrt(kupiec / 2)), math.exp(-(kupiec + clustering) / 2)


def _log_likelihood(*counts: int) -> float:
    return sum(count * math.log(count / sum(counts)) for count in counts if count)


def _check_level(level: float) -> None:
    if not 0 < level < 1:
        raise ValueError(f"level={level!r} is outside (0, 1); give a fraction, such as 0.9")


def _outwards(side: str) -> int:
    if side not in ("lower", "upper"):
        raise ValueError(f"side={side!r} is not one tail; use 'lower' or 'upper'")
    return 1 if side == "upper" else -1


def _columns(**given: ArrayLike) -> list[Floats]:
    columns = {name: as_floats(values, name) for name, values in given.items()}
    shapes = {name: column.shape for name, column in columns.items()}
    if len(set(shapes.values())) > 1 or any(len(shape) != 1 for shape in shapes.values()):
        raise ValueError(f"the shapes are {shapes}; give one series, with one value for each time")
    if np.isinf(columns.get("y", 0)).any():
        raise ValueError("y holds inf; actuals must be finite, or NaN where missing")
    return list(columns.values())


def _rows(*columns: NDArray[Any], where: Any, of: Any) -> list[NDArray[Any]]:
    """Keep the rows `where` something holds, and none `of` some columns is NaN."""
    kept = where & ~np.isnan(of).any(axis=0)
    if not kept.any():
        raise ValueError(f"none of the {len(kept)} rows can be tested; give some past the warm-up")
    return [column[kept] for column in columns]
