"""`rescp.status`."""

from __future__ import annotations

import datetime
import os
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from rescp import _core
from rescp._messages import Message, Option
from rescp.tables import job_file, labels, replaying, zones
from rescp.tables.borrowing import find_groups
from rescp.tables.columns import bound_name
from rescp.tables.frames import NO_TIME, Codes, Ints, listed
from rescp.tables.job import Job, SettledModels
from rescp.tables.libraries import new_frame
from rescp.tables.options import thread_count
from rescp.tables.replaying import Progress, Replay, Stage
from rescp.tables.settling import by_series
from rescp.tables.times import AWARE, INTEGERS, as_times

_BACKENDS = ("pandas", "polars", "pyarrow")
_RECENT = 200  # intervals, as in a model's stats
_MEAN_MONTH = 2_629_746 * zones.SECOND  # the step of a monthly series


def status(
    state: str | os.PathLike[str],
    *,
    series: object = None,
    at: object = None,
    backend: str | None = None,
) -> Any:
    """Return a row for each series of a job: how far it has got, and how well it covers.

    Args:
        state: The job's file, which is only read.
        series: Only this one.
        at: Give instead a row for each forecast of this time, with what made its interval.
        backend: "pandas", "polars" or "pyarrow". Default: the first that is installed.
    """
    backend = backend or next(filter(find_spec, _BACKENDS), _BACKENDS[0])
    report = _Report(job_file.read(Path(state)), series, backend)
    return new_frame(report.of_series() if at is None else report.of_rows(at), backend)


class _Outcomes:
    """Lends a job's models to the core, and keeps what it says of each series."""

    def __init__(self, models: SettledModels) -> None:
        self.models = models
        self.of: dict[int, _core.SeriesOutcome] = {}

    def start(self, series: Ints) -> list[tuple[bytes, int, bool]]:
        return [(self.models.saved[i], self.models.cutoff[i], True) for i in series.tolist()]

    def finish(self, series: Ints, outcomes: list[_core.SeriesOutcome]) -> None:
        for i, outcome in zip(series.tolist(), outcomes, strict=True):
            if outcome.step or i not in self.of:  # otherwise it has only borrowed
                self.of[i] = outcome


class _Report:
    """Plays the rows that a job holds, as its next run would."""

    def __init__(self, job: Job, series: object, backend: str) -> None:
        self.job, self.backend, self.options = job, backend, job.options
        self.kind, self.zone = job.fixed["time_kind"], job.find_zone()
        self.rows = rows = job.rows
        self.is_wanted = np.full(len(job.names), series is None)
        if series is not None:
            self.is_wanted[self._number(series)] = True
        threads = thread_count(None)
        self.order = order = rows.order(len(job.names), threads)
        request = self.options.request(self.kind != INTEGERS, self.zone, rows.time)
        groups = find_groups(job.names, job.groups) if job.fixed.get("share") else []
        stage = Stage(request, len(self.options.levels), threads, Progress(None, 0, 0), groups)
        self.outcomes = [_Outcomes(models) for models in job.models.values()]
        self.played = [Replay(stage, rows, order, one, details=True) for one in rows.forecasts]
        for played, outcomes in zip(self.played, self.outcomes, strict=True):
            outcomes.of = played.borrow(self.is_wanted & outcomes.models.may_borrow)
            played.play_own(self.is_wanted, outcomes)
        self.warmups = {
            level: self.options.model.replace(level=level).warmup for level in self.options.levels
        }

    def _number(self, series: object) -> int:
        parts = series if isinstance(series, tuple | list) else None
        name = (
            labels.joined(list(map(labels.label_text, parts)))
            if parts
            else labels.label_text(series)
        )
        if name not in self.job.names:
            known = listed(self.job.names[:10])
            raise ValueError(
                Message(f"no series {series!r}; ", Option("series"), f" may be {known}")
            )
        return self.job.names.index(name)

    def _times(self, values: Ints) -> Any:
        return as_times(values, self.kind, self.zone, self.backend)

    def _ids(self, series: Ints | Codes) -> dict[str, list[Any]]:
        names, ids = self.job.columns["ids"], [self.job.ids[i] for i in series.tolist()]
        columns = zip(*ids, strict=True) if len(names) > 1 else [ids]
        # One column has one type, though a series may have begun as 7 and another as "8".
        typed = (list(c) if len(set(map(type, c))) == 1 else list(map(str, c)) for c in columns)
        return dict(zip(names, typed, strict=False))

    def of_series(self) -> dict[str, Any]:
        rows, starts = self.rows, self.order.starts
        series = np.flatnonzero(self.is_wanted & (np.diff(starts) > 0))
        shapes = [self.outcomes[0].of[i] for i in series.tolist()]
        has_forecast = ~np.isnan(rows.forecasts)
        newest = by_series(
            np.maximum, np.where(has_forecast.any(axis=0), np.arange(len(rows)), -1), starts
        )[series]
        actual = by_series(np.maximum, np.where(np.isnan(rows.y), NO_TIME, rows.time), starts)[
            series
        ]
        trusted = np.array([one.newest_actual for one in shapes], np.int64)
        settled = np.min([models.cutoff for models in self.job.models.values()], axis=0)
        forecast = has_forecast[:, newest].argmax(axis=0).tolist()
        columns = self._ids(series) | {
            "newest_actual": self._times(np.where(trusted == NO_TIME, actual, trusted)),
            "newest_cutoff": self._times(np.where(newest < 0, NO_TIME, rows.cutoff[newest])),
            "steps_since_actual": [
                self._details(self.played[f], row)["steps_since_actual"]
                for f, row in zip(forecast, newest, strict=True)
            ],
            "settled": self._times(settled[series]),
            "step": [self._step(one.step) for one in shapes],
            "season": [" ".join(map(str, one.seasons)) for one in shapes],
            "longest_lead": [one.longest_lead for one in shapes],
            "max_delay": [one.max_delay for one in shapes],
        }
        for index, name in enumerate(self.job.models):
            own = [self.outcomes[index].of[i].stats for i in series.tolist()]
            pairs = zip(series.tolist(), own, strict=True)
            stats = np.array([found or self._held_stats(index, i) for i, found in pairs])
            issued, scored = stats[:, :, :2].max(axis=1).astype(np.int64).T
            columns |= {f"{name}-issued": issued, f"{name}-scored": scored}
            for k, level in enumerate(self.options.levels):
                columns[bound_name(name, "coverage", level)] = stats[:, k, 2].copy()
                columns[bound_name(name, "recent", level)] = stats[:, k, 3].copy()
        return columns | {
            "reason": [
                self._reason(self.played[f], row) if row >= 0 else "no forecast yet"
                for f, row in zip(forecast, newest, strict=True)
            ]
        }

    def _held_stats(self, forecast: int, series: int) -> list[tuple[int, int, float, float]]:
        """A series that has no model of its own yet still has all its rows."""
        own = slice(*self.order.starts[series : series + 2])
        issued = ~np.isnan(self.rows.forecasts[forecast][own])
        y, time, cutoff = self.rows.y[own], self.rows.time[own], self.rows.cutoff[own]
        scored = issued & ~np.isnan(y) & (time <= cutoff.max())
        played = self.played[forecast]
        stats = []
        for lower, upper, needed in zip(
            played.bounds[::2], played.bounds[1::2], self.warmups.values(), strict=True
        ):
            is_warm = scored & (
                played.details[replaying.DETAILS.index("errors_seen"), own] >= needed
            )
            hits = ((lower[own] <= y) & (y <= upper[own]))[is_warm]
            ever, lately = (hits.mean(), hits[-_RECENT:].mean()) if len(hits) else (np.nan, np.nan)
            stats.append((int(issued.sum()), int(scored.sum()), ever, lately))
        return stats

    def of_rows(self, at: object) -> dict[str, Any]:
        rows, levels = self.rows, self.options.levels
        was_played = ~np.isnan([played.bounds[0] for played in self.played])
        which, forecast = np.nonzero((was_played & (rows.time == self._instant(at))).T)
        if not len(which):
            times = rows.time[was_played.any(axis=0)]
            held = " to ".join(
                self._text(int(end(times))) for end in (np.min, np.max) if len(times)
            )
            raise ValueError(
                Message(
                    f"the job holds no forecast for {at}; ", Option("at"), f" may be from {held}"
                )
            )
        pairs = list(zip(forecast.tolist(), which.tolist(), strict=True))
        columns = self._ids(rows.series[which]) | {
            self.job.columns["time"]: self._times(rows.time[which])
        }
        if self.options.has_cutoffs:
            columns["cutoff"] = self._times(rows.cutoff[which])
        columns["forecast"] = [list(self.job.models)[f] for f in forecast]
        columns |= {"value": [rows.forecasts[f][row] for f, row in pairs], "actual": rows.y[which]}
        for index in range(2 * len(levels)):
            name = bound_name("_", ("lo", "hi")[index % 2], levels[index // 2]).removeprefix("_-")
            columns[name] = [rows.bounds[2 * len(levels) * f + index][row] for f, row in pairs]
        details = [self._details(self.played[f], row) for f, row in pairs]
        columns |= {name: [one[name] for one in details] for name in replaying.DETAILS}
        return columns | {"reason": [self._reason(self.played[f], row) for f, row in pairs]}

    @staticmethod
    def _details(played: Replay, row: int) -> dict[str, float]:
        return dict(zip(replaying.DETAILS, played.details[:, row].tolist(), strict=True))

    def _reason(self, played: Replay, row: int) -> str:
        lead, errors, waited, bias, scale = self._details(played, row).values()
        if np.isnan(played.bounds[0, row]):
            return "no forecast since the settled time"
        parts = []
        if played.notes[row]:
            verb = "stalled" if played.notes[row] == replaying.STALLED else "widened"
            parts.append(f"{verb}: no actual for {waited:.0f} steps")
        for level, needed in sorted(self.warmups.items()):
            if not errors >= needed:
                seen = "too few" if np.isnan(lead) else f"{errors:.0f}"
                parts.append(f"warming up: {seen} of the {needed} errors that level {level} needs")
                break
        if errors >= min(self.warmups.values()):
            lent = 1 - played.own_shares[row] if len(played.own_shares) else 0
            whose = "of its fleet's " * int(lent == 1)
            parts.append(f"lead {lead:.0f}, calibrated on {errors:.0f} {whose}errors")
            if 0 < lent < 1:
                parts.append(f"{lent:.0%} borrowed from its fleet")
            if not np.isnan(bias):
                parts.append(f"expects an error of {bias:+.3g}, give or take {scale:.3g}")
        return "; ".join(parts)

    def _step(self, step: float) -> str:
        if not step or self.kind == INTEGERS:
            return f"{step:.0f}" if step else ""
        if (months := step / _MEAN_MONTH).is_integer():
            return f"{months:.0f} month{'s' * (months > 1)}"
        return str(datetime.timedelta(microseconds=round(step / 1000)))

    def _instant(self, at: object) -> int:
        try:
            if self.kind == INTEGERS:
                return int(str(at))
            time = datetime.datetime.fromisoformat(str(at).replace("Z", "+00:00"))
        except ValueError:
            example = "an integer" if self.kind == INTEGERS else "a time such as '2024-03-01 18:00'"
            raise ValueError(Message(Option("at"), f" takes {example}, got {at!r}")) from None
        local = np.array([time.replace(tzinfo=None)], "datetime64[ns]").view(np.int64)
        zone = time.tzinfo or self.zone if self.kind == AWARE else None
        return int((local if zone is None else zones.to_utc(zone, local))[0])

    def _text(self, time: int) -> str:
        if self.kind == INTEGERS:
            return str(time)
        local = time if self.zone is None else zones.to_local(self.zone, np.array([time]))[0]
        return str(np.datetime64(int(local), "ns").astype("datetime64[s]"))
