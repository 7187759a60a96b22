"""Columns of times as integers, and back."""

from __future__ import annotations

import datetime
import re
from contextlib import suppress
from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy.typing import NDArray

from rescp.tables.frames import NO_TIME, Ints
from rescp.tables.labels import distinct, refuse_null
from rescp.tables.libraries import Column, frame_class
from rescp.tables.zones import DAY, SECOND

INTEGERS = "integers"
NAIVE = "times without a zone"
AWARE = "times with a zone"
UNKNOWN = "unknown"

ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_YEARS = np.array(["1678", "2262"], "datetime64[D]")  # about as far as nanoseconds reach
_NANOSECONDS_IN = {"us": 10**3, "ms": 10**6, "s": SECOND, "D": DAY}


class Times(NamedTuple):
    """A column's own integers, or nanoseconds since 1970. NO_TIME marks a null."""

    values: Ints
    kind: str
    zone: datetime.tzinfo | None = None


def read_times(column: Column, *, allow_null: bool = False) -> Times:
    if not len(column):
        return Times(np.zeros(0, np.int64), UNKNOWN)
    kind, zone = INTEGERS, None
    if column.kind == "times":
        stamps, zone = column.times()
        values, kind = _nanoseconds(column, stamps), NAIVE if zone is None else AWARE
    elif column.kind == "integers":
        values = _integers(column)
    elif column.kind in ("floats", "decimals"):
        values = _whole_numbers(column)
    elif (nulls := column.nulls()) is not None and nulls.all():
        values = np.full(len(column), NO_TIME)
    elif column.kind in ("dates", "text"):
        values, kind = _dates(column), NAIVE
    else:
        _refuse_type(column, column.item(0 if nulls is None else int(nulls.argmin())))
    if values.min() == NO_TIME:
        if not allow_null:
            refuse_null(column.name, int(values.argmin()))
        if values.max() == NO_TIME:
            kind, zone = UNKNOWN, None
    return Times(np.ascontiguousarray(values), kind, zone)


def as_times(values: Ints, time_kind: str, zone: datetime.tzinfo | None, backend: str) -> Any:
    """Return a column for `new_frame`, which is null where the values are NO_TIME."""
    library, values = frame_class(backend), np.asarray(values, np.int64)
    if time_kind == INTEGERS:
        return library.integer_column(values)
    stamps = values.view("datetime64[ns]")
    if not (
        values[values != NO_TIME] % _NANOSECONDS_IN["us"]
    ).any():  # what most readers of files expect
        stamps = stamps.astype("datetime64[us]")
    return library.time_column(
        stamps, zone or datetime.timezone.utc if time_kind == AWARE else None
    )


def _integers(column: Column) -> Ints:
    own = column.integers()
    if own.dtype == np.uint64 and (most := int(own.max())) > np.iinfo(np.int64).max:
        raise ValueError(f"column {column.name!r} holds {most}; number the steps below 2**63")
    values, nulls = own.astype(np.int64, copy=False), column.nulls()
    return values if nulls is None else np.where(nulls, NO_TIME, values)


def _whole_numbers(column: Column) -> Ints:
    """pandas turns integers into floats to hold a null."""
    numbers = column.floats()
    nulls = np.isnan(numbers)
    wrong = ~(nulls | ((numbers == np.floor(numbers)) & (np.abs(numbers) < 2.0**63)))
    if wrong.any():
        _refuse_type(column, column.item(int(wrong.argmax())))
    return np.where(nulls, float(NO_TIME), numbers).astype(np.int64)


def _dates(column: Column) -> Ints:
    """Read Python's dates, and the text that Dask turns them into, which has only one reading."""
    labels, _, codes = distinct(column)
    days = np.array([*(_date(column, label) for label in labels), None], "datetime64[D]")
    return _nanoseconds(column, days)[codes]


def _date(column: Column, label: Any) -> datetime.date:
    if type(label) is datetime.date:
        return label
    if isinstance(label, str) and ISO_DATE.fullmatch(label):
        with suppress(ValueError):
            return datetime.date.fromisoformat(label)
    _refuse_type(column, label)


def _nanoseconds(column: Column, stamps: NDArray[np.datetime64]) -> Ints:
    counts = stamps.view(np.int64)
    if stamps.dtype == "datetime64[ns]":
        return counts
    first, end = _YEARS.astype(stamps.dtype).view(np.int64)
    if counts.min() >= first and counts.max() < end:
        return counts * _NANOSECONDS_IN[np.datetime_data(stamps.dtype)[0]]
    outside = ((counts < first) & (counts != NO_TIME)) | (counts >= end)
    if outside.any():
        raise ValueError(
            f"column {column.name!r} holds {stamps[outside.argmax()]}, outside the years "
            "1678 to 2261; correct it, or number the steps with integers"
        )
    return stamps.astype("datetime64[ns]").view(np.int64)


def _refuse_type(column: Column, example: Any) -> NoReturn:
    raise ValueError(
        f"column {column.name!r} holds {column.type_name} such as {example!r}; "
        "convert it to timestamps, dates or integers"
    )
