"""Decides when a learner must not believe its feed, or its own past."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from rescp.reference.running import Watchdog
from rescp.reference.tuning import tuning

if TYPE_CHECKING:
    from rescp.reference.auto_rescp.history import Actuals, Errors


class Restart(NamedTuple):
    scale: float
    largest_phase_error: float


class FaultGuard:
    def __init__(self, lead: int, shortest_season: int) -> None:
        self.block = max(shortest_season, tuning.least_block)
        self.restart_step = self.calm_from = 0
        self.offset = 0.0
        self._lead, self._watchdog = lead, Watchdog()

    def _stuck_after(self, level: float = 0) -> float:
        return float(max(tuning.stuck_blocks * self.block, tuning.stuck_misses / (1 - level)))

    def stuck_error(
        self, actuals: Actuals, errors: Errors, forecast: float, level: float
    ) -> float | None:
        if actuals.repeats.count >= self._stuck_after(level):
            return actuals.repeats.value - forecast
        return errors.repeats.value if errors.repeats.count >= self._stuck_after(level) else None

    def pauses_learning(self, actuals: Actuals, errors: Errors, y: float) -> bool:
        repeats = max(errors.repeats.count, actuals.repeats.count)
        is_long = repeats >= (self._stuck_after() if actuals.edges.holds(y) else self.block)
        return is_long or (actuals.is_stale and y == actuals.repeats.value)

    def watch(
        self, next_step: int, error: float, miss: float, errors: Errors, overlap: float
    ) -> Restart | None:
        if errors.error_size.is_outrun:
            self.calm_from = next_step + tuning.upheaval_blocks * self.block + self._lead
        block = max(self.block, tuning.block_observations * min(overlap, self._lead))
        lost = self._watchdog.learn(error, errors.repeats.count > 0, miss, block)
        if lost is None:
            return None
        extent = lost[1] - lost[0]
        middle = lost[0] + extent / 2
        offset = middle if abs(middle) > extent else 0
        largest = tuning.restart_phase_limit * extent if offset == self.offset else 0
        self.offset, self.restart_step = offset, next_step
        return Restart(tuning.restart_scale * extent, largest)
