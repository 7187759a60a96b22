"""Turns a window of scores into intervals."""

from __future__ import annotations

import math
from statistics import NormalDist
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from rescp.reference.auto_rescp.features import KEY_SIZE
from rescp.reference.auto_rescp.learner import Learner, Prediction, subsampling_draw
from rescp.reference.parts import SortedWindow
from rescp.reference.running import clip
from rescp.reference.tuning import tuning

if TYPE_CHECKING:
    from rescp._arrays import Floats
    from rescp.reference.clock import Actual, Clock, Target
    from rescp.reference.readout import WidthControl


def _by_correction(number: str) -> Floats:
    corrections = "similarity", "skew", "steady_scale", "steady_bias"
    return np.array([getattr(tuning, f"{name}_{number}") for name in corrections], dtype=float)


class BlendInput(NamedTuple):
    moves: Floats  # [lower or upper, correction]
    miss_share: float
    volatile_margin: float  # how far each bound was moved out


class Blend:
    """The shares taken of four corrections: by similarity, by skew, and back towards the base
    scale and the mean error."""

    _RATES = _by_correction("learning_rate")
    _LIMITS = _by_correction("least_share"), _by_correction("most_share")

    def __init__(self) -> None:
        self.shares = _by_correction("first_share")
        self._mean_squares, self._count = 0 * self.shares, 0

    def learn(self, gradient: Floats, rate_factor: float) -> None:
        self._count += 1
        rate = max(tuning.blend_gradient_rate, 1 / self._count)
        self._mean_squares += rate * (gradient**2 - self._mean_squares)
        direction = gradient / np.sqrt(self._mean_squares + tuning.blend_gradient_floor)
        self.shares = (self.shares - rate_factor * self._RATES * direction).clip(*self._LIMITS)


class Calibrator:
    """One learner's."""

    def __init__(self, clock: Clock, learner: Learner, control: WidthControl, weighs: bool) -> None:
        self._clock, self._learner, self._control, self._weighs = clock, learner, control, weighs
        self._tails = [(1 - level) / (2 if clock.side == "both" else 1) for level in clock.levels]
        self._alpha = 1 - max(clock.levels)
        self._window = SortedWindow(clock.options["window"])
        self._keys = np.zeros((KEY_SIZE, self._window.capacity), np.int16)
        self._sharpness = tuning.first_sharpness
        self._blends = [Blend() for _ in clock.levels]

    def _weights(self, prediction: Prediction) -> Floats:
        gaps = self._keys[:, : self._window.size] - prediction.key.astype(np.int16)[:, None]
        roots = 1 / (1 + (self._sharpness * np.abs(gaps).sum(axis=0, dtype=np.int16)) ** 2)
        weights: Floats = np.square(np.square(roots))
        return weights

    def predict(self, target: Target, prediction: Prediction) -> None:
        learner, side = self._learner, self._clock.side
        scores, positions = self._window.in_order()
        below = None
        if prediction.has_readouts and self._weighs and len(scores):
            weights = self._weights(prediction)
            below = weights[positions].cumsum()
            prediction.effective_size = below[-1] ** 2 / (weights @ weights)
        seen = learner.observations if len(scores) else 0
        window_share = seen / (seen + tuning.gaussian_observations / math.sqrt(learner.rate_factor))
        scale_gap = clip(prediction.base / prediction.scale - 1, tuning.scale_gap_limit)
        bias_gap = (learner.errors.mean.slow - prediction.bias) / prediction.scale
        bias_gap = clip(bias_gap, tuning.bias_gap_limit) * prediction.has_readouts
        excess = prediction.scale / prediction.base - tuning.volatile_from
        margin = tuning.volatile_margin * max(clip(excess, 1), 0)

        def reach(bounds: Floats) -> float:
            return max(float(bounds[1] - bounds[0]) / 2, 0 if side == "both" else 1)

        for index, tail in enumerate(self._tails):
            rest = 1 - prediction.zero_chance
            upper_cut = min(tail / rest, tuning.most_upper_cut) if prediction.zero_chance else tail
            lower_cut = (tail - prediction.zero_chance) / rest
            if prediction.zero_chance > tail:
                lower_cut = min(tail, 1 - upper_cut)
            shares = np.array([lower_cut, 1 - upper_cut])
            plain = similar = np.zeros(2)
            if n := len(scores):
                plain = similar = np.interp(shares * (n + 1) - 1, np.arange(n), scores)
            if below is not None:
                masses = below[-1] * np.array([0.9999 * lower_cut, 1 - 0.9999 * upper_cut])
                ranks = below.searchsorted(masses[0], "right"), below.searchsorted(masses[1])
                similar = scores[np.minimum(ranks, n - 1)]
            shift = prediction.skew * reach(plain)
            moves = np.array([similar - plain, [shift] * 2, plain * scale_gap, [bias_gap] * 2]).T

            gaussian = NormalDist(0, math.sqrt(math.pi / 2)).inv_cdf(1 - tail)
            outwards = np.array([-1, 1])
            bounds = window_share * (plain + moves @ self._blends[index].shares)
            bounds += (1 - window_share) * (1 + 1 / (seen + 1)) * gaussian * outwards
            widened_by = margin * reach(bounds) * prediction.scale * prediction.inflation
            widening = self._control.factor(target.learner, index) - 1 + margin
            bounds += widening * reach(bounds) * outwards
            lower, upper = (
                prediction.offset
                + prediction.bias
                + prediction.scale * prediction.inflation * bounds
            )

            miss_share, zero = 1.0, -target.forecast
            if prediction.zero_chance > 0 and (prediction.zero_chance > tail or lower <= zero):
                lower, moves[0] = zero, 0
                miss_share = {"both": 0.5, "upper": 1, "lower": 0}[side]
            if prediction.zero_chance > 0 and (tail >= rest or upper <= zero):
                upper, moves[1] = zero, 0
                miss_share *= side == "lower"
            target.intervals.append((lower, upper))
            prediction.blend_inputs.append(BlendInput(moves, miss_share, widened_by))

    def steer(self, actual: Actual, target: Target, prediction: Prediction) -> None:
        rate_factor, (least, most) = self._learner.rate_factor, self._clock.limits
        for index, (moves, miss_share, margin) in enumerate(prediction.blend_inputs):
            if miss_share == 0:
                continue
            self._control.learn_level(actual, target, index, miss_share)
            (lower, upper), tail = target.intervals[index], self._tails[index]
            slopes = [
                ((actual.reachable < lower + margin) - tail) * (lower > least),
                (tail - (actual.reachable > upper - margin)) * (upper < most),
            ]
            self._blends[index].learn(
                prediction.scale / prediction.base * (slopes @ moves), rate_factor
            )
        if found := prediction.effective_size:
            wanted = max(tuning.neighbours_in_tail / self._alpha, tuning.least_neighbours)
            wanted = min(
                wanted / math.sqrt(rate_factor), tuning.most_neighbour_share * self._window.size
            )
            moved = 1 + tuning.sharpness_rate * rate_factor * (found - wanted) / (found + wanted)
            sharpness = max(self._sharpness * moved, tuning.least_sharpness)
            self._sharpness = min(sharpness, tuning.most_sharpness)

    def remember(self, target: Target, key: Floats, score: float) -> None:
        has_enough = self._window.size >= tuning.admit_all_below * self._window.capacity
        if not has_enough or subsampling_draw(target) < self._learner.rate_factor:
            limit = max(tuning.score_limit_per_level / self._alpha, tuning.least_score_limit)
            self._keys[:, self._window.push(clip(score, limit))] = key
