"""Keeps the quantiles, joint bands and totals that a job has issued, as it keeps the bounds."""

from __future__ import annotations

import numpy as np

from rescp.tables.frames import Mask
from rescp.tables.job import Job
from rescp.tables.rows import Rows
from rescp.tables.wanted import TOTALS, Extras

# These follow the actuals, which come after the rest was issued.
_OF_ACTUALS = ("-pit", "-actual")


def keep_issued(job: Job, rows: Rows, forecast: str, extras: Extras, is_void: Mask) -> None:
    """Put the extras' new values in the rows, and the rows' older ones in the extras."""
    changes = np.ones(len(rows), bool)
    changes[1:] = (np.diff(rows.series) != 0) | (rows.cutoff[1:] != rows.cutoff[:-1])
    cutoffs = np.cumsum(changes)
    cutoff_is_void = (np.bincount(cutoffs, is_void) > 0)[cutoffs]
    played = dict(zip(extras.keys, extras.columns, strict=True))
    for (name, key), held in zip(job.extra_keys or (), rows.extras, strict=True):
        if name != forecast:
            continue
        held[cutoff_is_void if key.startswith((*TOTALS, "joint")) else is_void] = np.nan
        if (new := played.get(key)) is not None:
            np.copyto(
                held, new, where=~np.isnan(new) if key.endswith(_OF_ACTUALS) else np.isnan(held)
            )
            new[:] = held


def has_gaps(extras: Extras, rows: Mask) -> bool:
    """Tell whether any of these rows of the table lacks a value."""
    return bool(
        np.isnan(extras.columns[:, rows]).any()
        or np.isnan(extras.paths[rows[extras.path_rows]]).any()
    )


def fill_gaps(extras: Extras, other: Extras, rows: Mask) -> None:
    np.copyto(extras.columns, other.columns, where=rows & np.isnan(extras.columns))
    np.copyto(
        extras.paths, other.paths, where=rows[extras.path_rows, None] & np.isnan(extras.paths)
    )


def uncross(extras: Extras) -> None:
    """Quantiles that different runs have issued may rest on different actuals."""
    quantiles = extras.quantiles
    np.copyto(quantiles, np.fmax.accumulate(quantiles), where=~np.isnan(quantiles))
