"""A sheet of an Excel or OpenDocument workbook as a table of text, through calamine."""

from __future__ import annotations

import io
import re
import sys
from argparse import Namespace
from collections.abc import Sequence
from datetime import datetime, time, timedelta
from typing import Any

import pyarrow as pa

from rescp._extras import require
from rescp.cli import cells, layout
from rescp.tables.frames import listed

_DRIFT = 0.05  # seconds; times are stored as fractions of a day, and filling down adds up errors


def read(data: bytes, wanted: Sequence[str], source: str, args: Namespace) -> tuple[pa.Table, bool]:
    """Return the table, and whether a point in a number can only be a decimal point."""
    if sys.version_info < (3, 11):  # the calamine for 3.10 reads #DIV/0! as an empty cell
        raise ValueError(f"{source!r} is a workbook, which needs Python 3.11; or save it as CSV")
    require("python_calamine", extra="cli")
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            if args.sheet not in (None, *book.sheet_names):
                raise ValueError(
                    f"no sheet {args.sheet!r}; set --sheet to one of {listed(book.sheet_names)}"
                )
            names = [args.sheet] if args.sheet else book.sheet_names
            sheets = {name: book.get_sheet_by_name(name) for name in names}
            sheet, header = _find_header(sheets, wanted, source)
            rows = sheet.to_python(preserve_errors=True)[header:]
    except CalamineError as error:
        raise ValueError(f"cannot read {source!r} as a workbook: {error}") from None
    grid = [
        pa.chunked_array([[_as_text(cell, args.decimal or ".") for cell in column]])
        for column in zip(*rows, strict=True)
    ]
    typed = (cell for row in rows for cell in row if isinstance(cell, str))
    doubtful = any(map(re.compile(cells.POINT_OR_THOUSANDS).match, typed))
    return layout.table_in(grid, args.skip_footer), not doubtful


def _find_header(sheets: dict[str, Any], wanted: Sequence[str], source: str) -> tuple[Any, int]:
    """Return the sheet and the row that hold the most `wanted` names."""
    counts = {
        name: [layout.count_names(map(str, row), wanted) for row in top]
        for name, sheet in sheets.items()
        if (top := sheet.to_python(nrows=layout.HEADER_WITHIN))
    }
    if not counts:
        raise ValueError(f"{source!r} is empty")
    most = max(map(max, counts.values()))
    names = [name for name in counts if most in counts[name]]
    if len(names) > 1:
        raise ValueError(f"{source!r} has several sheets; set --sheet to one of {listed(names)}")
    return sheets[names[0]], counts[names[0]].index(most)


def _as_text(cell: object, decimal: str) -> str:
    """Spell a cell as a CSV file would, since one column may mix text with numbers or dates."""
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(".", decimal)
    if isinstance(cell, datetime):
        later = cell + timedelta(seconds=_DRIFT)
        return str(later.replace(microsecond=0) if later.microsecond < 2e6 * _DRIFT else cell)
    if isinstance(cell, time):
        cell = datetime.combine(datetime.min, cell) - datetime.min
    if isinstance(cell, timedelta):  # which is also how 24:00 comes
        seconds = round(cell.total_seconds())
        return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
    return str(getattr(cell, "value", cell))  # an error, such as #DIV/0!, has a value
