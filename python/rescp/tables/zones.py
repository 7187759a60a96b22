"""Time zones as tables of offsets, so that no row needs a conversion of its own."""

from __future__ import annotations

import re
import zoneinfo
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone, tzinfo
from functools import lru_cache

import numpy as np

from rescp._messages import Message, Option
from rescp.tables.frames import NO_TIME, Ints

SECOND = 10**9
HOUR = 3600 * SECOND
DAY = 24 * HOUR

_EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
_ONE_SECOND = timedelta(seconds=1)
_LAST_INSTANT = int(np.iinfo(np.int64).max)
_YEAR_SECONDS = 366 * 86_400  # a unit of the cache, which need not follow the calendar
_PROBE_SECONDS = 3 * 86_400  # no zone has left an offset and come back to it sooner
_CACHED_YEARS = 4096
_OFFSET = re.compile(r"(?:UTC)?([+-])([01]\d|2[0-3])(?::?([0-5]\d))?(?::([0-5]\d))?")


def find_zone(zone: str | tzinfo) -> tzinfo:
    """Return the zone of a name such as "Europe/Berlin", "UTC" or "+05:30", or a tzinfo itself."""
    if isinstance(zone, tzinfo):
        return zone
    if isinstance(zone, str):
        if zone.upper() == "UTC":
            return timezone.utc
        if match := _OFFSET.fullmatch(zone):
            hours, minutes, seconds = (int(part or 0) for part in match.groups()[1:])
            offset = timedelta(hours=hours, minutes=minutes, seconds=seconds)
            return timezone(-offset if match[1] == "-" else offset)
        with suppress(zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
            return zoneinfo.ZoneInfo(zone.removeprefix("dateutil/"))
    remedy = "give a name such as 'Europe/Berlin' or 'UTC', or an offset such as '+05:30'"
    if not zoneinfo.available_timezones():
        remedy = "this system has no list of zones, so install the package tzdata"
    raise ValueError(Message(Option("timezone"), f" {zone!r} is not a time zone; {remedy}"))


def zone_name(zone: tzinfo) -> str:
    """Return a name that is the same in every library, and which `find_zone` reads if it can."""
    # zoneinfo, pytz and dateutil each keep it in a place of their own.
    for attribute in ("key", "zone", "_filename"):
        if isinstance(name := getattr(zone, attribute, None), str):
            name = name.replace("\\", "/").rpartition("zoneinfo/")[2]
            return "UTC" if name == "Etc/UTC" else name
    offset = zone.utcoffset(None)
    if offset is None:
        return repr(zone)
    return timezone(offset).tzname(None).removeprefix("UTC") or "UTC"


def portable_name(zone: tzinfo) -> str:
    """Return the name for a library that knows zones by name only: UTC for one that has none."""
    try:
        find_zone(name := zone_name(zone))
    except ValueError:
        return "UTC"
    return name


def offsets(zone: tzinfo, first: int, last: int) -> tuple[Ints, Ints]:
    """Return when each of the zone's offsets from UTC starts, and the offsets, in nanoseconds.

    They hold for the instants from `first` to `last`. The first start is the lowest integer.
    """
    if (fixed := zone.utcoffset(None)) is not None:
        return np.array([NO_TIME], np.int64), np.array([fixed // _ONE_SECOND * SECOND], np.int64)
    first_year, last_year = (int(time) // SECOND // _YEAR_SECONDS for time in (first, last))
    starts, found = [NO_TIME], [_offset_at(zone, first_year * _YEAR_SECONDS) * SECOND]
    key = _ZoneKey(id(zone), zone)
    for year in range(first_year, last_year + 1):
        for second, offset in _changes(key, year):
            if second * SECOND <= NO_TIME:
                found[0] = offset * SECOND
            elif second * SECOND <= _LAST_INSTANT:
                starts.append(second * SECOND)
                found.append(offset * SECOND)
    return np.array(starts, np.int64), np.array(found, np.int64)


def to_local(zone: tzinfo, times: Ints) -> Ints:
    """Return what the wall clock showed. NO_TIME stays."""
    starts, shifts = _offsets_around(zone, times)
    return _shifted(times, starts, shifts)


def to_utc(zone: tzinfo, local_times: Ints, *, second: bool = False) -> Ints:
    """Return the instants of wall-clock times. NO_TIME stays.

    A time that the clock shows twice is the first, unless `second`. One that it skips moves
    forward by the length of the gap.
    """
    starts, shifts = _offsets_around(zone, local_times)
    starts[1:] += shifts[1:] if second else np.maximum(shifts[:-1], shifts[1:])
    return _shifted(local_times, starts, -shifts)


def cutoffs_to_utc(zone: tzinfo, local_times: Ints) -> Ints:
    """As `to_utc`, but a skipped time is the moment of the jump: a later one could leak."""
    instants = to_utc(zone, local_times)
    skipped = to_local(zone, instants) != local_times
    instants[skipped] = last_change(zone, instants[skipped])
    return instants


def last_change(zone: tzinfo, times: Ints) -> Ints:
    """Return when the offset changed, for instants within a day after a change."""
    starts, _ = _offsets_around(zone, times)
    return starts[np.searchsorted(starts, times, "right") - 1]


def repeated_rows(zone: tzinfo, local_times: Ints) -> Ints:
    """Return the places of the times that the clock shows twice."""
    starts, shifts = _offsets_around(zone, local_times)
    back = np.flatnonzero(shifts[1:] < shifts[:-1])
    if not len(back):
        return np.zeros(0, np.int64)
    edges = np.column_stack([shifts[back + 1], shifts[back]]) + starts[back + 1, None]
    return np.flatnonzero(np.searchsorted(edges.ravel(), local_times, "right") & 1)


def _offsets_around(zone: tzinfo, times: Ints) -> tuple[Ints, Ints]:
    last = int(times.max(initial=NO_TIME))
    if last == NO_TIME:
        return offsets(zone, 0, 0)
    if (first := int(times.min())) == NO_TIME:
        first = int(times.min(where=times != NO_TIME, initial=last))
    return offsets(zone, first - DAY, last + DAY)  # no offset is as long as a day


def _shifted(times: Ints, starts: Ints, shifts: Ints) -> Ints:
    # An entry of its own keeps NO_TIME where it is.
    places = np.searchsorted(np.append(NO_TIME + 1, starts[1:]), times, "right")
    result: Ints = np.append(0, shifts)[places]
    result += times
    return result


@dataclass(frozen=True)
class _ZoneKey:
    """dateutil's zones cannot be hashed. Holding the zone keeps its id from being used again."""

    identity: int
    zone: tzinfo = field(compare=False)


@lru_cache(_CACHED_YEARS)
def _changes(key: _ZoneKey, year: int) -> tuple[tuple[int, int], ...]:
    """Return the second of each change of offset in a year, and the new offset in seconds."""
    zone, changes = key.zone, []
    known, end = year * _YEAR_SECONDS, (year + 1) * _YEAR_SECONDS
    offset = _offset_at(zone, known)
    while known < end:
        probe = min(known + _PROBE_SECONDS, end)
        if _offset_at(zone, probe) != offset:
            while probe - known > 1:
                middle = (known + probe) // 2
                same = _offset_at(zone, middle) == offset
                known, probe = (middle, probe) if same else (known, middle)
            offset = _offset_at(zone, probe)
            changes.append((probe, offset))
        known = probe
    return tuple(changes)


def _offset_at(zone: tzinfo, second: int) -> int:
    instant = _EPOCH + timedelta(seconds=second)
    return (instant.astimezone(zone).replace(tzinfo=timezone.utc) - instant) // _ONE_SECOND
