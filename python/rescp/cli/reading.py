"""A file as a table with typed columns."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from rescp.cli import calendars, cells, layout, sources, time_columns, zones
from rescp.cli.roles import Roles
from rescp.tables.columns import is_bound
from rescp.tables.frames import find_column

_SAVED_INDEXES = (layout.INDEX, "__index_level_0__", "__null_dask_index__")


def read(source: str, args: Namespace, *, forecasts_only: bool = False) -> pa.Table:
    """With `forecasts_only`, the file may lack actuals and cutoffs."""
    roles = Roles.named_in(args)
    if args.timezone:
        zones.check(args.timezone)
    in_header = [*roles.time_parts, roles.target, *roles.forecasts]
    table, points_are_decimal = sources.read(source, in_header, args)
    if not len(table):
        raise ValueError(f"{source!r} has no data rows")
    inputs = [*roles.forecasts, *roles.features, *roles.band, *roles.groups]
    table = _respell(table, [*roles.keys, roles.target, *inputs])
    table = _use_or_drop_index(table, roles)
    required = {"id_col": args.id_col or [], "time_col": roles.time_parts}
    if not forecasts_only:
        required["target_col"] = [roles.target]
        required["cutoff_col"] = [args.cutoff_col] if args.cutoff_col else []
    for option, names in required.items():
        for name in names:
            find_column(table.column_names, name, option)
    columns = {
        name: _typed(name, column, roles, args, points_are_decimal)
        for name, column in zip(table.column_names, table.columns, strict=True)
    }
    return time_columns.resolve(columns, roles, args)


def _respell(table: pa.Table, wanted: Sequence[str]) -> pa.Table:
    """Give the `wanted` names to columns that differ from them only in case or spacing."""
    names = [name.strip() for name in table.column_names]
    spelling = {layout.fold(name): name for name in wanted if name not in names}
    names = [name if name in wanted else spelling.get(layout.fold(name), name) for name in names]
    for name in names:
        if names.count(name) > 1:
            raise ValueError(f"two columns are called {name!r}; rename one")
    return table.rename_columns(names)


def _use_or_drop_index(table: pa.Table, roles: Roles) -> pa.Table:
    """A saved index holds the times if no column does, unless it only numbers the rows."""
    names = table.column_names
    for index in (name for name in _SAVED_INDEXES if name in names and name not in roles.keys):
        row_numbers = cells.most_match(calendars.as_text(index, table[index][:100]), r"^\d{1,7}$")
        if roles.time_parts == ["ds"] and "ds" not in names and not row_numbers:
            return table.rename_columns(["ds" if name == index else name for name in names])
        if index != "__index_level_0__":  # which may be one level of several
            return table.drop_columns(index)
    return table


def _typed(name: str, column: Any, roles: Roles, args: Namespace, points_are_decimal: bool) -> Any:
    if name in roles.series + roles.groups:
        return cells.parse_names(cells.plain(column))
    if name in roles.keys:
        return cells.plain(column)
    needed = name in (roles.target, *roles.forecasts, *roles.band) or is_bound(name)
    values = cells.present(cells.plain(column) if needed else column, args.missing)
    if not cells.is_text(values):
        return values
    empty = values.null_count == len(values)
    may_be_used = name in roles.features or not roles.forecasts
    if needed or (may_be_used and cells.look_numeric(values)) or (empty and name in roles.features):
        numbers = cells.parse_numbers(name, values, args.decimal, points_are_decimal)
        return cells.present(numbers, args.missing)
    return pa.nulls(len(values)) if empty else column
