"""Dask tables of any shape, a series to a partition."""

import uuid
from decimal import Decimal

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from frames import stream
from numpy.testing import assert_array_equal

from rescp.tables.partitions import map_series
from rescp.tables.table import Table


def summary(partition, **names):
    """Marks each row with what was read from it, and with its series' length in this partition."""
    table = Table(partition, **names)
    size = np.bincount(table.codes)[table.codes]
    return table.with_columns({"t": table.time / 1.0, "actual": table.y, "size": size / 1.0})


DAILY = stream(20, "abc", freq="D").assign(row=range(60), shop=[1, 2] * 30)
SHAPES = {
    "dates": DAILY.assign(ds=DAILY.ds.dt.date),
    "date32": DAILY.assign(ds=DAILY.ds.dt.date.astype("date32[pyarrow]")),
    "periods": DAILY.assign(ds=DAILY.ds.dt.to_period("D")),
    "time index": DAILY.set_index("ds"),
    "unnamed index": DAILY.set_index("ds").rename_axis(None),
    "date index": DAILY.set_index(DAILY.ds.dt.date.rename(None)).drop(columns="ds"),
    "id index": DAILY.set_index("unique_id"),
    "categories": DAILY.astype({"unique_id": "category"}),
    "uuids": DAILY.assign(unique_id=[uuid.UUID(int=k // 20) for k in range(60)]),
    "arrow decimals": DAILY.assign(
        y=pd.arrays.ArrowExtensionArray(pa.array([Decimal(str(y)) for y in DAILY.y]))
    ),
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("id_col", ["unique_id", ["unique_id", "shop"], "shop"], ids=str)
def test_dask_partitions_read_like_the_whole(shape, id_col):
    lazy = dd.from_pandas(SHAPES[shape], npartitions=7, sort=False)
    ids = Table(lazy._meta, id_col=id_col).keys.ids
    result = map_series(lazy, ids, lambda part: summary(part, id_col=id_col))
    assert list(result.columns) == [*lazy.columns, "t", "actual", "size"]
    result, expected = result.compute(scheduler="sync"), summary(DAILY, id_col=id_col)
    assert_array_equal(result.sort_values("row").iloc[:, -3:], expected.iloc[:, -3:])
