"""Neighbouring leads of AutoResCP that learn together."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import rescp

LEADS = range(1, 25)


def persistence(y):
    return np.column_stack([np.r_[np.full(lead, np.nan), y[:-lead]] for lead in LEADS])


def series(kind, n=6000):
    rng = np.random.default_rng(0)
    noise, steps = rng.standard_normal(n), np.arange(n)
    if kind == "walk":
        return noise.cumsum(), persistence(noise.cumsum())
    if kind == "each lead its own bias and noise":
        own = rng.normal(0, 2, 24) + rng.uniform(0, 3, 24) * rng.standard_normal((n, 24))
        return noise, own
    y = noise + 10 * np.sin(steps * np.pi / 12) * np.where(steps % 168 < 120, 1, 0.3)
    return y, persistence(y)


@pytest.mark.parametrize("kind", ["walk", "each lead its own bias and noise", "working week"])
def test_each_lead_is_covered_and_scores_as_it_would_alone(kind):
    y, forecast = series(kind)
    scores = []
    for pool in 1, None:
        model = rescp.AutoResCP(horizon=LEADS, season=24, pool=pool)
        lower, upper = np.array(model.run(y, forecast))[:, 2000:]
        by_lead = [(y[2000:], *bounds) for bounds in zip(lower.T, upper.T, strict=True)]
        scores.append([rescp.winkler(*lead) for lead in by_lead])
    assert [rescp.coverage(*lead) for lead in by_lead] == pytest.approx([0.9] * 24, abs=0.025)
    ratios = np.divide(scores[1], scores[0])
    assert ratios.mean() < 1.02
    assert ratios.max() < 1.08


def test_a_team_learns_from_whichever_of_its_leads_are_given():
    y, forecast = series("walk")
    forecast[:, :-1] = np.nan
    models = (rescp.AutoResCP(horizon=LEADS, pool=pool) for pool in (None, 1))
    team, alone = (
        rescp.winkler(y[999:], *np.array(m.run(y, forecast))[:, 999:, -1]) for m in models
    )
    assert team == pytest.approx(alone, rel=0.03)


@pytest.mark.parametrize("max_delay", [0, 3])
def test_a_restart_at_every_tick_changes_nothing(max_delay):
    y, forecast = series("working week", 150)
    steady, restarted = (
        rescp.AutoResCP(horizon=LEADS, season=6, max_delay=max_delay, window=50) for _ in range(2)
    )
    for tick, actual in enumerate(y):
        restarted = rescp.from_bytes(restarted.to_bytes())
        assert_array_equal(steady.predict(forecast[tick]), restarted.predict(forecast[tick]))
        for model in steady, restarted:
            model.update(np.nan if max_delay and tick % 5 == 0 else actual)
            if max_delay and tick % 5 == 2:
                model.backfill(tick - 2, y[tick - 2])


def test_no_interval_knows_a_later_actual():
    y, forecast = series("working week", 400)
    changed = np.r_[y[:300], y[300:] + 50]
    one, other = (rescp.AutoResCP(horizon=LEADS, season=24).run(v, forecast) for v in (y, changed))
    is_issued = np.arange(400)[:, None] - LEADS < 300
    assert_array_equal(np.array(one)[:, is_issued], np.array(other)[:, is_issued])
    assert (one[0][~is_issued] != other[0][~is_issued]).all()
