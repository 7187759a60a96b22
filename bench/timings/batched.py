"""The fastest ResCP backtest that we can write in NumPy: similarities by matrix products."""

import numpy as np

import rescp
from rescp.reference.parts import Reservoir, Standardiser


def backtest(y, forecast, window, level=0.9, temperature=0.1, block=128):
    """`ResCP(window=window, gamma=0).run(y, forecast)`."""
    errors = y - forecast
    reservoir, scaler = Reservoir(rescp.ResCP().options, 1), Standardiser()
    states = np.empty((len(y), len(reservoir.state)), np.float32)
    for step, error in enumerate(errors.tolist()):
        states[step] = reservoir.state
        scaler.learn(error)
        reservoir.advance([scaler.standardised(error)])
    states[1:] /= np.maximum(np.linalg.norm(states[1:], axis=1, keepdims=True), 1e-30)

    bounds = np.tile([[-np.inf], [np.inf]], len(y))
    for start in range(19, len(y), block):
        steps = np.arange(start, min(start + block, len(y)))
        first = max(start - window, 0)
        past = first + np.argsort(errors[first : steps[-1]])
        weights = (states[steps] / np.float32(temperature)) @ states[past].T
        np.exp(weights, out=weights)
        before_oldest = np.maximum(steps - window, 0).astype(np.float32)[:, None] - 1
        ramp = np.maximum(past.astype(np.float32) - before_oldest, 0)
        ramp *= past < steps[:, None]
        weights *= ramp
        values = errors[past]
        for step, below in zip(steps, weights.cumsum(axis=1), strict=True):
            wanted = np.float32(level) * below[-1]
            starts = np.concatenate(
                ((np.float32(0),), below[: below.searchsorted(below[-1] - wanted)])
            )
            ends = below[:-1].searchsorted(starts + wanted)
            best = np.argmin(values[ends] - values[: len(ends)])
            bounds[:, step] = values[best], values[ends[best]]
    return bounds + forecast
