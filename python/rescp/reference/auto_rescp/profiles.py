"""What is usual at each phase of each seasonal cycle."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from rescp.reference.running import track
from rescp.reference.tuning import tuning


@dataclass(slots=True)
class Sighting:
    """What a learner has seen of one step."""

    actual: float
    is_on_edge: bool
    error: float
    tamed: float
    size: float | None  # of the residual, if it was one
    score_size: float | None = None


@dataclass(slots=True)
class Phase:
    last_error: float = 0
    last_actual: float = 0
    fast_error: float = 0
    slow_error: float = 0
    actual: float = 0
    highest: float = 0
    lowest: float = 0
    size: float = 0
    edge_share: float = 0
    score_size: float = 1
    score_count: int = 0
    count: int = 0
    size_count: int = 0

    def size_or(self, prior: float) -> float:
        return (self.size * self.size_count + prior) / (self.size_count + 1)

    def learn(self, seen: Sighting) -> None:
        y = seen.actual
        self.count = n = min(self.count + 1, tuning.phase_error_memory)
        closing = tuning.phase_range_rate * (self.highest - self.lowest)
        self.highest = y if n == 1 else max(self.highest - closing, y)
        self.lowest = y if n == 1 else min(self.lowest + closing, y)
        self.last_error, self.last_actual = seen.error, y
        self.slow_error = track(self.slow_error, seen.tamed, 0, n + tuning.phase_prior_errors)
        self.actual = track(self.actual, y, tuning.phase_actual_rate, n)
        self.edge_share = track(self.edge_share, seen.is_on_edge, tuning.phase_edge_rate, n)
        if seen.size is not None:
            self.size_count = min(self.size_count + 1, tuning.phase_size_memory)
        self.learn_errors(seen, self)

    def learn_errors(self, seen: Sighting, counted: Phase) -> None:
        """At the rates of a phase that has counted the step."""
        count = counted.count + tuning.phase_prior_errors
        self.fast_error = track(self.fast_error, seen.tamed, tuning.phase_fast_rate, count)
        if seen.size is not None:
            self.size = track(self.size, seen.size, 0, max(counted.size_count, 1))

    def learn_score(self, size: float) -> None:
        self.score_count = n = min(self.score_count + 1, tuning.phase_score_memory)
        most = min(tuning.phase_score_limit, tuning.phase_score_growth * max(self.score_size, 1))
        self.score_size = track(self.score_size, min(size, most), 0, n + tuning.phase_prior_errors)

    def scale_factor(self, variance: float) -> float:
        excess, noise = self.score_size - 1, tuning.phase_significance**2 * variance
        if excess > 0 and excess**2 * self.score_count > noise:
            return float(1 + excess - noise / (self.score_count * excess))
        return 1


class PhaseView(NamedTuple):
    target: Phase
    before: Phase
    after: Phase
    latest: Phase


@dataclass
class Profiles:
    """A table of phases for each season. One season alone is a day, and its week is added.

    With a lender, the longer cycles hold only the learner's own fast errors and sizes.
    """

    seasons: int | tuple[int, ...] | None
    lender: Profiles | None
    periods: list[int] = field(init=False)

    def __post_init__(self) -> None:
        self.periods = sorted(set(np.atleast_1d(self.seasons or 1).tolist()) - {1})
        self._counts_days = len(self.periods) == 1 and self.periods[0] <= 1440
        if self._counts_days:
            self.periods.append(7 * self.periods[0])
        self._next_step = 0
        self._tables: list[list[Phase]] = [
            [Phase() for _ in range(period)] for period in self.periods
        ]

    def learn_phase(self, phase: int) -> None:
        """The steps count the days only while the phases stay within one."""
        self._counts_days = self._counts_days and 0 <= phase < self.periods[0]

    def _unwrapped(self, phase: int, step: int) -> int:
        if self._counts_days and 0 <= phase < (day := self.periods[0]):
            phase += (step - phase + day // 2) // day * day
        return phase

    def _at(self, cycle: int, phase: int) -> Phase:
        own = self._tables[cycle][phase % self.periods[cycle]]
        if self.lender is None or cycle == 0:
            return own
        return replace(self.lender._at(cycle, phase), fast_error=own.fast_error, size=own.size)

    def views(self, phase: int, step: int, age: int) -> list[PhaseView]:
        phase = self._unwrapped(phase, step)
        return [
            PhaseView(*(self._at(cycle, phase + shift) for shift in (0, -1, 1, -age)))
            for cycle in range(len(self.periods))
        ]

    def learn(self, phase: int, step: int, seen: Sighting) -> None:
        phase, keeper = self._unwrapped(phase, step), self.lender or self
        is_first, keeper._next_step = keeper._next_step != step + 1, step + 1
        for cycle, period in enumerate(self.periods):
            own = self._tables[cycle][phase % period]
            usual = keeper._tables[cycle][phase % period] if cycle else own
            if cycle == 0 or is_first:
                usual.learn(seen)
            if cycle == 0 and seen.score_size is not None:
                usual.learn_score(seen.score_size)
            if usual is not own:
                own.learn_errors(seen, usual)

    def forget_errors_above(self, limit: float) -> None:
        for cycle, table in enumerate(self._tables):
            for place, phase in enumerate(table):
                largest = max(phase.size, abs(phase.last_error), abs(phase.slow_error))
                if largest > limit or (self.lender and cycle):
                    table[place] = Phase()
