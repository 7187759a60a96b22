"""Seeded tables for the tests of rescp.tables and the command line."""

from functools import partial

import numpy as np
import pandas as pd

LO, HI = "forecast-lo-90", "forecast-hi-90"


def small(method):
    """ResCP's full reservoir would only make these tests slow."""
    return partial(method, units=16, window=300) if method.__name__ == "ResCP" else method


def stream(n=400, ids=("a",), seed=0, start="2024-03-20", freq="h", tz=None):
    """One forecast for each time."""
    rng = np.random.default_rng(seed)
    ds = pd.date_range(start, periods=n, freq=freq, tz=tz)
    parts = []
    for name in ids:
        forecast = np.round(100 + 10 * np.sin(np.arange(n) / 4), 2)
        y = np.round(forecast + rng.normal(0, 2, n), 2)
        parts.append(pd.DataFrame({"unique_id": name, "ds": ds, "y": y, "forecast": forecast}))
    return pd.concat(parts, ignore_index=True)


def with_cutoffs(table, leads, every=1):
    """Forecasts at `leads`, issued at every `every`-th row of each series, worse further out."""
    parts = []
    for _, rows in table.groupby("unique_id"):
        issued, lead = np.meshgrid(
            np.arange(0, len(rows) - max(leads), every), leads, indexing="ij"
        )
        part = rows.iloc[(issued + lead).ravel()].reset_index(drop=True)
        part["cutoff"] = rows.ds.iloc[issued.ravel()].reset_index(drop=True)
        part["forecast"] += np.round(0.2 * lead * np.cos(issued), 2).ravel()
        parts.append(part)
    return pd.concat(parts, ignore_index=True)


def walks(series, windows, leads, level=lambda i: 0):
    """Random walks with back-to-back windows, each forecast by the actual at its cutoff."""
    steps = np.random.default_rng(2).standard_normal((series, windows * leads + 1))
    y = steps.cumsum(axis=1) + np.reshape(level(np.arange(series)), (-1, 1))
    ds = np.arange(1, y.shape[1])
    cutoff = (ds - 1) // leads * leads
    keys = {"unique_id": np.arange(series).repeat(len(ds)), "ds": np.tile(ds, series)}
    values = {"y": y[:, ds].ravel(), "forecast": y[:, cutoff].ravel()}
    return pd.DataFrame({**keys, "cutoff": np.tile(cutoff, series), **values})


def bounds(table):
    return np.column_stack([np.asarray(table[name], float) for name in (LO, HI)])


def assert_same(table, other):
    np.testing.assert_array_equal(bounds(table), bounds(other))
