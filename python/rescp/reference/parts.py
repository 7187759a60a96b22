"""Pieces that several reference methods use."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np

import rescp
from rescp.reference.running import clip
from rescp.reference.tuning import tuning

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from rescp._arrays import Floats
    from rescp.reference.clock import Actual, Clock, Target


def conformal_rank(n: int, level: float) -> int:
    return math.ceil((n + 1) * level * (1 - 1e-14))


def errors_to_resolve(level: float) -> int:
    return math.ceil(level / (1 - level) * (1 - 1e-9))


def interpolated_quantiles(values: Floats, lower: float, upper: float) -> Floats:
    """Of sorted values, those that cut off these shares of a new one, between conformal ranks."""
    bounds = []
    for share in lower, 1 - upper:
        rank = min(max(share * (len(values) + 1) - 1, 0), len(values) - 1)
        low, high = values[int(rank)], values[min(int(rank) + 1, len(values) - 1)]
        bounds.append(low + rank % 1 * (high - low))
    return np.array(bounds)


class Window:
    """The latest values in a ring."""

    def __init__(self, capacity: int) -> None:
        self.values = np.zeros(capacity)
        self.capacity = capacity
        self.size = self.next = 0

    def push(self, value: float) -> int:
        position = self.next
        self.values[position] = value
        self.next = (position + 1) % self.capacity
        self.size = min(self.size + 1, self.capacity)
        return position

    def by_position(self, oldest_first: NDArray[Any]) -> NDArray[Any]:
        older = self.size - self.next
        return np.concatenate((oldest_first[older:], oldest_first[:older]))


class SortedWindow(Window):
    """A window that also keeps its values in order, by insertion, with the position of each."""

    def __init__(self, capacity: int) -> None:
        super().__init__(capacity)
        self._sorted = np.zeros(capacity)
        self._positions = np.zeros(capacity, dtype=np.intp)

    def push(self, value: float) -> int:
        held = self._sorted[: self.size]
        is_full = self.size == self.capacity
        gap = int(held.searchsorted(self.values[self.next])) if is_full else self.size
        place = int(held.searchsorted(value, "right"))
        if place > gap:
            place -= 1
            source, destination = slice(gap + 1, place + 1), slice(gap, place)
        else:
            source, destination = slice(place, gap), slice(place + 1, gap + 1)
        position = super().push(value)
        for items, item in ((self._sorted, value), (self._positions, position)):
            items[destination] = items[source]
            items[place] = item
        return position

    def in_order(self) -> tuple[Floats, NDArray[np.intp]]:
        return self._sorted[: self.size], self._positions[: self.size]


class LevelControl:
    """ACI: alpha_t <- alpha_t + gamma (alpha - miss), within limits."""

    def __init__(self, clock: Clock, gamma: float) -> None:
        self._nominal = clock.levels
        self._rates = [gamma / math.sqrt(lead) for lead in clock.learner_leads]
        self._shifts = [[0.0] * len(clock.levels) for _ in clock.learner_leads]

    def level(self, learner: int, index: int) -> float:
        return self._nominal[index] + self._shifts[learner][index]

    def excess(self, learner: int, index: int, resolvable: float) -> float:
        return max(self.level(learner, index) - resolvable, 0) / (1 - self._nominal[index])

    def learn(self, actual: Actual, target: Target) -> None:
        rate, shifts = self._rates[target.learner], self._shifts[target.learner]
        if not rate:
            return
        for index, interval in enumerate(target.intervals):
            if self._nominal[index] > target.warm_level:
                continue
            alpha = 1 - self._nominal[index]
            is_hollow = target.is_point(index) or actual.value != actual.reachable
            least = min(shifts[index], 0) if is_hollow else -min(alpha, self._nominal[index] / 2)
            moved = shifts[index] + rate * (actual.misses(interval) - alpha)
            shifts[index] = min(max(moved, least), 6 * alpha)


class Standardiser:
    """A running mean and deviation that one glitch cannot ruin."""

    def __init__(self) -> None:
        self._count, self._mean, self._variance = 0, 0.0, 0.0

    def standardised(self, value: float) -> float:
        if math.isnan(value) or self._variance == 0:
            return 0.0
        return clip((value - self._mean) / math.sqrt(self._variance), tuning.standardiser_limit)

    def relative_size(self, value: float) -> float:
        usual = math.sqrt(self._mean**2 + self._variance)
        return 1 if math.isnan(value) or usual == 0 else abs(value) / usual

    def learn(self, value: float) -> None:
        if math.isnan(value):
            return
        self._count = min(self._count + 1, tuning.standardiser_memory)
        gap = value - self._mean
        if self._count > tuning.standardiser_guard_after and self._variance > 0:
            gap = clip(gap, tuning.standardiser_limit * math.sqrt(self._variance))
        rate = 1 / self._count
        self._mean += rate * gap
        self._variance = (1 - rate) * (self._variance + rate * gap * gap)


class Reservoir:
    """The weights of `rescp.Reservoir`, in float32 BLAS."""

    _OPTIONS = "units connectivity spectral_radius leak input_scaling bias_scaling seed"

    def __init__(self, options: dict[str, Any], n_inputs: int) -> None:
        own = {name: options[name] for name in self._OPTIONS.split()}
        drawn = rescp.Reservoir(n_inputs=n_inputs, **own)
        self._weights, self._bias = drawn.weights, drawn.bias
        self._input_weights = drawn.input_weights.T.copy()
        self._leak = drawn.leak
        self.state = drawn.state
        self._drive = self._bias

    def peek(self, inputs: Any) -> NDArray[np.float32]:
        drive = self._drive + np.dot(np.asarray(inputs, np.float32), self._input_weights)
        state: NDArray[np.float32] = (1 - self._leak) * self.state + self._leak * np.tanh(drive)
        return state

    def advance(self, inputs: Any) -> None:
        self.state = self.peek(inputs)
        self._drive = self._weights @ self.state + self._bias
