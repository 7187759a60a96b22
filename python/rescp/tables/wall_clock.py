"""Finds the instants of wall-clock times, of which autumn repeats an hour."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable
from datetime import tzinfo
from itertools import product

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
    written = None if cutoff is None else cutoff.values
    if len(targets.later):
        rows = _oldest_first(np.array(list(targets.later)), time.values, series, written)
        issue = np.zeros_like(rows) if written is None else written[rows]
        for group in _groups(series[rows], issue, time.values[rows] // zones.DAY):
            winter = _after_the_change(time.values[rows[group]].tolist())
            for row in rows[group][winter].tolist():
                targets.chosen[row] = targets.later[row]
    if cutoff is None:
        return targets.chosen, None
    issues = _Readings(zone, cutoff)
    if targets.later or issues.later:
        # Rows that may differ in their cutoff follow the direction of the whole series.
        by_cutoff = np.array(list(issues.later), np.int64)
        by_time = np.array(sorted(targets.later.keys() - issues.later.keys()), np.int64)
        by_time = by_time[cutoff.values[by_time] != NO_TIME]
        rows = np.append(
            _oldest_first(by_cutoff, time.values, series, None),
            _oldest_first(by_time, time.values, series, cutoff.values),
        )
        _match_leads(rows, series, targets, issues)
    return targets.chosen, issues.chosen


class _Readings:
    """A column's instants, and for the rows whose time is repeated both candidates."""

    def __init__(self, zone: tzinfo, times: Times) -> None:
        self.written = self.chosen = times.values
        self.earlier: dict[int, int] = {}
        self.later: dict[int, int] = {}
        if times.kind == NAIVE:
            self.chosen = zones.to_utc(zone, times.values)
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


def _match_leads(rows: Ints, series: Codes, targets: _Readings, issues: _Readings) -> None:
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
        readings = list(product(issues.candidates(row), targets.candidates(row)))
        fitting = [(issue, time) for issue, time in readings if (code, time - issue) in usual]
        if len(fitting) != len(alike):
            fitting = [(issue, time) for issue, time in readings if issue < time]
        if len(fitting) == len(alike):
            issues.choose(alike, [issue for issue, _ in fitting])
            targets.choose(alike, [time for _, time in fitting])


def _oldest_first(rows: Ints, local: Ints, series: Codes, cutoff: Ints | None) -> Ints:
    """Order rows by cutoff, and then as they stand, or in reverse where the newest come first."""
    if not len(rows):
        return rows
    direction = _direction(local, series.astype(np.int64))[series[rows]]
    if cutoff is None:
        return rows[np.argsort(np.where(direction < 0, -rows, rows))]
    # The cutoffs may run one way and each one's times the other.
    near = np.flatnonzero(np.isin(cutoff, np.unique(cutoff[rows])))
    issues, issue = np.unique(cutoff[near], return_inverse=True)
    _, group = np.unique(series[near].astype(np.int64) * len(issues) + issue, return_inverse=True)
    own = _direction(local[near], group)[group[np.searchsorted(near, rows)]]
    direction = np.where(own == 0, direction, own)
    return rows[np.lexsort([np.where(direction < 0, -rows, rows), cutoff[rows]])]


def _direction(times: Ints, group: Ints) -> Ints:
    """Return for each group whether its last row is later (1) or earlier (-1) than its first."""
    count, rows = int(group.max()) + 1, np.arange(len(group))
    first, last = np.full(count, len(group) - 1), np.zeros(count, np.int64)
    np.minimum.at(first, group, rows)
    np.maximum.at(last, group, rows)
    return np.where(times[last] < times[first], -1, times[last] > times[first])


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
