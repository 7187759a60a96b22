"""Running means, and guards against glitches and sudden change."""

from __future__ import annotations

import math

import numpy as np

from rescp.reference.tuning import tuning


def clip(value: float, limit: float) -> float:
    return min(max(value, -limit), limit)


def track(mean: float, value: float, rate: float, count: float = math.inf) -> float:
    """A running mean's next value: a plain average of `count` values until the rate takes over."""
    return mean + max(rate, 1 / count) * (value - mean)


class GuardedScale:
    """The running mean of |value|, with glitches dismissed or clipped."""

    def __init__(self, scale: float = 0.0) -> None:
        self.scale, self._count = scale, tuning.restart_count if scale else 0
        self._outlier_run = 0
        self._block: list[float] = []

    @property
    def is_outrun(self) -> bool:
        return bool(self._outlier_run > tuning.outrun_after)

    def _is_beyond(self, value: float, limit: float) -> bool:
        return self._count >= tuning.guard_after and self.scale > 0 and abs(value) > limit

    def dismisses(self, value: float, expected: float) -> bool:
        is_wild = self._is_beyond(value, tuning.glitch_size * max(self.scale, expected))
        is_glitch: bool = is_wild and self._outlier_run <= tuning.longest_outlier_run
        self._outlier_run += is_glitch
        return is_glitch

    def learn(self, value: float, expected: float, rate: float, block: float) -> float:
        """Returns the value as it was taken in."""
        doublings = min(max(self._outlier_run - tuning.longest_outlier_run, 0), 200)
        limit = tuning.outlier_size * max(self.scale, expected) * 2.0**doublings
        if self._is_beyond(value, limit):
            value, self._outlier_run = clip(value, limit), self._outlier_run + 1
        else:
            self._outlier_run = max(self._outlier_run - 1, 0) // 2
        if self.is_outrun:
            self._count = tuning.restart_count
        self._count = self._count + 1 if self.scale > 0 else 1
        self.scale = track(self.scale, abs(value), rate, self._count)
        self._block.append(abs(value))
        if len(self._block) >= block:
            largest = max(self._block)
            is_informative = np.mean(np.array(self._block) > 0) >= tuning.informative_share
            if self.scale > tuning.collapse_ratio * largest and is_informative:
                self.scale, self._count = largest / tuning.collapse_ratio, tuning.collapse_count
            self._block = []
        return value


class Repeats:
    def __init__(self) -> None:
        self.value, self.count = 0.0, 0

    def learn(self, value: float) -> None:
        self.value, self.count = value, self.count + 1 if value == self.value else 0


class Watchdog:
    """Gives the range of a block of errors if the misses in it dwarfed that range."""

    def __init__(self) -> None:
        self._block: list[tuple[float, bool, float]] = []

    def learn(
        self, error: float, is_repeat: bool, miss: float, block: float
    ) -> tuple[float, float] | None:
        self._block.append((error, is_repeat, miss))
        if len(self._block) < block:
            return None
        errors, repeats, misses = np.array(self._block).T
        self._block = []
        is_informative = 1 - repeats.mean() >= tuning.informative_share
        is_lost = is_informative and misses.mean() > tuning.lost_ratio * np.ptp(errors)
        return (float(errors.min()), float(errors.max())) if is_lost else None
