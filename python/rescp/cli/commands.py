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

import rescp
from rescp import _core, tables
from rescp._extras import require
from rescp.cli import reading, writing
from rescp.tables.columns import find_bounds
from rescp.tables.frames import find_column, listed


def intervals(args: Namespace) -> None:
    methods = {name.casefold(): method for name, method in rescp.METHODS.items()}
    method: Any = methods.get(args.method.casefold().replace("-", ""))
    if method is None:
        raise ValueError(f"no method {args.method!r}; --method may be {listed(rescp.METHODS)}")
    model = method(side=args.side, bounds=(args.min, args.max))
    _check_output(args.output, state=args.state)
    if (
        args.state
        and args.input != "-"
        and Path(args.state).resolve() == Path(args.input).resolve()
    ):
        raise ValueError("--state must not be the input file")
    table, names = reading.read(args, args.feature or [])
    with _progress_bar(len(table)) as progress:
        result = tables.intervals(
            table,
            model,
            level=args.level,
            horizon=args.horizon,
            season=() if args.season == [0] else args.season,
            state=args.state,
            max_delay=args.max_delay,
            n_threads=args.threads,
            progress=progress,
            **names,
        )
    writing.write(result, args.output)


def evaluate(args: Namespace) -> None:
    _check_output(args.output, input=args.input)
    table, keys = _read_intervals(args)
    scores = tables.evaluate(table, by=args.by, side=args.side, window=args.window, **keys)
    if args.output is None and sys.stdout.isatty():
        writing.show(scores)
    else:
        writing.write(scores, args.output)


def plot(args: Namespace) -> None:
    require("matplotlib", extra="plot")
    import matplotlib

    matplotlib.use("agg")
    _check_output(args.output, input=args.input)
    table, keys = _read_intervals(args)
    options = {name: getattr(args, name) for name in ("series", "horizon", "last", "window")}
    picture = io.BytesIO()
    figure = tables.plot(table, **options, **keys)
    figure.savefig(picture, format=Path(args.output).suffix[1:] or "png", dpi=120)
    _core.write_atomically(args.output, picture.getvalue())


@contextmanager
def _progress_bar(rows: int) -> Iterator[Callable[[int], object] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from tqdm import tqdm

    with tqdm(total=rows, unit=" rows", unit_scale=True, delay=1, leave=False) as bar:
        yield bar.update


def _read_intervals(args: Namespace) -> tuple[Any, dict[str, Any]]:
    """Read a file that has intervals, leaving out those of forecasts that were not asked for."""
    table, keys = reading.read(args, [])
    del keys["features"]
    found = find_bounds(table.column_names)
    wanted = [find_column(list(found), name, "forecast_col") for name in keys.pop("forecast_cols")]
    for forecast in found.keys() - (wanted or found):
        table = table.drop_columns([name for pair in found[forecast].values() for name in pair])
    return table, keys


def _check_output(output: str | None, **others: str | None) -> None:
    """Refuse before the work, not after it."""
    if output is None:
        return
    path = Path(output)
    if path.is_dir() or not path.parent.is_dir():
        raise ValueError(f"cannot write {output!r}; name a file in a folder that exists")
    for role, other in others.items():
        if other is not None and os.path.realpath(other) == os.path.realpath(path):
            raise ValueError(f"{output!r} is the {role} file; choose another --output")
