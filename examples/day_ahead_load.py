"""Intervals for day-ahead load forecasts: a backtest, its scores, a picture, and a daily job.

python examples/day_ahead_load.py [PICTURE]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import rescp
from rescp.demo import simulate_load

# Each evening, once the 23:00 reading is in, the next day's 24 hours are forecast.
load, forecast = simulate_load(hours=24 * 365)
table = pd.DataFrame({"ds": pd.date_range("2024-01-01", periods=len(load), freq="h")})
table["cutoff"] = table.ds.dt.normalize() - pd.Timedelta(hours=1)
table["load (MW)"], table["day-ahead"] = load, forecast
options = {"target_col": "load (MW)", "level": [0.5, 0.8, 0.95]}

backtest = rescp.intervals(table, **options)
print(rescp.evaluate(backtest, target_col="load (MW)").round(3).to_string(index=False))

figure = rescp.plot(backtest, target_col="load (MW)", last=24 * 9, window=24 * 30)
figure.savefig(sys.argv[1] if len(sys.argv) > 1 else "intervals.png", dpi=100)

# In production, each run gets today's actuals and tomorrow's forecasts, and keeps a state file.
with tempfile.TemporaryDirectory() as folder:
    state = Path(folder) / "load.state"
    rescp.intervals(table[:-48], state=state, **options)
    for now in table.cutoff.unique()[-2:]:
        today = table[table.ds.dt.date == now.date()]
        tomorrow = table[table.cutoff == now].assign(**{"load (MW)": np.nan})
        issued = rescp.intervals(pd.concat([today, tomorrow]), state=state, **options)[24:]

print(issued.set_index("ds")[["day-ahead-lo-95", "day-ahead", "day-ahead-hi-95"]][::6].round())
assert issued["day-ahead-hi-95"].equals(backtest["day-ahead-hi-95"][-24:])
