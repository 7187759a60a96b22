"""AutoResCP where a model of the errors could do worse than none."""

import copy
from statistics import NormalDist

import numpy as np
import pandas as pd
import pytest
from scenarios import assert_same, noisy, persistent

import rescp

HOURS = np.arange(4000)
LOAD = 5000 + 500 * np.sin(HOURS * np.pi / 12)


def over_rolling(draw, seeds=5, level=0.9, **options):
    """The Winkler score over that of rolling quantiles, from row 100 on."""
    totals = np.zeros(2)
    for seed in range(seeds):
        y, forecast, *x = draw(np.random.default_rng(seed))
        past = pd.Series(y - forecast).shift(options.get("horizon", 1)).rolling(1000, 20)
        rolling = [forecast + past.quantile((1 + s * level) / 2).to_numpy() for s in (-1, 1)]
        ours = rescp.AutoResCP(level=level, **options).run(y, forecast, *x)
        totals += [rescp.winkler(y[100:], *np.array(b)[:, 100:], level) for b in (ours, rolling)]
    return totals[0] / totals[1]


@pytest.mark.parametrize("horizon", [1, 24])
@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: ((rng.random(800) < 0.12) * rng.gamma(2, 9, 800), np.full(800, 2.2)),
        lambda rng: (rng.poisson(0.4, 800), np.full(800, 0.4)),
        lambda rng: (rng.choice([-3, 8], 800) + rng.normal(0, 0.2, 800), np.zeros(800)),
        lambda rng: (rng.random(800) < 0.4, np.full(800, 0.4)),
        lambda rng: (np.minimum(rng.normal(48, 5, 800), 50), np.full(800, 47.0)),
        lambda rng: (20 + rng.standard_normal(800), np.zeros(800)),
    ],
    ids=["intermittent", "counts", "two_valued", "coin", "saturated", "biased"],
)
def test_it_stays_close_to_a_rolling_quantile(draw, horizon):
    assert over_rolling(draw, horizon=horizon) < 1.06


def test_useless_covariates_cost_little():
    def draw(rng):
        return rng.standard_normal(600), np.zeros(600), rng.standard_normal((600, 40))

    assert over_rolling(draw, n_features=40) < 1.05


@pytest.mark.parametrize(("horizon", "shift"), [(24, -2500), (24, 2000), (1, -2500)])
def test_an_event_that_the_forecast_saw_coming_is_covered(horizon, shift):
    """The forecast overreacts to the weather, so the model learns to pull it back."""
    weather, noise = persistent(np.random.default_rng(0).normal(0, 25, (4000, 2)), 0.9).T
    y, forecast = LOAD + weather, LOAD + weather + noise
    model, hits = rescp.AutoResCP(horizon=horizon, season=24), []
    for start in range(1000, 3900, 29):
        model.run(y[model.time : start], forecast[model.time : start + horizon - 1])
        event = slice(start + horizon - 1, start + 2 * horizon - 1)
        shifted = [values[start : event.stop].copy() for values in (y, forecast)]
        for values in shifted:
            values[-horizon:] += shift
        lower, upper = copy.copy(model).run(*shifted)
        hits.append(((lower <= shifted[0]) & (shifted[0] <= upper))[-horizon:])
    assert np.mean(hits) > 0.87


def test_a_thin_spell_leaves_no_trace():
    rng = np.random.default_rng(1)
    moves = rng.standard_normal(2000) * ((np.arange(2000) > 500) | (rng.random(2000) < 0.05))
    price = 300 + moves.cumsum()
    lower, _ = rescp.AutoResCP(level=0.99, side="lower").run(price[1:], price[:-1])
    assert np.median((lower - price[:-1])[600:1100]) == pytest.approx(-2.33, abs=0.4)


@pytest.mark.parametrize("level", [0.9, 0.99])
@pytest.mark.parametrize("horizon", [1, 24])
@pytest.mark.parametrize("zeros", [slice(8, 9), slice(60, 84), slice(1500, 1524)], ids=str)
def test_a_zero_or_a_dropout_does_not_drop_later_lower_bounds(zeros, horizon, level):
    y = LOAD + np.random.default_rng(0).normal(0, 50, len(LOAD))
    y[zeros] = 0
    model = rescp.AutoResCP(level=level, horizon=horizon, season=24)
    later = max(zeros.stop + 2 * horizon, model.warmup + horizon) + 24
    assert (model.run(y, LOAD)[0] - LOAD)[later:].min() > -2500


def test_the_first_bars_after_a_halt_are_covered():
    moves = np.random.default_rng(0).standard_normal((150, 240))
    moves[:, 200:] = 0
    price = 1000 + moves.cumsum()
    lower, upper = rescp.AutoResCP(level=0.99).run(price[1:], price[:-1])
    hits = np.append(True, (lower <= price[1:]) & (price[1:] <= upper)).reshape(moves.shape)
    assert hits[5:, :3].mean() > 0.975


def test_bounds_stand_on_a_rated_power_and_never_pass_it():
    wind = 9 + persistent(np.random.default_rng(0).standard_normal((4000, 2)), 0.9) @ [
        [1, 1],
        [0, 0.3],
    ]
    y, forecast = (3.6 * np.clip((speed - 3) / 7, 0, 1) ** 3 for speed in wind.T)
    lower, upper = (bound[1000:] for bound in rescp.AutoResCP().run(y, forecast))
    assert upper.max() == pytest.approx(3.6)
    assert np.mean(lower[wind[1000:, 1] > 13] > 3.59) > 0.5
    assert rescp.coverage(y[1000:], lower, upper) > 0.89


def test_a_crash_does_not_send_the_bound_far_past_any_move_seen():
    returns = 0.015 * np.random.default_rng(0).standard_t(4, 3000).clip(-6, 6)
    returns[2500:2506] = -0.1, -0.07, -0.18, -0.15, -0.25, -0.2
    price = 100 * np.cumprod(1 + returns)
    lower, _ = rescp.AutoResCP(level=0.99, side="lower").run(price[1:], price[:-1])
    fall, largest = 1 - lower / price[:-1], np.maximum.accumulate(abs(returns))[:-1]
    assert (fall / largest)[500:].max() < 1.8


def test_a_high_level_moves_little_on_steady_noise():
    y = np.random.default_rng(0).standard_t(5, 4000)
    lower, _ = rescp.AutoResCP(level=0.99, side="lower").run(y, 0 * y)
    assert np.abs(np.diff(np.log(-lower[1000:]))).mean() < 0.015


def test_one_volatile_phase_in_hundreds_is_learned():
    y = np.random.default_rng(1).standard_normal((330, 300))
    y[:, 7] *= 8
    lower, upper = rescp.AutoResCP(season=300).run(y.ravel(), np.zeros(y.size))
    assert np.median((upper - lower)[30 * 300 + 7 :: 300]) == pytest.approx(8 * 3.29, rel=0.1)


@pytest.mark.parametrize("horizon", [1, 12])
def test_a_higher_level_does_not_move_a_lower_one(horizon):
    y, forecast = noisy(2500)
    y[1000:1300] = y[999]
    alone, among = (
        np.array(rescp.AutoResCP(level=level, horizon=horizon, season=24).run(y, forecast))
        for level in (0.8, [0.999, 0.8, 0.95])
    )
    assert_same(among[..., 1], alone)


def test_a_restart_at_every_tick_changes_nothing_among_edges_ties_and_halts():
    rng = np.random.default_rng(0)
    forecast = 4 + 5 * np.sin(np.arange(500) / 2)
    y = np.round(forecast + rng.normal(0, 2, 500)).clip(0, 8)
    y[300:330] = 3
    restarted, steady = (rescp.AutoResCP(horizon=3, season=13, window=64) for _ in range(2))
    for actual, point in zip(y, forecast.round(), strict=True):
        assert restarted.predict(point) == steady.predict(point)
        restarted = rescp.from_bytes(restarted.to_bytes())
        for model in restarted, steady:
            model.update(actual)


def test_a_rare_phase_with_larger_errors_is_covered_at_a_high_level():
    is_open = np.arange(78 * 400) % 78 == 0
    scale, misses = np.where(is_open, 6, 1), []
    for seed in range(4):
        y = scale * np.random.default_rng(seed).standard_normal(len(scale))
        lower, _ = rescp.AutoResCP(level=0.99, side="lower", season=78).run(y, 0 * y)
        misses += map(NormalDist(0, 6).cdf, lower[is_open][150:])
    assert np.mean(misses) == pytest.approx(0.01, abs=0.006)
