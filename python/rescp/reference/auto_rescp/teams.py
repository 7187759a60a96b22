"""Learners of neighbouring leads, which have in common what has no unit."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from rescp.reference.tuning import tuning

if TYPE_CHECKING:
    from rescp._arrays import Floats
    from rescp.reference.clock import Target
    from rescp.reference.readout import Ridge


@dataclass(eq=False)
class Team:
    leads: list[int]
    readouts: dict[str, Ridge] = field(default_factory=dict)
    usual_sizes: Floats = field(default_factory=lambda: np.zeros(0))  # of the level features
    usual_count: int = 0

    @property
    def is_shared(self) -> bool:
        return len(self.leads) > 1

    def teacher(self, targets: list[Target]) -> Target:
        """Of the team's targets at one tick."""
        issue_time = targets[0].step - targets[0].lead + 1
        return targets[issue_time * 0x6A09E667 % 2**32 * len(targets) // 2**32]


def form_teams(leads: list[int], pool: int | None) -> list[Team]:
    """The team of each learner, given their leads."""
    all_alone = pool is not None or len(leads) <= tuning.most_lone_learners
    teams: list[Team] = []
    for lead in leads:
        if all_alone or len(teams) < 2 or lead > tuning.team_lead_ratio * teams[-1].leads[0]:
            teams.append(Team([lead]))
        else:
            teams[-1].leads.append(lead)
            teams.append(teams[-1])
    return teams
