"""The commands that work on files."""

from __future__ import annotations

import io
import os
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa

import rescp
from rescp import _core, tables
from rescp._extras import require
from rescp.cli import cells, reading, steps, writing
from rescp.cli.roles import Roles, keywords, share_of
from rescp.tables.columns import find_bounds
from rescp.tables.frames import find_column, listed


def intervals(args: Namespace) -> None:
    _play(
        args, tables.intervals, quantiles=_quantiles(args), joint=args.joint, details=args.details
    )


def totals(args: Namespace) -> None:
    _play(args, tables.totals, how=args.how, quantiles=_quantiles(args))


def paths(args: Namespace) -> None:
    _play(args, tables.paths, n=args.n, seed=args.seed)


def _quantiles(args: Namespace) -> Any:
    given = args.quantiles
    return int(given[0]) if given and len(given) == 1 and given[0].is_integer() else given


def _play(args: Namespace, verb: Callable[..., Any], **own: Any) -> None:
    methods = {name.casefold(): method for name, method in rescp.METHODS.items()}
    method: Any = methods.get(args.method.casefold().replace("-", ""))
    if method is None:
        raise ValueError(f"no method {args.method!r}; --method may be {listed(rescp.METHODS)}")
    limits = None if args.min is None and args.max is None else (args.min, args.max)
    model = method(**_given(side=args.side, bounds=limits))
    _check_table_output(args.output, state=args.state, history=args.history)
    for role, source in (("input", args.input), ("history", args.history)):
        if args.state and source not in (None, "-") and _same_file(args.state, source):
            raise ValueError(f"--state must not be the {role} file")
    if args.input == args.history:
        raise ValueError("--history must not be the input file")
    table = reading.read(args.input, args, forecasts_only=args.history is not None)
    history = None if args.history is None else reading.read(args.history, args)
    options = _given(
        level=args.level,
        horizon=args.horizon,
        season=() if args.season == [0] else args.season,
        forecast_cols=args.forecast_col,
        features=args.feature,
        history=history,
        issued_at=args.issued_at,
        share=share_of(args),
        band_cols=args.band_cols,
        tick=args.tick,
        state=args.state,
        max_delay=args.max_delay,
        n_threads=args.threads,
        **own,
    )
    rows = len(table) + (0 if history is None else len(history))
    with _remedy_for_steps(table, args), _progress_bar(rows) as progress:
        result = verb(table, model=model, progress=progress, **options, **keywords(args))
    writing.write(result, args.output)


def evaluate(args: Namespace) -> None:
    _check_table_output(args.output, input=args.input)
    options = _given(by=args.by, side=args.side, window=args.window)
    _report(tables.evaluate(_read_intervals(args), **options, **keywords(args)), args.output)


def status(args: Namespace) -> None:
    _check_table_output(args.output, state=args.state)
    series = _series(args)
    _report(rescp.status(args.state, series=series, at=args.at, backend="pyarrow"), args.output)


def plot(args: Namespace) -> None:
    require("matplotlib", extra="plot")
    import matplotlib
    from matplotlib.backend_bases import FigureCanvasBase

    matplotlib.use("agg")
    _check_output(args.output, input=args.input)
    kind = Path(args.output).suffix[1:].lower() or "png"
    if kind not in FigureCanvasBase.get_supported_filetypes():
        raise ValueError(
            f"cannot write the format of {args.output!r}; end --output in .png, .svg or .pdf"
        )
    series = _series(args)
    options = _given(series=series, horizon=args.horizon, last=args.last, window=args.window)
    picture = io.BytesIO()
    figure = tables.plot(_read_intervals(args), **options, **keywords(args))
    figure.savefig(picture, format=kind, dpi=120)
    _core.write_atomically(args.output, picture.getvalue())


def _given(**options: Any) -> dict[str, Any]:
    """Leave the options that the user did not set to the library."""
    return {name: value for name, value in options.items() if value is not None}


def _report(table: Any, output: str | None) -> None:
    if output is None and sys.stdout.isatty():
        writing.show(table)
    else:
        writing.write(table, output)


def _series(args: Namespace) -> str | tuple[str, ...] | None:
    names = tuple(map(cells.series_name, args.series or ()))
    return names[0] if len(names) == 1 else names or None


@contextmanager
def _remedy_for_steps(table: Any, args: Namespace) -> Iterator[None]:
    """The library refuses times in a job of steps, but cannot know that they were numbers."""
    try:
        yield
    except ValueError:
        has_dates = pa.types.is_temporal(table[Roles.named_in(args).time].type)
        if has_dates and steps.job_counts_them(args):
            raise ValueError(
                f"{args.state!r} was begun with numbered steps, but this run has times; if the "
                "file holds numbers or periods, set --time-format to steps, and otherwise begin "
                "a new state file"
            ) from None
        raise


@contextmanager
def _progress_bar(rows: int) -> Iterator[Callable[[int], object] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from tqdm import tqdm

    with tqdm(total=rows, unit=" rows", unit_scale=True, delay=1, leave=False) as bar:
        yield bar.update


def _read_intervals(args: Namespace) -> Any:
    """Read a file that has intervals, leaving out those of forecasts that were not asked for."""
    table = reading.read(args.input, args)
    found = find_bounds(table.column_names)
    wanted = [find_column(list(found), name, "forecast_col") for name in args.forecast_col or ()]
    for forecast in found.keys() - (wanted or found):
        table = table.drop_columns([name for pair in found[forecast].values() for name in pair])
    return table


def _check_table_output(output: str | None, **others: str | None) -> None:
    _check_output(output, **others)
    if output is not None:
        writing.format_of(output)


def _check_output(output: str | None, **others: str | None) -> None:
    """Refuse before the work, not after it."""
    if output is None:
        return
    path = Path(output)
    if path.is_dir() or not path.parent.is_dir():
        raise ValueError(f"cannot write {output!r}; name a file in a folder that exists")
    for role, other in others.items():
        if other is not None and _same_file(other, output):
            raise ValueError(f"{output!r} is the {role} file; choose another --output")


def _same_file(one: str, other: str) -> bool:
    return os.path.realpath(one) == os.path.realpath(other)
