"""What the commands hand to the library."""

import pandas as pd
import pyarrow as pa
import pytest
from frames import stream
from test_cli_support import run as run

import rescp
import rescp.tables

CLEAN = stream(5).to_csv(index=False)


@pytest.fixture
def calls(monkeypatch):
    """Stands in for the library, and records what it is given."""
    calls = []

    def record(table, *model, **options):
        calls.append({"table": table, **options})
        return table

    monkeypatch.setattr(rescp.tables, "intervals", record)
    monkeypatch.setattr(rescp.tables, "evaluate", record)
    return calls


def test_only_the_options_that_are_given_reach_the_library(run, calls):
    run(CLEAN)
    assert calls[0].keys() == {"table", "progress"}
    content = "area,site,ds,y,f,day,heat\nN,07,1,1,1,None,2.5\nN,7.0,1,1,1,feast,-\n"
    ids, features = ["--id-col", "area", "--id-col", "site"], ["--feature=day", "--feature=heat"]
    run(content, *ids, *features, "--tick", "0.5", "--issued-at", "18:00")
    table = calls[1].pop("table").to_pydict()
    assert (table["site"], table["day"]) == (["07", "7"], ["None", "feast"])
    assert table["heat"] == [2.5, None]
    assert calls[1] == {
        "id_col": ["area", "site"],
        "features": ["day", "heat"],
        "tick": 0.5,
        "issued_at": "18:00",
        "progress": None,
    }
    run("ds,y,f-lo-90,f-hi-90,day\n1,1,0,2,a\n", "--by", "day", "hour", command="evaluate")
    assert calls[2].keys() == {"table", "by"}
    assert calls[2]["by"] == ["day", "hour"]


def test_with_a_history_the_input_needs_no_actuals(run, calls):
    table = stream(30, [7])
    table[:20].assign(issued=table.ds - pd.Timedelta("1h")).to_parquet("past.parquet")
    content = table[20:].drop(columns="y").to_csv(index=False)
    assert "no column 'y'" in run(content, status=1)
    run(content, "--history", "past.parquet", "--timezone", "CET", "--cutoff-col", "issued")
    new, past = calls[0]["table"], calls[0]["history"]
    assert (len(new), len(past)) == (10, 20)
    assert new["unique_id"][0] == past["unique_id"][0]
    assert new["ds"].type == past["ds"].type


def test_status_prints_what_the_library_says(run, monkeypatch):
    def status(state, **options):
        return pa.Table.from_pylist([{"state": state, **options}])

    monkeypatch.setattr(rescp, "status", status, raising=False)
    out = run("", "--series", "7.0", "--at", "2024-03-01 12:00", command="status", name="job")
    assert out.splitlines()[1] == '"job","7","2024-03-01 12:00","pyarrow"'
    assert "is the state file" in run("", "-o", "job", command="status", name="job", status=1)
