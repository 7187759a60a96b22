"""A table's times and cutoffs, from the columns that spell them to instants."""

from __future__ import annotations

import re
from argparse import Namespace
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rescp.cli import calendars, times, zones
from rescp.cli.parts import Parts
from rescp.cli.roles import Roles
from rescp.tables import labels
from rescp.tables.libraries import open_frame

_SAYS_UTC = r"(UTC|(?<![a-z])utc(?![a-z]))(?! ?[+-])"


def resolve(columns: dict[str, Any], roles: Roles, args: Namespace) -> pa.Table:
    for name in roles.time_parts[:2]:  # a later one may be a flag, which is mostly empty
        _refuse_empty(name, columns[name])
    time, cutoff = _clocks(columns, roles, args)
    if len(roles.time_parts) > 1:
        # As text, the number of a period is not taken for a forecast.
        numbers = [
            name for name in roles.time_parts if not pa.types.is_temporal(columns[name].type)
        ]
        columns |= {name: calendars.as_text(name, columns[name]) for name in numbers}
    clocks = {roles.time: time} if cutoff is None else {roles.time: time, roles.cutoff: cutoff}
    if args.timezone is None:
        for clock in clocks.values():
            clock.refuse_marks()
        return pa.table(columns | {name: clock.times for name, clock in clocks.items()})
    ids = [name for name in roles.series if name in columns]
    series = labels.read_ids(open_frame(pa.table(columns)), ids).codes
    # A cutoff in the hour that spring skips is no fault: a schedule put it there.
    instants, skipped = zones.localize(time, cutoff, args.timezone, series)
    table = pa.table(columns | dict(zip(clocks, instants, strict=True)))
    if not skipped.any():
        return table
    # Some operators keep empty rows for that hour.
    if roles.target in columns:
        actuals = ~np.array(pc.is_null(table[roles.target], nan_is_null=True))
        advice = ", or set --period-minutes to 60 if the hours are counted" * time.ends
        time.refuse(
            skipped & actuals, f"an hour that {args.timezone} skips; check --timezone{advice}"
        )
    return table.filter(~skipped)


def _refuse_empty(name: str, column: Any) -> None:
    if column.null_count:
        raise ValueError(
            f"column {name!r} is empty in row {pc.index(pc.is_null(column), True).as_py() + 1}; "
            "if that row holds totals, units or notes, remove it or set --skip-footer"
        )


def _clocks(
    columns: dict[str, Any], roles: Roles, args: Namespace
) -> tuple[zones.Clock, zones.Clock | None]:
    cutoffs = {roles.cutoff: columns[roles.cutoff]} if roles.cutoff in columns else {}
    if len(roles.time_parts) > 1:
        parts = Parts({name: columns[name] for name in roles.time_parts}, args)
        clocks = times.parse({parts.name: parts.text, **cutoffs}, args)
        time = parts.complete(clocks[parts.name])
    else:
        clocks = times.parse({roles.time: columns[roles.time], **cutoffs}, args)
        time = clocks[roles.time]
        if args.hour_ending or calendars.names_hour_ending(roles.time):
            time = replace(time, ends=True)
    cutoff = clocks.get(roles.cutoff)
    if args.timezone:
        time, cutoff = _as_headed(time), cutoff and _as_headed(cutoff)
    return time, cutoff


def _as_headed(clock: zones.Clock) -> zones.Clock:
    """A column such as `Time (UTC)` does not hold local times."""
    if re.search(_SAYS_UTC, clock.name) and pa.types.is_timestamp(clock.times.type):
        return replace(clock, times=pc.cast(clock.times, pa.timestamp("ns", "UTC")))
    return clock
