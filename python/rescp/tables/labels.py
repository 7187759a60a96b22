"""Columns of labels: the names of series, and categories."""

from __future__ import annotations

import hashlib
import json
import math
import uuid
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, NamedTuple, NoReturn

import numpy as np

from rescp.tables.frames import Codes, Floats
from rescp.tables.libraries import Column, Frame, open_frame

CATEGORY_WIDTH = 8  # numbers that stand for a category; a regression can fit this many exactly
_UUID_BYTES = 16


class Labels(NamedTuple):
    values: list[Any]  # distinct, in order of appearance
    names: list[str]  # their canonical texts
    codes: Codes  # each row's place among them, or -1 for a null


def label_text(label: Any) -> str:
    """Return a text that does not depend on the library or the file that the label came through."""
    if isinstance(label, float | np.floating | Decimal):
        # One empty cell turns a column of integers into floats.
        return str(int(label)) if math.isfinite(label) and label == int(label) else str(label)
    if isinstance(label, bytes) and len(label) == _UUID_BYTES:
        return str(uuid.UUID(bytes=label))
    return str(label)


def joined(texts: Sequence[str]) -> str:
    """Return the name of a series that several columns name. No other texts give the same."""
    return json.dumps(list(texts), ensure_ascii=False)


def distinct(column: Column) -> Labels:
    """Group a column's rows. Labels with one text, such as 7 and "7", are one label."""
    if not len(column):
        return Labels([], [], np.zeros(0, np.int32))
    try:
        values, codes = column.factorize()
    except (TypeError, NotImplementedError):
        raise ValueError(
            f"column {column.name!r} holds {column.type_name} such as {column.item(0)!r}; "
            "convert it to text or integers"
        ) from None
    kept: list[Any] = []
    names: dict[str, int] = {}
    places = []
    for value in values:
        if value is None or (isinstance(value, float) and math.isnan(value)):
            places.append(-1)
            continue
        places.append(names.setdefault(label_text(value), len(kept)))
        if len(names) > len(kept):
            kept.append(value)
    if len(kept) < len(values):
        codes = np.array([*places, -1], np.int32)[codes]
    return Labels(kept, list(names), np.ascontiguousarray(codes, np.int32))


def read_ids(frame: Frame, names: Sequence[str]) -> Labels:
    """Group the rows into series."""
    if not names or not len(frame):
        count = 0 if names else 1
        return Labels([None] * count, ["None"] * count, np.zeros(len(frame), np.int32))
    parts = [distinct(frame.column(name)) for name in names]
    for name, part in zip(names, parts, strict=True):
        if part.codes.min() < 0:
            refuse_null(name, int(part.codes.argmin()))
    if len(parts) == 1:
        return parts[0]
    codes = parts[0].codes
    combinations: list[tuple[int, ...]] = [(place,) for place in range(len(parts[0].values))]
    for part in parts[1:]:
        size = len(part.values)
        # The library's hash table is faster than sorting.
        pairs = open_frame(frame.build({"pair": codes.astype(np.int64) * size + part.codes}))
        found, places = pairs.column("pair").factorize()
        combinations = [(*combinations[pair // size], pair % size) for pair in found]
        codes = np.ascontiguousarray(places, np.int32)
    picks = [list(zip(parts, combination, strict=True)) for combination in combinations]
    return Labels(
        [tuple(part.values[place] for part, place in pick) for pick in picks],
        [joined([part.names[place] for part, place in pick]) for pick in picks],
        codes,
    )


def category_numbers(column: Column) -> list[Floats]:
    """Give each category a point in a cube from -1 to 1, found from its text alone.

    Counting the categories instead would give other numbers in each partition and each day's job.
    """
    _, names, codes = distinct(column)
    digests = b"".join(
        hashlib.shake_128(name.encode(errors="surrogatepass")).digest(4 * CATEGORY_WIDTH)
        for name in names
    )
    points = np.frombuffer(digests, "<i4").reshape(-1, CATEGORY_WIDTH) / 2.0**31
    return [np.append(axis, np.nan)[codes] for axis in points.T]


def refuse_null(name: str, row: int) -> NoReturn:
    raise ValueError(
        f"column {name!r} is empty in row {row + 1}; "
        "fill it, or drop that row if it holds totals, units or notes"
    )
