"""Frames as people have them, read into arrays and written back."""

import copy
import datetime
import subprocess
import sys
import uuid
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from frames import HI, LO, stream
from numpy.testing import assert_array_equal

import rescp
from rescp.tables.frames import NO_TIME
from rescp.tables.libraries import new_frame
from rescp.tables.table import Table
from rescp.tables.times import as_times

pytestmark = pytest.mark.filterwarnings("error")

FROM_ARROW = {
    "pyarrow": lambda table: table,
    "polars": pl.from_arrow,
    "pandas": lambda table: table.to_pandas(),
    "arrow-backed": lambda table: table.to_pandas(types_mapper=pd.ArrowDtype),
    "nullable": lambda table: table.to_pandas().convert_dtypes(),
    "chunked": lambda table: pa.concat_tables([table[:1], table[:0], table[1:]]),
}


@pytest.fixture(params=FROM_ARROW)
def frame(request):
    """Builds a table of the library under test, with times and actuals unless they are given."""

    def build(**columns):
        rows = len(next(iter(columns.values())))
        table = pa.table({"ds": np.arange(rows), "y": np.full(rows, 0.5), **columns})
        return FROM_ARROW[request.param](table)

    return build


def nanoseconds(times):
    return [NO_TIME if time is None else pd.Timestamp(time).value for time in times]


DAYS = [datetime.date(1969, 12, 31), datetime.date(2024, 2, 29), datetime.date(2024, 3, 1)]


@pytest.mark.parametrize(
    "held", [pa.date32(), pa.date64(), *map(pa.timestamp, ["s", "ms", "us", "ns"])], ids=str
)
def test_dates_and_timestamps_of_any_unit(frame, held):
    cutoffs = [None, *DAYS[:2]]
    table = Table(frame(ds=pa.array(DAYS).cast(held), cutoff=pa.array(cutoffs).cast(held)))
    assert table.time.tolist() == nanoseconds(DAYS)
    assert table.cutoff.tolist() == nanoseconds(cutoffs)
    assert (table.time_kind, table.zone) == ("times without a zone", None)


def test_integer_times_with_null_cutoffs(frame):
    table = Table(frame(ds=pa.array([3, 1, 1], pa.int16()), cutoff=[None, 5, 0]))
    assert (table.time.tolist(), table.cutoff.tolist()) == ([3, 1, 1], [NO_TIME, 5, 0])
    assert (table.time_kind, table.time.dtype) == ("integers", np.int64)
    assert (table.ids, table.names, table.codes.tolist()) == ([None], ["None"], [0, 0, 0])
    assert Table(frame(cutoff=pa.nulls(2))).cutoff.tolist() == [NO_TIME] * 2


@pytest.mark.parametrize("freq", ["M", "Q", "Q-JUN", "W", "D", "h"])
def test_periods_are_their_starts(freq):
    periods = pd.period_range("2020-01-01", periods=5, freq=freq)
    rows = pd.DataFrame({"ds": periods, "y": 1.0})
    arrow = pa.table(rows)
    for given in (rows, rows.set_index("ds"), arrow, pl.from_arrow(arrow), unregistered(arrow)):
        table = Table(given)
        assert table.time.tolist() == nanoseconds(periods.start_time)
        assert table.describe(0).startswith("ds=20")


def unregistered(table):
    """As a process that has not loaded pandas reads a file of Periods."""
    held = table.field("ds").type
    metadata = {
        "ARROW:extension:name": held.extension_name,
        "ARROW:extension:metadata": held.__arrow_ext_serialize__(),
    }
    field = pa.field("ds", pa.int64(), metadata=metadata)
    return table.set_column(0, field, table["ds"].chunk(0).storage)


KEYS = [uuid.UUID(int=7), uuid.UUID(int=2**100)]


@pytest.mark.parametrize(
    ("labels", "names"),
    [
        (pa.array(["z", "é"]), ["z", "é"]),
        (pa.array(["z", "é"]).dictionary_encode(), ["z", "é"]),
        (pa.DictionaryArray.from_arrays([2, 0], ["a", "unused", "z"]), ["z", "a"]),
        (pa.array([7, -1]), ["7", "-1"]),
        (pa.array([7.0, 0.5]), ["7", "0.5"]),
        (pa.array([Decimal("7.0"), Decimal("0.5")]), ["7", "0.5"]),
        (pa.array([key.bytes for key in KEYS], pa.uuid()), list(map(str, KEYS))),
        (pa.array([key.bytes for key in KEYS], pa.binary(16)), list(map(str, KEYS))),
    ],
)
def test_a_series_has_one_name_in_every_library(frame, labels, names):
    given = frame(unique_id=labels.take([0, 1, 1, 0]), **{LO: [0] * 4, HI: [1] * 4})
    table = Table(given)
    assert (table.names, table.codes.tolist()) == (names, [0, 1, 1, 0])
    assert table.codes.dtype == np.int32
    assert names[1] in table.describe(1)
    scores = rescp.evaluate(given, by="series")
    assert Table(scores, time_col="n", needs_target=False).names == names


def test_string_views_and_python_objects_as_ids():
    views = pa.table({"unique_id": pa.array(["b", "a", "b"], pa.string_view()), "ds": [1, 2, 3]})
    for given in (views, views.to_pandas(types_mapper=pd.ArrowDtype)):
        table = Table(given, needs_target=False)
        assert (table.ids, table.codes.tolist()) == (["b", "a"], [0, 1, 0])
        assert table.describe(1) == "unique_id='a', ds=2"
        assert np.isnan(table.y).all()
    for library in (pd, pl):
        table = Table(library.DataFrame({"unique_id": KEYS, "ds": [1, 1], "y": [0, 0]}))
        assert (table.ids, table.names) == (KEYS, list(map(str, KEYS)))
    mixed = Table(pd.DataFrame({"unique_id": [7, "7", "a", 7.0], "ds": range(4), "y": 0}))
    assert (mixed.names, mixed.codes.tolist()) == (["7", "a"], [0, 0, 1, 0])


def test_several_columns_name_a_series(frame):
    given = frame(a=["x", 'x", "y', "x", "x"], b=['y", "z', "z", 'y", "z', "z"], c=[1.0] * 4)
    table = Table(given, id_col=["a", "b", "c"])
    assert table.ids == [("x", 'y", "z', 1), ('x", "y', "z", 1), ("x", "z", 1)]
    assert table.codes.tolist() == [0, 1, 0, 2]
    assert len(set(table.names)) == 3
    assert table.names[2] == '["x", "z", "1"]'


@pytest.mark.parametrize(("precision", "scale"), [(10, 2), (38, 2), (38, 18), (38, 30)])
def test_a_decimal_is_the_double_nearest_to_its_digits(frame, precision, scale):
    digits = np.random.default_rng(0).integers(-(10**9), 10**9, 500).tolist()
    values = [Decimal(whole).scaleb(-2) for whole in digits]
    table = Table(frame(y=pa.array([*values, None], pa.decimal128(precision, scale))))
    assert_array_equal(table.y, [*map(float, values), np.nan])


def test_a_category_gets_the_same_numbers_wherever_it_is(frame):
    kinds = pa.array(["work", None, "rest", "work"])
    given = frame(text=kinds, coded=kinds.dictionary_encode(), flag=[True, None, False, True])
    arrays = np.array(Table(given).covariates(["text", "coded", "flag"]))
    assert arrays.shape == (17, 4)
    assert_array_equal(arrays[:8], arrays[8:16])
    assert_array_equal(arrays[16], [1, np.nan, 0, 1])
    assert np.isnan(arrays[:, 1]).all()
    alone = pl.DataFrame(
        {"ds": [1], "y": [0], "e": pl.Series(["rest"], dtype=pl.Enum(["a", "rest"]))}
    )
    assert_array_equal(np.ravel(Table(alone).covariates("e")), arrays[:8, 2])
    assert arrays[0, 0] == 1021745048 / 2**31  # saved jobs have learned from these numbers


def test_an_empty_table_reads_like_a_full_one(frame):
    given = frame(unique_id=["a"], ds=DAYS[:1], cutoff=DAYS[:1], f=[1.0], kind=["x"])[:0]
    table = Table(given, timezone="Europe/Berlin")
    assert (len(table), table.ids, table.time_kind) == (0, [], "unknown")
    assert table.forecast_names([], ["kind"], False, []) == ["f"]
    assert len(table.covariates(["kind", "f"])) == 9
    assert len(table.with_columns({"new": np.zeros(0)})) == 0


@pytest.mark.parametrize("count", [1, 150])
def test_new_columns_leave_the_users_table_alone(frame, count):
    given = frame(old=[1, 2], gone=[3, 4])
    before = copy.deepcopy(given)
    new = {f"new{k}": np.array([k, np.nan]) for k in range(count)}
    result = Table(given).with_columns({**new, "old": np.array([5.5, 6])}, drop=["gone"])
    assert type(result) is type(given)
    assert given.equals(before)
    assert Table(result).columns == ["ds", "y", "old", *new]
    assert_array_equal(Table(result).covariates(["old", "new0"]), [[5.5, 6], [0, np.nan]])


def test_plain_columns_are_not_copied():
    rows = stream(10, tz="Europe/Berlin").astype({"ds": "datetime64[ns, Europe/Berlin]"})
    assert np.shares_memory(Table(rows).y, rows.y.to_numpy())
    assert np.shares_memory(Table(rows).time, rows.ds.array.asi8)


@pytest.mark.parametrize("backend", ["pandas", "polars", "pyarrow"])
@pytest.mark.parametrize("zone", [None, "Europe/Berlin", "dateutil/Asia/Tokyo", "+05:30", "steps"])
def test_times_go_back_into_a_frame(backend, zone):
    rows = stream(2)
    if zone not in (None, "steps"):
        rows["ds"] = rows.ds.dt.tz_localize("UTC").dt.tz_convert(zone)
    read = Table(rows.assign(ds=[1, 2]) if zone == "steps" else rows)
    values = {"ds": read.time, "cutoff": np.array([NO_TIME, read.time[0]])}
    columns = {k: as_times(v, read.time_kind, read.zone, backend) for k, v in values.items()}
    again = Table(new_frame({**columns, "y": np.zeros(2), "unique_id": ["a", "b"]}, backend))
    assert (again.backend, again.time_kind) == (backend, read.time_kind)
    assert_array_equal([again.time, again.cutoff], list(values.values()))


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"unique_id": ["a", None]}, {}, "'unique_id' is empty in row 2"),
        ({"unique_id": [1, np.nan]}, {}, "'unique_id' is empty in row 2"),
        ({"a": [1, 1], "b": [None, "x"]}, {"id_col": ["a", "b"]}, "'b' is empty in row 1"),
        ({"a": [1, 1]}, {"id_col": ["a", "b"]}, "no column 'b'; set `id_col`"),
        ({"unique_id": [[1], [2]]}, {}, "convert it to text or integers"),
        ({"ds": [DAYS[0], None]}, {}, "'ds' is empty in row 2"),
        ({"ds": [1, 1.5]}, {}, "such as 1.5; convert it"),
        ({"unique_id": pa.nulls(2)}, {}, "'unique_id' is empty in row 1"),
        ({"ds": ["2024-02-29", "2024-02-30"]}, {}, "such as '2024-02-30'; convert it"),
        ({"ds": [datetime.date(9999, 1, 1)]}, {}, "9999-01-01.*outside the years"),
        ({"ds": pa.array([2**63], pa.uint64())}, {}, r"below 2\*\*63"),
        ({"ds": [True]}, {}, "such as True; convert it"),
        ({"y": [None, "n/a"]}, {}, "such as 'n/a'; convert it to numbers"),
        ({"ds": [5]}, {"timezone": "UTC"}, "integers such as 5.*leave out `timezone`"),
        ({"ds": DAYS}, {"timezone": "Berlin"}, "`timezone` 'Berlin' is not a time zone"),
        ({"ds": DAYS, "cutoff": [1, 2, 3]}, {}, "but 'cutoff' holds integers"),
    ],
)
def test_bad_columns_are_refused(frame, columns, options, message):
    with pytest.raises(ValueError, match=message):
        Table(frame(**columns), **options)


def test_unclear_names_are_refused():
    rows = stream(3)
    with pytest.raises(ValueError, match="2 columns are named 'y'"):
        Table(rows[["ds", "y", "y"]])
    with pytest.raises(ValueError, match="`time_col` to one of the levels 'a', 'b'"):
        Table(rows.set_index([rows.ds, "ds"]).rename_axis(["a", "b"]))


@pytest.mark.parametrize(
    ("library", "others"), [("polars", "pandas pyarrow"), ("pandas", "polars")]
)
def test_other_libraries_are_not_imported(library, others):
    script = f"""
import sys, {library} as library, rescp
rows = library.DataFrame({{"unique_id": ["a"], "ds": [1], "y": [1], "f-lo-9": [0], "f-hi-9": [2]}})
rescp.evaluate(rows, by="series")
assert not sys.modules.keys() & {others.split()}
"""
    subprocess.run([sys.executable, "-c", script], check=True)
