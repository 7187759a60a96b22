"""Mixes each modelled interval with plain quantiles of the raw errors, by their losses so far."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from rescp.reference.parts import SortedWindow, interpolated_quantiles
from rescp.reference.running import clip, track
from rescp.reference.tuning import tuning

if TYPE_CHECKING:
    from rescp._arrays import Floats
    from rescp.reference.auto_rescp.edges import Edges
    from rescp.reference.auto_rescp.learner import Learner, Prediction
    from rescp.reference.clock import Actual, Clock, Target
    from rescp.reference.readout import WidthControl

_OUTWARDS = np.array([-1, 1])


class PlainWindow:
    """The latest errors as they came, and how much each resembles the one before."""

    def __init__(self, capacity: int) -> None:
        self.errors, self.count = SortedWindow(capacity), 0
        self.spread = self._median = self._tail_share = 0.0
        self._last = self._mean = self._products = self._squares = 0.0

    def dependence(self, most: float) -> float:
        prior = tuning.prior_correlation_weight
        covariance = self.count * (self._products - self._mean**2)
        variance = self.count * (self._squares - self._mean**2)
        r = (covariance + prior * tuning.prior_correlation) / (variance + prior)
        excess = (1 + r) / max(1 - r, 1 / most) - tuning.dependence_slack
        return float(min(max(1 + tuning.dependence_gain * excess, 1), most))

    def stretch(self, dependence: float) -> float:
        stretch = tuning.plain_stretch * self._tail_share * (dependence - 1) / self.count
        return float(min(stretch, tuning.most_stretch))

    def quantiles(self, tail: float) -> Floats:
        tail += tuning.plain_rank_shift * (1 - 2 * tail) / (self.count + 1)
        return interpolated_quantiles(self.errors.in_order()[0], tail, tail)

    def learn(self, target: Target, error: float, learner: Learner) -> None:
        self.count = n = self.count + 1
        rate = learner.rate_factor ** (2 if learner.team.is_shared else 1)
        if learner.admits(
            target, self.errors, tuning.plain_admit_all_below, rate, tuning.mature_plain_rate
        ):
            self.errors.push(error)
            errors, size = self.errors.in_order()[0], self.errors.size
            self._median = errors[size // 2]
            self.spread, middle = (errors[-1 - size // k] - errors[size // k] for k in (20, 6))
            self._tail_share = self.spread and min(1 - middle / self.spread, tuning.most_tail_share)
        if learner.errors_per_observation == 1:
            return
        gap = self.spread and tuning.spread_in_deviations * (error - self._median) / self.spread
        gap, rate = clip(gap, tuning.correlation_limit), tuning.correlation_rate
        self._mean = track(self._mean, gap, rate, n)
        self._products = track(self._products, gap * self._last, rate, n)
        self._squares = track(self._squares, (gap**2 + self._last**2) / 2, rate, n)
        self._last = gap


@dataclass(slots=True)
class Evidence:
    """Discounted sums of the differences in loss, plain less modelled, and of their variance."""

    count: int = 0
    sum: float = 0
    variance: float = 0

    def learn(self, difference: float, unseen: float) -> None:
        self.count += 1
        young_rate = tuning.young_forgetting / (self.count + tuning.young_forgetting)
        kept = 1 - max(1 / tuning.evidence_memory, young_rate)
        self.sum = kept * self.sum + difference
        self.variance = kept**2 * self.variance + difference**2 + unseen


class Fallback:
    """One learner's."""

    def __init__(self, clock: Clock, learner: Learner, control: WidthControl) -> None:
        self._clock, self._learner, self._control = clock, learner, control
        capacity = math.ceil(tuning.plain_window * clock.options["window"])
        if learner.team.is_shared:
            needed = round(tuning.team_plain_misses / min(clock.tails))
            capacity = min(max(needed, tuning.least_team_plain), capacity)
        self._window = PlainWindow(capacity)
        self._evidence = [Evidence() for _ in clock.levels]
        self._largest_relative_error = 0.0

    @property
    def dependence(self) -> float:
        return self._window.dependence(self._learner.errors_per_observation)

    def mix(self, target: Target, prediction: Prediction, edges: Edges) -> None:
        window, dependence = self._window, self.dependence
        if window.count == 0:
            return
        possible = edges.errors_to_reach(target.forecast)
        overshoot = tuning.overshoot_limit * self._largest_relative_error * prediction.magnitude
        experience = self._learner.observations * self._learner.errors_per_observation
        prior = tuning.old_model_share * experience / (experience + tuning.model_share_errors)
        for index, (tail, evidence) in enumerate(
            zip(self._clock.tails, self._evidence, strict=True)
        ):
            modelled = np.array(target.intervals[index])
            if overshoot > 0 and window.count * tail > 1 + dependence:
                modelled = modelled.clip(-overshoot, overshoot)
            modelled = modelled.clip(*possible)

            factor = self._control.factor(target.learner, index)
            odds = factor**2 if factor < 1 and prediction.edge_chance == 0 else 1
            plain = window.quantiles(tail / (tail + (1 - tail) * odds))
            widening = window.stretch(dependence) + max(factor - 1, 0)
            plain = (plain + _OUTWARDS * widening * max(plain[1] - plain[0], 0) / 2).clip(*possible)

            unit = window.spread + tuning.unit_scale_share * prediction.scale
            if window.count >= tuning.evidence_after:
                prediction.rivals.append((modelled, plain, max(unit, abs(plain - modelled).sum())))
            variance = math.sqrt(dependence) * evidence.variance + tuning.least_variance
            earned = prior + tuning.evidence_gain * evidence.sum / math.sqrt(variance)
            share = 1 - (1 - min(max(earned, 0), 1)) / prediction.phase_excess
            lower, upper = modelled if share == 1 else plain + share * (modelled - plain)
            target.intervals[index] = lower, upper

    def judge(self, actual: Actual, target: Target, prediction: Prediction) -> None:
        error, side = actual.reachable - target.forecast, self._clock.side
        least, most = (limit - target.forecast for limit in self._clock.limits)

        def loss(errors: Floats, tail: float) -> float:
            room = _OUTWARDS * (errors.clip(least, most) - error)
            return float((tail * room + np.maximum(-room, 0)) @ [side != "upper", side != "lower"])

        for index, (modelled, plain, unit) in enumerate(prediction.rivals):
            tail = self._clock.tails[index]
            difference = clip((loss(plain, tail) - loss(modelled, tail)) / unit, 1)
            unseen = tuning.unseen_miss_share * tail * (((plain - modelled) / unit) ** 2).sum()
            self._evidence[index].learn(difference, unseen)

    def remember(self, target: Target, prediction: Prediction, error: float) -> None:
        self._window.learn(target, error, self._learner)
        if error != 0 and prediction.base > 0:
            relative = abs(error) / prediction.magnitude if prediction.magnitude else math.inf
            self._largest_relative_error = max(self._largest_relative_error, relative)
