"""What a scheduled job keeps between runs."""

from __future__ import annotations

import json
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta, timezone, tzinfo
from typing import Any

import numpy as np

import rescp
from rescp.tables import zones
from rescp.tables.frames import NO_TIME, Ints, Mask
from rescp.tables.options import Options
from rescp.tables.rows import Rows, missing

_WEEKS_TO_TELL_ZONES_APART = 53


@dataclass
class SettledModels:
    """One forecast's model of each series, as of the series' settled cutoff."""

    saved: list[bytes]  # empty while a series is young
    cutoff: Ints  # NO_TIME likewise
    awaited_from: Ints  # earlier actuals come too late
    youth_end: Ints  # with sharing, the last cutoff that borrowed; the rows up to it are kept

    @property
    def may_borrow(self) -> Mask:
        """Mark the series that have not settled past their youth."""
        return self.youth_end >= self.cutoff

    @classmethod
    def none(cls, series: int) -> SettledModels:
        return cls([b""] * series, *(np.full(series, NO_TIME) for _ in range(3)))


def no_rows() -> Rows:
    times = np.zeros(0, np.int64)
    return Rows(np.zeros(0, np.int32), times, times, missing(0), [], [], [], [])


@dataclass
class Job:
    fixed: dict[str, Any] = field(default_factory=dict)  # the options that cannot change
    changeable: dict[str, Any] = field(default_factory=dict)  # the others, as of the latest run
    columns: dict[str, Any] = field(default_factory=dict)  # the names of the latest run's keys
    zone: str | None = None
    offsets: list[list[int]] = field(default_factory=list)  # some instants, each with its offset
    names: list[str] = field(default_factory=list)  # of the series
    ids: list[Any] = field(default_factory=list)  # as the user has them, if JSON can hold that
    groups: list[str] = field(default_factory=list)  # in which each series shares
    first_cutoff: Ints = field(default_factory=lambda: np.zeros(0, np.int64))
    models: dict[str, SettledModels] = field(default_factory=dict)  # by forecast column
    rows: Rows = field(default_factory=no_rows)  # by series, cutoff and time
    # The forecast and key of each of the rows' extras, such as quantiles. Once this is a list, all
    # runs learn distributions, whether they ask for any or not.
    extra_keys: list[list[str]] | None = None

    @property
    def options(self) -> Options:
        model = rescp.METHODS[self.fixed["method"]]
        own = {name: value for name, value in self.fixed.items() if name in model._defaults}
        season, pool = own.pop("season", ()), own.pop("pool")
        return Options(
            model(**own, level=self.changeable["level"]),
            self.fixed["has_cutoffs"],
            self.changeable["horizon"],
            pool,
            self.changeable["max_delay"],
            None if season is None else tuple(season),
        )

    def keep_to(self, options: Options, table: dict[str, Any], path: str) -> bool:
        """Refuse a run whose options the models cannot follow. Return whether any have changed."""
        model = options.model
        now = {"method": model._method, **model.options, "pool": options.pool, **table}
        now |= {"season": options.season} if "season" in now else {}
        now |= {"horizon": options.horizon, "max_delay": options.max_delay}
        now = json.loads(json.dumps({**now, "has_cutoffs": options.has_cutoffs}))
        changeable = {name: now.pop(name) for name in ("level", "horizon", "max_delay")}
        for option, value in self.fixed.items():
            if now.get(option) != value:
                raise ValueError(
                    f"{path!r} was begun with {option} {value!r}, but this run has "
                    f"{now.get(option)!r}; keep to that, or begin a new state file"
                )
        if not self.fixed:
            self.rows.covariates = [missing(0)] * (now.get("n_features", 0) + now.get("band", 0))
        before, self.fixed, self.changeable = self.changeable, now, changeable
        if (old := before.get("level", [])) != changeable["level"]:
            self._move_bounds(old, changeable["level"])
        return before != changeable

    def keep_to_zone(self, zone: tzinfo | None, time: int, path: str) -> None:
        """Zones are compared by their clocks, as one has many names."""
        if zone is None:
            return
        if self.offsets:
            instants, offsets = np.array(self.offsets, np.int64).T
            if (zones.to_local(zone, instants) - instants != offsets).any():
                raise ValueError(
                    f"{path!r} was begun in the time zone {self.zone or 'of another clock'}, but "
                    f"this run has {zones.zone_name(zone)}; convert the times or set the time zone "
                    "to that, or begin a new state file"
                )
        if self.zone is None:
            # Past weeks, whose offsets no later law can change.
            instants = time - 7 * zones.DAY * np.arange(_WEEKS_TO_TELL_ZONES_APART)
            offsets = zones.to_local(zone, instants) - instants
            self.zone = zones.zone_name(zone)
            self.offsets = np.column_stack([instants, offsets]).tolist()

    def find_zone(self) -> tzinfo | None:
        """Return the zone, or the newest offset of one that has no name."""
        if not self.offsets:
            return None
        with suppress(ValueError):
            return zones.find_zone(self.zone or "")
        return timezone(timedelta(seconds=max(self.offsets)[1] // zones.SECOND))

    def add_series(self, names: list[str], ids: list[Any]) -> None:
        self.names += names
        self.groups += [""] * len(names)
        self.ids += [_for_json(label) for label in ids]
        nothing = SettledModels.none(len(names))
        self.first_cutoff = np.append(self.first_cutoff, nothing.cutoff)
        for models in self.models.values():
            models.saved += nothing.saved
            for name in "cutoff", "awaited_from", "youth_end":
                setattr(models, name, np.append(getattr(models, name), nothing.cutoff))

    def add_forecast(self, name: str) -> None:
        self.models[name] = SettledModels.none(len(self.names))
        self.rows.forecasts.append(absent := missing(len(self.rows)))
        self.rows.bounds += [absent] * 2 * len(self.changeable["level"])
        self.rows.provisional.append(np.zeros(len(self.rows), bool))

    def add_extras(self, forecasts: list[str], keys: list[str]) -> bool:
        """Make room for these columns. Return whether any is new, or this is the first call."""
        before = self.extra_keys
        new = [
            [name, key] for name in forecasts for key in keys if [name, key] not in (before or [])
        ]
        self.extra_keys = (before or []) + new
        self.rows.extras += [missing(len(self.rows))] * len(new)
        return self.extra_keys != before

    def _move_bounds(self, old: list[float], new: list[float]) -> None:
        held, absent = self.rows.bounds, missing(len(self.rows))
        self.rows.bounds = [
            held[2 * (forecast * len(old) + old.index(level)) + side] if level in old else absent
            for forecast in range(len(self.models))
            for level in new
            for side in range(2)
        ]


def _for_json(label: Any) -> Any:
    if isinstance(label, tuple):
        return list(map(_for_json, label))
    return label if label is None or type(label) in (int, str) else str(label)
