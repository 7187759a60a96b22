"""Rows on a model's clock."""

from __future__ import annotations

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

from rescp import _core
from rescp.model import Model
from rescp.tables import schedule
from rescp.tables.frames import Floats, Ints
from rescp.tables.plan import Plan, Planner

_ROWS_PER_CALL = 8192  # between calls, progress is shown and Ctrl-C is heard


class Placement:
    """When and at which lead each row is issued. It depends on the rows' times alone."""

    def __init__(
        self,
        planner: Planner,
        plan: Plan,
        issue: Ints,
        time: Ints,
        local: Ints,
        past: Ints,
        first_step: int = 0,
    ) -> None:
        """`past` is the timeline of earlier rows, from `first_step` on."""
        reach = plan.leads[-1]
        if planner.request.has_cutoff:
            self.timeline = schedule.extend_timeline(past, issue, time, plan.step, reach)
            tick, lead, self.step = schedule.locate(self.timeline, issue, time)
            # A lead with no learner borrows the next longer one's interval, and is not scored.
            slot = np.minimum(np.searchsorted(plan.leads, lead), len(plan.leads) - 1)
            borrowed = (np.take(plan.leads, slot) != lead) | (self.step < 0)
            self.too_far = self.unserved = np.flatnonzero(lead > reach + max(1, reach // 12))
            target = tick + lead - 1
        else:
            self.timeline = np.append(past, time)
            target = self.step = np.arange(len(past), len(self.timeline))
            tick, slot = np.maximum(target - (reach - 1), 0), np.zeros_like(target)
            borrowed = target < reach - 1  # issued before the series began
            self.too_far, self.unserved = target[:0], np.flatnonzero(borrowed)
        phase = planner.phase(plan, local, target + first_step)
        self._first_step, self._planner = first_step, planner
        self._early = 0 if planner.request.has_cutoff or len(past) else len(self.unserved)
        self._early_phase = phase[: self._early, None] if len(phase) else None
        columns: tuple[Any, ...] = issue, tick + first_step, slot, borrowed, phase
        ends = np.searchsorted(issue, issue[_ROWS_PER_CALL::_ROWS_PER_CALL]).tolist()
        parts = [slice(*pair) for pair in pairwise([0, *ends, len(issue)])]
        self._calls = [(part, [column[part] for column in columns]) for part in parts]

    def replay(
        self,
        model: Model,
        y: Floats,
        forecast: Floats,
        x: Floats,
        bounds: Floats,
        progress: Callable[[int], None],
    ) -> None:
        """Fill in `bounds` (2 x rows x levels). `y` has an actual for each step of the timeline."""
        if early := self._early:  # their intervals are open, but their errors teach
            covariates = x[:early, None] if x.shape[1] else None
            model.run([], forecast[:early, None], covariates, self._early_phase)
        for part, (issue, tick, slot, borrowed, phase) in self._calls:
            unseen = y[model.time - self._first_step :]
            bounds[:, part] = _core.replay(
                model, unseen, issue, tick, slot, borrowed, forecast[part], x[part], phase
            )
            progress(len(issue))
        if len(self.unserved):
            bounds[:, self.unserved] = self._planner.open_bounds(forecast[self.unserved])
