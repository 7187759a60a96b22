"""Stage 7: tells the user which rows were unusual."""

from __future__ import annotations

import numpy as np

from rescp._messages import Message, Option
from rescp.tables.frames import Mask, listed
from rescp.tables.table import Table

Text = tuple[str | Option, ...]

AT_CUTOFF: Text = (
    "rows do not lie after their cutoff, so they give their actual and get no bounds",
)
WIDENED: Text = (
    "rows lie more than ",
    Option("horizon"),
    " past the newest actual, so their bounds are widened for that distance",
)
STALLED: Text = (
    "forecasts were issued long after their series' newest actual; check that actuals still arrive",
)
OLD_FORECAST: Text = (
    "forecasts are new or changed, but too old for the state; they keep the bounds issued then, "
    "if any, and a larger ",
    Option("max_delay"),
    " waits longer",
)
OLD_ACTUAL: Text = (
    "actuals are too old for the state to learn from; a larger ",
    Option("max_delay"),
    " waits longer",
)


class Warnings:
    """Collects the rows of the user's table that each warning is about."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._rows: dict[Text, Mask] = {}
        self._others: list[Message] = []

    def add(self, text: Text, rows: Mask | None) -> None:
        if rows is not None and rows.any():
            self._rows[text] = rows | self._rows.get(text, False)

    def nothing_finite(self, warmup: int) -> None:
        self._others.append(
            Message(
                f"no bound is finite: a series first needs {warmup} past errors; give earlier "
                "forecasts and actuals as ",
                Option("history"),
                ", or a lower ",
                Option("level"),
            )
        )

    def messages(self) -> list[Message]:
        return self._others + [
            Message(
                f"{np.count_nonzero(rows)} ",
                *text,
                f" (first: {self._table.describe(rows.argmax())})",
            )
            for text, rows in self._rows.items()
        ]


def replaced(columns: list[str]) -> Message:
    return Message(
        f"the table's own bounds {listed(columns)} are replaced; rename them to keep them"
    )
