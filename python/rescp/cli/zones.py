"""Wall-clock times as instants in a time zone."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rescp.cli import cells

REPEATED = "DST"  # the mark on the second of two hours that have the same name
_HOUR = 3600 * 10**9


@dataclass(frozen=True)
class Clock:
    """A column of times, with what the file says beyond the reading of the clock."""

    name: str
    cells: Any  # as in the file, for messages
    times: Any  # integers, or timestamps with or without a zone
    marks: Any = None  # for each row null, REPEATED, or the zone's abbreviation such as CEST
    ends: bool = False  # a time names the end of its hour

    @property
    def is_bare(self) -> bool:
        """Whether only the order of the rows tells summer time from winter time."""
        return self.marks is None and getattr(self.times.type, "tz", None) is None

    def refuse(self, rows: Any, reason: str) -> None:
        if cell := cells.first_where(self.name, self.cells, rows):
            raise ValueError(f"{cell}, {reason}")


def check(zone: str) -> None:
    try:
        instants(pa.array([0], pa.timestamp("s")), zone)
    except pa.ArrowException:
        raise ValueError(
            f"no time zone {zone!r}; set --timezone to a name such as Europe/Berlin"
        ) from None


def instants(wall: Any, zone: str, ambiguous: str = "earliest") -> Any:
    """A time that spring skips becomes the moment at which the clocks jump."""
    return pc.assume_timezone(wall, zone, ambiguous=ambiguous, nonexistent="latest")


def localize(
    clock: Clock, zone: str | None, series: Sequence[Any], others: Sequence[Any]
) -> tuple[Any, Any]:
    """Return the times in the zone, and which of them it skips (None if it cannot skip any).

    The columns `series` and `others` tell rows apart that have the same time.
    """
    if zone is None:
        if clock.marks is not None:
            reason = "whose mark needs a zone; set --timezone to a name such as Europe/Berlin"
            clock.refuse(pc.is_valid(clock.marks), reason)
        return clock.times, None
    if pa.types.is_integer(clock.times.type) and clock.times.null_count < len(clock.times):
        raise ValueError(
            f"column {clock.name!r} holds numbered steps, which have no --timezone; "
            "if they are times, describe them with --time-format"
        )
    if getattr(clock.times.type, "tz", None) is not None:
        return pc.cast(clock.times, pa.timestamp("ns", zone)), None

    wall, keys = pc.cast(clock.times, pa.timestamp("ns")), [*series, *others]
    # The end of an hour is on the same side of a clock change as the moment before it.
    nudge = pc.cast(pa.array(_nudged(clock, wall, zone, keys).astype(np.int64)), pa.duration("ns"))
    inside = pc.subtract(wall, nudge)
    summer, winter = instants(inside, zone), instants(inside, zone, "latest")
    twice = _mask(pc.not_equal(summer, winter))
    marked_summer, marked_winter = _read_marks(clock, zone, summer, winter, twice)
    rows = np.flatnonzero(twice & ~marked_winter)
    if len(rows):
        rows = rows[np.lexsort((rows * _direction(wall, series)[rows], ~marked_summer[rows]))]
    second = marked_winter | (_repeats([*keys, wall], rows) & ~marked_summer)
    times = pc.add(pc.if_else(second, winter, summer), nudge)
    skipped = _mask(pc.not_equal(pc.local_timestamp(summer), inside))
    if clock.ends:
        # Either 02:00 or 03:00 may name the end of the hour before the jump. If both are
        # there, the second is the hour that never was.
        at_jump = np.flatnonzero(_skips(wall, zone) != _skips(_just_before(wall), zone))
        at_jump = at_jump[np.argsort(wall.take(at_jump).to_numpy(), kind="stable")]
        skipped |= _repeats([*keys, times], at_jump)
    return times, skipped


def keep_usual_leads(times: Any, cutoffs: Any, zone: str) -> tuple[Any, Any]:
    """Move to winter time what would otherwise have a lead that no other row has.

    Where forecasts are issued every hour or more often, both runs of the repeated hour hold
    cutoffs, and some pairs of time and cutoff from the second occur only once in the file.
    """
    late_times, late_cutoffs = (
        instants(pc.local_timestamp(column), zone, "latest") for column in (times, cutoffs)
    )
    doubtful = _comes_twice(pc.local_timestamp(times), zone)
    doubtful |= _comes_twice(pc.local_timestamp(cutoffs), zone)
    usual = pc.min_max(pc.cast(pc.subtract(times, cutoffs), pa.int64()).filter(~doubtful)).as_py()
    gaps = np.diff(np.sort(pc.unique(cutoffs).drop_null().cast(pa.int64()).to_numpy()))
    if usual["min"] is None or not (gaps <= _HOUR).any():
        return times, cutoffs
    leads = pc.cast(pc.subtract(times, cutoffs), pa.int64())
    return (
        pc.if_else(_mask(pc.less(leads, usual["min"])), late_times, times),
        pc.if_else(_mask(pc.greater(leads, usual["max"])), late_cutoffs, cutoffs),
    )


def _nudged(clock: Clock, wall: Any, zone: str, keys: Sequence[Any]) -> Any:
    """Mark the times that are read on the clock of the hour that they end."""
    if not clock.ends:
        return np.zeros(len(wall), bool)
    before = _just_before(wall)
    # Where the clocks go back from 02:00, most files count 01:00, 02:00, 02:00. Those that count
    # 01:00, 01:00, 02:00 give what the clock showed once it had changed.
    turning = _comes_twice(wall, zone) & ~_comes_twice(before, zone)
    if _repeats([*keys, wall], np.flatnonzero(turning)).any():
        return np.zeros(len(wall), bool)
    return ~_skips(before, zone)


def _read_marks(clock: Clock, zone: str, summer: Any, winter: Any, twice: Any) -> tuple[Any, Any]:
    """Return which rows are marked as the first of a repeated time, and which as the second."""
    if clock.marks is None:
        return np.zeros_like(twice), np.zeros_like(twice)
    # An abbreviation alone names no zone: BST is also Bangladesh's, and CST China's.
    first, second = (_mask(pc.equal(pc.strftime(t, "%Z"), clock.marks)) for t in (summer, winter))
    repeated = _mask(pc.equal(clock.marks, REPEATED))
    clock.refuse(repeated & ~twice, f"an hour that {zone} does not repeat; check --timezone")
    clock.refuse(
        _mask(pc.is_valid(clock.marks)) & ~(first | second | repeated),
        f"but {zone} has another name for its time then; check --timezone",
    )
    return first & ~second, repeated | (second & ~first)


def _direction(wall: Any, series: Sequence[Any]) -> Any:
    """For each row, -1 if its series mostly runs from the newest time to the oldest, else 1."""
    codes = np.zeros(len(wall), np.int64)
    for column in series:
        distinct = pc.unique(column)
        combined = codes * len(distinct) + pc.index_in(column, distinct).to_numpy()
        codes = np.unique(combined, return_inverse=True)[1]
    order = np.argsort(codes, kind="stable")
    steps = np.sign(np.diff(wall.to_numpy().view(np.int64)[order])) * (np.diff(codes[order]) == 0)
    balance = np.bincount(codes[order][1:], steps, codes.max() + 1)
    return np.where(balance[codes] < 0, -1, 1)


def _repeats(keys: Sequence[Any], rows: Any) -> Any:
    """Mark those of the `rows` whose key has occurred earlier among them."""
    repeats = np.zeros(len(keys[0]), bool)
    if len(rows):
        names = [str(index) for index in range(len(keys))]
        table = pa.table([*(key.take(rows) for key in keys), np.arange(len(rows))], [*names, "at"])
        firsts = table.group_by(names).aggregate([("at", "min")])["at_min"].to_numpy()
        repeats[np.delete(rows, firsts)] = True
    return repeats


def _just_before(wall: Any) -> Any:
    return pc.subtract(wall, pa.scalar(1, pa.duration("ns")))


def _comes_twice(wall: Any, zone: str) -> Any:
    return _mask(pc.not_equal(instants(wall, zone), instants(wall, zone, "latest")))


def _skips(wall: Any, zone: str) -> Any:
    return _mask(pc.not_equal(pc.local_timestamp(instants(wall, zone)), wall))


def _mask(flags: Any) -> Any:
    return np.array(pc.fill_null(flags, False))
