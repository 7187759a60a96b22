"""A model's distributions: what they promise, and how near they come to known laws."""

import copy
import math
import pickle
from functools import partial
from statistics import NormalDist

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import rescp

CHANCES = np.arange(1, 100) / 100
FINE = np.array([1e-6, 1e-4, *CHANCES, 1 - 1e-4, 1 - 1e-6])
NORMAL = np.array([NormalDist().inv_cdf(chance) for chance in CHANCES])


@pytest.fixture(
    params=[rescp.AutoResCP, partial(rescp.ResCP, units=16, window=1000, shortest=False)],
    ids=["AutoResCP", "ResCP"],
)
def make(request):
    return request.param


def noise(n, seed=0):
    return np.random.default_rng(seed).standard_normal(n)


def fitted(model, y):
    return model.fit(y, np.zeros((len(y), *np.shape(model.options["horizon"]))))


def test_other_classes_refuse_and_name_the_two(method):
    model = method()
    if method in (rescp.AutoResCP, rescp.ResCP):
        assert isinstance(model.predict_distribution(0.0), rescp.Distribution)
        return
    before = model.to_bytes()
    for ask in lambda: model.predict_distribution(0.0), lambda: model.run_quantiles([1], [1], 3):
        with pytest.raises(ValueError, match=f"{method.__name__} .* AutoResCP or ResCP"):
            ask()
    assert model.to_bytes() == before


@pytest.mark.parametrize("side", ["both", "upper", "lower"])
@pytest.mark.parametrize("grid", [{}, {"bounds": (0, 6), "tick": 0.5}], ids=["free", "grid"])
def test_asking_changes_no_bound_and_the_quantiles_agree_with_them(make, side, grid):
    levels = np.array([0.99, 0.6, 0.9])
    options = {"level": levels, "horizon": [7, 1, 2], "side": side, **grid}
    plain, asking = make(**options), make(**options)
    tails = (1 - levels) / (2 if side == "both" else 1)
    y = np.round(2 * np.exp(noise(400) / 2) * 2) / 2 if grid else np.exp(noise(400))
    for actual in y:
        lower, upper = plain.predict([1.0, 2.0, 1.5])
        dist = asking.predict_distribution([1.0, 2.0, 1.5])
        assert_array_equal(dist.interval(levels), (lower, upper))
        if side != "upper":
            assert_array_equal(dist.quantile(tails), lower)
        if side != "lower":
            assert_array_equal(dist.quantile(1 - tails), upper)
        values = dist.quantile(FINE)
        assert (values[:, 1:] >= values[:, :-1]).all()
        if grid:
            assert ((values >= 0) & (values <= 6) & (values % 0.5 == 0)).all()
        plain.update(actual)
        asking.update(actual)
    assert np.isfinite(values).all()


def test_a_shortest_interval_holds_its_level_but_is_not_central():
    y = np.random.default_rng(0).exponential(size=3000)
    model = fitted(rescp.ResCP(units=16, temperature=100, gamma=0), y)
    lower, upper = model.predict(0.0)
    dist = model.predict_distribution(0.0)
    assert dist.interval(0.9) == (lower, upper)
    assert dist.cdf(upper) - dist.cdf(lower) == pytest.approx(0.9)
    assert_allclose(dist.quantile([0.05, 0.5, 0.95]), -np.log([0.95, 0.5, 0.05]), rtol=0.2)


def test_cdf_inverts_quantile_and_means_integrate_it(make):
    dist = fitted(make(horizon=[1, 3]), np.exp(noise(1500) / 2)).predict_distribution([0.0, 5.0])
    assert_allclose(dist.cdf(dist.quantile(FINE)), [FINE, FINE], rtol=1e-6)
    values = dist.quantile((np.arange(200_000) + 0.5) / 200_000)
    assert_allclose(dist.mean(), values.mean(axis=1), rtol=1e-4)
    assert_allclose(dist.expected_shortfall(0.9), values[:, :20_000].mean(axis=1), rtol=1e-3)
    assert_allclose(dist.expected_shortfall(0.9, "upper"), values[:, -20_000:].mean(1), rtol=1e-3)
    assert dist.cdf([[-np.inf, np.inf]] * 2).tolist() == [[0, 1]] * 2
    assert dist.cdf(3.0).shape == (2,)
    assert dist.cdf([1, 2, 3]).shape == (2, 3)


@pytest.mark.parametrize("tick", [None, 1])
def test_the_mean_counts_limits_and_ticks(tick):
    y = np.clip(np.round(1 + noise(2000)) if tick else 1 + noise(2000), 0, 2)
    dist = fitted(rescp.AutoResCP(bounds=(0, 2), tick=tick), y).predict_distribution(0.0)
    values = dist.quantile((np.arange(100_000) + 0.5) / 100_000)
    assert dist.mean() == pytest.approx(values.mean(), abs=1e-4)
    assert dist.expected_shortfall(0.5, "upper") == pytest.approx(values[50_000:].mean(), abs=1e-4)
    assert dist.cdf(-0.1) == 0
    assert dist.cdf(2) == 1
    on_limits = dist.cdf(0), 1 - dist.cdf(1.999)
    assert min(on_limits) > 0.04
    assert sum(on_limits) == pytest.approx(0.617 if tick else 0.317, abs=0.05)


def test_zeros_get_a_point_mass(make):
    rng = np.random.default_rng(1)
    y = np.where(rng.random(4000) < 0.6, 0, 1 + rng.gamma(3, size=4000))
    values = make().run_quantiles(y, np.zeros(4000), [0.02, 0.45, 0.75])[2000:]
    assert (values[:, :2] == 0).mean() > 0.9
    assert (values[:, 2] > 0).mean() > 0.95
    assert (y[2000:] <= values[:, 2]).mean() == pytest.approx(0.75, abs=0.03)


def test_a_price_that_does_not_move_gets_a_point_mass():
    moves = noise(4000) * (np.random.default_rng(1).random(4000) < 0.6)
    y = 100 + np.cumsum(moves)
    model = rescp.AutoResCP().fit(y[1:], y[:-1])
    dist = model.predict_distribution(y[-1])
    assert dist.cdf(y[-1]) - dist.cdf(y[-1] - 1e-9) == pytest.approx(0.4, abs=0.15)
    assert dist.quantile(0.5) == y[-1]


def test_a_constant_series_is_a_point(make):
    dist = make().fit(np.full(300, 3.0), np.ones(300)).predict_distribution(1.0)
    assert set(dist.quantile(FINE)) == {dist.mean(), *dist.sample(5)} == {3.0}


def test_the_warm_up_is_open_and_a_missing_forecast_is_nan(make):
    dist = make(horizon=[1, 2], bounds=(0, None)).predict_distribution([5.0, np.nan])
    assert_array_equal(dist.quantile([0.1, 0.5, 0.9]), [[0, 5, np.inf], [np.nan] * 3])
    assert_array_equal(dist.joint_interval(0.5), [[0, np.nan], [np.inf, np.nan]])
    assert np.isnan([dist.mean(), dist.cdf(1.0), *dist.sample(2)]).all()


@pytest.mark.parametrize("law", ["normal", "student", "seasonal"])
def test_crps_is_within_two_percent_of_the_oracles(law):
    rng, n = np.random.default_rng(2), 20_000
    scale = 1 + (law == "seasonal") * 2 * (np.arange(n) % 24 < 8)
    draws = rng.standard_t(4, n) if law == "student" else rng.standard_normal(n)
    # Student's t with 4 degrees has its quantiles in closed form.
    root = np.sqrt(4 * CHANCES * (1 - CHANCES))
    student = 2 * np.sign(CHANCES - 0.5) * np.sqrt(np.abs(np.cos(np.arccos(root) / 3) / root - 1))
    y, oracle = 3 + scale * draws, 3 + scale[:, None] * (student if law == "student" else NORMAL)
    model = rescp.AutoResCP(season=24 if law == "seasonal" else None)
    values = model.run_quantiles(y, np.zeros(n), 99)
    y, values, oracle = y[3000:], values[3000:], oracle[3000:]
    assert rescp.crps(y, values, 99) < 1.02 * rescp.crps(y, oracle, 99)
    assert np.abs((y[:, None] <= values).mean(axis=0) - CHANCES).max() < 0.01


def test_the_tail_of_students_t(make):
    y = np.random.default_rng(3).standard_t(4, 12_000)
    model, found = fitted(make(), y[:3000]), []
    for chunk in y[3000:].reshape(-1, 100):
        dist = model.predict_distribution(0.0)
        shortfalls = -dist.expected_shortfall(0.975), dist.expected_shortfall(0.975, "upper")
        found.append([*shortfalls, dist.quantile(0.999)])
        model.run(chunk, np.zeros(100))
    lower, upper, far = np.mean(found, axis=0)
    assert [lower, upper] == pytest.approx([3.994, 3.994], rel=0.1)
    assert far == pytest.approx(7.173, rel=0.25)


def test_run_quantiles_is_the_tick_loop_and_a_checkpoint_continues_it(make):
    y, forecast = noise(300), noise(600, 1).reshape(300, 2) / 3
    y[::17] = np.nan
    whole = make(horizon=[1, 6]).run_quantiles(y, forecast, 5)
    model = make(horizon=[1, 6])
    first = model.run_quantiles(y[:200], forecast[:205], 5)
    assert_array_equal(first[:200], whole[:200])
    for step in range(200, 295):
        model = rescp.from_bytes(model.to_bytes())
        values = model.predict_distribution([forecast[step, 0], forecast[step + 5, 1]]).quantile(
            np.arange(1, 6) / 6
        )
        assert_array_equal(values, [whole[step, 0], whole[step + 5, 1]])
        model.update(y[step])


def test_quantiles_use_only_what_was_known(make):
    y, other = noise(400), noise(400)
    other[300:] += 50
    one, two = (make(horizon=5).run_quantiles(values, np.zeros(400), 9) for values in (y, other))
    assert_array_equal(one[:305], two[:305])
    assert (one[305:] != two[305:]).any()


def test_a_distribution_is_a_value(make):
    model = fitted(make(horizon=[1, 2]), noise(300))
    dist = model.predict_distribution([0.0, 0.0])

    def answers(one):
        return np.concatenate([one.quantile(FINE).T, one.sample(9), one.joint_interval(0.8)])

    before = answers(dist)
    model.run_quantiles(100 * noise(300), np.zeros((300, 2)), 1)
    del model
    for same in dist, pickle.loads(pickle.dumps(dist)), copy.deepcopy(dist):
        assert_array_equal(answers(same), before)


def test_a_panel_gives_each_series_its_models_distribution(make):
    y = noise(600).reshape(300, 2) * [1, 10]
    panel = rescp.Panel(make(horizon=[1, 2, 3]), ["a", "b"], n_threads=1)
    values = panel.run_quantiles(y, np.zeros((300, 2, 3)), [0.2, 0.7])
    dist = panel.predict_distribution({"b": [5.0] * 3, "a": [0.0] * 3})
    model = make(horizon=[1, 2, 3])
    assert_array_equal(values[:, 1], model.run_quantiles(y[:, 1], np.zeros((300, 3)), [0.2, 0.7]))
    own = model.predict_distribution([5.0] * 3)
    assert_array_equal(dist.quantile(CHANCES)[1], own.quantile(CHANCES))
    assert_array_equal(dist.joint_interval(0.9)[0][1], own.joint_interval(0.9)[0])
    paths = dist.sample(4000)
    assert paths.shape == (4000, 2, 3)
    assert abs(np.corrcoef(paths[:, 0, 0], paths[:, 1, 0])[0, 1]) < 0.06


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda dist: dist.quantile(90), "q=90 is out of range; give a fraction"),
        (lambda dist: dist.quantile([0.5, math.nan]), "q=nan"),
        (lambda dist: dist.quantile([[0.5]]), r"q has shape \(1, 1\)"),
        (lambda dist: dist.interval(1), "level=1 "),
        (lambda dist: dist.joint_interval(0), "level=0 "),
        (lambda dist: dist.cdf(np.zeros((3, 3))), r"value has shape \(3, 3\)"),
        (lambda dist: dist.expected_shortfall(0.9, side="both"), "side='both'"),
        (lambda dist: dist.sample(-1), "n=-1"),
        (lambda dist: dist.sample(1, seed=-1), "seed=-1"),
    ],
)
def test_bad_queries_are_refused(ask, message):
    with pytest.raises(ValueError, match=message):
        ask(rescp.AutoResCP(horizon=[1, 2]).predict_distribution([0.0, 0.0]))


@pytest.mark.parametrize("quantiles", [0, [10, 50], [[0.5]], True])
def test_bad_quantiles_change_nothing(quantiles):
    model = rescp.AutoResCP()
    with pytest.raises(ValueError, match="quantiles"):
        model.run_quantiles([1.0], [1.0], quantiles)
    assert model.time == 0
