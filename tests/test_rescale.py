"""A split, or a change of units."""

import copy

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scenarios import assert_same, noisy, small

import rescp

# A power of two changes no digit, so the results must be exactly that multiple.
EXACT = 1 / 8


def pair(method, **options):
    """A warm model with forecasts pending and an actual awaited, and its rescaled copy."""
    y, forecast = noisy(400)
    y[297] = np.nan
    forecast = np.c_[forecast, forecast + 0.1]
    model = small(method, horizon=(1, 4), level=(0.5, 0.9), max_delay=5, **options)
    model.fit(y[:300], forecast[:304])
    rescaled = copy.copy(model)
    rescaled.rescale(EXACT)
    return model, rescaled, y[300:], forecast[300:]


@pytest.mark.parametrize("restore", [copy.copy, lambda model: rescp.from_bytes(model.to_bytes())])
def test_all_that_follows_is_in_the_new_unit(method, restore):
    model, rescaled, y, forecast = pair(method, bounds=(7, 13))
    rescaled = restore(rescaled)
    model.backfill(297, 12.0)
    rescaled.backfill(297, 12.0 * EXACT)
    expected = np.array(model.run(y, forecast))
    assert np.isfinite(expected).all()  # the first rows were pending
    assert (expected.min(), expected.max()) == (7, 13)
    assert_same(rescaled.run(y * EXACT, forecast * EXACT), expected * EXACT)
    for name, value in model.stats().items():
        assert_array_equal(rescaled.stats()[name], value * (EXACT if name == "mean_width" else 1))


@pytest.mark.parametrize("method", [rescp.AutoResCP, rescp.ResCP])
def test_distributions_and_explanations_follow(method):
    model, rescaled, y, forecast = pair(method, bounds=(5, None))
    assert_same(
        rescaled.run_quantiles(y * EXACT, forecast * EXACT, 9),
        model.run_quantiles(y, forecast, 9) * EXACT,
    )
    old, new = model.predict_distribution([9, 10]), rescaled.predict_distribution([9 / 8, 10 / 8])
    for ask in (
        lambda one: one.quantile([0.001, 0.3, 0.99]),
        lambda one: one.interval(0.9),
        lambda one: one.joint_interval(0.8),
        lambda one: one.sample(5),
        lambda one: one.mean(),
        lambda one: one.expected_shortfall(0.9),
    ):
        assert_allclose(ask(new), np.array(ask(old)) * EXACT, rtol=1e-12)
    assert_allclose(new.cdf(11 * EXACT), old.cdf(11), rtol=1e-12)
    if method is rescp.AutoResCP:
        assert rescaled.explain().scale == model.explain().scale * EXACT
        assert rescaled.explain().bias == model.explain().bias * EXACT


def test_a_band_is_in_the_new_unit_and_covariates_are_not():
    y, forecast = noisy(600)
    x, reach = np.c_[y - forecast], 1 + np.abs(y - forecast)
    model = rescp.AutoResCP(n_features=1, band=True)

    def run(model, rows, unit):
        band = unit * (forecast - reach)[rows], unit * (forecast + reach)[rows]
        return np.array(model.run(unit * y[rows], unit * forecast[rows], x[rows], band=band))

    run(model, slice(500), 1)
    rescaled = copy.copy(model)
    rescaled.rescale(EXACT)
    assert_same(run(rescaled, slice(500, None), EXACT), run(model, slice(500, None), 1) * EXACT)


def prices(steps, series=()):
    """In cents around 700, each forecast by the one before."""
    moves = np.random.default_rng(0).normal(0, 2, (steps + 1, *series))
    path = np.round(700 + moves.cumsum(0), 2)
    return path[1:], path[:-1]


def test_a_split_keeps_the_width_right_and_the_bounds_on_cents(method):
    y, forecast = prices(2000)
    model = small(method, tick=0.01).fit(y[:1000], forecast[:1000])
    unsplit = np.array(copy.copy(model).run(y[1000:], forecast[1000:]))
    model.rescale(1 / 7)
    y, forecast = np.round(y[1000:] / 7, 2), np.round(forecast[1000:] / 7, 2)
    before = model.stats()
    bounds = np.array(rescp.from_bytes(model.to_bytes()).run(y, forecast))
    assert_same(model.run(y, forecast), bounds)
    assert_array_equal(bounds, np.round(bounds, 2))
    assert_allclose(bounds[:, 0], unsplit[:, 0] / 7, atol=0.015)
    assert rescp.width(*bounds) == pytest.approx(rescp.width(*unsplit) / 7, rel=0.03)
    # What the model counts as covered is what the caller sees.
    hits = [s["coverage"] * (s["scored"] - s["warming_up"]) for s in (before, model.stats())]
    assert round(hits[1] - hits[0]) == np.sum((bounds[0] <= y) & (y <= bounds[1]))


def test_a_new_tick_goes_with_a_new_unit():
    y, forecast = (np.round(1000 * part) for part in noisy(400))
    model = rescp.AutoResCP(tick=1).fit(y, forecast)
    expected = np.array(copy.copy(model).predict(10_000)) / 1000
    model.rescale(1 / 1000, tick=0.001)
    assert_same(copy.copy(model).predict(10), expected)
    assert_same(model.predict_distribution(10).interval(0.9), expected)


@pytest.mark.parametrize("error", [0, 1])
@pytest.mark.parametrize("factor", [1 / 7, 3, 1e-3])
def test_stuck_values_and_zeros_stay_exact(method, factor, error):
    for value in 0.0, 0.1, 1.3, 7.7, 123.456:
        y, forecast = np.full(300, value), np.full(300, value + error)
        model = small(method).fit(y, forecast)
        before = np.array(copy.copy(model).run(y, forecast))
        model.rescale(factor)
        stuck = value / (1 / factor)  # as the caller rounds it
        model.update(stuck)
        after = np.array(model.run(y / (1 / factor), forecast / (1 / factor)))
        assert_allclose(after[:, 1:], before[:, 1:] * factor, atol=1e-9)
        assert ((after[0] <= stuck) & (stuck <= after[1])).all()
        if error == 0 or value == 0:
            assert_array_equal(after == stuck, before == value)


def test_a_bound_on_a_recurring_value_holds_it():
    for ceiling in np.random.default_rng(0).uniform(1, 2, 100):
        y = np.resize([ceiling, ceiling, 0.5], 90)
        model = rescp.SplitCP()
        model.rescale(1 / 7)
        _, upper = model.run(y, np.zeros(90))
        assert (y <= upper).all()


def test_factors_multiply_and_fit_forgets_them():
    y, forecast = noisy(200)
    model = rescp.ACI(bounds=(0, 12))
    model.rescale(4)
    model.rescale(2)
    assert copy.copy(model).predict(1) == (0, 96)
    assert_same(model.fit(y, forecast).predict(10), model.replace().fit(y, forecast).predict(10))


def test_a_panel_rescales_the_series_named(method):
    y, forecast = prices(200, [3])
    panel = rescp.Panel(small(method), ["a", "b", "c"]).fit(y, forecast)
    expected = np.array(copy.deepcopy(panel).predict(y[-1])) * [2 * EXACT, 2, 2 * EXACT]
    panel.rescale(EXACT, ids=["c"])
    panel["a"].rescale(EXACT)
    panel.rescale(2)
    assert_same(copy.deepcopy(panel).predict(y[-1] * [2 * EXACT, 2, 2 * EXACT]), expected)


def test_a_series_that_shares_goes_on_as_if_it_had_the_new_unit():
    y, forecast = prices(400, [20])
    y[297, 3] = np.nan
    forecast = np.stack([forecast, forecast + 0.5], -1)
    model = rescp.AutoResCP(horizon=(1, 4), season=5, max_delay=5, bounds=(0, None))
    panel = rescp.Panel(model, range(20), share=True).fit(y[:300], forecast[:304])
    rescaled = copy.deepcopy(panel)
    rescaled.rescale(1 / 4, ids=[3])
    rescaled = copy.deepcopy(rescaled)
    units = np.where(np.arange(20) == 3, 1 / 4, 1)
    late = np.where(units == 1, np.nan, y[296])
    panel.backfill(297, late)
    rescaled.backfill(297, late * units)
    found = rescaled.run(y[300:] * units, forecast[300:] * units[:, None])
    assert_same(found, np.array(panel.run(y[300:], forecast[300:])) * units[:, None])
    assert_same(rescaled.stats()["mean_width"], panel.stats()["mean_width"] * units[:, None])


def shared(**options):
    return rescp.Panel(rescp.AutoResCP(**options), ["a", "b"], share=True)


def rescaled_far():
    panel = rescp.Panel(rescp.ACI(), ["a", "b"])
    panel.rescale(1e30, ids=["b"])
    return panel


@pytest.mark.parametrize(
    ("make", "arguments", "message"),
    [
        (rescp.ACI, {"factor": 0}, "factor=0 is out of range"),
        (rescp.ACI, {"factor": -7}, "factor=-7 is out of range"),
        (rescp.ACI, {"factor": np.nan}, "factor=nan is out of range"),
        (rescp.ACI, {"factor": "7"}, "factor='7' is not valid"),
        (rescp.ACI, {"factor": 2, "tick": 0}, "tick=0 is out of range"),
        (lambda: rescp.ACI(tick=1, bounds=(1, 2)), {"factor": 0.1}, "hold no multiple of tick=1"),
        (rescaled_far, {"factor": 10}, "series 'b': the factors so far multiply to 1e"),
        (lambda: shared(bounds=(0, 5)), {"factor": 2}, r"the same bounds=\(0, 5\)"),
        (lambda: shared(tick=1), {"factor": 2, "tick": 2}, "the same tick"),
        (lambda: shared().fit([[1, 1e90]], [[1, 1]]), {"factor": 1e20}, "series 'b': factor"),
    ],
)
def test_a_bad_rescaling_is_refused_and_changes_nothing(make, arguments, message):
    model = make()
    before = model.to_bytes()
    with pytest.raises(ValueError, match=message):
        model.rescale(**arguments)
    assert model.to_bytes() == before
