"""`rescp.totals` and `rescp.paths`, which take the forecasts of a cutoff together."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np

from rescp._messages import Message, Option
from rescp.model import Model
from rescp.tables import zones
from rescp.tables.driver import intervals
from rescp.tables.frames import NO_TIME, Floats, Ints, TableT, listed
from rescp.tables.inputs import Inputs
from rescp.tables.libraries import new_frame
from rescp.tables.table import Table
from rescp.tables.times import AWARE, INTEGERS, read_times
from rescp.tables.wanted import TOTALS, ByForecast, Wanted, by_cutoff, checked_chances

_SEEDS = 2**32


def totals(
    table: TableT,
    how: Literal["sum", "mean", "max", "min"] = "sum",
    *,
    model: Model | None = None,
    quantiles: int | Sequence[float] | None = None,
    **options: Any,
) -> TableT:
    """Return a row for each series and cutoff, with intervals for the total of its actuals.

    The columns have the names that `intervals` gives. The actual and the forecast are totals too,
    and missing if any of their rows is. The time is the cutoff's last.

    Args:
        table: As for `intervals`, with cutoffs.
        how: Which total.
        model: An unused `AutoResCP` or `ResCP`.
        quantiles: Of the total: fractions, or a whole number of evenly spaced ones.
        options: Those of `intervals`. `bounds` and `tick` are those of single rows.
    """
    if how not in TOTALS:
        raise ValueError(Message(Option("how"), f" takes {listed(TOTALS)}, got {how!r}"))
    return _run(table, model, _Totals(checked_chances(quantiles), total=how), options)


def paths(
    table: TableT, n: int = 200, seed: int = 0, *, model: Model | None = None, **options: Any
) -> TableT:
    """Return sample paths from each series' newest cutoff, with a row for each path and time.

    `path` counts from 0, and each forecast's column holds its draws. They are missing while a
    series is warming up.

    Args:
        table: As for `intervals`, with cutoffs.
        n: How many paths for each series.
        seed: The same seed gives the same paths. Series are independent of each other.
        model: An unused `AutoResCP` or `ResCP`.
        options: Those of `intervals`.
    """
    if operator.index(n) < 1:
        raise ValueError(Message(Option("n"), f" must be at least 1, got {n}"))
    if not 0 <= operator.index(seed) < _SEEDS:
        raise ValueError(Message(Option("seed"), f" must be from 0 to {_SEEDS - 1}, got {seed}"))
    return _run(table, model, _Paths(paths=int(n), seed=int(seed)), options)


def _run(table: TableT, model: Model | None, wanted: Wanted, options: dict[str, Any]) -> TableT:
    for name in options.keys() & {"quantiles", "joint", "details"}:
        raise TypeError(f"{wanted.verb} has no option {name!r}; that is one of intervals")
    return intervals(table, model, **options, _wanted=wanted)


@dataclass(frozen=True)
class _Totals(Wanted):
    verb: ClassVar[str] = "totals"

    def result(
        self, inputs: Inputs, bounds: dict[str, list[Floats]], by_forecast: ByForecast
    ) -> Any:
        table, first = inputs.table, _any(by_forecast)
        rows, is_last = by_cutoff(table.codes, first.cutoff, table.time)
        rows = rows[is_last]
        columns = _keys(table, rows, first.cutoff)
        if table.has(table.keys.target):
            columns[table.keys.target] = first.details[1][rows]
        columns |= {name: extras.details[0][rows] for name, extras in by_forecast.items()}
        columns |= {name: by_forecast[f].bands[i][rows] for name, (f, i) in inputs.outputs.items()}
        for name, extras in by_forecast.items():
            columns |= self.quantile_columns(name, extras.quantiles[:, rows])
        return new_frame(columns, table.backend)


@dataclass(frozen=True)
class _Paths(Wanted):
    verb: ClassVar[str] = "paths"

    def check(self, inputs: Inputs) -> None:
        super().check(inputs)
        if "path" in (*inputs.table.keys.names, *inputs.forecasts):
            raise ValueError("the result needs the name 'path' for a column; rename the table's")

    def path_rows(self, series: Any, cutoff: Ints) -> Ints:
        newest = np.full(series.max(initial=0) + 1, NO_TIME)
        np.maximum.at(newest, series, cutoff)
        return np.flatnonzero((cutoff == newest[series]) & (cutoff != NO_TIME))

    def result(
        self, inputs: Inputs, bounds: dict[str, list[Floats]], by_forecast: ByForecast
    ) -> Any:
        table, first = inputs.table, _any(by_forecast)
        place, path = np.indices(first.paths.shape).reshape(2, -1)
        rows = first.path_rows[place]
        order = np.lexsort((table.time[rows], path, table.codes[rows]))
        columns = _keys(table, rows[order], first.cutoff) | {"path": path[order]}
        columns |= {name: extras.paths.ravel()[order] for name, extras in by_forecast.items()}
        return new_frame(columns, table.backend)


def _any(by_forecast: ByForecast) -> Any:
    if not by_forecast:
        raise ValueError("the table has no forecast column; add one")
    return next(iter(by_forecast.values()))


def _keys(table: Table, rows: Ints, cutoff: Ints) -> dict[str, Any]:
    """Return the columns that name these rows, as the user has them."""
    frame, keys = table.frame, table.keys
    columns = {name: frame.column(name).take(rows) for name in (*keys.ids, keys.time)}
    if keys.cutoff is not None:
        return columns | {keys.cutoff: frame.column(keys.cutoff).take(rows)}
    values, zone = cutoff[rows], table.zone
    if table.time_kind == INTEGERS:
        return columns | {"cutoff": values}
    if zone is not None and read_times(frame.column(keys.time)).kind != AWARE:
        values, zone = zones.to_local(zone, values), None
    stamps, times = values.view("datetime64[ns]"), frame.column(keys.time)
    # In the unit of the times, where that loses nothing. Polars has no whole seconds.
    unit = times.times()[0].dtype if times.kind == "times" else stamps.dtype
    if unit != "datetime64[s]" and (stamps.astype(unit) == stamps).all():
        stamps = stamps.astype(unit)
    return columns | {"cutoff": frame.time_column(stamps, zone)}
