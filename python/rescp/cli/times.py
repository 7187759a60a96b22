"""Times, as files spell them."""

from __future__ import annotations

from argparse import Namespace
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rescp.cli import cells, delimited

_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p", " %I %p")
_NAMED = [
    f"{weekday}{date}".replace("%b", month)
    for weekday in ("", "%a ", "%A ")
    for date in ("%d %b %Y", "%b %d %Y", "%d-%b-%Y")
    for month in ("%b", "%B")
]
# No country writes the month first with dots.
_DATES = {
    "": ["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%Y-%m", "%b %Y", "%B %Y", *_NAMED],
    "dmy": ["%d/%m/%Y", "%d-%m-%Y"],
    "mdy": ["%m/%d/%Y", "%m-%d-%Y"],
}
_OFFSET = r"\d:\d\d(\.\d+)? ?(Z|UTC|[+-]\d\d(:?\d\d)?)$"


def parse(columns: dict[str, Any], args: Namespace) -> dict[str, Any]:
    """Parse the columns that hold text. They share one order of day and month."""
    readings = {
        name: _readings(name, column, args)
        for name, column in columns.items()
        if cells.is_text(column)
    }
    orders = [order for order in ("dmy", "mdy") if all(order in r for r in readings.values())]
    if not orders:
        raise ValueError(
            "one time column has the day first and the other the month; make them alike"
        )
    for name, reading in readings.items():
        if not reading[orders[0]].equals(reading[orders[-1]]):
            differ = pc.not_equal(reading["dmy"], reading["mdy"])
            raise ValueError(
                f"{cells.first_where(name, columns[name], differ)}: is the day or the month first? "
                "Set --date-order to dmy or mdy"
            )
    return {name: reading[orders[0]] for name, reading in readings.items()}


def _readings(name: str, column: Any, args: Namespace) -> dict[str, Any]:
    """Return the column's times under each order of day and month that fits all of them."""
    column = cells.present(column)
    distinct = pc.unique(column).drop_null()
    places = pc.index_in(column, distinct)
    # A span such as "01.01.2024 00:00 - 01.01.2024 00:15" counts as its start.
    text = pc.utf8_normalize(distinct, "NFKC")
    text = pc.replace_substring_regex(text, " [-\u2013] .*", "") if not args.time_format else text
    orders = [args.date_order] if args.date_order else ["dmy", "mdy"]
    if not args.time_format and (standard := _standard(text)) is not None:
        return dict.fromkeys(orders, standard.take(places))
    readings = {order: _spelled(text, order, args.time_format).take(places) for order in orders}
    best = min(readings.values(), key=lambda reading: reading.null_count)
    if cell := cells.first_where(name, column, pc.and_(pc.is_null(best), pc.is_valid(column))):
        if pc.all(cells.matches(text, r"^\d{5}([.,]\d+)?$")).as_py():
            raise ValueError(f"{cell}, a spreadsheet's day number; format that column as dates")
        raise ValueError(
            f"{cell}, which is not a time like the others; remove that row if it holds totals, "
            "units or notes, or describe the times with --time-format"
        )
    return {order: r for order, r in readings.items() if r.null_count == best.null_count}


def _standard(text: Any) -> Any:
    """Read integers or ISO 8601, with or without an offset; None if the text is neither."""
    for kind in (pa.int64(), pa.timestamp("ns"), pa.timestamp("ns", "UTC")):
        try:
            return pc.cast(text, kind)
        except pa.ArrowInvalid:
            continue
    if pc.all(cells.matches(text, r"^-?\d+(\.0*)?$")).as_py():
        return pc.cast(pc.replace_substring_regex(text, r"\.0*$", ""), pa.int64())
    return None


def _spelled(text: Any, order: str, chosen: str | None) -> Any:
    """Read times in any of the usual spellings, or the chosen one; null where none fits."""
    if chosen:
        formats, zoned = [chosen], "%z" in chosen or "%Z" in chosen
    else:
        zoned = pc.mean(cells.matches(text, _OFFSET)).as_py() > 0.5
        text = pc.replace_substring_regex(text, r"(\d)T(\d)", r"\1 \2")
        text = pc.replace_substring_regex(
            pc.replace_substring_regex(text, ", ?", " "), " ?(Z|UTC)$", "+00"
        )
        dates = _DATES[""] + _DATES[order]
        # %Y would take the year 24 literally, so two digits go first.
        short = [date.replace("%Y", "%y") for date in dates if "%d" in date and date[:2] != "%Y"]
        formats = [date + clock + "%z" * zoned for date in short + dates for clock in _CLOCKS]
    with delimited.connect() as database:
        database.register("times", pa.table({"text": text}))
        try:
            query = "SELECT epoch_us(try_strptime(text, $formats)) FROM times"
            micros = database.sql(query, params={"formats": formats}).to_arrow_table().column(0)
        except duckdb.Error as error:
            raise ValueError(f"--time-format {chosen!r} is not valid: {error}") from None
    plausible = pc.less(pc.abs(micros), np.iinfo(np.int64).max // 1000)
    nanos = pc.multiply(pc.if_else(plausible, micros, None), 1000)
    return pc.cast(nanos, pa.timestamp("ns", "UTC" if zoned else None))


def localize(table: Any, zone: str, series: str, time: str, cutoff: str, target: str) -> Any:
    """Put the times in a zone. Of a repeated local time, the first in the file is summer time."""
    try:
        pc.assume_timezone(pa.array([0], pa.timestamp("s")), zone, nonexistent="latest")
    except pa.ArrowException:
        raise ValueError(
            f"no time zone {zone!r}; set --timezone to a name such as Europe/Berlin"
        ) from None
    keys = [name for name in (series, time, cutoff) if name in table.column_names]
    for name in (name for name in (time, cutoff) if name in keys):
        column = table[name]
        if pa.types.is_integer(column.type) and column.null_count < len(column):
            raise ValueError(f"column {name!r} holds integers, which have no --timezone")
        if getattr(column.type, "tz", None) is None:
            local = pc.cast(column, pa.timestamp("ns"))
            summer, winter = (
                pc.assume_timezone(local, zone, ambiguous=choice, nonexistent="latest")
                for choice in ("earliest", "latest")
            )
            column = pc.if_else(
                _repeats(table.select(keys), pc.not_equal(summer, winter)), winter, summer
            )
            skipped = pc.fill_null(pc.not_equal(pc.local_timestamp(column), local), False)
            # Some operators keep empty rows for the hour that spring skips.
            if cell := cells.first_where(
                name, pc.cast(local, pa.string()), pc.and_(skipped, pc.is_valid(table[target]))
            ):
                raise ValueError(f"{cell}, an hour that {zone} skips; check --timezone")
            table, column = table.filter(pc.invert(skipped)), column.filter(pc.invert(skipped))
        column = pc.cast(column, pa.timestamp("ns", zone))
        table = table.set_column(table.column_names.index(name), name, column)
    return table


def _repeats(keys: Any, ambiguous: Any) -> Any:
    """Mark the ambiguous rows whose key has occurred before."""
    rows = np.flatnonzero(pc.fill_null(ambiguous, False).to_numpy())
    numbered = keys.take(rows).rename_columns(list("abc"[: keys.num_columns]))
    groups = numbered.append_column("row", pa.array(rows)).group_by(numbered.column_names)
    repeats = np.zeros(len(keys), bool)
    repeats[np.setdiff1d(rows, groups.aggregate([("row", "min")])["row_min"].to_numpy())] = True
    return pa.array(repeats)
