"""A CSV or Parquet file as a table with typed columns."""

from __future__ import annotations

import io
import sys
from argparse import Namespace
from collections.abc import Sequence
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from rescp.cli import cells, delimited, times
from rescp.tables.columns import is_bound
from rescp.tables.frames import find_column


def read(args: Namespace, features: Sequence[str]) -> tuple[pa.Table, dict[str, Any]]:
    """Return the table, and the library's keywords that name its columns."""
    keys = {
        "id_col": args.id_col or "unique_id",
        "time_col": args.time_col,
        "target_col": args.target_col,
        "cutoff_col": args.cutoff_col or "cutoff",
    }
    keys = {option: name.strip() for option, name in keys.items()}
    forecasts = [name.strip() for name in args.forecast_col or ()]
    features = [name.strip() for name in features]
    series, time, target, cutoff = keys.values()
    table, commas = _read_file(args, [time, target])
    if not len(table):
        raise ValueError(f"{args.input!r} has no data rows")
    table = _respell(table, [*keys.values(), *forecasts, *features])
    for option, name in keys.items():
        if getattr(args, option):
            find_column(table.column_names, name, option)

    columns = dict(zip(table.column_names, table.columns, strict=True))
    for name, column in columns.items():
        if not cells.is_text(column) or name in (time, cutoff):
            continue
        needed = name in (target, *forecasts, *features) or is_bound(name)
        if name == series:
            columns[name] = cells.parse_names(column)
        elif needed or (not forecasts and cells.look_numeric(column)):
            columns[name] = cells.parse_numbers(name, column, args.decimal, commas)
        elif cells.present(column).null_count == len(column):
            columns[name] = pa.nulls(len(column))
    columns |= times.parse({n: columns[n] for n in (time, cutoff) if n in columns}, args)
    table = pa.table(columns)
    if args.timezone:
        table = times.localize(table, args.timezone, series, time, cutoff, target)
    return table, {**keys, "forecast_cols": forecasts, "features": features}


def _read_file(args: Namespace, wanted: Sequence[str]) -> tuple[pa.Table, bool]:
    """Return the table, and whether a point in a number can only be a decimal point."""
    piped = args.input == "-"
    with open(sys.stdin.fileno() if piped else args.input, "rb", closefd=not piped) as file:
        start = file.peek(4)[:4]
        if start == b"PAR1":
            return pq.ParquetFile(pa.BufferReader(file.read())).read(), True
        if start == b"PK\x03\x04":
            raise ValueError(f"{args.input!r} is a workbook or a ZIP archive; save it as CSV")
        try:
            with io.TextIOWrapper(file, args.encoding) as text:
                table, separator = delimited.read(text, wanted, args.input)
        except (UnicodeError, LookupError) as error:
            raise ValueError(
                f"cannot read {args.input!r} as text ({error}); set --encoding, "
                "for example to cp1252 or utf-16"
            ) from None
    return table, separator == ","


def _respell(table: pa.Table, wanted: Sequence[str]) -> pa.Table:
    """Give the `wanted` names to columns that differ from them only in case or spacing."""
    names = [name.strip() for name in table.column_names]
    spelling = {delimited.fold(name): name for name in wanted if name not in names}
    names = [spelling.get(delimited.fold(name), name) for name in names]
    for name in names:
        if names.count(name) > 1:
            raise ValueError(f"two columns are called {name!r}; rename one")
    return table.rename_columns(names)
