"""A backtest in which each interval decides a trade, compiled by Numba."""

import copy

import numba
import numpy as np

import rescp


@numba.njit
def trade_the_breakouts(model, prices):
    """Bets for one step against each price that leaves its interval."""
    lower, upper = np.full(len(prices), np.nan), np.full(len(prices), np.nan)
    position = profit = 0.0
    for t in range(1, len(prices)):
        lower[t], upper[t] = model.predict(prices[t - 1])
        model.update(prices[t])
        profit += position * (prices[t] - prices[t - 1])
        position = 1.0 if prices[t] < lower[t] else -1.0 if prices[t] > upper[t] else 0.0
    return lower[1:], upper[1:], profit


prices = np.round(500 + 0.1 * np.random.default_rng(0).standard_t(4, 20_000).cumsum(), 2)
model = rescp.AutoResCP(level=0.95, tick=0.01)
in_python = copy.copy(model).run(prices[1:], prices[:-1])

lower, upper, profit = trade_the_breakouts(model, prices)
assert np.array_equal((lower, upper), in_python)
print(f"coverage {model.stats()['coverage']:.1%}, profit {profit:.2f}")
