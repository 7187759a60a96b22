"""Tables from and for other libraries: Nixtla's, and Dask."""

import os

import dask.dataframe as dd
import matplotlib
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from frames import assert_same, stream, with_cutoffs

import rescp

matplotlib.use("agg")


@pytest.mark.parametrize(("h", "step_size"), [(3, 1), (24, 24)])
def test_statsforecast_in_and_utilsforecast_out(h, step_size):
    pytest.importorskip("statsforecast", reason="needs the extra nixtla")
    from statsforecast import StatsForecast
    from statsforecast.models import Naive, SeasonalNaive
    from utilsforecast import evaluation, losses, plotting

    history = stream(1500, "ab").drop(columns="forecast")
    forecaster = StatsForecast([Naive(), SeasonalNaive(24)], freq="h")
    backtest = forecaster.cross_validation(h, history, min(1200 // step_size, 300), step_size)
    result = rescp.intervals(backtest, rescp.ACI(), level=[0.8, 0.95])
    theirs = evaluation.evaluate(result, [losses.coverage], level=[80, 95])
    coverage = theirs.groupby("metric")[["Naive", "SeasonalNaive"]].mean()
    np.testing.assert_allclose(coverage, [[0.8, 0.8], [0.95, 0.95]], atol=0.03)
    figure = plotting.plot_series(history, result.drop(columns=["y", "cutoff"]), level=[80, 95])
    assert len(figure.axes[0].collections) == 4

    future = rescp.intervals(forecaster.forecast(h, history), history=[history, backtest])
    assert len(future) == 2 * h
    assert (future["Naive-lo-90"] < future["Naive-hi-90"]).all()
    assert np.isfinite(future["SeasonalNaive-hi-90"]).all()


def in_order(table):
    return table.astype({"unique_id": str}).sort_index()


@pytest.mark.parametrize("columns", [["unique_id"], []])
def test_dask_is_lazy_and_gives_the_same_rows(columns):
    table = stream(200, "abc" if columns else "a").sample(frac=1, random_state=0)
    table = table[[*columns, "ds", "y", "forecast"]]
    lazy = rescp.intervals(dd.from_pandas(table, npartitions=7, sort=False), rescp.ACI(), horizon=2)
    assert isinstance(lazy, dd.DataFrame)
    expected = rescp.intervals(table, rescp.ACI(), horizon=2)
    result = lazy.compute(scheduler="sync")
    pd.testing.assert_frame_equal(result.sort_index(), expected.sort_index(), check_dtype=False)


def test_lazy_results_of_different_models_stay_apart():
    table, models = stream(100), [rescp.SplitCP(window=20), rescp.SplitCP(window=30)]
    lazy = [rescp.intervals(dd.from_pandas(table), model, horizon=1) for model in models]
    for result, model in zip(dd.compute(*lazy, scheduler="sync"), models, strict=True):
        assert_same(result.sort_index(), rescp.intervals(table, model, horizon=1))


def test_a_cluster_gives_the_same_result_when_a_worker_dies_midway(tmp_path):
    table = with_cutoffs(stream(120, list("abcdefghijkl"), tz="Europe/Berlin"), [1, 2, 3])
    table = table.sample(frac=1, random_state=0)
    marker = str(tmp_path / "died")

    def die_once(partition, partition_info=None):
        if partition_info["number"] == 3 and not os.path.exists(marker):  # noqa: PTH110
            os.mkdir(marker)  # noqa: PTH102
            os._exit(1)
        return partition

    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": str(tmp_path)}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster, Client(cluster):
        lazy = rescp.intervals(dd.from_pandas(table, npartitions=6, sort=False), rescp.BCACI())
        result = lazy.map_partitions(die_once, meta=lazy).compute()
    assert (tmp_path / "died").exists()
    pd.testing.assert_frame_equal(in_order(result), in_order(rescp.intervals(table, rescp.BCACI())))
