"""Predicts an error's bias and scale."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from rescp.reference.auto_rescp.faults import FaultGuard
from rescp.reference.auto_rescp.features import KEY_SIZE
from rescp.reference.auto_rescp.history import Actuals, Errors, Profiles
from rescp.reference.readout import Ridge
from rescp.reference.running import clip, track
from rescp.reference.tuning import tuning

if TYPE_CHECKING:
    from rescp._arrays import Floats
    from rescp.reference.auto_rescp.features import Features, Situation
    from rescp.reference.clock import Actual, Target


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
    zero_chance: float = 0
    inflation: float = 1
    phase_scale: float = 1
    training_weight: float = 0
    effective_size: float = 0
    key: Floats = field(default_factory=lambda: np.zeros(KEY_SIZE))
    features: dict[str, Floats] = field(default_factory=dict)  # by readout
    blend_inputs: list[Any] = field(default_factory=list)  # by level


def subsampling_draw(target: Target) -> float:
    """Spread evenly over [0, 1) by the golden ratio."""
    return (target.step + 1000 * target.lead) * 0x9E3779B9 % 2**32 / 2**32


class Learner:
    def __init__(self, lead: int, season: Any, highest_level: float) -> None:
        self.lead, self.next_step = lead, 0
        self.errors, self.profiles = Errors(), Profiles(season)
        self.faults = FaultGuard(lead, min(self.profiles.periods, default=0), highest_level)
        self.errors_per_observation, self.observations = 1.0, 0.0
        self.labels: dict[str, list[str]] = {}  # of each readout's features
        self._gap, self._gaps = 1.0, 0
        self._claimed = self._agreed = 0.0
        self._readouts: dict[str, Ridge] = {}

    @property
    def rate_factor(self) -> float:
        return 1 / math.sqrt(self.errors_per_observation)

    def _read_out(self, name: str, features: Features, prediction: Prediction) -> list[float]:
        if name not in self._readouts:
            settings = {
                "bias": (
                    1,
                    tuning.bias_ridge,
                    tuning.readout_memory,
                    tuning.bias_drift / self.lead,
                ),
                "scale": (2, tuning.scale_ridge, tuning.readout_memory, 0),
                "zero": (1, tuning.zero_ridge, tuning.zero_memory, 0),
            }
            self._readouts[name] = Ridge(len(features), *settings[name])
            self.labels[name] = list(features)
        x = prediction.features[name] = np.fromiter(features.values(), float, len(features))
        outputs: list[float] = (self._readouts[name].weights @ x).tolist()
        return outputs

    def predict(self, target: Target, now: Situation) -> Prediction:
        base, has_readouts = self.errors.base, self.errors.residual_count >= tuning.readouts_after
        found = Prediction(self.faults.offset, base, base, abs(now.change), has_readouts)
        if not has_readouts:
            return found
        (found.readout_bias,) = self._read_out("bias", now.bias_features(), found)
        prior = tuning.prior_trust * tuning.prior_trust_weight
        trust = (self._agreed + prior) / (self._claimed + tuning.prior_trust_weight)
        found.bias = min(max(trust, 0), tuning.most_trust) * found.readout_bias * base
        scale_features = now.scale_features(found.bias)
        log_scale, skew = self._read_out("scale", scale_features, found)
        found.log_scale = min(max(log_scale, tuning.least_log_scale), tuning.most_log_scale)
        found.scale, found.skew = base * math.exp(found.log_scale), clip(skew, tuning.skew_limit)
        turmoil = min(max(self.errors.regime.size - 1, 0), tuning.regime_inflation_limit)
        found.inflation = 1 + tuning.regime_inflation * self.rate_factor * turmoil
        if now.actuals.rests_on_zero:
            found.zero_chance = _chance(*self._read_out("zero", now.zero_features(), found))
        found.phase_scale = now.phase_scale
        found.key = now.key(found.bias, found.log_scale, found.skew, scale_features)
        samples = tuning.other_learner_samples if target.learner else tuning.first_learner_samples
        if subsampling_draw(target) * self.errors_per_observation < samples:
            found.training_weight = 1 / min(self.errors_per_observation, samples)
        return found

    def learn(self, actual: Actual, target: Target, actuals: Actuals) -> float | None:
        """Returns the score for the window, if there is one."""
        is_stale = target.step - target.lead + 1 < self.faults.restart_step
        prediction: Prediction = Prediction() if is_stale else target.context
        errors, raw_error = self.errors, actual.value - target.forecast
        error = raw_error - self.faults.offset
        steps_on = target.step + 1 - self.next_step
        is_news = steps_on > 0
        if steps_on >= 0:
            self._gaps += 1
            gap = min(steps_on, 2 * self.lead) if self.next_step else 1
            self._gap = track(self._gap, gap, tuning.gap_rate, self._gaps)
            self.errors_per_observation = max(self.lead / max(self._gap, 1 / self.lead), 1)
        if is_news:
            self.next_step = target.step + 1
            errors.repeats.learn(raw_error)
        if self.faults.pauses_learning(actuals, errors, actual.value):
            return None

        is_zero = prediction.zero_chance > 0 and actual.value == 0
        if prediction.zero_chance > 0 and prediction.training_weight > 0:
            x, readout = prediction.features["zero"], self._readouts["zero"]
            chance = _chance(*(readout.weights @ x))
            weight = max(chance * (1 - chance), tuning.least_zero_weight)
            readout.learn(x, np.array([(is_zero - chance) / weight]), weight)
        has_score = prediction.has_readouts and not is_zero
        score = (error - prediction.bias) / prediction.scale if has_score else None
        if is_news and errors.error_size.dismisses(error, prediction.scale):
            return score
        if score is not None and target.step >= self.faults.calm_from:
            self._train(prediction, score)
        if is_news:
            y = actuals.last if actual.newest else actual.value
            self._update_means(y, error, target, prediction, is_zero)
        if is_zero or errors.base == 0:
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

    def _train(self, prediction: Prediction, score: float) -> None:
        spread, tamed = prediction.scale / prediction.base, clip(score, tuning.bias_score_limit)
        came = prediction.bias / prediction.base + tamed * spread
        huber = tuning.huber_threshold / max(abs(tamed), tuning.huber_threshold)
        weight = min(1 / spread, tuning.bias_weight_limit) * huber
        memory, predicted = tuning.trust_memory, prediction.readout_bias
        evidence = memory * weight / self.errors_per_observation * predicted
        self._claimed = track(self._claimed, evidence * predicted, 1 / memory)
        self._agreed = track(self._agreed, evidence * came, 1 / memory)
        if prediction.training_weight == 0:
            return
        x = prediction.features["bias"]
        weight = min(weight * prediction.training_weight, tuning.bias_information_limit / (x @ x))
        self._fit("bias", x, [came], weight)
        responses = [
            prediction.log_scale + min(abs(score), tuning.scale_score_limit) - 1,
            clip(score, tuning.tail_end) - clip(score, tuning.tail_start),
        ]
        weight = math.sqrt(min(spread, tuning.scale_weight_limit)) * prediction.training_weight
        self._fit("scale", prediction.features["scale"], responses, weight)

    def _fit(self, name: str, features: Floats, responses: list[float], weight: float) -> None:
        readout = self._readouts[name]
        readout.learn(features, responses - readout.weights @ features, weight)

    def _update_means(
        self, y: float, error: float, target: Target, prediction: Prediction, is_zero: bool
    ) -> None:
        errors, residual, block = self.errors, error - prediction.bias, self.faults.block
        expected = prediction.scale if prediction.has_readouts else 0
        rate = min(tuning.base_rate, tuning.base_rate_per_observation / self.errors_per_observation)
        error = errors.learn_error(error, expected, rate, block)
        errors.learn_forecast(prediction.forecast_change, target.lead)
        has_residual = not is_zero and (residual != 0 or errors.residual_count > 0)
        if has_residual:
            residual = errors.learn_residual(residual, expected, rate, block)
            scale = expected or errors.base
            errors.last_score = residual / scale if scale else 0
            if prediction.has_readouts:
                errors.learn_size_for_phase(residual / (prediction.phase_scale * prediction.base))
        tamed = error
        if prediction.has_readouts:
            limit = tuning.phase_error_limit * expected
            tamed = prediction.bias + clip(error - prediction.bias, limit)
        for view in self.profiles.views(target.phase, target.step):
            view.target.learn(y, error, tamed)
            if has_residual:
                view.target.learn_size(abs(residual))


def _chance(logit: float) -> float:
    return 1 / (1 + math.exp(-clip(logit, tuning.zero_logit_limit)))
