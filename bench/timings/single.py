"""One series from Python."""

import numpy as np

import rescp
from rescp import reference
from timings import batched, peers
from timings.races import NUMPY, OURS, Figure, Row, duration, race, race_calls
from timings.streams import Stream, running, ticking, warmed


def tick_row(name, rivals=None, targets=None, **options):
    contenders = {
        OURS: ticking(*warmed(name, **options)),
        NUMPY: ticking(*warmed(name, reference, **options)),
    }
    shown = {k: f"{len(v)} values" if np.ndim(v) else v for k, v in options.items()}
    job = f"{name}({', '.join(f'{k}={v}' for k, v in shown.items())})"
    return Row(job, race(contenders | (rivals or {})), targets or {})


def ticks():
    """One predict and update from Python, at the defaults"""
    window = {"river": peers.river()}
    tracker = {"conformalopt": peers.conformalopt()}
    adaptive = tracker | {"conformalforecast": peers.conformalforecast(), "MAPIE": peers.mapie()}
    rivals = {"AutoResCP": adaptive, "ResCQR": tracker, "ResCP": {}}
    for name in rescp.METHODS:
        targets = {NUMPY: 8, "MAPIE": 100, "river": 2 if name == "NexCP" else 4}
        targets["conformalopt"] = 4.5 if name == "AutoResCP" else 2
        yield tick_row(name, rivals.get(name, window), targets)
    yield tick_row("ResCP", targets={NUMPY: 12}, window=4096)
    yield tick_row("BCACI", window, {"river": 4}, window=2000)


def sizes():
    """The same tick at other sizes"""
    levels = np.linspace(0.15, 0.95, 9)
    for window in 100, 4999, 50_000:
        for name in "SplitCP", "BCACI", "NexCP":
            yield tick_row(name, {"river": peers.river(window)}, window=window)
    yield tick_row("SplitCP", {"river": peers.river(ties=True)}, ties=True)
    for units, connectivity, window in (
        (16, 0.2, 100),
        (100, 0.01, 1001),
        (333, 0.07, 4999),
        (64, 0.2, 50_000),
        (2048, 0.01, 777),
        (2048, 0.2, 777),
    ):
        yield tick_row("ResCP", units=units, connectivity=connectivity, window=window)
    yield tick_row("ResCP", spectral_radius=2.2, leak=0.65, input_scaling=0.75)
    for name in [name for name in rescp.METHODS if name not in ("ACI", "SplitCP")]:
        yield tick_row(name, ties=True)
        yield tick_row(name, level=levels)
        yield tick_row(name, horizon=range(1, 8))
    for name in "AutoResCP", "BCACI":
        model = {OURS: ticking(*warmed(name, horizon=range(1, 97)))}
        rival = {"conformalforecast": peers.conformalforecast(horizons=96)}
        yield Row(f"{name}(horizon=96 values)", race(model | rival))


def backtests():
    """Backtests, a row of `run` or `fit`"""
    rows = 2000
    for name in rescp.METHODS:
        ours, twin = warmed(name), warmed(name, reference)
        contenders = {
            OURS: running(ours[0].run, ours[1], rows),
            NUMPY: running(twin[0].run, twin[1], rows),
        }
        seconds = {key: value / rows for key, value in race(contenders, rounds=3).items()}
        yield Row(f"{name}.run", seconds, {NUMPY: 8})

    for rows in 101, 20_011:
        y, forecast = Stream().take(rows)
        calls = {
            OURS: lambda y=y, f=forecast: rescp.SplitCP().run(y, f),
            "crepes": peers.crepes(y, forecast),
        }
        yield per_row(f"a new SplitCP's run, {rows:,} rows", calls, rows, {"crepes": 2})
        calls = {
            key: lambda module=module, y=y, f=forecast: module.AutoResCP().fit(y, f)
            for key, module in ((OURS, rescp), (NUMPY, reference))
        }
        yield per_row(f"a new AutoResCP's fit, {rows:,} rows", calls, rows, rounds=1)

    y, forecast = Stream().take(12_000)
    calls = {
        OURS: lambda: rescp.ResCP(window=4096, gamma=0).run(y, forecast),
        NUMPY: lambda: batched.backtest(y, forecast, window=4096),
    }
    ours, theirs = (rescp.winkler(y[19:], *np.array(call())[:, 19:]) for call in calls.values())
    assert abs(ours / theirs - 1) < 0.005, "the two backtests must do the same job"
    yield per_row("ResCP(window=4096).run, NumPy in matrix products", calls, len(y), {NUMPY: 3})


def per_row(job, calls, rows, targets=None, rounds=3):
    seconds = race_calls(calls, rounds)
    return Row(job, {name: value / rows for name, value in seconds.items()}, targets or {})


def reservoirs():
    """The reservoir alone, a step of `Reservoir.run`"""
    inputs = np.random.default_rng(0).standard_normal((200, 1))
    for units, connectivity in (16, 0.2), (100, 0.05), (512, 0.2), (2048, 0.01), (2048, 0.2):
        ours = rescp.Reservoir(units=units, connectivity=connectivity)
        twin = reference.parts.Reservoir(
            rescp.ResCP(units=units, connectivity=connectivity).options, 1
        )
        theirs = peers.reservoirpy(units, connectivity)
        calls = {
            OURS: lambda ours=ours: ours.run(inputs),
            NUMPY: lambda twin=twin: [twin.advance(step) for step in inputs],
            "reservoirpy": lambda theirs=theirs: theirs(inputs),
        }
        job = f"{units} units at {connectivity:.0%}"
        yield per_row(job, calls, len(inputs), {"reservoirpy": 2})


def growth(job, small, large, most):
    seconds = race({"small": small, "large": large})
    details = " and ".join(map(duration, seconds.values()))
    return Figure(job, seconds["large"] / seconds["small"], most=most, details=details)


def scaling():
    """Time for ten times the work, as a multiple"""
    for name in rescp.METHODS:
        model, stream = warmed(name)
        steps = (running(model.run, stream, rows) for rows in (3000, 30_000))
        yield growth(f"{name}: 3,000 to 30,000 steps", *steps, most=11)
        if "window" in model.options:
            windows = (ticking(*warmed(name, window=window)) for window in (2000, 20_000))
            yield growth(f"{name}: a window of 2,000 to 20,000", *windows, most=15)
