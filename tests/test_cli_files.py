"""The kinds of file that the commands read and write."""

import bz2
import gzip
import io
import lzma
import sys
import tempfile
import zipfile
from datetime import datetime, time, timedelta
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from frames import assert_same, stream
from test_cli_support import ACI, parsed
from test_cli_support import run as run

import rescp
from rescp.cli import main

TABLE = stream(30, ["007", "west"])
CLEAN = TABLE.to_csv(index=False)


def zipped(*contents):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for index, content in enumerate(contents):
            archive.writestr(f"part {index}.csv", content)
    return buffer.getvalue()


def workbook(**sheets):
    if sys.version_info < (3, 11):
        pytest.skip("workbooks need Python 3.11")
    book, buffer = pytest.importorskip("openpyxl").Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(buffer)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("suffix", "pack"),
    [
        ("GZ", gzip.compress),
        ("bz2", bz2.compress),
        ("xz", lzma.compress),
        ("zst", lambda data: pa.compress(data, "zstd", asbytes=True)),
        ("zip", zipped),
    ],
)
def test_compressed_input(run, suffix, pack):
    packed, name = pack(CLEAN.encode()), f"in.csv.{suffix}"
    assert run(packed, *ACI, name=name) == run(CLEAN, *ACI)
    assert "cannot unpack" in run(packed[:-30], *ACI, name=name, status=1)


def test_an_archive_of_several_files_is_refused(run):
    assert "holds 2 files" in run(zipped(CLEAN, CLEAN), *ACI, name="in.zip", status=1)


def test_the_header_tells_the_separator(run):
    content = "ds;Wind, real, MW;Wind, due, MW\n1;1,5;2,5\n2;3,5;4,5\n"
    result = parsed(run(content, *ACI, "--target-col", "Wind, real, MW", "--decimal", ","))
    assert result["Wind, due, MW"].tolist() == [2.5, 4.5]


def test_a_temporary_folder_adds_no_column(run, monkeypatch):
    expected = run(CLEAN, *ACI)
    Path("job=7").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(Path("job=7").resolve()))
    assert run(CLEAN, *ACI) == expected


def test_a_workbook_equals_the_clean_file(run):
    rows = [["Load"], [], list(TABLE.columns), *TABLE.to_numpy().tolist(), [], ["See the notes."]]
    rows[4][1] -= timedelta(milliseconds=4)  # as after filling down
    rows[5][1:3] = map(str, rows[5][1:3])
    book, expected = workbook(Notes=[["Read me"]], Load=rows), run(CLEAN, *ACI)
    assert run(book, *ACI, name="in.xlsx") == expected
    assert run(workbook(Load=rows[:5] + rows[6:]), *ACI, "--decimal", ",").count("\n") == 60
    twice = workbook(Old=rows[:9], New=rows)
    assert "set --sheet to one of 'Old', 'New'" in run(twice, *ACI, status=1)
    assert "no sheet 'Newest'" in run(twice, *ACI, "--sheet", "Newest", status=1)
    assert run(twice, *ACI, "--sheet", "New") == expected
    assert "as a workbook" in run(book[:-40], *ACI, status=1)
    rows[6][2] = "#DIV/0!"
    assert "'#DIV/0!' in data row 4" in run(workbook(Load=rows), *ACI, status=1)


def test_a_workbook_with_dates_and_clocks_apart(run):
    day = datetime(2024, 5, 6)
    rows = [["Day", "At", "y", "f"], [day, time(23), 1, 1], [day, timedelta(hours=24), 1, 1]]
    out = run(workbook(Load=rows), *ACI, "--time-col", "Day", "--time-col", "At")
    assert parsed(out).ds.tolist() == ["2024-05-06 23:00:00", "2024-05-07 00:00:00"]


def test_a_folder_of_parquet(run, capfd):
    TABLE.assign(year=2024).to_parquet("all", partition_cols=["unique_id", "year"], index=False)
    Path("all/_SUCCESS").touch()
    assert main(["intervals", "all", *ACI]) == 0
    result = parsed(capfd.readouterr().out)
    assert result.unique_id.tolist() == TABLE.unique_id.tolist()
    assert_same(result, rescp.intervals(TABLE, rescp.ACI(), horizon=1))


def test_parquet_files_join_in_the_order_of_their_numbers(run, capfd):
    Path("all").mkdir()
    assert main(["intervals", "all", *ACI]) == 1
    assert "holds no .parquet file" in capfd.readouterr().err
    TABLE[:50].to_parquet("all/part.9.parquet")
    TABLE[50:].assign(y=None).to_parquet("all/part.10.parquet")
    assert main(["intervals", "all", *ACI]) == 0
    assert parsed(capfd.readouterr().out).y.notna().tolist() == [True] * 50 + [False] * 10


@pytest.mark.parametrize("save", ["to_csv", "to_parquet"])
def test_an_index_with_no_name_holds_the_times(run, save):
    content = getattr(TABLE.set_index("ds").rename_axis(None), save)()
    result, expected = parsed(run(content, *ACI)), parsed(run(CLEAN, *ACI))
    pd.testing.assert_frame_equal(result, expected, check_like=True)


def test_an_id_with_a_point_continues_its_series(run):
    table = stream(60, [7])
    options = [*ACI, "--state", "job"]
    run(table[:30].to_csv(index=False), *options)
    rest = parsed(run(table[30:].astype({"unique_id": float}).to_csv(index=False), *options))
    assert_same(rest, rescp.intervals(table, rescp.ACI(), horizon=1)[30:])
    assert set(rest.unique_id) == {"7"}


def test_names_survive_a_round_trip(run):
    names = ["-north", "=1+1", "'=own", "'tis", "+5"]
    table = stream(3, names).rename(columns={"forecast": "@f"})
    once = run(table.to_parquet(), *ACI)
    assert '"\'-north"' in once
    assert run(once, *ACI) == once
    run(once, *ACI, "-o", "out.parquet")
    result = pd.read_parquet("out.parquet")
    assert list(result.unique_id.unique()) == names
    assert result.columns[-1] == "@f-hi-90"


@pytest.mark.parametrize("name", ["out.csv", "out.TSV", "out.csv.gz", "out.tsv.bz2", "out"])
def test_the_output_has_the_format_of_its_name(run, name):
    run(CLEAN, *ACI, "-o", name)
    result = pd.read_csv(name, sep="\t" if "tsv" in name.lower() else ",")
    assert result.y.tolist() == TABLE.y.tolist()


def test_a_picture_of_an_unknown_format_is_refused_before_reading(run):
    assert "end --output in .png" in run("", "-o", "out.csv", command="plot", status=1)


@pytest.mark.parametrize(("fraction", "unit"), [("", "us"), (".000000001", "ns")])
def test_parquet_times_are_in_microseconds_if_they_fit(run, fraction, unit):
    run(CLEAN.replace(":00:00", f":00:00{fraction}"), *ACI, "-o", "out.parquet")
    assert pq.read_schema("out.parquet").field("ds").type == pa.timestamp(unit)
