"""How a model's horizons move together."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import rescp

HOURS = 8


def days(count, correlation, seed=0):
    """Errors whose hours have one correlation within a day, and none between days."""
    rng = np.random.default_rng(seed)
    common, own = rng.standard_normal((count, 1)), rng.standard_normal((count, HOURS))
    return np.sqrt(correlation) * common + np.sqrt(1 - correlation) * own


def play(model, errors, issue):
    """Issue each day's forecasts when the day before has ended."""
    issued = []
    for day in errors:
        issued.append(issue(model, np.zeros(HOURS)))
        for actual in day:
            model.update(actual)
    return issued


def day_ahead(method=rescp.AutoResCP, **options):
    return method(horizon=range(1, HOURS + 1), pool=HOURS, **options)


@pytest.mark.parametrize("correlation", [0, 0.7])
@pytest.mark.parametrize("issue", [rescp.Model.predict, rescp.Model.predict_distribution])
@pytest.mark.parametrize("method", [rescp.AutoResCP, rescp.ResCP])
def test_paths_learn_the_correlation_even_from_plain_ticks(method, issue, correlation):
    model = day_ahead(method, units=8)
    play(model, days(400, correlation), issue)
    paths = rescp.from_bytes(model.to_bytes()).predict_distribution(np.zeros(HOURS)).sample(5000)
    found = np.corrcoef(paths.T)[np.triu_indices(HOURS, 1)]
    assert found.mean() == pytest.approx(correlation, abs=0.08)


def test_paths_of_a_random_walk_follow_its_leads_in_any_order():
    y, leads = np.cumsum(np.random.default_rng(0).standard_normal(4000)), [9, 1, 4]
    forecast = np.column_stack([np.append(np.full(lead, np.nan), y[:-lead]) for lead in leads])
    dist = rescp.AutoResCP(horizon=leads).fit(y, forecast).predict_distribution([y[-1]] * 3)
    found = np.corrcoef(dist.sample(20_000).T)
    assert [found[0, 1], found[0, 2], found[1, 2]] == pytest.approx([1 / 3, 2 / 3, 1 / 2], abs=0.12)


def test_paths_have_the_margins_and_follow_the_seed():
    model = day_ahead()
    play(model, np.exp(days(100, 0.5)), rescp.Model.predict)
    dist = model.predict_distribution(np.arange(HOURS))
    paths, chances = dist.sample(40_000, seed=7), np.array([0.001, 0.05, 0.3, 0.5, 0.9, 0.99])
    assert np.abs((paths[..., None] <= dist.quantile(chances)).mean(axis=0) - chances).max() < 0.01
    assert_array_equal(dist.sample(13, seed=7), paths[:13])
    assert (dist.sample(13, seed=8) != paths[:13]).all()


@pytest.mark.parametrize("side", ["both", "upper"])
def test_the_joint_band_holds_whole_days_that_share_their_volatility(side):
    errors = days(1500, 0.4) * np.exp(np.random.default_rng(1).normal(0, 0.4, (1500, 1)))
    issued = play(day_ahead(side=side), errors, rescp.Model.predict_distribution)[300:]
    for level in 0.7, 0.9:
        lower, upper = np.moveaxis([dist.joint_interval(level) for dist in issued], 1, 0)
        held = ((lower <= errors[300:]) & (errors[300:] <= upper)).all(axis=1)
        assert held.mean() == pytest.approx(level, abs=0.025)
    assert (upper[-1] > issued[-1].interval(0.9)[1]).all()
    assert np.isinf(lower).all() == (side == "upper")


def test_after_plain_ticks_the_joint_band_holds_the_paths():
    model = day_ahead()
    play(model, days(200, 0.5), rescp.Model.predict)
    dist = model.predict_distribution(np.zeros(HOURS))
    (lower, upper), paths = dist.joint_interval(0.8), dist.sample(20_000, seed=1)
    assert ((lower <= paths) & (paths <= upper)).all(axis=1).mean() == pytest.approx(0.8, abs=0.03)


@pytest.mark.parametrize("side", ["both", "lower"])
def test_a_shared_panel_lends_its_margins_and_one_copula(side):
    count, units = 200, np.exp(np.linspace(-3, 3, 200))
    errors = days(20 * count, 0.4).reshape(20, count, HOURS) * units[:, None]
    plain = rescp.Panel(day_ahead(side=side), range(count), n_threads=1, share=True)
    forecast = np.tile(50 * units[:, None], HOURS)
    for day in errors[:-1]:
        plain.predict(forecast)
        for actuals in (forecast + day).T:
            plain.update(actuals)
    panel, y = rescp.from_bytes(plain.to_bytes()), forecast + errors[-1]
    dist, (lower, upper) = panel.predict_distribution(forecast), plain.predict(forecast)
    assert_array_equal(dist.interval(0.9), (lower, upper))
    assert_array_equal(dist.quantile(0.05 if side == "both" else 0.1), lower)
    assert rescp.pit_test(dist.cdf(y).ravel()).distance < 0.07
    found = np.corrcoef(dist.sample(2000)[:, 0].T)[np.triu_indices(HOURS, 1)]
    assert found.mean() == pytest.approx(0.4, abs=0.12)
    lower, upper = dist.joint_interval(0.8)
    assert ((lower <= y) & (y <= upper)).all(axis=1).mean() == pytest.approx(0.8, abs=0.08)


def test_a_shared_panels_quantiles_are_aligned_like_its_bounds():
    y = days(60, 0)
    one, other = (
        rescp.Panel(rescp.AutoResCP(horizon=[3, 1]), range(HOURS), 1, share=True) for _ in "12"
    )
    values = one.run_quantiles(y, np.zeros((62, HOURS, 2)), [0.05, 0.95])
    assert_array_equal(np.moveaxis(values, -1, 0), other.run(y, np.zeros((62, HOURS, 2))))
