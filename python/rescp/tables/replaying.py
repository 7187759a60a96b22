"""Stage 4: plays every series through its model, on threads."""

from __future__ import annotations

import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from rescp import _core
from rescp.tables.frames import Floats, Ints, Mask
from rescp.tables.rows import DisagreementError, Order, Rows
from rescp.tables.wanted import Sheet

# As `Note` and `Detail` in the core.
WIDENED, STALLED = 1, 2
DETAILS = ("lead", "errors_seen", "steps_since_actual", "bias", "scale")

_ROWS_PER_BATCH = 1 << 16
_BATCHES_PER_THREAD = 8  # so that threads finish together
_ROWS_WORTH_A_THREAD = 2000


class Models(Protocol):
    """Where a job keeps one forecast's settled models."""

    def start(self, series: Ints) -> list[tuple[bytes, int, bool]]: ...
    def finish(self, series: Ints, outcomes: list[_core.SeriesOutcome]) -> None: ...


@dataclass
class Played:
    """One forecast's results, by row. Rows that were not issued have NaN."""

    bounds: Floats  # for each level the lower and the upper, by rows
    notes: NDArray[np.uint8]
    details: Floats  # DETAILS by rows, if they were asked for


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

    def replay(
        self,
        rows: Rows,
        order: Order,
        forecast: Floats,
        *,
        models: Models | None = None,
        settles: bool = False,
        first_actual: Mask | None = None,
        details: bool = False,
        sheet: Sheet | None = None,
    ) -> Played:
        request, levels, threads, progress = self
        played = Played(
            np.full((2 * levels, len(rows)), np.nan),
            np.zeros(len(rows), np.uint8),
            np.full((len(DETAILS) * details, len(rows)), np.nan),
        )
        fresh = np.zeros(0, np.uint8) if first_actual is None else first_actual.view(np.uint8)
        columns = order.rows, order.starts, rows.cutoff, rows.time, rows.y, fresh, forecast
        results = played.bounds, played.notes, played.details, sheet and sheet.for_core
        threads = max(min(threads, len(rows) // _ROWS_WORTH_A_THREAD), 1)
        batches = _batches(np.diff(order.starts), threads)
        queue = iter(batches)

        def work() -> None:
            try:
                for series in queue:
                    job = [] if models is None else models.start(series)
                    outcomes = _core.replay(
                        request, series, job, settles, *columns, rows.covariates, *results, progress
                    )
                    if isinstance(outcomes, tuple):
                        raise DisagreementError(*outcomes)
                    if models is not None:
                        models.finish(series, outcomes)
            except CancelledError:
                pass
            except BaseException:
                progress.stopped = True
                raise

        if (helpers := min(threads, len(batches)) - 1) < 1:
            work()
            return played
        with ThreadPoolExecutor(helpers) as pool:
            try:
                futures = [pool.submit(work) for _ in range(helpers)]
                work()
                for future in futures:
                    future.result()
            except BaseException:
                progress.stopped = True
                raise
        return played


def _batches(lengths: Ints, threads: int) -> list[Ints]:
    """Split the series that have rows into batches, longest first."""
    series = np.argsort(-lengths, kind="stable")[: np.count_nonzero(lengths)]
    before = np.cumsum(lengths[series]) - lengths[series]
    size = min(_ROWS_PER_BATCH, int(lengths.sum()) // (_BATCHES_PER_THREAD * threads) + 1)
    edges = [*np.flatnonzero(np.diff(before // size, prepend=-1)).tolist(), len(series)]
    return [series[first:last] for first, last in pairwise(edges)]
