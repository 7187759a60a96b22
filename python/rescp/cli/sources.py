"""A file or folder as a table, whatever holds it: text, Parquet, a workbook or an archive."""

from __future__ import annotations

import io
import sys
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from rescp.cli import delimited, parquet, workbook
from rescp.tables.frames import listed

CODECS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd"}
# Operators also give the name .xls to plain text, so a workbook is known by its first bytes.
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read(source: str, wanted: Sequence[str], args: Namespace) -> tuple[pa.Table, bool]:
    """Return the table, and whether a point in a number can only be a decimal point."""
    if source != "-" and Path(source).is_dir():
        return parquet.read_folder(Path(source), args), True
    data = sys.stdin.buffer.read() if source == "-" else _unpacked(source)
    if data.startswith(_WORKBOOK_STARTS):
        return workbook.read(data, wanted, source, args)
    if args.sheet is not None and not getattr(args, "history", None):
        raise ValueError(f"{source!r} is not a workbook; leave out --sheet")
    if data.startswith(b"PAR1"):
        return parquet.read(pa.BufferReader(data), source, args), True
    try:
        text = io.TextIOWrapper(io.BytesIO(data), args.encoding)
        table, separator = delimited.read(text, wanted, source, args)
    except (UnicodeError, LookupError) as error:
        raise ValueError(
            f"cannot read {source!r} as text ({error}); set --encoding, "
            "for example to cp1252 or utf-16"
        ) from None
    return table, separator == ","


def _unpacked(source: str) -> bytes:
    data, suffix = Path(source).read_bytes(), Path(source).suffix.lower()
    try:
        if suffix in CODECS:
            data = pa.input_stream(pa.py_buffer(data), CODECS[suffix]).read()
        elif suffix == ".xz":
            import lzma

            data = lzma.decompress(data)
        elif suffix == ".zip":
            data = _only_member(data)
    except MemoryError:
        raise
    except Exception as error:  # each codec has its own
        raise ValueError(f"cannot unpack {source!r}: {error}") from None
    return data


def _only_member(data: bytes) -> bytes:
    from zipfile import ZipFile

    with ZipFile(io.BytesIO(data)) as archive:
        names = [n for n in archive.namelist() if not (n.endswith("/") or n.startswith("__MACOSX"))]
        if len(names) != 1:
            raise ValueError(
                f"it holds {len(names)} files ({listed(names):.200}); "
                "unpack one, or pipe it in with - as the file"
            )
        return archive.read(names[0])
