"""Columns of text or numbers as times, with one order of day, month and year for all."""

from __future__ import annotations

import re
from argparse import Namespace
from datetime import date
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from rescp.cli import calendars, cells, numbered, spellings, steps
from rescp.cli.zones import Clock


def parse(columns: dict[str, Any], args: Namespace) -> dict[str, Clock]:
    readings = {name: _readings(name, column, args) for name, column in columns.items()}
    orders = [order for order in spellings.ORDERS if all(order in r for r in readings.values())]
    if not orders:
        raise ValueError("the time columns order day, month and year differently; make them alike")
    for reading in readings.values():
        first = reading[orders[0]]
        for other in (reading[order] for order in orders[1:]):
            if not first.times.equals(other.times):
                differ = pc.not_equal(first.times, other.times)
                parts = [{"d": "day", "m": "month", "y": "year"}[order[0]] for order in orders]
                raise ValueError(
                    f"{cells.first_where(first.name, first.cells, differ)}: is the "
                    f"{' or the '.join(parts)} first? Set --date-order to {' or '.join(orders)}"
                )
    return {name: reading[orders[0]] for name, reading in readings.items()}


def _readings(name: str, column: Any, args: Namespace) -> dict[str, Clock]:
    """Return the column's times under each order that fits all of them."""
    if pa.types.is_temporal(column.type) or column.null_count == len(column):
        times = column if pa.types.is_temporal(column.type) else _no_times(column)
        return dict.fromkeys(spellings.ORDERS, Clock(name, column, times))
    column = cells.present(column, args.missing) if cells.is_text(column) else column
    distinct = pc.unique(column).drop_null()
    places = pc.index_in(column, distinct)
    text = pc.utf8_normalize(calendars.as_text(name, distinct), "NFKC")
    spelling = args.time_format
    if spelling is None and numbered.are_whole(text) and steps.are_wanted(args):
        spelling = "steps"
    if spelling is None:
        text = numbered.punctuated(spellings.simplified(text))
    marks = None
    if spelling is None or "%Z" in spelling:
        text, marks = calendars.split_marks(text)
        spelling = spelling and re.sub(r" ?\(?%Z\)?", "", spelling)
    text, midnights = calendars.split_midnights(text)
    ends = pc.any(midnights).as_py() or calendars.any_repeated(marks)
    in_utc = marks is not None and cells.all_match(pc.fill_null(marks, ""), "^(UTC|GMT)$")
    marks = None if marks is None or in_utc else marks.take(places)

    found = _by_order(name, text, spelling, args.date_order)
    best = min(found.values(), key=lambda times: times.null_count)
    unread = pc.is_null(best).take(places)
    Clock(name, column, None).refuse(unread, _why_unread(text))
    clocks = {}
    for order, times in found.items():
        if times.null_count == 0:
            if pc.any(midnights).as_py():
                times = pc.if_else(midnights, pc.add(times, calendars.DAY), times)
            times = pc.cast(times, pa.timestamp("ns", "UTC")) if in_utc else times
            clocks[order] = Clock(name, column, times.take(places), marks, bool(ends))
    return clocks


def _no_times(column: Any) -> Any:
    return pa.chunked_array([pa.nulls(len(column), pa.int64())])


def _by_order(name: str, text: Any, spelling: str | None, order: str | None) -> dict[str, Any]:
    """Read the text under each order that may apply, with nulls where it does not fit."""
    if spelling is None or spelling in numbered.FORMATS:
        times = numbered.read(name, text, spelling)
    else:
        times = spellings.chosen(text, spelling)
    # ISO 8601 is read whatever the format, so the same options serve for our own output.
    if times is None or times.null_count == len(times):
        standard = spellings.iso(text)
        times = times if standard is None else standard
    if times is not None:
        return dict.fromkeys(spellings.ORDERS, times)
    if not pc.any(cells.matches(text, r"^\d\d?[/.-]")).as_py():
        return dict.fromkeys(spellings.ORDERS, spellings.usual(text, "dmy"))
    if order is not None:
        return {order: spellings.usual(text, order)}
    found = {order: spellings.usual(text, order) for order in spellings.ORDERS}
    rivals = [found[order] for order in ("dmy", "mdy") if found[order].null_count == 0]
    if rivals and not _year_may_be_first(text, found["ymd"], rivals):
        del found["ymd"]
    return found


def _year_may_be_first(text: Any, year_first: Any, rivals: list[Any]) -> bool:
    """13/03/24 has its year last by custom, unless the times then make less sense."""
    if year_first.null_count:
        return False
    if cells.most_match(text, r"^\d\d-\d\d-\d\d\b"):  # with dashes, neither is the custom
        return True

    def span(times: Any) -> Any:
        return pc.max(times).value - pc.min(times).value

    def far_ahead(times: Any) -> bool:
        return bool(pc.min(pc.year(times)).as_py() > date.today().year + 1)

    return all(span(year_first) < span(times) or far_ahead(times) for times in rivals)


def _why_unread(text: Any) -> str:
    if cells.most_match(text, r"^\d{5}([.,]\d+)?$") and not cells.most_match(text, r"^\d+$"):
        return "a spreadsheet's day number; set --time-format to spreadsheet"
    return (
        "which is not a time like the others; describe the times with --time-format, or if that "
        "row holds totals, units or notes, remove it or set --skip-footer"
    )
