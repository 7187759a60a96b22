"""Reads release 0.1's state files: a NumPy archive, with each model as of its newest cutoff."""

from __future__ import annotations

import json
import re
from typing import BinaryIO

import numpy as np

import rescp
from rescp import _core
from rescp.tables.frames import NO_TIME
from rescp.tables.job import Job
from rescp.tables.options import Options
from rescp.tables.rows import Rows
from rescp.tables.times import AWARE, INTEGERS

_OFFSETS_KEPT = 64


def read(file: BinaryIO) -> Job:
    with np.load(file, allow_pickle=False) as archive:
        arrays = dict(archive)
    index = json.loads(arrays["index"].tobytes())
    given, entries = index["options"], index["series"]
    template = rescp.from_bytes(arrays["template"].tobytes())
    horizon, season = given["horizon"], given["season"]
    options = Options(
        template,
        given["has_cutoff"],
        max(horizon) if isinstance(horizon, list) else horizon,
        given["pool"],
        given["max_delay"],
        () if "season" not in template.options else season and tuple(season),
    )
    job = Job(columns={"ids": ["unique_id"][: given["has_id"]], "time": "ds"})
    job.keep_to(options, {name: given[name] for name in ("features", "time_kind", "has_id")}, "")
    names = [entry["id"] for entry in entries]
    # A column of floats named its series "7.0", which is now the series "7".
    if all(re.fullmatch(r"-?\d+\.\d+", name) for name in names):
        names = [name.removesuffix(".0") for name in names]
    job.add_series(names, names)
    for name in given["forecast_cols"]:
        job.add_forecast(name)

    cutoff, time = arrays["issue"], arrays["time"]
    counts = [entry["rows"] for entry in entries]
    series = np.repeat(np.arange(len(entries), dtype=np.int32), counts)
    issued = np.array([entry["issued"] for entry in entries], np.int64)
    job.rows = Rows(
        series,
        cutoff,
        time,
        arrays["y"],
        list(arrays["forecast"].T.copy()),
        list(arrays["x"].T.copy()),
        list(arrays["bounds"].transpose(1, 3, 2, 0).reshape(-1, len(time)).copy()),
        [(cutoff > issued[series]) & (issued[series] != NO_TIME) for _ in job.models],
    )
    if given["time_kind"] == AWARE:
        samples = np.column_stack([time, arrays["local"] - time])
        job.offsets = samples[:: len(time) // _OFFSETS_KEPT + 1].tolist()

    # The models are only converted here, so they need no zone.
    request = options.request(given["time_kind"] != INTEGERS, None, time)
    first_byte = first_step = 0
    for i, entry in enumerate(entries):
        timeline = arrays["timelines"][first_step : (first_step := first_step + entry["steps"])]
        for models, size in zip(job.models.values(), entry["models"], strict=False):
            saved = arrays["models"][first_byte : (first_byte := first_byte + size)].tobytes()
            if entry["issued"] == NO_TIME:  # it has played nothing, and all its rows are held
                continue
            models.saved[i], awaited = _core.upgrade_series(
                request, saved, timeline, entry["first_step"], entry["plan"]["local_step"]
            )
            # The newest cutoff could still be revised, so it is not settled.
            models.cutoff[i] = settled = entry["issued"] - options.has_cutoffs
            models.awaited_from[i] = settled + 1 if awaited is None else min(settled + 1, awaited)
    return job
