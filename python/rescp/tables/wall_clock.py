"""Finds the instants of wall-clock times, of which autumn repeats an hour."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable
from datetime import tzinfo
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from rescp.tables import zones
from rescp.tables.frames import NO_TIME, Codes, Ints
from rescp.tables.times import NAIVE, Times


def instants(
    zone: tzinfo, time: Times, cutoff: Times | None, series: Codes
) -> tuple[Ints, Ints | None]:
    """Return the times and the cutoffs in UTC.

    Of a repeated time, the first in the direction of its series' rows is summer time. A repeated
    cutoff is summer time, which cannot leak, unless the series' leads say otherwise.
    """
    targets = _Readings(zone, time)
    issues = None if cutoff is None else _Readings(zone, cutoff, are_cutoffs=True)
    if targets.later or (issues is not None and issues.later):
        issued = np.zeros_like(time.values) if cutoff is None else cutoff.values
        order = _RowOrder(time.values, issued, series)
        rows = np.array(list(targets.later), np.int64)
        rows = rows[np.argsort(rows * order.times[series[rows]])]  # each cutoff's oldest first
        for group in _groups(series[rows], issued[rows], time.values[rows] // zones.DAY):
            winter = _after_the_change(time.values[rows[group]].tolist())
            for row in rows[group][winter].tolist():
                targets.chosen[row] = targets.later[row]
        if issues is not None:
            rows = np.array(sorted(targets.later.keys() | issues.later.keys()), np.int64)
            _match_leads(rows[issued[rows] != NO_TIME], series, targets, issues, order)
    return targets.chosen, None if issues is None else issues.chosen


class _RowOrder:
    """How each series' rows are sorted, going by most of the steps from one row to the next.

    Its first and last rows would mislead where the newest day comes first but its hours rise.
    """

    def __init__(self, times: Ints, cutoffs: Ints, series: Codes) -> None:
        rows = np.argsort(series, kind="stable")
        codes = series[rows]
        within = codes[1:] == codes[:-1]

        def total(values: Any) -> Any:
            return np.bincount(codes[1:], values * within, int(codes[-1]) + 1)

        def direction(steps: Any, others: Any) -> Ints:
            # The cutoffs may run one way and each one's times the other.
            alone = total(steps * (others == 0))
            return np.where(np.where(alone == 0, total(steps), alone) < 0, -1, 1)

        time, cutoff = _steps(times[rows]), _steps(cutoffs[rows])
        self.times, self._cutoffs = direction(time, cutoff), direction(cutoff, time)
        self._by_time_first = total(time == 0) > total(cutoff == 0)

    def key(self, code: int, reading: tuple[int, int]) -> tuple[int, int]:
        """Sort pairs of cutoff and time as this series' rows are."""
        cutoff, time = reading[0] * int(self._cutoffs[code]), reading[1] * int(self.times[code])
        return (time, cutoff) if self._by_time_first[code] else (cutoff, time)


class _Readings:
    """A column's instants, and for the rows whose time is repeated both candidates."""

    def __init__(self, zone: tzinfo, times: Times, *, are_cutoffs: bool = False) -> None:
        self.written = self.chosen = times.values
        self.earlier: dict[int, int] = {}
        self.later: dict[int, int] = {}
        if times.kind == NAIVE:
            to_utc = zones.cutoffs_to_utc if are_cutoffs else zones.to_utc
            self.chosen = to_utc(zone, times.values)
            rows = zones.repeated_rows(zone, times.values)
            later = zones.to_utc(zone, times.values[rows], second=True)
            self.earlier = dict(zip(rows.tolist(), self.chosen[rows].tolist(), strict=True))
            self.later = dict(zip(rows.tolist(), later.tolist(), strict=True))

    def choose(self, rows: Ints, values: list[int]) -> None:
        if self.later:  # otherwise `chosen` may be the user's own column
            self.chosen[rows] = values

    def candidates(self, row: int) -> list[int]:
        return (
            [self.earlier[row], self.later[row]] if row in self.later else [int(self.chosen[row])]
        )


def _match_leads(
    rows: Ints, series: Codes, targets: _Readings, issues: _Readings, order: _RowOrder
) -> None:
    """Where one reading gives the rows leads that their series has around then, take it.

    Order alone cannot tell when a cutoff forecasts only one of the two hours, or is one of them.
    """
    days = targets.written // zones.DAY
    is_near = np.isin(days, np.unique(days[rows])[:, None] + [-1, 0, 1])
    is_near[rows] = False
    near = np.flatnonzero(is_near & (issues.chosen != NO_TIME))
    leads, lead = np.unique(targets.chosen[near] - issues.chosen[near], return_inverse=True)
    pairs = np.unique(series[near].astype(np.int64) * len(leads) + lead)
    usual = {(pair // len(leads), int(leads[pair % len(leads)])) for pair in pairs.tolist()}
    for group in _groups(series[rows], issues.written[rows], targets.written[rows]):
        alike = rows[group]
        row, code = int(alike[0]), int(series[alike[0]])
        pairings = product(issues.candidates(row), targets.candidates(row))
        readings = sorted(pairings, key=partial(order.key, code))
        fitting = [(issue, time) for issue, time in readings if (code, time - issue) in usual]
        if len(fitting) != len(alike):
            fitting = [(issue, time) for issue, time in readings if issue < time]
        if len(fitting) == len(alike):
            issues.choose(alike, [issue for issue, _ in fitting])
            targets.choose(alike, [time for _, time in fitting])


def _steps(values: Ints) -> Any:
    """Return 1, 0 or -1 for each rise, repeat or fall. A difference could overflow."""
    return (values[1:] > values[:-1]).astype(np.int8) - (values[1:] < values[:-1])


def _groups(*keys: Ints | Codes) -> Iterable[list[int]]:
    groups: dict[Hashable, list[int]] = defaultdict(list)
    for place, key in enumerate(zip(*(key.tolist() for key in keys), strict=True)):
        groups[key].append(place)
    return groups.values()


def _after_the_change(times: list[int]) -> list[bool]:
    """Tell which of one night's repeated times, oldest first, are winter time."""
    back = [place for place in range(1, len(times)) if times[place] <= times[place - 1]]
    if len(back) == 1 and len(set(times)) < len(times):
        # The clock is seen to go back, which also places a time whose twin is missing.
        return [place >= back[0] for place in range(len(times))]
    first: dict[int, int] = {}
    return [first.setdefault(time, place) != place for place, time in enumerate(times)]
