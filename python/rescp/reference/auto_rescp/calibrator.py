"""Turns a window of scores into intervals."""

from __future__ import annotations

import math
from statistics import NormalDist
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from rescp.reference.auto_rescp.features import KEY_SIZE
from rescp.reference.auto_rescp.learner import Learner, Prediction
from rescp.reference.parts import SortedWindow, interpolated_quantiles
from rescp.reference.running import clip
from rescp.reference.tuning import tuning

if TYPE_CHECKING:
    from rescp._arrays import Floats
    from rescp.reference.auto_rescp.teams import Team
    from rescp.reference.clock import Actual, Clock, Target
    from rescp.reference.readout import WidthControl


def _by_correction(number: str) -> Floats:
    corrections = "similarity", "skew", "steady_scale", "steady_bias", "smooth_scale"
    return np.array([getattr(tuning, f"{name}_{number}") for name in corrections], dtype=float)


class BlendInput(NamedTuple):
    moves: Floats  # [lower or upper, correction]
    miss_share: float
    errors: Floats  # the modelled bounds before the volatile margin


class Blend:
    """The shares taken of the corrections: by similarity, by skew, and back towards the base
    scale, the mean error and the smooth scale."""

    _RATES = _by_correction("learning_rate")
    _LIMITS = _by_correction("least_share"), _by_correction("most_share")

    def __init__(self, rarity: float) -> None:
        usual, rare = _by_correction("first_share"), _by_correction("rare_share")
        self.shares = usual + rarity * (rare - usual)
        self._mean_squares, self._count = 0 * self.shares, 0

    def learn(self, gradient: Floats, rate_factor: float) -> None:
        self._count += 1
        rate = max(tuning.blend_gradient_rate, 1 / self._count)
        self._mean_squares += rate * (gradient**2 - self._mean_squares)
        direction = gradient / np.sqrt(self._mean_squares + tuning.blend_gradient_floor)
        self.shares = (self.shares - rate_factor * self._RATES * direction).clip(*self._LIMITS)


class Calibrator:
    """One team's."""

    def __init__(self, clock: Clock, team: Team, control: WidthControl, is_first: bool) -> None:
        self._clock, self._control = clock, control
        is_short = not team.is_shared and team.leads[0] <= tuning.longest_weighed_lead
        self._weighs = is_first or is_short
        self._rarities = [max(1 - tail / tuning.usual_tail, 0) for tail in clock.tails]
        window = clock.options["window"]
        if team.is_shared:
            needed = round(tuning.team_window_misses / min(clock.tails))
            window = min(max(math.ceil(tuning.team_window * window), needed), window)
        self._window = SortedWindow(window)
        self._keys = np.zeros((KEY_SIZE, self._window.capacity), np.int16)
        self._sharpness = tuning.first_sharpness
        self._blends = [Blend(rarity) for rarity in self._rarities]

    def _weights(self, prediction: Prediction) -> Floats:
        gaps = self._keys[:, : self._window.size] - prediction.key.astype(np.int16)[:, None]
        roots = 1 / (1 + (self._sharpness * np.abs(gaps).sum(axis=0, dtype=np.int16)) ** 2)
        weights: Floats = np.square(np.square(roots))
        return weights

    def predict(
        self, target: Target, prediction: Prediction, learner: Learner, dependence: float
    ) -> None:
        side = self._clock.side
        scores, positions = self._window.in_order()
        below = None
        if prediction.has_readouts and self._weighs and len(scores):
            weights = self._weights(prediction)
            below = weights[positions].cumsum()
            sample = _sample(weights)
            total = sample.mean() * len(weights)
            prediction.effective_size = total * sample.sum() / (sample @ sample)
        seen = (
            learner.observations * learner.errors_per_observation / dependence if len(scores) else 0
        )
        window_share = seen / (seen + tuning.gaussian_observations / math.sqrt(learner.rate_factor))
        scale_gap = clip(prediction.base / prediction.scale - 1, tuning.scale_gap_limit)
        scale_gap /= prediction.phase_excess
        bias_gap = (learner.errors.mean.slow - prediction.bias) / prediction.scale
        bias_gap = clip(bias_gap, tuning.bias_gap_limit) * prediction.has_readouts
        smoothing = learner.errors.smoothing(prediction.scale) / prediction.phase_excess
        excess = prediction.scale / prediction.base - tuning.volatile_from
        margin = tuning.volatile_margin * max(clip(excess, 1), 0) / prediction.phase_excess
        phase_margin = tuning.phase_margin * (1 - 1 / prediction.phase_excess)

        def reach(bounds: Floats) -> float:
            return max(float(bounds[1] - bounds[0]) / 2, 0 if side == "both" else 1)

        for index, tail in enumerate(self._clock.tails):
            cuts, pinned = _cuts(tail, prediction)
            even = similar = interpolated_quantiles(scores, *cuts) if len(scores) else np.zeros(2)
            if below is not None:
                masses = 0.9999 * total * cuts[0], below[-1] - 0.9999 * total * cuts[1]
                ranks = below.searchsorted(masses[0], "right"), below.searchsorted(masses[1])
                similar = scores[np.minimum(ranks, len(scores) - 1)]
            limit = tuning.similarity_move_limit * reach(even)
            moves = np.array(
                [
                    (similar - even).clip(-limit, limit),
                    [prediction.skew * reach(even)] * 2,
                    even * scale_gap,
                    [bias_gap] * 2,
                    even * smoothing,
                ]
            ).T

            gaussian = NormalDist(0, math.sqrt(math.pi / 2)).inv_cdf(1 - tail)
            outwards = np.array([-1, 1])
            bounds = window_share * (even + moves @ self._blends[index].shares)
            bounds += (1 - window_share) * (1 + 1 / (seen + 1)) * gaussian * outwards
            commonness = 1 - self._rarities[index]
            scale = prediction.scale * (1 + commonness * (prediction.inflation - 1))
            widths = reach(bounds) * outwards
            bounds += (self._control.factor(target.learner, index) - 1) * widths
            errors = prediction.offset + prediction.bias + scale * bounds + prediction.doubt
            bounds = errors + scale * (commonness * margin + phase_margin) * widths

            miss_share = 1.0
            if prediction.edge_chance > 0:
                edge, away = prediction.edge - target.forecast, prediction.edge_outwards
                near, far_side = (0, "upper") if away < 0 else (1, "lower")
                if pinned[0] or away * (bounds[near] - edge) >= 0:
                    bounds[near], moves[near] = edge, 0
                    miss_share = 0.5 if side == "both" else side == far_side
                if pinned[1] or away * (bounds[1 - near] - edge) >= 0:
                    bounds[1 - near], moves[1 - near] = edge, 0
                    miss_share *= side not in ("both", far_side)
            target.intervals.append((bounds[0], bounds[1]))
            prediction.blend_inputs.append(BlendInput(moves, miss_share, errors))

    def steer(
        self,
        actual: Actual,
        target: Target,
        prediction: Prediction,
        learner: Learner,
        dependence: float,
    ) -> None:
        least, most = self._clock.limits
        error = actual.reachable - target.forecast
        age = dependence * (learner.gap_count + tuning.young_steering_errors)
        gain = 1 + tuning.young_steering * learner.errors_per_observation / age
        for index, (moves, miss_share, errors) in enumerate(prediction.blend_inputs):
            if miss_share == 0 or self._clock.levels[index] > target.warm_level:
                continue
            self._control.learn_level(actual, target, index, miss_share, gain)
            if not prediction.teaches:
                continue
            (lower, upper), tail = target.intervals[index], self._clock.tails[index]
            slopes = [
                ((error < errors[0]) - tail) * (lower > least),
                (tail - (error > errors[1])) * (upper < most),
            ]
            slowing = 1 + (tuning.rare_learning_rate - 1) * self._rarities[index]
            gradient = prediction.scale / prediction.base * (slopes @ moves)
            self._blends[index].learn(gradient, learner.rate_factor * slowing)
        if found := prediction.effective_size:
            wanted = tuning.wanted_neighbours / math.sqrt(learner.rate_factor)
            wanted = min(wanted, tuning.most_neighbour_share * self._window.size)
            excess = (found - wanted) / (found + wanted)
            sharpness = self._sharpness * (1 + tuning.sharpness_rate * learner.rate_factor * excess)
            self._sharpness = min(max(sharpness, tuning.least_sharpness), tuning.most_sharpness)

    def remember(self, target: Target, key: Floats, score: float, learner: Learner) -> None:
        if learner.admits(
            target,
            self._window,
            tuning.admit_all_below,
            learner.rate_factor,
            tuning.mature_window_rate,
        ):
            self._keys[:, self._window.push(clip(score, tuning.score_limit))] = key


def _sample(weights: Floats) -> Floats:
    """Of many weights, one from each run of positions, picked by the golden ratio."""
    if len(weights) <= tuning.sample_keys_from:
        return weights
    stride = tuning.key_sample_stride
    runs = np.arange(len(weights) // stride, dtype=np.int64)
    sample: Floats = weights[runs * stride + runs * 0x9E3779B9 % 2**32 * stride // 2**32]
    return sample


def _cuts(tail: float, prediction: Prediction) -> tuple[tuple[float, float], tuple[bool, bool]]:
    """The shares of the scores to cut off below and above, and whether the near and the far bound
    stand on the edge."""
    if prediction.tie_chance > 0 and tail < tuning.most_tie_cut:
        rest = 1 - prediction.tie_chance
        tail = min(tail / rest, tuning.most_tie_cut) if rest else tuning.most_tie_cut
    if not (chance := prediction.edge_chance):
        return (tail, tail), (False, False)
    far = min(tail / (1 - chance), tuning.most_edge_cut)
    near = min(tail, 1 - far) if chance > tail else (tail - chance) / (1 - chance)
    cuts = (near, far) if prediction.edge_outwards < 0 else (far, near)
    return cuts, (chance > tail, tail >= 1 - chance)
