"""Models inside Numba's compiled functions."""

import numba

import rescp
from timings.races import OURS, Row, race
from timings.streams import ticking, warmed


@numba.njit
def play(model, y, forecast):
    for t in range(len(y)):
        model.predict(forecast[t])
        model.update(y[t])


def in_numba(model, stream):
    play(model, *stream.take(1))  # compiles

    def prepare(count):
        data = stream.take(count)
        return lambda: play(model, *data)

    return prepare


def numba_ticks():
    """One predict and update in Numba, beside the loop in Python"""
    for name in rescp.METHODS:
        contenders = {OURS: in_numba(*warmed(name)), "Python": ticking(*warmed(name))}
        yield Row(name, race(contenders), {"Python": 0.95 if name == "ResCP" else 1})
