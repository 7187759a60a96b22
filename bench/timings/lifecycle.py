"""Checkpoints and start-up."""

import pickle
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import rescp
from rescp import reference
from timings.races import NUMPY, OURS, Figure, Row, race_calls
from timings.streams import warmed


def checkpoints():
    """Checkpoints, beside a pickle of the NumPy model"""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model")
        for name in rescp.METHODS:
            model, twin = warmed(name)[0], warmed(name, reference)[0]
            trips = {
                OURS: lambda model=model: rescp.from_bytes(model.to_bytes()),
                NUMPY: lambda twin=twin: pickle.loads(pickle.dumps(twin)),
            }
            job = f"{name} to bytes and back, {len(model.to_bytes()) / 1000:.0f} KB"
            yield Row(job, race_calls(trips))
        model = warmed("AutoResCP")[0]
        buffer = bytearray(model.snapshot_size())
        for job, call in (
            ("snapshot", lambda: model.snapshot(buffer)),
            ("save, synced", lambda: model.save(path)),
            ("load", lambda: rescp.load(path)),
        ):
            yield Row(f"AutoResCP {job}", race_calls({OURS: call}))


def in_new_process(setup, statement):
    """Median milliseconds, with nothing cached from an earlier call."""
    program = (
        f"import time; {setup}; start = time.perf_counter(); {statement};"
        "print(1000 * (time.perf_counter() - start))"
    )
    command = [sys.executable, "-c", program]
    return statistics.median(float(subprocess.check_output(command)) for _ in range(5))


def startup():
    """Start-up, in milliseconds"""
    yield Figure(
        "import rescp, after NumPy", in_new_process("import numpy", "import rescp"), most=30
    )
    for name in rescp.METHODS:
        most = 5 if name == "AutoResCP" else float("inf")
        yield Figure(f"{name}()", in_new_process("import rescp", f"rescp.{name}()"), most=most)
