"""Data to time on, and models in their steady state."""

import numpy as np
import pandas as pd

import rescp
from rescp import reference


class Stream:
    """Endless actuals and forecasts, with heavy tails and volatile spells. Nothing repeats."""

    def __init__(self, series=(), horizons=(), ties=False):
        self.series, self.horizons, self.ties = series, horizons, ties
        self.rng = np.random.default_rng(20)
        self.time = 0

    def take(self, steps):
        clock = self.time + np.arange(steps).reshape(-1, *[1] * len(self.series))
        self.time += steps
        level = 100 + 10 * np.sin(clock / 3.82) + np.zeros(self.series)
        y = level + (2 + np.sin(clock / 97)) * self.rng.standard_t(5, level.shape)
        noise = self.rng.standard_normal(level.shape + self.horizons)
        forecast = level.reshape(level.shape + (1,) * len(self.horizons)) + 0.3 * noise
        return (np.round(y / 4), np.round(forecast / 4)) if self.ties else (y, forecast)

    def ticks(self, steps):
        """(actual, forecast) pairs, as Python floats where they are single numbers."""
        y, forecast = (one.tolist() if one.ndim == 1 else list(one) for one in self.take(steps))
        return list(zip(y, forecast, strict=True))


def cutoff_table(rows, series, leads, every):
    """Returns an hourly table with a time zone and text ids."""
    rng = np.random.default_rng(0)
    cutoffs = rows // series // len(leads)
    tick = np.repeat(np.arange(cutoffs) * every, len(leads))
    step = tick + np.tile(leads, cutoffs) - 1
    y = rng.standard_normal((step[-1] + 1, series))
    hours = pd.date_range("2000-01-01", periods=len(y) + 1, freq="h", tz="Europe/Berlin")
    names = np.array([f"meter {index}" for index in range(series)], object)
    table = pd.DataFrame(
        {
            "unique_id": pd.array(names, "string[pyarrow]").repeat(len(step)),
            "ds": hours[np.tile(step + 1, series)],
            "y": y[step].T.ravel(),
            "forecast": 0.3 * rng.standard_normal(len(step) * series),
        }
    )
    if len(leads) > 1:
        table["cutoff"] = hours[np.tile(tick, series)]
    return table


def warm_steps(options):
    return max(options.get("window", 0), 4100) + int(np.max(options["horizon"]))


def warmed(name, module=rescp, ties=False, **options):
    """A model whose window is full, and the stream that it goes on with."""
    model = getattr(module, name)(**options)
    stream = Stream(horizons=np.shape(model.options["horizon"]), ties=ties)
    y, forecast = stream.take(warm_steps(model.options))
    if module is reference:
        # A model in warm-up learns without computing intervals, which saves minutes here.
        warmup, model.warmup = model.warmup, len(y) - 50
        model.run(y, forecast)
        model.warmup = warmup
        return model, stream
    return model.fit(y, forecast), stream


def warmed_panel(name, series, panel_options=None, **options):
    model = rescp.METHODS[name](**options)
    panel = rescp.Panel(model, range(series), **panel_options or {})
    stream = Stream((series,), np.shape(model.options["horizon"]))
    while panel.time < warm_steps(model.options):
        panel.run(*stream.take(600))
    return panel, stream


def ticking(model, stream):
    """A contender whose unit of work is one predict and one update."""

    def prepare(count):
        ticks = stream.ticks(count)

        def work():
            for actual, forecast in ticks:
                model.predict(forecast)
                model.update(actual)

        return work

    return prepare


def running(run, stream, least=2000):
    """A contender whose unit of work is `least` rows of a backtest."""

    def prepare(count):
        data = stream.take(count * least)
        return lambda: run(*data)

    return prepare
