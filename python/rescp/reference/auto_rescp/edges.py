"""Values that the actuals keep coming back to and do not pass, such as zero or a rated power."""

from __future__ import annotations

from dataclasses import dataclass

from rescp.reference.running import Repeats, track
from rescp.reference.tuning import tuning


@dataclass(slots=True)
class Edge:
    """The candidate for the floor (outwards = -1) or the ceiling (+1)."""

    outwards: int
    value: float = 0
    share: float = 0
    visits: float = 0
    passes: float = 0
    was_beyond: bool = False

    @property
    def _net_visits(self) -> float:
        return float(self.visits - tuning.edge_visits_per_pass * self.passes)

    @property
    def is_established(self) -> bool:
        return not self.was_beyond and self._net_visits > tuning.edge_visits

    def learn(self, repeats: Repeats, level: float, count: int, block: int) -> None:
        y = repeats.value
        is_candidate = (y == 0 or repeats.count > 0) and self.outwards * (y - level) >= 0
        if y != self.value and is_candidate and self._net_visits < tuning.edge_lapse:
            self.value, self.share, self.visits = y, 0, 0
        is_visit = y == self.value and (repeats.count == 0 or self.visits == 0)
        is_beyond = self.outwards * (y - self.value) > 0
        is_pass = is_beyond and not self.was_beyond and self.visits > tuning.edge_lapse
        memory = tuning.edge_memory * block
        self.visits = track(self.visits, is_visit * memory, 1 / memory)
        self.passes = track(self.passes, is_pass * memory, 1 / memory)
        self.share = track(self.share, y == self.value, tuning.actual_slow_rate, count)
        self.was_beyond = is_beyond


class Edges:
    def __init__(self) -> None:
        self.both = self.floor, self.ceiling = Edge(-1), Edge(1)

    def learn(self, repeats: Repeats, level: float, count: int, block: int) -> None:
        for edge in self.both:
            edge.learn(repeats, level, count, block)

    def holds(self, y: float) -> bool:
        return any(y == edge.value and edge.is_established for edge in self.both)

    def remembers(self, y: float, times: int = 0) -> bool:
        least = times + tuning.edge_forgotten
        return any(y == edge.value and edge.visits > least for edge in self.both)

    def nearest(self, value: float) -> Edge | None:
        established = [edge for edge in self.both if edge.is_established]
        return min(established, key=lambda edge: edge.outwards * (edge.value - value), default=None)

    def errors_to_reach(self, forecast: float) -> tuple[float, float]:
        lower, upper = (
            edge.value - forecast if edge.is_established else edge.outwards * float("inf")
            for edge in self.both
        )
        return lower, upper
