"""`rescp.evaluate`."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, cast, get_args

import numpy as np
from numpy.typing import NDArray

from rescp import metrics
from rescp._messages import Message, Option
from rescp.tables import frames
from rescp.tables.columns import find_bounds
from rescp.tables.frames import Floats, Ints, TableT
from rescp.tables.libraries import new_frame
from rescp.tables.ordering import in_time_order
from rescp.tables.table import Table

Mask = NDArray[np.bool_]
Side = Literal["both", "upper", "lower"]
SCORES = (
    "n",
    "coverage",
    "width",
    "winkler",
    "worst_coverage",
    "infinite",
    "kupiec_p",
    "christoffersen_p",
)


def evaluate(
    table: TableT,
    *,
    by: str | Sequence[str] | None = None,
    window: int = 100,
    side: Side | None = None,
    id_col: str | None = "unique_id",
    time_col: str = "ds",
    target_col: str = "y",
    cutoff_col: str | None = "cutoff",
) -> TableT:
    """Score a table's intervals: one row for each forecast and level, in the same kind of table.

    Rows without an actual are skipped. Warm-up rows, whose bounds are infinite or the model's
    limits, count only towards the share `infinite`, since they would flatter the coverage.

    Args:
        table: A table with columns such as `forecast-lo-90` and `forecast-hi-90`.
        by: `"series"`, `"horizon"` or both, to score each apart.
        window: How many consecutive intervals of a series make up `worst_coverage`.
        side: Of one-sided intervals, which are scored by pinball loss. Needed only if their open
            side is a physical limit, not infinite.
        id_col, time_col, target_col, cutoff_col: The columns, if named otherwise.
    """
    data = Table(
        table, id_col=id_col, time_col=time_col, target_col=target_col, cutoff_col=cutoff_col
    )
    check_window(window)
    if side not in (None, *get_args(Side)):
        raise ValueError(
            Message(Option("side"), f" takes {frames.listed(get_args(Side))}, got {side!r}")
        )
    order, lead = in_time_order(data)
    groups = _groups(data, frames.as_names(by), order, lead)
    records = []
    for forecast, levels in find_bounds(data.columns).items():
        for level, columns in levels.items():
            band = Band.read(data, order, lead, level, columns, side)
            for labels, rows in groups:
                scores = _score(band, rows, data.codes, lead, window)
                records.append({"forecast": forecast, "level": level, **labels, **scores})
    result = {name: [record[name] for record in records] for name in records[0]}
    return cast(TableT, new_frame(result, data.backend))


def check_window(window: int) -> None:
    if operator.index(window) < 1:
        raise ValueError(Message(Option("window"), f" must be at least 1, got {window}"))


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
        known = ~(np.isnan(table.y) | np.isnan(lower) | np.isnan(upper))
        has_lower, has_upper = known & np.isfinite(lower), known & np.isfinite(upper)
        if side is None:
            only_one = has_lower.any() != has_upper.any()
            side = ("lower" if has_lower.any() else "upper") if only_one else "both"
        scored = {"both": has_lower & has_upper, "lower": has_lower, "upper": has_upper}[side]
        scored = scored & ~_open_at_limits(table, order, lead, lower, upper)
        missed = (table.y < lower) | (table.y > upper)
        return cls(level, side, table.y, lower, upper, known, scored, missed)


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


def rolling_coverage(missed: Mask, window: int) -> Floats:
    misses = np.cumsum(np.append(0, missed))
    return np.asarray(1 - (misses[window:] - misses[:-window]) / window)


def _groups(
    table: Table, by: list[str], order: Ints, lead: Ints
) -> list[tuple[dict[str, Any], Ints]]:
    for name in set(by) - {"series", "horizon"}:
        raise ValueError(Message(Option("by"), f" takes 'series' and 'horizon', got {name!r}"))
    if "series" in by and not table.keys.ids:
        raise ValueError(
            Message("scores by series need the column of series names; set ", Option("id_col"))
        )
    if "horizon" in by and table.cutoff is None:
        raise ValueError(
            Message("scores by horizon need the column of issue times; set ", Option("cutoff_col"))
        )
    groups: list[tuple[dict[str, Any], Ints]] = [({}, order)]
    if "series" in by:
        groups = [
            ({str(table.keys.ids[0]): table.ids[k]}, rows) for k, rows in _split(order, table.codes)
        ]
    if "horizon" in by:
        groups = [
            ({**labels, "horizon": steps}, part)
            for labels, rows in groups
            for steps, part in _split(rows[lead[rows] > 0], lead)
        ]
    return groups


def _split(rows: Ints, key: NDArray[Any]) -> list[tuple[int, Ints]]:
    rows = rows[np.argsort(key[rows], kind="stable")]
    values, starts = np.unique(key[rows], return_index=True)
    return list(zip(values.tolist(), np.split(rows, starts[1:]), strict=False))


def _score(
    band: Band, rows: Ints, series: NDArray[Any], lead: Ints, window: int
) -> dict[str, float]:
    known = np.count_nonzero(band.known[rows])
    rows = rows[band.scored[rows]]
    scores = dict.fromkeys(SCORES, math.nan)
    scores.update(n=len(rows), infinite=1 - len(rows) / known if known else math.nan)
    if not len(rows):
        return scores
    y, lower, upper = band.y[rows], band.lower[rows], band.upper[rows]
    missed, series, lead = band.missed[rows], series[rows], lead[rows]
    rolling = rolling_coverage(missed, window)
    rolling = rolling[series[window - 1 :] == series[: len(rolling)]]
    misses = int(missed.sum())
    expected = misses * math.log(1 - band.level) + (len(rows) - misses) * math.log(band.level)
    kupiec = max(2 * (_log_likelihood(len(rows) - misses, misses) - expected), 0)
    return scores | {
        "coverage": metrics.coverage(y, lower, upper),
        "width": metrics.width(lower, upper) if band.side == "both" else math.nan,
        "winkler": metrics.winkler(y, lower, upper, band.level, side=band.side),
        "worst_coverage": float(rolling.min()) if len(rolling) else math.nan,
        "kupiec_p": math.erfc(math.sqrt(kupiec / 2)),  # chi-squared, 1 degree of freedom
        "christoffersen_p": math.exp(-(kupiec + _clustering(missed, series, lead)) / 2),  # 2
    }


def _clustering(missed: Mask, series: NDArray[Any], lead: Ints) -> float:
    """Return the likelihood ratio for a miss depending on the last one of its series and lead."""
    stream = series.astype(np.int64) * (lead.max() + 1) + lead
    order = np.argsort(stream, kind="stable")
    missed, follows = missed[order], np.diff(stream[order]) == 0
    pairs = np.bincount((2 * missed[:-1] + missed[1:])[follows], minlength=4).reshape(2, 2)
    apart = _log_likelihood(*pairs[0]) + _log_likelihood(*pairs[1])
    return max(2 * (apart - _log_likelihood(*pairs.sum(axis=0))), 0)


def _log_likelihood(*counts: int) -> float:
    return sum(count * math.log(count / sum(counts)) for count in counts if count)
