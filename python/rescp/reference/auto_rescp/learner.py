"""Predicts an error's bias and scale."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from rescp.reference.auto_rescp.faults import FaultGuard
from rescp.reference.auto_rescp.features import FIRST_EDGE_WEIGHTS, KEY_SIZE
from rescp.reference.auto_rescp.history import Actuals, Errors
from rescp.reference.auto_rescp.profiles import Profiles, Sighting
from rescp.reference.readout import Ridge
from rescp.reference.running import clip, track
from rescp.reference.tuning import tuning

if TYPE_CHECKING:
    from rescp._arrays import Floats
    from rescp.reference.auto_rescp.features import Features, Situation
    from rescp.reference.auto_rescp.teams import Team
    from rescp.reference.clock import Actual, Target
    from rescp.reference.parts import Window


@dataclass(slots=True)
class Prediction:
    """What a learner expects of one forecast's error: offset + bias + scale * score."""

    offset: float = 0
    base: float = 0
    scale: float = 0
    forecast_change: float = 0
    has_readouts: bool = False
    readout_bias: float = 0
    bias: float = 0
    log_scale: float = 0
    skew: float = 0
    doubt: Floats | float = 0
    edge: float = 0
    edge_outwards: int = -1
    edge_chance: float = 0
    tie_chance: float = 0
    magnitude: float = 0
    phase_factor: float = 1
    phase_excess: float = 1
    inflation: float = 1
    phase_scale: float = 1
    teaches: bool = True
    training_weight: float = 0
    effective_size: float = 0
    key: Floats = field(default_factory=lambda: np.zeros(KEY_SIZE))
    features: dict[str, Floats] = field(default_factory=dict)  # by readout
    blend_inputs: list[Any] = field(default_factory=list)  # by level
    rivals: list[Any] = field(default_factory=list)  # likewise


class Learner:
    def __init__(self, lead: int, season: Any, team: Team, first: Learner | None) -> None:
        self.lead, self.team, self.next_step = lead, team, 0
        self.errors = Errors()
        self.profiles: Profiles = Profiles(
            season, first.profiles if first and team.is_shared else None
        )
        self.faults = FaultGuard(lead, min(self.profiles.periods, default=0))
        self.errors_per_observation, self.observations = 1.0, 0.0
        self.labels: dict[str, list[str]] = {}  # of each readout's features
        self._gap, self.gap_count = 1.0, 0
        self._claimed = self._agreed = 0.0

    @property
    def rate_factor(self) -> float:
        return 1 / math.sqrt(self.errors_per_observation)

    @property
    def is_mature(self) -> bool:
        return bool(self.observations > tuning.mature_observations)

    def _draw(self, target: Target) -> float:
        """Spread evenly over [0, 1) by the golden ratio."""
        lead = self.team.leads[-1] if self.team.is_shared else target.lead
        return (target.step - target.lead + 1001 * lead) * 0x9E3779B9 % 2**32 / 2**32

    def admits(
        self, target: Target, window: Window, share: float, rate: float, mature_rate: float
    ) -> bool:
        """Once a share of a window is filled, it takes only a sample of the errors."""
        rate = min(rate, mature_rate) if self.is_mature else rate
        return window.size < share * window.capacity or self._draw(target) < rate

    def _read_out(self, name: str, features: Features, prediction: Prediction) -> list[float]:
        if name not in self.team.readouts:
            settings = {
                "bias": (
                    1,
                    tuning.bias_ridge,
                    tuning.readout_memory,
                    tuning.bias_drift / self.team.leads[-1],
                ),
                "scale": (2, tuning.scale_ridge, tuning.readout_memory, 0),
                "edge": (1, tuning.edge_readout_ridge, tuning.edge_readout_memory, 0),
            }
            self.team.readouts[name] = Ridge(len(features), *settings[name])
            self.labels[name] = list(features)
            if name == "edge":
                self.team.readouts[name].weights[0] = [
                    FIRST_EDGE_WEIGHTS.get(k, 0) for k in features
                ]
        x = prediction.features[name] = np.fromiter(features.values(), float, len(features))
        outputs: list[float] = (self.team.readouts[name].weights @ x).tolist()
        return outputs

    def predict(self, target: Target, now: Situation, teaches: bool) -> Prediction:
        base, has_readouts = self.errors.base, self.errors.residual_count >= tuning.readouts_after
        found = Prediction(self.faults.offset, base, base, abs(now.change), has_readouts)
        found.tie_chance, found.teaches = self.errors.tie_share, teaches
        found.magnitude = max(abs(target.forecast), abs(now.actuals.last))
        if not has_readouts:
            return found
        levels, others = now.bias_features()
        (found.readout_bias,) = self._read_out("bias", levels | others, found)
        prior = tuning.prior_trust * tuning.prior_trust_weight
        trust = (self._agreed + prior) / (self._claimed + tuning.prior_trust_weight)
        trusted_base = min(max(trust, 0), tuning.most_trust) * base
        found.bias = trusted_base * found.readout_bias
        found.doubt = trusted_base * self._doubt(found.features["bias"][: len(levels)])
        scale_features = now.scale_features(found.bias)
        log_scale, skew = self._read_out("scale", scale_features, found)
        found.log_scale = min(max(log_scale, tuning.least_log_scale), tuning.most_log_scale)
        found.scale, found.skew = base * math.exp(found.log_scale), clip(skew, tuning.skew_limit)
        if now.phases:
            cycles = max(self.errors_per_observation / self.profiles.periods[0], 1)
            phase, variance = now.phases[0].target, self.errors.score_variance * cycles
            noise = tuning.phase_size_significance * math.sqrt(variance / (phase.size_count + 1))
            known = max(now.phase_scale / (1 + noise), 1)
            found.phase_factor = phase.scale_factor(variance / known**2)
            found.phase_excess = max(found.phase_factor, known**2)
            found.scale *= found.phase_factor
        turmoil = min(max(self.errors.regime.size - 1, 0), tuning.regime_inflation_limit)
        found.inflation = 1 + tuning.regime_inflation * self.rate_factor * turmoil
        if edge := now.actuals.edges.nearest(now.forecast + found.bias):
            found.edge, found.edge_outwards = edge.value, edge.outwards
            found.edge_chance = _chance(*self._read_out("edge", now.edge_features(edge), found))
        found.phase_scale = now.phase_scale
        found.key = now.key(found.bias, found.scale, found.log_scale, found.skew, scale_features)
        samples = tuning.other_learner_samples if target.learner else tuning.first_learner_samples
        samples = tuning.team_samples if self.team.is_shared else samples
        samples = min(self.errors_per_observation, samples)
        if teaches and self._draw(target) * self.errors_per_observation < samples:
            found.training_weight = 1 / samples
        return found

    def _doubt(self, levels: Floats) -> Floats | float:
        """How far the bias could move, down and up, if novel level features were of usual size."""
        if self.team.usual_count == 0:
            self.team.usual_sizes = 0 * levels
            return 0
        recent_error = (self.errors.size.fast + abs(self.errors.mean.fast)) / self.errors.base
        floor = tuning.usual_size_floor + tuning.usual_size_error_share * recent_error
        novelty = (
            abs(levels) / (self.team.usual_sizes + floor) - tuning.novel_from
        ) / tuning.novel_span
        weights = self.team.readouts["bias"].weights[0, : len(levels)] * novelty.clip(0, 1)
        novel_part, usual_part = weights @ levels, np.linalg.norm(weights * self.team.usual_sizes)
        return np.array([min(-novel_part - usual_part, 0), max(-novel_part + usual_part, 0)])

    def learn(self, actual: Actual, target: Target, actuals: Actuals) -> float | None:
        """Returns the score for the window, if there is one."""
        is_stale = target.step - target.lead + 1 < self.faults.restart_step
        prediction: Prediction = Prediction() if is_stale else target.context
        errors, raw_error = self.errors, actual.value - target.forecast
        error = raw_error - self.faults.offset
        steps_on = target.step + 1 - self.next_step
        is_news = steps_on > 0
        if steps_on >= 0:
            self.gap_count += 1
            gap = min(steps_on, 2 * self.lead) if self.next_step else 1
            self._gap = track(self._gap, gap, tuning.gap_rate, self.gap_count)
            self.errors_per_observation = max(self.lead / max(self._gap, 1 / self.lead), 1)
        if is_news:
            self.next_step = target.step + 1
            errors.repeats.learn(raw_error)
        if self.faults.pauses_learning(actuals, errors, actual.value):
            return None

        is_on_edge = prediction.edge_chance > 0 and actual.value == prediction.edge
        repeats = raw_error == 0 or (actual.newest and actuals.repeats.count > 0)
        is_tie = repeats and abs(error - prediction.bias) <= tuning.tie_score * prediction.scale
        outcome = "edge" if is_on_edge else "tie" if is_tie else "residual"
        if prediction.edge_chance > 0 and prediction.training_weight > 0:
            x, readout = prediction.features["edge"], self.team.readouts["edge"]
            chance = _chance(*(readout.weights @ x))
            weight = max(chance * (1 - chance), tuning.least_edge_readout_weight)
            readout.learn(x, np.array([(is_on_edge - chance) / weight]), weight)
        has_score = prediction.has_readouts and outcome == "residual"
        score = (error - prediction.bias) / prediction.scale if has_score else None
        if is_news and errors.error_size.dismisses(error, prediction.scale):
            return score
        if score is not None and target.step >= self.faults.calm_from:
            self._train(target, prediction, score)
        if is_news:
            self._update_means(actual, target, actuals, prediction, outcome)
        if outcome != "residual" or errors.base == 0:
            return None
        if not prediction.has_readouts:
            score = errors.last_score if is_news else error / errors.base
        self.observations += 1 / self.errors_per_observation
        if is_news:
            miss = max(abs(error - prediction.bias), prediction.scale)
            overlap = self.errors_per_observation
            if restart := self.faults.watch(self.next_step, raw_error, miss, errors, overlap):
                self.profiles.forget_errors_above(restart.largest_phase_error)
                self.errors = Errors(restart.scale)
        return score

    def _train(self, target: Target, prediction: Prediction, score: float) -> None:
        spread, tamed = prediction.scale / prediction.base, clip(score, tuning.bias_score_limit)
        came = prediction.bias / prediction.base + tamed * spread
        huber = tuning.huber_threshold / max(abs(tamed), tuning.huber_threshold)
        weight = min(1 / spread, tuning.bias_weight_limit) * huber
        memory, predicted = tuning.trust_memory, prediction.readout_bias
        evidence = memory * weight / self.errors_per_observation * predicted
        self._claimed = track(self._claimed, evidence * predicted, 1 / memory)
        self._agreed = track(self._agreed, evidence * came, 1 / memory)
        if (training_weight := prediction.training_weight) == 0:
            return
        if self.is_mature:
            usual = self.errors.long_error_size
            growth = max(self.errors.error_size.scale / usual, 1) if usual else 1
            size = growth * max(abs(score), tuning.small_training_score)
            training_weight /= min(tuning.mature_training_share * size, 1)
            if self._draw(target) * self.errors_per_observation * training_weight >= 1:
                return
        x = prediction.features["bias"]
        self.team.usual_count += 1
        rate = max(tuning.usual_size_rate, 1 / self.team.usual_count)
        self.team.usual_sizes += rate * (
            abs(x[: len(self.team.usual_sizes)]) - self.team.usual_sizes
        )
        weight = min(weight * training_weight, tuning.bias_information_limit / (x @ x))
        self._fit("bias", x, [came], weight)
        responses = [
            prediction.log_scale + min(abs(score), tuning.scale_score_limit) - 1,
            clip(score, tuning.tail_end) - clip(score, tuning.tail_start),
        ]
        weight = math.sqrt(min(spread, tuning.scale_weight_limit)) * training_weight
        self._fit("scale", prediction.features["scale"], responses, weight)

    def _fit(self, name: str, features: Floats, responses: list[float], weight: float) -> None:
        readout = self.team.readouts[name]
        readout.learn(features, responses - readout.weights @ features, weight)

    def _update_means(
        self, actual: Actual, target: Target, actuals: Actuals, prediction: Prediction, outcome: str
    ) -> None:
        error = actual.value - target.forecast - self.faults.offset
        errors, residual, block = self.errors, error - prediction.bias, self.faults.block
        expected = prediction.scale if prediction.has_readouts else 0
        rate = min(tuning.base_rate, tuning.base_rate_per_observation / self.errors_per_observation)
        error = errors.learn_error(error, expected, rate, block)
        errors.learn_forecast(prediction.forecast_change, target.lead)
        if outcome != "edge":
            errors.tie_share = track(
                errors.tie_share, outcome == "tie", tuning.tie_rate, errors.count
            )
        has_residual = outcome == "residual"
        if has_residual:
            residual = errors.learn_residual(residual, expected, rate, block)
            scale = expected or errors.base
            errors.last_score = residual / scale if scale else 0
            if prediction.has_readouts:
                errors.learn_scale(scale)
                errors.learn_size_for_phase(residual / (prediction.phase_scale * prediction.base))
        tamed = error
        if prediction.has_readouts:
            limit = tuning.phase_error_limit * expected
            tamed = prediction.bias + clip(error - prediction.bias, limit)
        seen = Sighting(
            actual=actuals.last if actual.newest else actual.value,
            is_on_edge=actuals.edges.holds(actual.value),
            error=error,
            tamed=tamed,
            size=abs(residual) if has_residual else None,
        )
        if has_residual and prediction.has_readouts:
            seen.score_size = abs(errors.last_score) * prediction.phase_factor
        self.profiles.learn(target.phase, target.step, seen)


def _chance(logit: float) -> float:
    return 1 / (1 + math.exp(-clip(logit, tuning.edge_readout_logit_limit)))
