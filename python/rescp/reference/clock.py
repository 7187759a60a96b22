"""The tick that the reference methods share."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

import rescp
from rescp.reference.rounding import ROUNDING_SHARE, Grid, rounding_allowance

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from typing_extensions import Self

    from rescp._arrays import Floats

Interval = tuple[float, float]


@dataclass(slots=True)
class Target:
    """One forecast, from when it is issued until its actual comes."""

    learner: int
    lead: int
    step: int
    phase: int
    forecast: float
    x: Any
    warm_level: float  # the highest level that had errors enough, or 0
    # By level: `_issue` sets bounds on the error, and `_learn` reads those on the actual.
    intervals: list[Interval] = field(default_factory=list)
    context: Any = None  # what the method keeps until then

    def is_point(self, index: int) -> bool:
        """Whether an interval that `_learn` reads has no width but its allowance for rounding."""
        lower, upper = self.intervals[index]
        size = abs(self.forecast) + abs(upper - self.forecast)
        return math.isfinite(upper) and upper - lower <= 4 * ROUNDING_SHARE * size


@dataclass(slots=True)
class Actual:
    step: int
    value: float
    reachable: float  # clipped to `bounds`
    newest: bool

    def misses(self, interval: Interval) -> bool:
        return not interval[0] <= self.reachable <= interval[1]


class Clock:
    def __init__(self, **options: Any) -> None:
        # The compiled namesake checks the options and supplies their defaults.
        self.options = options = rescp.METHODS[type(self).__name__](**options).options
        self.levels: list[float] = np.atleast_1d(options["level"]).tolist()
        self.leads: list[int] = np.atleast_1d(options["horizon"]).tolist()
        self.side: str = options["side"]
        self.tails = [(1 - level) / (2 if self.side == "both" else 1) for level in self.levels]
        least, most = options["bounds"]
        self.limits = -math.inf if least is None else least, math.inf if most is None else most
        self._grid = options["tick"] and Grid(options["tick"])
        if self._grid:
            self.limits = self._grid.inside(*self.limits)
        self._horizon_shape = np.shape(options["horizon"])
        self._shape = self._horizon_shape + np.shape(options["level"])
        self._level_order = np.argsort(self.levels).tolist()

        blocks = [(lead - min(self.leads)) // (options["pool"] or 1) for lead in self.leads]
        learners = np.unique(blocks, return_inverse=True)[1].tolist()
        self._horizons = sorted(zip(self.leads, learners, range(len(blocks)), strict=True))
        self.learner_leads = list({learner: lead for lead, learner, _ in self._horizons}.values())
        self._reset()
        self._warmups = {level: self._warmup(level) for level in self.levels}
        self.warmup = max(self._warmups.values())

    def _warmup(self, level: float) -> int:
        """How many errors a learner needs for finite bounds."""
        raise NotImplementedError

    def _start(self) -> None:
        """Set the method up, having seen nothing."""
        raise NotImplementedError

    def _issue(self, targets: list[Target]) -> None:
        """Set the intervals of the warm targets, which come shortest lead first."""
        raise NotImplementedError

    def _withdraw(self, lead: int, step: int) -> None:
        """A later call in the same tick has replaced this forecast by NaN."""

    def _learn(self, actual: Actual, targets: list[Target]) -> None:
        raise NotImplementedError

    def _reset(self) -> None:
        self.time = 0
        self._newest_step, self._newest_actual = -1, 0.0
        self._errors_seen = [0] * len(self.learner_leads)
        self._pending: list[dict[int, Target]] = [{} for _ in self.leads]  # by column, then step
        self._start()

    def predict(self, forecast: Any, x: Any = None, phase: Any = None) -> tuple[Any, Any]:
        if not self._horizon_shape:
            forecast, x, phase = (forecast,), (x,), None if phase is None else (phase,)
        targets = self._predict(forecast, x, phase)
        if not self._shape:
            return (math.nan, math.nan) if targets[0] is None else targets[0].intervals[0]
        unissued = [(math.nan, math.nan)] * len(self.levels)
        bounds = np.array([unissued if one is None else one.intervals for one in targets])
        return bounds[..., 0].reshape(self._shape), bounds[..., 1].reshape(self._shape)

    def update(self, y: float) -> None:
        self.backfill(self.time, y)
        for pending in self._pending:
            pending.pop(self.time - self.options["max_delay"], None)
        self.time += 1

    def backfill(self, step: int, y: float) -> None:
        if math.isnan(y):
            return
        y = self._grid.meant(y) if self._grid else y
        targets = []
        for _, learner, column in self._horizons:
            if target := self._pending[column].get(step):
                targets.append(target)
                self._errors_seen[learner] += 1
        newest = step > self._newest_step
        if newest:
            self._newest_step, self._newest_actual = step, y
        self._learn(Actual(step, y, min(max(y, self.limits[0]), self.limits[1]), newest), targets)

    def fit(self, y: ArrayLike, forecast: ArrayLike, x: Any = None, phase: Any = None) -> Self:
        self._reset()
        self.run(y, forecast, x, phase)
        return self

    def run(
        self, y: ArrayLike, forecast: ArrayLike, x: Any = None, phase: Any = None
    ) -> tuple[Floats, Floats]:
        actuals = np.asarray(y, dtype=float).tolist()
        cells = np.asarray(forecast, dtype=float).reshape(-1, len(self.leads))
        rows = len(cells)
        bounds = np.full((*cells.shape, len(self.levels), 2), np.nan)
        # A series that has seen nothing can still issue the cells that were due before it began.
        first = 1 - max(self.leads) if self.time == 0 and not any(self._pending) else 0
        for column, lead in enumerate(self.leads):
            for row in range(min(lead - 1, rows)):
                if target := self._pending[column].get(self.time + row):
                    bounds[row, column] = target.intervals
                elif self.time + row < lead - 1 and not np.isnan(cells[row, column]):
                    bounds[row, column] = self.limits

        due = np.arange(first, len(actuals) + 1)[:, None] + np.array(self.leads) - 1
        by_issue = due.clip(0, rows - 1), np.arange(len(self.leads))
        forecasts = np.where((due >= 0) & (due < rows), cells[by_issue], np.nan).tolist()
        xs = None if x is None else np.reshape(x, (*cells.shape, -1))[by_issue]
        phases = None if phase is None else np.reshape(phase, cells.shape)[by_issue].tolist()
        for i, issued in enumerate(forecasts):
            tick = first + i
            given = None if xs is None else xs[i], phases and phases[i]
            targets = self._predict(issued, *given, early=min(tick, 0))
            for column, target in enumerate(targets):
                if target:
                    bounds[tick + target.lead - 1, column] = target.intervals
            if 0 <= tick < len(actuals):
                self.update(actuals[tick])
        return bounds[..., 0].reshape(-1, *self._shape), bounds[..., 1].reshape(-1, *self._shape)

    def _predict(self, forecasts: Any, xs: Any, phases: Any, early: int = 0) -> list[Target | None]:
        by_column: list[Target | None] = [None] * len(self.leads)
        targets = []
        for lead, learner, column in self._horizons:
            step = self.time + early + lead - 1
            forecast = float(forecasts[column])
            if math.isnan(forecast):
                if self._pending[column].pop(step, None):
                    self._withdraw(lead, step)
                continue
            phase = step if phases is None else int(phases[column])
            x = None if xs is None or xs[column] is None else np.array(xs[column], dtype=float)
            seen = self._errors_seen[learner]
            warm = max([0, *(level for level, needed in self._warmups.items() if seen >= needed)])
            target = Target(learner, lead, step, phase, forecast, x, warm)
            self._pending[column][step] = by_column[column] = target
            targets.append(target)
        if targets:
            self._issue(targets)
        for target in targets:
            self._finish(target)
        return by_column

    def _finish(self, target: Target) -> None:
        """Turn bounds on the error into nested bounds on the actual."""
        target.intervals = target.intervals or [self.limits] * len(self.levels)
        least, most = self.limits
        lower, upper = most, least
        for index in self._level_order:
            if self.levels[index] > target.warm_level:
                target.intervals[index] = self.limits
                continue
            low, high = target.intervals[index]
            low = least if self.side == "upper" else self._bound(target.forecast, low, -1)
            high = most if self.side == "lower" else self._bound(target.forecast, high, 1)
            lower, upper = min(lower, low, high), max(upper, low, high)
            target.intervals[index] = lower, upper

    def _bound(self, forecast: float, error: float, outwards: int) -> float:
        bound = forecast + float(error) + outwards * rounding_allowance(forecast, float(error))
        if error != 0 and error == self._newest_actual - forecast:
            bound = self._newest_actual
        if self._grid:
            bound = self._grid.nearest(bound)
        return min(max(bound, self.limits[0]), self.limits[1])
