"""Ties, and `tick`."""

import numpy as np
import pytest
from scenarios import assert_same, noisy, small

import rescp
from rescp import reference


def quotes(ticks, steps=1500):
    return 112_100 + np.random.default_rng(0).choice(ticks, steps).cumsum()


@pytest.mark.parametrize("as_price", [lambda k: k / 1e5, lambda k: k * 1e-5], ids=["read", "made"])
@pytest.mark.parametrize("kind", [rescp.SplitCP, rescp.NexCP, rescp.ACI])
def test_rounding_never_turns_a_tie_into_a_miss(kind, as_price):
    price = as_price(quotes([-1, 1]))
    lower, upper = small(kind).run(price[1:], price[:-1])
    assert rescp.coverage(price[1:], lower, upper) == 1
    assert rescp.width(lower[200:], upper[200:]) == pytest.approx(2e-5, rel=1e-6)


@pytest.mark.parametrize(("tick", "decimals"), [(1, 0), (0.25, 2), (0.05, 2), (1e-5, 5), (500, 0)])
def test_bounds_are_the_grids_own_decimals(method, tick, decimals):
    y, forecast = noisy(600)
    y, forecast = np.round(np.round(3 * y) * tick, decimals), 3 * tick * forecast
    model = small(method, tick=tick, level=[0.6, 0.9])
    bounds = np.array(model.run(y, forecast))[:, 30:]
    assert_same(bounds, np.round(np.round(bounds / tick) * tick, decimals))
    assert model.stats()["coverage"] == pytest.approx([0.6, 0.9], abs=0.08)


@pytest.mark.parametrize("spoil", [lambda y: np.nextafter(y, np.inf), np.float32])
def test_an_actual_that_was_rounded_off_the_grid_still_ties(method, spoil):
    price = quotes([-2, -1, 0, 1, 2]) / 1e5
    exact, spoiled = (small(method, tick=1e-5) for _ in range(2))
    assert_same(spoiled.run(spoil(price[1:]), price[:-1]), exact.run(price[1:], price[:-1]))
    assert spoiled.stats() == exact.stats()


def test_limits_move_in_to_the_grid(method):
    lower, upper = small(method, tick=0.5, bounds=(8.2, 12.9)).run(*noisy(200))
    assert (lower.min(), upper.max()) == (8.5, 12.5)


def test_the_reference_keeps_to_the_same_grid():
    y, forecast = noisy(400)
    options = {"tick": 0.1, "bounds": (7.05, None), "horizon": 3}
    y = y.round(1).astype(np.float32)
    assert_same(rescp.ACI(**options).run(y, forecast), reference.ACI(**options).run(y, forecast))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"tick": 0}, "tick=0 is out of range"),
        ({"tick": np.nan}, "tick=nan is out of range"),
        ({"tick": [1, 2]}, "give one number"),
        ({"tick": 1, "bounds": (0.2, 0.8)}, "hold no multiple of tick=1"),
    ],
)
def test_a_bad_tick_is_refused(options, message):
    with pytest.raises(ValueError, match=message):
        rescp.AutoResCP(**options)
