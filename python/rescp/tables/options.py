"""The options of `rescp.intervals`, checked and merged with its model's."""

from __future__ import annotations

import operator
import os
from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import tzinfo
from typing import Any

import numpy as np

import rescp
from rescp import _core
from rescp._messages import Message, Option
from rescp._options import to_settings
from rescp.model import Model
from rescp.tables import zones
from rescp.tables.frames import Ints

# The core finds these for each series, unless they are given.
_INFERRED = ("horizon", "pool", "max_delay", "season")


@dataclass(frozen=True)
class Options:
    """What every series of a table is played with. None leaves an option to a series' rows."""

    model: Model  # with a sequence of levels, and the inferred options at their defaults
    has_cutoffs: bool
    horizon: int | None = None
    pool: int | None = None
    max_delay: int | None = None
    season: tuple[int, ...] | None = None

    @classmethod
    def check(cls, model: Model, has_cutoffs: bool, covariates: int, **given: Any) -> Options:
        """`given` overrides the model's options, where it is not None."""
        given = {name: value for name, value in given.items() if value is not None}
        if covariates:
            given["n_features"] = covariates
        elif model.options.get("n_features"):
            raise ValueError(
                Message("this model takes covariates; name their columns with ", Option("features"))
            )
        if model.options.get("band") and "band" not in given:
            raise ValueError(
                Message("this model takes a band; name its columns with ", Option("band_cols"))
            )
        takes_season = "season" in model._defaults
        if not takes_season and np.size(given.get("season", 1)) == 0:
            del given["season"]
        for option in given.keys() - model._defaults.keys():
            keyword = {"n_features": "features", "band": "band_cols"}.get(option, option)
            raise ValueError(Message(f"{type(model).__name__} takes no ", Option(keyword)))
        model = model.replace(**given)  # which checks each value
        options = model.options
        chosen = {name: options[name] for name in _INFERRED if name in model._given}
        if not has_cutoffs and not isinstance(chosen.get("horizon"), int):
            raise ValueError(
                Message(
                    "set ",
                    Option("horizon"),
                    " to one number: how many rows ahead the forecasts were made "
                    "(24 for hourly day-ahead ones); or say when they were issued, with ",
                    Option("cutoff_col"),
                    " or ",
                    Option("issued_at"),
                )
            )
        if "horizon" in chosen:
            chosen["horizon"] = int(np.max(chosen["horizon"]))
        if "season" in chosen or not takes_season:
            chosen["season"] = tuple(np.ravel(chosen.get("season") or ()).tolist())
        blank = {name: model._defaults[name] for name in _INFERRED if name in options}
        levels = np.ravel(options["level"]).tolist()
        return cls(model.replace(**blank, level=levels), has_cutoffs, **chosen)

    @property
    def levels(self) -> tuple[float, ...]:
        levels: tuple[float, ...] = self.model.options["level"]
        return levels

    @property
    def warmup(self) -> int:
        """The errors that the lowest level needs."""
        levels = self.levels
        return (self.model.replace(level=min(levels)) if levels[1:] else self.model).warmup

    def with_levels(self, more: Collection[float]) -> Options:
        if not more:
            return self
        return replace(self, model=self.model.replace(level=[*self.levels, *more]))

    def request(self, has_dates: bool, zone: tzinfo | None, times: Ints) -> _core.TableRequest:
        """Return the same for the core, with the zone's offsets for all these times."""
        starts = offsets = np.zeros(0, np.int64)
        if zone is not None and len(times):
            starts, offsets = zones.offsets(zone, times.min(), times.max())
        return _core.TableRequest(
            has_dates=has_dates,
            offset_starts=starts,
            offsets=offsets,
            method=self.model._method,
            settings=to_settings(self.model.options),
            has_cutoffs=self.has_cutoffs,
            horizon=self.horizon,
            pool=self.pool,
            max_delay=self.max_delay,
            seasons=self.season,
            warmup=self.warmup,
        )


def unused_model(model: Model | None) -> Model:
    if model is None:
        return rescp.AutoResCP()
    if not isinstance(model, Model):
        raise TypeError(f"`model` must be a model such as rescp.AutoResCP(), got {model!r}")
    if model.time:
        raise ValueError(f"this model has seen {model.time} steps; pass model.replace() instead")
    return model


def check_share(share: object, model: Model) -> bool | str:
    can_share = model._method == "AutoResCP"
    if share is None:
        return can_share
    if not isinstance(share, bool | np.bool_ | str):
        raise TypeError(
            Message(Option("share"), f" takes True, False or a column's name, got {share!r}")
        )
    if share and not can_share:
        raise ValueError(
            Message(
                f"{model._method} cannot learn across series; use AutoResCP, or leave out ",
                Option("share"),
            )
        )
    return share if isinstance(share, str) else bool(share)


def thread_count(n_threads: int | None) -> int:
    if n_threads is not None:
        if operator.index(n_threads) < 1:
            raise ValueError(Message(Option("n_threads"), f" must be at least 1, got {n_threads}"))
        return n_threads
    build = _core.build_info()
    if build["openmp"]:
        return int(build["max_threads"])
    limit = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return int(limit) if limit.isdigit() and int(limit) else os.cpu_count() or 1
