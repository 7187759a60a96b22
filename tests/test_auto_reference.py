"""AutoResCP against its NumPy reference."""

import numpy as np
import pytest
from records import HEADER, parse
from scenarios import Scenario, noisy

import rescp
from rescp import reference


def twins(**options):
    return rescp.AutoResCP(**options), reference.AutoResCP(**options)


def assert_agree(core, twin, unit=1.0):
    """The core keeps features and scores in float32, and now and then that moves a key by a step
    or a bound to the next score."""
    core, twin = np.array(core), np.array(twin)
    finite = np.isfinite(twin)
    np.testing.assert_array_equal(core[~finite], twin[~finite])
    gaps = (np.abs(core - np.where(finite, twin, 0)) / unit)[finite]
    assert np.quantile(gaps, 0.95) < 1e-3
    assert gaps.mean() < 1e-3


@pytest.mark.parametrize("seed", range(12))
def test_random_options_agree(seed):
    case = Scenario.draw(rescp.AutoResCP, seed)
    assert_agree(*(one.run(case.y, **case.inputs) for one in twins(window=101, **case.options)))


@pytest.mark.parametrize("side", ["both", "upper", "lower"])
def test_actuals_that_rest_on_zero_agree(side):
    rng = np.random.default_rng(0)
    sun = np.maximum(np.sin(np.arange(700) * np.pi / 6) + 0.2, 0)
    y = sun * np.maximum(rng.normal(1, 0.6, 700), 0)
    models = twins(season=12, side=side, level=[0.6, 0.9], horizon=2)
    assert_agree(*(one.run(y, sun + 0.05) for one in models))


@pytest.mark.parametrize("horizon", [1, 12])
def test_faults_agree(horizon):
    y, forecast = noisy(1800)
    y[200:203] = 1e9
    y[400:] += 80
    y[600:606] = y[700:706] = 0
    y[800:1050] = y[799]
    scale = np.where(np.arange(1800) < 1300, 1, 1e4)
    y[1300:] = forecast[1300:] + 1e4 * (y[1300:] - 80 - forecast[1300:])
    models = twins(horizon=horizon, season=8)
    assert_agree(*(one.run(y, forecast) for one in models), unit=scale)


def test_two_edges_ties_and_a_halt_agree():
    rng = np.random.default_rng(0)
    forecast = 4 + 5 * np.sin(np.arange(900) / 2)
    y = (forecast + rng.normal(0, 1, 900) * (rng.random(900) < 0.8)).clip(0, 8.3)
    y[600:630] = 3
    y[::40] = (forecast + 9 * rng.standard_normal(900)).clip(0, 8.3)[::40]
    assert_agree(*(one.run(y, forecast) for one in twins(season=40, level=[0.8, 0.98], horizon=2)))


def test_late_actuals_and_withdrawn_forecasts_agree():
    y, forecast = noisy(500)
    results = []
    for model in twins(horizon=[1, 2, 9], max_delay=5, season=6):
        rng = np.random.default_rng(0)
        is_late = rng.random(500) < 0.2
        bounds = []
        for tick in range(490):
            due = forecast[[tick, tick + 1, tick + 8]]
            bounds.append(model.predict(due))
            model.predict(np.where(rng.random(3) < 0.1, np.nan, due))
            model.update(np.nan if is_late[tick] else y[tick])
            if tick >= 3 and is_late[tick - 3]:
                model.backfill(tick - 3, y[tick - 3])
        results.append(bounds)
    assert_agree(*results)


@pytest.mark.parametrize("season", [None, 6])
def test_teams_agree(season):
    y, forecast = noisy(500)
    y[300:] = np.maximum(y[300:], 9)
    rng = np.random.default_rng(0)
    table = forecast[:, None] + 0.2 * rng.standard_normal((500, 8))
    table[rng.random(table.shape) < 0.1] = np.nan
    models = twins(horizon=[1, 2, 3, 4, 6, 9, 12, 40], season=season, window=600, level=[0.5, 0.9])
    assert_agree(*(one.run(y, table) for one in models))


def test_the_readouts_have_the_same_labelled_features():
    y, forecast = noisy(200)
    core, twin = twins(horizon=[1, 2], pool=2, season=6, n_features=2)
    twin.run(np.maximum(y - 10, 0), np.c_[forecast, forecast], x=np.ones((200, 2, 2)))
    stored = parse(core.to_bytes()[HEADER:-4]).get("series/method")
    labels = {name: stored.get(f"{name}_features").split() for name in ("bias", "scale", "edge")}
    assert twin._learners[0].labels == labels


def test_scores_agree_over_a_long_run():
    y, forecast = noisy(4000)
    core, twin = (np.array(one.run(y, forecast))[:, 100:] for one in twins(season=24))
    assert rescp.winkler(y[100:], *core) == pytest.approx(rescp.winkler(y[100:], *twin), rel=1e-3)
