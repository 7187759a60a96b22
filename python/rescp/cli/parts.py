"""A time in several columns: a date with a clock, an hour ending or a numbered period."""

from __future__ import annotations

from argparse import Namespace
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rescp.cli import cells, zones
from rescp.cli.calendars import DAY, as_text, names_hour_ending
from rescp.cli.zones import REPEATED, Clock

_PERIOD_MINUTES = (60, 30, 15, 10, 5)
_NUMBER = r"^(?:HE ?)?(?P<number>\d{1,4})(?:\.0*)? ?(?P<mark>DST|[X*]|)$"


class Parts:
    """Joins the columns in two steps, so that the date is read along with the cutoffs."""

    def __init__(self, columns: dict[str, Any], args: Namespace) -> None:
        self._args = args
        text = {name: as_text(name, column) for name, column in columns.items()}
        self._repeated = None
        if len(text) > 2 and cells.all_match([*text.values()][-1], "(?i)^(y|n|true|false|)$"):
            self._repeated = pc.fill_null(cells.matches(text.popitem()[1], "(?i)^[yt]"), False)
        self._intervals = None
        if len(text) == 3 and not args.time_format:  # the third counts within the hour
            name, column = text.popitem()
            self._intervals = Clock(name, column, None)
        self._last, last = [*text.items()][-1]
        self._ends = args.hour_ending or names_hour_ending(self._last)
        said = self._ends or args.period_minutes or "period" in self._last.casefold()
        counts = cells.most_match(last, _NUMBER) and (said or not args.time_format)
        self._numbers = text.pop(self._last) if counts else None
        if self._intervals is not None and not counts:
            text[self._intervals.name], self._intervals = self._intervals.cells, None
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
        numbers, marked = _read_numbers(clock)
        any_marked = pc.any(marked).as_py()
        minutes = self._args.period_minutes
        ends = self._ends or any_marked or self._repeated is not None
        if self._intervals is None and (minutes or not ends):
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
        if self._intervals is not None:
            times = pc.subtract(times, _rest_of_hour(self._intervals, minutes))
        marks = pc.if_else(marked, REPEATED, pa.scalar(None, pa.string())) if any_marked else None
        return replace(clock, times=times, marks=marks, ends=True)


def _read_numbers(column: Clock) -> tuple[Any, Any]:
    """Return the numbers of hours or periods, and which of them are marked as repeated."""
    found = pc.extract_regex(column.cells, _NUMBER)
    column.refuse(pc.is_null(found), "which is not the number of an hour or a period")
    numbers = pc.cast(pc.struct_field(found, "number"), pa.int64()).to_numpy()
    return numbers, pc.not_equal(pc.struct_field(found, "mark"), "")


def _rest_of_hour(intervals: Clock, minutes: int | None) -> Any:
    """How long before the end of its hour each interval ends."""
    numbers, _ = _read_numbers(intervals)
    # A second first interval shows that an hour was complete.
    if minutes is None and numbers.max() in (4, 6, 12) and (numbers == 1).sum() > 1:
        minutes = 60 // numbers.max()
    if minutes is None:
        raise ValueError(
            f"how long are the intervals that column {intervals.name!r} counts? "
            "Set --period-minutes, or describe all the parts with --time-format"
        )
    intervals.refuse(
        (numbers < 1) | (numbers * minutes > 60),
        f"which is no {minutes}-minute interval of an hour, counted from 1; check --period-minutes",
    )
    return pa.array((60 - numbers * minutes) * np.timedelta64(60, "s"))


def _period_starts(days: Clock, numbers: Any, minutes: int | None, zone: str | None) -> Any:
    """Periods count the time since local midnight, so a day has 46, 48 or 50 half hours."""
    starts, ends = days.times, pc.add(days.times, DAY)
    if zone is not None:
        starts, ends = (zones.instants(replace(days, times=t), zone) for t in (starts, ends))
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
