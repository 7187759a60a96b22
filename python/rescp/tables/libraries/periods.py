"""The Periods of pandas in another library's table, where they look like plain integers."""

from __future__ import annotations

import json
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rescp.tables.frames import NO_TIME, Mask

PERIOD = "pandas.period"  # the name of Arrow's extension type


def period_starts(
    ordinals: NDArray[np.integer[Any]], nulls: Mask | None, details: str | bytes
) -> NDArray[np.datetime64]:
    frequency = json.loads(details)["freq"]
    try:
        import pandas as pd
    except ImportError:
        raise ValueError(
            f"the table holds pandas Periods of frequency {frequency!r}; install pandas to read "
            "them, or convert them to timestamps"
        ) from None
    if nulls is not None:
        ordinals = np.where(nulls, NO_TIME, ordinals)
    periods = pd.arrays.PeriodArray(ordinals, dtype=pd.PeriodDtype(frequency))
    return np.asarray(periods.to_timestamp(how="start"))
