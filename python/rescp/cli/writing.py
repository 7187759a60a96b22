"""A table as a file, or on the terminal."""

from __future__ import annotations

import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet

from rescp import _core
from rescp.cli import cells, formulas, parquet
from rescp.cli.sources import CODECS

_SEPARATORS = {".csv": ",", ".txt": ",", "": ",", ".tsv": "\t"}


def format_of(output: str) -> tuple[str | None, str | None]:
    """Return the separator (None for Parquet) and the compression that a name asks for."""
    path = Path(output.lower())
    if path.suffix in parquet.SUFFIXES:
        return None, None
    codec = CODECS.get(path.suffix)
    suffix = Path(path.stem).suffix if codec else path.suffix
    if suffix not in _SEPARATORS:
        raise ValueError(
            f"cannot write the format of {output!r}; end --output in .csv, .tsv or .parquet "
            f"(the first two may be followed by {', '.join(CODECS)})"
        )
    return _SEPARATORS[suffix], codec


def write(table: pa.Table, output: str | None) -> None:
    """Write in the format of the name, atomically; with no file, CSV to standard output."""
    table = pa.table([_nan_as_null(column) for column in table.columns], table.column_names)
    if output is None:
        _write_text(table, sys.stdout.buffer, ",")
        return
    separator, codec = format_of(output)
    buffer = pa.BufferOutputStream()
    if separator is None:
        # Spark and many databases cannot read nanoseconds.
        columns = [_in_unit(column, "us") for column in table.columns]
        pyarrow.parquet.write_table(pa.table(columns, table.column_names), buffer)
    elif codec is None:
        _write_text(table, buffer, separator)
    else:
        with pa.CompressedOutputStream(buffer, codec) as packed:
            _write_text(table, packed, separator)
    _core.write_atomically(output, buffer.getvalue().to_pybytes())


def show(table: pa.Table) -> None:
    """Print aligned columns."""
    columns = [[name, *map(_brief, values)] for name, values in table.to_pydict().items()]
    widths = [max(map(len, column)) for column in columns]
    for row in zip(*columns, strict=True):
        print("  ".join(cell.rjust(width) for cell, width in zip(row, widths, strict=True)))


def _brief(value: object) -> str:
    text = f"{value:.5g}" if isinstance(value, float) else str(value)
    return text if text.isprintable() else repr(text)


def _nan_as_null(column: Any) -> Any:
    return (
        pc.if_else(pc.is_nan(column), None, column) if pa.types.is_floating(column.type) else column
    )


def _in_unit(column: Any, unit: str) -> Any:
    """Change the unit of timestamps, unless that would lose digits."""
    if pa.types.is_timestamp(column.type):
        with suppress(pa.ArrowInvalid):
            return pc.cast(column, pa.timestamp(unit, column.type.tz))
    return column


def _write_text(table: pa.Table, sink: Any, separator: str) -> None:
    names = formulas.protect(pa.array(table.column_names)).to_pylist()
    columns = [
        formulas.protect(column) if cells.is_text(column) else _in_unit(column, "s")
        for column in map(cells.plain, table.columns)
    ]
    options = pyarrow.csv.WriteOptions(delimiter=separator)
    try:
        pyarrow.csv.write_csv(pa.table(columns, names), sink, options)
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid) as error:
        raise ValueError(
            f"CSV cannot hold this table ({error}); write a .parquet --output"
        ) from None
