"""Rows as arrays, which is how every stage passes them on."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from rescp import _core
from rescp.tables.frames import Codes, Floats, Ints, Mask
from rescp.tables.table import Table


class Order(NamedTuple):
    """Row numbers by series, cutoff and time, and where each series' begin among them."""

    rows: Ints
    starts: Ints
    repeat: int  # the first row that repeats the key of a forecast, or -1


@dataclass
class Rows:
    series: Codes
    cutoff: Ints  # NO_TIME if the row only brings an actual; the time, in a table without cutoffs
    time: Ints
    y: Floats
    forecasts: list[Floats]
    covariates: list[Floats]
    # Only a job's rows have these.
    bounds: list[Floats]  # for each forecast and then level, the lower and the upper
    provisional: list[Mask]  # for each forecast: a later run may replace the bounds
    extras: list[Floats] = field(default_factory=list)  # see `Job.extra_keys`

    def __len__(self) -> int:
        return len(self.time)

    def __getitem__(self, which: Any) -> Rows:
        def taken(column: Any) -> Any:
            return list(map(taken, column)) if isinstance(column, list) else column[which]

        return Rows(*map(taken, vars(self).values()))

    def order(self, series_count: int, threads: int) -> Order:
        return Order(*_core.order_rows(self.series, series_count, self.cutoff, self.time, threads))


def missing(count: int) -> Floats:
    return np.full(count, np.nan)


@contextmanager
def refusing_disagreements(table: Table) -> Iterator[None]:
    """Describe the two rows of `table` that give one time different actuals."""
    try:
        yield
    except _core.Disagreement as error:
        one, other = error.args
        raise ValueError(
            f"{table.keys.target!r} is both {table.y[one]} and {table.y[other]} for the time of "
            f"{table.describe(other)}; keep one actual for each time"
        ) from None
