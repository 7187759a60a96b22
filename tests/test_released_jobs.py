"""Job files from every release must open whole, and go on at least as well as they did then.

Run this file to add the fixtures of a new format version. It never rewrites one.
"""

import json
import shutil
import struct
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from frames import bounds
from numpy.testing import assert_array_equal
from test_released_checkpoints import FIXTURES, WORSE_BY_AT_MOST, erratic

import rescp

ZONE = "Europe/Berlin"
SAVED_AT = pd.Timestamp("2024-03-27 18:00", tz=ZONE)  # the clocks change four days later


def day_ahead():
    """Each day's hours, forecast at 18:00 on the day before. The errors follow the local clock."""
    ds = pd.date_range("2024-02-01", "2024-04-10", freq="h", tz=ZONE, inclusive="left")
    cutoff = (ds.tz_localize(None).normalize() - pd.Timedelta(hours=6)).tz_localize(ZONE)
    y = 100 + erratic(np.arange(len(ds)))[0] + 4 * np.cos(ds.hour.to_numpy() ** 2)
    return pd.DataFrame({"unique_id": "a", "cutoff": cutoff, "ds": ds, "y": y, "forecast": 100.0})


def young_fleet():
    """Three such series, which began at different times and still share."""
    table = day_ahead()
    parts = [
        table[24 * days :].assign(unique_id=str(days), y=table.y + days % 3)
        for days in (30, 40, 50)
    ]
    return pd.concat(parts, ignore_index=True)


# By name: the table, and the job's own options.
JOBS = {"day_ahead": (day_ahead, {}), "joint_fleet": (young_fleet, {"joint": True})}


def run_job(name, table, state):
    model = rescp.AutoResCP(window=256)
    return rescp.intervals(table, model, max_delay=30, state=state, **JOBS[name][1])


def go_on(saved):
    """The bounds that were already issued, and the score of those that follow."""
    name = saved.stem.rpartition("-")[0]
    table = JOBS[name][0]()
    with tempfile.TemporaryDirectory() as folder:
        state = shutil.copy(saved, Path(folder, "job"))
        result = run_job(name, table[table.ds > SAVED_AT], state)
    later = result[result.cutoff > SAVED_AT]
    return {
        "issued": bounds(result[result.cutoff <= SAVED_AT]).tolist(),
        "winkler": rescp.winkler(later.y, *bounds(later).T),
    }


@pytest.mark.parametrize(
    "path",
    [path for name in JOBS for path in sorted(FIXTURES.glob(f"{name}-*.bin"))],
    ids=lambda path: path.stem,
)
def test_a_released_job_opens_and_goes_on(path):
    then, now = json.loads(path.with_suffix(".json").read_text()), go_on(path)
    assert_array_equal(now["issued"], then["issued"])
    assert now["winkler"] <= WORSE_BY_AT_MOST * then["winkler"]


def write_fixtures():
    for name, (make_table, _) in JOBS.items():
        table = make_table()
        known = table.assign(y=table.y.where(table.ds <= SAVED_AT))[table.cutoff <= SAVED_AT]
        with tempfile.TemporaryDirectory() as folder:
            run_job(name, known, state := Path(folder, "job"))
            (version,) = struct.unpack_from("<I", state.read_bytes(), 8)
            if not (path := FIXTURES / f"{name}-{version}.bin").exists():
                shutil.copy(state, path)
                path.with_suffix(".json").write_text(json.dumps(go_on(path)) + "\n")


if __name__ == "__main__":
    write_fixtures()
