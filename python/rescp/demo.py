"""Every method on a simulated grid load."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

import numpy as np

import rescp

if TYPE_CHECKING:
    from rescp._arrays import Floats

LEVEL = 0.9
HOURS = 24 * 730
UNSCORED = 24 * 30


def simulate_load(hours: int = HOURS, seed: int = 0) -> tuple[Floats, Floats]:
    """Hourly load and its forecast in MW, with a daily cycle, volatile spells and a level shift."""
    rng = np.random.default_rng(seed)
    hour = np.arange(hours)
    daytime = np.sin(np.pi * (hour % 24) / 24) ** 2
    forecast = 8000 + 3000 * daytime - 800 * (hour // 24 % 7 >= 5)
    stormy = np.repeat(rng.random(hours // 72 + 1) < 0.2, 72)[:hours]
    shocks = (40 + 80 * daytime) * np.where(stormy, 3, 1) * rng.standard_normal(hours)
    lingering = np.convolve(shocks, 0.5 ** np.arange(12))[:hours]
    new_factory = 500 * (hour >= hours * 0.6)
    return forecast + lingering + new_factory, forecast


def main() -> None:
    y, forecast = simulate_load()
    ticks = list(zip(forecast.tolist(), y.tolist(), strict=True))
    print(f"{LEVEL:.0%} intervals on two years of simulated hourly grid load, in MW.")
    print(f"Kernels: {rescp.build_info()['isa']}. A lower Winkler score is better.\n")
    print(f"{'method':<10}{'coverage':>10}{'width':>8}{'Winkler':>9}{'us/tick':>9}")
    for name, method in rescp.METHODS.items():
        model = method(level=LEVEL)
        if "season" in model.options:
            model = model.replace(season=24)
        issued = []
        start = time.perf_counter()
        for point, actual in ticks:
            issued.append(model.predict(point))
            model.update(actual)
        microseconds = 1e6 * (time.perf_counter() - start) / len(ticks)
        lower, upper = np.array(issued[UNSCORED:]).T
        scored = y[UNSCORED:]
        print(
            f"{name:<10}{rescp.coverage(scored, lower, upper):>10.1%}"
            f"{rescp.width(lower, upper):>8.0f}{rescp.winkler(scored, lower, upper, LEVEL):>9.0f}"
            f"{microseconds:>9.2f}"
        )
