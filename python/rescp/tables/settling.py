"""Stage 6, for a job: keeps the bounds that it has issued, and the rows that it still needs."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from rescp import _core
from rescp.tables import memory
from rescp.tables.frames import NO_TIME, Floats, Ints, Mask
from rescp.tables.job import Job, SettledModels
from rescp.tables.merging import Merged
from rescp.tables.replaying import WIDENED, Replay
from rescp.tables.rows import Rows

# Of an input that holds a series from its start, and so can give older bounds again by itself.
_SETTLED_ROWS_KEPT = 2048
_LAST_TIME = int(np.iinfo(np.int64).max)


class Settler:
    """Hands one forecast's models to the core, and takes them back as they settle further."""

    def __init__(self, models: SettledModels, is_new: Mask, lengths: Ints, forecasts: int) -> None:
        """`lengths` has the rows that each series will play, for each of `forecasts` columns."""
        self.newest_actual = np.full(len(is_new), NO_TIME)
        self._models, self._is_new, self._lengths = models, is_new, lengths
        self._all_rows, self._rows, self._bytes = forecasts * int(lengths.sum()), 0, 0
        self._lock, self._limit = threading.Lock(), memory.limit()

    def note_youths(self, outcomes: dict[int, _core.SeriesOutcome]) -> None:
        series = np.fromiter(outcomes, np.int64)
        self._models.youth_end[series] = [one.cutoff for one in outcomes.values()]
        self.newest_actual[series] = [one.newest_actual for one in outcomes.values()]

    def start(self, series: Ints) -> list[tuple[bytes, int, bool]]:
        saved = [self._models.saved[i] for i in series.tolist()]
        cutoffs, is_new = self._models.cutoff[series].tolist(), self._is_new[series].tolist()
        return list(zip(saved, cutoffs, is_new, strict=True))

    def finish(self, series: Ints, outcomes: list[_core.SeriesOutcome]) -> None:
        models, size = self._models, 0
        for i, outcome in zip(series.tolist(), outcomes, strict=True):
            if outcome.step:
                self.newest_actual[i] = outcome.newest_actual
            if outcome.cutoff != NO_TIME:
                models.saved[i] = outcome.take_model()
                models.cutoff[i], models.awaited_from[i] = outcome.cutoff, outcome.awaited_from
            size += len(models.saved[i])
        with self._lock:
            self._rows += int(self._lengths[series].sum())
            self._bytes += size
            memory.check(self._bytes * self._all_rows // self._rows, self._limit)


@dataclass
class Extent:
    """How far the rows of this run's input reach, in each series."""

    first_cutoff: Ints
    last_cutoff: Ints
    last_time: Ints
    has_row: Mask  # of the merged rows

    @classmethod
    def of(cls, merged: Merged) -> Extent:
        rows, has_row = merged.rows, np.zeros(len(merged.rows), bool)
        has_row[merged.place] = True
        dated = has_row & (rows.cutoff != NO_TIME)
        return cls(
            by_series(np.minimum, np.where(dated, rows.cutoff, _LAST_TIME), merged.starts),
            by_series(np.maximum, np.where(dated, rows.cutoff, NO_TIME), merged.starts),
            by_series(np.maximum, np.where(has_row, rows.time, NO_TIME), merged.starts),
            has_row,
        )


def by_series(reduce: np.ufunc, values: Ints | Mask, starts: Ints) -> Ints:
    """Reduce each series' ordered rows. One without rows gets NO_TIME."""
    result, has_rows = np.full(len(starts) - 1, NO_TIME), np.diff(starts) > 0
    result[has_rows] = reduce.reduceat(values, starts[:-1][has_rows])
    return result


def keep_issued(
    merged: Merged,
    extent: Extent,
    forecast: int,
    played: Replay,
    is_open: Mask,
    levels: Sequence[float],
    settler: Settler,
) -> Mask:
    """Put one forecast's new bounds in the rows, where none were issued or those no longer hold.

    Return the rows whose old bounds no longer hold.
    """
    rows, series = merged.rows, merged.rows.series
    was_played = is_open & ~np.isnan(played.bounds[0])
    provisional, revised = rows.provisional[forecast], merged.revised[forecast]
    is_void = revised | provisional
    is_revised_series = (by_series(np.maximum, revised, merged.starts) > 0)[series]
    if is_revised_series.any():
        # The input's newest forecasts are still ahead, and gain from what came with them.
        is_void |= (
            is_revised_series & (rows.cutoff == extent.last_cutoff[series]) & np.isnan(rows.y)
        )
        # A cutoff beyond all that the input speaks of, and beyond the actuals, was misdated.
        beyond = rows.cutoff > np.maximum(extent.last_time, settler.newest_actual)[series]
        provisional = provisional | (is_revised_series & beyond)
    rows.provisional[forecast] = (provisional & ~extent.has_row) | (played.notes == WIDENED)

    bounds = rows.bounds[2 * len(levels) * forecast :]
    replaced = [was_played & (is_void | np.isnan(bounds[2 * k])) for k in range(len(levels))]
    for index, new in enumerate(played.bounds):
        np.copyto(bounds[index], new, where=replaced[index // 2])
    _nest(bounds, replaced, np.argsort(levels).tolist())
    void: Mask = was_played & is_void
    return void


def _nest(bounds: list[Floats], is_new: list[Mask], ascending: list[int]) -> None:
    """Fit the bounds of a level that was added between those that were issued."""
    for levels, inwards in (ascending, False), (ascending[::-1], True):
        for other, level in pairwise(levels):
            for side, limit in enumerate((np.fmax, np.fmin) if inwards else (np.fmin, np.fmax)):
                own = bounds[2 * level + side]
                limit(own, bounds[2 * other + side], out=own, where=is_new[level])


def rows_to_keep(job: Job, merged: Merged, place: Ints, holds_start: Mask) -> Rows:
    """Return the rows that later runs will play, and those at `place`, which may come again."""
    rows, series = merged.rows, merged.rows.series
    settled = np.min([models.cutoff for models in job.models.values()], axis=0)
    awaited = np.min([models.awaited_from for models in job.models.values()], axis=0)
    keep = (rows.cutoff > settled[series]) | (rows.time >= awaited[series])
    # A fleet is not saved, but learned again from its series' youths.
    youth_end = np.max([models.youth_end for models in job.models.values()], axis=0)
    keep |= np.where(rows.cutoff == NO_TIME, rows.time, rows.cutoff) <= youth_end[series]
    # What the latest input of a series brought may come again, until the series' next.
    keep |= (np.bincount(series[merged.place], minlength=len(settled)) == 0)[series]
    ends = by_series(np.maximum, np.where(keep, 0, np.arange(len(rows))), merged.starts)
    own = series[place]
    keep[place[~holds_start[own] | (place > ends[own] - _SETTLED_ROWS_KEPT)]] = True
    return rows if keep.all() else rows[keep]
