"""Scores and tests of quantiles and risk measures."""

from statistics import NormalDist

import numpy as np
import pytest

import rescp

NORMAL = NormalDist()
Y = np.random.default_rng(0).standard_normal(5000)


def test_pinball_by_hand():
    values = [[0, 2], [0, 2], [np.nan, np.nan]]
    assert rescp.pinball([1, 4, 9], values, [0.1, 0.9]) == pytest.approx([0.25, 0.95])
    assert rescp.pinball([1, 4], [2, 2], 0.5) == pytest.approx(0.75)
    with pytest.raises(ValueError, match=r"quantiles has \(3,\)"):
        rescp.pinball([1, 4, 9], values, 3)


def test_crps_meets_the_gaussians_formula():
    values = [[NORMAL.inv_cdf(k / 1000) for k in range(1, 1000)]]
    exact = 0.7 * (2 * NORMAL.cdf(0.7) - 1) + 2 * NORMAL.pdf(0.7) - np.pi**-0.5
    assert rescp.crps([0.7], values, 999) == pytest.approx(exact, rel=1e-3)


def test_the_pit_test_tells_a_narrow_forecast_from_a_right_one():
    right, narrow = (rescp.pit_test([NORMAL.cdf(y / scale) for y in Y]) for scale in (1, 0.8))
    assert right.p > 0.05
    assert narrow.p < 1e-6
    assert narrow.distance == pytest.approx(0.054, abs=0.015)
    # The tables give 0.409 as the 5% point of ten values.
    assert rescp.pit_test(np.linspace(0.409, 0.99, 10)).p == pytest.approx(0.05, abs=0.005)


@pytest.mark.parametrize(
    ("count", "zone"), [(4, "green"), (5, "yellow"), (9, "yellow"), (10, "red")]
)
def test_the_traffic_light_has_basels_zones(count, zone):
    y = np.append(np.full(30, -9), np.where(np.arange(250) < count, -2, 0))
    assert rescp.traffic_light(y, np.full(280, -1)) == (250, count, zone)
    assert rescp.traffic_light(-y, np.ones(280), side="upper").zone == zone


def test_the_shortfall_test_finds_a_heavier_tail_behind_a_right_bound():
    bound = NORMAL.inv_cdf(0.025)
    risks = np.full(5000, bound), np.full(5000, -NORMAL.pdf(bound) / 0.025)
    assert rescp.shortfall_test(Y, *risks).p > 0.05
    heavier = rescp.shortfall_test(np.minimum(Y, bound + 2.5 * (Y - bound)), *risks)
    assert heavier.p < 0.001
    assert heavier.ratio == pytest.approx(2.5, rel=0.25)
    with pytest.raises(ValueError, match="not beyond its bound"):
        rescp.shortfall_test(Y, *risks, side="upper")


def test_the_coverage_tests_see_a_wrong_level_and_misses_in_runs():
    lower, upper = np.full(5000, NORMAL.inv_cdf(0.05)), np.full(5000, NORMAL.inv_cdf(0.95))
    lower[:10], upper[:10] = -np.inf, np.inf
    right, runs = (rescp.coverage_test(y, lower, upper) for y in (Y, np.sort(Y)))
    assert right.n == 4990
    assert min(right.kupiec_p, right.christoffersen_p, runs.kupiec_p) > 0.05
    assert runs.christoffersen_p < 1e-9
    assert rescp.coverage_test(Y, lower, upper, 0.8).kupiec_p < 1e-9


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rescp.pit_test([0.5, 50]), "pit holds 50"),
        (lambda: rescp.pit_test([np.nan]), "none of the 1 rows"),
        (lambda: rescp.traffic_light([1, 2], [1]), "shapes"),
        (lambda: rescp.traffic_light([1], [1], 99), "level=99"),
        (lambda: rescp.shortfall_test([1], [1], [0], side="both"), "side='both'"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()
