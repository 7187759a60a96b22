"""Stage 5: plays every series through its model, on threads."""

from __future__ import annotations

import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor
from itertools import compress, pairwise
from typing import NamedTuple, Protocol

import numpy as np

from rescp import _core
from rescp.tables.borrowing import Group
from rescp.tables.frames import Floats, Ints, Mask
from rescp.tables.rows import Order, Rows
from rescp.tables.wanted import Extras

# As `Note` and `Results::details` in the core.
WIDENED, STALLED = 1, 2
DETAILS = ("lead", "errors_seen", "steps_since_actual", "bias", "scale")

_ROWS_PER_BATCH = 1 << 16
_BATCHES_PER_THREAD = 8  # so that threads finish together
_ROWS_WORTH_A_THREAD = 2000


class Models(Protocol):
    """Where a job keeps one forecast's settled models."""

    def start(self, series: Ints) -> list[tuple[bytes, int, bool]]: ...
    def finish(self, series: Ints, outcomes: list[_core.SeriesOutcome]) -> None: ...


class Progress:
    """Tells the user's callback what share of the user's rows is done, and stops all threads."""

    def __init__(self, callback: Callable[[int], object] | None, rows: int, work: int) -> None:
        self.stopped = False
        self._callback, self._rows, self._work = callback, rows, max(work, 1)
        self._lock, self._done, self._told = threading.Lock(), 0, 0

    def __call__(self, work: int) -> None:
        if self.stopped:
            raise CancelledError
        if self._callback is None:
            return
        with self._lock:
            self._done = min(self._done + work, self._work)
            if rows := self._done * self._rows // self._work - self._told:
                self._told += rows
                self._callback(rows)


class Stage(NamedTuple):
    """What all of a call's forecasts are played with."""

    request: _core.TableRequest
    levels: int
    threads: int
    progress: Progress
    groups: list[Group]  # empty without sharing


class Replay:
    """Plays one forecast column. Rows that are not issued keep NaN."""

    def __init__(
        self,
        stage: Stage,
        rows: Rows,
        order: Order,
        forecast: Floats,
        *,
        first_actual: Mask | None = None,
        details: bool = False,
        extras: Extras | None = None,
    ) -> None:
        self._stage, self._lengths = stage, np.diff(order.starts)
        self.bounds = np.full((2 * stage.levels, len(rows)), np.nan)  # lower and upper by level
        self.notes = np.zeros(len(rows), np.uint8)
        self.details = np.full((len(DETAILS) * details, len(rows)), np.nan)
        self.own_shares = np.ones(len(rows) if stage.groups else 0, np.float32)
        fresh = np.zeros(0, np.uint8) if first_actual is None else first_actual.view(np.uint8)
        columns = order.rows, order.starts, rows.cutoff, rows.time, rows.y, fresh, forecast
        results = self.bounds, self.notes, self.details, self.own_shares
        self._sheet = _core.Sheet(stage.request, rows.covariates, *columns, *results)
        if extras is not None:
            self._sheet.ask_for(extras.for_core)

    def borrow(self, borrowers: Mask) -> dict[int, _core.SeriesOutcome]:
        """Give these series' young rows their fleet's intervals. Return where each youth ends."""
        outcomes: dict[int, _core.SeriesOutcome] = {}
        for group in self._stage.groups:
            if (borrows := borrowers[group.series]).any():
                found = self._sheet.lend(
                    group.series, group.keys, borrows.view(np.uint8), self._stage.threads
                )
                outcomes.update(compress(zip(group.series.tolist(), found, strict=True), borrows))
        return outcomes

    def play_own(self, series: Mask, models: Models | None = None, settles: bool = False) -> None:
        """Play these series through models of their own, where they need one."""
        lengths, progress = self._lengths * series, self._stage.progress
        threads = max(min(self._stage.threads, int(lengths.sum()) // _ROWS_WORTH_A_THREAD), 1)
        batches = _batches(lengths, threads)
        queue = iter(batches)

        def work() -> None:
            try:
                for batch in queue:
                    job = [] if models is None else models.start(batch)
                    outcomes = self._sheet.play(batch, job, settles, progress)
                    if models is not None:
                        models.finish(batch, outcomes)
            except CancelledError:
                pass
            except BaseException:
                progress.stopped = True
                raise

        if (helpers := min(threads, len(batches)) - 1) < 1:
            return work()
        with ThreadPoolExecutor(helpers) as pool:
            try:
                futures = [pool.submit(work) for _ in range(helpers)]
                work()
                for future in futures:
                    future.result()
            except BaseException:
                progress.stopped = True
                raise


def _batches(lengths: Ints, threads: int) -> list[Ints]:
    """Split the series that have rows into batches, longest first."""
    series = np.argsort(-lengths, kind="stable")[: np.count_nonzero(lengths)]
    before = np.cumsum(lengths[series]) - lengths[series]
    size = min(_ROWS_PER_BATCH, int(lengths.sum()) // (_BATCHES_PER_THREAD * threads) + 1)
    edges = [*np.flatnonzero(np.diff(before // size, prepend=-1)).tolist(), len(series)]
    return [series[first:last] for first, last in pairwise(edges)]
