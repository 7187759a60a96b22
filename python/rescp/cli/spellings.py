"""The usual ways to spell a time, read through DuckDB."""

from __future__ import annotations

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
_YEAR_FIRST = ["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y-%b-%d"]
_PERIODS = ["%Y-%m", "%Y/%m", "%m/%Y", "%b %Y", "%B %Y", "%b-%Y", "%Y %b", "%G-W%V-%u"]
# No country writes the month first with dots.
_YEAR_LAST = {
    "dmy": ["%d/%m/%Y", "%d-%m-%Y", "%d.%m.%Y", *_NAMED],
    "mdy": ["%m/%d/%Y", "%m-%d-%Y", "%d.%m.%Y", *_NAMED],
    "ymd": [],
}
ORDERS = tuple(_YEAR_LAST)
_OFFSET = r"\d:\d\d(\.\d+)? ?(Z|[+-]\d\d(:?\d\d)?)$"
# Each is a pattern and what replaces it. A span or a period counts as its start.
_REWRITES = [
    (" [-\u2013] .*", ""),
    (r"^(\d{4}-\d\d-\d\d[^/]*)/(\d{4}-|P).*", r"\1"),
    (r" ?\(?(?:UTC|GMT) ?([+-])(\d)\)?$", r"\10\2"),
    (r" ?\(?(?:UTC|GMT) ?([+-][\d:]+)\)?$", r"\1"),
    (r"(?i)^(Q\d)[ /-]?(\d{4})$", r"\2\1"),
    *((rf"(?i)^(\d{{4}})[ -]?Q{n + 1}$", rf"\1-{3 * n + 1:02}") for n in range(4)),
    (r"^(\d{4})[ -]?M(\d\d?)$", r"\1-\2"),
    (r"^(\d{4})[ -]?W(\d\d)$", r"\1-W\2-1"),
]


def simplified(text: Any) -> Any:
    for pattern, replacement in _REWRITES:
        text = pc.replace_substring_regex(text, pattern, replacement)
    return text


def iso(text: Any) -> Any:
    """Read ISO 8601, with or without an offset; None if any cell is something else."""
    for kind in (pa.timestamp("ns"), pa.timestamp("ns", "UTC")):
        try:
            return pc.cast(text, kind)
        except pa.ArrowInvalid:
            continue
    return None


def usual(text: Any, order: str) -> Any:
    """Read times whose day, month and year are in this order, where their spelling allows it."""
    zoned = cells.most_match(text, _OFFSET)
    for pattern, replacement in ((r"(\d)T(\d)", r"\1 \2"), (", ?", " "), (" ?Z$", "+00")):
        text = pc.replace_substring_regex(text, pattern, replacement)
    text = pc.replace_substring_regex(text, r"(:\d\d) ([+-]\d)", r"\1\2")
    short = [date.replace("%Y", "%y") for date in _YEAR_LAST[order] or _YEAR_FIRST]
    # %Y would take the year 24 literally, so two digits go first.
    dates = short + _YEAR_FIRST + _YEAR_LAST[order]
    formats = [date + clock + "%z" * zoned for date in dates for clock in _CLOCKS]
    return _strptime(text, formats if zoned else formats + _PERIODS)


def chosen(text: Any, spelling: str) -> Any:
    try:
        return _strptime(text, [spelling])
    except duckdb.Error as error:
        raise ValueError(f"--time-format {spelling!r} is not valid: {error}") from None


def _strptime(text: Any, formats: list[str]) -> Any:
    """Null where no format fits."""
    with delimited.connect() as database:
        database.register("times", pa.table({"text": text}))
        query = "SELECT epoch_us(try_strptime(text, $formats)) FROM times"
        micros = database.sql(query, params={"formats": formats}).to_arrow_table().column(0)
    plausible = pc.less(pc.abs(micros), np.iinfo(np.int64).max // 1000)
    nanos = pc.multiply(pc.if_else(plausible, micros, None), 1000)
    return pc.cast(nanos, pa.timestamp("ns", "UTC" if "%z" in formats[0] else None))
