"""A job's state file, and the lock on it. docs/jobs.md describes the format."""

from __future__ import annotations

import hashlib
import json
import os
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from rescp import _core
from rescp.tables import job_file_1, memory
from rescp.tables.job import Job, SettledModels
from rescp.tables.rows import Rows

_MAGIC = b"RESCPTAB"
_VERSION = 2
_HEADER = struct.Struct("<8sI32s")  # magic, version, SHA-256 of the rest
_INDEXED = (
    "fixed",
    "changeable",
    "columns",
    "zone",
    "offsets",
    "names",
    "ids",
    "groups",
    "extra_keys",
)
_LISTED = ("forecasts", "covariates", "bounds", "provisional", "extras")
_SETTLED = {"settled_cutoff": "cutoff", "awaited_from": "awaited_from", "youth_end": "youth_end"}
_SECONDS_TO_WAIT = 10
_BYTES_PER_READ = 1 << 20


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keep other runs out. The system lifts the lock if this process dies."""
    import filelock

    if not path.parent.is_dir():
        raise ValueError(f"no folder {str(path.parent)!r} for the state file; create it")
    lock = filelock.FileLock(os.path.realpath(path) + ".lock")
    try:
        lock.acquire(timeout=_SECONDS_TO_WAIT)
    except filelock.Timeout:
        raise ValueError(
            f"another run is still using {str(path)!r}; run this one again when that has ended"
        ) from None
    try:
        yield
    finally:
        lock.release()


def read(path: Path) -> Job:
    name = repr(str(path))
    with path.open("rb") as file:
        header = file.read(_HEADER.size)
        if not header.startswith(_MAGIC):
            raise ValueError(f"{name} is not the state file of a table; choose another path")
        _, version, digest = _HEADER.unpack(header.ljust(_HEADER.size))
        if version > _VERSION and len(header) == _HEADER.size:
            raise ValueError(f"{name} has format {version}, from a newer rescp; upgrade rescp")
        memory.check(os.fstat(file.fileno()).st_size, memory.limit())
        found = hashlib.sha256()
        while piece := file.read(_BYTES_PER_READ):
            found.update(piece)
        if found.digest() != digest:
            raise ValueError(f"{name} is truncated or corrupt; restore it from a backup")
        file.seek(_HEADER.size)
        return job_file_1.read(file) if version == 1 else _read_body(file)


def _read_body(file: BinaryIO) -> Job:
    index = json.loads(file.readline())
    arrays: dict[str, list[Any]] = {}
    for name, kind, count in index["arrays"]:
        arrays.setdefault(name, []).append(np.fromfile(file, kind, count))
    job = Job(
        **{name: index.get(name) for name in _INDEXED}, first_cutoff=arrays["first_cutoff"][0]
    )
    settled = (arrays[name] for name in ("model_sizes", *_SETTLED))
    for name, sizes, *times in zip(index["forecasts"], *settled, strict=True):
        job.models[name] = SettledModels(list(map(file.read, sizes.tolist())), *times)
    job.rows = Rows(
        np.repeat(np.arange(len(job.names), dtype=np.int32), arrays["row_counts"][0]),
        *(arrays[name][0] for name in ("cutoff", "time", "y")),
        *(arrays.get(name, []) for name in _LISTED),
    )
    return job


def write(job: Job, path: Path) -> None:
    rows, settled = job.rows, job.models.values()
    named: dict[str, list[Any]] = {
        "first_cutoff": [job.first_cutoff],
        "model_sizes": [np.array(list(map(len, models.saved)), np.int64) for models in settled],
        **{
            name: [getattr(models, field) for models in settled] for name, field in _SETTLED.items()
        },
        "row_counts": [np.diff(np.searchsorted(rows.series, np.arange(len(job.names) + 1)))],
        **{name: [getattr(rows, name)] for name in ("cutoff", "time", "y")},
        **{n: getattr(rows, n) for n in _LISTED},
    }
    arrays = [(name, array) for name, some in named.items() for array in some]
    index = {name: getattr(job, name) for name in _INDEXED} | {
        "forecasts": list(job.models),
        "arrays": [(name, array.dtype.str, len(array)) for name, array in arrays],
    }
    pieces = [json.dumps(index).encode() + b"\n", *(array for _, array in arrays)]
    pieces += [saved for models in settled for saved in models.saved if saved]
    digest = hashlib.sha256()
    for piece in pieces:
        digest.update(piece)
    _core.write_atomically(path, _HEADER.pack(_MAGIC, _VERSION, digest.digest()), *pieces)
