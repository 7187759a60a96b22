"""A table's intervals, and which of them count in a score."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy as np

from rescp.tables.frames import Floats, Ints, Mask, listed
from rescp.tables.table import Table

Side = Literal["both", "upper", "lower"]
_ROWS_TO_NAME = 10


@dataclass(frozen=True)
class Band:
    """The intervals of one forecast at one level, for every row of a table."""

    level: float
    side: Side
    y: Floats
    lower: Floats
    upper: Floats
    known: Mask  # has an actual and an interval
    scored: Mask  # and is past the warm-up
    missed: Mask

    @classmethod
    def read(
        cls,
        table: Table,
        order: Ints,
        lead: Ints,
        level: float,
        columns: tuple[str, str],
        side: Side | None = None,
    ) -> Band:
        """`order` and `lead` are those of `in_time_order`."""
        lower, upper = (table.numbers(name, allow_infinite=True) for name in columns)
        _refuse_crossed(table, columns, lower, upper)
        known = ~(np.isnan(table.y) | np.isnan(lower) | np.isnan(upper))
        has_lower, has_upper = known & np.isfinite(lower), known & np.isfinite(upper)
        if side is None:
            only_one = has_lower.any() != has_upper.any()
            side = ("lower" if has_lower.any() else "upper") if only_one else "both"
        scored = {"both": has_lower & has_upper, "lower": has_lower, "upper": has_upper}[side]
        scored = scored & ~_open_at_limits(table, order, lead, lower, upper)
        missed = (table.y < lower) | (table.y > upper)
        return cls(level, side, table.y, lower, upper, known, scored, missed)


def _refuse_crossed(table: Table, columns: tuple[str, str], lower: Floats, upper: Floats) -> None:
    rows = np.flatnonzero(lower > upper)
    if not len(rows):
        return
    named = listed((rows[:_ROWS_TO_NAME] + 1).tolist())
    if len(rows) > _ROWS_TO_NAME:
        named += f" and {len(rows) - _ROWS_TO_NAME} more"
    first = rows[0]
    raise ValueError(
        f"{columns[0]!r} is above {columns[1]!r} in row{'s' * (len(rows) > 1)} {named} "
        f"({lower[first]} > {upper[first]} at {table.describe(first)}); swap the bounds there, "
        "or leave them empty"
    )


def _open_at_limits(table: Table, order: Ints, lead: Ints, lower: Floats, upper: Floats) -> Mask:
    """Find the warm-up of a model with `bounds`: at each lead of a series, the first intervals, for
    as long as they span all the others. A table that has no other interval shows none."""
    given = ~(np.isnan(lower) | np.isnan(upper))
    least, most = lower.min(where=given, initial=np.inf), upper.max(where=given, initial=-np.inf)
    spans_all = (lower == least) & (upper == most)
    is_limited = np.isfinite([least, most]).any()
    if not is_limited or not 1 < np.count_nonzero(spans_all) < np.count_nonzero(given):
        return np.zeros_like(given)
    rows = order[given[order]]
    stream = table.codes[rows].astype(np.int64) * (lead.max() + 1) + lead[rows]
    rows, stream = rows[by_stream := np.argsort(stream, kind="stable")], stream[by_stream]
    others_before = np.cumsum(np.append(0, ~spans_all[rows]))
    is_open = np.zeros_like(given)
    is_open[rows] = others_before[1:] == others_before[np.searchsorted(stream, stream)]
    return is_open
