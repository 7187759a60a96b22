"""ResCQR: online Newton updates on the pinball loss of linear readouts."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from rescp.reference.clock import Actual, Clock, Target
from rescp.reference.parts import Reservoir, Standardiser, errors_to_resolve
from rescp.reference.readout import Ridge, WidthControl, harmonics
from rescp.reference.running import GuardedScale, Repeats, Watchdog, clip, track
from rescp.reference.tuning import tuning

if TYPE_CHECKING:
    from rescp._arrays import Floats

_GAUGE_TAIL = 0.05
_CORNER = 0.1


class Frame(NamedTuple):
    centre: float
    scale: float
    prior_spread: float
    features: Floats


class History:
    """Running means of a learner's errors, which start again when they are left far behind."""

    def __init__(self, block: float, stuck_after: float, spikes: float) -> None:
        self._block, self._stuck_after, self._spikes = block, stuck_after, spikes
        self._repeats, self._was_far = Repeats(), False
        self._start(0, 0)
        self._count = 0

    def _start(self, centre: float, scale: float) -> None:
        self._count, self._watchdog = 1, Watchdog()
        self.centre, self.distance = centre, GuardedScale(scale)
        self.means, self.sizes = [centre] * 3, [scale] * 3

    def learn(self, error: float) -> None:
        self._repeats.learn(error)
        if self._count == 0 or self._repeats.count >= self._stuck_after:
            self._start(error, 0)
            return
        scale, miss = self.distance.scale, abs(error - self.centre)
        expected = 0 if self._was_far else self._spikes * scale
        self._was_far = miss > 20 * scale
        taken = self.distance.learn(error - self.centre, expected, 0.002, self._block)
        gap = clip(taken, 20 * self.distance.scale)
        clipped = self.centre + gap
        self._count += 1
        self.centre = track(self.centre, clipped, 0.002, self._count)
        for i, (mean_rate, size_rate) in enumerate(((1, 0.5), (0.2, 0.1), (0.03, 0.03))):
            self.means[i] = track(self.means[i], clipped, mean_rate, self._count)
            self.sizes[i] = track(self.sizes[i], abs(gap), size_rate, self._count)

        seen = self._watchdog.learn(error, self._repeats.count > 0, max(miss, scale), self._block)
        if seen:
            self._start((seen[0] + seen[1]) / 2, (seen[1] - seen[0]) / 5)
        elif self.sizes[1] > 12 * self.distance.scale:
            self._start(error, self.sizes[1])


class ResCQR(Clock):
    def _warmup(self, level: float) -> int:
        return max(errors_to_resolve(level), 20)

    def _start(self) -> None:
        options = self.options
        self._seasons: list[int] = np.ravel(options["season"] or []).tolist()
        self._standardisers = [Standardiser() for _ in range(options["n_features"])]
        self._reservoir = Reservoir(options, n_inputs=2)
        self._control = WidthControl(self, options["gamma"])

        # A pair of quantiles that gauges the spread, then a pair for each level.
        sides = 2 if self.side == "both" else 1
        tails = [_GAUGE_TAIL, *((1 - level) / sides for level in self.levels)]
        self._shares = shares = np.ravel([(tail, 1 - tail) for tail in tails])
        self._priors = np.log(shares / (1 - shares)) / (2 * math.log(2))
        rarer = np.minimum(shares, 1 - shares)
        self._gains = 1 / np.sqrt(rarer * np.maximum(rarer, _GAUGE_TAIL))

        self._inputs = 10 + options["units"] + 6 * len(self._seasons) + 4 * len(self._standardisers)
        self._readouts = [
            Ridge(self._inputs, len(shares), options["ridge"] * lead, options["memory"] * lead**0.5)
            for lead in self.learner_leads
        ]
        alpha = 1 - max(self.levels)
        blocks: list[list[int]] = [[] for _ in self.learner_leads]
        for lead, learner, _ in self._horizons:
            blocks[learner].append(max(50, 2 * lead, *self._seasons))
        self._histories = [
            History(sum(own), sum(max(4 * block, 10 / alpha) for block in own), 0.1 / alpha)
            for own in blocks
        ]

    def _frame(self, target: Target) -> Frame:
        history = self._histories[target.learner]
        centre, scale = history.centre, history.distance.scale
        if scale == 0:
            return Frame(centre, 0, 1, np.zeros(self._inputs))

        def scaled(value: float) -> float:
            return clip(value / scale, 20)

        naive_error = scaled(self._newest_actual - target.forecast - centre)
        sizes = [scaled(size) for size in history.sizes]
        x = [1, scaled(centre), naive_error, math.log1p(abs(naive_error))]
        x += [scaled(mean - centre) for mean in history.means] + [size - 1 for size in sizes]
        x += self._reservoir.state.tolist()
        for period in self._seasons:
            x += harmonics(target.phase, period, 3)
        for i, standardiser in enumerate(self._standardisers):
            z = clip(standardiser.standardised(target.x[i]), 5)
            x += [z, 2 * max(z - 1, 0), 2 * min(z + 1, 0)]
            x.append(0 if math.isnan(target.x[i]) else abs(z) - tuning.mean_normal_size)
        return Frame(centre, scale, (1 + sizes[1] + sizes[2]) / 3, np.array(x))

    def _read_out(self, target: Target) -> tuple[Floats, float]:
        """The quantiles, and the gauge's spread."""
        frame: Frame = target.context
        weights = self._readouts[target.learner].weights
        quantiles = weights @ frame.features + self._priors * frame.prior_spread
        return quantiles, max(float((quantiles[1] - quantiles[0]) / (2 * self._priors[1])), 0.25)

    def _issue(self, targets: list[Target]) -> None:
        for target in targets:
            if not target.warm_level:
                continue
            centre, scale, *_ = target.context = self._frame(target)
            quantiles, spread = self._read_out(target)
            for index, (lower, upper) in enumerate(quantiles[2:].reshape(-1, 2).tolist()):
                excess = self._control.factor(target.learner, index) - 1
                margin = (excess * spread + excess**3) * max(self._priors[2 * index + 3], 1)
                lower, upper = lower - margin, upper + margin
                if self.side == "both" and lower > upper:
                    lower = upper = (lower + upper) / 2
                lower, upper = centre + scale * lower, centre + scale * upper
                near = spread * scale / 4  # a bound this close to a limit moves to it
                if target.forecast + lower - near < self.limits[0]:
                    lower = -math.inf
                if target.forecast + upper + near > self.limits[1]:
                    upper = math.inf
                target.intervals.append((lower, upper))

    def _train(self, target: Target, error: float) -> None:
        frame: Frame = target.context
        quantiles, spread = self._read_out(target)
        observed = (error - frame.centre) / frame.scale
        ramp = 0.5 + (quantiles - observed) / (2 * _CORNER * spread)
        below = np.minimum(np.maximum(ramp, 0), 1)
        moves = spread * self._gains * (self._shares - below)
        self._readouts[target.learner].learn(frame.features, moves, 1 / spread, spread)

    def _learn(self, actual: Actual, targets: list[Target]) -> None:
        for target in targets:
            error = actual.value - target.forecast
            self._control.learn(actual, target)
            if target.warm_level and target.context.scale > 0:
                self._train(target, error)
            self._histories[target.learner].learn(error)
        if actual.newest and targets:
            for i, standardiser in enumerate(self._standardisers):
                standardiser.learn(targets[0].x[i])
            history = self._histories[targets[0].learner]
            scale = history.distance.scale
            news = math.asinh((history.means[0] - history.centre) / scale) if scale else 0
            self._reservoir.advance([news, abs(news) - tuning.mean_normal_size])
