"""The inputs of the readouts, under the labels that the core gives them."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from rescp.reference.running import clip
from rescp.reference.tuning import tuning

if TYPE_CHECKING:
    from rescp._arrays import Floats
    from rescp.reference.auto_rescp.edges import Edge
    from rescp.reference.auto_rescp.history import Actuals, Errors
    from rescp.reference.auto_rescp.profiles import PhaseView

Features = dict[str, float]
KEY_SIZE = 16
FIRST_EDGE_WEIGHTS = {"share": 1}


def _soft_sign(value: float, unit: float) -> float:
    return value / (abs(value) + unit)


def _log_within(ratio: float, most: float) -> float:
    return math.log(min(max(ratio, 1 / most), most))


def _soft_log(ratio: float, floor: float = tuning.size_floor) -> float:
    return math.log((min(abs(ratio), tuning.size_ratio_limit) + floor) / (1 + floor))


def _over_usual(change: float, usual: float) -> float:
    return _soft_log(change / usual, tuning.change_floor) if usual > 0 else 0


def _logit(share: float) -> float:
    return math.log((share + tuning.logit_floor) / (1 + tuning.logit_floor - share))


@dataclass(slots=True)
class Situation:
    """All that is known when a forecast is issued."""

    actuals: Actuals
    errors: Errors
    reservoir: list[float]
    phases: list[PhaseView]
    waves: list[float]
    covariates: list[tuple[float, float]]  # standardised, and over the root mean square
    forecast: float
    change: float  # from the forecast for the step before
    roughness: float
    lead: int
    pooled_lead: int | None  # the longest that the readouts serve, if any serve several
    usual_lead: float

    @property
    def phase_scale(self) -> float:
        if not self.phases:
            return 1
        base = self.errors.base
        return float(self.phases[0].target.size_or(base) / base + tuning.phase_scale_floor)

    def bias_features(self) -> tuple[Features, Features]:
        """The level features, and the others."""
        actuals, errors = self.actuals, self.errors
        limit, base = tuning.bias_feature_limit * errors.error_size.scale, errors.base

        def in_bases(amount: float) -> float:
            return clip(amount, limit) / base

        fresh_error = in_bases(errors.last - errors.mean.slow)
        tamed_score = clip(errors.last_score, tuning.tamed_score_limit)
        found = {
            "intercept": 1,
            "error.last": in_bases(errors.last),
            "error.before_last": in_bases(errors.before_last),
            "error.fast": in_bases(errors.mean.fast),
            "error.medium": in_bases(errors.mean.medium),
            "error.slow": in_bases(errors.mean.slow),
            "residual.fast": in_bases(errors.fast_residual),
            "residual.medium": in_bases(errors.medium_residual),
            "tamed_residual": in_bases(tamed_score * errors.size.medium),
        }
        levels = {
            "gap_to_last": in_bases(actuals.last - self.forecast),
            "actual.change": in_bases(actuals.last - actuals.before_last),
            "actual.above_level": in_bases(actuals.last - actuals.level),
            "forecast.change": in_bases(self.change),
        }
        if self.phases:
            found |= zip(("cos1", "sin1", "cos2", "sin2"), self.waves, strict=True)
            found["cos1*fresh_error"] = tuning.interaction_gain * self.waves[0] * fresh_error
            found["sin1*fresh_error"] = tuning.interaction_gain * self.waves[1] * fresh_error
            found["phase.last_error"] = in_bases(self.phases[0].target.last_error)
            found["phase.slow_error"] = in_bases(self.phases[0].target.slow_error)
            found["latest_phase.slow_error"] = in_bases(self.phases[0].latest.slow_error)
        for i, (target, before, after, latest) in enumerate(self.phases):
            beside = (before.fast_error + after.fast_error) / 2
            found[f"phase.fast_error[{i}]"] = in_bases(target.fast_error)
            found[f"latest_phase.fast_error[{i}]"] = in_bases(latest.fast_error)
            found[f"beside_phase.fast_error[{i}]"] = in_bases(beside)
            levels[f"gap_to_phase[{i}]"] = target.count and in_bases(target.actual - self.forecast)
            levels[f"latest_phase.gap[{i}]"] = latest.count and in_bases(
                latest.actual - actuals.last
            )
        for i, unit in enumerate(self.reservoir):
            found[f"reservoir[{i}]"] = unit
        for i, (standardised, _) in enumerate(self.covariates):
            found[f"x[{i}]"] = in_bases(standardised * errors.long_error_size)
        if self.pooled_lead:
            nearness = 1 - math.sqrt(self.lead / self.pooled_lead)
            found["nearness*fresh_error"] = nearness * fresh_error
            found["nearness*error.fast"] = nearness * in_bases(errors.mean.fast - errors.mean.slow)
            levels["nearness*gap_to_last"] = nearness * levels["gap_to_last"]
        return levels, found

    def scale_features(self, bias: float) -> Features:
        """The logarithms come first."""
        actuals, errors = self.actuals, self.errors
        base, centre, swing = errors.base, self.forecast + bias, actuals.swing.scale
        least = tuning.magnitude_floor * base
        magnitude, from_level = abs(centre) + least, abs(centre - actuals.level) + base

        def distance(amount: float) -> float:
            return _soft_log(amount / base, tuning.distance_floor)

        def room(amount: float) -> float:
            return _soft_log(max(amount, 0) / base, tuning.room_floor)

        logs = {
            "centre_over_size": _log_within(
                magnitude / (actuals.size + least), tuning.level_ratio_limit
            ),
            "size.fast": _soft_log(errors.size.fast / base),
            "size.medium": _soft_log(errors.size.medium / base),
            "size.slow": _soft_log(errors.size.slow / base),
            "centre_over_recent": _log_within(
                magnitude / (abs(actuals.recent) + least), tuning.recent_ratio_limit
            ),
            "centre_from_level": _log_within(from_level / (swing + base), tuning.size_ratio_limit),
            "centre_from_last": distance(centre - actuals.last),
            "forecast.change": distance(self.change),
            "bias_from_mean": distance(bias - errors.mean.slow),
            "size.long": _log_within(
                errors.long_residual_size / base, tuning.long_size_ratio_limit
            ),
            "regime": _soft_log(errors.regime.size),
            "error_change.fast": _over_usual(errors.change.fast, errors.change.slow),
            "error_change.medium": _over_usual(errors.change.medium, errors.change.slow),
            "forecast.roughness": _over_usual(self.roughness, errors.forecast_change),
        }
        if self.phases:
            day = self.phases[0].target
            logs["size_for_phase"] = _soft_log(errors.size_for_phase)
            logs["room_above"] = day.count and room(day.highest - centre)
            logs["room_below"] = day.count and room(centre - day.lowest)
        usual = base
        for i, (target, before, after, _) in enumerate(self.phases):
            beside = (before.size_or(usual) + after.size_or(usual)) / 2
            usual, seen = target.size_or(usual), target.count
            logs[f"phase.size[{i}]"] = _soft_log(usual / base, tuning.phase_size_floor)
            logs[f"beside_phase.size[{i}]"] = _soft_log(beside / base, tuning.phase_size_floor)
            logs[f"centre_from_phase_last[{i}]"] = seen and distance(centre - target.last_actual)
            logs[f"centre_from_phase[{i}]"] = seen and distance(centre - target.actual)

        others = {
            "intercept": 1,
            "last_score": tuning.last_score_gain * clip(errors.last_score, tuning.last_score_limit),
            "residual_balance": errors.size.medium and errors.medium_residual / errors.size.medium,
            "above_level": _soft_sign(centre - actuals.level, swing + least),
            "above_last": _soft_sign(centre - actuals.last, base),
        }
        others |= zip(("cos1", "sin1"), self.waves, strict=False)
        for i, (standardised, relative_size) in enumerate(self.covariates):
            logs[f"x.magnitude[{i}]"] = _soft_log(relative_size)
            others[f"x[{i}]"] = standardised
            others[f"x.size[{i}]"] = abs(standardised) - tuning.mean_normal_size
        if self.pooled_lead:
            others["log_lead"] = tuning.lead_gain * math.log(self.lead / self.usual_lead)
        return logs | others

    def edge_features(self, edge: Edge) -> Features:
        actuals = self.actuals

        unit = actuals.swing.scale if edge.value else actuals.size
        unit = max(unit, tuning.least_base * self.errors.base)

        def log_distance(value: float) -> float:
            ratio = min(
                max(edge.outwards * (edge.value - value) / unit, 0), tuning.level_ratio_limit
            )
            return math.log(ratio + tuning.edge_distance_floor)

        found = {
            "intercept": 1,
            "share": _logit(edge.share),
            "last_is_on_edge": actuals.last == edge.value,
            "actual.last": log_distance(actuals.last),
            "forecast": log_distance(self.forecast),
        }
        for i, (phase, *_) in enumerate(self.phases):
            found[f"phase.share[{i}]"] = phase.count and _logit(phase.edge_share)
            found[f"phase.last_is_on_edge[{i}]"] = phase.count and phase.last_actual == edge.value
        for i, (standardised, _) in enumerate(self.covariates):
            found[f"x[{i}]"] = standardised
        return found

    def key(
        self, bias: float, scale: float, log_scale: float, skew: float, scale_features: Features
    ) -> Floats:
        """Coordinates that are each a whole number of 32nds from -4 to 4."""
        actuals, base, gain = self.actuals, self.errors.base, tuning.key_other_gain
        swing = actuals.swing.scale + tuning.magnitude_floor * base
        gap_to_last = (actuals.last - self.forecast - bias) / scale
        coordinates = [
            log_scale,
            tuning.key_skew_gain * skew,
            (bias - self.errors.mean.slow) / scale,
            tuning.key_gap_gain * clip(gap_to_last, tuning.key_limit),
            gain * clip((self.forecast - actuals.level) / swing, tuning.key_limit),
            gain * scale_features["centre_over_size"],
            gain * scale_features["size.fast"],
            gain * scale_features["size.slow"],
            *(gain * wave for wave in self.waves[:2] or (0, 0)),
            _soft_sign(self.phase_scale - 1, 1),
            *(tuning.key_covariate_gain * z for z, _ in self.covariates[: tuning.key_covariates]),
            *(gain * unit for unit in self.reservoir),
            *[0] * KEY_SIZE,
        ]
        key: Floats = np.floor(32 * np.array(coordinates[:KEY_SIZE]) + 0.5).clip(-128, 127)
        return key
