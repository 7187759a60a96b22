"""One series over the many runs of a scheduled job."""

from __future__ import annotations

import copy
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from rescp.model import Model
from rescp.tables.frames import NO_TIME, Floats, Ints
from rescp.tables.placement import Placement
from rescp.tables.plan import Plan, Planner
from rescp.tables.rows import Rows


@dataclass
class Series:
    """All that a later run needs in order to continue."""

    rows: Rows | None = None  # recent ones, with the intervals that they were given
    plan: Plan | None = None
    models: list[Model] = field(default_factory=list)  # one for each forecast column
    timeline: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    first_step: int = 0  # the step of timeline[0]
    issued: int = NO_TIME  # rows with an `issue` up to this one have their final intervals


@dataclass
class Player:
    """Works on one series. `notes` collects what the caller should be warned of."""

    planner: Planner
    series: Series
    progress: Callable[[int], None]
    notes: dict[str, Ints] = field(default_factory=dict)  # kind -> times of the rows concerned

    def play_on(self, new: Rows) -> None:
        """Fill in `new.bounds`, continuing from earlier runs and preparing for the next."""
        series = self.series
        old = new[:0] if series.rows is None else series.rows
        rows, place, done = self._merge(old, new)
        if series.plan is not None:
            self._backfill(series.plan, old, rows)
        if self._start(rows[done:]):
            final = max(done, self._count_final(rows))
            self._play(series, rows[done:final], rows)
            if final < len(rows):
                draft = copy.copy(series)
                draft.models = [copy.copy(model) for model in series.models]
                self._play(draft, rows[final:], rows)
        new.bounds[:] = rows.bounds[place]
        keep = (rows.issue > series.issued) | (rows.time >= self._forget_old_steps())
        keep[place] = True  # so that the same input gives the same result again
        series.rows = rows[keep]

    def _start(self, rows: Rows) -> bool:
        """Make the models if the rows allow. Until they do, every interval is open."""
        series = self.series
        if series.plan is None:
            series.plan = self.planner.plan(rows.issue, rows.time, rows.local)
            if series.plan is None:
                rows.bounds[:] = self.planner.open_bounds(rows.forecast.T).transpose(2, 0, 1, 3)
                return False
            series.models = [self.planner.new_model(series.plan) for _ in rows.forecast.T]
        return True

    def _play(self, series: Series, rows: Rows, actuals: Rows) -> None:
        """Issue `rows`, moving the clock as far as the last of them needs."""
        if series.plan is None or not len(rows):
            return
        placed = Placement(
            self.planner,
            series.plan,
            rows.issue,
            rows.time,
            rows.local,
            series.timeline,
            series.first_step,
        )
        self.note("far", rows.time[placed.too_far])
        y = actuals.actuals_at(placed.timeline)
        for column, model in enumerate(series.models):
            bounds = rows.bounds[:, column].swapaxes(0, 1)
            placed.replay(model, y, rows.forecast[:, column], rows.x, bounds, self.progress)
        series.timeline, series.issued = placed.timeline, int(rows.issue[-1])

    def _count_final(self, rows: Rows) -> int:
        """Count the rows whose issue time has come. A later run may still improve the others."""
        assert self.series.plan is not None
        count = _count_through_last(~np.isnan(rows.forecast))
        if self.planner.request.has_cutoff:
            return rows.count_through(rows.issue[count - 1]) if count else 0
        known = _count_through_last(~np.isnan(rows.y))
        if not known and self.series.models[0].time:
            return 0
        reach = self.series.plan.leads[0]
        # The rows before the first tick are issued together with it.
        return min(count, known + reach) if count >= reach or len(self.series.timeline) else 0

    def _merge(self, old: Rows, new: Rows) -> tuple[Rows, Ints, int]:
        """Return all rows, where the new ones are among them, and how many are already issued."""
        series = self.series
        both = Rows.join([old, new])
        order = np.lexsort((both.time, both.issue))  # stable: an old row precedes its new twin
        first = np.append(True, (np.diff(both.issue[order]) | np.diff(both.time[order])) != 0)
        rows = both[order[first]]
        place = np.empty(len(both), np.int64)
        place[order] = np.cumsum(first) - 1
        unseen, place = order[first][place[len(old) :]] >= len(old), place[len(old) :]

        times = np.unique(rows.time)
        actuals = _prefer(new.actuals_at(times), old.actuals_at(times))
        rows.y = actuals[np.searchsorted(times, rows.time)]

        before = rows.forecast[place]
        changed = (~np.isnan(new.forecast) & ((new.forecast != before) | unseen[:, None])).any(
            axis=1
        )
        done = rows.count_through(series.issued)
        if self.planner.request.has_cutoff and (changed & (new.issue == series.issued)).any():
            done = rows.count_through(series.issued - 1)  # the clock still stands at that cutoff
        late = place < done
        self.note("forecast", new.time[changed & late])
        rows.forecast[place[~late]] = _prefer(new.forecast, before)[~late]
        rows.x[place[~late]] = _prefer(new.x, rows.x[place])[~late]
        return rows, place, done

    def _backfill(self, plan: Plan, old: Rows, rows: Rows) -> None:
        """Hand over the actuals of steps that the clock passed without them."""
        series = self.series
        passed = series.timeline[: series.models[0].time - series.first_step]
        actuals = rows.actuals_at(passed)
        for index in np.flatnonzero(np.isnan(old.actuals_at(passed)) & ~np.isnan(actuals)).tolist():
            for model in series.models:
                model.backfill(series.first_step + index, actuals[index])
        if series.first_step:
            times = np.unique(rows.time[(rows.time < series.timeline[0]) & ~np.isnan(rows.y)])
            self.note("actual", times[np.isnan(old.actuals_at(times))])

    def _forget_old_steps(self) -> int:
        """Drop the steps that no actual can reach any more, and return the oldest time left."""
        series = self.series
        if series.plan is None or not len(series.timeline):
            return NO_TIME
        first = max(series.models[0].time - self.planner.max_delay(series.plan), series.first_step)
        series.timeline, series.first_step = series.timeline[first - series.first_step :], first
        return int(series.timeline[0])

    def note(self, kind: str, times: Ints) -> None:
        if len(times):
            self.notes[kind] = np.append(self.notes.get(kind, times[:0]), times)


def _prefer(values: Floats, otherwise: Floats) -> Floats:
    return np.where(np.isnan(values), otherwise, values)


def _count_through_last(mask: NDArray[np.bool_]) -> int:
    """Count the rows up to the last one that has a true value."""
    marked = np.nonzero(mask)[0]
    return int(marked[-1]) + 1 if len(marked) else 0
