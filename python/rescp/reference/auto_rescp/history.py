"""What AutoResCP remembers: running means of actuals and errors, and by phase."""

from __future__ import annotations

import math

import numpy as np

from rescp.reference.auto_rescp.edges import Edges
from rescp.reference.running import GuardedScale, Repeats, clip, track
from rescp.reference.tuning import tuning


class Actuals:
    def __init__(self) -> None:
        self.count = 0
        self.repeats, self.swing = Repeats(), GuardedScale()
        self.last = self.before_last = self.recent = self.level = self.size = 0.0
        self.repeat_share, self.is_stale, self.edges = 0.0, False, Edges()

    def learn(self, y: float, error_size: float, block: int) -> None:
        self.repeats.learn(y)
        surprise = -self.repeats.count * math.log(max(self.repeat_share, tuning.least_repeat_share))
        is_first = self.is_stale if self.repeats.count else not self.edges.remembers(y)
        is_dropout = y == 0 and is_first and abs(self.last) > tuning.dropout_size * error_size > 0
        self.is_stale = is_dropout or (surprise > tuning.stale_surprise and not self.edges.holds(y))
        if is_dropout and self.repeats.count == 0:
            self.edges.learn(self.repeats, self.level, self.count, block)
        if self.is_stale:
            return
        if self.count == 0:
            self.last = self.level = y
        if self.swing.dismisses(y - self.level, error_size):
            return
        gap = self.swing.learn(y - self.level, error_size, tuning.actual_slow_rate, block)
        self.before_last, self.last = self.last, y if gap == y - self.level else self.level + gap
        self.count = n = self.count + 1
        self.recent = track(self.recent, self.last, tuning.actual_recent_rate, n)
        self.level = track(self.level, self.last, tuning.actual_level_rate, n)
        self.size = track(self.size, abs(self.last), tuning.actual_slow_rate, n)
        self.repeat_share = track(self.repeat_share, self.repeats.count > 0, tuning.repeat_rate, n)
        self.edges.learn(self.repeats, self.level, n, block)


class Speeds:
    """Three running means of one quantity, at the rates that are tuned under its name."""

    def __init__(self, name: str) -> None:
        self.fast = self.medium = self.slow = 0.0
        self._rates = [getattr(tuning, f"{name}_{one}_rate") for one in ("fast", "medium", "slow")]

    def learn(self, value: float, count: int) -> None:
        self.fast = track(self.fast, value, self._rates[0], count)
        self.medium = track(self.medium, value, self._rates[1], count)
        self.slow = track(self.slow, value, self._rates[2], count)


class RegimeFilter:
    """The odds of each of a few volatilities, between which the series now and then jumps."""

    _SIZES = np.array([v for name, v in vars(tuning).items() if name.startswith("regime_size_")])

    def __init__(self) -> None:
        self.size = 1.0
        self._chances = np.zeros(len(self._SIZES))

    def learn(self, value: float) -> None:
        likelihoods = (1 + tuning.regime_tail * (value / self._SIZES) ** 2) ** -4 / self._SIZES
        odds = (self._chances + tuning.regime_jump_chance) * likelihoods
        self._chances = odds / odds.sum()
        self.size = float(self._chances @ self._SIZES)


class Errors:
    """An error is the actual less the forecast; a residual is the error less its predicted bias."""

    def __init__(self, scale: float = 0.0) -> None:
        self.count = self.residual_count = 0
        self.repeats, self.regime = Repeats(), RegimeFilter()
        self.error_size, self.residual_size = GuardedScale(scale), GuardedScale(scale)
        self.long_error_size = self.long_residual_size = 0.0
        self.last = self.before_last = self.last_score = self.forecast_change = self.lead = 0.0
        self.mean, self.change, self.size = Speeds("error"), Speeds("change"), Speeds("size")
        self.fast_residual = self.medium_residual = 0.0
        self.size_for_phase = self.score_variance = 1.0
        self.tie_share = self.smooth_scale = self.scale_variance = 0.0

    @property
    def base(self) -> float:
        return float(max(self.residual_size.scale, tuning.least_base * self.error_size.scale))

    def learn_error(self, error: float, expected: float, rate: float, block: int) -> float:
        error = self.error_size.learn(error, expected, rate, block)
        self.before_last, self.last, self.last_score = self.last, error, 0.0
        self.count = n = self.count + 1
        self.mean.learn(error, n)
        self.change.learn(abs(error - self.before_last), n)
        long_size = track(self.long_error_size, abs(error), tuning.long_error_size_rate, n)
        self.long_error_size = min(long_size, tuning.long_error_size_limit * self.error_size.scale)
        return error

    def learn_forecast(self, change: float, lead: int) -> None:
        n = self.count
        self.forecast_change = track(self.forecast_change, change, tuning.forecast_change_rate, n)
        self.lead = track(self.lead, lead, tuning.lead_rate, n)

    def learn_residual(self, value: float, expected: float, rate: float, block: int) -> float:
        value = self.residual_size.learn(value, expected, rate, block)
        self.residual_count = n = self.residual_count + 1
        self.fast_residual = track(self.fast_residual, value, tuning.residual_fast_rate, n)
        self.medium_residual = track(self.medium_residual, value, tuning.residual_medium_rate, n)
        self.size.learn(abs(value), n)
        long_size = track(self.long_residual_size, abs(value), rate / tuning.long_size_memory, n)
        self.long_residual_size = max(long_size, tuning.least_long_size * self.base)
        if self.base > 0:
            self.regime.learn(clip(value / self.base, tuning.regime_input_limit))
        return value

    def learn_scale(self, scale: float) -> None:
        excess = min(abs(self.last_score), tuning.phase_score_limit) - 1
        self.score_variance = track(self.score_variance, excess**2, tuning.score_variance_rate)
        smooth = self.smooth_scale or scale
        square = (2 * (scale - smooth) / (scale + smooth)) ** 2
        rate = tuning.scale_variance_rate
        self.scale_variance = track(self.scale_variance, square, rate, self.residual_count)
        self.smooth_scale = track(smooth, scale, tuning.smooth_scale_rate)

    def smoothing(self, scale: float) -> float:
        gap = self.smooth_scale and clip(self.smooth_scale / scale - 1, tuning.scale_gap_limit)
        return float(gap / (1 + self.scale_variance / tuning.jitter_variance))

    def learn_size_for_phase(self, ratio: float) -> None:
        size = min(abs(ratio), tuning.size_for_phase_limit)
        self.size_for_phase = track(self.size_for_phase, size, tuning.size_for_phase_rate)
