import numpy as np
import pandas as pd
import pytest
from frames import HI, LO, stream, with_cutoffs

import rescp

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
TABLE = with_cutoffs(stream(24 * 60, [7, 8], tz="Asia/Tokyo"), range(1, 25), 24)


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    """The actuals of series 8 stop ten days early."""
    state, newest = tmp_path_factory.mktemp("status") / "job", TABLE.cutoff.max()
    known = TABLE.ds <= newest - pd.Timedelta("10D") * (TABLE.unique_id == 8).astype(int)
    return state, rescp.intervals(TABLE.assign(y=TABLE.y.where(known)), state=state, share=False)


def test_each_series_has_a_row(job):
    state, result = job
    status, scores = rescp.status(state), rescp.evaluate(result, by="series")
    assert status.unique_id.tolist() == [7, 8]
    assert status.newest_actual.tolist() == result.dropna().groupby("unique_id").ds.max().tolist()
    assert status.steps_since_actual.tolist() == [0, 240]
    assert status[["step", "season", "longest_lead"]].iloc[0].tolist() == ["1:00:00", "24", 24]
    np.testing.assert_allclose(status["forecast-coverage-90"], scores.coverage)
    assert status.reason[0].startswith("lead 24, calibrated on 1392 errors; expects an error of")
    assert status.reason[1].startswith("stalled: no actual for 240 steps")


@pytest.mark.parametrize("backend", ["pandas", "polars", "pyarrow"])
def test_a_row_says_what_made_its_interval(job, backend):
    state, result = job
    row = result[result.unique_id == 7].iloc[-3]
    for at in row.ds, str(row.ds.tz_localize(None)):
        found = rescp.status(state, series=7, at=at, backend=backend)
        lower, upper, lead, scale = (
            np.asarray(found[n])[0] for n in ("lo-90", "hi-90", "lead", "scale")
        )
        assert (lower, upper, lead) == (row[LO], row[HI], 22)
        assert 1.2 < scale < 5


def test_a_young_series_is_warming_up(tmp_path):
    rescp.intervals(stream(30), rescp.ACI(level=[0.9, 0.99]), horizon=1, state=tmp_path / "job")
    assert "29 of the 99 errors that level 0.99 needs" in rescp.status(tmp_path / "job").reason[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"series": 9}, "may be '7', '8'"),
        ({"at": "2020-01-01"}, "no forecast for 2020-01-01; `at` may be from 2024-05"),
        ({"at": "noon"}, "a time such as"),
    ],
)
def test_what_is_not_there_is_named(job, options, message):
    with pytest.raises(ValueError, match=message):
        rescp.status(job[0], **options)
