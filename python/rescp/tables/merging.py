"""Stage 3: joins new rows to earlier ones. Where both have a value, the new one wins."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rescp import _core
from rescp.tables.frames import Floats, Ints, Mask
from rescp.tables.rows import Order, Rows, missing


@dataclass
class Merged:
    rows: Rows  # by series, cutoff and time; an actual stands on every row of its time
    starts: Ints  # of each series
    place: Ints  # of each new row
    added: Mask  # the rows that had no old twin
    revised: list[Mask]  # for each forecast: the rows where it, or a covariate, is new or changed
    first_actual: Mask  # the rows whose time had none
    new_actual: Mask  # and those whose actual has changed too

    @property
    def order(self) -> Order:
        return Order(np.arange(len(self.rows)), self.starts, -1)


def merge(
    old: Rows, new: Rows, series_count: int, threads: int, settled: list[Ints] | None = None
) -> Merged:
    """`settled` has, for each forecast and series, the cutoff up to which forecasts are final."""
    keys = [np.append(getattr(old, k), getattr(new, k)) for k in ("series", "cutoff", "time")]
    order, _, _ = _core.order_rows(keys[0], series_count, keys[1], keys[2], threads)
    place, is_first = _group(order, keys)
    series, cutoff, time = (key[order[is_first]] for key in keys)
    old_place, place = place[: len(old)], place[len(old) :]
    added = order[is_first] >= len(old)
    del keys, order, is_first

    def spread(values: NDArray[Any]) -> NDArray[Any]:
        column = np.full(len(time), np.nan if values.dtype.kind == "f" else False)
        column[old_place] = values
        return column

    lists = old.forecasts, old.covariates, old.bounds, old.provisional, old.extras
    rows = Rows(series, cutoff, time, missing(0), *([spread(c) for c in one] for one in lists))
    covariates_changed = np.zeros(len(new), bool)
    for column, values in zip(rows.covariates, new.covariates, strict=True):
        covariates_changed |= (changed := _differ(values, column[place]))
        column[place[changed]] = values[changed]
    revised = []
    for index, (column, values) in enumerate(zip(rows.forecasts, new.forecasts, strict=True)):
        changed = _differ(values, column[place])
        revised.append(np.zeros(len(time), bool))
        revised[-1][place[changed | covariates_changed]] = True
        if settled is not None:
            changed &= new.cutoff > settled[index][new.series]
        column[place[changed]] = values[changed]

    by_time, starts, _ = _core.order_rows(series, series_count, time, time, threads)
    moment, _ = _group(by_time, [series, time])
    before = _by_moment(old.y, moment[old_place], len(time))[moment]
    given = _by_moment(new.y, moment[place], len(time))[moment]
    if (other := _differ(new.y, given[place])).any():
        row = int(other.argmax())
        twins = (moment[place] == moment[place[row]]) & _differ(new.y, new.y[row])
        raise _core.Disagreement(row, int(twins.argmax()))
    new_actual = _differ(given, before)
    rows.y = np.where(new_actual, given, before)
    return Merged(rows, starts, place, added, revised, new_actual & np.isnan(before), new_actual)


def _group(order: Ints, keys: list[Ints]) -> tuple[Ints, Mask]:
    """Number the distinct keys in order. Also mark, in that order, the first row of each."""
    is_first = np.zeros(len(order), bool)
    is_first[:1] = True
    for key in keys:
        ordered = key[order]
        is_first[1:] |= ordered[1:] != ordered[:-1]
    numbers = np.empty(len(order), np.int64)
    numbers[order] = np.cumsum(is_first) - 1
    return numbers, is_first


def _by_moment(y: Floats, moment: Ints, size: int) -> Floats:
    result, known = missing(size), ~np.isnan(y)
    result[moment[known]] = y[known]
    return result


def _differ(values: Floats, others: Floats) -> Mask:
    """Mark the values that are given, and are not the others."""
    result: Mask = (values != others) & ~np.isnan(values)
    return result
