"""What the table layer costs, and how day-ahead forecasts fare. The first needs glibc.

python bench/tables.py cost [--rows N] [--layouts ...]
python bench/tables.py day-ahead DATA_FOLDER
"""

import argparse
import ctypes
import json
import threading
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pyarrow as pa
import report
from timings.streams import cutoff_table

import rescp

DAY_AHEAD = ("load_us", "load_es", "load_de", "renewables_de", "power_price")
LAYOUTS = {
    "by series": "by series",
    "shuffled": "shuffled",
    "hourly cutoffs": "24 leads, a cutoff every hour",
    "daily cutoffs": "24 leads, a cutoff every day",
}


def timed(work):
    """Returns the result, the seconds taken, and the most memory that was added meanwhile."""
    # Freed memory that the allocators still hold would hide a part of the peak.
    pa.default_memory_pool().release_unused()
    ctypes.CDLL(None).malloc_trim(0)
    process, done = psutil.Process(), threading.Event()
    sizes = [process.memory_info().rss]

    def watch():
        while not done.wait(0.01):
            sizes.append(process.memory_info().rss)

    watcher = threading.Thread(target=watch)
    watcher.start()
    start = time.perf_counter()
    result = work()
    seconds = time.perf_counter() - start
    done.set()
    watcher.join()
    return result, seconds, max(sizes) - sizes[0]


def cost(args):
    rows = []
    for layout in args.layouts:
        leads = range(1, 25 if "cutoffs" in layout else 2)
        table = cutoff_table(args.rows, args.series, leads, 24 if layout == "daily cutoffs" else 1)
        if layout == "shuffled":
            table = table.sample(frac=1, random_state=0, ignore_index=True)
        model, options = rescp.METHODS[args.method](), {"n_threads": args.threads}
        _, seconds, added = timed(
            partial(rescp.intervals, table, model, horizon=max(leads), **options)
        )
        peak = 1 + added / table.memory_usage(deep=True).sum()
        rows.append([LAYOUTS[layout], f"{seconds:.1f} s", f"{peak:.1f}"])
    text = report.table(["Rows", "`intervals`", "Peak memory / table"], rows)
    report.publish("table cost", text, args.write, "tables.md")


def day_ahead(args):
    """Scores forecasts issued once a day, against one stream at the longest lead."""
    cases = json.loads((args.data / "cases.json").read_text())
    options = {"model": rescp.METHODS[args.method](), "forecast_cols": "forecast"}
    rows = []
    for name in DAY_AHEAD:
        table, day = pd.read_parquet(args.data / f"{name}.parquet"), cases[name]["horizon"]
        stream = rescp.intervals(table, horizon=day, **options)[table.test]
        table["cutoff"] = table.ds.dt.floor("D") - pd.Timedelta("1D") / day
        daily = rescp.intervals(table, **options)[table.test]
        scores, base = (rescp.evaluate(one, by="series") for one in (daily, stream))
        ratio = np.exp(np.log(scores.winkler / base.winkler).mean())
        hours = rescp.evaluate(daily, by="hour").coverage
        shares = (f"{share:.1%}" for share in (scores.coverage.mean(), hours.min(), hours.max()))
        rows.append([f"`{name}`", f"{ratio:.2f}", *shares])
    text = report.table(["Case", "Ratio", "Coverage", "Lowest hour", "Highest hour"], rows)
    report.publish("day ahead", text, args.write, "tables.md")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--method", default="AutoResCP")
    commands = parser.add_subparsers(required=True)
    common = {"parents": [report.make_parser(None)], "add_help": False}
    command = commands.add_parser("cost", **common)
    command.add_argument("--rows", type=int, default=10_000_000)
    command.add_argument("--series", type=int, default=1000)
    command.add_argument("--threads", type=int, default=2)
    command.add_argument("--layouts", nargs="+", choices=LAYOUTS, default=LAYOUTS)
    command.set_defaults(run=cost)
    command = commands.add_parser("day-ahead", **common)
    command.add_argument("data", type=Path)
    command.set_defaults(run=day_ahead)
    args = parser.parse_args()
    args.run(args)
