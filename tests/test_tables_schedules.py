"""Random schedules, played as a job: gates that move, gaps, and rows that come late or wrong."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from frames import HI, LO, assert_same, bounds

import rescp

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
HOUR, DAY = pd.Timedelta("1h"), pd.Timedelta("1D")
KEYS = ["unique_id", "cutoff", "ds"]
DAYS, LATEST = 24, 3  # rows come at most so many days late
MODELS = [
    rescp.AutoResCP(level=[0.8, 0.9], window=128),
    rescp.BCACI(window=100),
    rescp.ResCP(units=8, window=100),
    rescp.ResCQR(units=8),
    rescp.NexCP(),
    rescp.AutoResCP(window=128),
]


@dataclass
class Feed:
    forecasts: pd.DataFrame  # each version of a forecast, with the `day` on which it is sent
    actuals: pd.DataFrame  # likewise

    def sent(self, first, last):
        """The newest version of each row that is sent on these days."""
        forecasts = self.forecasts[self.forecasts.day.between(first, last)]
        actuals = self.actuals[self.actuals.day.between(first, last)]
        parts = [
            forecasts.sort_values("day").drop_duplicates(KEYS, keep="last"),
            actuals.sort_values("day").drop_duplicates(["unique_id", "ds"], keep="last"),
        ]
        return pd.concat(parts, ignore_index=True).drop(columns="day")


def delivered(rows, column, rng):
    """Some rows come late, and some come wrong and are corrected. The last day is on time."""
    late = rng.integers(1, LATEST + 1, len(rows)) * (rng.random(len(rows)) < 0.1)
    right = rows.assign(day=np.minimum(rows.day + late, DAYS))
    wrong = rows[(right.day > rows.day) & (rng.random(len(rows)) < 0.5)]
    return pd.concat([wrong.assign(**{column: 0.0}), right])


def random_series(name, rng):
    start = pd.Timestamp("2024-03-18", tz="Europe/Berlin")
    gate, days_ahead, step, parts = 6, 1, "2h", []
    for day in range(int(rng.integers(3)), DAYS + 1):
        gate = int(rng.integers(1, 13)) if rng.random() < 0.15 else gate
        days_ahead = int(rng.integers(1, 6)) if rng.random() < 0.1 else days_ahead
        step = str(rng.choice(["1h", "2h"])) if rng.random() < 0.08 else step
        midnight = start + (day + 1) * DAY
        ds = pd.date_range(midnight, midnight + days_ahead * DAY, freq=step, inclusive="left")
        rows = pd.DataFrame({"unique_id": name, "cutoff": midnight - gate * HOUR, "ds": ds})
        if day == DAYS or rng.random() > 0.1:
            parts.append(rows[rng.random(len(rows)) > 0.05].assign(day=day))
    forecasts = pd.concat(parts, ignore_index=True)
    forecasts["forecast"] = 100 + rng.normal(size=len(forecasts))
    actuals = forecasts[["unique_id", "ds"]].drop_duplicates()
    actuals = actuals.assign(y=rng.normal(100, 3, len(actuals)), day=(actuals.ds - start) // DAY)
    actuals = actuals[(actuals.day <= DAYS) & (rng.random(len(actuals)) > 0.05)]

    # A forecast with a mistyped year, and a day's forecasts and actuals dated months ahead.
    forecasts.loc[rng.integers(len(forecasts) // 2), "ds"] += 365 * DAY
    day = rng.integers(8, DAYS - 1)
    ahead, known = forecasts[forecasts.day == day], actuals[actuals.day == day]
    ahead = ahead.assign(ds=ahead.ds + 90 * DAY, cutoff=ahead.cutoff + 90 * DAY)
    return Feed(
        pd.concat([delivered(forecasts, "forecast", rng), ahead]),
        pd.concat([delivered(actuals, "y", rng), known.assign(ds=known.ds + 91 * DAY)]),
    )


def random_feed(seed):
    rng = np.random.default_rng(seed)
    one, other = (random_series(name, rng) for name in "ab")
    return Feed(*map(pd.concat, zip(vars(one).values(), vars(other).values(), strict=True)))


@pytest.mark.parametrize("seed", range(12))
def test_a_job_equals_one_run_over_the_final_data(seed, tmp_path):
    feed, model, rng = random_feed(seed), MODELS[seed % len(MODELS)], np.random.default_rng(seed)
    share = model is MODELS[0]
    options = {"state": tmp_path / "job", "max_delay": 24 * (LATEST + 1), "share": share}
    for day in range(DAYS + 1):
        rows = feed.sent(day - rng.integers(2), day).sample(frac=1, random_state=day)
        result = rescp.intervals(rows, model, **options)
        if rng.random() < 0.2 and len(rows):  # a restart after the state was saved
            saved = options["state"].read_bytes()
            assert_same(rescp.intervals(rows, model, **options), result)
            assert options["state"].read_bytes() == saved

    whole = rescp.intervals(feed.sent(0, DAYS), model, share=share)
    newest = result[result.cutoff == result.groupby("unique_id").cutoff.transform("max")]
    newest = newest[newest.cutoff.dt.month == 4].dropna(subset="cutoff")
    assert len(newest) > 10
    assert_same(newest, newest[KEYS].merge(whole, on=KEYS))
    assert np.isfinite(bounds(newest)).all()

    status = rescp.status(options["state"]).set_index("unique_id")
    assert share or status.settled.notna().all()
    forecasts, actuals = whole.dropna(subset="forecast"), whole.dropna(subset="y")
    came = forecasts.drop(columns="y").merge(actuals[["unique_id", "ds"]])
    came = came[came.ds <= came.unique_id.map(forecasts.groupby("unique_id").cutoff.max())]
    assert status["forecast-scored"].to_dict() == came.groupby("unique_id").size().to_dict()
    assert status["forecast-issued"].to_dict() == forecasts.groupby("unique_id").size().to_dict()


@pytest.mark.parametrize("seed", range(12))
def test_nothing_after_a_cutoff_changes_its_intervals(seed):
    table, model = random_feed(seed).sent(0, DAYS), MODELS[seed % len(MODELS)]
    whole = rescp.intervals(table, model)
    for now in table.cutoff.dropna().sample(4, random_state=seed):
        known = table[table.cutoff.fillna(table.ds) <= now]
        assert_same(rescp.intervals(known, model), whole.loc[known.index])
        assert whole.loc[known.index, [LO, HI]].notna().any(axis=None)
