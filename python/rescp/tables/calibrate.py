"""`rescp.intervals`."""

from __future__ import annotations

import operator
import os
from collections.abc import Callable, Sequence

from narwhals.dependencies import is_dask_dataframe

from rescp._messages import Message, Option
from rescp.model import Model
from rescp.tables import frames
from rescp.tables.frames import TableT
from rescp.tables.job import Job
from rescp.tables.partitions import map_series
from rescp.tables.state import State
from rescp.tables.table import Table


def intervals(
    table: TableT,
    model: Model | None = None,
    *,
    level: float | Sequence[float] | None = None,
    horizon: int | Sequence[int] | None = None,
    season: int | Sequence[int] | None = None,
    pool: int | None = None,
    id_col: str | None = "unique_id",
    time_col: str = "ds",
    target_col: str = "y",
    cutoff_col: str | None = "cutoff",
    forecast_cols: str | Sequence[str] | None = None,
    features: str | Sequence[str] | None = None,
    state: str | os.PathLike[str] | None = None,
    max_delay: int | None = None,
    n_threads: int | None = None,
    progress: Callable[[int], object] | None = None,
) -> TableT:
    """Return the table, in the same row order, plus `<forecast>-lo-90` and `<forecast>-hi-90`.

    Args:
        table: A pandas, Polars or PyArrow table. A Dask one gives a lazy result.
        model: An unused model, whose class and options each series gets. Default: `AutoResCP()`.
        level: Coverage as a fraction, or several. Default: the model's.
        horizon: How many rows ahead the forecasts were made; required without a cutoff column.
            With one, the longest lead or all the leads, if the first cutoffs do not show them.
        season: Steps a cycle, or `()` for none. Default: from the timestamps.
        pool: How many neighbouring leads share a learner. Default: from the cutoffs' spacing.
        id_col, time_col, target_col, cutoff_col: The columns, if named otherwise.
        forecast_cols: Default: the one other numeric column, or with a cutoff all of them.
        features: Columns that were known when the forecast was made.
        state: A file from which to continue, and in which to save the progress.
        max_delay: With `state`, how many steps late an actual may arrive.
        n_threads: How many series to work on at once. Default: one for each core.
        progress: Called now and then with the number of rows just finished.
    """
    lazy = is_dask_dataframe(table)
    frame = Table(
        table._meta if lazy else table,  # type: ignore[attr-defined]
        id_col=id_col,
        time_col=time_col,
        target_col=target_col,
        cutoff_col=cutoff_col,
    )
    keys = frame.keys
    covariates = [
        frames.find_column(frame.columns, c, "features") for c in frames.as_names(features)
    ]
    if lazy and state is not None:
        raise ValueError(
            Message(Option("state"), " needs a table in memory; call its compute() first")
        )
    saved = None if state is None else State(state)
    named = frames.as_names(forecast_cols)
    if saved is not None and not named:  # today's forecast column may be empty, with no type
        named = [name for name in saved.options.get("forecast_cols", ()) if name in frame.columns]
    job = Job.make(
        model,
        keys,
        frame.forecast_names(named, covariates),
        covariates,
        level=level,
        horizon=horizon,
        season=season,
        pool=pool,
        max_delay=0 if saved is None else max_delay,
    )
    if n_threads is not None and operator.index(n_threads) < 1:
        raise ValueError(Message(Option("n_threads"), f" must be at least 1, got {n_threads}"))
    if not lazy:
        return job.run(table, saved, n_threads, progress)
    return map_series(table, keys.ids, job.run, n_threads=n_threads or 1)
