"""Input that is labelled with a panel's ids."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scenarios import assert_same

import rescp

IDS = ["north", "south", "west"]
SHUFFLED = ["west", "north", "south"]
FORECAST = np.tile([1.0, 100.0, 1e4], (40, 1))
Y = FORECAST * np.random.default_rng(0).uniform(0.9, 1.1, FORECAST.shape)


def frame(values):
    return pd.DataFrame(values, columns=IDS)[SHUFFLED]


@pytest.mark.parametrize(
    "label",
    [
        frame,
        lambda v: frame(v).to_dict("list"),
        lambda v: pl.from_pandas(frame(v)),
        lambda v: pa.table(frame(v)),
    ],
    ids=["pandas", "dict", "polars", "arrow"],
)
def test_a_backtests_columns_are_matched_by_label(label):
    labelled, plain = (rescp.Panel(rescp.ACI(), IDS) for _ in range(2))
    assert_same(labelled.run(label(Y), label(FORECAST)), plain.run(Y, FORECAST))
    assert labelled.fit(label(Y), FORECAST).to_bytes() == plain.to_bytes()


@pytest.mark.parametrize("kind", [pd.Series, dict])
def test_a_ticks_values_are_matched_by_label(kind):
    def label(values):
        return kind({id: values[IDS.index(id)] for id in SHUFFLED})

    panels = [rescp.Panel(rescp.ACI(max_delay=1), IDS).fit(Y, FORECAST) for _ in range(2)]
    found = []
    for panel, given in zip(panels, (label, np.array), strict=True):
        found.append(panel.predict(given(FORECAST[0])))
        panel.update(given([np.nan, 99, 9999]))
        panel.backfill(40, given([1.1, np.nan, np.nan]))
    assert_same(*found)
    assert panels[0].to_bytes() == panels[1].to_bytes()


def test_horizons_and_covariates_follow_their_rows_labels():
    panels = [rescp.Panel(rescp.ResCQR(horizon=[1, 2], n_features=1), IDS) for _ in range(2)]
    forecast, x = np.arange(6.0).reshape(3, 2), np.arange(6.0).reshape(3, 2, 1)
    panels[0].predict(
        pd.DataFrame(forecast, IDS).loc[SHUFFLED], {id: x[IDS.index(id)] for id in SHUFFLED}
    )
    panels[1].predict(forecast, x)
    assert panels[0].to_bytes() == panels[1].to_bytes()


@pytest.mark.parametrize(
    ("ids", "index"), [(IDS, None), (IDS, [7, 3, 5]), ([1, 2, 3], None), ([0, 1, 2], None)]
)
def test_row_numbers_leave_values_in_their_places(ids, index):
    panel = rescp.Panel(rescp.ACI(), ids).fit(Y, FORECAST)
    assert_same(panel.predict(pd.Series(FORECAST[0], index)), panel.predict(FORECAST[0]))


@pytest.mark.parametrize(
    ("ids", "y", "message"),
    [
        (IDS, {"north": 1, "south": 2}, r"lacks the series \['west'\]"),
        (IDS, pd.Series([1, 2, 3], ["north", "south", "east"]), r"unknown labels \['east'\]"),
        (IDS, pd.Series([1, 2, 3, 4], [*IDS, "west"]), r"repeats the labels \['west'\]"),
        ([1, 2], pd.Series([1, 2], ["2", "1"]), r"lacks the series \[1, 2\]"),
        ([2, 0, 1], pd.Series([1, 2, 3]), "may be row numbers or the ids"),
    ],
)
def test_labels_that_do_not_fit_are_refused(ids, y, message):
    panel = rescp.Panel(rescp.ACI(), ids)
    with pytest.raises(ValueError, match=message):
        panel.update(y)
    assert panel.time == 0
