"""Series of a panel that tick apart."""

import copy
import warnings

import numpy as np
import pytest
from scenarios import assert_same, noisy, small

import rescp


def test_series_that_tick_apart_equal_separate_models(method):
    rng = np.random.default_rng(0)
    model = small(method, horizon=(1, 2), level=(0.5, 0.8), max_delay=1)
    alone = {id: copy.copy(model) for id in ["a", 7, "c", "d"]}
    panel = rescp.Panel(model, alone)
    for tick in range(300):
        ids = [list(alone)[i] for i in rng.permutation(4)[: rng.integers(5)]]
        forecast, y = rng.normal(size=(len(ids), 2)), rng.normal(size=len(ids))
        y[rng.random(len(ids)) < 0.1] = np.nan
        bounds = np.array(panel.predict(forecast, ids=ids))
        panel.update(y, ids=ids)
        for i, id in enumerate(ids):
            assert_same(bounds[:, i], alone[id].predict(forecast[i]))
            alone[id].update(y[i])
            if np.isnan(y[i]):
                step = alone[id].time - 1
                alone[id].backfill(step, 0.5)
                if tick % 2:
                    panel.backfill(step, [0.5], ids=[id])
                else:
                    panel.backfill(step, [0.5 if other == id else np.nan for other in alone])
        if tick % 50 == 0:
            panel = rescp.from_bytes(panel.to_bytes())
    assert [panel[id].to_bytes() for id in alone] == [one.to_bytes() for one in alone.values()]
    assert (panel.time, panel.out_of_step()) == (0, [])


def test_some_series_go_by_label_and_give_distributions():
    y, forecast = (np.c_[part, 2 * part, 3 * part] for part in noisy(200))
    panel = rescp.Panel(rescp.AutoResCP(), ["a", "b", "c"]).fit(y, forecast)
    panel.remove("a")
    expected = [copy.copy(panel[id]).predict_distribution(20).quantile(0.3) for id in "cb"]
    found = panel.predict_distribution({"b": 20, "c": 20}, ids=["c", "b"])
    assert_same(found.quantile(0.3), expected)
    panel.update({"b": np.nan, "c": 1.0}, ids=["c", "b"])
    assert list(panel.stats()["missing"]) == [1, 0]


def market(instruments, ticks):
    """Rows in which one instrument at random has a price, and the forecast that follows it."""
    rng = np.random.default_rng(0)
    y = np.full((ticks, instruments), np.nan)
    y[np.arange(ticks), rng.integers(instruments, size=ticks)] = rng.normal(size=ticks)
    return y, np.roll(y, 1, 0)


@pytest.mark.parametrize("share", [False, True])
@pytest.mark.parametrize("instruments", [2, 20])
def test_ticking_all_series_for_one_warns_once(instruments, share):
    panel = rescp.Panel(rescp.AutoResCP(), range(instruments), share=share)
    y, forecast = market(instruments, 2000)

    def feed():
        for row, following in zip(y, forecast, strict=True):
            panel.predict(following)
            panel.update(row)

    with pytest.warns(RuntimeWarning, match="few of their intervals are scored.*ids=") as caught:
        feed()
    assert [warning.filename for warning in caught] == [__file__]
    assert panel.out_of_step() == panel.ids
    with pytest.warns(RuntimeWarning, match="few of their intervals are scored"):
        copy.deepcopy(panel).fit(y, forecast)


def test_gaps_a_dead_feed_and_long_leads_are_not_out_of_step():
    y, forecast = (np.tile(part[:, None], 4) for part in noisy(1000))
    y[np.arange(1000) % 5 > 0, 0] = np.nan
    forecast[np.arange(1000) % 24 > 0, 1] = np.nan
    y[300:, 2] = np.nan
    forecast = np.r_[forecast, np.ones((100, 4))]
    forecast[:990, 3] = np.nan
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        panel = rescp.Panel(rescp.ACI(horizon=100), range(4)).fit(y, forecast)
    assert panel.out_of_step() == []


@pytest.mark.parametrize(
    ("share", "call", "error", "message"),
    [
        (False, lambda p: p.update([1, 2], ids=["a", "a"]), ValueError, "'a' is given twice"),
        (False, lambda p: p.update([1, 2], ids=["a", "z"]), KeyError, "no series 'z'"),
        (False, lambda p: p.update([1, 2], ids=["a"]), ValueError, r"give shape \(1,\)"),
        (False, lambda p: p.update([1], ids="a"), TypeError, "ids='a' is not a collection"),
        (False, lambda p: p.predict([1, np.inf], ids=["b", "a"]), ValueError, "holds inf"),
        (False, lambda p: p.backfill(0, [1], ids=["b"]), ValueError, "'b': step 0 is in the fut"),
        (True, lambda p: p.update([1], ids=["a"]), ValueError, "share have one clock"),
        (True, lambda p: p.predict([1], ids=["a"]), ValueError, "share have one clock"),
        (True, lambda p: p.predict_distribution([1], ids=["a"]), ValueError, "one clock"),
        (True, lambda p: p.backfill(0, [1], ids=["a"]), ValueError, "share have one clock"),
    ],
)
def test_misuse_is_refused_and_changes_nothing(share, call, error, message):
    panel = rescp.Panel(rescp.AutoResCP(), ["a", "b"], share=share)
    before = panel.to_bytes()
    with pytest.raises(error, match=message):
        call(panel)
    assert panel.to_bytes() == before
    panel.rescale(2, ids=["a", "b"])  # no series is left marked as given
