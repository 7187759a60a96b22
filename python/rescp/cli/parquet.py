"""A Parquet file, or a folder of them, as a table."""

from __future__ import annotations

import json
import re
from argparse import Namespace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from rescp.cli import steps

SUFFIXES = (".parquet", ".pq")
_MONTHS = ("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC")
_WEEKDAYS = ("SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT")
# pandas' frequencies, before and since its version 2.2, as NumPy's units.
_UNITS = {"H": "h", "T": "m", "min": "m", "S": "s", "L": "ms", "U": "us", "N": "ns"}


def read(file: Any, source: str, args: Namespace) -> pa.Table:
    try:
        table = pq.ParquetFile(file).read()
    except (pa.ArrowInvalid, OSError) as error:
        raise ValueError(f"cannot read {source!r} as Parquet: {error}") from None
    columns = [
        _periods_as_times(*pair, args) for pair in zip(table.schema, table.columns, strict=True)
    ]
    return pa.table(columns, table.column_names)


def read_folder(folder: Path, args: Namespace) -> pa.Table:
    """Join the files in the order of their names. A subfolder `key=value` adds a column."""
    paths = [path.relative_to(folder) for path in folder.rglob("*") if path.is_file()]
    paths = [
        path
        for path in paths
        if path.suffix.lower() in SUFFIXES and not any(part[0] in "._" for part in path.parts)
    ]
    if not paths:
        raise ValueError(f"the folder {str(folder)!r} holds no .parquet file; name a file")
    # pyarrow.dataset would turn the series 007 into 7, and drop columns that the first file lacks.
    tables = []
    for path in sorted(paths, key=lambda p: re.sub(r"\d+", lambda n: n[0].zfill(20), str(p))):
        table = read(folder / path, str(folder / path), args)
        for key, equals, value in (part.partition("=") for part in path.parts[:-1]):
            if equals and unquote(key) not in table.column_names:
                label = None if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
                labels = pa.repeat(pa.scalar(label, pa.string()), len(table))
                # As a category, year=2024 is not taken for a forecast.
                table = table.append_column(unquote(key), labels.dictionary_encode())
        tables.append(table)
    try:
        return pa.concat_tables(tables, promote_options="permissive")
    except pa.ArrowException as error:
        raise ValueError(f"the files in {str(folder)!r} do not fit together: {error}") from None


def _periods_as_times(field: pa.Field, column: pa.ChunkedArray, args: Namespace) -> Any:
    """pandas stores a period as its number since 1970; return the time at which it starts."""
    notes = field.metadata or {}
    if getattr(field.type, "extension_name", None) == "pandas.period":  # if pandas is loaded
        frequency = field.type.freq
        column = pc.cast(column, pa.int64())
    elif notes.get(b"ARROW:extension:name") == b"pandas.period":
        frequency = json.loads(notes[b"ARROW:extension:metadata"])["freq"]
    else:
        return column
    if steps.are_wanted(args):
        return column
    starts = _starts(pc.fill_null(column, 0).to_numpy(), frequency)
    return pa.array(starts.astype("datetime64[us]"), mask=pc.is_null(column).to_numpy())


def _starts(numbers: Any, frequency: str) -> Any:
    unit, _, end = frequency.lstrip("0123456789").partition("-")
    if unit in ("Y", "A", "Q"):
        months = numbers * (3 if unit == "Q" else 12) + _MONTHS.index(end or "DEC") - 11
        return months.astype("datetime64[M]")
    if unit == "W":
        return np.datetime64("1969-12-22") + (7 * numbers + _WEEKDAYS.index(end or "SUN"))
    if unit == "B":
        return np.busday_offset(np.datetime64("1970-01-01"), numbers)
    return numbers.astype(f"datetime64[{_UNITS.get(unit, unit)}]")
