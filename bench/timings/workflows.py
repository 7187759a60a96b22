"""Whole jobs: tables, the command line and tune."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import rescp
from rescp import reference
from timings.races import NUMPY, OURS, Row, race_calls
from timings.streams import Stream, cutoff_table

ROLLING = "pandas rolling quantile"
# What users write instead. It is also a script, to set beside the command.
BY_HAND = """
def by_hand(table):
    errors = (table.y - table.forecast).abs().groupby(table.unique_id).shift(1)
    radius = errors.groupby(table.unique_id).rolling(2000, 9).quantile(0.9).droplevel(0)
    return table.assign(lo=table.forecast - radius, hi=table.forecast + radius)
"""


def hourly_table(series, steps):
    y, forecast = Stream((series,)).take(steps)
    return pd.DataFrame(
        {
            "unique_id": np.repeat([f"meter {i}" for i in range(series)], steps),
            "ds": np.tile(pd.date_range("2020", periods=steps, freq="h"), series),
            "y": y.T.ravel().round(3),
            "forecast": forecast.T.ravel().round(3),
        }
    )


def tables():
    """Tables and the command line, a whole job"""
    script = {}
    exec(BY_HAND, script)
    for series, steps in (1, 1009), (37, 27_031), (10_000, 101):
        table, size = hourly_table(series, steps), f"{series:,} x {steps:,} rows"
        intervals = partial(rescp.intervals, table, horizon=1)
        calls = {
            OURS: partial(intervals, rescp.SplitCP()),
            ROLLING: partial(script["by_hand"], table),
        }
        yield Row(f"intervals with SplitCP, {size}", race_calls(calls, rounds=3))
        yield Row(f"intervals with AutoResCP, {size}", race_calls({OURS: intervals}, rounds=1))

    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "in.csv"), Path(folder, "out.csv")
        ours = ["-m", "rescp", "intervals", source, "-o", target, "--horizon=1", "--method=SplitCP"]
        theirs = BY_HAND + (
            "import pandas, sys\n"
            "by_hand(pandas.read_csv(sys.argv[1])).to_csv(sys.argv[2], index=False)"
        )
        commands = {OURS: ours, ROLLING: ["-c", theirs, source, target]}
        calls = {
            k: partial(subprocess.check_call, [sys.executable, *v]) for k, v in commands.items()
        }
        for series, steps in (1, 1009), (37, 13_513):
            hourly_table(series, steps).to_csv(source, index=False)
            job = f"the command with SplitCP, CSV to CSV, {series:,} x {steps:,} rows"
            yield Row(job, race_calls(calls, rounds=1 if series > 1 else 3))


def table_extras():
    """What a day-ahead table can be asked for, a whole call"""
    for series, days in (1, 120), (41, 731):
        table = cutoff_table(series * days * 24, series, range(1, 25), 24)
        calls = {
            "intervals": partial(rescp.intervals, table),
            "with 19 quantiles": partial(rescp.intervals, table, quantiles=19),
            "with a joint band": partial(rescp.intervals, table, joint=True),
            "totals": partial(rescp.totals, table),
            "paths": partial(rescp.paths, table),
        }
        for job, seconds in race_calls(calls, rounds=1 if series > 1 else 3).items():
            yield Row(f"{job}, {series} x {days} days", {OURS: seconds})


def tuning():
    """A whole `tune`, beside the NumPy backtests alone"""
    y, forecast = Stream().take(3001)
    for name, option, values in (
        ("ResCP", "temperature", [0.05, 0.1, 0.2, 0.5]),
        ("BCACI", "window", [100, 200, 400, 800, 1600, 3200]),
    ):
        twins = [getattr(reference, name)(**{option: value}) for value in values]
        calls = {
            OURS: partial(rescp.tune, rescp.METHODS[name](), y, forecast, {option: values}),
            NUMPY: lambda twins=twins: [twin.fit(y, forecast) for twin in twins],
        }
        job = f"{name}, {len(values)} settings on {len(y):,} rows"
        yield Row(job, race_calls(calls, rounds=1), {NUMPY: 8})
