"""What every method promises about time, shapes and bounds."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scenarios import Scenario, assert_same, noisy, small

import rescp

SEEDS = range(12)


@pytest.mark.parametrize("seed", SEEDS)
def test_run_equals_the_loop(method, seed):
    case = Scenario.draw(method, seed)
    batch, looped = small(method, **case.options), small(method, **case.options)
    for column, lead in enumerate(case.options["horizon"]):
        case.inputs["forecast"][: lead - 1, column] = np.nan  # due before the loop's first tick
    bounds = np.array(batch.run(case.y, **case.inputs))
    issued = case.stream(looped).swapaxes(0, 1)
    for column, lead in enumerate(case.options["horizon"]):
        assert_same(bounds[:, lead - 1 :, column], issued[:, : len(case.y) - lead + 1, column])
    assert batch.to_bytes() == looped.to_bytes()


@pytest.mark.parametrize("seed", SEEDS)
def test_the_future_never_changes_an_interval(method, seed):
    case, tick = Scenario.draw(method, seed), 200 + seed
    leads = np.array(case.options["horizon"])
    issued_later = np.arange(len(case.y))[:, None] - leads + 1 > tick
    before = np.array(small(method, **case.options).run(case.y, **case.inputs))
    case.y[tick:] = 50 - 3 * case.y[tick:]
    for values in case.inputs.values():
        values[issued_later] += 7
    after = np.array(small(method, **case.options).run(case.y, **case.inputs))
    assert_same(before[:, ~issued_later], after[:, ~issued_later])
    assert not np.array_equal(before[:, issued_later], after[:, issued_later], equal_nan=True)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_split_backtest_equals_the_whole(method, seed):
    case, split = Scenario.draw(method, seed), [0, 3, 250][seed % 3]
    whole = np.array(small(method, **case.options).run(case.y, **case.inputs))
    extra = max(case.options["horizon"]) - 1 + seed % 2
    model = small(method, **case.options).fit(case.y[:split], **case.rows(0, split + extra))
    assert_same(model.run(case.y[split:], **case.rows(split, None)), whole[:, split:])


@pytest.mark.parametrize("seed", SEEDS)
def test_a_second_predict_replaces_the_first(method, seed):
    case = Scenario.draw(method, seed, steps=200)
    hesitant, issued = small(method, **case.options), []
    for tick, actual in enumerate(case.y):
        due = case.due(tick)
        hesitant.predict(**{name: np.nan_to_num(values) * 2 + 1 for name, values in due.items()})
        issued.append(hesitant.predict(**due))
        hesitant.update(actual)
    decided = small(method, **case.options)
    assert_same(issued, case.stream(decided))
    np.testing.assert_equal(hesitant.stats(), decided.stats())


@pytest.mark.parametrize("seed", SEEDS)
def test_intervals_are_ordered_nested_and_inside_the_bounds(method, seed):
    case = Scenario.draw(method, seed)
    lower, upper = small(method, **case.options).run(case.y, **case.inputs)
    given = ~np.isnan(case.inputs["forecast"])
    assert np.isnan([lower[~given], upper[~given]]).all()
    order = np.argsort(case.options["level"])
    edges = np.hstack([lower[given][:, order[::-1]], upper[given][:, order]])
    least, most = case.options["bounds"]
    assert (edges[:, :-1] <= edges[:, 1:]).all()
    assert edges.min() >= (least or -np.inf)
    assert edges.max() <= (most or np.inf)


@pytest.mark.parametrize("level", [0.5, 0.9, 0.99])
def test_bounds_are_infinite_until_warmup_and_finite_after(method, level):
    model = method(level=level, horizon=3)
    lower, upper = model.run(*noisy(1500))
    first = model.warmup + 2  # two errors are in flight
    assert np.isneginf(lower[:first]).all()
    assert np.isposinf(upper[:first]).all()
    assert np.isfinite([lower[first:], upper[first:]]).all()


def test_each_level_warms_up_alone(method):
    levels = [0.99, 0.6, 0.9]
    forgetting = {"forgetting": 0.999} if method is rescp.NexCP else {}
    lower, _ = method(level=levels, **forgetting).run(*noisy(300))
    warmups = [method(level=level, **forgetting).warmup for level in levels]
    assert np.isfinite(lower).argmax(axis=0).tolist() == warmups


def test_a_backtests_first_errors_are_learned(method):
    y, forecast = noisy(30)
    model = method(horizon=24)
    lower, _ = model.run(y, forecast)
    assert np.isneginf(lower).all()
    assert model.stats()["scored"] == 30
    assert np.isfinite(model.predict(10.0)).all()


@pytest.mark.parametrize("side", ["upper", "lower"])
def test_one_side_takes_all_the_misses(method, side):
    y, forecast = noisy(6000)
    lower, upper = method(side=side).run(y, forecast)
    assert np.isinf(lower if side == "upper" else upper).all()
    assert rescp.coverage(y, lower, upper) == pytest.approx(0.9, abs=0.015)


def test_fit_forgets_what_came_before(method):
    used = small(method).fit(*noisy(300, seed=1))
    assert used.fit(*noisy(200)) is used
    assert used.to_bytes() == small(method).fit(*noisy(200)).to_bytes()


def test_shapes_follow_the_options(method):
    y, forecast = noisy(100)
    assert [type(bound) for bound in small(method).fit(y, forecast).predict(1)] == [float, float]
    assert small(method, level=[0.9]).predict(1.0)[0].shape == (1,)
    assert small(method, horizon=[2]).run(y, forecast[:, None])[0].shape == (100, 1)
    model = small(method, horizon=range(1, 4), level=[0.9, 0.5])
    assert model.run(y, np.tile(forecast[:, None], 3))[1].shape == (100, 3, 2)


def test_levels_and_horizons_keep_the_order_given(method):
    y, base = noisy(300)
    forecast = base[:, None] + [0, 1]
    ascending = small(method, horizon=[1, 4], level=[0.5, 0.9]).run(y, forecast)
    descending = small(method, horizon=[4, 1], level=[0.9, 0.5]).run(y, forecast[:, ::-1])
    assert_same(np.array(descending)[..., ::-1, ::-1], ascending)


def test_cells_are_issued_only_when_due(method):
    y, base = noisy(303)
    model = small(method, horizon=[1, 3])
    lower, _ = model.run(y[:300], np.tile(base[:, None], 2))
    assert_array_equal(np.isfinite(lower[300:]), [[True, True], [False, True], [False, True]])


def test_a_forecast_is_never_issued_late(method):
    y, forecast = noisy(320)
    model = small(method, horizon=4).fit(y[:300], forecast[:300])
    lower, _ = model.run(y[300:], forecast[300:])
    assert_array_equal(np.isnan(lower), np.arange(20) < 3)


def test_a_tick_without_a_forecast_scores_nothing(method):
    model = small(method)
    model.update(1.0)
    assert np.isnan(model.predict(np.nan)).all()
    model.update(1.0)
    assert (model.time, model.stats()["issued"], model.stats()["scored"]) == (2, 0, 0)


def test_pooled_leads_warm_up_together():
    y, base = noisy(24 * 3)
    once_a_day = np.where(np.eye(24, dtype=bool)[np.arange(len(y)) % 24], base[:, None], np.nan)
    alone, pooled = (rescp.ACI(horizon=range(1, 25), pool=k).run(y, once_a_day)[0] for k in (1, 24))
    assert not np.isfinite(alone).any()
    assert np.isfinite(pooled[24:]).sum() == 48


def test_stats_agree_with_the_returned_intervals(method):
    y, base = noisy(1000)
    y[500:510] = np.nan
    y[970:] = (-100.0) ** np.arange(1, 31)
    model = small(method, horizon=[1, 2], level=[0.8, 0.9])
    lower, upper = model.run(y, np.tile(base[:, None], 2))
    stats = model.stats()
    assert_array_equal(stats["issued"], [[1000] * 2] * 2)
    assert_array_equal(stats["scored"], stats["issued"] - 10)
    assert_array_equal(stats["warming_up"], np.isinf(lower).sum(axis=0))
    assert stats["missing"] == 10
    lower[np.isinf(lower) | np.isnan(y)[:, None, None]] = np.nan
    assert stats["coverage"] == pytest.approx(rescp.coverage(y, lower, upper))
    assert (stats["recent_coverage"] < stats["coverage"]).all()
    assert stats["mean_width"] == pytest.approx(rescp.width(lower, upper))


@pytest.mark.parametrize("bounds", [(None, None), (0, 20)])
def test_the_warm_up_is_no_coverage(method, bounds):
    stats = method(level=0.99, bounds=bounds).fit(*noisy(50)).stats()
    assert (stats["scored"], stats["warming_up"]) == (50, 50)
    assert np.isnan([stats["coverage"], stats["recent_coverage"], stats["mean_width"]]).all()


def test_a_dead_feed_shows_in_the_stats():
    panel = rescp.Panel(rescp.ACI(max_delay=5), ["live", "dead"])
    panel.run([[1, 1]] * 3 + [[1, np.nan]] * 4, np.zeros((7, 2)))
    panel.add("new")
    panel.update([1, np.nan, np.nan])
    assert_array_equal(panel.stats()["steps_since_actual"], [0, 5, 1])
    panel["dead"].backfill(5, 1.0)
    assert panel["dead"].stats()["steps_since_actual"] == 2


@pytest.mark.parametrize("kind", [rescp.AutoResCP, rescp.ResCP])
@pytest.mark.parametrize("horizon", [1, 3])
def test_explain_ignores_a_withdrawn_forecast(kind, horizon):
    y, forecast = noisy(300)
    hesitant, silent = (
        small(kind, horizon=horizon, n_features=1).fit(y, forecast, forecast[:, None]) for _ in "ab"
    )
    hesitant.predict(1e4, x=[1e4])
    hesitant.predict(np.nan, x=[0])
    np.testing.assert_equal(tuple(hesitant.explain()), tuple(silent.explain()))
