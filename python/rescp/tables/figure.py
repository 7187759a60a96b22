"""`rescp.plot`."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import tzinfo
from typing import TYPE_CHECKING, Any

import numpy as np

from rescp._extras import require
from rescp._messages import Message, Option
from rescp.tables import frames, labels
from rescp.tables.bands import Band
from rescp.tables.columns import find_bounds
from rescp.tables.frames import Floats, Ints
from rescp.tables.ordering import in_time_order
from rescp.tables.rolling import check_window, default_window, rolling_coverage
from rescp.tables.table import Table
from rescp.tables.times import INTEGERS

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from numpy.typing import NDArray

BLUE, RED, INK, GREY = "#2a6fb0", "#d1342f", "#1c1c1c", "#808080"
# Colour-blind readers can tell these apart. More levels than these get a rainbow in their order.
_LINE_COLORS = (BLUE, "#e08a1e", "#009e73", "#cc79a7", INK, "#56b4e9")
STYLE: Any = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "date.converter": "concise",
    "text.usetex": False,
    "font.size": 9,
}
_LEGEND_COLUMNS = 8
_SERIES_TO_NAME = 10
_MOST_POINTS = 4000  # of the rolling coverage: more than the panel has pixels


def plot(
    table: Any,
    *,
    series: object = None,
    forecast: str | None = None,
    horizon: int | None = None,
    last: int = 336,
    window: int | None = None,
    id_col: str | Sequence[str] | None = "unique_id",
    time_col: str = "ds",
    target_col: str = "y",
    cutoff_col: str | None = "cutoff",
    timezone: str | tzinfo | None = None,
) -> Figure:
    """Draw one series: actuals in their bands, rolling coverage and a calibration curve.

    Args:
        table: A table with columns such as `forecast-lo-90` and `forecast-hi-90`.
        series, forecast: Which to draw. Default: the first. With several id columns, a series is
            a tuple.
        horizon: With a cutoff column, the lead to draw. Default: each time's newest forecast.
        last: How many of the newest times the bands show. The other panels use them all.
        window: How many consecutive intervals make up the rolling coverage. Default: those of
            30 days or of 100 times, whichever are more, but at most half of the series.
        id_col, time_col, target_col, cutoff_col: The columns, if named otherwise.
        timezone: The local clock. Times without a zone are taken to be on it.
    """
    require("matplotlib", extra="plot")
    from matplotlib import pyplot

    data = Table(
        table,
        id_col=id_col,
        time_col=time_col,
        target_col=target_col,
        cutoff_col=cutoff_col,
        timezone=timezone,
    )
    check_window(window)
    if last < 1:
        raise ValueError(Message(Option("last"), f" must be at least 1, got {last}"))
    found = find_bounds(data.columns)
    forecast = frames.find_column(list(found), forecast or next(iter(found)), "forecast")
    order, lead = in_time_order(data)
    bands = [
        Band.read(data, order, lead, level, columns) for level, columns in found[forecast].items()
    ]
    name, rows = choose_rows(data, order, lead, series, horizon)
    if window is None:  # one for all levels, which the one with the longest warm-up can fill
        scored = [rows[band.scored[rows]] for band in bands]
        window = default_window(data, min(filter(len, scored), key=len, default=rows[:0]))
    time = times_of(data)
    point = data.numbers(forecast) if forecast in data.columns else None

    with pyplot.rc_context(STYLE):
        figure = pyplot.figure(figsize=(10, 5.6), layout="constrained")
        grid = figure.add_gridspec(2, 2, height_ratios=(3, 2), width_ratios=(3, 1))
        top = figure.add_subplot(grid[0, :])
        _draw_bands(top, time, point, bands, rows[-last:])
        set_labels(top, data, name, forecast)
        history = figure.add_subplot(grid[1, 0])
        _draw_rolling_coverage(history, time, bands, rows, window)
        if history.lines:  # below the panels, where it hides nothing however long it grows
            lines, _ = history.get_legend_handles_labels()
            figure.legend(
                handles=lines, loc="outside lower left", ncols=_LEGEND_COLUMNS, frameon=False
            )
        if data.zone is not None:
            for axes in (top, history):
                if axes.lines:
                    axes.xaxis.set_units(data.zone)
        _draw_calibration(figure.add_subplot(grid[1, 1]), bands, rows)
    return figure


def choose_rows(
    table: Table, order: Ints, lead: Ints, series: object, horizon: int | None
) -> tuple[object, Ints]:
    """Return the series' name, and one row for each of its times."""
    code = 0 if series is None else find_series(table, series)
    rows = order[table.codes[order] == code]
    if horizon is not None:
        rows = rows[lead[rows] == horizon]
        if not len(rows):
            raise ValueError(
                Message(
                    f"no cutoff lies {horizon} steps before its row; change ", Option("horizon")
                )
            )
    return series_name(table, code), rows[np.append(np.diff(table.time[rows]) != 0, True)]


def series_name(table: Table, code: int) -> str | None:
    return ", ".join(_texts(table.ids[code])) if table.keys.ids else None


def times_of(table: Table) -> NDArray[Any]:
    return table.time if table.time_kind == INTEGERS else table.time.view("datetime64[ns]")


def set_labels(axes: Axes, table: Table, name: object, forecast: str) -> None:
    title = forecast if name is None else f"{name}: {forecast}"
    axes.set_title(title, loc="left", fontweight="bold", parse_math=False)
    axes.set_ylabel(table.keys.target, parse_math=False)


def shade(index: int, count: int) -> tuple[float, ...]:
    """Return the colour of one of so many bands, from the innermost."""
    return tuple(1 - (1 - np.array([0.3, 0.56, 0.8])) * (0.55 - 0.4 * index / count))


def find_series(table: Table, series: object) -> int:
    texts = _texts(series)
    for name in (str(series), texts[0] if len(texts) == 1 else labels.joined(texts)):
        if name in table.names:
            return table.names.index(name)
    raise ValueError(
        Message(
            f"no series {series!r}; ",
            Option("series"),
            f" may be {frames.listed(table.ids[:_SERIES_TO_NAME])}",
        )
    )


def _texts(series: object) -> list[str]:
    parts = series if isinstance(series, tuple | list) and series else [series]
    return [labels.label_text(part) for part in parts]


def _line_colors(count: int) -> list[Any]:
    """Return a colour for each level, lowest first."""
    from matplotlib import colormaps

    if count <= len(_LINE_COLORS):
        return list(_LINE_COLORS[:count][::-1])
    return list(colormaps["turbo"](np.linspace(0.95, 0.05, count)))


def _percent(level: float) -> str:
    return f"{100 * level:g}%"


def _draw_bands(
    axes: Axes, time: NDArray[Any], point: Floats | None, bands: list[Band], rows: Ints
) -> None:
    time, y = time[rows], bands[0].y[rows]
    axes.plot(time, y, color=INK, linewidth=1, label="actual", zorder=3)
    values = np.concatenate([y, *(b[rows] for band in bands for b in (band.lower, band.upper))])
    if point is not None:
        axes.plot(time, point[rows], color=BLUE, linewidth=0.8, label="forecast")
        values = np.append(values, point[rows])
    values = values[np.isfinite(values)]
    low, high = (values.min(), values.max()) if len(values) else (0, 1)
    margin = 0.05 * (high - low) or 1
    for index, band in enumerate(bands):
        lower, upper = np.clip([band.lower[rows], band.upper[rows]], low - margin, high + margin)
        axes.fill_between(
            time,
            lower,
            upper,
            where=np.isfinite(band.lower[rows]) | np.isfinite(band.upper[rows]),
            color=shade(index, len(bands)),
            linewidth=0,
            label=_percent(band.level),
            zorder=-index,
        )
    missed = bands[-1].missed[rows]
    label = f"outside {_percent(bands[-1].level)}"
    axes.scatter(time[missed], y[missed], s=14, color=RED, label=label, zorder=4)
    axes.set_ylim(low - margin, high + margin)
    add_legend(axes)


def add_legend(axes: Axes) -> None:
    axes.margins(x=0)
    axes.legend(
        loc="lower right",
        bbox_to_anchor=(1, 1),
        ncols=_LEGEND_COLUMNS,
        frameon=False,
        borderaxespad=0,
    )


def _draw_rolling_coverage(
    axes: Axes, time: NDArray[Any], bands: list[Band], rows: Ints, window: int
) -> None:
    for band, color in zip(bands, _line_colors(len(bands)), strict=True):
        scored = rows[band.scored[rows]]
        rolling = rolling_coverage(band.missed[scored], window)
        if not len(rolling):
            continue
        # Thinning keeps the worst value of each stretch, so that no dip is hidden.
        starts = np.arange(0, len(rolling), len(rolling) // _MOST_POINTS + 1)
        worst = np.minimum.reduceat(rolling, starts)
        axes.plot(
            time[scored[window - 1 + starts]],
            100 * worst,
            color=color,
            linewidth=1,
            label=_percent(band.level),
        )
        axes.axhline(100 * band.level, color=color, linewidth=0.8, linestyle="--")
    if not axes.lines:
        note = f"fewer than {window} scored intervals"
        axes.text(0.5, 0.5, note, ha="center", color=GREY, transform=axes.transAxes)
        axes.set(xticks=[], yticks=[])
    axes.margins(x=0)
    axes.set_title(f"Coverage of the last {window} intervals (%); dashed: the level", loc="left")


def _draw_calibration(axes: Axes, bands: list[Band], rows: Ints) -> None:
    misses = {band.level: band.missed[rows[band.scored[rows]]] for band in bands}
    observed = {100 * level: 100 * (1 - m.mean()) for level, m in misses.items() if len(m)}
    low = max(min([*observed, *observed.values(), 90]) - 10, 0)
    axes.plot([low, 100], [low, 100], color=GREY, linewidth=0.8, linestyle="--")
    axes.plot(list(observed), list(observed.values()), "o-", color=BLUE, markersize=4)
    axes.set(xlabel="level (%)", ylabel="covered (%)")
    axes.set_title("Calibration", loc="left")
