"""One run over a table, with nothing saved."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from rescp.tables import replaying, warning
from rescp.tables.borrowing import Group, find_groups
from rescp.tables.frames import Floats
from rescp.tables.inputs import Given, Inputs
from rescp.tables.replaying import Progress, Replay, Stage
from rescp.tables.rows import Rows, refusing_disagreements
from rescp.tables.wanted import Extras

Callback = Callable[[int], object] | None


def run_once(inputs: Inputs, threads: int, callback: Callback) -> Any:
    names, _ = inputs.number_series()
    given = inputs.given(inputs.forecasts, threads)
    progress = Progress(callback, len(inputs.table), len(given.rows) * len(inputs.forecasts))
    # One series with one lead has nobody to learn from.
    is_alone = len(names) == 1 and not inputs.options.has_cutoffs and not inputs.call.band_cols
    groups = []
    if inputs.call.share and not is_alone:
        group_names = inputs.group_names()
        groups = find_groups(names, [group_names.get(name, "") for name in names])
    stage = make_stage(inputs, given.rows, threads, progress, groups)
    bounds, by_forecast, wanted = {}, {}, inputs.call.wanted
    for index, name in enumerate(inputs.forecasts):
        extras = Extras(wanted, inputs, given.rows, given.place) if wanted else None
        with refusing_disagreements(inputs.table):  # with a history, merging has found them all
            played = replay_given(stage, given, index, extras)
        bounds[name] = list(played.bounds[:, given.place])
        if extras is not None:
            by_forecast[name] = extras.keep_own_rows()
        if not inputs.options.has_cutoffs:
            inputs.warnings.add(warning.WIDENED, played.notes[given.place] == replaying.WIDENED)
    warn_unless_finite(inputs, bounds)
    return wanted.result(inputs, bounds, by_forecast)


def make_stage(
    inputs: Inputs, rows: Rows, threads: int, progress: Progress, groups: list[Group]
) -> Stage:
    request = inputs.options.request(inputs.has_dates, inputs.table.zone, rows.time)
    return Stage(request, len(inputs.options.levels), threads, progress, groups)


def replay_given(stage: Stage, given: Given, forecast: int, extras: Extras | None = None) -> Replay:
    """Play one forecast from nothing, for the series that the table itself has."""
    played = Replay(stage, given.rows, given.order, given.rows.forecasts[forecast], extras=extras)
    is_wanted = np.diff(given.order.starts) > 0
    if not isinstance(given.place, slice):
        is_wanted = np.bincount(given.rows.series[given.place], minlength=len(is_wanted)) > 0
    played.borrow(is_wanted)
    played.play_own(is_wanted)
    return played


def warn_unless_finite(inputs: Inputs, bounds: dict[str, list[Floats]]) -> None:
    columns = [column for some in bounds.values() for column in some]
    # The last rows nearly always tell.
    parts = (column[start:] for start in (-1, 0) for column in columns)
    if len(inputs.table) and columns and not any(np.isfinite(part).any() for part in parts):
        inputs.warnings.nothing_finite(inputs.options.warmup)
