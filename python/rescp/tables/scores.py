"""`rescp.evaluate`."""

from __future__ import annotations

import math
from collections.abc import Sequence
from datetime import tzinfo
from typing import Any, cast, get_args

import numpy as np

from rescp import metrics
from rescp._messages import Message, Option
from rescp.calibration import coverage_p_values
from rescp.tables import frames
from rescp.tables.bands import Band, Side
from rescp.tables.columns import find_bounds
from rescp.tables.frames import Ints, TableT
from rescp.tables.groups import Groups
from rescp.tables.libraries import new_frame
from rescp.tables.ordering import in_time_order
from rescp.tables.rolling import check_window, default_window, rolling_coverage
from rescp.tables.table import Table

SCORES = (
    "n",
    "coverage",
    "width",
    "winkler",
    "worst_coverage",
    "infinite",
    "kupiec_p",
    "christoffersen_p",
    "window",
)


def evaluate(
    table: TableT,
    *,
    by: str | Sequence[str] | None = None,
    window: int | None = None,
    side: Side | None = None,
    id_col: str | Sequence[str] | None = "unique_id",
    time_col: str = "ds",
    target_col: str = "y",
    cutoff_col: str | None = "cutoff",
    timezone: str | tzinfo | None = None,
) -> TableT:
    """Score a table's intervals: one row for each forecast and level, in the same kind of table.

    Rows without an actual are skipped. Warm-up rows, whose bounds are infinite or the model's
    limits, count only towards the share `infinite`, since they would flatter the coverage.

    The scores are `n`, `coverage`, `width`, `winkler`, `worst_coverage`, `infinite`, and the
    p-values `kupiec_p` and `christoffersen_p`.

    Args:
        table: A table with columns such as `forecast-lo-90` and `forecast-hi-90`.
        by: What to score apart: `"series"`, `"horizon"`, `"hour"`, `"weekday"` (Monday is 0), any
            column, or several of these.
        window: How many consecutive intervals of a series make up `worst_coverage`. Default:
            those of 30 days or of 100 times, whichever are more, but at most half of a series.
        side: Of one-sided intervals, which are scored by pinball loss. Needed only if their open
            side is a physical limit, not infinite.
        id_col, time_col, target_col, cutoff_col: The columns, if named otherwise.
        timezone: The local clock. Times without a zone are taken to be on it.
    """
    data = Table(
        table,
        id_col=id_col,
        time_col=time_col,
        target_col=target_col,
        cutoff_col=cutoff_col,
        timezone=timezone,
    )
    check_window(window)
    if side not in (None, *get_args(Side)):
        raise ValueError(
            Message(Option("side"), f" takes {frames.listed(get_args(Side))}, got {side!r}")
        )
    order, lead = in_time_order(data)
    groups = Groups(data, frames.as_names(by), order, lead)
    bands = [
        (forecast, level, columns)
        for forecast, levels in find_bounds(data.columns).items()
        for level, columns in levels.items()
    ]
    records = []
    for _, level, columns in bands:
        band = Band.read(data, order, lead, level, columns, side)
        records += [_score(data, band, rows, lead, window) for rows in groups.rows]
    result: dict[str, Any] = {
        "forecast": [forecast for forecast, _, _ in bands for _ in groups.rows],
        "level": [level for _, level, _ in bands for _ in groups.rows],
    }
    for name, values in groups.columns(len(bands)).items():
        result[f"by_{name}" if name in (*result, *SCORES) else name] = values
    result |= {name: [record[name] for record in records] for name in SCORES}
    return cast(TableT, new_frame(result, data.backend))


def _score(
    table: Table, band: Band, rows: Ints, lead: Ints, window: int | None
) -> dict[str, float]:
    known = np.count_nonzero(band.known[rows])
    rows = rows[band.scored[rows]]
    window = default_window(table, rows) if window is None else int(window)
    scores = dict.fromkeys(SCORES, math.nan)
    scores.update(n=len(rows), window=window, infinite=1 - len(rows) / known if known else math.nan)
    if not len(rows):
        return scores
    y, lower, upper = band.y[rows], band.lower[rows], band.upper[rows]
    missed, series, lead = band.missed[rows], table.codes[rows], lead[rows]
    rolling = rolling_coverage(missed, window)
    rolling = rolling[series[window - 1 :] == series[: len(rolling)]]
    stream = series.astype(np.int64) * (lead.max() + 1) + lead
    kupiec_p, christoffersen_p = coverage_p_values(missed, band.level, stream)
    return scores | {
        "coverage": metrics.coverage(y, lower, upper),
        "width": metrics.width(lower, upper) if band.side == "both" else math.nan,
        "winkler": metrics.winkler(y, lower, upper, band.level, side=band.side),
        "worst_coverage": float(rolling.min()) if len(rolling) else math.nan,
        "kupiec_p": kupiec_p,
        "christoffersen_p": christoffersen_p,
    }
