"""Series of a table that learn from each other."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from frames import HI, LO, assert_same, bounds, stream, walks, with_cutoffs

import rescp
from rescp import cli


def covered(result):
    return result.y.between(result[LO], result[HI])


def winkler(result):
    return rescp.winkler(result.y, *bounds(result).T)


def test_random_walks_in_any_units_are_covered_at_every_lead():
    table = walks(300, 6, 12)
    unit = 10.0 ** (table.unique_id % 13 - 6)
    result = rescp.intervals(table.assign(y=table.y * unit, forecast=table.forecast * unit))
    assert np.isfinite(bounds(result.query("cutoff >= 12"))).all()
    late = result.query("cutoff >= 24")
    assert covered(late).groupby(late.ds - late.cutoff).mean().between(0.87, 0.93).all()
    true_width = 2 * 1.645 * np.sqrt(late.ds - late.cutoff) * unit[late.index]
    assert 0.95 < ((late[HI] - late[LO]) / true_width).median() < 1.1


@pytest.mark.parametrize("level", [0.5, 0.8, 0.99])
@pytest.mark.parametrize("side", ["both", "upper", "lower"])
def test_every_level_and_side_is_met(level, side):
    result = rescp.intervals(walks(400, 8, 3), level=level, side=side).query("cutoff >= 12")
    assert rescp.evaluate(result).coverage[0] == pytest.approx(level, abs=0.1 * (1 - level) + 0.005)


def test_small_fleets_are_not_overfitted():
    table = walks(400, 6, 12).assign(fleet=lambda rows: rows.unique_id // 8)
    assert 0.87 < covered(rescp.intervals(table, share="fleet").query("cutoff >= 24")).mean() < 0.94


def test_a_series_that_is_new_is_finite_at_once():
    table = walks(100, 6, 12, level=lambda i: 50 + i % 50)
    table = table[(table.unique_id < 50) | (table.cutoff == 60)]
    new = rescp.intervals(table).query("unique_id >= 50")
    assert np.isfinite(bounds(new)).all()
    assert 0.8 < covered(new).mean() < 0.99


def test_actuals_without_forecasts_teach_a_series_its_scale():
    table = walks(200, 6, 12)
    unit = np.where(table.unique_id % 2, 100, 1)
    table = table.assign(y=1e4 + table.y * unit, forecast=1e4 + table.forecast * unit)
    table.loc[(table.unique_id >= 100) & (table.cutoff < 60), ["cutoff", "forecast"]] = np.nan
    new = rescp.intervals(table).query("unique_id >= 100 and cutoff == 60")
    width = (new[HI] - new[LO]).groupby(new.unique_id % 2).mean()
    assert 80 < width[1] / width[0] < 125
    assert 0.85 < covered(new).mean() < 0.96


def test_one_short_series_is_finite_once_its_leads_together_have_enough_errors():
    table = with_cutoffs(stream(20), range(1, 9))
    errors = table.cutoff.map(lambda cutoff: (table.ds <= cutoff).sum())
    assert (np.isfinite(rescp.intervals(table)[HI]) == (errors >= 19)).all()


def test_a_band_is_a_hint_of_the_spread():
    rng = np.random.default_rng(0)
    table = walks(40, 60, 1, level=lambda i: 1000).assign(forecast=1000.0)
    spread = np.exp(rng.normal(0, 0.8, len(table)))
    table = table.assign(
        y=1000 + spread * rng.normal(size=len(table)), p10=1000 - spread / 2, p90=1000 + spread / 2
    )
    hinted = rescp.intervals(table, band_cols=("p10", "p90")).query("cutoff >= 20")
    plain = rescp.intervals(table, forecast_cols="forecast").query("cutoff >= 20")
    assert "p10-lo-90" not in hinted
    assert 0.87 < covered(hinted).mean() < 0.93
    assert winkler(hinted) < 0.72 * winkler(plain)


def test_small_counts_keep_their_zeros():
    table = walks(100, 6, 14).assign(forecast=0.3)
    table["y"] = np.random.default_rng(0).poisson(0.3, len(table))
    late = rescp.intervals(table).query("cutoff >= 42")
    assert (late[LO] == 0).all()
    assert covered(late).mean() > 0.93


def test_a_steady_bias_is_taken_out():
    table = walks(20, 80, 1).assign(forecast=0.0)
    table["y"] = 1000 * (table.unique_id - 9.5) + np.random.default_rng(0).normal(size=len(table))
    late = rescp.intervals(table).query("cutoff >= 50")
    assert (late[HI] - late[LO]).median() < 5
    assert covered(late).mean() > 0.85


@pytest.mark.parametrize("fault", ["glitches", "stuck", "exploding", "tiny"])
def test_one_broken_series_does_not_hurt_the_rest(fault):
    table = walks(30, 8, 6)
    own, rng = table.unique_id == 0, np.random.default_rng(0)
    y = {
        "glitches": table.y.mask(rng.random(len(table)) < 0.3, 1e30),
        "stuck": 0 * table.y + 7,
        "exploding": 10.0**table.ds,
        "tiny": 1e-200 * table.y,
    }[fault]
    broken = rescp.intervals(table.assign(y=table.y.mask(own, y)))
    assert not np.isnan(bounds(broken)).any()
    rest = ~own & (table.cutoff >= 24)
    assert winkler(broken[rest]) < 1.06 * winkler(rescp.intervals(table)[rest])


def test_nothing_after_a_cutoff_in_any_series_changes_its_intervals():
    parts = [
        with_cutoffs(
            stream(150, [name], seed, start=f"2024-03-2{seed % 3} 00:{seed}0"),
            range(1, 7),
            1 + seed,
        )
        for seed, name in enumerate("cadbe")
    ]
    table = pd.concat(parts, ignore_index=True)
    whole = rescp.intervals(table)
    for now in table.cutoff.quantile([0.05, 0.2, 0.6], interpolation="lower"):
        known = table[table.cutoff <= now]
        assert_same(
            rescp.intervals(known.assign(y=known.y.where(known.ds <= now))), whole.loc[known.index]
        )


def test_without_cutoffs_other_series_tell_nothing_newer_than_the_horizon():
    table = stream(120, "abc")
    moved = table.assign(y=table.y + 50 * (table.ds > table.ds[95]))
    early = table.ds <= table.ds[100]
    results = [rescp.intervals(one, horizon=5) for one in (table, moved)]
    assert_same(results[0][early], results[1][early])
    assert not np.array_equal(bounds(results[0][~early]), bounds(results[1][~early]))


def test_the_order_of_rows_and_the_threads_change_nothing():
    table = walks(700, 6, 12)  # enough to be sampled
    shuffled = rescp.intervals(table.sample(frac=1, random_state=0), n_threads=2)
    assert_same(shuffled.sort_index(), rescp.intervals(table, n_threads=1))


def test_a_series_comes_to_lean_on_its_own_model():
    table = stream(1000, "ab")
    shared, apart = (rescp.intervals(table, horizon=1, share=share) for share in (True, False))
    grown = table.ds > table.ds[810]
    assert_same(shared[grown], apart[grown])
    gap = (shared[HI] - apart[HI]).abs()[:1000]
    assert gap[750:790].mean() < gap[100:300].mean() / 4
    assert_same(apart[:1000], rescp.intervals(table[:1000], horizon=1))


def test_a_rare_level_stays_finite_while_a_series_grows_up():
    result = rescp.intervals(stream(2100, "abcd"), horizon=1, level=0.999)
    assert np.isfinite(result["forecast-hi-99.9"][520:2100]).all()


def test_groups_learn_apart_in_memory_and_on_dask():
    table = walks(60, 4, 6).assign(kind=lambda rows: (rows.unique_id % 3).astype(str))
    result = rescp.intervals(table, share="kind")
    for _, rows in table.groupby("kind"):
        assert_same(rescp.intervals(rows), result.loc[rows.index])
    lazy = dd.from_pandas(table, npartitions=5)
    for share in "kind", False:
        found = rescp.intervals(lazy, share=share).compute(scheduler="sync").sort_index()
        assert_same(found, rescp.intervals(table, share=share))
    assert np.isfinite(
        bounds(rescp.intervals(lazy).compute(scheduler="sync").query("cutoff == 18"))
    ).all()


@pytest.mark.filterwarnings("ignore:no bound")
def test_a_job_equals_one_run_while_series_join_and_grow_up(tmp_path):
    table = with_cutoffs(stream(1300, "abc"), range(1, 13), 12)
    table = table[(table.unique_id != "c") | (table.index % 1296 >= 1100)]
    whole = rescp.intervals(table)
    for _, rows in table.groupby(table.cutoff.rank(method="dense") // 9):
        assert_same(
            rescp.intervals(rows, state=tmp_path / "job", max_delay=24), whole.loc[rows.index]
        )
    status = rescp.status(tmp_path / "job")
    assert status.settled.notna().tolist() == [True, True, False]
    assert "borrowed from its fleet" in status.reason[2]


def test_a_short_series_takes_little_room_in_a_job(tmp_path):
    rescp.intervals(walks(50, 5, 28), state=tmp_path / "job")
    assert (tmp_path / "job").stat().st_size < 50 * 10_000


def test_a_small_fleet_yields_to_a_series_own_better_model():
    """One series seldom moves, unlike the others."""
    table = walks(4, 300, 1, level=lambda i: 100)
    own = table.unique_id == 0
    moves = np.random.default_rng(0).standard_t(2, 301) * (np.arange(301) % 7 < 2)
    table.loc[own, "y"], table.loc[own, "forecast"] = moves.cumsum()[1:], moves.cumsum()[:-1]
    shared, apart = (rescp.intervals(table, share=share)[60:300] for share in (True, False))
    assert winkler(shared) < 1.05 * winkler(apart)


@pytest.mark.parametrize("share", ["no", "yes", "kind"])
def test_the_command_shares_as_python_does(tmp_path, share):
    table = walks(6, 9, 6).assign(kind=lambda rows: rows.unique_id % 2, p10=-1.0, p90=2.0)
    table.to_csv(source := tmp_path / "in.csv", index=False)
    flags = ["--share", share, "--band-cols", "p10", "p90", "--forecast-col", "forecast"]
    assert cli.main(["intervals", str(source), "-o", str(tmp_path / "out.parquet"), *flags]) == 0
    options = {"band_cols": ("p10", "p90"), "forecast_cols": "forecast"}
    expected = rescp.intervals(table, share={"no": False, "yes": True}.get(share, share), **options)
    assert_same(pd.read_parquet(tmp_path / "out.parquet"), expected)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": rescp.ACI(), "share": True}, "ACI cannot learn across series"),
        ({"share": "zone"}, "no column 'zone'; set `share`"),
        ({"share": "ds"}, "one value for each series"),
        ({"band_cols": "y"}, "takes two names"),
        ({"band_cols": ("p10", "p90")}, "no column 'p10'; set `band_cols`"),
        ({"model": rescp.AutoResCP(band=True)}, "name its columns with `band_cols`"),
    ],
)
def test_what_cannot_be_meant_is_refused(options, message):
    with pytest.raises(ValueError, match=message):
        rescp.intervals(walks(2, 2, 2), **options)
