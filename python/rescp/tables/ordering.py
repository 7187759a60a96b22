"""Sorts a finished table's rows, and counts their leads."""

from __future__ import annotations

from typing import Any

import numpy as np

from rescp.tables import schedule
from rescp.tables.frames import NO_TIME, Ints
from rescp.tables.table import Table


def in_time_order(table: Table) -> tuple[Ints, Ints]:
    """Return the row numbers by series, time and cutoff, and every row's lead (0 for none)."""
    if not len(table):
        raise ValueError("the table has no rows")
    time, cutoff = table.time, table.cutoff
    keys: list[Any] = [time, table.codes] if cutoff is None else [cutoff, time, table.codes]
    order, lead = np.lexsort(keys), np.zeros(len(table), np.int64)
    repeats = np.logical_and.reduce([np.diff(key[order]) == 0 for key in keys])
    if repeats.any():
        raise ValueError(f"two rows have {table.describe(order[1:][repeats].min())}; drop one")
    if cutoff is not None:
        for rows in np.split(order, np.flatnonzero(np.diff(table.codes[order])) + 1):
            rows = rows[(cutoff[rows] != NO_TIME) & (cutoff[rows] < time[rows])]
            if len(rows):
                rows = rows[np.argsort(cutoff[rows], kind="stable")]
                lead[rows] = schedule.leads(cutoff[rows], time[rows])
    return order, lead
