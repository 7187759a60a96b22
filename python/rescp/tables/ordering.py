"""Sorts a finished table's rows, and counts their leads."""

from __future__ import annotations

import numpy as np

import rescp
from rescp import _core
from rescp.tables import issuing
from rescp.tables.frames import NO_TIME, Ints
from rescp.tables.options import Options, thread_count
from rescp.tables.rows import Order
from rescp.tables.table import Table
from rescp.tables.times import INTEGERS


def in_time_order(table: Table) -> tuple[Ints, Ints]:
    """Return the row numbers by series, time and cutoff, and every row's lead (0 for none)."""
    if not len(table):
        raise ValueError("the table has no rows")
    time, series, threads = table.time, (table.codes, len(table.ids)), thread_count(None)
    cutoff = time if table.cutoff is None else np.where(table.cutoff < time, table.cutoff, NO_TIME)
    order = Order(*_core.order_rows(*series, cutoff, time, threads))
    issuing.refuse_repeats(order, table)
    if table.cutoff is None:
        return order.rows, np.zeros(len(table), np.int64)
    request = Options.check(rescp.AutoResCP(), True, 0).request(
        table.time_kind != INTEGERS, None, time
    )
    lead = _core.find_leads(request, order.rows, order.starts, cutoff, time)
    return _core.order_rows(*series, time, cutoff, threads)[0], lead
