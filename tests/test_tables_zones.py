"""Zones as tables of offsets, and wall-clock times."""

import datetime
from itertools import product
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from dateutil import tz
from frames import stream, with_cutoffs
from numpy.testing import assert_array_equal

import rescp
from rescp.tables import zones
from rescp.tables.frames import NO_TIME
from rescp.tables.table import Table

BERLIN = "Europe/Berlin"


@pytest.fixture(params=["zoneinfo", "dateutil", "pytz"])
def make_zone(request):
    if request.param == "pytz":
        return pytest.importorskip("pytz").timezone
    return ZoneInfo if request.param == "zoneinfo" else tz.gettz


def instants(times):
    return pd.DatetimeIndex(times).as_unit("ns").asi8


@pytest.mark.parametrize(
    "name", [BERLIN, "Australia/Lord_Howe", "Africa/Casablanca", "Pacific/Apia", "Europe/Dublin"]
)
def test_offsets_agree_with_pandas(make_zone, name):
    times = pd.date_range("2009", "2021", freq="30min", tz=name)
    zone, utc, local = make_zone(name), instants(times), instants(times.tz_localize(None))
    assert_array_equal(zones.to_local(zone, utc), local)
    second = pd.Index(local).duplicated()
    assert_array_equal(zones.to_utc(zone, local)[~second], utc[~second])
    assert_array_equal(zones.to_utc(zone, local[second], second=True), utc[second])
    twice = np.flatnonzero(pd.Index(local).duplicated(keep=False))
    assert_array_equal(zones.repeated_rows(zone, local), twice)
    assert zones.zone_name(zone) == name


def test_offsets_start_at_the_instant_of_each_change(make_zone):
    starts, offsets = zones.offsets(make_zone(BERLIN), *instants(["2024-02-01", "2024-12-01"]))
    place = starts.tolist().index(instants(["2024-03-31 01:00"])[0])
    assert starts[0] == NO_TIME
    assert (offsets[place - 1 : place + 2] // zones.HOUR).tolist() == [1, 2, 1]


def test_skipped_times_move_forward_and_nulls_stay():
    zone, local = ZoneInfo(BERLIN), instants(["2024-03-31 02:30", None, "2024-03-31 03:00"])
    expected = instants(["2024-03-31 03:30", None, "2024-03-31 03:00"])
    assert_array_equal(zones.to_local(zone, zones.to_utc(zone, local)), expected)
    assert len(zones.to_local(zone, local[:0])) == 0


@pytest.mark.parametrize("issued_at", [None, "02:30"])
def test_a_skipped_cutoff_knows_nothing_after_the_jump(issued_at):
    ds = pd.Series(pd.date_range("2024-03-21", "2024-04-02", freq="15min", tz=BERLIN))[:-1]
    table = pd.DataFrame({"ds": ds, "y": np.sin(np.arange(len(ds))), "f": 0.0})
    if issued_at is None:
        table["ds"] = ds.dt.tz_localize(None)
        table["cutoff"] = table.ds.dt.normalize() - pd.Timedelta("21.5h")
    after = ds == pd.Timestamp("2024-03-31 03:15", tz=BERLIN)
    plain, moved = (
        rescp.intervals(table.assign(y=table.y + by * after), issued_at=issued_at, timezone=BERLIN)
        for by in (0, 5)
    )
    assert np.isfinite(plain["f-hi-90"][-96:]).all()
    assert_array_equal(plain["f-hi-90"], moved["f-hi-90"])


@pytest.mark.parametrize(
    ("zone", "name"),
    [
        (datetime.timezone.utc, "UTC"),
        (tz.tzutc(), "UTC"),
        (ZoneInfo("Etc/UTC"), "UTC"),
        (tz.tzoffset("IST", 19800), "+05:30"),
        (datetime.timezone(-datetime.timedelta(hours=3, minutes=30)), "-03:30"),
    ],
)
def test_fixed_offsets_have_names_that_read_back(zone, name):
    assert zones.zone_name(zone) == name
    assert zones.find_zone(name).utcoffset(None) == zone.utcoffset(None)


@pytest.mark.parametrize("name", ["", "Europe", "../x", "+25:00", 2])
def test_unknown_zones_are_refused(name):
    with pytest.raises(ValueError, match="is not a time zone; give a name such as"):
        zones.find_zone(name)


def test_a_columns_zone_is_kept_unless_another_is_given(make_zone):
    rows = stream(30, tz="UTC")
    rows["ds"] = rows.ds.dt.tz_convert(make_zone(BERLIN))
    assert zones.zone_name(Table(rows).zone) == BERLIN
    moved = Table(rows, timezone="Asia/Tokyo")
    assert zones.zone_name(moved.zone) == "Asia/Tokyo"
    assert_array_equal(moved.time, instants(rows.ds))


def on_the_wall(rows):
    return rows.assign(**{n: rows[n].dt.tz_localize(None) for n in ("ds", "cutoff") if n in rows})


AUTUMN = stream(400, "ab", start="2024-10-25", freq="15min", tz=BERLIN)
ORDERS = {
    "oldest first": lambda rows: rows,
    "newest first": lambda rows: rows[::-1],
    "each its own way": lambda rows: pd.concat([rows[:400], rows[400:][::-1]]),
    "interleaved": lambda rows: rows.sort_values("ds"),
    "by the clock": lambda rows: rows.loc[on_the_wall(rows).ds.sort_values(kind="stable").index],
    "newest day first": lambda rows: rows.sort_values(
        "ds", key=lambda ds: -ds.dt.day, kind="stable"
    ),
    "only the hour": lambda rows: rows[
        rows.ds.between("2024-10-27 02:15+02:00", "2024-10-27 02:15+01:00")
    ],
    "begins in the hour": lambda rows: rows[rows.ds >= "2024-10-27 02:30+02:00"],
    "ends in the hour": lambda rows: rows[rows.ds <= "2024-10-27 02:15+01:00"],
}


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("convert", [pd.DataFrame, pl.from_pandas, pa.table])
def test_the_first_of_a_repeated_time_is_summer_time(order, convert):
    rows = ORDERS[order](AUTUMN)
    table = Table(convert(on_the_wall(rows)), timezone=BERLIN)
    assert_array_equal(table.time, instants(rows.ds))
    assert table.time_kind == "times with a zone"


@pytest.mark.parametrize(
    ("leads", "every"), [(range(13, 37), 24), ([24], 1), ([1, 6, 24], 1), ([1, 2, 3], 1)], ids=str
)
@pytest.mark.parametrize("rising", [(True, True), (False, True), (False, False)], ids=str)
def test_repeated_times_and_cutoffs(leads, every, rising):
    rows = with_cutoffs(stream(150, "ab", start="2024-10-24", tz=BERLIN), leads, every)
    rows = rows.sort_values(["cutoff", "ds"], ascending=list(rising))
    table = Table(on_the_wall(rows), timezone=BERLIN)
    assert_array_equal(table.time, instants(rows.ds))
    assert_array_equal(table.cutoff, instants(rows.cutoff))


@pytest.mark.parametrize(
    ("leads", "every"), [([1, 2], 1), (range(1, 7), 1), (range(1, 9), 4)], ids=str
)
@pytest.mark.parametrize("keys", [["cutoff", "ds"], ["ds", "cutoff"]], ids=str)
@pytest.mark.parametrize("rising", list(product([True, False], repeat=2)), ids=str)
def test_time_and_cutoff_both_in_the_repeated_hour(leads, every, keys, rising):
    rows = with_cutoffs(AUTUMN, leads, every).sort_values(keys, ascending=list(rising))
    table = Table(on_the_wall(rows), timezone=BERLIN)
    assert_array_equal(table.time, instants(rows.ds))
    assert_array_equal(table.cutoff, instants(rows.cutoff))


@pytest.mark.parametrize("cutoff", [pd.NaT, pd.Timestamp("2024-10-26 18:00")], ids=str)
def test_a_single_row_in_the_repeated_hour_is_summer_time(cutoff):
    rows = stream(1, start="2024-10-27 02:00").assign(cutoff=cutoff)
    assert_array_equal(Table(rows, timezone=BERLIN).time, instants(["2024-10-27 00:00"]))
