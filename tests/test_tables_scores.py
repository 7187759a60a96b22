import math

import matplotlib
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from frames import HI, LO, stream, with_cutoffs
from matplotlib import pyplot

import rescp

matplotlib.use("agg")


def banded(misses, **columns):
    """Intervals from -1 to 1, and actuals of 2 where `misses` has a one."""
    y = 2.0 * np.array(misses)
    return pd.DataFrame({"ds": range(len(y)), "y": y, "forecast": 0, LO: -1.0, HI: 1.0, **columns})


@pytest.mark.parametrize("convert", [pd.DataFrame, pl.from_pandas, pa.table])
def test_scores_worked_by_hand(convert):
    table = banded([1, 1, 0, 0, 1, 1, 1, 0, 0, 0, 0, 0, np.nan])
    table.loc[:1, [LO, HI]] = -np.inf, np.inf
    given = convert(table.sample(frac=1, random_state=0))
    scores = rescp.evaluate(given, window=4)
    assert type(scores) is type(given)
    kupiec = 2 * (3 * math.log(0.3 / 0.1) + 7 * math.log(0.7 / 0.9))
    chain = 5 * math.log(5 / 6) + math.log(1 / 6) + math.log(1 / 3) + 2 * math.log(2 / 3)
    clustering = 2 * (chain - 6 * math.log(6 / 9) - 3 * math.log(3 / 9))
    assert pa.table(scores).to_pylist() == [
        {
            "forecast": "forecast",
            "level": 0.9,
            "n": 10,
            "coverage": 0.7,
            "width": 2,
            "winkler": pytest.approx(2 + 20 * 0.3),
            "worst_coverage": 0.25,
            "infinite": pytest.approx(2 / 12),
            "kupiec_p": pytest.approx(0.079589, abs=1e-6),  # chi2.sf(3.0733, 1)
            "christoffersen_p": pytest.approx(math.exp(-(kupiec + clustering) / 2)),
            "window": 4,
        }
    ]


def test_only_christoffersen_sees_clustered_misses():
    scores = rescp.evaluate(banded(([1] * 10 + [0] * 90) * 5)).iloc[0]
    assert scores.kupiec_p > 0.99
    assert scores.christoffersen_p < 1e-9


def test_windows_do_not_span_series():
    table = pd.concat([banded([0, 0, 1], unique_id="a"), banded([1, 0, 0], unique_id="b")])
    assert rescp.evaluate(table, window=2).worst_coverage[0] == 0.5


def test_scores_by_series_and_horizon():
    table = with_cutoffs(stream(600, "ba"), range(13, 37), 24)
    result = rescp.intervals(table, rescp.ACI(), level=[0.95, 0.8])
    scores = rescp.evaluate(result, by=["series", "horizon"]).set_index(
        ["level", "unique_id", "horizon"]
    )
    assert len(scores) == 2 * 2 * 24
    rows = result[(result.unique_id == "a") & (result.ds - result.cutoff == pd.Timedelta("20h"))]
    rows = rows[np.isfinite(rows["forecast-lo-80"])]
    expected = rescp.winkler(rows.y, rows["forecast-lo-80"], rows["forecast-hi-80"], 0.8)
    assert scores.winkler[0.8, "a", 20] == pytest.approx(expected)


def test_one_sided_intervals_are_scored_by_pinball_loss():
    table = banded([0, 0, 0, 1])
    for scores in (
        rescp.evaluate(table.assign(**{LO: -np.inf})),
        rescp.evaluate(table, side="upper"),
    ):
        assert scores.winkler[0] == pytest.approx((3 * 0.1 + 0.9) / 4)
        assert scores.infinite[0] == 0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rescp.evaluate(stream(9)), "add the intervals first"),
        (lambda: rescp.evaluate(banded([])), "no rows"),
        (lambda: rescp.evaluate(banded([0]), by="hour"), "'hour'"),
        (lambda: rescp.evaluate(banded([0]), by="month"), "'weekday', 'ds'.*got 'month'"),
        (lambda: rescp.evaluate(banded([0]), by="series"), "id_col"),
        (lambda: rescp.evaluate(banded([0], cutoff=0), by="horizon"), "after their cutoff"),
        (
            lambda: rescp.evaluate(banded([0, 0, 0], **{LO: [2, 1, 3]})),
            r"rows 1, 3 \(2.0 > 1.0 at ds=0",
        ),
        (lambda: rescp.plot(banded([0] * 12, **{LO: 2})), "9, 10 and 2 more"),
        (lambda: rescp.evaluate(banded([0]), by="horizon"), "cutoff_col"),
        (lambda: rescp.evaluate(banded([0]), window=0), "got 0"),
        (lambda: rescp.plot(banded([0], unique_id="a"), series="b"), "may be 'a'"),
        (lambda: rescp.plot(banded([0]), forecast="naive"), "one of 'forecast'"),
    ],
)
def test_bad_requests_are_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_the_plot_marks_misses_and_keeps_names_as_text():
    name = r"$\frac{$ _a"
    table = pd.concat([banded([1] * 9, unique_id="x"), banded([0, 1, 0, 0, 1], unique_id=name)])
    figure = rescp.plot(table, series=name, window=2)
    figure.canvas.draw()
    bands, rolling, calibration = figure.axes
    assert bands.get_title("left") == f"{name}: forecast"
    assert bands.collections[-1].get_offsets().tolist() == [[1, 2], [4, 2]]
    assert rolling.lines[0].get_ydata().tolist() == [50, 50, 100, 50]
    assert calibration.lines[1].get_xydata().tolist() == [[90, 60]]
    pyplot.close(figure)


def test_the_plot_runs_on_through_a_repeated_hour_and_shows_local_time():
    ds = pd.date_range("2024-10-27", periods=20, freq="15min", tz="Europe/Berlin")
    figure = rescp.plot(banded([0] * 20).assign(ds=ds))
    figure.canvas.draw()
    assert (np.diff(figure.axes[0].lines[0].get_xydata()[:, 0]) > 0).all()
    assert "03:30" in [label.get_text() for label in figure.axes[0].get_xticklabels()]
    pyplot.close(figure)


def test_the_plot_draws_one_lead_at_a_time():
    table = rescp.intervals(with_cutoffs(stream(60), [1, 2]), rescp.ACI())
    figure = rescp.plot(table, horizon=2)
    assert figure.axes[0].lines[1].get_ydata().tolist() == table.forecast[1::2].tolist()
    pyplot.close(figure)


@pytest.mark.parametrize(("side", "limits"), [("both", (0, 200)), ("lower", (0, None))])
def test_a_warm_up_at_the_models_limits_is_no_coverage(side, limits):
    table = with_cutoffs(stream(120, "ab"), [1, 2])
    limited, unlimited = (
        rescp.evaluate(rescp.intervals(table, rescp.SplitCP(side=side, bounds=one)), side=side)
        for one in (limits, (None, None))
    )
    assert limited.infinite[0] > 0.05
    pd.testing.assert_frame_equal(limited, unlimited)


@pytest.mark.parametrize("convert", [pd.DataFrame, pl.from_pandas, pa.table])
def test_scores_by_any_columns(convert):
    table = banded([1, 0, 0, 1, 0, 0], sky=["sun", None, "fog"] * 2, level=[2, 2, 2, 1, 2, 2])
    scores = pa.table(rescp.evaluate(convert(table), by=["sky", "level"])).to_pydict()
    assert scores["sky"] == ["fog", "sun", "sun", None]
    assert (scores["by_level"], scores["level"]) == ([2, 1, 2, 2], [0.9] * 4)
    assert (scores["n"], scores["coverage"]) == ([2, 1, 1, 2], [1, 0, 0, 1])


def test_scores_by_hour_and_weekday_follow_the_local_clock():
    ds = pd.date_range("2024-10-14", "2024-11-11", freq="h", tz="America/Chicago")
    table = banded((ds.hour == 23) & (ds.day_of_week == 6)).assign(ds=ds)
    for given, zone in [(ds, None), (ds.tz_convert("UTC"), ds.tz), (ds.tz_localize(None), ds.tz)]:
        scores = rescp.evaluate(table.assign(ds=given), by=["weekday", "hour"], timezone=zone)
        assert len(scores) == 7 * 24
        assert scores[scores.coverage < 1][["weekday", "hour"]].to_numpy().tolist() == [[6, 23]]
    assert rescp.evaluate(table.assign(hour="own"), by="hour").hour.tolist() == ["own"]


def test_several_id_columns_in_scores_and_plots():
    table = pd.concat([banded([0, 0], shop="a", item=1), banded([0, 1], shop="a", item=2)])
    scores = rescp.evaluate(table, by="series", id_col=["shop", "item"])
    assert scores[["shop", "item", "coverage"]].to_numpy().tolist() == [["a", 1, 1], ["a", 2, 0.5]]
    figure = rescp.plot(table, series=("a", "2"), id_col=["shop", "item"])
    assert figure.axes[0].get_title("left") == "a, 2: forecast"
    pyplot.close(figure)


def test_rows_at_their_cutoff_have_no_horizon():
    table = banded([0, 0, 0, 0], cutoff=[0, 0, 1, 5])
    assert rescp.evaluate(table, by="horizon")[["horizon", "n"]].to_numpy().tolist() == [[1, 2]]


@pytest.mark.parametrize(
    ("freq", "rows", "by", "window"),
    [
        ("15min", 96 * 90, None, 96 * 30),
        ("15min", 96 * 30, None, 96 * 15),
        ("15min", 96 * 90, "hour", 4 * 30),
        ("h", 24 * 90, None, 24 * 30),
        ("D", 1000, None, 100),
        ("MS", 24, None, 12),
        (None, 1000, None, 100),
    ],
)
def test_the_default_window_suits_the_step(freq, rows, by, window):
    table = banded([1] + [0] * (rows - 1))
    if freq:
        table["ds"] = pd.date_range("2024-01-01", periods=rows, freq=freq)
    scores = rescp.evaluate(table, by=by)
    assert (scores.window[0], scores.worst_coverage[0]) == (window, 1 - 1 / window)
    if by is None:
        figure = rescp.plot(table)
        assert f"last {window} intervals" in figure.axes[1].get_title("left")
        pyplot.close(figure)


def test_the_default_window_counts_every_lead():
    table = with_cutoffs(stream(400, freq="D"), [1, 2, 3]).assign(**{LO: 0, HI: 200})
    assert rescp.evaluate(table).window[0] == 300
    assert rescp.evaluate(table, by="horizon").window.tolist() == [100] * 3


@pytest.mark.parametrize("count", [1, 3, 6, 19])
def test_each_coverage_line_has_its_own_colour_and_label(count):
    levels = range(95, 0, -5)[:count][::-1]
    bounds = {f"f-{side}-{k}": sign for k in levels for side, sign in [("lo", -1), ("hi", 1)]}
    figure = rescp.plot(banded([0, 1] * 9).drop(columns=[LO, HI]).assign(**bounds))
    legend = figure.legends[0]
    assert [text.get_text() for text in legend.get_texts()] == [f"{k}%" for k in levels]
    assert len({matplotlib.colors.to_hex(line.get_color()) for line in legend.get_lines()}) == count
    pyplot.close(figure)
