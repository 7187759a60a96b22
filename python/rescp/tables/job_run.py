"""One run of a scheduled job."""

from __future__ import annotations

from typing import Any

import numpy as np

from rescp.tables import job_extras, replaying, settling, warning
from rescp.tables.borrowing import find_groups
from rescp.tables.frames import NO_TIME, Floats, Ints
from rescp.tables.inputs import Inputs
from rescp.tables.job import Job
from rescp.tables.merging import merge
from rescp.tables.replaying import Progress, Replay
from rescp.tables.rows import refusing_disagreements
from rescp.tables.run import Callback, make_stage, replay_given, warn_unless_finite
from rescp.tables.wanted import Extras, Wanted


class JobRun:
    """Brings `job` up to date with the inputs. Series that they do not name wait as they are."""

    def __init__(self, inputs: Inputs, job: Job, path: str, threads: int) -> None:
        self._inputs, self._job, self._threads = inputs, job, threads
        self._is_first_run = not job.fixed
        self.changed = self._follow_options(path)
        held = job.rows
        self._given = given = inputs.given(list(job.models), threads)
        self._is_new = np.diff(np.searchsorted(held.series, np.arange(len(job.names) + 1))) == 0
        self._is_named = np.diff(given.order.starts) > 0
        settled = [models.cutoff for models in job.models.values()]
        with refusing_disagreements(inputs.table):
            self._merged = merge(held, given.rows, len(job.names), threads, settled)
        job.rows = self._merged.rows
        self._place: Ints = self._merged.place[given.place]  # of the table's rows
        self._extent = settling.Extent.of(self._merged)
        is_young = np.max(settled, axis=0) == NO_TIME
        earliest = np.minimum(job.first_cutoff, self._extent.first_cutoff)
        job.first_cutoff[is_young] = earliest[is_young]
        job.first_cutoff[self._is_new] = self._extent.first_cutoff[self._is_new]
        self._holds_start = self._extent.first_cutoff <= job.first_cutoff
        self._find_news()

    def _follow_options(self, path: str) -> bool:
        inputs, job, table = self._inputs, self._job, self._inputs.table
        features = inputs.call.features
        fixed: dict[str, Any] = {
            "features": features,
            "time_kind": table.time_kind,
            "has_id": bool(table.keys.ids),
        }
        fixed["share"] = inputs.call.share
        changed = job.keep_to(inputs.options, fixed, path)
        if len(before := job.columns.get("ids", table.keys.ids)) != len(table.keys.ids):
            raise ValueError(
                f"{path!r} names its series by {before}, but this run by {list(table.keys.ids)}; "
                "keep to that, or begin a new state file"
            )
        job.keep_to_zone(table.zone, int(table.time.min()), path)
        job.columns = {
            "ids": list(table.keys.ids),
            "time": table.keys.time,
            "feature_widths": dict(zip(features, inputs.feature_widths, strict=True)),
        }
        job.add_series(*inputs.number_series(job.names))
        for name in inputs.forecasts:
            if name not in job.models:
                job.add_forecast(name)
        if group_names := inputs.group_names():
            groups = [group_names.get(*pair) for pair in zip(job.names, job.groups, strict=True)]
            changed |= groups != job.groups
            job.groups = groups
        if wanted := inputs.call.wanted:
            keys = [key for group in wanted.keys(inputs.options.levels) for key in group]
            changed |= job.add_extras(inputs.forecasts, keys)
        return changed

    def _find_news(self) -> None:
        """Leave out what is too old for the settled models, and see if anything else is new."""
        merged, rows, models = self._merged, self._merged.rows, self._job.models.values()
        too_old = rows.time < np.min([m.awaited_from for m in models], axis=0)[rows.series]
        # Of a series given from its start, the old actuals that the job let go are no news.
        is_news = merged.new_actual & ~(merged.first_actual & self._holds_start[rows.series])
        self._inputs.warnings.add(warning.OLD_ACTUAL, (is_news & too_old)[self._place])
        merged.first_actual &= ~too_old
        self.changed |= bool((merged.new_actual & ~too_old).any())
        for settled, revised in zip(models, merged.revised, strict=True):
            is_open = rows.cutoff > settled.cutoff[rows.series]
            revised &= is_open
            self.changed |= bool(revised.any() or (merged.added & is_open).any())

    def play(self, callback: Callback) -> Any:
        inputs, job, merged, rows = self._inputs, self._job, self._merged, self._merged.rows
        lengths, order = np.diff(merged.starts) * self._is_named, merged.order
        progress = Progress(callback, len(inputs.table), int(lengths.sum()) * len(job.models))
        groups = find_groups(job.names, job.groups) if inputs.call.share else []
        stage = make_stage(inputs, rows, self._threads, progress, groups)
        bounds, by_forecast, wanted = {}, {}, inputs.call.wanted
        for index, (name, models) in enumerate(job.models.items()):
            is_open = rows.cutoff > models.cutoff[rows.series]
            settler = settling.Settler(models, self._is_new, lengths, len(job.models))
            asked = wanted if name in inputs.forecasts else Wanted()
            held = [key for forecast, key in job.extra_keys or () if forecast == name]
            extras = (
                None if job.extra_keys is None else Extras(asked, inputs, rows, self._place, held)
            )
            played = Replay(
                stage,
                rows,
                order,
                rows.forecasts[index],
                first_actual=merged.first_actual,
                extras=extras,
            )
            settler.note_youths(played.borrow(self._is_named & models.may_borrow))
            played.play_own(self._is_named, settler, self.changed)
            is_void = settling.keep_issued(
                merged, self._extent, index, played, is_open, inputs.options.levels, settler
            )
            if extras is not None:
                job_extras.keep_issued(job, rows, name, extras, is_void)
                if asked:
                    by_forecast[name] = extras.keep_own_rows()
                    self._fill_settled_extras(stage, index, ~is_open[self._place], extras)
            if name in inputs.forecasts:
                own = rows.bounds[index * len(played.bounds) :][: len(played.bounds)]
                bounds[name] = [column[self._place] for column in own]
                self._warn_of_notes(played.notes[self._place])
                self._fill_settled(stage, index, ~is_open[self._place], bounds[name])
        if self._is_first_run:
            warn_unless_finite(inputs, bounds)
        job.rows = settling.rows_to_keep(job, merged, self._place, self._holds_start)
        return wanted.result(inputs, bounds, by_forecast)

    def _warn_of_notes(self, notes: Any) -> None:
        warnings, rows = self._inputs.warnings, self._merged.rows
        warnings.add(warning.WIDENED, notes == replaying.WIDENED)
        if (stalled := notes == replaying.STALLED).any():
            is_newest = rows.cutoff == self._extent.last_cutoff[rows.series]
            warnings.add(warning.STALLED, stalled & is_newest[self._place])

    def _fill_settled(
        self, stage: replaying.Stage, index: int, is_settled: Any, bounds: list[Floats]
    ) -> None:
        """Deal with the table's forecasts that are too old for the settled model."""
        given = self._given
        forecast = given.rows.forecasts[index][given.place]
        held = self._merged.rows.forecasts[index][self._place]
        differs = is_settled & (forecast != held) & ~np.isnan(forecast)
        if not differs.any():
            return
        # The job let these go, because the input that holds their series' start can give them.
        again = differs & np.isnan(held) & self._holds_start[given.rows.series[given.place]]
        self._inputs.warnings.add(warning.OLD_FORECAST, differs & ~again)
        if again.any():
            played = replay_given(stage, given, index)
            for column, new in zip(bounds, played.bounds, strict=True):
                np.copyto(column, new[given.place], where=again)

    def _fill_settled_extras(
        self, stage: replaying.Stage, index: int, is_settled: Any, extras: Extras
    ) -> None:
        """An input that holds a series from its start can give what the job does not have."""
        inputs, given = self._inputs, self._given
        again = is_settled & self._holds_start[given.rows.series[given.place]]
        again &= ~np.isnan(given.rows.forecasts[index][given.place])
        if job_extras.has_gaps(extras, again):
            other = Extras(inputs.call.wanted, inputs, given.rows, given.place)
            replay_given(stage, given, index, other)
            job_extras.fill_gaps(extras, other.keep_own_rows(), again)
        job_extras.uncross(extras)
