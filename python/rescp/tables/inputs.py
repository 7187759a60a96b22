"""A call's tables and options, checked against each other and against its job."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rescp._messages import Message, Option
from rescp.model import Model
from rescp.tables import borrowing, issuing, warning
from rescp.tables.columns import bound_name, bounds_of, quantile_name
from rescp.tables.frames import NO_TIME, Codes, Floats, Ints, find_column
from rescp.tables.job import Job
from rescp.tables.merging import merge
from rescp.tables.options import Options
from rescp.tables.rows import Order, Rows, missing, refusing_disagreements
from rescp.tables.table import Table
from rescp.tables.times import INTEGERS, UNKNOWN
from rescp.tables.wanted import Wanted


@dataclass(frozen=True)
class Call:
    """The arguments of `rescp.intervals` that hold for every partition of a table."""

    model: Model
    model_options: dict[str, Any]
    table_options: dict[str, Any]
    issued_at: int | None
    forecast_cols: list[str]
    features: list[str]
    band_cols: list[str]
    share: bool | str
    wanted: Wanted


@dataclass
class Given:
    """The rows of a table and its history."""

    rows: Rows
    order: Order
    place: Ints | slice  # of the table's own


class Inputs:
    def __init__(self, call: Call, native: Any, histories: Sequence[Any], job: Job | None) -> None:
        self.table = table = Table(native, **call.table_options, needs_target=not histories)
        self.call, self._tables = call, [Table(one, **call.table_options) for one in histories]
        self._tables.append(table)
        self.warnings = warning.Warnings(table)
        self._check_alike()
        if call.issued_at is not None and table.keys.cutoff is not None:
            raise ValueError(
                Message(
                    f"column {table.keys.cutoff!r} already says when the forecasts were issued; "
                    "drop it, or leave out ",
                    Option("issued_at"),
                )
            )
        counts_rows = call.model_options["horizon"] is not None or "horizon" in call.model._given
        has_cutoffs = (
            call.issued_at is not None
            or any(one.cutoff is not None for one in self._tables)
            or (job is not None and job.fixed.get("has_cutoffs", False))
            or (bool(histories) and not counts_rows)
        )
        known = [] if job is None else list(job.models)
        taken = (
            call.features + call.band_cols + ([call.share] if isinstance(call.share, str) else [])
        )
        self.forecasts = table.forecast_names(call.forecast_cols, taken, has_cutoffs, known)
        self._covariates = self._read_covariates(job)
        options = Options.check(
            call.model, has_cutoffs, sum(self.feature_widths), **call.model_options
        )
        self._name_bounds(options)
        call.wanted.check(self)
        self._series: list[Codes] = []  # of each table's rows
        self.series_count = 0

    @property
    def has_dates(self) -> bool:
        return self.table.time_kind != INTEGERS

    def _check_alike(self) -> None:
        table = self.table
        for other in self._tables:
            kinds = {table.time_kind, other.time_kind} - {UNKNOWN}
            if len(kinds) > 1 or len(other.keys.ids) != len(table.keys.ids):
                raise ValueError(
                    Message(
                        Option("history"),
                        f" has {other.time_kind} and the series columns {list(other.keys.ids)}, "
                        f"but the table has {table.time_kind} and {list(table.keys.ids)}; "
                        "make them alike",
                    )
                )

    def _read_covariates(self, job: Job | None) -> list[list[Floats]]:
        """Return them for each table. An empty column has no type to say how many it gives."""
        features = self.call.features
        read = [[table.covariates(name) for name in features] for table in self._tables]
        held = {} if job is None else job.columns.get("feature_widths", {})
        self.feature_widths = []
        for name, columns in zip(features, zip(*read, strict=True), strict=True):
            filled = [len(arrays) for arrays in columns if not np.isnan(arrays[0]).all()]
            self.feature_widths.append(filled[0] if filled else held.get(name, len(columns[-1])))
            if len(set(filled)) > 1:
                raise ValueError(f"column {name!r} holds both numbers and text; make it one")
            for arrays in columns:
                arrays[:] = (arrays * self.feature_widths[-1])[: self.feature_widths[-1]]
        return [
            [array for arrays in one for array in arrays] + self._read_band(table)
            for one, table in zip(read, self._tables, strict=True)
        ]

    def _read_band(self, table: Table) -> list[Floats]:
        """Return its width, which the models take as their last covariate."""
        names = self.call.band_cols
        if not names:
            return []
        if table is not self.table and not any(map(table.has, names)):
            return [missing(len(table))]
        lower, upper = (
            table.numbers(find_column(table.columns, name, "band_cols"), allow_infinite=True)
            for name in names
        )
        # Quantiles that are fitted apart may cross. An open band says nothing.
        is_open = np.isinf(lower) | np.isinf(upper)
        return [np.abs(np.where(is_open, np.nan, upper) - lower)]

    def _name_bounds(self, options: Options) -> None:
        """Bounds that a forecast already has are replaced at all levels, so that they nest."""
        own = {name: bounds_of(name, self.table.columns) for name in self.forecasts}
        self.replaced = [column for found in own.values() for column in found]
        quantiles = (quantile_name(f, q) for f in self.forecasts for q in self.call.wanted.chances)
        self.replaced += [name for name in quantiles if name in self.table.columns]
        asked = {bound_name("", "", level) for level in options.levels}
        found = {level for levels in own.values() for level in levels.values() if 0 < level < 1}
        more = sorted(level for level in found if bound_name("", "", level) not in asked)
        self.options = options.with_levels(more)
        # Each new column's forecast, and its place among that forecast's bounds.
        self.outputs = {
            bound_name(name, side, level): (name, 2 * k + s)
            for name in self.forecasts
            for k, level in enumerate(self.options.levels)
            if level not in more or level in own[name].values()
            for s, side in enumerate(("lo", "hi"))
        }

    def number_series(self, known: Sequence[str] = ()) -> tuple[list[str], list[Any]]:
        """Number the series after the `known` ones, and return the names and ids of the others."""
        if not known and len(self._tables) == 1:
            self._series, self.series_count = [self.table.codes], len(self.table.names)
            return self.table.names, self.table.ids
        numbers = {name: number for number, name in enumerate(known)}
        ids: dict[str, Any] = {}
        self._series = []
        for table in self._tables:
            ids |= {n: i for n, i in zip(table.names, table.ids, strict=True) if n not in numbers}
            own = [numbers.setdefault(name, len(numbers)) for name in table.names]
            self._series.append(np.array(own, np.int32)[table.codes])
        self.series_count = len(numbers)
        return list(ids), list(ids.values())

    def group_names(self) -> dict[str, str]:
        """Return the group of each series that has one, where a column names them."""
        if not isinstance(column := self.call.share, str):
            return {}
        tables = [one for one in self._tables if one is self.table or one.has(column)]
        return {k: v for one in tables for k, v in borrowing.read_group_names(one, column).items()}

    def given(self, forecast_cols: Sequence[str], threads: int) -> Given:
        """Return the rows, after `number_series`. Only the table's `forecasts` are read of it."""
        given: Given | None = None
        for table, series, x in zip(self._tables, self._series, self._covariates, strict=True):
            wanted = [name if name in self.forecasts else None for name in forecast_cols]
            cutoff = self._cutoffs(table, series, given)
            rows, too_late = issuing.issue(table, series, cutoff, wanted, x)
            order = rows.order(self.series_count, threads)
            issuing.refuse_repeats(order, table)
            if table is self.table:
                self.warnings.add(warning.AT_CUTOFF, too_late)
                if given is None:
                    return Given(rows, order, slice(None))
            with refusing_disagreements(table):
                merged = merge(
                    rows[:0] if given is None else given.rows, rows, self.series_count, threads
                )
            given = Given(merged.rows, merged.order, merged.place)
        assert given is not None
        return given

    def _cutoffs(self, table: Table, series: Codes, earlier: Given | None) -> Ints | None:
        if not self.options.has_cutoffs:
            return None
        if table.cutoff is not None:
            return table.cutoff
        if self.call.issued_at is not None:
            return issuing.cutoffs_on_the_day_before(table, self.call.issued_at)
        if table is self.table and earlier is not None:
            return issuing.cutoffs_at_last_actual(
                table.time, series, earlier.rows, self.series_count
            )
        return np.full(len(table), NO_TIME)
