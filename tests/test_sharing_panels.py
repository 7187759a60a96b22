"""Panels whose series share one set of learners."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import rescp

LEADS = np.arange(1, 7)


def walks(steps=120, series=60, seed=0):
    """Random walks in units far apart, each forecast by its last actual."""
    unit = 10.0 ** (np.arange(series) % 9 - 4)
    path = unit * (100 + np.random.default_rng(seed).standard_normal((steps + 6, series)).cumsum(0))
    forecast = np.stack([path[6 - lead : steps + 6 - lead] for lead in LEADS], axis=-1)
    return path[6:], forecast, unit


def fleet(series=60, threads=None, **options):
    return rescp.Panel(
        rescp.AutoResCP(horizon=LEADS, **options), range(series), threads, share=True
    )


def due(forecast, tick):
    """The forecasts that are issued at a tick."""
    padded = np.concatenate([forecast, np.full_like(forecast[:6], np.nan)])
    return np.column_stack([padded[tick + k, :, k] for k in range(6)])


def test_every_lead_is_covered_in_any_units():
    y, forecast, unit = walks(200)
    panel = fleet()
    lower, upper = panel.run(y, forecast)
    hit = (lower <= y[..., None]) & (y[..., None] <= upper)
    assert np.isfinite(upper[8:]).all()
    assert_allclose(hit[40:].mean(axis=(0, 1)), 0.9, atol=0.025)
    width = (upper - lower)[40:] / unit[:, None] / (2 * 1.645 * np.sqrt(LEADS))
    assert_allclose(np.median(width, axis=(0, 1)), 1.02, atol=0.08)
    stats, is_warm = panel.stats(), np.isfinite(upper)
    assert_allclose(stats["coverage"], (hit & is_warm).sum(0) / is_warm.sum(0))
    assert (stats["scored"] == 200).all()


def test_ticks_restarts_and_threads_give_what_a_run_does():
    y, forecast, _ = walks(40)
    forecast[np.arange(40)[:, None, None] < np.broadcast_to(LEADS - 1, forecast.shape)] = np.nan
    y[10, :5] = forecast[20, 3] = np.nan
    options = {"level": [0.8, 0.95], "season": 7, "max_delay": 2}
    expected = fleet(threads=2, **options).run(y, forecast)
    panel = fleet(threads=1, **options)
    for tick in range(34):
        panel.predict(due(forecast, tick) + 5)  # which the next call replaces
        found = panel.predict(due(forecast, tick))
        for bound, whole in zip(found, expected, strict=True):
            assert_array_equal(bound, np.stack([whole[tick + k, :, k] for k in range(6)], axis=1))
        panel = pickle.loads(pickle.dumps(panel))
        panel.update(y[tick])
    assert panel.share
    assert_array_equal(panel.run(y[34:], forecast[34:]), np.array(expected)[:, 34:])


def test_a_series_that_is_added_is_finite_at_once_and_sharp_with_a_history():
    y, forecast, unit = walks(100, 62)
    panel = fleet().fit(y[:90, :60], forecast[:90, :60])
    panel.add("cold")
    panel.add("warm", y[:90, 61], forecast[:90, 61])
    lower, upper = panel.predict(due(forecast, 90))
    width = (upper - lower)[60:] / unit[60:, None] / (2 * 1.645 * np.sqrt(LEADS))
    assert ((width[0] > 0.5) & (width[0] < 3)).all()
    assert_allclose(width[1], 1, atol=0.3)


def test_removing_a_series_leaves_the_others_their_forecasts():
    y, forecast, _ = walks(60)
    panel = fleet()
    lower, _ = panel.run(y[:40], forecast[:46])
    panel.remove(3)
    later, _ = panel.run(np.delete(y[40:], 3, 1), np.delete(forecast[40:], 3, 1))
    assert_array_equal(later[0, :, 1:], np.delete(lower[40, :, 1:], 3, 0))
    assert (panel.stats()["scored"] == 60).all()


def test_late_actuals_are_scored():
    y, forecast, _ = walks(30)
    panel = fleet(max_delay=3).fit(np.where(np.arange(30)[:, None] == 28, np.nan, y), forecast)
    assert (panel.stats()["missing"] == 1).all()
    panel.backfill(28, y[28])
    assert (panel.stats()["scored"] == 30).all()
    with pytest.raises(ValueError, match="already filled"):
        panel.backfill(28, y[28])


def test_bounds_obey_the_limits_and_the_grid():
    counts = np.random.default_rng(0).poisson(1.3, (80, 60))
    lower, upper = fleet(bounds=(0, 4), tick=1).run(counts, np.full((80, 60, 6), 1.3))
    assert set(np.unique([lower, upper])) <= {0, 1, 2, 3, 4}
    assert (lower[40:] == 0).mean() > 0.95


def test_a_series_of_many_leads_takes_little_room():
    model = rescp.AutoResCP(horizon=range(1, 29), season=7)
    small, large = (rescp.Panel(model, range(count), share=True) for count in (10, 110))
    assert (large.nbytes - small.nbytes) / 100 <= 8000
    assert (len(large.to_bytes()) - len(small.to_bytes())) / 100 <= 8000


@pytest.mark.parametrize("share", [False, True])
def test_a_band_is_a_hint_of_the_spread(share):
    rng = np.random.default_rng(0)
    spread = np.exp(rng.normal(0, 0.8, (1500, 3)))
    y, forecast = spread * rng.normal(size=spread.shape), np.zeros_like(spread)
    hinted = rescp.Panel(rescp.AutoResCP(band=True), range(3), share=share)
    plain = rescp.Panel(rescp.AutoResCP(), range(3), share=share)
    results = hinted.run(y, forecast, band=(-spread, spread)), plain.run(y, forecast)
    scores = [rescp.winkler(y[700:], lower[700:], upper[700:]).mean() for lower, upper in results]
    assert scores[0] < 0.75 * scores[1]


def test_a_band_ticks_as_it_runs_and_comes_only_where_it_is_taken():
    y = np.random.default_rng(0).normal(size=60)
    expected = rescp.AutoResCP(band=True, n_features=1).run(
        y, 0 * y, y[::-1, None], band=(y[::-1] - 9, 0 * y)
    )
    model = rescp.AutoResCP(band=True, n_features=1).fit(
        y[:59], 0 * y[:59], y[:0:-1, None], band=(y[:0:-1] - 9, 0 * y[1:])
    )
    assert model.predict(0, [y[0]], band=(y[0] - 9, 0)) == (expected[0][-1], expected[1][-1])
    with pytest.raises(ValueError, match="band is required"):
        model.predict(0, [1])
    with pytest.raises(ValueError, match="make it with band=True"):
        rescp.AutoResCP().predict(0, band=(-1, 1))


def test_only_the_default_method_shares_and_its_series_have_no_models():
    with pytest.raises(ValueError, match="ACI cannot learn across series; use AutoResCP"):
        rescp.Panel(rescp.ACI(), range(3), share=True)
    with pytest.raises(ValueError, match="has no model of its own"):
        fleet()[0]
