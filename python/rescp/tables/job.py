"""The options of `rescp.intervals`, checked and merged with its model's."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np

import rescp
from rescp._messages import Message, Option
from rescp.model import Model
from rescp.tables.batches import Batches
from rescp.tables.columns import Keys, bound_name
from rescp.tables.frames import TableT
from rescp.tables.plan import Planner, Request
from rescp.tables.run import Run
from rescp.tables.state import State


@dataclass(frozen=True)
class Job:
    """Checked options, ready for a table or for each partition of one."""

    template: Model
    request: Request
    keys: Keys
    forecasts: list[str]
    features: list[str]

    @classmethod
    def make(
        cls,
        model: Model | None,
        keys: Keys,
        forecasts: list[str],
        features: list[str],
        **given: Any,
    ) -> Job:
        """`given` overrides the model's options, where it is not None."""
        model = rescp.AutoResCP() if model is None else model
        if not isinstance(model, Model):
            raise TypeError(f"`model` must be a model such as rescp.AutoResCP(), got {model!r}")
        if model.time:
            raise ValueError(
                f"this model has seen {model.time} steps; pass model.replace() instead"
            )
        given = {name: value for name, value in given.items() if value is not None}
        no_season = np.size(given.get("season", 1)) == 0
        if no_season:
            given.pop("season")
        if features:
            given["n_features"] = len(features)
        elif model.options.get("n_features"):
            raise ValueError(
                Message("this model takes covariates; name their columns with ", Option("features"))
            )
        for option in given.keys() - model.options.keys():
            raise ValueError(
                Message(f"{type(model).__name__} takes no ", Option(option.removeprefix("n_")))
            )
        options = model.replace(**given).options  # the model checks each value
        unset = {
            name: model._defaults.get(name) for name in ("horizon", "pool", "max_delay", "season")
        }
        chosen: dict[str, Any] = {
            name: options[name] if name in given or options.get(name, value) != value else None
            for name, value in unset.items()
        }
        if keys.cutoff is None and not isinstance(chosen["horizon"], int):
            raise ValueError(
                Message(
                    "set ",
                    Option("horizon"),
                    " to one number: how many rows ahead the forecasts were made "
                    "(24 for hourly day-ahead ones); or name the issue times with ",
                    Option("cutoff_col"),
                )
            )
        if isinstance(chosen["horizon"], Sequence):
            chosen["horizon"] = tuple(sorted(chosen["horizon"]))
        if no_season or chosen["season"] is not None:
            chosen["season"] = () if no_season else tuple(np.ravel(chosen["season"]).tolist())
        blank = {name: value for name, value in unset.items() if name in options}
        levels = tuple(np.ravel(options["level"]).tolist())
        template = model.replace(**{**given, **blank, "level": levels})
        request = Request(**chosen, has_cutoff=keys.cutoff is not None, time_kind="unknown")
        return cls(template, request, keys, forecasts, features)

    def run(
        self,
        native: TableT,
        state: State | None = None,
        n_threads: int | None = None,
        progress: Callable[[int], object] | None = None,
    ) -> TableT:
        names = {
            bound_name(forecast, side, level): (f, s, k)
            for f, forecast in enumerate(self.forecasts)
            for k, level in enumerate(self.template.options["level"])
            for s, side in enumerate(("lo", "hi"))
        }
        table = Batches(
            native,
            id_col=self.keys.ids,
            time_col=self.keys.time,
            target_col=self.keys.target,
            cutoff_col=self.keys.cutoff,
        )
        planner = Planner(self.template, replace(self.request, time_kind=table.time_kind))
        run = Run(table, planner, self.forecasts, self.features, state, progress)
        if len(table):
            run.play(n_threads)
        return cast(TableT, table.with_columns({n: run.bounds[k] for n, k in names.items()}))
