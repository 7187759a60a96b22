"""The methods that need only a window of errors."""

from __future__ import annotations

import numpy as np

from rescp.reference.clock import Actual, Clock, Target
from rescp.reference.parts import (
    LevelControl,
    SortedWindow,
    Window,
    conformal_rank,
    errors_to_resolve,
)


class BCACI(Clock):
    def _warmup(self, level: float) -> int:
        return errors_to_resolve(level)

    def _start(self) -> None:
        self._rate: float = self.options.get("rate", 0)
        self._control = LevelControl(self, self.options.get("gamma", 0))
        self._windows = [Window(self.options["window"]) for _ in self.learner_leads]
        self._biases = [0.0] * len(self.learner_leads)

    def _centre(self, learner: int) -> float:
        bias, window = self._biases[learner], self._windows[learner]
        if bias == 0 or self.side != "both":
            return 0
        low, high = (window.size - 1) // 2, window.size // 2
        errors = np.sort(window.values[: window.size])
        deviations = np.sort(np.abs(errors - (errors[low] + errors[high]) / 2))
        mad = (deviations[low] + deviations[high]) / 2
        return bias if abs(bias) > self.options["dead_zone"] * mad else 0

    def _issue(self, targets: list[Target]) -> None:
        for target in targets:
            if not target.warm_level:
                continue
            window = self._windows[target.learner]
            n, centre = window.size, self._centre(target.learner)
            errors = window.values[:n] - centre if centre else window.values[:n]
            if self.side == "both":
                scores = np.abs(errors)
            else:
                scores = errors.copy() if self.side == "upper" else -errors
            for index in range(len(self.levels)):
                rank = conformal_rank(n, self._control.level(target.learner, index))
                if rank <= n:
                    scores.partition(rank - 1)
                    radius = float(scores[rank - 1])
                else:
                    excess = self._control.excess(target.learner, index, n / (n + 1))
                    radius = scores.max() + excess * np.abs(errors).max()
                target.intervals.append((centre - radius, centre + radius))

    def _learn(self, actual: Actual, targets: list[Target]) -> None:
        for target in targets:
            error, learner = actual.value - target.forecast, target.learner
            self._control.learn(actual, target)
            self._biases[learner] = (1 - self._rate) * self._biases[learner] + self._rate * error
            self._windows[learner].push(error)


class ACI(BCACI):
    """BCACI with no bias."""


class SplitCP(BCACI):
    """ACI with no steering."""


class NexCP(Clock):
    def _warmup(self, level: float) -> int:
        totals = np.cumsum(self._weights[::-1])
        return int(np.argmax(totals >= level * (totals + 1) - 1e-9)) + 1

    def _start(self) -> None:
        level, size = max(self.levels), self.options["window"]
        forgetting = self.options["forgetting"] or 1 - min(0.1, 1 - level) / 10
        self._weights = forgetting ** np.arange(size, 0, -1.0)  # oldest first
        self._windows = [SortedWindow(size) for _ in self.learner_leads]

    def _issue(self, targets: list[Target]) -> None:
        for target in targets:
            if not target.warm_level:
                continue
            window = self._windows[target.learner]
            scores, positions = window.in_order()
            below = window.by_position(self._weights[-window.size :])[positions].cumsum()
            for level in self.levels:
                # The coming error weighs 1 and counts as infinite.
                rank = below[:-1].searchsorted(level * (below[-1] + 1) - 1e-9)
                radius = float(scores[rank])
                target.intervals.append((-radius, radius))

    def _learn(self, actual: Actual, targets: list[Target]) -> None:
        for target in targets:
            error = actual.value - target.forecast
            score = abs(error) if self.side == "both" else error if self.side == "upper" else -error
            self._windows[target.learner].push(score)
