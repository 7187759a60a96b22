"""The options that save a user from reshaping tables."""

import datetime
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from frames import HI, LO, assert_same, bounds, stream, with_cutoffs

import rescp

BACKTEST = with_cutoffs(stream(241, "ab", freq="D"), range(1, 8), 7)
NEWEST = BACKTEST.cutoff == BACKTEST.cutoff.max()
HISTORY, FUTURE = BACKTEST[~NEWEST], BACKTEST[NEWEST].drop(columns=["y", "cutoff"])


@pytest.mark.parametrize("convert", [lambda table: table, pl.from_pandas], ids=["pandas", "polars"])
def test_a_history_gives_what_one_table_would(convert):
    result = rescp.intervals(FUTURE[::-1], history=convert(HISTORY))
    assert list(result.columns) == [*FUTURE.columns, LO, HI]
    assert_same(result[::-1], rescp.intervals(BACKTEST)[NEWEST])


def test_a_history_may_come_in_parts_and_start_a_job(tmp_path):
    parts = [HISTORY[["unique_id", "ds", "y"]], HISTORY.assign(y=np.nan)]
    result = rescp.intervals(FUTURE, history=parts, state=tmp_path / "job")
    assert_same(result, rescp.intervals(BACKTEST)[NEWEST])


def test_a_table_with_actuals_does_not_learn_from_them_through_its_default_cutoff():
    scored = FUTURE.assign(y=1e6)
    assert_same(
        rescp.intervals(scored, history=BACKTEST[~NEWEST]), rescp.intervals(FUTURE, history=HISTORY)
    )


def test_a_history_without_cutoffs_counts_rows():
    table = stream(100)
    result = rescp.intervals(table[97:].drop(columns="y"), history=table[:97], horizon=3)
    assert_same(result, rescp.intervals(table, horizon=3)[97:])


@pytest.mark.parametrize("issued_at", ["18:00", "18", datetime.time(18)])
def test_issued_at_is_a_cutoff_on_the_local_day_before(issued_at):
    table = stream(24 * 20, tz="Europe/Berlin")
    local = table.ds.dt.tz_localize(None).dt.normalize() - pd.Timedelta("6h")
    expected = rescp.intervals(table.assign(cutoff=local.dt.tz_localize("Europe/Berlin")))
    assert_same(rescp.intervals(table, issued_at=issued_at), expected)
    in_utc = table.assign(ds=table.ds.dt.tz_convert("UTC"))
    assert_same(rescp.intervals(in_utc, issued_at=issued_at, timezone="Europe/Berlin"), expected)


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (stream(9), {"issued_at": "6pm"}, "such as '18:00', got '6pm'"),
        (stream(9).assign(ds=range(9)), {"issued_at": "18:00"}, "holds integers"),
        (HISTORY, {"issued_at": "18:00"}, "already says when"),
        (FUTURE, {"history": HISTORY.drop(columns="cutoff")}, "needs a cutoff.*`horizon`"),
        (FUTURE, {"history": HISTORY.drop(columns="unique_id")[:9]}, "make them alike"),
        (FUTURE, {"history": pd.concat([HISTORY, HISTORY[:1]])}, "two rows have"),
    ],
)
def test_what_cannot_be_meant_is_refused(table, options, message):
    with pytest.raises(ValueError, match=message):
        rescp.intervals(table, **options)


def test_keywords_stand_for_the_models_options():
    table, options = stream(200), {"side": "upper", "bounds": (95, 108), "tick": 0.5}
    result = rescp.intervals(table, horizon=1, **options)
    assert_same(result, rescp.intervals(table, rescp.AutoResCP(horizon=1, **options)))
    assert (result[LO] == 95).all()
    assert (result[HI] % 0.5 == 0).all()


def test_rows_at_or_before_their_cutoff_give_only_their_actual():
    table = with_cutoffs(stream(200), range(1, 7), 6)
    echo = table.assign(cutoff=table.ds)
    with pytest.warns(UserWarning, match=f"{len(echo)} rows do not lie after their cutoff"):
        result = rescp.intervals(pd.concat([table.assign(y=np.nan), echo]))
    assert_same(result[: len(table)], rescp.intervals(table))
    assert np.isnan(bounds(result[len(table) :])).all()


def test_a_forecasts_own_bounds_are_all_replaced_and_nest():
    own = {
        "forecast-lo-80": 0.0,
        "forecast-hi-80": 999.0,
        LO: 99.0,
        HI: 101.0,
        "forecast-hi-100": 1,
    }
    with pytest.warns(UserWarning, match="own bounds 'forecast-lo-80'.*are replaced"):
        result = rescp.intervals(HISTORY.assign(**own))
    pd.testing.assert_frame_equal(
        result, rescp.intervals(HISTORY, level=[0.8, 0.9]), check_like=True
    )


def test_tables_obey_the_limit_on_threads():
    program = "from rescp.tables.options import thread_count; print(thread_count(None))"
    environment = os.environ | {"OMP_NUM_THREADS": "1"}
    assert subprocess.check_output([sys.executable, "-c", program], env=environment).strip() == b"1"
