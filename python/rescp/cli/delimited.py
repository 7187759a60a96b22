"""Delimited text as a table of text, through DuckDB."""

from __future__ import annotations

import csv
import re
import shutil
import tempfile
from argparse import Namespace
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import TextIO

import duckdb
import pyarrow as pa

from rescp.cli import layout

_SEPARATORS = ";\t|,"
# Without hive_partitioning = false, a temporary folder such as /tmp/job=7 would add a column.
_READ = """FROM read_csv($path, auto_detect = false, delim = $separator, columns = $columns,
    quote = '"', escape = '"', comment = '', skip = 0, header = false, null_padding = true,
    parallel = false, hive_partitioning = false)"""


def connect() -> duckdb.DuckDBPyConnection:
    """Open a DuckDB that never downloads an extension."""
    config = dict.fromkeys(("autoinstall_known_extensions", "autoload_known_extensions"), "false")
    database = duckdb.connect(config={**config})
    database.execute("SET enable_progress_bar = false")
    return database


def read(text: TextIO, wanted: Sequence[str], source: str, args: Namespace) -> tuple[pa.Table, str]:
    """Return the table under the line that holds the `wanted` names, and its separator."""
    top = list(islice(text, layout.HEADER_WITHIN))
    if not "".join(top).strip():
        raise ValueError(f"{source!r} is empty")
    skipped, separator = _find_header(top, wanted, args.separator or _SEPARATORS)
    width = max(len(_first_row(top[skipped:], separator)), 1)
    with tempfile.TemporaryDirectory() as folder, connect() as database:
        # The copy has plain line ends, and a name that DuckDB cannot take for a pattern or URL.
        path = Path(folder) / "input.csv"
        with path.open("w", encoding="utf-8", newline="\n") as copy:
            if args.skip_footer:  # by lines, since a note may hold any number of separators
                copy.writelines(_without_footer([*top[skipped:], *text], args.skip_footer))
            else:
                copy.writelines(top[skipped:])
                shutil.copyfileobj(text, copy)
        columns = {f"c{index}": "VARCHAR" for index in range(width)}
        options = {"path": str(path), "separator": separator, "columns": columns}
        try:
            grid = database.sql(_READ, params=options).to_arrow_table()
        except duckdb.Error as error:
            cause = str(error).replace(str(path), source).partition("Possible")[0].strip()
            cause = re.sub(r"(?<=on Line: )\d+", lambda line: str(int(line[0]) + skipped), cause)
            raise ValueError(
                f"cannot read {source!r} as CSV ({'; '.join(cause.splitlines()[:4]):.400}); "
                f"put quotes around values that hold {separator!r} or a quote, "
                "or set --separator or --skip-footer"
            ) from None
    return layout.table_in(grid.columns), separator


def _find_header(lines: list[str], wanted: Sequence[str], separators: str) -> tuple[int, str]:
    """Return the line and the separator that set the most `wanted` names apart."""
    best, most = (0, separators[0]), (-1, False)
    for index in (index for index, line in enumerate(lines) if line.strip()):
        rows = {separator: _first_row(lines[index:], separator) for separator in separators}
        names = {separator: layout.count_names(row, wanted) for separator, row in rows.items()}
        separator = max(rows, key=lambda choice: (names[choice], len(rows[choice])))
        # If no name is found, any line of several cells serves to tell the user what there is.
        if (fit := (names[separator], len(rows[separator]) > 1)) > most:
            best, most = (index, separator), fit
        if most[0] == len(wanted):
            break
    return best


def _without_footer(lines: list[str], count: int) -> list[str]:
    while count and len(lines) > 1:
        count -= bool(lines.pop().strip(_SEPARATORS + ' "\n'))
    return lines


def _first_row(lines: list[str], separator: str) -> list[str]:
    try:
        return next(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    except csv.Error:  # such as a quote that a title never closes
        return []
