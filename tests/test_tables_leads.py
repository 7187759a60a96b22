"""Leads that come and go."""

import numpy as np
import pandas as pd
import pytest
from frames import HI, LO, assert_same, bounds, small, stream, walks, with_cutoffs

import rescp

HOUR, DAY = pd.Timedelta("1h"), pd.Timedelta("1D")


def louder(days=120, freq="h"):
    """Day-ahead errors that grow fourfold half way, which a model that stops learning misses."""
    ds = pd.Series(
        pd.date_range("2023-05-01", periods=days * DAY // pd.Timedelta(1, freq), freq=freq)
    )
    noise = np.random.default_rng(5).standard_normal(len(ds))
    y = 50 + noise * np.where(ds.index < len(ds) // 2, 1, 4)
    return pd.DataFrame(
        {"ds": ds, "cutoff": ds.dt.normalize() - 8 * HOUR, "y": y, "forecast": 50.0}
    )


def moved_gate(table):
    return table.assign(cutoff=table.cutoff - 5 * HOUR * (table.index >= 24 * 20).astype(int))


def slipped_lead(table):
    return table.assign(cutoff=table.ds - HOUR * (1 + (table.index >= 400) + (table.index >= 800)))


def weekend_from_friday(table):
    day = table.cutoff.dt.day_of_week
    return table.assign(cutoff=table.cutoff - DAY * (day - 4).clip(lower=0))


def week_ahead_added(table):
    later = table[24 * 30 :]
    return pd.concat([table, later.assign(cutoff=later.cutoff - 6 * DAY)]).sort_values("ds")


def mistyped_year(table):
    return table.assign(
        ds=table.ds + 365 * DAY * table.index.isin([3, 700]).astype(int) * (1 + (table.index > 9))
    )


def coarser(table):
    return table[(table.index < 24 * 30) | (table.ds.dt.hour % 3 == 0)]


@pytest.mark.parametrize(
    "change",
    [moved_gate, slipped_lead, weekend_from_friday, week_ahead_added, mistyped_year, coarser],
)
def test_a_changed_schedule_is_still_learned_from(steered, change):
    result = rescp.intervals(
        change(louder()), small(steered)(window=300) if steered.__name__ != "ResCQR" else steered()
    )
    late = result[len(result) * 3 // 4 :]
    assert np.isfinite(bounds(late)).all()
    assert 0.86 <= late.y.between(late[LO], late[HI]).mean() <= 0.96


def test_more_than_a_thousand_leads():
    result = rescp.intervals(louder(24, "min"))
    late = result[-1440:]
    assert 0.86 <= late.y.between(late[LO], late[HI]).mean() <= 0.97


def test_a_finer_resolution_keeps_the_daily_cycle(tmp_path):
    table = louder(90, "min")[::15].reset_index(drop=True)
    loud = table.ds.dt.hour.between(8, 11)
    table["y"] = 50 + np.random.default_rng(1).standard_normal(len(table)) * np.where(loud, 5, 1)
    table = table[(table.ds.dt.minute == 0) | (table.index >= 96 * 89)]
    last_day = rescp.intervals(table, state=tmp_path / "job")[-96:]
    width = last_day[HI] - last_day[LO]
    assert width[loud].mean() > 3 * width[~loud].mean()
    status = rescp.status(tmp_path / "job").iloc[0]
    assert (status.step, status.season, status.longest_lead) == ("0:15:00", "96", 127)


def test_the_horizon_keeps_its_length_in_time(method):
    table = stream(400, freq="15min")
    table = table[(table.ds.dt.minute == 0) | (table.index >= 200)].reset_index(drop=True)
    whole = rescp.intervals(table, small(method)(), horizon=6)
    for row in 51, 53, 60, 70, 200:
        age = table.ds[row] - table.ds
        moved = [table.assign(y=table.y + 9 * rows) for rows in (age < 6 * HOUR, age < 7 * HOUR)]
        results = [rescp.intervals(one, small(method)(), horizon=6).loc[[row]] for one in moved]
        assert_same(results[0], whole.loc[[row]])
    assert not np.array_equal(bounds(results[1]), bounds(whole.loc[[row]]))


@pytest.mark.parametrize("side", ["both", "upper"])
def test_rows_past_the_horizon_widen_with_their_distance(side):
    table = stream(120)
    table.loc[100:, ["y", "forecast"]] = np.nan, 100.0
    with pytest.warns(UserWarning, match="18 rows lie more than `horizon` past the newest actual"):
        result = rescp.intervals(table, rescp.SplitCP(side=side), horizon=2)
    reach = result[HI][100:].to_numpy() - 100
    np.testing.assert_allclose(reach, reach[0] * np.sqrt(np.maximum(np.arange(1, 21), 2) / 2))


@pytest.mark.parametrize("model", [rescp.ACI(), rescp.AutoResCP()], ids=repr)
def test_every_lead_of_a_range_is_covered_alike(model):
    result = rescp.intervals(walks(12, 150, 12), model, share=False).query("cutoff > 240")
    coverage = rescp.evaluate(result, by="horizon").coverage
    assert coverage.between(0.87, 0.93).all()


@pytest.mark.parametrize("days_before_the_second", [0, 40])
def test_bounds_have_no_seams(days_before_the_second):
    table = louder(160)
    second_day = table[24 * days_before_the_second :].assign(cutoff=table.cutoff - DAY)
    result = rescp.intervals(pd.concat([table, second_day]).sort_values(["cutoff", "ds"]))
    result = result[-48 * 30 : -24].reset_index(drop=True)
    jumps = result.groupby("cutoff")[HI].diff().abs().groupby(result.ds - result.cutoff).mean()
    assert jumps.max() < max(3 * jumps.median(), 0.03 * (result[HI] - result[LO]).mean())


def test_a_sparse_lead_that_is_added_later_counts_its_real_distance():
    series = stream(900)
    table = pd.concat([with_cutoffs(series[:306], [1, 6]), with_cutoffs(series[300:], [1, 6, 48])])
    scores = rescp.evaluate(rescp.intervals(table, rescp.ACI()), by="horizon")
    assert scores.horizon.tolist() == [1, 6, 48]
    assert scores.infinite.iloc[-1] == 0


def test_two_cutoffs_within_a_step_are_both_scored(tmp_path):
    table = with_cutoffs(stream(100), [1, 2])
    revised = table.assign(cutoff=table.cutoff + pd.Timedelta("20min"), forecast=table.forecast + 1)
    result = rescp.intervals(pd.concat([table, revised]), rescp.ACI(), state=tmp_path / "job")
    np.testing.assert_allclose(bounds(result[: len(table)]) + 1, bounds(result[len(table) :]))
    assert rescp.status(tmp_path / "job")["forecast-scored"][0] == 2 * (len(table) - 3)
