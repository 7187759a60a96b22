import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from frames import assert_same, bounds, small, stream, with_cutoffs

import rescp
from rescp.tables import job_file, memory

# NumPy warns about pandas 2 while these tests build their tables, and most jobs start from nothing.
pytestmark = pytest.mark.filterwarnings(
    "error", "ignore:The 'generic' unit", "ignore:no bound", r"ignore:\d+ rows lie more"
)
DAY = pd.Timedelta("1D")
FIXTURE = Path(__file__).parent / "fixtures" / "table-state-1.bin"


@pytest.fixture
def state(tmp_path):
    return tmp_path / "job.state"


@pytest.fixture
def method(method):
    return small(method)


def as_known(table, now):
    return table.assign(y=table.y.where(table.ds <= now))


@pytest.mark.parametrize("days_ahead", [0, 1, 2])
def test_thirty_daily_runs_equal_one(state, days_ahead):
    table = stream(24 * 31, "ab", tz="Europe/Berlin")
    whole = rescp.intervals(table, horizon=24)
    for day in range(1, 31):
        now = table.ds[24 * day - 1]
        new = as_known(table[table.ds.between(now - DAY, now + days_ahead * DAY, "right")], now)
        result = rescp.intervals(new, horizon=24, state=state)
        final = result[result.ds <= now + DAY]
        assert_same(final, whole.loc[final.index])


@pytest.mark.parametrize(
    ("leads", "actuals"), [(range(13, 37), "on their rows"), (range(1, 49), "alone")]
)
def test_thirty_daily_cutoffs_equal_one_run(state, leads, actuals):
    table = with_cutoffs(stream(24 * 32), leads, 24)
    whole = rescp.intervals(table)
    for now, forecasts in table.groupby("cutoff"):
        past = table[table.ds.between(now - DAY, now, "right")]
        if actuals == "alone":
            past = past[["unique_id", "ds", "y"]].drop_duplicates()
        new = pd.concat([forecasts.assign(y=np.nan), past])
        result = rescp.intervals(new, state=state).dropna(subset="cutoff")
        assert_same(result, whole.loc[result.index])


@pytest.mark.parametrize("cutoffs", [False, True])
@pytest.mark.parametrize("seed", range(2))
def test_any_split_equals_one_run_and_a_repeat_changes_nothing(state, cutoffs, seed):
    rng = np.random.default_rng(seed)
    table = stream(300, "ab", seed).assign(ds=np.tile(np.arange(300), 2))
    table = with_cutoffs(table, range(2, 8), 3) if cutoffs else table
    table = table[(rng.random(len(table)) > 0.1) | (table.ds < 20)].assign(other=100.0)
    options = {"forecast_cols": ["other", "forecast"], "horizon": None if cutoffs else 5}
    whole = rescp.intervals(table, rescp.BCACI(), **options)
    piece = np.searchsorted(np.sort(rng.integers(0, 300, 15)), table.get("cutoff", table.ds))
    for _, new in table.groupby(piece):
        saved = []
        for given in (new, pl.from_pandas(new)):
            result = rescp.intervals(given, rescp.BCACI(), state=state, max_delay=4, **options)
            assert_same(result, whole.loc[new.index])
            saved.append(state.read_bytes())
        assert saved[0] == saved[1]


def test_late_actuals_are_learned_and_never_rewrite_an_interval(method, state):
    table = stream(400).assign(ds=np.arange(400))
    first = table[:200].assign(y=table.y.drop(range(150, 190)))
    issued = rescp.intervals(first, method(), horizon=1, state=state, max_delay=60)
    result = rescp.intervals(table[140:], method(), horizon=1, state=state, max_delay=60)
    assert_same(result[:60], issued[140:])
    assert_same(result[60:], rescp.intervals(table, method(), horizon=1)[200:])


def test_series_may_join_and_pause(state):
    table = stream(90, "abc")
    whole = rescp.intervals(table, rescp.ACI(), horizon=2)
    for rows in (np.r_[:30, 90:120], np.r_[30:60, 180:200], np.r_[60:90, 120:180, 200:270]):
        result = rescp.intervals(table.loc[rows], rescp.ACI(), horizon=2, state=state)
        assert_same(result, whole.loc[rows])


def test_the_newest_cutoff_may_be_corrected(state):
    table = with_cutoffs(stream(200), range(1, 7), 6)
    faulty = table[:120].assign(forecast=np.where(table.index[:120] < 114, table.forecast[:120], 0))
    rescp.intervals(faulty, rescp.ACI(), state=state)
    result = rescp.intervals(table[114:], rescp.ACI(), state=state)
    assert_same(result, rescp.intervals(table, rescp.ACI())[114:])


def test_what_comes_too_late_is_reported(state):
    table = stream(200)
    options = {"horizon": 1, "max_delay": 10, "state": state}
    rescp.intervals(table[:100].assign(y=table.y.drop(50)), rescp.ACI(), **options)
    issued = rescp.intervals(table[100:], rescp.ACI(), **options)
    with pytest.warns(UserWarning, match="5 forecasts are new or changed, but too old"):
        assert_same(
            rescp.intervals(table[150:155].assign(forecast=0), rescp.ACI(), **options),
            issued[50:55],
        )
    with pytest.warns(UserWarning, match="1 actuals are too old.*ds=2024-03-22 02:00:00"):
        rescp.intervals(table[50:51].assign(forecast=np.nan), rescp.ACI(), **options)


def test_a_stalled_feed_and_a_job_without_history_are_reported(state):
    table = with_cutoffs(stream(24 * 9), range(1, 25), 24)
    days = [rows for _, rows in table.groupby("cutoff")]
    with pytest.warns(UserWarning, match="no bound is finite.*`history`"):
        rescp.intervals(days[0], rescp.ACI(), state=state)
    for rows in days[1:5]:
        rescp.intervals(rows.assign(y=np.nan), rescp.ACI(), state=state)
    with pytest.warns(UserWarning, match="24 forecasts were issued long after"):
        rescp.intervals(days[5].assign(y=np.nan), rescp.ACI(), state=state)


def test_a_misdated_file_does_not_fix_the_bounds_of_its_day(state):
    table = with_cutoffs(stream(24 * 40), range(1, 25), 24)
    days = [rows for _, rows in table.groupby("cutoff")]
    rescp.intervals(pd.concat(days[:20]), state=state)
    rescp.intervals(days[35].assign(y=0.0), state=state)
    result = pd.concat(rescp.intervals(rows, state=state) for rows in days[20:])
    assert_same(result, rescp.intervals(table).loc[result.index])


def test_a_long_first_input_gives_the_same_again_from_a_small_state(state):
    table = with_cutoffs(stream(96 * 400, freq="15min"), range(25, 121), 96)
    result = rescp.intervals(table, state=state)
    saved = state.read_bytes()
    assert len(saved) < 1_000_000
    assert_same(rescp.intervals(table, state=state), result)
    assert_same(rescp.intervals(table[-96 * 20 :], state=state), result[-96 * 20 :])
    assert state.read_bytes() == saved


def test_levels_may_change_on_a_live_job(method, state):
    table = with_cutoffs(stream(1500), range(1, 7), 6)
    options = {"state": state, "max_delay": 12}
    issued = rescp.intervals(table[:1200], method(level=[0.5, 0.9]), **options)
    result = rescp.intervals(table[1194:], method(level=[0.95, 0.9, 0.7]), **options)
    assert_same(result[:6], issued[1194:])
    ordered = result[
        [f"forecast-{n}" for n in ("lo-95", "lo-90", "lo-70", "hi-70", "hi-90", "hi-95")]
    ]
    assert np.isfinite(ordered).all(axis=None)
    assert (np.diff(ordered) >= 0).all()
    kept = rescp.intervals(table, method(level=0.9))[1194:]
    np.testing.assert_allclose(bounds(result), bounds(kept), rtol=0.01)
    assert 0.6 < result.y.between(result["forecast-lo-70"], result["forecast-hi-70"]).mean() < 0.8


def test_forecast_columns_may_come_and_go(state):
    table = with_cutoffs(stream(900), range(1, 7), 6).assign(other=100.0)
    options = {"model": rescp.ACI(), "state": state, "max_delay": 12}
    rescp.intervals(table[:600].drop(columns="other"), **options)
    added = rescp.intervals(table[:660], **options)  # with its history
    pd.testing.assert_frame_equal(added, rescp.intervals(table[:660], rescp.ACI()))
    assert "forecast-lo-90" not in rescp.intervals(
        table[660:720].drop(columns="forecast"), **options
    )
    table.loc[660:719, "forecast"] = np.nan
    assert_same(rescp.intervals(table[720:], **options), rescp.intervals(table, rescp.ACI())[720:])


def test_the_horizon_and_the_delay_may_change(state):
    table = stream(400)
    rescp.intervals(table[:300], rescp.SplitCP(), horizon=1, max_delay=20, state=state)
    result = rescp.intervals(table[300:], rescp.SplitCP(), horizon=5, max_delay=99, state=state)
    assert_same(result, rescp.intervals(table, rescp.SplitCP(), horizon=5)[300:])
    assert rescp.status(state).max_delay[0] == 99


def test_another_time_zone_is_refused_but_not_another_name(state):
    table = stream(60, tz="Europe/Berlin")
    options = {"model": rescp.ACI(), "horizon": 1, "state": state}
    rescp.intervals(table[:30], **options)
    rescp.intervals(table[30:40], timezone="Europe/Paris", **options)
    with pytest.raises(ValueError, match="time zone Europe/Berlin, but this run has Africa/Lagos"):
        rescp.intervals(table[40:], timezone="Africa/Lagos", **options)


def test_a_job_too_large_for_memory_is_refused_with_the_figure(state, monkeypatch):
    monkeypatch.setattr(memory, "limit", lambda: 10_000_000)
    table, done = stream(300, range(4000)), []
    with pytest.raises(ValueError, match=r"need about \d\d MB of memory, and there is 10 MB"):
        rescp.intervals(
            table, rescp.ResCQR(), horizon=1, max_delay=9, state=state, progress=done.append
        )
    assert sum(done) < len(table) / 5
    assert not state.exists()


def test_the_state_stops_growing(state):
    sizes = []
    for _, new in stream(900).groupby(np.arange(900) // 100):
        rescp.intervals(new, rescp.ACI(window=40), horizon=1, max_delay=150, state=state)
        sizes.append(state.stat().st_size)
    assert max(sizes[2:]) - min(sizes[2:]) < 10


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"side": "upper"}, "side 'both', but this run has 'upper'"),
        ({"model": rescp.BCACI()}, "method 'ACI', but this run has 'BCACI'"),
        ({"model": rescp.ACI(window=77)}, "window .*77"),
        ({"table": stream(40, tz="UTC")}, "times without a zone"),
        ({"table": pd.concat([stream(40, "ab"), stream(1, "b")])}, "two rows"),
    ],
)
def test_a_refused_run_leaves_the_state_alone(state, change, message):
    options = {"table": stream(30), "model": rescp.ACI(), "horizon": 1, "state": state}
    rescp.intervals(**options)
    saved = state.read_bytes()
    with pytest.raises(ValueError, match=message):
        rescp.intervals(**options | change)
    assert state.read_bytes() == saved


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data[:-1], "truncated or corrupt"),
        (lambda data: data[:10], "truncated or corrupt"),
        (lambda data: data[:999] + bytes([data[999] ^ 1]) + data[1000:], "truncated or corrupt"),
        (lambda data: data[:8] + b"\x7f" + data[9:], "newer rescp"),
        (lambda data: b"ds,y\n", "not the state file"),
    ],
)
def test_a_damaged_state_is_named_and_kept(state, damage, message):
    rescp.intervals(stream(30), rescp.ACI(), horizon=1, state=state)
    state.write_bytes(damaged := damage(state.read_bytes()))
    with pytest.raises(ValueError, match=message):
        rescp.intervals(stream(40), rescp.ACI(), horizon=1, state=state)
    assert state.read_bytes() == damaged


def test_a_lock_keeps_two_runs_apart(state, monkeypatch):
    monkeypatch.setattr(job_file, "_SECONDS_TO_WAIT", 0.01)

    def other_run(_):
        rescp.intervals(stream(30, "b"), rescp.ACI(), horizon=1, state=state)

    with pytest.raises(ValueError, match="another run is still using"):
        rescp.intervals(stream(30), rescp.ACI(), horizon=1, state=state, progress=other_run)
    other_run(0)
    assert rescp.status(state).unique_id.tolist() == ["b"]


def fixture_job():
    """The fixture is the state after the first 40 rows. Never write it again."""
    cutoff, lead = np.divmod(np.arange(80), 2)
    ds = cutoff + lead + 1
    table = pd.DataFrame({"unique_id": "a", "cutoff": cutoff, "ds": ds, "y": ds * ds % 11})
    return table.assign(forecast=5.0 + lead), rescp.SplitCP(level=0.9, window=20)


def test_a_state_of_the_first_format_still_continues(state):
    table, model = fixture_job()
    shutil.copy(FIXTURE, state)
    result = rescp.intervals(table[30:], model, max_delay=3, state=state)
    assert_same(result, rescp.intervals(table, model)[30:])
    assert np.isfinite(bounds(result)).all()
