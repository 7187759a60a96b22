"""A table as a file, or on the terminal."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet

from rescp import _core
from rescp.cli import cells

# A spreadsheet would run these as formulas. A signed number, or a sign alone, is harmless.
_FORMULA = r"^\s*([=@]|[+-].*[^\d.,eE +-]|[+-].*[^eE][+-])"


def write(table: pa.Table, output: str | None) -> None:
    """Write Parquet or CSV by the suffix, atomically; with no file, CSV to standard output."""
    table = pa.table([_nan_as_null(column) for column in table.columns], table.column_names)
    if output is None:
        _write_csv(table, sys.stdout.buffer)
        return
    buffer = pa.BufferOutputStream()
    if Path(output).suffix.lower() in (".parquet", ".pq"):
        pyarrow.parquet.write_table(table, buffer)
    else:
        _write_csv(table, buffer)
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


def _write_csv(table: pa.Table, sink: Any) -> None:
    names = _for_spreadsheet(pa.array(table.column_names)).to_pylist()
    try:
        pyarrow.csv.write_csv(pa.table(list(map(_for_spreadsheet, table.columns)), names), sink)
    except pa.ArrowNotImplementedError as error:
        raise ValueError(
            f"CSV cannot hold this table ({error}); write a .parquet --output"
        ) from None


def _for_spreadsheet(column: Any) -> Any:
    if pa.types.is_dictionary(column.type):
        column = pc.cast(column, column.type.value_type)
    if pa.types.is_string_view(column.type):
        column = pc.cast(column, pa.large_string())
    if cells.is_text(column):
        quoted = pc.utf8_replace_slice(column, 0, 0, "'")
        return pc.if_else(cells.matches(column, "(?s)" + _FORMULA), quoted, column)
    if pa.types.is_timestamp(column.type):
        try:
            return pc.cast(column, pa.timestamp("s", column.type.tz))
        except pa.ArrowInvalid:  # it has fractions of a second
            pass
    return column
