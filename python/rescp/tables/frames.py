"""Types and helpers that every stage of the table layer shares."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from rescp._messages import Message, Option

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Codes = NDArray[np.int32]
Mask = NDArray[np.bool_]
TableT = TypeVar("TableT")

NO_TIME = int(np.iinfo(np.int64).min)


def listed(names: Iterable[object]) -> str:
    return ", ".join(map(repr, names))


def as_names(names: str | Sequence[str] | None) -> list[str]:
    return [names] if isinstance(names, str) else list(() if names is None else names)


def find_column(columns: Sequence[str], name: str, option: str) -> str:
    if name not in columns:
        raise ValueError(
            Message(f"no column {name!r}; set ", Option(option), f" to one of {listed(columns)}")
        )
    return name
