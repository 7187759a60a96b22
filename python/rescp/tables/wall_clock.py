"""Finds the instants of wall-clock times, of which autumn repeats an hour."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable
from datetime import tzinfo

import numpy as np

from rescp.tables import zones
from rescp.tables.frames import Codes, Floats, Ints


def place_times(zone: tzinfo, local: Ints, series: Codes, cutoff: Ints | None, y: Floats) -> Ints:
    """Of a repeated time, the first in the direction of its series' rows is summer time."""
    instants, rows = zones.to_utc(zone, local), zones.repeated_rows(zone, local)
    if not len(rows):
        return instants
    rows = _oldest_first(rows, local, series, cutoff)
    issue = np.zeros_like(rows) if cutoff is None else cutoff[rows]
    night = local[rows] // zones.DAY
    winter = np.zeros(len(rows), bool)
    for group in _groups(series[rows], issue, night):
        winter[group] = _after_the_change(local[rows[group]].tolist())
    if cutoff is not None:
        # A cutoff may forecast only one of the two hours. Then the actual tells which.
        for group in _groups(series[rows], local[rows]):
            actuals = y[rows[group]]
            known = ~np.isnan(actuals)
            if len(set(actuals[known].tolist())) == 2:
                winter[np.array(group)[known]] = actuals[known] != actuals[known][0]
    instants[rows[winter]] = zones.to_utc(zone, local[rows[winter]], second=True)
    return instants


def place_cutoffs(zone: tzinfo, local: Ints, series: Codes, time: Ints) -> Ints:
    """A repeated cutoff is summer time, which cannot leak, unless it forecasts one time twice."""
    instants, rows = zones.to_utc(zone, local), zones.repeated_rows(zone, local)
    if not len(rows):
        return instants
    rows = _oldest_first(rows, local, series, None)
    later = [k for group in _groups(series[rows], local[rows], time[rows]) for k in group[1:]]
    instants[rows[later]] = zones.to_utc(zone, local[rows[later]], second=True)
    return instants


def _oldest_first(rows: Ints, local: Ints, series: Codes, cutoff: Ints | None) -> Ints:
    """Order rows by cutoff, and then as they stand, or in reverse where the newest come first."""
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
