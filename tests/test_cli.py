import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from frames import HI, LO, assert_same, bounds, stream, with_cutoffs
from test_cli_support import ACI, parsed
from test_cli_support import run as run

import rescp
from rescp.cli import main

TABLE = stream(40, ["007", "NA"], start="2024-03-12 12:00")
TABLE[["y", "forecast"]] += 1000
TABLE = TABLE.round({"y": 2, "forecast": 2})
TABLE.loc[20, "y"] = np.nan
CLEAN = TABLE.to_csv(index=False, lineterminator="\n")
ENVIRONMENT = {**os.environ, "PYTHONPATH": str(Path(rescp.__file__).parent.parent)}


def dated(spelling, table=TABLE):
    return table.to_csv(index=False, date_format=spelling)


def test_csv_gives_what_python_gives(run):
    result = parsed(run(CLEAN, *ACI))
    assert_same(result, rescp.intervals(TABLE, rescp.ACI(), horizon=1))
    assert list(result.columns) == [*TABLE.columns, LO, HI]
    assert list(result.unique_id.unique()) == ["007", "NA"]


BODY = CLEAN.split("\n", 1)[1]
GERMAN = TABLE.to_csv(index=False, sep=";", decimal=",", date_format="%d.%m.%Y %H:%M")
SAVED = {
    "semicolons": [CLEAN.replace(",", ";")],
    "tabs": [CLEAN.replace(",", "\t")],
    "mark and CRLF": ["\ufeff" + CLEAN.replace("\n", "\r\n")],
    "mixed line ends": [CLEAN.replace("\n", "\r", 9)],
    "padded header": [" Unique ID , DS,Y ,forecast \n" + BODY],
    "padded cells": [CLEAN.replace(",", ", ")],
    "padded quotes": [TABLE.to_csv(index=False, quoting=1).replace(",", ", ")],
    "title": ["Load; March, 2024\n\n" + CLEAN],
    "title from a spreadsheet": ["Load,,,\n,,,\n" + CLEAN + ",,,\n"],
    "empty rows": [CLEAN.replace("\n", "\n \n\n", 5)],
    "empty last column": [CLEAN.replace("\n", ",\n")],
    "index": [TABLE.to_csv()],
    "N/A": [TABLE.to_csv(index=False, na_rep="N/A")],
    "dash": [TABLE.to_csv(index=False, na_rep="-")],
    "own word": [TABLE.to_csv(index=False, na_rep="MISSING"), "--missing", "missing"],
    "own number": [TABLE.to_csv(index=False, na_rep="-999.00"), "--missing", "-999"],
    "own separator": [CLEAN.replace(",", "^"), "--separator", "^"],
    "tab as a word": [CLEAN.replace(",", "\t"), "--separator", "tab"],
    "separators after the rows only": [CLEAN.replace("\n", ",\n").replace(",\n", "\n", 1)],
    "notes": [CLEAN + "\nNo warranty is given.\n2024 (c) the operator\n"],
    "totals": [CLEAN + "Total,,5,5\n,,,\nFrom a, b, c, d, e\n\n", "--skip-footer", "2"],
    "NUL padding": [CLEAN.replace("NA,", "NA\0\0,", 3)],
    "decimal comma": [GERMAN, "--decimal", ","],
    "thousands": [TABLE.to_csv(index=False, float_format="{:,}".format), "--decimal", "."],
    "UTF-16": [CLEAN.encode("utf-16"), "--encoding", "utf-16"],
    "span": [dated("%d.%m.%Y %H:%M - %d.%m.%Y %H:59")],
    "own format": [dated("%Hh %j/%Y"), "--time-format", "%Hh %j/%Y"],
    **{
        spelling: [dated(spelling)]
        for spelling in (
            "%Y-%m-%dT%H:%M",
            "%Y/%m/%d %H:%M:%S",
            "%d/%m/%Y %H:%M",
            "%m/%d/%y %I:%M %p",
            "%d %B %Y %H:%M",
            "%b %d, %Y %I:%M:%S %p",
            "%d-%b-%y %H:%M",
        )
    },
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_people_save_it_equals_the_clean_one(run, form):
    assert run(*SAVED[form], *ACI) == run(CLEAN, *ACI)


AUTUMN = stream(60, start="2024-10-26", tz="Europe/Berlin")
ONE_DAY = stream(20, start="2024-02-01")


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (GERMAN, [], "decimal comma? Set --decimal"),
        (GERMAN, ["--decimal", "."], "not a number with the decimal mark '.'"),
        ("ds;y;f\n1;1.234;998\n2;1.200;1.100\n", [], "decimals or thousands? Set --decimal"),
        (dated("%d/%m/%Y %H:%M", ONE_DAY), [], "'01/02/2024 00:00' in data row 1: is the day"),
        (dated("%Y-%m-%d %H:%M", AUTUMN), [], "--timezone if daylight saving repeats"),
        ("ds,y,f\n2024-03-31 02:30,1,1\n", ["--timezone", "CET"], "an hour that CET skips"),
        (CLEAN, ["--timezone", "Mars"], "no time zone 'Mars'"),
        (CLEAN + "007,Total,5,5\n", [], "'Total' in data row 81"),
        (CLEAN + "007,2024-02-30 00:00,5,5\n", [], "'2024-02-30 00:00' in data row 81"),
        (CLEAN + "007,2024-04-01,5,#DIV/0!\n", [], "'#DIV/0!' in data row 81, which is not a"),
        (CLEAN + "007,2024-04-01,1,005,1,003\n", [], "Line: 82"),
        (CLEAN.replace("007", "Köln").encode("cp1252"), [], "set --encoding"),
        (CLEAN.replace("forecast", "Y"), ["--target-col", "Y "], None),
        (CLEAN.replace("forecast", "y"), [], "two columns are called 'y'"),
        (CLEAN.replace("ds", "when"), [], "set --time-col to one of 'unique_id', 'when'"),
        (CLEAN, ["--forecast-col", "f"], "no column 'f'; set --forecast-col"),
        (CLEAN, ["--method", "best"], "no method 'best'"),
        (CLEAN, ["--level", "90"], "such as 0.9"),
        (CLEAN, ["-o", "nowhere/out.csv"], "a folder that exists"),
        (CLEAN, ["-o", "job", "--state", "job"], "is the state file"),
        ("ds,y,f\n45363.25,1,1\n", [], "a spreadsheet's day number"),
        (CLEAN + "Total,,5,5\n", [], "'ds' is empty in row 81"),
        (CLEAN + "NA", [], "'ds' is empty in row 81"),
        (TABLE.to_csv(index=False, na_rep="ND"), [], "name it with --missing"),
        (TABLE.rename(columns={"ds": "when"}).to_csv(), [], "set --time-col"),
        ("ds,y,f\n1,1,(5)\n2,1,(6)\n", [], "'(5)' in data row 1, which is not a number"),
        (CLEAN, ["--sheet", "Load"], "not a workbook"),
        ("", ["-o", "out.xlsx"], "end --output in .csv"),
        ("", ["-o", "out.parquet.gz"], "end --output in .csv"),
        ("", [], "is empty"),
        ("ds,y,f\n", [], "has no data rows"),
        (b"PAR1 and no more", [], "Parquet"),
    ],
    ids=lambda value: value[:40] if isinstance(value, str) and "\n" not in value else "",
)
def test_what_is_ambiguous_or_wrong_is_named_in_one_line(run, content, options, message):
    if message is None:  # a name that matches exactly wins over one in another case
        assert '"y-lo-90"' in run(content, *ACI, *options)
    else:
        assert message in run(content, *ACI, *options, status=1)


def test_the_date_order_settles_it(run):
    for order, day in (("dmy", "2024-02-01"), ("mdy", "2024-01-02")):
        out = run(dated("%d/%m/%Y %H:%M", ONE_DAY), *ACI, "--date-order", order)
        assert parsed(out).ds[0] == f"{day} 00:00:00"


@pytest.mark.parametrize("spelling", ["%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M:%S%z", "%d.%m.%Y %H:%M%z"])
@pytest.mark.parametrize("cutoffs", [False, True])
def test_a_repeated_hour_is_summer_time_first(run, spelling, cutoffs):
    table = stream(200, "ab", start="2024-10-26", freq="15min", tz="Europe/Berlin")
    table = with_cutoffs(table, range(1, 25), 24) if cutoffs else table
    # Some operators put the two readings of each time side by side.
    table = table.iloc[np.argsort(table.ds.dt.tz_localize(None).to_numpy(), kind="stable")]
    options = ["--method", "aci"] if cutoffs else ACI
    result = parsed(run(dated(spelling, table), *options, "--timezone", "Europe/Berlin"))
    assert pd.to_datetime(result.ds, utc=True).tolist() == table.ds.tolist()
    assert_same(result, rescp.intervals(table, rescp.ACI(), horizon=None if cutoffs else 1))


def test_empty_rows_for_the_hour_that_spring_skips_are_dropped(run):
    content = "ds,y,f\n2024-03-31 01:00,1,1\n2024-03-31 02:00,-,-\n2024-03-31 03:00,1,1\n"
    out = run(content, *ACI, "--timezone", "Europe/Berlin")
    assert parsed(out).ds.tolist() == ["2024-03-31 01:00:00+0100", "2024-03-31 03:00:00+0200"]


def test_series_names_that_look_alike(run, capfd):
    content = CLEAN.replace("007", "K\u00f6ln")
    assert run(content.replace("\u00f6", "o\u0308", 3), *ACI) == run(content, *ACI)
    Path("in.csv").write_text(CLEAN.replace("NA", "na", 1))
    assert main(["intervals", "in.csv", *ACI]) == 0
    assert "warning: 'na' and 'NA' are treated as different series" in capfd.readouterr().err


def test_text_stays_text(run):
    names = ["=1+1", "@SUM(A1)", "-2+3", "+A1", "-5.5e-3", 'it\'s "x"; --']
    table = stream(2, names).rename(columns={"forecast": '=f"); --'})
    result = parsed(run(table.to_csv(index=False), *ACI))
    assert list(result.unique_id.unique()) == ["'" + name for name in names[:4]] + names[4:]
    assert result.columns[-1] == "'=f\"); ---hi-90"


def test_parquet_evaluate_and_plot(run):
    table = with_cutoffs(stream(300, [1, 2], tz="Asia/Kolkata"), [1, 2])
    options = ["--method", "bc-aci", "--level", "0.8", "0.9", "--min", "95"]
    run(table.to_parquet(), *options, "-o", "out.parquet")
    expected = rescp.intervals(table, rescp.BCACI(level=[0.8, 0.9], bounds=(95, None)))
    microseconds = dict.fromkeys(["ds", "cutoff"], "datetime64[us, Asia/Kolkata]")
    pd.testing.assert_frame_equal(pd.read_parquet("out.parquet"), expected.astype(microseconds))
    as_csv = run(table.to_parquet(), *options)
    scores = parsed(run(as_csv, "--by", "horizon", command="evaluate"))
    pd.testing.assert_frame_equal(scores, rescp.evaluate(expected, by="horizon"), check_dtype=False)
    run(as_csv, "--series", "2", "-o", "out.png", command="plot")
    assert Path("out.png").read_bytes().startswith(b"\x89PNG")


def test_a_day_without_actuals_or_without_forecasts_continues_the_state(run):
    table = stream(60)
    options = [*ACI, "--state", "job"]
    run(table[:40].to_csv(index=False), *options)
    issued = parsed(run(table[40:41].assign(y=np.nan).to_csv(index=False), *options))
    run(table[40:41].assign(forecast=np.nan).to_csv(index=False), *options)
    rest = parsed(run(table[41:].to_csv(index=False), *options))
    assert_same(pd.concat([issued, rest]), rescp.intervals(table, rescp.ACI(), horizon=1)[40:])


@pytest.mark.parametrize("writes_before_the_crash", [0, 1])
def test_a_crash_loses_nothing(run, monkeypatch, writes_before_the_crash):
    options = [*ACI, "--state", "job", "-o", "out.csv"]
    run(TABLE[:25].to_csv(index=False), *options)
    earlier, write, writes = Path("out.csv").read_bytes(), rescp._core.write_atomically, []

    def crash(path, *pieces):
        if len(writes) == writes_before_the_crash:
            raise OSError("No space left on device")
        writes.append(write(path, *pieces))

    with monkeypatch.context() as patch:
        patch.setattr(rescp._core, "write_atomically", crash)
        assert "No space" in run(TABLE[25:].to_csv(index=False), *options, status=1)
    assert Path("out.csv").read_bytes() == earlier
    run(TABLE[25:].to_csv(index=False), *options)
    expected = bounds(rescp.intervals(TABLE, rescp.ACI(), horizon=1))[25:]
    np.testing.assert_array_equal(bounds(parsed(Path("out.csv").read_text())), expected)


def test_standard_input_and_output(run):
    command = [sys.executable, "-m", "rescp", "intervals", "-", *ACI]
    out = subprocess.check_output(command, input=CLEAN, text=True, env=ENVIRONMENT)
    assert out == run(CLEAN, *ACI)


def test_a_missing_package_names_its_extra(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "duckdb", None)
    assert 'pip install "rescp[cli]"' in run(CLEAN, *ACI, status=1)


def test_a_wrong_flag_is_one_line_too(capfd):
    with pytest.raises(SystemExit, match="2"):
        main(["intervals", "in.csv", "--horizon", "soon"])
    assert capfd.readouterr().err.count("\n") == 1
