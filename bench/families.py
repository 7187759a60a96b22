"""Simulated series of many kinds, each with the forecast that a user might have for it.

A family takes a generator, a length and a lead, and returns actuals and forecasts. `TUNED` were in
view while AutoResCP's defaults were chosen, and `HELD_BACK` were not.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

DAY = 24


class Family(NamedTuple):
    draw: Callable
    season: int | None


TUNED: dict[str, Family] = {}
HELD_BACK: dict[str, Family] = {}


def family(group, season=None):
    def register(draw):
        group[draw.__name__] = Family(draw, season)
        return draw

    return register


def persistent(noise, memory):
    values = noise.copy()
    for i in range(1, len(values)):
        values[i] += memory * values[i - 1]
    return values


def last_known(values, lead):
    """A series `lead` steps longer than wanted, and its naive forecast."""
    return values[lead:], values[:-lead]


def spells(rng, n, share, length):
    """A mask that is true for about `share` of the steps, in runs of about `length`."""
    starts = rng.random(n) < share / length
    mask = np.zeros(n, bool)
    for start in np.flatnonzero(starts):
        mask[start : start + rng.integers(length // 2, 3 * length // 2 + 1)] = True
    return mask


def daily(n, low, high):
    return low + (high - low) * np.sin(np.pi * np.arange(n) / DAY) ** 2


def garch(rng, n, degrees=6):
    shocks = rng.standard_t(degrees, n) * np.sqrt(1 - 2 / degrees)
    variance = 1.0
    for i in range(n):
        shocks[i] *= np.sqrt(variance)
        variance = 0.02 + 0.08 * shocks[i] ** 2 + 0.9 * variance
    return shocks


@family(TUNED)
def gaussian(rng, n, lead):
    return 10 + rng.standard_normal(n), np.full(n, 10.0)


@family(TUNED, season=DAY)
def biased(rng, n, lead):
    return daily(n, 50, 80) + 5 + rng.standard_normal(n), daily(n, 50, 80)


@family(TUNED)
def random_walk(rng, n, lead):
    return last_known(rng.standard_normal(n + lead).cumsum(), lead)


@family(TUNED, season=DAY)
def persistent_errors(rng, n, lead):
    return daily(n, 100, 150) + persistent(rng.standard_normal(n), 0.9), daily(n, 100, 150)


@family(TUNED)
def small_counts(rng, n, lead):
    return rng.poisson(1.5, n), np.full(n, 1.5)


@family(TUNED, season=DAY)
def seasonal_counts(rng, n, lead):
    return rng.poisson(daily(n, 0.5, 12)), daily(n, 0.5, 12)


@family(TUNED)
def rare_counts(rng, n, lead):
    return rng.poisson(0.15, n), np.full(n, 0.15)


@family(TUNED, season=7)
def intermittent(rng, n, lead):
    return (rng.random(n) < 0.1) * rng.lognormal(2, 1, n), np.full(n, 1.2)


@family(TUNED)
def intermittent_smoothed(rng, n, lead):
    y = (rng.random(n + lead) < 0.3) * rng.gamma(2, 5, n + lead)
    return y[lead:], 3 + persistent(0.05 * (y - 3), 0.95)[:-lead]


@family(TUNED)
def coarse_price(rng, n, lead):
    return last_known(np.round(100 + 0.006 * rng.standard_normal(n + lead).cumsum(), 2), lead)


@family(TUNED)
def thinly_traded(rng, n, lead):
    trades = rng.random(n + lead) < np.where(np.arange(n + lead) // 400 % 2, 1, 0.15)
    return last_known(50 + (trades * 0.1 * rng.standard_normal(n + lead)).cumsum(), lead)


@family(TUNED)
def halts(rng, n, lead):
    moves = rng.standard_normal(n + lead) * ~spells(rng, n + lead, 0.1, 30)
    return last_known(1000 + moves.cumsum(), lead)


@family(TUNED)
def uniform(rng, n, lead):
    return rng.random(n), np.full(n, 0.5)


@family(TUNED)
def u_shaped(rng, n, lead):
    return rng.beta(0.4, 0.4, n), np.full(n, 0.5)


@family(TUNED)
def two_valued(rng, n, lead):
    return rng.choice([-5, 5], n) + 0.3 * rng.standard_normal(n), np.zeros(n)


@family(TUNED)
def coin(rng, n, lead):
    return rng.random(n) < 0.3, np.full(n, 0.3)


@family(TUNED)
def student(rng, n, lead):
    return rng.standard_t(2.5, n), np.zeros(n)


@family(TUNED)
def lognormal(rng, n, lead):
    return rng.lognormal(0, 1, n), np.ones(n)


@family(TUNED)
def spikes(rng, n, lead):
    return 40 + rng.standard_normal(n) + (rng.random(n) < 0.03) * rng.exponential(40, n), np.full(
        n, 40.0
    )


@family(TUNED)
def clustered_returns(rng, n, lead):
    return last_known(garch(rng, n + lead).cumsum(), lead)


@family(TUNED)
def wind_farm(rng, n, lead):
    wind = 8 + 0.9 * persistent(rng.standard_normal(n), 0.97)
    seen = wind + persistent(0.6 * rng.standard_normal(n), 0.8)
    return tuple(100 * np.clip((speed - 3) / 9, 0, 1) ** 2 for speed in (wind, seen))


@family(TUNED, season=DAY)
def solar(rng, n, lead):
    sun = np.maximum(daily(n, -0.6, 1), 0)
    return sun * np.clip(0.7 + 0.12 * persistent(rng.standard_normal(n), 0.8), 0.05, 1), 0.7 * sun


@family(TUNED)
def saturated(rng, n, lead):
    return np.minimum(95 + 8 * rng.standard_normal(n), 100), np.full(n, 94.0)


@family(TUNED)
def growing(rng, n, lead):
    level = np.exp(0.002 * np.arange(n))
    return level * (1 + 0.1 * rng.standard_normal(n)), level


@family(TUNED)
def lagging_trend(rng, n, lead):
    return last_known((0.5 + rng.standard_normal(n + lead)).cumsum(), lead)


@family(TUNED, season=DAY)
def shutdowns(rng, n, lead):
    plan = daily(n, 800, 1200) * np.where(spells(rng, n, 0.04, DAY), 0.5, 1)
    noise = persistent(8 * rng.standard_normal((2, n)).T, 0.9).T
    return plan + noise[0], plan + noise[1]


@family(TUNED, season=DAY)
def dropouts(rng, n, lead):
    y = daily(n, 4500, 5500) + 50 * rng.standard_normal(n)
    return np.where(spells(rng, n, 0.01, 6), 0, y), daily(n, 4500, 5500)


@family(TUNED)
def level_shifts(rng, n, lead):
    return (5 * (rng.random(n) < 0.003) * rng.standard_normal(n)).cumsum() + rng.standard_normal(
        n
    ), np.zeros(n)


@family(HELD_BACK, season=7)
def overdispersed_counts(rng, n, lead):
    mean = np.tile([3, 3, 3, 4, 6, 9, 2], n // 7 + 1)[:n]
    return rng.negative_binomial(2, 2 / (2 + mean)), mean


@family(HELD_BACK)
def pack_sizes(rng, n, lead):
    return rng.choice([0, 6, 12, 48], n, p=[0.7, 0.18, 0.1, 0.02]), np.full(n, 3.2)


@family(HELD_BACK)
def obsolescence(rng, n, lead):
    chance = 0.05 + 0.6 * np.exp(-np.arange(n) / 600)
    return (rng.random(n) < chance) * rng.integers(1, 9, n), 4.5 * chance


@family(HELD_BACK)
def policy_rate(rng, n, lead):
    moves = rng.choice([-0.25, 0, 0.25], n + lead, p=[0.02, 0.96, 0.02])
    return last_known(20 + moves.cumsum(), lead)


@family(HELD_BACK)
def schedule_mostly_met(rng, n, lead):
    plan = 50 + 5 * persistent(rng.standard_normal(n), 0.9)
    return plan - (rng.random(n) < 0.25) * rng.exponential(4, n), plan


@family(HELD_BACK)
def percentages(rng, n, lead):
    share = 1 / (1 + np.exp(-2 - 0.3 * persistent(rng.standard_normal(n + lead), 0.95)))
    return last_known(100 * share, lead)


@family(HELD_BACK)
def three_clusters(rng, n, lead):
    return rng.choice([-10, 0, 4], n, p=[0.15, 0.6, 0.25]) + rng.normal(0, 0.2, n), np.zeros(n)


@family(TUNED)
def on_and_off(rng, n, lead):
    return 20 * spells(rng, n, 0.5, 10) + rng.normal(5, 0.5, n), np.full(n, 13.0)


@family(HELD_BACK)
def pareto_claims(rng, n, lead):
    return rng.pareto(2.2, n), np.full(n, 0.8)


@family(HELD_BACK, season=DAY)
def congested_link(rng, n, lead):
    demand = daily(n, 40, 115)
    return np.minimum(demand + 6 * persistent(rng.standard_normal(n), 0.6), 100), np.minimum(
        demand, 100
    )


@family(HELD_BACK)
def compounding_price(rng, n, lead):
    return last_known(np.exp((0.001 + 0.015 * rng.standard_t(5, n + lead)).cumsum()), lead)


@family(HELD_BACK, season=7)
def promotions(rng, n, lead):
    plan = 200 + 300.0 * spells(rng, n, 0.05, 4)
    return plan + 15 * rng.standard_normal(n), plan


@family(HELD_BACK)
def nightly_close(rng, n, lead):
    is_open = np.arange(n + lead) % 60 < 40
    return last_known(500 + (is_open * garch(rng, n + lead)).cumsum(), lead)


@family(HELD_BACK)
def queue_length(rng, n, lead):
    walk = (rng.poisson(0.8, n + lead) - 1).cumsum()
    return last_known(walk - np.minimum.accumulate(np.minimum(walk, 0)), lead)


@family(HELD_BACK)
def rainfall(rng, n, lead):
    return spells(rng, n, 0.3, 4) * np.round(rng.gamma(0.7, 6, n), 1), np.full(n, 1.1)


@family(HELD_BACK)
def imbalance_price(rng, n, lead):
    is_short = persistent(rng.standard_normal(n), 0.7) > 0
    return np.where(is_short, 90 + rng.exponential(15, n), 30 - rng.exponential(8, n)), np.full(
        n, 60.0
    )


@family(HELD_BACK, season=DAY)
def battery(rng, n, lead):
    plan = np.clip(daily(n, -30, 130), 0, 100)
    return np.clip(daily(n, -30, 130) + 5 * persistent(rng.standard_normal(n), 0.8), 0, 100), plan


@family(HELD_BACK)
def ratings(rng, n, lead):
    return rng.choice(5, n, p=[0.08, 0.04, 0.08, 0.25, 0.55]) + 1, np.full(n, 4.15)


@family(HELD_BACK)
def swing(rng, n, lead):
    return np.sin(np.arange(n) / 5.9 + rng.uniform(0, 7)) + 0.1 * rng.standard_normal(n), np.zeros(
        n
    )


@family(HELD_BACK)
def calming(rng, n, lead):
    return rng.laplace(0, 1 + 9 * np.exp(-np.arange(n) / 300)), np.zeros(n)
