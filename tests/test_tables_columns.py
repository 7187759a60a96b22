"""Which column, or level of the index, plays which role."""

import numpy as np
import pandas as pd
import pytest
from frames import HI, LO, assert_same, stream
from numpy.testing import assert_array_equal

import rescp
from rescp.tables.columns import bound_name, find_bounds
from rescp.tables.table import Table


@pytest.mark.parametrize(
    ("levels", "names", "ids"),
    [
        (["ds"], ["ds"], ("unique_id",)),
        (["ds"], [None], ("unique_id",)),
        (["ds"], ["when"], ("unique_id",)),
        (["ds"], ["y"], ("unique_id",)),
        (["unique_id"], ["unique_id"], ("unique_id",)),
        (["unique_id", "ds"], ["unique_id", "ds"], ("unique_id",)),
        (["ds", "unique_id"], ["when", "shop"], ("shop",)),
        (["unique_id", "ds"], [None, None], ("level_0",)),
        (["unique_id", "ds"], [1, 0], (1,)),
    ],
)
def test_times_and_ids_in_the_index(levels, names, ids):
    rows = stream(40, "ab", tz="Europe/Berlin").sample(frac=1, random_state=0)
    indexed = rows.set_index(levels).rename_axis(names)
    table, plain = Table(indexed), Table(rows)
    assert (table.keys.ids, table.names) == (ids, plain.names)
    assert_array_equal([table.time, table.codes], [plain.time, plain.codes])
    result = rescp.intervals(indexed, rescp.ACI(), horizon=1)
    assert_same(result, rescp.intervals(rows, rescp.ACI(), horizon=1))
    pd.testing.assert_frame_equal(result.drop(columns=[LO, HI]), indexed)


def test_an_index_beside_a_column_of_times_names_no_series():
    rows = stream(5).drop(columns="unique_id")
    assert Table(pd.concat({"a": rows})).keys.ids == ()


PROPHET = ["trend", "yhat_lower", "yhat_upper", "weekly", "easter", "easter_lower", "easter_upper"]


@pytest.mark.parametrize(
    ("others", "forecasts"),
    [
        (["index", "level_0", "Unnamed: 0", "__index_level_0__", "__null_dask_index__"], ["f"]),
        (["f-median", "f-q-10", "f-q-2.5", "f-lo-80", "f-bias", "f-scale", "f-pit"], ["f"]),
        (["f_lower", "f_upper"], ["f", "g"]),
        (PROPHET, ["yhat", "naive"]),
        ([], ["trend", "weekly", "large-scale", "index_model", "river_upper"]),
        ([], ["net-median"]),
    ],
)
def test_what_is_no_forecast(others, forecasts):
    rows = pd.DataFrame({name: [1] for name in ["ds", "cutoff", "y", *others, *forecasts]})
    assert Table(rows).forecast_names([], [], True, []) == forecasts
    assert Table(rows).forecast_names(others, [], True, []) == (others or forecasts)


def test_names_of_bounds_have_no_rounding_error():
    levels = [0.1 + 0.2, *np.arange(0.1, 1, 0.1)[[2, 6]], 0.995, 0.99999, 0.001]
    names = [bound_name("f", "lo", level).removeprefix("f-lo-") for level in levels]
    assert names == ["30", "30", "70", "99.5", "99.999", "0.1"]
    theirs = ["f-lo-30.000000000000004", "f-hi-30.000000000000004", "f-lo-57.0", "f-hi-57"]
    assert find_bounds(theirs) == {"f": {0.3: tuple(theirs[:2]), 0.57: tuple(theirs[2:])}}
