"""How grid operators name times: hours by their end, numbered periods, marks for clock changes."""

from __future__ import annotations

import re
from argparse import Namespace
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rescp.cli import cells, layout, zones
from rescp.cli.zones import REPEATED, Clock

DAY = pa.scalar(86_400, pa.duration("s"))
_PERIOD_MINUTES = (60, 30, 15, 10, 5)
_MARK = r"(?P<clock>\d:\d\d(?:\.\d+)?(?: ?[AP]M)?) ?\(?(?P<mark>[A-Z]{3,5}|[X*])\)?(?P<rest> |$)"
_SAME_MARKS = {"X": REPEATED, "*": REPEATED, "MEZ": "CET", "MESZ": "CEST"}
_MIDNIGHT = r"([ T])24(:00(:00(\.0+)?)?($|[^:\d]))"
_NUMBER = r"^(?:HE ?)?(?P<number>\d{1,4})(?:\.0*)? ?(?P<mark>DST|[X*]|)$"


def as_text(name: str, column: Any) -> Any:
    if pa.types.is_floating(column.type) and pc.all(pc.equal(pc.floor(column), column)).as_py():
        column = pc.cast(column, pa.int64())  # or a Unix time would get an exponent
    try:
        return pc.cast(column, pa.string())
    except pa.ArrowException:
        raise ValueError(f"column {name!r} holds {column.type}, which is not a time") from None


def names_hour_ending(name: str) -> bool:
    return re.search(r"(hour|hr|interval|time)end|^he$", layout.fold(name)) is not None


def split_marks(text: Any) -> tuple[Any, Any]:
    """Take marks such as `(CEST)` and `DST` off the times; the marks are None if none has one."""
    found = pc.extract_regex(text, _MARK)
    if found.null_count == len(found):
        return text, None
    marks = [_SAME_MARKS.get(mark, mark) for mark in pc.struct_field(found, "mark").to_pylist()]
    return pc.replace_substring_regex(text, _MARK, r"\1\3"), pa.array(marks, pa.string())


def any_repeated(marks: Any) -> bool:
    return marks is not None and bool(pc.any(pc.equal(marks, REPEATED)).as_py())


def split_midnights(text: Any) -> tuple[Any, Any]:
    """Rewrite 24:00 as 00:00, and return which times therefore lack a day."""
    return pc.replace_substring_regex(text, _MIDNIGHT, r"\100\2"), cells.matches(text, _MIDNIGHT)


class Parts:
    """A time in several columns: a date, a clock or a number, and perhaps a flag for the repeat."""

    def __init__(self, columns: dict[str, Any], args: Namespace) -> None:
        self._args = args
        text = {name: as_text(name, column) for name, column in columns.items()}
        self._repeated = None
        if len(text) > 2 and cells.all_match([*text.values()][-1], "(?i)^(y|n|true|false|)$"):
            self._repeated = pc.fill_null(cells.matches(text.popitem()[1], "(?i)^[yt]"), False)
        self._last, last = [*text.items()][-1]
        self._ends = args.hour_ending or names_hour_ending(self._last)
        said = self._ends or args.period_minutes or "period" in self._last.casefold()
        counts = cells.most_match(last, _NUMBER) and (said or not args.time_format)
        self._numbers = text.pop(self._last) if counts else None
        first, *rest = text.values()
        # A date that was stored as a time has a midnight of its own.
        first = pc.replace_substring_regex(first, r"[ T]0?0:00(:00(\.0+)?)?Z?$", "")
        rest = [pc.replace_substring_regex(c, r"^(\d\d?:\d\d)-\d\d?:\d\d$", r"\1") for c in rest]
        self.name = " + ".join(text)
        self.text = pc.binary_join_element_wise(first, *rest, " ")

    def complete(self, clock: Clock) -> Clock:
        """Add to the times that were read from `text` what the other columns say."""
        clock = replace(clock, ends=clock.ends or self._ends)
        if self._numbers is not None:
            clock = self._add_numbers(clock)
        if self._repeated is not None and pc.any(self._repeated).as_py():
            others = pa.scalar(None, pa.string()) if clock.marks is None else clock.marks
            clock = replace(clock, marks=pc.if_else(self._repeated, REPEATED, others))
        return clock

    def _add_numbers(self, days: Clock) -> Clock:
        if not pa.types.is_timestamp(days.times.type) or days.times.type.tz is not None:
            raise ValueError(
                f"column {days.name!r} holds no plain dates; name the date first with --time-col, "
                "or describe all the parts with --time-format"
            )
        dates = pc.cast(days.times, pa.timestamp("ns"))
        days.refuse(pc.not_equal(pc.floor_temporal(dates, unit="day"), dates), "not just a date")
        days.refuse(pc.is_null(dates), "where a date should be")
        clock = Clock(self._last, self._numbers, dates)
        found = pc.extract_regex(self._numbers, _NUMBER)
        clock.refuse(pc.is_null(found), "which is not the number of an hour or a period")
        numbers = pc.cast(pc.struct_field(found, "number"), pa.int64()).to_numpy()
        marked = pc.not_equal(pc.struct_field(found, "mark"), "")
        any_marked = pc.any(marked).as_py()
        minutes = self._args.period_minutes
        if minutes or not (self._ends or any_marked or self._repeated is not None):
            clock.refuse(marked, "but periods are numbered without repeats; set --hour-ending")
            return replace(
                clock, times=_period_starts(clock, numbers, minutes, self._args.timezone)
            )
        clock.refuse(
            (numbers < 1) | (numbers > 24),
            "but hours end at 1 to 24; if they are counted through the day, "
            "set --period-minutes to 60",
        )
        times = pc.add(dates, pa.array(numbers * np.timedelta64(3600, "s")))
        marks = pc.if_else(marked, REPEATED, pa.scalar(None, pa.string())) if any_marked else None
        return replace(clock, times=times, marks=marks, ends=True)


def _period_starts(days: Clock, numbers: Any, minutes: int | None, zone: str | None) -> Any:
    """Periods count the time since local midnight, so a day has 46, 48 or 50 half hours."""
    starts, ends = days.times, pc.add(days.times, DAY)
    if zone is not None:
        starts, ends = zones.instants(starts, zone), zones.instants(ends, zone)
    lengths = pc.subtract(ends, starts).to_numpy() // np.timedelta64(1, "m")
    counts = numbers + (numbers.min() == 0)
    dates, day = np.unique(days.times.to_numpy(), return_inverse=True)
    highest = np.zeros(len(dates), np.int64)
    np.maximum.at(highest, day, counts)
    # The newest day may be unfinished, so only the others show how many periods make a day.
    closing = (counts == highest[day]) & (day < len(dates) - 1)
    if minutes is None:
        minutes = _usual_minutes(days.name, counts, closing, lengths, zone)
    advice = "check --timezone and --period-minutes, or set --hour-ending"
    if zone is None:
        advice = "set --timezone if the clocks change on that day, and otherwise to UTC"
        days.refuse(closing & (counts * minutes == 23 * 60), f"an hour short of a day; {advice}")
    days.refuse(counts * minutes > lengths, f"more {minutes}-minute periods than its day; {advice}")
    return pc.add(starts, pa.array((counts - 1) * np.timedelta64(60 * minutes, "s")))


def _usual_minutes(name: str, counts: Any, closing: Any, lengths: Any, zone: str | None) -> int:
    for minutes in _PERIOD_MINUTES:
        slack = 60 if zone is None else 0  # a clock change then gets its own message
        whole_days = closing & (abs(counts * minutes - lengths) <= slack)
        if whole_days.any() and counts.max() * minutes <= 25 * 60:
            return minutes
    raise ValueError(
        f"column {name!r} counts up to {counts.max()}, and no whole day shows how long a period "
        "is; set --period-minutes, or --time-format if the numbers are times"
    )
