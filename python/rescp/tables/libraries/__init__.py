"""One reader for each frame library, imported only when a table is that library's."""

from __future__ import annotations

from importlib import import_module
from typing import Any

import narwhals.stable.v2 as nw
from narwhals import dependencies

from rescp.tables.frames import listed
from rescp.tables.libraries.base import Column, Frame

__all__ = ["Column", "Frame", "frame_class", "new_frame", "open_frame"]

_LIBRARIES = {
    "pandas": dependencies.is_pandas_dataframe,
    "polars": dependencies.is_polars_dataframe,
    "pyarrow": dependencies.is_pyarrow_table,
}


def open_frame(native: Any) -> Frame:
    for backend, owns in _LIBRARIES.items():
        if owns(native):
            return frame_class(backend)(native)
    if isinstance(nw.from_native(native, pass_through=True), nw.LazyFrame):
        raise TypeError("this table is lazy; call its collect() or compute() first")
    raise TypeError(f"expected a pandas, Polars or PyArrow table, got {type(native).__name__}")


def frame_class(backend: str) -> type[Frame]:
    if backend not in _LIBRARIES:
        raise ValueError(f"backend={backend!r} is not known; give one of {listed(_LIBRARIES)}")
    found: type[Frame] = import_module(f"{__name__}.for_{backend}").FRAME
    return found


def new_frame(columns: dict[str, Any], backend: str) -> Any:
    """Build a table from lists, NumPy arrays and the library's own columns."""
    return frame_class(backend).build(columns)
