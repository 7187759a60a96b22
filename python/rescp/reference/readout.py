"""Pieces of the reference methods that train a readout."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from rescp.reference.tuning import tuning

if TYPE_CHECKING:
    from rescp._arrays import Floats
    from rescp.reference.clock import Actual, Clock, Target


def harmonics(phase: int, period: int, count: int) -> list[float]:
    angle = 2 * math.pi * (phase % period) / period
    return [wave(k * angle) for k in range(1, count + 1) for wave in (math.cos, math.sin)]


class Ridge:
    """Recursive least squares, in which each sample also renews one input's ridge."""

    def __init__(
        self, inputs: int, outputs: int, ridge: float, memory: float, drift: float = 0
    ) -> None:
        self.weights = np.zeros((outputs, inputs))
        self._inverse = np.eye(inputs) / ridge
        self._rate = 1 / max(memory, inputs)
        self._renewal = self._rate * inputs * ridge
        self._drift = drift
        self._next_renewal = 0

    def learn(
        self, x: Floats, residuals: Floats, weight: float, largest_move: float = math.inf
    ) -> None:
        gain = self._inverse @ x
        leverage = float(gain @ x)
        most = largest_move * (1 + 1 / (weight * leverage)) if leverage else math.inf
        self._observe(gain, np.minimum(np.maximum(residuals, -most), most), 1 / weight + leverage)
        j = self._next_renewal
        gain = self._inverse[j].copy()
        self._observe(gain, -self.weights[:, j], 1 / self._renewal + float(gain[j]))
        self._inverse *= 1 / (1 - self._rate)
        self._inverse[j, j] += self._drift * len(x)
        self._next_renewal = (j + 1) % len(x)

    def _observe(self, gain: Floats, residuals: Floats, variance: float) -> None:
        self.weights += (residuals / variance)[:, None] * gain
        gain = gain / math.sqrt(variance)
        self._inverse -= gain[:, None] * gain


class WidthControl:
    """A factor exp(k) on the width: k <- k + gamma (miss - alpha), within limits."""

    def __init__(
        self, clock: Clock, gamma: float, long_floor: float = tuning.least_log_width
    ) -> None:
        self._levels = clock.levels
        self._alphas = [1 - level for level in clock.levels]
        self._rates = [
            [
                gamma * math.sqrt(max(tuning.usual_miss_rate / alpha, 1) / lead)
                for alpha in self._alphas
            ]
            for lead in clock.learner_leads
        ]
        least = tuning.least_log_width
        self._floors = [
            [
                min(max(long_floor * max(alpha / tuning.usual_miss_rate, 1), least), least / lead)
                for alpha in self._alphas
            ]
            for lead in clock.learner_leads
        ]
        self._logs = [[0.0] * len(clock.levels) for _ in clock.learner_leads]

    def factor(self, learner: int, index: int) -> float:
        return math.exp(self._logs[learner][index])

    def learn(self, actual: Actual, target: Target) -> None:
        for index, level in enumerate(self._levels):
            if level <= target.warm_level:
                self.learn_level(actual, target, index, 1)

    def learn_level(
        self, actual: Actual, target: Target, index: int, share: float, gain: float = 1
    ) -> None:
        """The interval should make this share of the level's misses."""
        interval, logs = target.intervals[index], self._logs[target.learner]
        floor = self._floors[target.learner][index]
        least = min(logs[index], 0) if target.is_point(index) else floor
        excess = actual.misses(interval) - share * self._alphas[index]
        moved = logs[index] + gain * self._rates[target.learner][index] * excess
        logs[index] = min(max(moved, least), tuning.most_log_width)
