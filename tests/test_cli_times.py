"""Times as operators and other libraries write them."""

import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from frames import stream, with_cutoffs
from test_cli_support import ACI, parsed
from test_cli_support import run as run

import rescp

HOUR = pd.Timedelta("1h")


def content(**columns):
    return pd.DataFrame({**columns, "y": 1, "f": 2}).to_csv(index=False)


def parts(*names):
    return [f"--time-col={name}" for name in names]


def assert_times(out, expected, column="ds"):
    found = pd.to_datetime(parsed(out)[column], utc=True, format="ISO8601")
    assert found.tolist() == pd.to_datetime(list(expected), utc=True).tolist()


def around(day, zone, freq="h"):
    """The starts of the periods of a day, and of the days before and after."""
    first, last = (pd.Timestamp(day) + pd.Timedelta(days=days) for days in (-1, 2))
    return pd.date_range(first, last, freq=freq, tz=zone, inclusive="left")


@pytest.mark.parametrize(
    ("cells", "expected", "options"),
    [
        (["2010Q4", "2011Q1"], ["2010-10", "2011-01"], []),
        (["Q2 2010", "2010-Q3"], ["2010-04", "2010-07"], []),
        (["2010M12", "2011M1"], ["2010-12", "2011-01"], []),
        (["2010 Dec", "01/2011"], ["2010-12", "2011-01"], []),
        ([201012, 201101], ["2010-12", "2011-01"], []),
        (["2020-W53", "2021-W01"], ["2020-12-28", "2021-01-04"], []),
        (["2020-12-28/2021-01-03"], ["2020-12-28"], []),
        ([20240229, 20240301], ["2024-02-29", "2024-03-01"], []),
        ([2024022923, 2024022924], ["2024-02-29 23:00", "2024-03-01 00:00"], []),
        ([202402292330, 202403010000], ["2024-02-29 23:30", "2024-03-01 00:00"], []),
        (["20240229T233000Z"], ["2024-02-29 23:30"], []),
        (["20240229 23:30"], ["2024-02-29 23:30"], []),
        *(([1709164800 * 1000**n], ["2024-02-29"], []) for n in range(4)),
        ([1709164800.0], ["2024-02-29"], []),
        ([0, 86400], ["1970-01-01", "1970-01-02"], ["--time-format", "epoch-s"]),
        ([45351.0416667], ["2024-02-29 01:00"], ["--time-format", "spreadsheet"]),
        (["24-02-29"], ["2024-02-29"], ["--date-order", "ymd"]),
        (["24-02-29"], ["2029-02-24"], ["--date-order", "dmy"]),
        (["13/03/24", "14/03/24"], ["2024-03-13", "2024-03-14"], []),
        (["13.03.24"], ["2024-03-13"], []),
        (["2024-07-01 12:00 GMT"], ["2024-07-01 12:00"], ["--timezone", "Europe/London"]),
        (["2024-07-01 12:00 UTC"], ["2024-07-01 12:00"], []),
        (["2024-07-01 12:00 (UTC+2)"], ["2024-07-01 10:00"], []),
        (["2024-07-01 12:00:00 +02:00"], ["2024-07-01 10:00"], []),
        (["2024-07-01 12:00 BST"], ["2024-07-01 11:00"], ["--timezone", "Europe/London"]),
        (
            ["183/2024 12:00 BST"],
            ["2024-07-01 11:00"],
            ["--time-format", "%j/%Y %H:%M %Z", "--timezone", "Europe/London"],
        ),
        (["2024-07-01 12:00"], ["2024-07-01 12:00"], ["--time-format", "%j/%Y"]),
    ],
    ids=str,
)
def test_spellings(run, cells, expected, options):
    assert_times(run(content(ds=cells), *ACI, *options), expected)


@pytest.mark.parametrize(
    ("cells", "options"),
    [([-1, 0], []), ([2023, 2024], []), ([202411, 202412], []), ([10**9], ["--time-format=steps"])],
)
def test_steps_stay_steps(run, cells, options):
    assert parsed(run(content(ds=cells), *ACI, *options)).ds.tolist() == cells


def test_steps_that_may_be_spreadsheet_days_get_a_warning(run):
    run(content(ds=[45351, 45352]), *ACI)
    assert "set --time-format to spreadsheet or steps" in run.warnings


@pytest.mark.parametrize(
    ("cells", "options", "message"),
    [
        (["24-02-29"], [], "is the day or the year first? Set --date-order to dmy or ymd"),
        (["24/02/13", "24/02/14"], [], "is the day or the year first?"),
        (["2024-07-01 12:00 BST"], [], "set --timezone"),
        (["2024-07-01 12:00 BST"], ["--time-format=%Y-%m-%d %H:%M %Z"], "set --timezone"),
        (["2024-07-01 12:00 EST"], ["--timezone=America/New_York"], "has another name"),
        (["2024-07-01 02:00 DST"], ["--timezone=America/Chicago"], "does not repeat"),
        ([20240228, 20240229, 20240230], [], "'20240230' in data row 3"),
        ([0, 1709164800, 1709168400], [], "steps or Unix times?"),
        ([1, 2, "Total"], [], "'Total' in data row 3"),
        ([1709164800000], ["--time-format=epoch-s"], "'1709164800000' in data row 1"),
        (["24/02/29", "24/02/28"], [], "is the day or the year first?"),
        ([1, 2], ["--timezone=CET"], "numbered steps"),
        (["-", "-"], [], "is empty in row 1"),
    ],
    ids=str,
)
def test_doubtful_times_are_refused(run, cells, options, message):
    assert message in run(content(ds=cells), *ACI, *options, status=1)


@pytest.mark.parametrize("freq", ["M", "Q", "Q-MAR", "Y", "Y-JUN", "W", "W-WED", "D", "h", "15min"])
def test_periods_in_parquet_count_as_their_start(run, freq):
    periods = pd.period_range("2020-01-01", periods=3, freq=freq)
    table = pd.DataFrame({"ds": periods, "y": 1, "f": 2})
    assert_times(run(table.to_parquet(), *ACI), periods.start_time)


def test_periods_are_read_without_pandas():
    periods = pd.period_range("2020-01", periods=3, freq="M")
    data = pd.DataFrame({"y": 1, "f": 2}, index=periods).to_parquet()
    environment = {**os.environ, "PYTHONPATH": str(Path(rescp.__file__).parent.parent)}
    command = [sys.executable, "-m", "rescp", "intervals", "-", *ACI]
    out = subprocess.check_output(command, input=data, env=environment)
    assert_times(out.decode(), periods.start_time)


@pytest.mark.parametrize("order", [["ds"], ["unique_id", "ds"]])
def test_newest_first_has_winter_time_first(run, order):
    table = stream(200, "ab", start="2024-10-26", freq="15min", tz="Europe/Berlin")
    table = table.sort_values(order, ascending=False)
    text = table.to_csv(index=False, date_format="%Y-%m-%d %H:%M")
    assert_times(run(text, *ACI, "--timezone", "Europe/Berlin"), table.ds)


@pytest.mark.parametrize("freq", ["h", "15min"])
@pytest.mark.parametrize("leads", [1, 2, 6])
def test_cutoffs_in_both_runs_of_the_repeated_hour(run, freq, leads):
    table = stream(40, start="2024-10-26 22:00", freq=freq, tz="Europe/Berlin")
    table = with_cutoffs(table, range(1, leads + 1))
    text = table.to_csv(index=False, date_format="%Y-%m-%d %H:%M")
    out = run(text, "--method", "aci", "--timezone", "Europe/Berlin")
    assert_times(out, table.ds)
    assert_times(out, table.cutoff, "cutoff")


@pytest.mark.parametrize("clock", ["02:00", "02:30"])
def test_a_cutoff_that_spring_skips_keeps_its_rows(run, clock):
    text = content(ds=["2024-04-01 00:00", "2024-04-01 01:00"], cutoff=f"2024-03-31 {clock}")
    out = run(text, "--method", "aci", "--timezone", "Europe/Berlin")
    assert_times(out, ["2024-03-31 01:00"] * 2, "cutoff")


@pytest.mark.parametrize("zone", ["Europe/Oslo", "Europe/London"])
def test_abbreviations_settle_the_repeated_hour_in_any_order(run, zone):
    times = around("2024-10-27", zone).to_series().sample(frac=1, random_state=0)
    marks = times.dt.strftime(" (%Z)").where(times.dt.hour.isin([1, 2]), "")
    cells = times.dt.strftime("%d/%m/%Y %H:%M") + marks + " - later"
    assert_times(run(content(ds=cells), *ACI, "--timezone", zone), times)


@pytest.mark.parametrize("mark", ["CEST", "CET"])
@pytest.mark.parametrize("seed", range(3))
def test_one_mark_settles_both_of_a_repeated_time(run, mark, seed):
    times = around("2024-10-27", "Europe/Oslo", "30min").to_series()
    times = times.sample(frac=1, random_state=seed)
    marks = times.dt.strftime(" %Z").where(times.dt.strftime("%Z") == mark, "")
    cells = times.dt.strftime("%Y-%m-%d %H:%M") + marks
    assert_times(run(content(ds=cells), *ACI, "--timezone", "Europe/Oslo"), times)


@pytest.mark.parametrize("marked", [["ds"], ["cutoff"], ["ds", "cutoff"]], ids=str)
@pytest.mark.parametrize("step", [1, -1])
def test_marks_on_times_or_cutoffs(run, marked, step):
    table = with_cutoffs(stream(40, start="2024-10-26 12:00", tz="Europe/Oslo"), [1, 2, 3])[::step]
    cells = {
        name: table[name].dt.strftime("%Y-%m-%d %H:%M" + " %Z" * (name in marked))
        for name in ("ds", "cutoff")
    }
    out = run(content(**cells), "--method", "aci", "--timezone", "Europe/Oslo")
    assert_times(out, table.ds)
    assert_times(out, table.cutoff, "cutoff")


def test_a_column_headed_utc_is_not_local(run):
    text = content(HourUTC=["2024-07-01 12:00"])
    out = run(text, *ACI, *parts("HourUTC"), "--timezone", "Europe/Oslo")
    assert parsed(out).HourUTC[0] == "2024-07-01 14:00:00+0200"


@pytest.mark.parametrize("day", ["2024-03-10", "2024-11-03"])
@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("form", ["cell", "unmarked", "clock", "flag", "number", "X", "changed"])
def test_hours_named_by_their_end(run, day, step, form):
    starts = around(day, "America/Chicago")
    repeated = pd.Series(starts.tz_localize(None).duplicated())
    dates, hours = pd.Series(starts.strftime("%Y-%m-%d")), pd.Series(starts.hour + 1)
    clocks = hours.map("{:02}:00".format)
    columns = {
        "cell": {"ds": dates + " " + clocks + repeated.map({True: " DST", False: ""})},
        "unmarked": {"ds": dates + " " + clocks},
        "clock": {"day": dates, "at": clocks},
        "flag": {"day": dates, "hour": hours, "again": repeated.map({True: "Y", False: "N"})},
        "number": {"day": dates, "Hour Ending": hours},
        "X": {"day": dates, "HE": hours.astype(str) + repeated.map({True: "X", False: ""})},
        "changed": {"Hour Ending": pd.Series((starts + HOUR).tz_localize(None))},
    }[form]
    text = content(**{name: column[::step] for name, column in columns.items()})
    out = run(text, *ACI, *parts(*columns), "--timezone", "America/Chicago")
    assert_times(out, (starts + HOUR)[::step], "Hour Ending" if form == "changed" else "ds")


@pytest.mark.parametrize("day", ["2024-03-10", "2024-11-03"])
def test_intervals_within_hours_ending(run, day):
    starts = around(day, "America/Chicago", "15min")
    columns = {
        "day": starts.strftime("%Y-%m-%d"),
        "hour": starts.hour + 1,
        "interval": starts.minute // 15 + 1,
        "again": starts.tz_localize(None).duplicated(),
    }
    out = run(content(**columns), *ACI, *parts(*columns), "--timezone", "America/Chicago")
    assert_times(out, starts + HOUR / 4)


def test_an_empty_row_for_the_hour_ending_that_never_was(run):
    text = "day,HE,y,f\n" + "".join(
        f"2024-03-10,{n},{'' if n == 3 else 1},2\n" for n in range(1, 5)
    )
    out = run(text, *ACI, *parts("day", "HE"), "--timezone", "America/Chicago")
    assert_times(out, pd.date_range("2024-03-10 07:00", periods=3, freq="h"))


def numbered(times, first=1):
    days = pd.Series(times.strftime("%d-%b-%Y").str.upper())
    return content(day=days, number=days.groupby(days).cumcount() + first)


@pytest.mark.parametrize("day", ["2024-03-31", "2024-06-15", "2024-10-27"])
@pytest.mark.parametrize(("freq", "first"), [("30min", 1), ("15min", 1), ("h", 1), ("h", 0)])
def test_periods_count_from_local_midnight(run, day, freq, first):
    times = around(day, "Europe/London", freq)[:-3]
    text, options = numbered(times, first), [*ACI, *parts("day", "number")]
    out = run(text, *options, "--timezone", "Europe/London")
    assert_times(out, times)
    assert run(out, *options, "--timezone", "Europe/London") == out
    if day == "2024-06-15":
        assert_times(run(text, *options), times.tz_localize(None))
    else:
        assert "set --timezone" in run(text, *options, status=1)


def test_part_of_a_day_does_not_show_how_long_a_period_is(run):
    times = pd.date_range("2024-06-15", periods=24, freq="30min")
    text, options = numbered(times), [*ACI, *parts("day", "number")]
    assert "set --period-minutes" in run(text, *options, status=1)
    assert_times(run(text, *options, "--period-minutes", "30"), times)


@pytest.mark.parametrize(
    ("columns", "options"),
    [
        ({"Date": "15.06.2024", "Zeit": ["13:00", "13:15"]}, []),
        ({"Date": "2024-06-15T00:00:00", "Zeit": ["13:00-13:15", "13:15-13:30"]}, []),
        ({"Date": 20240615, "Zeit": ["1:00 PM", "1:15 PM"]}, []),
        ({"Date": 20240615, "Zeit": [1300, 1315]}, ["--time-format", "%Y%m%d %H%M"]),
        (
            {"Y4": 2024, "M": 6, "D": 15, "Period": [53, 54]},
            ["--time-format", "%Y %m %d", "--period-minutes", "15"],
        ),
    ],
)
@pytest.mark.parametrize("save", ["to_csv", "to_parquet"])
def test_a_time_in_several_columns(run, columns, options, save):
    data = getattr(pd.DataFrame({**columns, "y": 1, "f": 2}), save)()
    out = run(data, *ACI, *parts(*columns), *options)
    assert_times(out, ["2024-06-15 13:00", "2024-06-15 13:15"])
