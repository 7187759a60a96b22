"""Rows as arrays, which is how every stage passes them on."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple, NoReturn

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
        return combine([self], lambda columns: columns[0][which])

    def order(self, series_count: int, threads: int) -> Order:
        return Order(*_core.order_rows(self.series, series_count, self.cutoff, self.time, threads))


def combine(parts: Sequence[Rows], make: Callable[[Sequence[Any]], Any]) -> Rows:
    """Return rows of which each column is made from that column of all the parts."""

    def each(*same: Any) -> Any:
        return list(map(make, zip(*same, strict=True))) if isinstance(same[0], list) else make(same)

    return Rows(*(each(*(getattr(part, one.name) for part in parts)) for one in fields(Rows)))


def missing(count: int) -> Floats:
    return np.full(count, np.nan)


class DisagreementError(Exception):
    """Two rows, by their numbers, give one time different actuals."""

    def refuse(self, table: Table) -> NoReturn:
        one, other = self.args
        raise ValueError(
            f"{table.keys.target!r} is both {table.y[one]} and {table.y[other]} for the time of "
            f"{table.describe(other)}; keep one actual for each time"
        ) from None
