"""Stage 2: says when each row's forecast was issued."""

from __future__ import annotations

import datetime
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from rescp._messages import Message, Option
from rescp.tables import zones
from rescp.tables.frames import NO_TIME, Codes, Floats, Ints, Mask
from rescp.tables.rows import Order, Rows, missing
from rescp.tables.table import Table
from rescp.tables.times import INTEGERS

_LAST_TIME = int(np.iinfo(np.int64).max)


def time_of_day(issued_at: str | datetime.time) -> int:
    """Return the nanoseconds since midnight."""
    clock = issued_at
    if isinstance(issued_at, str):
        hour, colon, rest = issued_at.strip().partition(":")
        with suppress(ValueError):
            clock = datetime.time.fromisoformat(hour.zfill(2) + colon + rest)
    if not isinstance(clock, datetime.time) or clock.tzinfo is not None:
        raise ValueError(
            Message(Option("issued_at"), f" takes a local time such as '18:00', got {issued_at!r}")
        )
    return ((clock.hour * 60 + clock.minute) * 60 + clock.second) * zones.SECOND


def cutoffs_on_the_day_before(table: Table, issued_at: int) -> Ints:
    if table.time_kind == INTEGERS:
        raise ValueError(
            Message(
                Option("issued_at"),
                f" needs timestamps, but column {table.keys.time!r} holds integers; convert it",
            )
        )
    local = table.time if table.zone is None else zones.to_local(table.zone, table.time)
    cutoff = local - local % zones.DAY + (issued_at - zones.DAY)
    return cutoff if table.zone is None else zones.cutoffs_to_utc(table.zone, cutoff)


def cutoffs_at_last_actual(time: Ints, series: Codes, history: Rows, series_count: int) -> Ints:
    """Return for each row its series' last actual before these rows, or the moment before them."""
    first = np.full(series_count, _LAST_TIME)
    np.minimum.at(first, series, time)
    known = ~np.isnan(history.y) & (history.time < first[history.series])
    last = np.full(series_count, NO_TIME)
    np.maximum.at(last, history.series[known], history.time[known])
    return np.where(last == NO_TIME, first - 1, last)[series]


def issue(
    table: Table,
    series: Codes,
    cutoff: Ints | None,
    forecast_cols: Sequence[str | None],
    covariates: list[Floats],
) -> tuple[Rows, Mask | None]:
    """Return a table's rows, and which of its forecasts came too late to be forecasts.

    `cutoff` is None for a table that counts its horizon in rows. A forecast column that is None, or
    absent, reads as missing.
    """
    forecasts = [
        table.numbers(name) if name is not None and table.has(name) else missing(len(table))
        for name in forecast_cols
    ]
    rows = Rows(series, table.time, table.time, table.y, forecasts, covariates, [], [])
    if cutoff is None:
        return rows, None
    rows.cutoff = cutoff
    undated, past = cutoff == NO_TIME, table.time <= cutoff
    if not (undated.any() or past.any()):
        return rows, None
    given = np.logical_or.reduce([~np.isnan(forecast) for forecast in rows.forecasts])
    if (undated := undated & given).any():
        raise ValueError(
            Message(
                f"the forecast for {table.describe(undated.argmax())} needs a cutoff; "
                "give it one, or for a table without cutoffs set ",
                Option("horizon"),
            )
        )
    rows.cutoff = np.where(past, NO_TIME, cutoff)
    rows.forecasts = [np.where(past, np.nan, forecast) for forecast in rows.forecasts]
    return rows, past & given


def refuse_repeats(order: Order, table: Table) -> None:
    if order.repeat < 0:
        return
    raise ValueError(
        Message(
            f"two rows have {table.describe(order.repeat)}; drop one, tell them apart with ",
            Option("id_col"),
            " or ",
            Option("cutoff_col"),
            ", or set ",
            Option("timezone"),
            " if daylight saving repeats an hour",
        )
    )
