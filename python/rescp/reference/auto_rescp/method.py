"""One tick of AutoResCP."""

from __future__ import annotations

import math
from typing import Any

from rescp.reference.auto_rescp.calibrator import Calibrator
from rescp.reference.auto_rescp.fallback import Fallback
from rescp.reference.auto_rescp.features import Situation
from rescp.reference.auto_rescp.history import Actuals
from rescp.reference.auto_rescp.learner import Learner, Prediction
from rescp.reference.auto_rescp.teams import form_teams
from rescp.reference.clock import Actual, Clock, Target
from rescp.reference.parts import Reservoir, Standardiser, errors_to_resolve
from rescp.reference.readout import WidthControl, harmonics
from rescp.reference.running import clip, track
from rescp.reference.tuning import tuning

_RESERVOIR = {
    name: getattr(tuning, f"reservoir_{name}")
    for name in ("connectivity", "spectral_radius", "leak", "input_scaling", "bias_scaling")
}


class AutoResCP(Clock):
    def _warmup(self, level: float) -> int:
        return errors_to_resolve((1 + level) / 2 if self.side == "both" else level)

    def _start(self) -> None:
        options = self.options
        self._reservoir = Reservoir(_RESERVOIR | options, n_inputs=2)
        self._standardisers = [Standardiser() for _ in range(options["n_features"])]
        self._actuals = Actuals()
        teams = form_teams(self.learner_leads, options["pool"])
        self._learners: list[Learner] = []
        for lead, team in zip(self.learner_leads, teams, strict=True):
            first = next(iter(self._learners), None)
            self._learners.append(Learner(lead, options["season"], team, first))
        self._pools_leads = len(teams) < len(self.leads)
        self._pooled = len(set(teams)) < len(self.leads)
        control = WidthControl(self, options["gamma"], tuning.long_lead_least_log_width)
        self._calibrators = {
            team: Calibrator(self, team, control, team is teams[0]) for team in set(teams)
        }
        self._fallbacks = [Fallback(self, learner, control) for learner in self._learners]
        # Each lead's last two forecasts: (step, forecast, roughness), by (lead, step % 2).
        self._recent: dict[tuple[int, int], tuple[int, float, float]] = {}
        leads = sorted(self.leads)
        self._shorter = dict(zip(leads, [0, *leads], strict=False))

    def _withdraw(self, lead: int, step: int) -> None:
        del self._recent[lead, step % 2]

    def _path(self, target: Target) -> tuple[float, float]:
        """The change from the forecast for the step before, and a running mean of its size."""
        for lead in (target.lead, self._shorter[target.lead]):
            step, before, roughness = self._recent.get((lead, (target.step - 1) % 2), (-2, 0, 0))
            if step == target.step - 1:
                limit = tuning.forecast_change_limit * self._actuals.swing.scale
                change = clip(target.forecast - before, limit)
                return change, track(roughness, abs(change), tuning.roughness_rate)
        return 0, self._learners[target.learner].errors.forecast_change

    def _covariates(self, target: Target) -> list[tuple[Standardiser, Any]]:
        return [(one, target.x[i]) for i, one in enumerate(self._standardisers)]

    def _issue(self, targets: list[Target]) -> None:
        for target in targets:
            learner = self._learners[target.learner]
            team = learner.team
            mates = [one for one in targets if one.lead in team.leads] if team.is_shared else []
            teaches = not mates or team.teacher(mates) is target
            change, roughness = self._path(target)
            self._recent[target.lead, target.step % 2] = target.step, target.forecast, roughness
            if learner.errors.base == 0:  # no error has had a size yet
                error = learner.errors.repeats.value
                target.context = Prediction(teaches=teaches)
                target.intervals = [(error, error)] * len(self.levels)
                continue
            periods, age = learner.profiles.periods, target.step + 1 - learner.next_step
            now = Situation(
                actuals=self._actuals,
                errors=learner.errors,
                reservoir=self._reservoir.state.tolist(),
                phases=learner.profiles.views(target.phase, target.step, age),
                waves=harmonics(target.phase, periods[0], 2) if periods else [],
                covariates=[
                    (clip(one.standardised(x), tuning.covariate_limit), one.relative_size(x))
                    for one, x in self._covariates(target)
                ],
                forecast=target.forecast + learner.faults.offset,
                change=change,
                roughness=roughness,
                lead=target.lead,
                pooled_lead=team.leads[-1] if self._pooled else None,
                usual_lead=(
                    learner.errors.lead
                    if self._pools_leads
                    else math.sqrt(team.leads[0] * team.leads[-1])
                ),
            )
            target.context = prediction = learner.predict(target, now, teaches)
            fallback = self._fallbacks[target.learner]
            self._calibrators[team].predict(target, prediction, learner, fallback.dependence)
            fallback.mix(target, prediction, self._actuals.edges)
            if self._actuals.is_stale and self._actuals.repeats.count >= target.lead:
                stale = self._actuals.repeats.value - target.forecast
                target.intervals = [
                    (min(low, stale), max(up, stale)) for low, up in target.intervals
                ]
            for index, level in enumerate(self.levels):
                stuck = learner.faults.stuck_error(
                    self._actuals, learner.errors, target.forecast, level
                )
                if stuck is not None:
                    target.intervals[index] = stuck, stuck

    def _learn_from(self, actual: Actual, target: Target) -> None:
        learner, prediction = self._learners[target.learner], target.context
        calibrator, fallback = self._calibrators[learner.team], self._fallbacks[target.learner]
        if not learner.faults.pauses_learning(self._actuals, learner.errors, actual.value):
            calibrator.steer(actual, target, prediction, learner, fallback.dependence)
        score = learner.learn(actual, target, self._actuals)
        if score is not None and prediction.teaches:
            calibrator.remember(target, prediction.key, score, learner)
        is_stale = actual.newest and self._actuals.is_stale
        if not is_stale or self._actuals.edges.remembers(actual.value, 1):
            fallback.judge(actual, target, prediction)
            fallback.remember(target, prediction, actual.value - target.forecast)

    def _learn(self, actual: Actual, targets: list[Target]) -> None:
        first = self._learners[0]
        for learner in self._learners if targets else ():
            learner.profiles.learn_phase(targets[0].phase)
        if actual.newest:
            self._actuals.learn(actual.value, first.errors.error_size.scale, first.faults.block)
        for target in targets:
            self._learn_from(actual, target)
        if not targets:
            return
        freshest, learner = targets[0], self._learners[targets[0].learner]
        for standardiser, x in self._covariates(freshest):
            standardiser.learn(x)
        if actual.newest and learner.faults.restart_step == learner.next_step:
            self._actuals = Actuals()
            self._actuals.learn(actual.value, 0, first.faults.block)
        prediction: Prediction = freshest.context
        if actual.newest and prediction.has_readouts:
            residual = learner.errors.last_score * prediction.scale / prediction.base
            damped = residual / math.sqrt(1 + tuning.reservoir_input_damping * abs(residual))
            self._reservoir.advance([damped, abs(damped) - tuning.mean_normal_size])
