"""Coverage over a moving window of intervals."""

from __future__ import annotations

import operator

import numpy as np

from rescp._messages import Message, Option
from rescp.tables.frames import Floats, Ints, Mask
from rescp.tables.table import Table
from rescp.tables.times import INTEGERS
from rescp.tables.zones import DAY

# Misses come in runs, so in a shorter span the worst coverage is that of one bad day.
_WINDOW_SPAN = 30 * DAY
_WINDOW_TIMES = 100  # with fewer, chance alone moves a coverage of 90% by over three points


def check_window(window: int | None) -> None:
    if window is not None and operator.index(window) < 1:
        raise ValueError(Message(Option("window"), f" must be at least 1, got {window}"))


def default_window(table: Table, rows: Ints) -> int:
    """Count a typical series' intervals in 30 days or at 100 times, whichever are more.

    `rows` are ordered by series and time. The count is the median over all starts, so a gap does
    not change it, and a short series gets half of its length.
    """
    if not len(rows):
        return _WINDOW_TIMES
    starts = np.append(0, np.flatnonzero(np.diff(table.codes[rows])) + 1)
    lengths = np.diff(starts, append=len(rows))
    typical = np.argsort(lengths, kind="stable")[len(lengths) // 2]
    time = table.time[rows[starts[typical] :][: lengths[typical]]]
    rank = np.cumsum(np.append(0, np.diff(time) != 0))
    ends = np.searchsorted(rank, rank + _WINDOW_TIMES)
    if table.time_kind != INTEGERS:
        ends = np.maximum(ends, np.searchsorted(time, time + _WINDOW_SPAN))
    firsts = np.searchsorted(rank, rank)
    return int(np.median(ends - firsts))


def rolling_coverage(missed: Mask, window: int) -> Floats:
    misses = np.cumsum(np.append(0, missed))
    return np.asarray(1 - (misses[window:] - misses[:-window]) / window)
