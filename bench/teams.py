"""What AutoResCP's teams cost in quality: 24 horizons at the defaults, over `pool=1`.

DATA is as for quality.py. The first series of each case is forecast at every lead.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from cases import read_series
from report import make_parser, publish, table

import rescp

LEADS = range(1, 25)
DAY_AHEAD = ("load_us", "load_es", "renewables_de", "power_price")
CASES = (*DAY_AHEAD, "irradiance", "oil_temperature", "pharmacy", "paper_beijing_arima")
ROWS, UNSCORED = 9000, 3000
LAGS, TRAINING_ROWS = 48, 1500


def shifted(values, steps):
    return np.r_[np.full(steps, np.nan), values[: len(values) - steps]]


def last_actual(y):
    return np.column_stack([shifted(y, lead) for lead in LEADS])


def autoregression(y):
    """A ridge regression for each lead, frozen after the first rows."""
    mean = y[:TRAINING_ROWS].mean()
    lags = np.column_stack([shifted(y - mean, lag) for lag in range(LAGS)])
    known = lags[LAGS:TRAINING_ROWS]
    moments = known.T @ known
    moments += 1e-3 * moments.diagonal().mean() * np.eye(LAGS)
    forecasts = []
    for lead in LEADS:
        weights = np.linalg.solve(moments, known.T @ (y[LAGS + lead : TRAINING_ROWS + lead] - mean))
        forecasts.append(shifted(mean + lags @ weights, lead))
    return np.column_stack(forecasts)


def compare(y, forecast, season):
    """By lead, the teams' Winkler score over the lone leads', and the teams' coverage."""
    scores = []
    for pool in 1, None:
        bounds = rescp.AutoResCP(horizon=LEADS, season=season, pool=pool).run(y, forecast)
        by_lead = [
            (y[UNSCORED:], *one) for one in np.array(bounds)[:, UNSCORED:].transpose(2, 0, 1)
        ]
        scores.append([rescp.winkler(*one) for one in by_lead])
    return np.divide(scores[1], scores[0]), [rescp.coverage(*one) for one in by_lead]


def main():
    parser = make_parser(__doc__)
    parser.add_argument("data", type=Path)
    args = parser.parse_args()

    found = {}
    for case in CASES:
        series = read_series(args.data, case)[0]
        y = pd.Series(series.y[-ROWS:]).ffill().bfill().to_numpy()
        forecasts = {"the last actual": last_actual(y), "autoregression": autoregression(y)}
        if case in DAY_AHEAD:
            forecasts["day-ahead, not revised"] = np.tile(series.forecast[-ROWS:, None], len(LEADS))
        for name, forecast in forecasts.items():
            found.setdefault(name, []).append(compare(y, forecast, series.season))
    wave = 10 * np.sin(np.arange(ROWS) * np.pi / 12) + np.random.default_rng(0).normal(size=ROWS)
    found["the last actual of a simulated wave, with no `season`"] = [
        compare(wave, last_actual(wave), None)
    ]

    rows = []
    for name, results in found.items():
        ratios, shares = np.swapaxes(results, 0, 1)
        rows.append([name, f"{ratios.mean():.3f}", f"{ratios.max():.2f}", f"{shares.min():.1%}"])
    header = ["forecast", "mean ratio", "worst lead of any series", "lowest coverage of a lead"]
    publish("teams", table(header, rows), args.write, "autorescp.md")


if __name__ == "__main__":
    main()
