"""Each option gives what the library gives for it."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from frames import HI, assert_same, bounds, stream, with_cutoffs
from test_cli_support import ACI, parsed
from test_cli_support import run as run

import rescp

ZONE = "Europe/Berlin"
IDS = ["--id-col", "area", "--id-col", "site"]


def local(table):
    return table.to_csv(index=False, date_format="%Y-%m-%d %H:%M")


def sites():
    table = stream(80, ["07", "7", "8"]).rename(columns={"unique_id": "site"})
    return table.assign(area=np.where(table.site == "8", "S", "N"))


def assert_agree(out, expected):
    assert np.isfinite(bounds(expected)[-1]).all()
    assert_same(parsed(out), expected)


def assert_same_report(out, expected):
    pd.testing.assert_frame_equal(parsed(out), parsed(expected.to_csv(index=False)), False)


@pytest.mark.parametrize("horizon", [10, None])
def test_with_a_history_the_input_needs_no_actuals(run, horizon):
    table = stream(300, [7], tz=ZONE)
    past, new = table[:290], table[290:].drop(columns="y")
    past = past if horizon else with_cutoffs(past, range(1, 11))
    past.to_parquet("past.parquet")  # where the series is a number, and in CSV text
    assert "no column 'y'" in run(local(new), status=1)
    options = ["--timezone", ZONE, "--method", "aci", *(["--horizon=10"] if horizon else [])]
    out = run(local(new), "--history", "past.parquet", *options)
    assert_agree(out, rescp.intervals(new, rescp.ACI(), history=past, horizon=horizon))


def test_issued_at_follows_the_local_clock(run):
    table = stream(900, start="2024-10-01", tz=ZONE)
    out = run(local(table), "--issued-at", "18:00", "--timezone", ZONE, "--method", "aci")
    assert_agree(out, rescp.intervals(table, rescp.ACI(), issued_at="18:00"))


def test_tick(run):
    table = stream(80).round({"y": 0})
    out = run(local(table), *ACI, "--tick", "1")
    assert_agree(out, rescp.intervals(table, rescp.ACI(), horizon=1, tick=1))
    assert parsed(out)[HI].iloc[-1] % 1 == 0


def test_features_of_text_and_numbers(run):
    table = stream(400)
    table["day"] = np.where(table.index % 7, "None", "feast")
    table["heat"] = (table.index % 5 / 2).where(table.index != 3)
    table["y"] += 8 * (table.day == "feast")
    out = run(local(table), "--horizon=1", "--feature=day", "--feature=heat")
    assert_agree(out, rescp.intervals(table, horizon=1, features=["day", "heat"]))
    assert out != run(local(table), "--horizon=1", "--feature=heat")


def test_several_columns_name_a_series(run):
    out = run(local(sites()).replace("\n7,", "\n7.0,", 5), *ACI, *IDS)
    assert_agree(out, rescp.intervals(sites(), rescp.ACI(), horizon=1, id_col=["area", "site"]))
    run(out, *IDS, "--series", "N", "--series", "07", "-o", "out.png", command="plot")
    assert Path("out.png").exists()


@pytest.mark.parametrize("by", [["hour"], ["weekday"], ["shift"], ["crew"], ["series", "hour"]])
def test_evaluate_by(run, by):
    table = rescp.intervals(stream(400, "ab", tz=ZONE), rescp.ACI(), horizon=1)
    table = table.assign(shift=np.where(table.index % 3, "day", "night"), crew=table.index % 2)
    out = run(table.to_csv(index=False), "--timezone", ZONE, "--by", *by, command="evaluate")
    assert_same_report(out, rescp.evaluate(table, by=by))


@pytest.mark.parametrize(
    ("options", "keywords"),
    [
        ([], {}),
        (["--series", "N", "--series", "7.0"], {"series": ("N", "7")}),
        (["--at", "2024-03-23 07:00"], {"at": "2024-03-23 07:00"}),
    ],
)
def test_status(run, options, keywords):
    run(local(sites()), *ACI, *IDS, "--state", "job")
    rescp.intervals(sites(), rescp.ACI(), horizon=1, id_col=["area", "site"], state="own")
    out = run(Path("job").read_bytes(), *options, command="status")
    assert_same_report(out, rescp.status("own", **keywords))


def test_status_of_one_series_and_its_refusals(run):
    run(local(stream(40, [7, 8])), *ACI, "--state", "job")
    status = {"command": "status", "name": "job"}
    state = Path("job").read_bytes()
    assert_same_report(run(state, "--series", "7.0", **status), rescp.status("job", series=7))
    assert "--series may be '7', '8'" in run(state, "--series", "9", **status, status=1)
    assert "--at takes a time" in run(state, "--at", "noon", **status, status=1)
    assert "is the state file" in run(state, "-o", "job", **status, status=1)


DAYS = pd.date_range("2024-01-01", periods=60)
MONTHS = pd.period_range("2020-01", periods=60, freq="M")


@pytest.mark.parametrize(
    ("cells", "save"),
    [
        (DAYS.as_unit("s").asi8, "to_csv"),
        (DAYS.as_unit("ms").asi8, "to_parquet"),
        (DAYS.strftime("%Y%m%d").astype(int), "to_csv"),
        (MONTHS, "to_parquet"),
    ],
    ids=["seconds", "milliseconds", "yyyymmdd", "periods"],
)
@pytest.mark.parametrize("options", [[], ["--time-format", "steps"]], ids=str)
def test_a_job_of_steps_goes_on_in_steps(run, cells, save, options):
    table = stream(60).assign(ds=cells)
    steps = table.assign(ds=getattr(cells, "asi8", None)) if cells is MONTHS else table
    for state in ("job", "own"):
        rescp.intervals(steps[:40], rescp.ACI(), horizon=1, state=state)
    out = run(getattr(table[40:], save)(index=False), *ACI, "--state", "job", *options)
    assert parsed(out).ds.tolist() == steps.ds[40:].tolist()
    assert_agree(out, rescp.intervals(steps[40:], rescp.ACI(), horizon=1, state="own"))


def test_times_in_a_job_of_steps_are_refused_with_the_remedy(run):
    text, options = local(stream(60).assign(ds=DAYS.as_unit("s").asi8)), [*ACI, "--state", "job"]
    run(text, *options, "--time-format", "steps")
    assert "set --time-format to steps" in run(text, *options, "--time-format=epoch-s", status=1)
