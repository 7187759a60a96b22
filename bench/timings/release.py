"""Races an earlier release, which runs the same contenders in a Python of its own."""

import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np

import rescp
from timings.races import OURS, Row, race, repeated
from timings.streams import cutoff_table, ticking, warmed, warmed_panel

RELEASE = "release"


def tick(name, **options):
    return ticking(*warmed(name, **options))


def panel_step(**options):
    return ticking(*warmed_panel("AutoResCP", 300, horizon=range(1, 25), **options))


def table_run(every, **options):
    table = cutoff_table(10_000_000, 1000, range(1, 25), every)
    return repeated(lambda: rescp.intervals(table, **options))


class Elsewhere:
    """The contender that `make(**options)` gives in another Python."""

    def __init__(self, python, make, options):
        self.process = subprocess.Popen(
            [python, "-c", "from timings.release import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])},
        )
        self.ask((make, options))

    def ask(self, request):
        pickle.dump(request, self.process.stdin)
        self.process.stdin.flush()
        pickle.load(self.process.stdout)

    def __call__(self, count):
        self.ask(count)
        return lambda: self.ask("work")


def serve():
    def requests():
        while sys.stdin.buffer.peek():
            yield pickle.load(sys.stdin.buffer)
            pickle.dump("done", sys.stdout.buffer)
            sys.stdout.buffer.flush()

    asked = requests()
    make, options = next(asked)
    prepare = make(**options)
    for count in asked:
        work = prepare(count)
        next(asked)
        work()


def against_release(python):
    """Beside the release in `--release`"""
    if python is None:
        return

    def row(job, target, make, ours=None, rounds=11, **options):
        theirs = Elsewhere(python, make, options)
        with theirs.process:
            contenders = {OURS: make(**options, **ours or {}), RELEASE: theirs}
            return Row(job, race(contenders, rounds, slice_seconds=0.1), {RELEASE: target})

    for name in rescp.METHODS:
        yield row(f"a tick of {name}", 1.4 if name == "AutoResCP" else 1, tick, name=name)
    for options in {"season": 24}, {"horizon": 24}, {"horizon": np.arange(1, 25), "season": 24}:
        job = ", ".join(f"{k}={'24 values' if np.ndim(v) else v}" for k, v in options.items())
        yield row(f"a tick of AutoResCP({job})", 1, tick, name="AutoResCP", **options)
    for name in "AutoResCP", "ResCQR", "BCACI":
        yield row(
            f"a tick of {name} at 9 levels", 1, tick, name=name, level=np.linspace(0.15, 0.95, 9)
        )
        yield row(f"a tick of {name} at 7 horizons", 1, tick, name=name, horizon=range(1, 8))
    yield row("a step of 300 series x 24 horizons", 2.5, panel_step)
    for job, every, ours in (
        ("a cutoff every day", 24, None),
        ("a cutoff every hour", 1, None),
        ("a cutoff every hour, share=False", 1, {"share": False}),
    ):
        yield row(f"ten million rows, {job}", 1.5, table_run, ours, rounds=1, every=every)
