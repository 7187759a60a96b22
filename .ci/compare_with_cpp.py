"""Checks that an example's tick_loop continues every method's checkpoint as Python does."""

import argparse
import io
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import rescp
from rescp.demo import simulate_load

LEVEL = 0.9
FITTED = 4000


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--tolerance", type=float, help="in Winkler score; without it, every bit must agree"
    )
    parser.add_argument("command", nargs=argparse.REMAINDER, help="what runs tick_loop")
    arguments = parser.parse_args()

    y, forecast = simulate_load(hours=FITTED + 3000)
    y[::50] = np.nan
    ticks = io.StringIO()
    np.savetxt(ticks, np.column_stack([forecast, y])[FITTED:])

    failed = 0
    for name, method in rescp.METHODS.items():
        model = method(level=LEVEL)
        if "season" in model.options:
            model = model.replace(season=24)
        with tempfile.TemporaryDirectory() as folder:
            checkpoint = Path(folder, "model.rescp")
            model.fit(y[:FITTED], forecast[:FITTED]).save(checkpoint)
            printed = subprocess.check_output(
                [*arguments.command, checkpoint], input=ticks.getvalue(), text=True
            )
        found = np.loadtxt(io.StringIO(printed)).T
        expected = model.run(y[FITTED:], forecast[FITTED:])
        scores = [rescp.winkler(y[FITTED:], *bounds, LEVEL) for bounds in (found, expected)]
        change = scores[0] / scores[1] - 1
        if np.array_equal(found, expected):
            print(f"{name}: identical")
        else:
            print(f"{name}: the Winkler score differs by {change:+.4%}")
            failed += arguments.tolerance is None or not abs(change) <= arguments.tolerance
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
