import datetime
import threading
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from frames import LO, assert_same, bounds, small, stream, with_cutoffs
from numpy.testing import assert_array_equal

import rescp

SEASONAL = [name for name, method in rescp.METHODS.items() if "season" in method().options]
LIBRARIES = {
    "pandas": lambda table: table,
    "nullable": lambda table: table.convert_dtypes().astype({"unique_id": "category"}),
    "arrow-backed": lambda table: table.convert_dtypes(dtype_backend="pyarrow"),
    "polars": pl.from_pandas,
    "polars-categorical": lambda table: pl.from_pandas(table.astype({"unique_id": "category"})),
    "pyarrow": lambda table: pa.Table.from_pandas(table, preserve_index=False),
}


@pytest.fixture
def method(method):
    return small(method)


def run_arrays(model, y, forecast, phase):
    if "season" not in model.options:
        return model.run(y, forecast)
    return model.replace(season=24).run(y, forecast, phase=phase)


@pytest.mark.parametrize("library", LIBRARIES)
def test_tables_equal_arrays_in_any_order_and_library(method, library):
    table = stream(300, "abc", tz="Europe/Berlin").iloc[:-70]
    table.loc[[50, 51, 400], "y"] = np.nan
    table.loc[[90, 500], "forecast"] = np.nan
    expected = [
        np.column_stack(run_arrays(method(horizon=3), rows.y, rows.forecast, rows.ds.dt.hour))
        for _, rows in table.groupby("unique_id")
    ]
    shuffled = table.sample(frac=1, random_state=0)
    given = LIBRARIES[library](shuffled)
    result = rescp.intervals(given, method(), horizon=3, share=False)
    assert type(result) is type(given)
    assert_array_equal(bounds(result), np.concatenate(expected)[shuffled.index])


@pytest.mark.parametrize("leads", [[1], [1, 2, 3], [24], [1, 6, 24]], ids=str)
def test_cutoff_tables_equal_arrays(method, leads):
    series = stream(260)
    table = with_cutoffs(series, leads).sample(frac=1, random_state=0)
    hours = lambda times: np.asarray(times // pd.Timedelta("1h"))  # noqa: E731
    step = hours(table.ds - series.ds[1])
    column = np.searchsorted(leads, hours(table.ds - table.cutoff))
    y, forecast = np.full(259, np.nan), np.full((259, len(leads)), np.nan)
    y[step], forecast[step, column] = table.y, table.forecast
    phase = np.repeat(series.ds.dt.hour.to_numpy()[1:, None], len(leads), axis=1)
    lower, upper = run_arrays(method(horizon=leads), y, forecast, phase)
    result = rescp.intervals(table, method(), share=False)
    assert_array_equal(bounds(result), np.column_stack([lower[step, column], upper[step, column]]))


@pytest.mark.parametrize("freq", ["B", "MS", "ME", "W", "QS", "D"])
def test_calendar_steps_count_like_integers(freq):
    dated = stream(150, freq=freq, start="1990-01-05", tz="America/New_York")
    numbered = dated.assign(ds=np.arange(150))
    results = [
        rescp.intervals(with_cutoffs(t, range(1, 8)), rescp.ACI()) for t in (dated, numbered)
    ]
    assert_same(*results)


def test_a_closed_market_is_not_a_longer_lead():
    bars = stream(24 * 30)
    bars = bars[bars.ds.dt.hour.between(9, 15) & (bars.ds.dt.day_of_week < 5)]
    numbered = bars.assign(ds=np.arange(len(bars)))
    assert_same(
        *(rescp.intervals(with_cutoffs(t, [1, 2, 3]), rescp.ACI()) for t in (bars, numbered))
    )


def test_missing_rows_equal_rows_with_missing_forecasts():
    table = with_cutoffs(stream(300), range(1, 7))
    gone = (np.random.default_rng(0).random(len(table)) < 0.2) & (table.index > 60)
    blanked = rescp.intervals(table.assign(forecast=table.forecast.mask(gone)), rescp.ACI())
    assert_same(rescp.intervals(table[~gone], rescp.ACI()), blanked[~gone])


@pytest.mark.parametrize("seed", range(6))
def test_nothing_after_a_cutoff_changes_its_intervals(method, seed):
    rng = np.random.default_rng(seed)
    leads, every = [(range(1, 5), 1), (range(1, 13), 6), (range(7, 19), 12)][seed % 3]
    table = with_cutoffs(stream(260, "ab", seed), leads, every)
    table = table[rng.random(len(table)) > 0.15]
    whole = rescp.intervals(table, method(), horizon=max(leads) if seed < 3 else None)
    for cutoff in table.cutoff.iloc[[12, 40, len(table) // 3]]:
        past = table[table.cutoff <= cutoff]
        past = past.assign(y=past.y.where(past.ds <= cutoff))
        # Afterwards come other values, another step, longer leads and another schedule.
        other = stream(99, "abc", 9, cutoff + pd.Timedelta("7min"), "15min")
        changed = pd.concat([past, with_cutoffs(other, range(1, 60), 5)])
        for variant in (past, changed):
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                result = rescp.intervals(
                    variant, method(), horizon=max(leads) if seed < 3 else None
                )
            assert_same(result[: len(past)], whole.loc[past.index])


@pytest.mark.parametrize("row", [5, 12, 60, 150])
def test_without_cutoffs_later_rows_change_nothing(method, row):
    table = stream(200)
    future = stream(900, seed=1, start=table.ds[row] + pd.Timedelta("5min"), freq="5min")
    past = table[: row + 1].assign(y=table.y[: row - 2])
    result = rescp.intervals(pd.concat([past, future]), method(), horizon=3)
    assert_same(result[: row + 1], rescp.intervals(table, method(), horizon=3)[: row + 1])


@pytest.mark.parametrize(
    ("freq", "leads", "day"),
    [("h", range(1, 25), 24), ("h", range(13, 37), 24), ("15min", range(1, 97), 96)],
)
def test_daily_forecasts_are_finite_within_a_week(method, freq, leads, day):
    table = with_cutoffs(stream(11 * day, freq=freq), leads, day)
    result = rescp.intervals(table, method())
    assert np.isfinite(bounds(result[result.cutoff >= table.cutoff[0] + pd.Timedelta("6D")])).all()


def test_actuals_may_come_on_rows_of_their_own():
    series = stream(90, "ab", tz="Europe/Berlin")
    table, series = with_cutoffs(series, [1, 2]), series[series.ds > series.ds.min()]
    result = rescp.intervals(pd.concat([table.assign(y=np.nan), series.drop(columns="forecast")]))
    assert_same(result[: len(table)], rescp.intervals(table))
    assert np.isnan(bounds(result[len(table) :])).all()


def test_the_long_day_of_autumn_gets_intervals():
    table = stream(24 * 40, start="2024-10-01", tz="Europe/Berlin")
    table["cutoff"] = table.ds.dt.normalize() - pd.Timedelta("12h")
    result = rescp.intervals(table, rescp.ACI())
    assert result.groupby("cutoff").size().max() == 25
    assert np.isfinite(bounds(result[24 * 9 :])).all()
    assert str(result.ds.dt.tz) == "Europe/Berlin"


def test_a_cutoff_just_before_its_target_is_one_step_ahead():
    table = stream(80).drop([2, 3, 4])
    table["cutoff"] = table.ds - pd.Timedelta("1min")
    assert_same(rescp.intervals(table), rescp.intervals(table, horizon=1, cutoff_col=None))


@pytest.mark.parametrize("name", SEASONAL)
@pytest.mark.parametrize(
    ("freq", "tz", "season"),
    [("h", "Asia/Kolkata", 24), ("15min", None, 96), ("D", "Europe/Berlin", 7), ("MS", None, 12)],
)
def test_season_and_phase_come_from_local_time(name, freq, tz, season):
    table = stream(300, freq=freq, tz=tz).drop([100, 101, 200])
    local, model = table.ds.dt.tz_localize(None), rescp.METHODS[name]()
    if freq == "MS":
        phase = 12 * (local.dt.year - 1970) + local.dt.month - 1
    else:
        phase = (local - pd.Timestamp("1970-01-05")) // (local[1] - local[0])
    expected = model.replace(season=season).run(table.y, table.forecast, phase=phase)
    assert_array_equal(bounds(rescp.intervals(table, model, horizon=1)).T, expected)


@pytest.mark.parametrize("name", SEASONAL)
@pytest.mark.parametrize("season", [5, ()])
def test_a_season_off_the_calendar_counts_rows(name, season):
    table, model = stream(200, freq="B"), rescp.METHODS[name]()
    expected = model.replace(season=season or None).run(table.y, table.forecast)
    assert_array_equal(bounds(rescp.intervals(table, model, horizon=1, season=season)).T, expected)


def test_features_reach_the_model(with_covariates):
    table = stream(200).assign(ds=np.arange(200), wind=np.cos(np.arange(200)), holiday=False)
    x = table[["wind", "holiday"]].to_numpy(float)
    expected = with_covariates(n_features=2).run(table.y, table.forecast, x)
    result = rescp.intervals(table, with_covariates(), horizon=1, features=["wind", "holiday"])
    assert_array_equal(bounds(result).T, expected)


def test_columns_of_other_names_levels_and_forecasts():
    table = stream(300).rename(columns={"ds": "t", "y": "load", "unique_id": "zone"})
    table["naive"] = table.load.shift()
    table.index = [7] * 300
    names = {"id_col": "zone", "time_col": "t", "target_col": "load"}
    model = rescp.ACI(level=[0.995, 0.57], horizon=2, bounds=(0, None))
    result = rescp.intervals(table, model, forecast_cols=["naive", "forecast"], **names)
    assert list(result.columns[5:9]) == [
        "naive-lo-99.5",
        "naive-hi-99.5",
        "naive-lo-57",
        "naive-hi-57",
    ]
    assert_array_equal(result.iloc[:, [5, 7]], model.run(table.load, table.naive)[0])
    pd.testing.assert_frame_equal(result.iloc[:, :5], table)


def test_a_table_too_short_for_any_interval_says_so():
    with pytest.warns(UserWarning, match="first needs 19 past errors"):
        assert np.isinf(bounds(rescp.intervals(stream(15), horizon=1))).all()


def test_short_empty_and_dated_tables():
    table = pd.concat([stream(5, "a"), stream(50, "b", freq="D")]).astype({"forecast": int})
    result = rescp.intervals(table, rescp.ACI(), horizon=1)
    assert (result[LO][:14] == -np.inf).all()
    assert np.isfinite(bounds(result[14:])).all()
    with pytest.warns(UserWarning, match="are replaced"):
        assert_same(rescp.intervals(result, rescp.ACI(), horizon=1), result)
    assert list(rescp.intervals(table[:0], rescp.ACI(), horizon=1).columns) == list(result.columns)
    dates = table[5:].assign(ds=table.ds[5:].dt.date)
    for given in (dates, pl.from_pandas(dates), pa.table(dates)):
        assert_same(rescp.intervals(given, rescp.ACI(), horizon=1), result[5:])


@pytest.mark.parametrize("cutoffs", [False, True])
def test_series_of_one_length_but_other_times_stay_apart(cutoffs):
    shapes = [("a", "h", 60), ("b", "D", 60), ("c", "h", 60), ("d", "h", 9000), ("e", "h", 60)]
    parts = [stream(n, name, seed, freq=freq) for seed, (name, freq, n) in enumerate(shapes)]
    parts = [with_cutoffs(part, [1, 2, 3]) if cutoffs else part for part in parts]
    together = rescp.intervals(pd.concat(parts), horizon=3, n_threads=1, share=False)
    assert_same(
        together, pd.concat(rescp.intervals(part, horizon=3, share=False) for part in parts)
    )
    if not cutoffs:  # long enough to take several calls to the core
        expected = run_arrays(
            rescp.AutoResCP(horizon=3), parts[3].y, parts[3].forecast, 48 + np.arange(9000)
        )
        assert_array_equal(bounds(together[180:-60]).T, expected)


@pytest.mark.parametrize("library", LIBRARIES)
def test_a_long_series_starts_like_a_short_one(library):
    table = stream(5000, tz="Asia/Kolkata")
    result = rescp.intervals(LIBRARIES[library](table), horizon=1)
    assert_same(result[:300], rescp.intervals(table[:300], horizon=1))


def test_threads_change_nothing_and_progress_can_stop_them():
    table, done = stream(100, range(40)), []
    one = rescp.intervals(table, rescp.ACI(), horizon=1, n_threads=1)
    assert_same(
        rescp.intervals(table, rescp.ACI(), horizon=1, n_threads=3, progress=done.append), one
    )
    assert sum(done) == len(table)

    def interrupt(rows):
        done.append(rows)
        raise KeyboardInterrupt

    threads = threading.active_count()
    with pytest.raises(KeyboardInterrupt):
        rescp.intervals(table, rescp.ACI(), horizon=1, n_threads=3, progress=interrupt)
    assert len(done) <= 43
    assert threading.active_count() == threads


PLAIN, CUT = stream(30), with_cutoffs(stream(30), [1, 2])
ONE = {"horizon": 1}


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (PLAIN, {}, "set `horizon`"),
        (PLAIN, {"horizon": [1, 2]}, "set `horizon` to one number"),
        (PLAIN, {"horizon": 0}, "horizon=0"),
        (PLAIN, {"level": 90, **ONE}, "level=90"),
        (PLAIN, {"season": 24, **ONE}, "ACI takes no `season`"),
        (PLAIN, {"id_col": "zone", **ONE}, "no column 'zone'; set `id_col` to one of 'unique_id'"),
        (PLAIN, {"forecast_cols": "y", **ONE}, "holds the actuals"),
        (PLAIN.assign(other=1), ONE, "one or more of 'forecast', 'other'"),
        (PLAIN.drop(columns="forecast"), ONE, "no numeric column"),
        (
            pd.concat([PLAIN, PLAIN[3:5]]),
            ONE,
            "two rows have unique_id='a', ds=2024-03-20 03:00:00",
        ),
        (PLAIN.astype({"ds": str}), ONE, "'2024-03-20 00:00:00'; convert it"),
        (PLAIN.astype({"y": str}), ONE, "column 'y' holds String"),
        (PLAIN.assign(ds=PLAIN.ds.shift()), ONE, "'ds' is empty in row 1"),
        (PLAIN.assign(unique_id=PLAIN.unique_id.shift(-1)), ONE, "'unique_id' is empty in row 30"),
        (PLAIN.assign(y=np.inf), ONE, "'y' is inf in row 1"),
        (PLAIN[:1].assign(ds=datetime.date(9999, 1, 1)), ONE, "9999-01-01"),
        (CUT.assign(y=CUT.forecast), {}, "keep one actual for each time"),
        (PLAIN.assign(cutoff=pd.NaT), {}, "needs a cutoff"),
        (CUT.assign(cutoff=CUT.cutoff.dt.tz_localize("UTC")), {}, "without a zone but 'cutoff'"),
    ],
)
def test_bad_tables_are_refused(table, options, message):
    with pytest.raises(ValueError, match=message):
        rescp.intervals(table, rescp.ACI(), **options)


def test_used_models_and_other_objects_are_refused():
    with pytest.raises(ValueError, match="has seen 30 steps"):
        rescp.intervals(PLAIN, rescp.ACI().fit(PLAIN.y, PLAIN.forecast), horizon=1)
    with pytest.raises(TypeError, match="got dict"):
        rescp.intervals({}, rescp.ACI(), horizon=1)
    with pytest.raises(TypeError, match="collect"):
        rescp.intervals(pl.from_pandas(PLAIN).lazy(), rescp.ACI(), horizon=1)
