"""ResCP, with exact float32 cosines."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from rescp.reference.clock import Actual, Clock, Interval, Target
from rescp.reference.parts import (
    LevelControl,
    Reservoir,
    SortedWindow,
    Standardiser,
    errors_to_resolve,
)

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from rescp._arrays import Floats


@dataclass(slots=True)
class Query:
    direction: NDArray[np.float32]
    number: int | None = None  # in its store, once an error has come for it


class Store:
    """The latest states, numbered in order of arrival."""

    def __init__(self, capacity: int, units: int) -> None:
        self.states = np.zeros((capacity, units), np.float32)
        self.count = 0

    def push(self, direction: NDArray[np.float32]) -> int:
        self.states[self.count % len(self.states)] = direction
        self.count += 1
        return self.count - 1

    def cosines(self, direction: NDArray[np.float32]) -> NDArray[np.float32]:
        return self.states[: self.count] @ direction


class ResCP(Clock):
    def _warmup(self, level: float) -> int:
        return errors_to_resolve((1 + level) / 2 if self.side == "both" else level)

    def _start(self) -> None:
        options = self.options
        self._shared = options["n_features"] == 0  # one query and one scan for all horizons
        self._standardisers = [Standardiser() for _ in range(1 + options["n_features"])]
        self._reservoir = Reservoir(options, n_inputs=len(self._standardisers))
        self._control = LevelControl(self, options["gamma"])

        size, learners = options["window"], len(self.learner_leads)
        self._windows = [SortedWindow(size) for _ in range(learners)]
        self._state_numbers = np.zeros((learners, size), np.intp)
        if self._shared:
            spread = max(self.leads) - min(self.leads)
            capacity = size + (spread + options["max_delay"] if spread else 0)
            self._stores = [Store(capacity, options["units"])] * learners
        else:
            self._stores = [Store(size, options["units"]) for _ in range(learners)]
        age = np.arange(size, 0, -1.0)
        self._decay = {
            "ramp": age[::-1].copy(),
            "inverse": 1 / age,
            "exponential": options["forgetting"] ** (age - 1),
            "none": np.ones(size),
        }[options["decay"]]

    def _inputs(self, standardised_error: float, x: Any) -> list[float]:
        return [
            standardised_error,
            *(one.standardised(x[i]) for i, one in enumerate(self._standardisers[1:])),
        ]

    def _issue(self, targets: list[Target]) -> None:
        query = similarities = None
        for target in targets:
            if query is None or not self._shared:
                query, similarities = self._query(target), None
            target.context = query
            if not target.warm_level:
                continue
            if similarities is None:
                cosines = self._stores[target.learner].cosines(query.direction)
                similarities = np.exp((cosines - cosines.max()) / self.options["temperature"])
            errors, positions = self._windows[target.learner].in_order()
            below = self._weights(target.learner, similarities)[positions].cumsum()
            for index in range(len(self.levels)):
                target.intervals.append(self._interval(errors, below, target.learner, index))

    def _query(self, target: Target) -> Query:
        state = self._reservoir.state
        if not self._shared:
            state = self._reservoir.peek(self._inputs(0, target.x))
        return Query(state / (np.sqrt(state @ state) or 1))

    def _weights(self, learner: int, similarities: NDArray[np.float32]) -> Floats:
        window, store = self._windows[learner], self._stores[learner]
        n = window.size
        if len(self._windows) < len(self.leads) or len(store.states) > window.capacity:
            numbers = self._state_numbers[learner, :n]
            found = similarities[numbers % len(store.states)]
            has_left = numbers < store.count - len(store.states)
            similarities = np.where(has_left, similarities.mean(), found)
        decay = self._decay[:n] if self.options["decay"] == "ramp" else self._decay[-n:]
        weights: Floats = similarities * window.by_position(decay)
        return weights

    def _interval(self, errors: Floats, below: Floats, learner: int, index: int) -> Interval:
        """`below` is the weight at or below each sorted error."""
        level, total = self._control.level(learner, index), below[-1]
        if level >= 1:
            reach = self._control.excess(learner, index, 1) * max(-errors[0], errors[-1])
            return errors[0] - reach, errors[-1] + reach
        spare = (1 - level) * total
        if self.side == "both" and self.options["shortest"]:
            starts = np.concatenate(((0,), below[: below.searchsorted(spare, "right")]))
            ends = below[:-1].searchsorted(starts + (total - spare))
            first = np.argmin(errors[ends] - errors[: len(ends)])
            return errors[first], errors[ends[first]]
        tail = spare / 2 if self.side == "both" else spare
        return errors[below.searchsorted(tail, "right")], errors[below.searchsorted(total - tail)]

    def _learn(self, actual: Actual, targets: list[Target]) -> None:
        for target in targets:
            self._control.learn(actual, target)
            query: Query = target.context
            if query.number is None:
                query.number = self._stores[target.learner].push(query.direction)
            position = self._windows[target.learner].push(actual.value - target.forecast)
            self._state_numbers[target.learner, position] = query.number
        if actual.newest and targets:
            freshest = targets[0]
            error = actual.value - freshest.forecast
            self._standardisers[0].learn(error)
            for i, standardiser in enumerate(self._standardisers[1:]):
                standardiser.learn(freshest.x[i])
            self._reservoir.advance(
                self._inputs(self._standardisers[0].standardised(error), freshest.x)
            )
