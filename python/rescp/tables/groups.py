"""Splits a table's rows into the groups that `evaluate` scores apart."""

from __future__ import annotations

from contextlib import suppress
from typing import Any, NoReturn

import numpy as np

from rescp._messages import Message, Option
from rescp.tables import labels, zones
from rescp.tables.frames import Codes, Ints, listed
from rescp.tables.table import Table
from rescp.tables.times import INTEGERS

_CLOCK = ("hour", "weekday")
_THURSDAY = 3  # 1 January 1970, where Monday is 0


class Groups:
    """`rows` holds each group's row numbers, by series and then time."""

    def __init__(self, table: Table, by: list[str], order: Ints, lead: Ints) -> None:
        self._table = table
        self._labels: dict[str, Ints | None] = {}  # every row's, or None for a column's own
        keys = [self._key(name, lead) for name in dict.fromkeys(by)]
        if "horizon" in by and not len(order := order[lead[order] > 0]):
            raise ValueError(
                Message(
                    "scores by horizon need rows that lie after their cutoff, and none does; "
                    "check ",
                    Option("cutoff_col"),
                )
            )
        self.rows = [order]
        if keys:
            order = order[np.lexsort([key[order] for key in reversed(keys)])]
            changes = np.logical_or.reduce([np.diff(key[order]) != 0 for key in keys])
            self.rows = np.split(order, np.flatnonzero(changes) + 1)

    def columns(self, repeats: int) -> dict[str, Any]:
        """Return the groups' labels, so many times over. A column keeps its type."""
        firsts = np.tile([rows[0] for rows in self.rows], repeats)
        return {
            name: self._table.frame.column(name).take(firsts) if values is None else values[firsts]
            for name, values in self._labels.items()
        }

    def _key(self, name: str, lead: Ints) -> Ints | Codes:
        """Return a number for each row, by which the groups are told apart and ordered."""
        table = self._table
        if name == "series":
            if not table.keys.ids:
                _refuse("series", "the column of series names", "id_col")
            self._labels.update(dict.fromkeys(table.keys.ids))
            return table.codes
        if name == "horizon":
            if table.cutoff is None:
                _refuse("horizon", "the column of issue times", "cutoff_col")
            self._labels[name] = lead
            return lead
        if table.has(name):
            self._labels[name] = None
            return _ranks(labels.distinct(table.frame.column(name)))
        if name not in _CLOCK:
            choices = dict.fromkeys(["series", "horizon", *_CLOCK, *table.columns])
            raise ValueError(Message(Option("by"), f" takes {listed(choices)}, got {name!r}"))
        if table.time_kind == INTEGERS:
            _refuse(repr(name), f"timestamps, but {table.keys.time!r} holds integers", "time_col")
        local = table.time if table.zone is None else zones.to_local(table.zone, table.time)
        key = local // zones.HOUR % 24 if name == "hour" else (local // zones.DAY + _THURSDAY) % 7
        self._labels[name] = key
        return key


def _ranks(found: labels.Labels) -> Ints:
    """Return each row's place among the sorted values, with nulls last."""
    order = list(range(len(found.values)))
    with suppress(TypeError):  # values that cannot be compared stay in order of appearance
        order = sorted(order, key=found.values.__getitem__)
    return np.argsort([*order, len(order)])[found.codes]


def _refuse(name: str, needed: str, option: str) -> NoReturn:
    raise ValueError(Message(f"scores by {name} need {needed}; set ", Option(option)))
