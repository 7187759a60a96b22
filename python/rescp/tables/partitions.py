"""Dask tables."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from rescp.tables.frames import TableT, as_names


def map_series(
    table: TableT, id_col: str | Sequence[str] | None, work: Callable[..., Any], **options: Any
) -> TableT:
    """Bring each series into one partition, and apply `work` to every partition, lazily."""
    lazy: Any = table
    ids = as_names(id_col)
    whole = lazy.shuffle(on=ids) if ids else lazy.repartition(npartitions=1)
    result: TableT = whole.map_partitions(work, meta=work(lazy._meta), **options)
    return result
