"""Plays every series of a table in memory, on threads."""

from __future__ import annotations

import os
import threading
import warnings
from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor
from dataclasses import asdict

import numpy as np

from rescp._messages import Message, Option
from rescp.tables.batches import Batches
from rescp.tables.frames import NO_TIME, Floats, Ints
from rescp.tables.placement import Placement
from rescp.tables.plan import Planner
from rescp.tables.rows import Rows, find, spread
from rescp.tables.series import Player, Series
from rescp.tables.state import State

_WARNINGS: dict[str, tuple[str | Option, ...]] = {
    "far": (
        "forecasts look further ahead than the first cutoffs did, so their bounds are open; set ",
        Option("horizon"),
        " to the longest lead, in steps",
    ),
    "forecast": (
        "forecasts are new or changed, but the state is past their issue time; "
        "they keep the bounds issued then, if any",
    ),
    "actual": (
        "actuals are too old for the state to learn from; a larger ",
        Option("max_delay"),
        " waits longer",
    ),
}


class Run:
    """Fills in `bounds`: forecasts x 2 x levels x rows."""

    def __init__(
        self,
        table: Batches,
        planner: Planner,
        forecasts: list[str],
        features: list[str],
        state: State | None,
        progress: Callable[[int], object] | None,
    ) -> None:
        self.table, self.planner, self.state, self.progress = table, planner, state, progress
        self.issue = table.time if table.cutoff is None else table.cutoff
        self.forecasts = [table.numbers(name) for name in forecasts]
        self.features = table.covariates(features)
        self.bounds = np.empty((len(forecasts), 2, planner.levels, len(table.y)))
        self.notes: dict[str, list[Ints]] = {kind: [] for kind in _WARNINGS}  # row numbers
        self.stopped, self.lock, self.cells, self.reported = False, threading.Lock(), 0, 0
        if state is not None and len(table):
            columns = {"forecast_cols": forecasts, "features": features}
            has_id = bool(table.keys.ids)
            state.keep_to(
                planner.template, {**columns, **asdict(planner.request), "has_id": has_id}
            )
            for name in table.names:
                state.series.setdefault(str(name), Series())  # a CSV file's "7" is the series 7

    def play(self, n_threads: int | None) -> None:
        n_threads = n_threads or _usable_cores()
        batches = self.table.batches(4 * n_threads if n_threads > 1 else 1)
        queue = iter(batches)

        def work() -> None:
            try:
                for batch in queue:
                    for place in self.table.alike(batch):
                        self._play_alike(place)
            except CancelledError:
                pass
            except BaseException:
                self.stopped = True
                raise

        with ThreadPoolExecutor(n_threads) as pool:
            try:
                helpers = [pool.submit(work) for _ in range(min(n_threads, len(batches)) - 1)]
                work()
                for helper in helpers:
                    helper.result()
            finally:
                self.stopped = True
        for kind, parts in self.notes.items():
            if parts and len(rows := np.concatenate(parts)):
                first = self.table.describe(rows.min())
                message = Message(f"{len(rows)} ", *_WARNINGS[kind], f" (first: {first})")
                warnings.warn(message, stacklevel=4)
        if self.state is not None:
            self.state.save()
        elif not np.isfinite(self.bounds).any():
            warnings.warn(
                Message(
                    f"no bound is finite: each lead of a series first needs {self.planner.warmup} "
                    "past errors; give more history, or a lower ",
                    Option("level"),
                ),
                stacklevel=4,
            )

    def _play_alike(self, place: Ints) -> None:
        """`place` holds row numbers, as series x rows, of series that have the same times."""
        self._advance(0)
        undated = int(np.searchsorted(self.issue[place[0]], NO_TIME, "right"))
        if self.table.cutoff is not None:
            self._check_forecasts(place[:, :undated])
            self._check_actuals(place)
        if self.state is None:
            self._play_once(place, undated)
        else:
            for rows in place:
                self._play_on(self.state, rows)

    def _play_once(self, everything: Ints, undated: int) -> None:
        place, planner, times = everything[:, undated:], self.planner, self.table.time
        self.bounds[..., everything[:, :undated]] = np.nan
        keys = self.issue[place[0]], times[place[0]], self.table.local(place[0])
        plan = planner.plan(*keys)
        if plan is None:
            for bounds, forecast in zip(self.bounds, self.forecasts, strict=True):
                bounds[..., place] = planner.open_bounds(forecast[place]).transpose(1, 3, 0, 2)
            return
        placed = Placement(planner, plan, *keys, past=place[0, :0])
        self.notes["far"].append(place[:, placed.too_far].ravel())
        y = self.table.y[everything]
        if self.table.cutoff is not None:
            steps = np.append(find(placed.timeline, times[everything[0, :undated]]), placed.step)
            y = spread(y, steps, len(placed.timeline))
        x = _side_by_side(self.features, place)
        found = np.empty((len(place), 2, place.shape[1], planner.levels))
        for bounds, forecast in zip(self.bounds, self.forecasts, strict=True):
            for arrays in zip(y, forecast[place], x, found, strict=True):
                placed.replay(planner.new_model(plan), *arrays, self._advance)
            for side, level in np.ndindex(2, planner.levels):
                bounds[side, level][place] = found[:, side, :, level]

    def _play_on(self, state: State, place: Ints) -> None:
        table = self.table
        rows = Rows(
            self.issue[place],
            table.time[place],
            table.local(place),
            table.y[place],
            _side_by_side(self.forecasts, place),
            _side_by_side(self.features, place),
            np.full((len(place), *self.bounds.shape[:-1]), np.nan),
        )
        player = Player(
            self.planner, state.series[table.names[table.codes[place[0]]]], self._advance
        )
        player.play_on(rows)
        self.bounds[..., place] = rows.bounds.transpose(1, 2, 3, 0)
        for kind, times in player.notes.items():
            self.notes[kind].append(place[np.isin(rows.time, times)])

    def _check_forecasts(self, undated: Ints) -> None:
        for forecast in self.forecasts:
            if len(given := undated[~np.isnan(forecast[undated])]):
                raise ValueError(f"the forecast for {self.table.describe(given[0])} needs a cutoff")

    def _check_actuals(self, place: Ints) -> None:
        table = self.table
        order = np.argsort(time := table.time[place[0]], kind="stable")
        firsts = np.flatnonzero(np.append(True, np.diff(time[order]) != 0))
        if len(firsts) == len(order):
            return
        y = table.y[place[:, order]]
        least, most = np.fmin.reduceat(y, firsts, axis=1), np.fmax.reduceat(y, firsts, axis=1)
        for series, index in np.argwhere(least < most)[:1]:
            raise ValueError(
                f"{table.keys.target!r} is both {least[series, index]} and {most[series, index]} "
                f"for the time of {table.describe(place[series, order[firsts[index]]])}; "
                "keep one actual for each time"
            )

    def _advance(self, cells: int) -> None:
        if self.stopped:
            raise CancelledError
        if self.progress is not None and cells:
            with self.lock:
                self.cells += cells
                rows = self.cells // len(self.forecasts) - self.reported
                self.reported += rows
                self.progress(rows)


def _usable_cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def _side_by_side(columns: list[Floats], place: Ints) -> Floats:
    values = np.empty((*place.shape, len(columns)))
    for index, column in enumerate(columns):
        values[..., index] = column[place]
    return values
