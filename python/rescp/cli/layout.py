"""The table in a grid of text, below any titles and above any notes."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rescp.cli import formulas

HEADER_WITHIN = 100  # lines; titles and export details may come first
INDEX = "Unnamed: 0"  # a first column with no name


def fold(name: str) -> str:
    """Remove the differences that do not make another column name."""
    return re.sub(r"[\s_]", "", unicodedata.normalize("NFKC", name).casefold())


def count_names(row: Iterable[str], wanted: Sequence[str]) -> int:
    """The header is the first row that holds the most of the `wanted` names."""
    return len({fold(cell.lstrip("'")) for cell in row} & {fold(name) for name in wanted})


def table_in(grid: Sequence[pa.ChunkedArray], footer: int = 0) -> pa.Table:
    """Take the names from the first row, trim the cells, and drop what is empty."""
    names, columns = [], []
    for index, column in enumerate(grid):
        name, cells = _trimmed(column[:1])[0].as_py(), _trimmed(column[1:])
        if name or cells.null_count < len(cells):
            names.append(name or f"Unnamed: {index}")
            columns.append(cells)
    if not columns:
        return pa.table({})
    body = pa.table(columns, names)
    filled = np.logical_or.reduce([pc.is_valid(cells).to_numpy() for cells in columns])
    body = body if filled.all() else body.filter(filled)
    return _without_notes(body.slice(0, max(len(body) - footer, 0)))


def _trimmed(text: pa.ChunkedArray) -> pa.ChunkedArray:
    # Exports of fixed width pad with NUL.
    text = formulas.restore(pc.utf8_trim_whitespace(pc.utf8_rtrim(text, "\0")))
    return pc.if_else(pc.equal(text, ""), None, text)


def _without_notes(body: pa.Table) -> pa.Table:
    """Drop the last rows that have only a first cell, unless it looks like those above."""
    end = len(body)
    while end and not any(column[end - 1].is_valid for column in body.columns[1:]):
        end -= 1
    if not end:
        return body
    usual = _shape(body[0][end - 1].as_py() or "")
    for cell in body[0][end:].to_pylist():
        if _shape(cell) != usual and not re.fullmatch(r"\W*\d[\W\dTZ]*", cell):
            break
        end += 1  # a row that has no values yet, or that was cut short
    return body.slice(0, end)


def _shape(cell: str) -> str:
    return re.sub(r"\d+", "0", re.sub(r"[^\W\d]+", "a", cell))
