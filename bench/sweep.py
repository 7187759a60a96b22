"""Does AutoResCP do harm anywhere? It meets a rolling quantile on many families of series.

A cell is a family, a length, a lead and a level. It is scored on every row on which both methods
have a finite interval, over many seeds. It fails if AutoResCP scores over 10% worse, or covers over
3 points under its level, by more than two standard errors.
"""

from concurrent.futures import ProcessPoolExecutor
from itertools import product

import numpy as np
import pandas as pd
import report
from families import HELD_BACK, TUNED

import rescp
from rescp.metrics import interval_scores

LENGTHS = (100, 300, 1000, 5000)
LEADS = (1, 24)
LEVELS = np.array([0.8, 0.9, 0.95, 0.99])
SEEDS = 30
MOST_RATIO, MOST_SHORTFALL, STANDARD_ERRORS = 1.1, 0.03, 2


def rolling_quantiles(y, forecast, lead):
    past = pd.Series(y - forecast).shift(lead).rolling(1000, min_periods=20)
    tails = (1 - LEVELS) / 2
    return [
        forecast[:, None] + np.column_stack([past.quantile(q) for q in shares])
        for shares in (tails, 1 - tails)
    ]


def draw(name, lead, seed):
    """Actuals, forecasts and the rolling quantile's bounds."""
    rng = np.random.default_rng([seed, lead, *name.encode()])
    y, forecast = np.array((TUNED | HELD_BACK)[name].draw(rng, max(LENGTHS), lead), dtype=float)
    return y, forecast, rolling_quantiles(y, forecast, lead)


def totals(name, lead, y, forecast, rolling):
    """Rows, hits, and the two Winkler scores, summed up to each length: [4, length, level]."""
    season = (TUNED | HELD_BACK)[name].season
    ours = rescp.AutoResCP(level=LEVELS, horizon=lead, season=season).run(y, forecast)
    y = y[:, None]
    scored = np.isfinite(ours[0]) & np.isfinite(rolling[0])
    hits = (ours[0] <= y) & (y <= ours[1])
    scores = [interval_scores(y, *bounds, 1 - LEVELS, "both") for bounds in (ours, rolling)]
    by_row = np.where(scored, [scored, hits, *scores], 0)
    return np.add.reduceat(by_row, [0, *LENGTHS[:-1]], axis=1).cumsum(axis=1)


def ratio_of_sums(top, bottom):
    """Over seeds, with its standard error."""
    ratio = top.sum() / bottom.sum()
    return ratio, np.std(top - ratio * bottom, ddof=1) * np.sqrt(len(top)) / bottom.sum()


def cells(name, lead, by_seed):
    for (i, length), (k, level) in product(enumerate(LENGTHS), enumerate(LEVELS)):
        rows, hits, ours, rolling = np.array(by_seed)[:, :, i, k].T
        if not rows.any():  # the level is still warming up
            continue
        ratio, ratio_error = ratio_of_sums(ours, rolling)
        coverage, coverage_error = ratio_of_sums(hits, rows)
        yield {
            "family": name,
            "length": length,
            "lead": lead,
            "level": level,
            "ratio": ratio,
            "shortfall": level - coverage,
            "fails": ratio - STANDARD_ERRORS * ratio_error > MOST_RATIO
            or level - coverage - STANDARD_ERRORS * coverage_error > MOST_SHORTFALL,
        }


def sweep(name, lead):
    by_seed = [totals(name, lead, *draw(name, lead, seed)) for seed in range(SEEDS)]
    return list(cells(name, lead, by_seed))


def summary(label, found):
    return [
        f"{label}: {found.family.nunique()} families",
        str(len(found)),
        str(found.fails.sum()),
        f"{np.exp(np.log(found.ratio).mean()):.2f}",
        f"{found.ratio.max():.2f}",
        f"{100 * found.shortfall.max():.1f}",
    ]


def main():
    write = report.make_parser(__doc__).parse_args().write
    with ProcessPoolExecutor() as pool:
        jobs = zip(*product(TUNED | HELD_BACK, LEADS), strict=True)
        found = pd.DataFrame([cell for some in pool.map(sweep, *jobs) for cell in some])
    header = ["", "cells", "failing", "mean ratio", "worst ratio", "worst shortfall, points"]
    groups = {"tuned on": TUNED, "held back": HELD_BACK}
    rows = [summary(label, found[found.family.isin(names)]) for label, names in groups.items()]
    report.publish("sweep", report.table(header, rows), write, "autorescp.md")
    if found.fails.any():
        print(found[found.fails].to_string(index=False, float_format="{:.3f}".format))
    return int(found.fails.any())


if __name__ == "__main__":
    raise SystemExit(main())
