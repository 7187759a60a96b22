"""Quantiles, details, joint bands, totals and paths of tables."""

from functools import partial

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from frames import HI, LO, stream
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal

import rescp
from rescp import cli

HOURS = 6
KEYS = ["unique_id", "cutoff", "ds"]
VERBS = {
    "intervals": partial(rescp.intervals, quantiles=3, joint=True, details=True),
    "sum": partial(rescp.totals, quantiles=[0.5]),
    "max": partial(rescp.totals, how="max"),
    "paths": partial(rescp.paths, n=5, seed=3),
}


def blocks(count, ids=("a",), seed=0):
    """Cutoffs of six hours, whose errors share half their variance."""
    table = stream(count * HOURS, ids, seed)
    common = np.random.default_rng(seed + 1).normal(0, 2, count * len(ids))
    table["y"] += np.repeat(common, HOURS)
    return table.assign(cutoff=table.ds.dt.floor(f"{HOURS}h") - pd.Timedelta("1h"))


def in_order(table):
    keys = [name for name in ("path", *KEYS) if name in table]
    return table.sort_values(keys, ignore_index=True)


@pytest.mark.parametrize("share", [True, False])
def test_quantiles_agree_with_bounds_that_do_not_change(share):
    table = blocks(500, "ab")
    result = rescp.intervals(table, quantiles=[0.95, 0.05, 0.5], details=True, share=share)
    added = [f"forecast-{end}" for end in ("q-5", "q-50", "q-95", "bias", "scale", "pit")]
    assert_frame_equal(result.drop(columns=added), rescp.intervals(table, share=share))
    assert list(result.columns[-6:]) == added
    assert_array_equal(result[["forecast-q-5", "forecast-q-95"]], result[[LO, HI]])
    warm = result[np.isfinite(result[LO])]
    assert_array_equal(warm["forecast-pit"] > 0.5, warm.y > warm["forecast-q-50"])
    assert rescp.pit_test(warm["forecast-pit"]).distance < 0.03
    assert warm["forecast-scale"].mean() == pytest.approx(0.8 * 8**0.5, rel=0.1)


def test_a_fleet_lends_short_series_its_distributions():
    table = blocks(4, [f"s{i}" for i in range(200)])
    result = rescp.intervals(table, quantiles=9)
    newest = result[result.cutoff == result.cutoff.max()]
    below = (newest.y.to_numpy()[:, None] <= newest.filter(like="-q-").to_numpy()).mean(axis=0)
    assert_allclose(below, np.arange(1, 10) / 10, atol=0.07)
    assert np.isfinite(rescp.paths(table, n=2).forecast).all()


def test_rows_past_the_last_actual_widen_in_the_middle_too():
    table = stream(400)
    table.loc[390:, "y"] = np.nan
    with pytest.warns(UserWarning, match="widen|wider"):
        result = rescp.intervals(table, horizon=1, quantiles=[0.05, 0.25, 0.75])
    assert_array_equal(result["forecast-q-5"], result[LO])
    middle = result["forecast-q-75"] - result["forecast-q-25"]
    assert middle[399] > 2.5 * middle[390]


@pytest.mark.parametrize("how", ["sum", "mean", "max", "min"])
def test_totals_cover(how):
    table = blocks(2000)
    result = rescp.totals(table.sample(frac=1, random_state=0), how, level=0.8)
    expected = table.groupby("cutoff").agg({"ds": "max", "y": how, "forecast": how})
    assert_frame_equal(result.set_index("cutoff")[list(expected)], expected)
    assert rescp.evaluate(result[100:]).coverage.item() == pytest.approx(0.8, abs=0.03)


def test_the_sum_is_as_wide_as_the_true_one():
    result = rescp.totals(blocks(700))[300:]
    deviation = np.sqrt(4 * HOURS + 4 * HOURS**2)
    assert (result[HI] - result[LO]).mean() == pytest.approx(2 * 1.645 * deviation, rel=0.1)


def test_a_total_is_missing_with_any_of_its_rows_and_open_at_first():
    table = blocks(30)
    table.loc[HOURS * 20, "y"] = table.loc[HOURS * 25, "forecast"] = np.nan
    result = rescp.totals(table, bounds=(1, None), side="upper")
    assert np.flatnonzero(result.y.isna()).tolist() == [20]
    assert np.flatnonzero(result[HI].isna()).tolist() == [25]
    assert result[HI][0] == np.inf
    assert set(result[LO].dropna()) == {HOURS}


def test_joint_bands_hold_whole_cutoffs():
    table = blocks(900)
    joint, single = rescp.intervals(table, joint=True), rescp.intervals(table)
    assert (joint[LO] <= single[LO]).all()
    assert (joint[HI] >= single[HI]).all()
    held = joint.y.between(joint[LO], joint[HI]).groupby(joint.cutoff).all()
    assert held[100:].mean() == pytest.approx(0.9, abs=0.02)


@pytest.mark.parametrize("model", [rescp.AutoResCP(), rescp.ResCP(units=16)], ids=repr)
def test_paths_have_the_newest_cutoffs_margins(model):
    table = blocks(300, "ab")
    paths = rescp.paths(table, 4000, model=model)
    assert list(paths) == ["unique_id", "ds", "cutoff", "path", "forecast"]
    newest = rescp.intervals(table, model, quantiles=[0.3]).drop(columns="forecast")
    both = paths.merge(newest, on=KEYS)
    assert len(both) == 2 * HOURS * 4000
    assert set(paths.cutoff) == {table.cutoff.max()}
    below = (both.forecast <= both["forecast-q-30"]).groupby([both.unique_id, both.ds]).mean()
    assert_allclose(below, 0.3, atol=0.025)
    found = paths.pivot(index="path", columns=["unique_id", "ds"], values="forecast").corr().values
    assert found[0, 1:HOURS].mean() == pytest.approx(0.5, abs=0.1)
    assert abs(found[0, HOURS:]).max() < 0.06


@pytest.mark.parametrize("verb", VERBS)
def test_later_actuals_change_nothing_that_was_issued(verb):
    table = blocks(60, "ab")
    other = table.assign(y=table.y.mask(table.cutoff == table.cutoff.max(), 1e3))
    one, two = (
        VERBS[verb](rows).drop(columns=["y", "forecast-pit"], errors="ignore")
        for rows in (table, other)
    )
    assert_frame_equal(one, two)


@pytest.mark.parametrize("share", [True, False])
def test_a_job_equals_one_run_whichever_verbs_share_its_state(tmp_path, share):
    table = blocks(480, "ab")
    cutoffs = table.cutoff.unique()
    options = {"max_delay": 12, "share": share}
    start = 0
    for end in 3, 40, 41, 42, 250, 470, 471, 480:
        known = table[table.cutoff <= cutoffs[end - 1]]
        known = known.assign(y=known.y.mask(known.cutoff == cutoffs[end - 1]))
        sent = known[known.cutoff >= cutoffs[max(start - 1, 0)]]
        for name, verb in VERBS.items():
            found = in_order(verb(sent, state=tmp_path / "job", **options))
            if end - start == 1 or name == "intervals":
                whole = verb(known, share=share)
                assert_frame_equal(found, in_order(whole[whole.cutoff >= sent.cutoff.min()]))
        start = end


def test_a_job_keeps_what_it_issued_when_an_actual_is_corrected(tmp_path):
    table, run = blocks(80), partial(VERBS["intervals"], state=tmp_path / "job", max_delay=60)
    first = run(table)
    table.loc[len(table) - 30, "y"] += 40
    again = run(table)
    issued = first.columns.difference(["y", "forecast-pit"])
    assert_frame_equal(again[issued], first[issued])
    assert again["forecast-pit"][len(table) - 30] > 0.999


def test_a_job_that_begins_to_ask_fills_its_old_rows_from_the_input(tmp_path):
    table = blocks(80)
    rescp.intervals(table, state=tmp_path / "job", max_delay=6, share=False)
    result = rescp.intervals(table, state=tmp_path / "job", max_delay=6, share=False, quantiles=1)
    assert result["forecast-q-50"].notna().all()


@pytest.mark.parametrize("verb", VERBS)
def test_every_library_gives_the_same(verb):
    table, run = blocks(40, "abc"), partial(VERBS[verb], share=False)
    expected = in_order(run(table))
    for found in (
        run(pl.from_pandas(table)).to_pandas(),
        run(pa.Table.from_pandas(table)).to_pandas(),
        run(dd.from_pandas(table, npartitions=3)).compute(scheduler="sync"),
    ):
        assert_frame_equal(in_order(found), expected, check_dtype=False)


def test_cutoffs_may_come_from_the_time_of_issue_or_a_history():
    table = stream(24 * 20)
    result = rescp.totals(table, issued_at="18:00", timezone="Asia/Tokyo")
    assert (result.ds - result.cutoff == pd.Timedelta("29h")).all()
    assert len(result) == 20
    table = blocks(40)
    future = table[-HOURS:].drop(columns=["y", "cutoff"])
    assert_frame_equal(rescp.paths(future, history=table[:-HOURS]), rescp.paths(table))


@pytest.mark.parametrize(
    ("arguments", "verb"),
    [
        ("intervals --quantiles 3 --joint --details", "intervals"),
        ("totals --quantiles 0.5", "sum"),
        ("totals --how max", "max"),
        ("paths -n 5 --seed 3", "paths"),
    ],
)
def test_the_command_line_gives_the_same(tmp_path, arguments, verb):
    table, files = blocks(40), [str(tmp_path / name) for name in ("in.parquet", "out.parquet")]
    table.to_parquet(files[0])
    command, *options = arguments.split()
    assert cli.main([command, files[0], "-o", files[1], *options]) == 0
    assert_frame_equal(pd.read_parquet(files[1]), VERBS[verb](table), check_dtype=False)


def test_utilsforecast_scores_the_quantile_columns():
    losses = pytest.importorskip("utilsforecast.losses")
    result = rescp.intervals(blocks(40), quantiles=3)[60:].drop(columns="cutoff")
    names, chances = list(result.filter(like="-q-")), np.array([0.25, 0.5, 0.75])
    theirs = losses.mqloss(result, {"forecast": names}, chances).forecast.item()
    assert theirs == pytest.approx(rescp.pinball(result.y, result[names], chances).mean())


def test_the_plots_draw_what_the_table_holds():
    import matplotlib
    from matplotlib import pyplot

    matplotlib.use("agg")
    table = blocks(60, "ab")
    result = rescp.intervals(table, quantiles=5)
    fan = rescp.plot_fan(result, series="b", last=10).axes[0]
    assert len(fan.collections) == 2
    assert_array_equal(fan.lines[0].get_ydata(), result["forecast-q-50"][-10:])
    paths = rescp.paths(table, n=7)
    drawn = rescp.plot_paths(paths, series="b").axes[0].lines
    assert_array_equal(drawn[6].get_ydata(), paths.forecast[-HOURS:])
    reliability = rescp.plot_reliability(result).axes[0].lines[1]
    assert_allclose(reliability.get_ydata(), reliability.get_xdata(), atol=10)
    with pytest.raises(ValueError, match="no quantile columns"):
        rescp.plot_fan(table)
    pyplot.close("all")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda **job: rescp.totals(blocks(3), "median", **job), "got 'median'"),
        (lambda **job: rescp.paths(blocks(3), n=0, **job), "got 0"),
        (lambda **job: rescp.paths(blocks(3), seed=-1, **job), "got -1"),
        (lambda **job: rescp.intervals(blocks(3), quantiles=[10], **job), r"got \[10"),
        (lambda **job: rescp.totals(stream(), horizon=1, **job), "issued together"),
        (lambda **job: rescp.intervals(stream(), horizon=1, joint=True, **job), "issued together"),
        (lambda **job: rescp.paths(blocks(3), model=rescp.ACI(), **job), "AutoResCP or ResCP"),
    ],
)
def test_bad_input_is_refused_and_saves_nothing(tmp_path, call, message):
    with pytest.raises(ValueError, match=message):
        call(state=tmp_path / "job")
    assert not (tmp_path / "job").exists()
