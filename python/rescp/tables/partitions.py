"""Dask tables."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from rescp.tables import labels
from rescp.tables.frames import TableT, as_names
from rescp.tables.libraries import open_frame

_SERIES_HASH = "__rescp_series__"


def map_series(
    table: TableT, id_col: str | Sequence[str] | None, work: Callable[..., Any], **options: Any
) -> TableT:
    """Bring each series into one partition, and apply `work` to every partition, lazily.

    `id_col` names columns or levels of the index, as a table's `keys.ids` do.
    """
    lazy: Any = table
    ids = as_names(id_col)
    if not ids:
        whole = lazy.repartition(npartitions=1)
    elif all(name in lazy.columns and lazy.dtypes[name].kind in "iu" for name in ids):
        whole = lazy.shuffle(on=ids)
    else:
        # Dask's own hash misses the levels of an index, fails on some of Arrow's types, and tells
        # 7 from "7".
        hashed = lazy.map_partitions(_with_hash, ids, meta=_with_hash(lazy._meta, ids))
        whole = hashed.shuffle(on=_SERIES_HASH).drop(columns=_SERIES_HASH)
    result: TableT = whole.map_partitions(work, meta=work(lazy._meta), **options)
    return result


def _with_hash(partition: Any, ids: list[str]) -> Any:
    _, names, codes = labels.read_ids(open_frame(partition), ids)
    hashes = [zlib.crc32(name.encode(errors="surrogatepass")) for name in names]
    return partition.assign(**{_SERIES_HASH: np.array(hashes, np.int64)[codes]})
