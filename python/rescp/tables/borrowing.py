"""Stage 4: says which series learn together. The core then lends the young ones their intervals."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from rescp._messages import Message, Option
from rescp.tables import labels
from rescp.tables.frames import Ints, find_column
from rescp.tables.table import Table


@dataclass(frozen=True)
class Group:
    """The series of one fleet, by name, so that the order of the rows changes nothing."""

    series: Ints
    keys: NDArray[np.uint64]  # hashes of their names


def find_groups(names: Sequence[str], group_names: Sequence[str]) -> list[Group]:
    ordered = sorted(range(len(names)), key=list(zip(group_names, names, strict=True)).__getitem__)
    keys = np.array([zlib.crc32(name.encode(errors="surrogatepass")) for name in names], np.uint64)
    members = (np.array(list(some)) for _, some in groupby(ordered, group_names.__getitem__))
    return [Group(series, keys[series]) for series in members]


def read_group_names(table: Table, column: str) -> dict[str, str]:
    """Return the name of each series' group, by the name of the series."""
    if not table.has(column):
        find_column(table.columns, column, "share")
    _, names, codes = labels.read_ids(table.frame, [column])
    group = np.zeros(len(table.names), np.int32)
    group[table.codes] = codes
    if (strays := group[table.codes] != codes).any():
        row = int(strays.argmax())
        raise ValueError(
            Message(
                f"column {column!r} is both {names[codes[row]]!r} and "
                f"{names[group[table.codes[row]]]!r} in the series of {table.describe(row)}; set ",
                Option("share"),
                " to a column that has one value for each series",
            )
        )
    return {
        name: names[code]
        for name, code in zip(table.names, group.tolist(), strict=True)
        if len(table)
    }
