"""What files add to the library's reading of a wall clock: zone marks, and hours ending."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import tzinfo
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rescp.cli import cells
from rescp.tables import wall_clock, zones
from rescp.tables.frames import NO_TIME, Codes, Ints, Mask
from rescp.tables.libraries import open_frame
from rescp.tables.times import AWARE, INTEGERS, NAIVE, Times, as_times, read_times

REPEATED = "DST"  # the mark on the second of two hours that have the same name


@dataclass(frozen=True)
class Clock:
    """A column of times, with what the file says beyond the reading of the clock."""

    name: str
    cells: Any  # as in the file, for messages
    times: Any  # integers, or timestamps with or without a zone
    marks: Any = None  # for each row null, REPEATED, or the zone's abbreviation such as CEST
    ends: bool = False  # a time names the end of its hour

    def refuse(self, rows: Any, reason: str) -> None:
        if cell := cells.first_where(self.name, self.cells, rows):
            raise ValueError(f"{cell}, {reason}")

    def refuse_marks(self) -> None:
        if self.marks is not None:
            reason = "whose mark needs a zone; set --timezone to a name such as Europe/Berlin"
            self.refuse(pc.is_valid(self.marks), reason)

    def read(self) -> Times:
        column = open_frame(pa.table({self.name: self.times})).column(self.name)
        return read_times(column, allow_null=True)


def check(zone: str) -> None:
    """Arrow writes the times, so it must know the zone too."""
    try:
        pc.local_timestamp(pa.array([0], pa.timestamp("s", zone)))
    except pa.ArrowException:
        raise ValueError(
            f"no time zone {zone!r}; set --timezone to a name such as Europe/Berlin"
        ) from None


def instants(clock: Clock, name: str) -> Any:
    """For times that are never the second of two, such as the starts of days."""
    zone = zones.find_zone(name)
    return _column(zones.to_utc(zone, clock.read().values), zone)


def localize(time: Clock, cutoff: Clock | None, name: str, series: Codes) -> tuple[list[Any], Mask]:
    """Return the times and any cutoffs in the zone, and the rows whose time it skips."""
    zone = zones.find_zone(name)
    clocks = [time] if cutoff is None else [time, cutoff]
    written = [clock.read() for clock in clocks]
    keys = [series, *(times.values for times in written)]
    readings = [_Reading(*pair, zone, keys) for pair in zip(clocks, written, strict=True)]

    def by_the_library() -> tuple[Ints, Ints | None]:
        issued = None if cutoff is None else readings[1].times
        return wall_clock.instants(zone, readings[0].times, issued, series)

    # What the marks settle is then known when the library places the other column.
    for place, reading in enumerate(readings):
        if reading.clock.marks is not None and reading.times.kind == NAIVE:
            known = [series, *(one.times.values for one in readings)]
            reading.follow_marks(by_the_library()[place], known)
    found = [r.finish(times) for r, times in zip(readings, by_the_library(), strict=False)]
    skipped = readings[0].skipped
    if time.ends and written[0].kind == NAIVE:
        # Either 02:00 or 03:00 may name the end of the hour before the jump. If both are
        # there, the second is the hour that never was.
        wall = written[0].values
        at, before = _skips(zone, wall), _skips(zone, wall - 1)
        skipped |= _has_twin([series, *keys[2:], found[0]], before & ~at, at & ~before)
    return [_column(times, zone) for times in found], skipped


class _Reading:
    """A column as the library takes it, which knows neither marks nor hours ending."""

    def __init__(self, clock: Clock, times: Times, zone: tzinfo, keys: Sequence[Any]) -> None:
        if times.kind == INTEGERS:
            raise ValueError(
                f"column {clock.name!r} holds numbered steps, which have no --timezone; "
                "if they are times, describe them with --time-format"
            )
        self.clock, self.times, self._zone = clock, times, zone
        self._nudge = np.zeros(len(times.values), bool)
        self.skipped = np.zeros(len(times.values), bool)
        if times.kind == NAIVE:
            if clock.ends:
                self._nudge = _read_before_the_end(zone, times.values, keys)
            self.times = Times(times.values - self._nudge, NAIVE)
            self.skipped = _skips(zone, self.times.values)

    def follow_marks(self, unmarked: Any, keys: Sequence[Any]) -> None:
        """Overrule the `unmarked` instants in each marked row, and in its twin that has no mark."""
        clock, zone, wall = self.clock, self._zone, self.times.values
        summer, winter = zones.to_utc(zone, wall), zones.to_utc(zone, wall, second=True)
        twice = _comes_twice(zone, wall)
        winter = np.where(twice, winter, summer)
        # An abbreviation alone names no zone: BST is also Bangladesh's, and CST China's.
        first, second = (
            _mask(pc.equal(pc.strftime(_column(times, zone), "%Z"), clock.marks))
            for times in (summer, winter)
        )
        repeated, name = _mask(pc.equal(clock.marks, REPEATED)), zones.zone_name(zone)
        clock.refuse(repeated & ~twice, f"an hour that {name} does not repeat; check --timezone")
        clock.refuse(
            _mask(pc.is_valid(clock.marks)) & ~(first | second | repeated),
            f"but {name} has another name for its time then; check --timezone",
        )
        first, second = first & ~second, repeated | (second & ~first)
        doubtful = twice & ~first & ~second
        early, late = (_has_twin(keys, doubtful, marked) for marked in (second, first))
        chosen = np.select([first | early, second | late], [summer, winter], unmarked)
        self.times = Times(chosen, AWARE, zone)

    def finish(self, found: Any) -> Ints:
        """A time that spring skips becomes the moment at which the clocks jump."""
        times: Ints = found + self._nudge
        times[self.skipped] = zones.last_change(self._zone, times[self.skipped])
        return times


def _read_before_the_end(zone: tzinfo, wall: Ints, keys: Sequence[Any]) -> Mask:
    """Mark the ends of hours that are on the same side of a change as the moment before them."""
    known = wall != NO_TIME
    before = wall - known
    # Where the clocks go back from 02:00, most files count 01:00, 02:00, 02:00. Those that count
    # 01:00, 01:00, 02:00 give what the clock showed once it had changed.
    turning = _key_numbers(keys, _comes_twice(zone, wall) & ~_comes_twice(zone, before))
    if len(np.unique(turning)) < len(turning):
        return np.zeros(len(wall), bool)
    nudged: Mask = known & ~_skips(zone, before)
    return nudged


def _has_twin(keys: Sequence[Any], rows: Mask, others: Mask) -> Mask:
    """Mark those of the `rows` that have the keys of one of the `others`."""
    either, found = rows | others, np.zeros(len(rows), bool)
    numbers = _key_numbers(keys, either)
    found[rows] = np.isin(numbers[rows[either]], numbers[others[either]])
    return found


def _key_numbers(keys: Sequence[Any], rows: Mask) -> Any:
    table = np.column_stack([key[rows] for key in keys])
    return np.unique(table, axis=0, return_inverse=True)[1].ravel()


def _comes_twice(zone: tzinfo, wall: Ints) -> Mask:
    twice = np.zeros(len(wall), bool)
    twice[zones.repeated_rows(zone, wall)] = True
    return twice


def _skips(zone: tzinfo, wall: Ints) -> Mask:
    skipped: Mask = zones.to_local(zone, zones.to_utc(zone, wall)) != wall
    return skipped


def _column(times: Ints, zone: tzinfo) -> Any:
    return as_times(times, AWARE, zone, "pyarrow")


def _mask(flags: Any) -> Any:
    return np.array(pc.fill_null(flags, False))
