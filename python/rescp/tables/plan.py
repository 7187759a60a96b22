"""What the caller asked for, and the shape of model that it means for one series."""

from __future__ import annotations

import copy
from dataclasses import dataclass
from typing import Any

import numpy as np

from rescp.model import Model
from rescp.tables import schedule, seasons
from rescp.tables.frames import Floats, Ints


@dataclass(frozen=True)
class Plan:
    """Fixed by a series' opening rows, and kept for good."""

    step: int  # the usual time between targets
    leads: tuple[int, ...]
    pool: int
    season: tuple[int, ...]
    local_step: int  # the same as `step`, on the wall clock


@dataclass(frozen=True)
class Request:
    """The options that a table's rows would otherwise decide; None leaves them to the rows."""

    horizon: int | tuple[int, ...] | None
    season: tuple[int, ...] | None
    pool: int | None
    max_delay: int | None
    has_cutoff: bool
    time_kind: str


class Planner:
    """Makes plans, and new models that follow them."""

    def __init__(self, template: Model, request: Request) -> None:
        """`template` has one horizon and a sequence of levels."""
        self.template, self.request = template, request
        self.warmup = template.replace(
            level=min(template.options["level"])
        ).warmup  # the first to end
        self._prototypes: dict[tuple[Any, ...], Model] = {}
        features = template.options.get("n_features")
        covariates = {"x": np.zeros(features)} if features else {}
        self._open: Floats = np.array(copy.copy(template).predict(0.0, **covariates))
        self.levels = self._open.shape[1]

    def open_bounds(self, forecast: Floats) -> Floats:
        """Return what a model that knows nothing would, as 2 x rows x levels."""
        return np.where(np.isnan(forecast)[..., None, :, None], np.nan, self._open[:, None])

    def plan(self, cutoff: Ints, time: Ints, local: Ints) -> Plan | None:
        """Return None while the rows are too few for any interval to be finite."""
        horizon = self.request.horizon
        if self.request.has_cutoff:
            count = schedule.opening(cutoff, time, self.warmup)
        else:
            assert isinstance(horizon, int)
            count = self.warmup + horizon
        if count is None or count > len(time):
            return None
        step = schedule.typical_gap(time[:count])
        local_step = schedule.typical_gap(local[:count])
        if self.request.has_cutoff:
            leads, pool = self._leads_and_pool(cutoff[:count], time[:count], step)
        else:
            leads, pool = (count - self.warmup,), 1
        return Plan(step, leads, self.request.pool or pool, self._season(local_step), local_step)

    def _leads_and_pool(self, cutoff: Ints, time: Ints, step: int) -> tuple[tuple[int, ...], int]:
        horizon = self.request.horizon
        if isinstance(horizon, tuple):
            reach = max(horizon)
        else:
            reach = horizon or schedule.longest_lead(cutoff, time, step)
        timeline = schedule.extend_timeline(time[:0], cutoff, time, step, reach)
        tick, lead, _ = schedule.locate(timeline, cutoff, time)
        leads = horizon if isinstance(horizon, tuple) else schedule.choose_leads(lead, reach)
        return leads, schedule.choose_pool(tick, leads, self.warmup)

    def _season(self, step: int) -> tuple[int, ...]:
        if self.request.season is not None:
            return self.request.season
        if "season" not in self.template.options or self.request.time_kind == "integers":
            return ()
        return seasons.usual_season(step)

    def phase(self, plan: Plan, local: Ints, steps: Ints) -> Ints:
        if not plan.season:
            return steps[:0]
        if self.request.time_kind == "integers":
            return local // plan.step
        phase = seasons.calendar_phase(local, plan.local_step, plan.season)
        return steps if phase is None else phase

    def max_delay(self, plan: Plan) -> int:
        if self.request.max_delay is not None:
            return self.request.max_delay
        # Every lead keeps its forecasts for this long, so many leads get less time.
        return min(max(3 * plan.leads[-1], 1000 // len(plan.leads)), schedule.MOST_STEPS)

    def new_model(self, plan: Plan) -> Model:
        key = (plan.leads, plan.pool, plan.season)
        if key not in self._prototypes:
            options: dict[str, Any] = {"season": plan.season} if plan.season else {}
            self._prototypes[key] = self.template.replace(
                horizon=plan.leads, pool=plan.pool, max_delay=self.max_delay(plan), **options
            )
        return copy.copy(self._prototypes[key])
