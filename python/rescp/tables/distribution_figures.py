"""`rescp.plot_fan`, `rescp.plot_paths` and `rescp.plot_reliability`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np

from rescp._extras import require
from rescp._messages import Message, Option
from rescp.tables import figure, frames
from rescp.tables.columns import find_quantiles
from rescp.tables.figure import BLUE, GREY, INK
from rescp.tables.frames import Floats
from rescp.tables.ordering import in_time_order
from rescp.tables.table import Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_NAMED_BANDS = 5


def plot_fan(
    table: Any,
    *,
    series: object = None,
    forecast: str | None = None,
    horizon: int | None = None,
    last: int = 168,
    **columns: Any,
) -> Figure:
    """Draw one series' actuals over its quantile columns, shaded from the middle outwards.

    The options are those of `rescp.plot`, which also names the `columns`.
    """
    if last < 1:
        raise ValueError(Message(Option("last"), f" must be at least 1, got {last}"))
    data = Table(table, **columns, needs_target=False)
    forecast, chances, quantiles = _read_quantiles(data, forecast)
    name, rows = figure.choose_rows(data, *in_time_order(data), series, horizon)
    rows = rows[-last:]
    time, values = figure.times_of(data)[rows], quantiles[:, rows]
    with _axes(data, name, forecast, (10, 3.6)) as axes:
        pairs = len(chances) // 2
        for i in range(pairs):
            label = f"{100 * chances[i]:.4g}% to {100 * chances[-1 - i]:.4g}%"
            axes.fill_between(
                time,
                values[i],
                values[-1 - i],
                color=figure.shade(pairs - 1 - i, pairs),
                linewidth=0,
                label=label if pairs <= _MOST_NAMED_BANDS or i in (0, pairs - 1) else None,
            )
        if len(chances) % 2:
            axes.plot(time, values[pairs], color=BLUE, lw=0.8, label=f"{100 * chances[pairs]:.4g}%")
        axes.plot(time, data.y[rows], color=INK, linewidth=1, label="actual")
        return _finish_in_time(axes, data)


def plot_paths(
    paths: Any, *, series: object = None, forecast: str | None = None, **columns: Any
) -> Figure:
    """Draw one series of the table that `rescp.paths` returned, with the paths' median."""
    data = Table(paths, **columns, needs_target=False)
    if "path" not in data.columns or not len(data):
        raise ValueError(
            f"no paths among the columns {frames.listed(data.columns)}; draw them with rescp.paths"
        )
    named = data.forecast_names(frames.as_names(forecast), ["path"], True, [])
    code = 0 if series is None else figure.find_series(data, series)
    rows = np.flatnonzero(data.codes == code)
    times, place = np.unique(figure.times_of(data)[rows], return_inverse=True)
    numbers, path = np.unique(data.numbers("path")[rows], return_inverse=True)
    values = np.full((len(times), len(numbers)), np.nan)
    values[place, path] = data.numbers(named[0])[rows]
    with _axes(data, figure.series_name(data, code), named[0], (10, 3.6)) as axes:
        lines = axes.plot(times, values, color=BLUE, lw=0.6, alpha=max(len(numbers) ** -0.4, 0.05))
        lines[0].set_label(f"{len(numbers)} paths")
        axes.plot(times, np.median(values, axis=1), color=INK, linewidth=1.2, label="median")
        return _finish_in_time(axes, data)


def plot_reliability(
    table: Any, *, series: object = None, forecast: str | None = None, **columns: Any
) -> Figure:
    """Draw the share of actuals below each quantile column against its chance.

    By default it takes all series. Where actuals lie on a quantile, a bar spans their share.
    """
    data = Table(table, **columns)
    forecast, chances, quantiles = _read_quantiles(data, forecast)
    known = np.isfinite(data.y) & np.isfinite(quantiles).all(axis=0)
    name = None
    if series is not None:
        known &= data.codes == (code := figure.find_series(data, series))
        name = figure.series_name(data, code)
    if not known.any():
        raise ValueError("no row has both an actual and finite quantiles; give more rows")
    y, values = data.y[known], quantiles[:, known]
    below, through = 100 * (y < values).mean(axis=1), 100 * (y <= values).mean(axis=1)
    with _axes(data, name, forecast, (4.2, 4.2)) as axes:
        axes.plot([0, 100], [0, 100], color=GREY, linewidth=0.8, linestyle="--")
        axes.plot(100 * chances, (below + through) / 2, "o-", color=BLUE, markersize=3)
        axes.vlines(100 * chances, below, through, color=BLUE, linewidth=1)
        axes.set(xlabel="quantile (%)", ylabel=f"actuals below it (% of {len(y):,})")
        return _figure_of(axes)


def _read_quantiles(table: Table, forecast: str | None) -> tuple[str, Floats, Floats]:
    """Return the forecast, its chances, and its quantiles by rows, with NaN where they are open."""
    found = find_quantiles(table.columns)
    forecast = frames.find_column(list(found), forecast or next(iter(found)), "forecast")
    values = np.array([table.numbers(c, allow_infinite=True) for c in found[forecast].values()])
    return forecast, np.array(list(found[forecast])), np.where(np.isinf(values), np.nan, values)


@contextmanager
def _axes(table: Table, name: object, forecast: str, size: tuple[float, float]) -> Iterator[Axes]:
    require("matplotlib", extra="plot")
    from matplotlib import pyplot

    with pyplot.rc_context(figure.STYLE):
        axes = pyplot.figure(figsize=size, layout="constrained").add_subplot()
        figure.set_labels(axes, table, name, forecast)
        yield axes


def _finish_in_time(axes: Axes, table: Table) -> Figure:
    if table.zone is not None:
        axes.xaxis.set_units(table.zone)
    figure.add_legend(axes)
    return _figure_of(axes)


def _figure_of(axes: Any) -> Figure:
    drawn: Figure = axes.figure
    return drawn
