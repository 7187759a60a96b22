"""Whole distributions: calibration, paths, peers, risk measures and speed.

    python bench/distributions.py [SECTION ...] --data DATA

DATA is as for quality.py. The sections `laws` and `speed` need none.
"""

import time
from pathlib import Path

import distribution_peers as peers
import numpy as np
import pandas as pd
import report
from cases import read_cases, read_series
from scipy import stats
from timings.races import duration, race, repeated
from timings.streams import ticking, warmed

import rescp

CHANCES = np.arange(1, 100) / 100
DAY_AHEAD = ("load_us", "load_es", "renewables_de", "power_price")
PEER_CASES = (*DAY_AHEAD, "oil_temperature")
PEER_QUANTILES = 19
PATHS = 100  # as many as the days that are reused


def backtest(series, quantiles):
    model = rescp.AutoResCP(horizon=series.horizon, season=series.season)
    return model.run_quantiles(series.y, series.forecast, quantiles)


def calibration(data):
    """Where actuals lie on a quantile, any share from those below to those on it is right."""
    rows = []
    for name in read_cases(data):
        gaps = []
        for series in read_series(data, name):
            errors = (series.y[:, None] - backtest(series, 99))[series.scored]
            gaps.append(np.clip(CHANCES, (errors < 0).mean(0), (errors <= 0).mean(0)) - CHANCES)
        points = 100 * np.abs(np.mean(gaps, axis=0))
        rows.append([name, f"{points.max():.1f}", f"{points.mean():.1f}"])
    return report.table(["case", "worst percentile, points off", "mean"], rows)


def laws(_):
    rows, steps, warmup = [], 30_000, 3000
    for name, law in (
        ("Gaussian", stats.norm()),
        ("Student's t(4)", stats.t(4)),
        ("gamma(2)", stats.gamma(2)),
    ):
        found = []
        for seed in range(5):
            y, model, far = law.rvs(steps, random_state=seed), rescp.AutoResCP(), []
            values = np.empty((steps, len(CHANCES)))
            for step, actual in enumerate(y):
                dist = model.predict_distribution(0.0)
                values[step] = dist.quantile(CHANCES)
                if step >= warmup and step % 10 == 0:
                    far.append([dist.expected_shortfall(0.975, "upper"), dist.quantile(0.999)])
                model.update(actual)
            oracle = np.broadcast_to(law.ppf(CHANCES), values.shape)
            own, best = (rescp.crps(y[warmup:], one[warmup:], 99) for one in (values, oracle))
            far = far / np.array([law.expect(lb=law.ppf(0.975), conditional=True), law.ppf(0.999)])
            found.append([own / best, *far.mean(axis=0), *far.std(axis=0)])
        crps, shortfall, quantile, *spreads = np.mean(found, axis=0)
        cells = (f"{m:.2f} ± {s:.2f}" for m, s in zip((shortfall, quantile), spreads, strict=True))
        rows.append([name, f"{crps:.3f}", *cells])
    return report.table(["over the true law's", "CRPS", "97.5% shortfall", "99.9% quantile"], rows)


def by_days(y, forecast):
    """A table in which all 24 hours are issued at once, when the day before has ended."""
    hours = np.arange(len(y) // 24 * 24)
    ds = pd.Timestamp("2018-01-01") + pd.to_timedelta(hours, "h")
    cutoff = ds.normalize() - pd.Timedelta("1h")
    return pd.DataFrame({"ds": ds, "cutoff": cutoff, "y": y[hours], "f": forecast[hours]})


def score_days(series):
    table, bounds = by_days(series.y, series.forecast), ["f-lo-90", "f-hi-90"]
    y, forecast, scored = (a[: len(table)].reshape(-1, 24) for a in series[:3])
    is_whole = np.isfinite(y - forecast).all(axis=1)
    chosen = np.flatnonzero(is_whole & scored.any(axis=1))
    reused = [forecast[day] + (y - forecast)[:day][is_whole[:day]][-PATHS:] for day in chosen]
    for how in "sum", "max":
        actual, *own = rescp.totals(table, how).loc[chosen, ["y", *bounds]].to_numpy().T
        plain = np.transpose([np.quantile(getattr(one, how)(1), [0.05, 0.95]) for one in reused])
        yield 100 * rescp.coverage(actual, *own)
        yield rescp.winkler(actual, *own) / rescp.winkler(actual, *plain)
    for joint in True, False:
        lower, upper = rescp.intervals(table, joint=joint)[bounds].to_numpy().T.reshape(2, -1, 24)
        yield 100 * ((lower <= y) & (y <= upper)).all(axis=1)[chosen].mean()


def days(data):
    found = {
        name: np.mean([list(score_days(one)) for one in read_series(data, name)], axis=0)
        for name in DAY_AHEAD
    }
    found["mean"] = np.mean(list(found.values()), axis=0)
    header = ["case", "sums held, %", "score", "peaks held, %", "score"]
    header += ["days in the joint band, %", "in the hourly one"]
    return report.table(header, [[name, *(f"{v:.3g}" for v in row)] for name, row in found.items()])


def prices(data):
    rows = []
    for name, case in read_cases(data / "prices").items():
        given, count = pd.read_parquet(data / "prices" / f"{name}.parquet"), case["quantiles"]
        table = by_days(given.y.to_numpy(), given.forecast.to_numpy())
        scored = rescp.intervals(table, quantiles=count)[given.test.to_numpy()]
        loss = rescp.pinball(scored.y, scored.filter(like="-q-"), count).mean()
        rows.append([name, f"{loss:.3f}", f"{case['best_published']:.3f}"])
    return report.table(["day-ahead prices", "pinball loss", "best published"], rows)


def energy_score(paths, actual):
    """Without the bias of a small sample, which would favour narrow paths."""
    apart = np.linalg.norm(paths[:, None] - paths, axis=-1).sum() / (len(paths) * (len(paths) - 1))
    return np.linalg.norm(paths - actual, axis=1).mean() - apart / 2


def paths(data):
    """All 24 hours are issued at once, when the day before has ended."""
    rows, rng = [], np.random.default_rng(0)
    for name in DAY_AHEAD:
        ratios = []
        for series in read_series(data, name):
            y, forecast, scored = (a[: len(a) // 24 * 24].reshape(-1, 24) for a in series[:3])
            model = rescp.AutoResCP(horizon=range(1, 25), pool=24, season=24)
            is_whole, scores = np.isfinite(y - forecast).all(axis=1), []
            for day in range(len(y)):
                dist = model.predict_distribution(forecast[day])
                if is_whole[day] and scored[day].any():
                    own = dist.sample(PATHS, seed=day)
                    reused = forecast[day] + (y - forecast)[:day][is_whole[:day]][-PATHS:]
                    rivals = own, rng.permuted(own, axis=0), reused
                    scores.append([energy_score(one, y[day]) for one in rivals])
                for actual in y[day]:
                    model.update(actual)
            own, *others = np.mean(scores, axis=0)
            ratios.append(own / others)
        rows.append([name, *(f"{ratio:.3f}" for ratio in np.mean(ratios, axis=0))])
    return report.table(["energy score over", "independent hours'", "reused errors'"], rows)


def crps(data):
    """On each case's first series. The time includes training, and is for each of its rows."""
    contenders = {"rescp": backtest, "ondil": peers.ondil, "LightGBM": peers.lightgbm}
    peers.compile_ondil()
    rows = []
    for name in PEER_CASES:
        series, scores, times = read_series(data, name)[0], [], []
        for contender in contenders.values():
            start = time.perf_counter()
            values = contender(series, PEER_QUANTILES)
            times.append((time.perf_counter() - start) / len(series.y))
            scores.append(
                rescp.crps(series.y[series.scored], values[series.scored], PEER_QUANTILES)
            )
        cells = (f"{s / scores[0]:.4g}; {duration(t)}" for s, t in zip(scores, times, strict=True))
        rows.append([name, *cells])
    return report.table(["CRPS over rescp's; time a row", *contenders], rows)


def own_risk(returns, first):
    model, risks = rescp.AutoResCP(), []
    for actual in returns:
        dist = model.predict_distribution(0.0)
        risks.append([dist.quantile(0.01), dist.quantile(0.025), dist.expected_shortfall(0.975)])
        model.update(actual)
    return np.array(risks[first:])


def risk(data):
    """Daily stock returns. The FZ0 loss of Patton, Ziegel and Chen scores both measures at once."""
    rows = []
    for name, contender in ("rescp", own_risk), ("GJR-GARCH, skewed t", peers.garch):
        found = []
        for series in read_series(data, "stocks"):
            returns, first = (
                np.nan_to_num(100 * series.errors / series.forecast),
                series.first_scored,
            )
            start = time.perf_counter()
            far, bound, shortfall = contender(returns, first).T
            seconds, y = (time.perf_counter() - start) / len(returns), returns[first:]
            loss = np.maximum(bound - y, 0) / (-0.025 * shortfall) + bound / shortfall
            zones = [
                rescp.traffic_light(y[:end], far[:end]).zone for end in range(250, len(y), 250)
            ]
            found.append(
                {
                    "99% VaR exceeded": 100 * np.mean(y < far),
                    "its pinball loss": rescp.pinball(y, far, 0.01),
                    "green years, %": 100 * np.mean(np.equal(zones, "green")),
                    "97.5% shortfall ratio": rescp.shortfall_test(y, bound, shortfall).ratio,
                    "FZ0 loss": np.mean(loss + np.log(-shortfall) - 1),
                    "time a row": seconds,
                }
            )
        means = pd.DataFrame(found).mean()
        rows.append([name, *(f"{mean:.3g}" for mean in means.iloc[:-1]), duration(means.iloc[-1])])
    return report.table(["", *means.index], rows)


def with_quantiles(model, stream):
    def prepare(count):
        ticks = stream.ticks(count)

        def work():
            for actual, forecast in ticks:
                model.predict_distribution(forecast).quantile(CHANCES)
                model.update(actual)

        return work

    return prepare


def speed(_):
    """From Python. The aims are 5 plain ticks, and a millisecond for the paths."""
    rows = []
    day = {"horizon": range(1, 25)}
    for name, options in ("AutoResCP", {}), ("AutoResCP", day), ("ResCP", {}):
        plain, asking = (tick(*warmed(name, **options)) for tick in (ticking, with_quantiles))
        plain, asking = race({"plain": plain, "asking": asking}).values()
        job = f"a tick of {name}{' at 24 horizons' * bool(options)} with 99 quantiles"
        rows.append([job, duration(asking), f"{asking / plain:.1f}"])
    dist = warmed("AutoResCP", **day)[0].predict_distribution(np.full(24, 100.0))
    seconds = race({"paths": repeated(lambda: dist.sample(1000))})["paths"]
    rows.append(["1,000 paths of 24 steps", duration(seconds), ""])
    return report.table(["job", "time", "in plain ticks"], rows)


if __name__ == "__main__":
    sections = {
        one.__name__: one for one in (laws, speed, days, prices, calibration, paths, crps, risk)
    }
    parser = report.make_parser(__doc__)
    parser.add_argument("sections", nargs="*", help=f"of {', '.join(sections)} (default: all)")
    parser.add_argument("--data", type=Path)
    args = parser.parse_args()
    chosen = args.sections or list(sections)
    if unknown := set(chosen) - set(sections):
        parser.error(f"no section {min(unknown)!r}; choose from {', '.join(sections)}")
    if args.data is None and set(chosen) - {"laws", "speed"}:
        parser.error("only laws and speed run without --data")
    for name in chosen:
        report.publish(name, sections[name](args.data), args.write, "distributions.md")
