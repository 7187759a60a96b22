"""One run over a table, with nothing saved."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from rescp.tables import replaying, warning
from rescp.tables.frames import Floats
from rescp.tables.inputs import Inputs
from rescp.tables.replaying import Progress, Stage
from rescp.tables.rows import DisagreementError, Rows
from rescp.tables.wanted import Sheet

Callback = Callable[[int], object] | None


def run_once(inputs: Inputs, threads: int, callback: Callback) -> Any:
    inputs.number_series()
    given = inputs.given(inputs.forecasts, threads)
    progress = Progress(callback, len(inputs.table), len(given.rows) * len(inputs.forecasts))
    stage = make_stage(inputs, given.rows, threads, progress)
    bounds, sheets, wanted = {}, {}, inputs.call.wanted
    for name, forecast in zip(inputs.forecasts, given.rows.forecasts, strict=True):
        sheet = Sheet(wanted, inputs, given.rows, given.place) if wanted else None
        try:
            played = stage.replay(given.rows, given.order, forecast, sheet=sheet)
        except DisagreementError as error:  # with a history, merging has found them all
            error.refuse(inputs.table)
        bounds[name] = list(played.bounds[:, given.place])
        if sheet is not None:
            sheets[name] = sheet.keep_own_rows()
        if not inputs.options.has_cutoffs:
            inputs.warnings.add(warning.WIDENED, played.notes[given.place] == replaying.WIDENED)
    warn_unless_finite(inputs, bounds)
    return wanted.result(inputs, bounds, sheets)


def make_stage(inputs: Inputs, rows: Rows, threads: int, progress: Progress) -> Stage:
    request = inputs.options.request(inputs.has_dates, inputs.table.zone, rows.time)
    return Stage(request, len(inputs.options.levels), threads, progress)


def warn_unless_finite(inputs: Inputs, bounds: dict[str, list[Floats]]) -> None:
    columns = [column for some in bounds.values() for column in some]
    # The last rows nearly always tell.
    parts = (column[start:] for start in (-1, 0) for column in columns)
    if len(inputs.table) and columns and not any(np.isfinite(part).any() for part in parts):
        inputs.warnings.nothing_finite(inputs.options.warmup)
