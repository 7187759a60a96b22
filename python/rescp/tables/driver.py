"""`rescp.intervals`."""

from __future__ import annotations

import datetime
import os
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Literal

from narwhals.dependencies import is_dask_dataframe

from rescp._messages import Message, Option
from rescp.model import Model
from rescp.tables import issuing, job_file, warning
from rescp.tables.frames import TableT, as_names
from rescp.tables.inputs import Call, Inputs
from rescp.tables.job import Job
from rescp.tables.job_run import JobRun
from rescp.tables.options import check_share, thread_count, unused_model
from rescp.tables.partitions import map_series
from rescp.tables.run import run_once
from rescp.tables.wanted import Wanted, checked_chances


def intervals(
    table: TableT,
    model: Model | None = None,
    *,
    level: float | Sequence[float] | None = None,
    quantiles: int | Sequence[float] | None = None,
    joint: bool = False,
    details: bool = False,
    horizon: int | Sequence[int] | None = None,
    issued_at: str | datetime.time | None = None,
    history: Any = None,
    share: bool | str | None = None,
    band_cols: tuple[str, str] | None = None,
    side: Literal["both", "upper", "lower"] | None = None,
    bounds: tuple[float | None, float | None] | None = None,
    tick: float | None = None,
    season: int | Sequence[int] | None = None,
    timezone: str | datetime.tzinfo | None = None,
    pool: int | None = None,
    id_col: str | Sequence[str] | None = "unique_id",
    time_col: str = "ds",
    target_col: str = "y",
    cutoff_col: str | None = "cutoff",
    forecast_cols: str | Sequence[str] | None = None,
    features: str | Sequence[str] | None = None,
    state: str | os.PathLike[str] | None = None,
    max_delay: int | None = None,
    n_threads: int | None = None,
    progress: Callable[[int], object] | None = None,
    _wanted: Wanted | None = None,  # from `totals` and `paths`
) -> TableT:
    """Return the table, in the same row order, plus `<forecast>-lo-90` and `<forecast>-hi-90`.

    Args:
        table: A pandas, Polars or PyArrow table. A Dask one gives a lazy result.
        model: An unused model, whose class and options each series gets. Default: `AutoResCP()`.
        level: Coverage as a fraction, or several. Default: the model's.
        quantiles: Adds `<forecast>-q-10` and so on. Fractions, or a whole number of evenly spaced
            ones. This and the next two need `AutoResCP` or `ResCP`.
        joint: Widens each cutoff's bounds into a band that holds at all of its leads at once.
        details: Adds `<forecast>-bias`, `-scale` and `-pit`, the actual's place in its
            distribution.
        horizon: How many rows ahead the forecasts were made; required without cutoffs.
        issued_at: The local time on the day before at which each day's forecasts are issued, such
            as "18:00", in place of a cutoff column.
        history: Earlier rows to learn from, as a table or a list of them. Then `table` needs no
            actuals, and its cutoff is by default each series' last actual.
        share: Whether young series borrow from the others, as they do by default with `AutoResCP`.
            A column's name shares within its groups.
        band_cols: The lower and upper ends of the forecaster's own band, at any level, as a hint of
            the spread.
        side, bounds, tick: As the model's options.
        season: Steps a cycle, or `()` for none. Default: from the timestamps.
        timezone: The clock that the daily cycle follows. Times without a zone are on that clock.
        pool: How many neighbouring leads share a learner. Default: more, the longer they are.
        id_col, time_col, target_col, cutoff_col: The columns, if named otherwise.
        forecast_cols: Default: the one other numeric column, or with cutoffs all of them.
        features: Columns that were known when the forecast was made.
        state: A file from which to continue, and in which to save the progress.
        max_delay: With `state`, how many steps late or corrected rows may arrive.
        n_threads: How many series to work on at once. Default: as many as OpenMP would.
        progress: Called now and then with the number of rows just finished.
    """
    model = unused_model(model)
    if len(band := as_names(band_cols)) not in (0, 2):
        raise ValueError(
            Message(
                Option("band_cols"), f" takes two names, such as ('p10', 'p90'), got {band_cols!r}"
            )
        )
    call = Call(
        model,
        {"level": level, "horizon": horizon, "season": season, "pool": pool, "side": side}
        | {"bounds": bounds, "tick": tick, "max_delay": max_delay, "band": bool(band) or None},
        {"id_col": id_col, "time_col": time_col, "target_col": target_col}
        | {"cutoff_col": cutoff_col, "timezone": timezone},
        None if issued_at is None else issuing.time_of_day(issued_at),
        as_names(forecast_cols),
        as_names(features),
        band,
        check_share(share, model),
        _wanted or Wanted(checked_chances(quantiles), bool(joint), bool(details)),
    )
    threads = thread_count(n_threads)
    histories = history if isinstance(history, list | tuple) else [history][: history is not None]
    if is_dask_dataframe(table):
        if state is not None:
            raise ValueError(
                Message(Option("state"), " needs a table in memory; call its compute() first")
            )
        inputs = Inputs(call, table._meta, histories, None)
        together = [call.share] if isinstance(call.share, str) else inputs.table.keys.ids
        work = partial(_run_partition, call=call, histories=histories, threads=n_threads or 1)
        result: TableT = map_series(table, together, work)
    elif state is None:
        inputs = Inputs(call, table, histories, None)
        result = run_once(inputs, threads, progress)
    else:
        with job_file.locked(path := Path(state)):
            job = job_file.read(path) if path.exists() else Job()
            inputs = Inputs(call, table, histories, job)
            if len(inputs.table):
                run = JobRun(inputs, job, str(path), threads)
                result = run.play(progress)
                if run.changed:
                    job_file.write(job, path)
            else:
                result = run_once(inputs, threads, progress)
    if inputs.replaced and not _wanted:
        warnings.warn(warning.replaced(inputs.replaced), stacklevel=2)
    for message in inputs.warnings.messages():
        warnings.warn(message, stacklevel=3 if _wanted else 2)
    return result


def _run_partition(partition: Any, call: Call, histories: Sequence[Any], threads: int) -> Any:
    inputs = Inputs(call, partition, histories, None)
    result = run_once(inputs, threads, None)
    for message in inputs.warnings.messages():
        warnings.warn(message, stacklevel=1)
    return result
