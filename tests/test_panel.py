import copy
import os
import pickle
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scenarios import Scenario, assert_same, noisy, small
from threadpoolctl import threadpool_limits

import rescp


def fleet(steps, series):
    return (
        np.stack(part, 1) for part in zip(*(noisy(steps, i) for i in range(series)), strict=True)
    )


@pytest.mark.parametrize("n_threads", [1, 2])
@pytest.mark.parametrize("seed", range(4))
def test_a_panel_equals_separate_models(method, seed, n_threads):
    case, shifts = Scenario.draw(method, seed), range(0, 70, 10)
    y = np.stack([np.roll(case.y, shift) for shift in shifts], 1)
    inputs = {
        name: np.stack([np.roll(values, shift, 0) for shift in shifts], 1)
        for name, values in case.inputs.items()
    }
    panel = rescp.Panel(small(method, **case.options), shifts, n_threads=n_threads)
    bounds = np.array(panel.run(y, **inputs))
    last = {name: values[-1] for name, values in inputs.items()}
    streamed = np.array(panel.predict(**last))
    panel.update(y[0])
    for i, id in enumerate(panel.ids):
        alone = small(method, **case.options)
        assert_same(bounds[:, :, i], alone.run(y[:, i], **{k: v[:, i] for k, v in inputs.items()}))
        assert_same(streamed[:, i], alone.predict(**{k: v[i] for k, v in last.items()}))
        alone.update(y[0, i])
        assert panel[id].to_bytes() == alone.to_bytes()
        assert_array_equal(panel.stats()["coverage"][i], alone.stats()["coverage"])


def test_a_tick_large_enough_for_threads_equals_one_thread(method):
    y, forecast = fleet(80, 600)
    results = []
    for n_threads in 1, 2:
        panel = rescp.Panel(small(method), range(600), n_threads).fit(y[:-1], forecast[:-1])
        panel.predict(forecast[-1])
        panel.update(y[-1])
        results.append(panel.predict(forecast[0]))
    assert_same(*results)


def test_each_series_warms_up_alone(method):
    y, forecast = fleet(200, 2)
    y[:-5, 1] = forecast[:-5, 1] = np.nan
    lower, _ = rescp.Panel(method(), ["long", "short"]).fit(y, forecast).predict([1, 1])
    assert_array_equal(np.isfinite(lower), [True, False])


def test_series_join_and_leave_a_live_panel(method):
    y, forecast = fleet(300, 3)
    panel = rescp.Panel(small(method, horizon=2), ["a", 7]).fit(y[:100, :2], forecast[:101, :2])
    leaver = panel["a"]
    panel.add("late")
    panel.remove("a")
    assert (panel.ids, len(panel), "a" in panel, panel["late"].time) == ([7, "late"], 2, False, 100)
    lower, _ = panel.run(y[100:, 1:], forecast[100:, 1:])
    assert_same(lower[:, 0], small(method, horizon=2).run(y[:, 1], forecast[:, 1])[0][100:])
    assert_same(lower[:, 1], small(method, horizon=2).run(y[100:, 2], forecast[100:, 2])[0])
    assert (leaver.time, panel.time) == (100, 300)


@pytest.mark.parametrize("time", [0, 60, 250])
def test_a_series_joins_with_its_history(method, time):
    y, forecast = noisy(200)
    y[98] = np.nan
    season = {"season": 7} if "season" in method().options else {}
    alone = small(method, horizon=3, max_delay=2, **season)
    panel = rescp.Panel(alone, ["old"]).fit(np.ones((time, 1)), np.zeros((time, 1)))
    phase = {"phase": np.arange(200) + time - 100} if season else {}
    panel.add("new", y[:100], forecast[:102])
    alone.fit(y[:100], forecast[:102], **{k: v[:102] for k, v in phase.items()})
    panel = rescp.from_bytes(panel.to_bytes())
    assert (panel["new"].time, panel.time) == (time, time)
    panel["new"].backfill(time - 2, 9.0)
    alone.backfill(98, 9.0)
    found = np.array(panel.run(np.c_[y, y][100:], np.c_[forecast, forecast][100:]))[..., 1]
    expected = alone.run(y[100:], forecast[100:], **{k: v[100:] for k, v in phase.items()})
    assert np.isfinite(found).all()
    # AutoResCP samples overlapping errors by their step, which differs.
    np.testing.assert_allclose(found, expected, atol=1.5 if method is rescp.AutoResCP else 0)


def test_a_series_moves_only_with_its_panel_until_it_leaves():
    panel = rescp.Panel(rescp.ACI(), ["a", "b"])
    series = panel["a"]
    copy.copy(series).update(1.0)
    panel.remove("a")
    series.update(1.0)
    assert (series.time, panel.time) == (1, 0)


def test_a_series_is_live_and_survives_a_refit():
    panel = rescp.Panel(rescp.ACI(max_delay=2), ["a", "b"])
    series = panel["b"]
    panel.fit([[1, np.nan]], [[0, 0]])
    series.backfill(0, 1.0)
    assert_array_equal(panel.stats()["missing"], [0, 0])


def test_backfill_is_all_or_nothing():
    panel = rescp.Panel(rescp.ACI(max_delay=2), ["a", "b"]).fit([[np.nan, 1]], [[0, 0]])
    with pytest.raises(ValueError, match="series 'b': step 0 is already filled"):
        panel.backfill(0, [1, 1])
    assert_array_equal(panel.stats()["scored"], [0, 1])
    panel.backfill(0, [1, np.nan])
    assert_array_equal(panel.stats()["scored"], [1, 1])


def test_an_empty_panel_keeps_time():
    panel = rescp.Panel(rescp.ACI(), [])
    assert panel.run(np.empty((5, 0)), np.empty((5, 0)))[0].shape == (5, 0)
    panel.update([])
    panel = rescp.from_bytes(panel.to_bytes())
    panel.add("first")
    assert panel["first"].time == 6


@pytest.mark.parametrize(
    "restore",
    [copy.deepcopy, lambda panel: pickle.loads(pickle.dumps(panel))],
    ids=["deepcopy", "pickle"],
)
def test_a_restored_panel_continues_identically(method, restore):
    y, forecast = fleet(200, 3)
    ids = ["Zürich", "1", np.int64(1)]
    panel = rescp.Panel(small(method, horizon=3), ids).fit(y[:100], forecast[:102])
    restored = restore(panel)
    assert (restored.ids, restored.time, type(restored["1"])) == (ids, 100, method)
    assert_same(restored.run(y[100:], forecast[100:]), panel.run(y[100:], forecast[100:]))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda _: rescp.Panel(rescp.ACI().fit([1], [1]), [1]), ValueError, "has seen data"),
        (lambda _: rescp.Panel(rescp.ACI(), ["a", "a"]), ValueError, "'a' is given twice"),
        (lambda _: rescp.Panel(rescp.ACI(), [1.5]), TypeError, "id 1.5"),
        (lambda _: rescp.Panel(rescp.ACI(), "ab"), TypeError, "ids='ab'"),
        (lambda _: rescp.Panel(rescp.ACI, [1]), TypeError, "is not a model"),
        (lambda _: rescp.Panel(rescp.ACI(), [1], n_threads=0), ValueError, "n_threads=0"),
        (lambda _: rescp.Panel(rescp.ResCP(), range(10**5)), ValueError, r"need \d+ MiB"),
        (lambda panel: panel.add("a"), ValueError, "'a' is given twice"),
        (lambda panel: panel.add("c", [1.0]), ValueError, "needs both y and forecast"),
        (lambda panel: panel.add("c", [1, np.inf], [1, 1]), ValueError, "y holds inf"),
        (lambda panel: panel["a"].update(1.0), ValueError, "belongs to a panel"),
        (lambda panel: panel["a"].fit([1], [1]), ValueError, "belongs to a panel"),
        (lambda panel: panel["a"].run([1], [1]), ValueError, "belongs to a panel"),
        (lambda panel: panel.remove("z"), KeyError, "no series 'z'"),
        (lambda panel: panel["z"], KeyError, "no series 'z'"),
        (
            lambda panel: panel.update(1.0),
            ValueError,
            r"give shape \(2,\) with the axes \(series\)",
        ),
        (lambda panel: panel.update([1, np.inf]), ValueError, "y holds inf"),
        (lambda panel: panel.predict([1, np.inf]), ValueError, "forecast holds inf"),
    ],
)
def test_misuse_is_refused_and_changes_nothing(call, error, message):
    panel = rescp.Panel(rescp.ACI(), ["a", "b"])
    before = panel.to_bytes()
    with pytest.raises(error, match=message):
        call(panel)
    assert panel.to_bytes() == before


def test_threadpoolctl_limits_the_threads():
    with threadpool_limits(limits=1, user_api="openmp"):
        assert rescp.build_info()["max_threads"] == 1


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_panel_works_in_a_forked_child():
    program = """
import os, signal, numpy as np, rescp
y = np.random.default_rng(0).standard_normal((500, 50))
def run():
    return np.array(rescp.Panel(rescp.SplitCP(), range(50)).run(y, 0 * y))
expected = run()
if os.fork() == 0:
    signal.alarm(20)
    os._exit(0 if np.array_equal(run(), expected) else 1)
assert os.wait()[1] == 0
"""
    subprocess.run([sys.executable, "-c", program], check=True)
