"""Keeps the quantiles, joint bands and totals that a job has issued, as it keeps the bounds."""

from __future__ import annotations

import numpy as np

from rescp.tables.frames import Mask
from rescp.tables.job import Job
from rescp.tables.rows import Rows
from rescp.tables.wanted import TOTALS, Sheet

# These follow the actuals, which come after the rest was issued.
_OF_ACTUALS = ("-pit", "-actual")


def keep_issued(job: Job, rows: Rows, forecast: str, sheet: Sheet, is_void: Mask) -> None:
    """Put the sheet's new values in the rows, and the rows' older ones in the sheet."""
    changes = np.ones(len(rows), bool)
    changes[1:] = (np.diff(rows.series) != 0) | (rows.cutoff[1:] != rows.cutoff[:-1])
    cutoffs = np.cumsum(changes)
    cutoff_is_void = (np.bincount(cutoffs, is_void) > 0)[cutoffs]
    played = dict(zip(sheet.keys, sheet.columns, strict=True))
    for (name, key), held in zip(job.extra_keys or (), rows.extras, strict=True):
        if name != forecast:
            continue
        held[cutoff_is_void if key.startswith((*TOTALS, "joint")) else is_void] = np.nan
        if (new := played.get(key)) is not None:
            np.copyto(
                held, new, where=~np.isnan(new) if key.endswith(_OF_ACTUALS) else np.isnan(held)
            )
            new[:] = held


def has_gaps(sheet: Sheet, rows: Mask) -> bool:
    """Tell whether any of these rows of the table lacks a value."""
    return bool(
        np.isnan(sheet.columns[:, rows]).any() or np.isnan(sheet.paths[rows[sheet.path_rows]]).any()
    )


def fill_gaps(sheet: Sheet, other: Sheet, rows: Mask) -> None:
    np.copyto(sheet.columns, other.columns, where=rows & np.isnan(sheet.columns))
    np.copyto(sheet.paths, other.paths, where=rows[sheet.path_rows, None] & np.isnan(sheet.paths))


def uncross(sheet: Sheet) -> None:
    """Quantiles that different runs have issued may rest on different actuals."""
    quantiles = sheet.quantiles
    np.copyto(quantiles, np.fmax.accumulate(quantiles), where=~np.isnan(quantiles))
