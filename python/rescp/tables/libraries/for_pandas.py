"""pandas tables, whose index may hold the times and the series' names."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from datetime import tzinfo
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rescp.tables.frames import NO_TIME, Floats, Ints, Mask
from rescp.tables.libraries.base import Column, Frame, Kind

_DTYPE_KINDS: dict[str, Kind] = {
    "f": "floats",
    "i": "integers",
    "u": "integers",
    "b": "booleans",
    "M": "times",
}
_OBJECT_KINDS: dict[str, Kind] = {
    "floating": "floats",
    "mixed-integer-float": "floats",
    "integer": "floats",
    "decimal": "decimals",
    "boolean": "booleans",
    "date": "dates",
}
_OBJECTS_TO_SAMPLE = 16  # a text column shows in its first rows, which saves a pass over all
_MOST_INSERTS = 32  # pandas warns of a fragmented frame at a hundred blocks


class PandasColumn(Column):
    @cached_property
    def kind(self) -> Kind:
        held = self.native.dtype
        if isinstance(held, pd.PeriodDtype):
            return "times"
        if isinstance(held, pd.CategoricalDtype | pd.StringDtype):
            return "text"
        if held != np.dtype(object):
            return _DTYPE_KINDS.get(held.kind, "other")
        values = self.native.to_numpy()
        if any(isinstance(value, str) for value in values[:_OBJECTS_TO_SAMPLE]):
            return "text"
        return _OBJECT_KINDS.get(pd.api.types.infer_dtype(values[~pd.isna(values)]), "text")

    def nulls(self) -> Mask | None:
        nulls = np.asarray(self.native.array.isna())
        return nulls if nulls.any() else None

    def floats(self) -> Floats:
        held = self.native.dtype
        if held == np.dtype(object):
            return np.where(self.native.isna(), np.nan, self.native.to_numpy()).astype(np.float64)
        if isinstance(held, np.dtype):
            return np.asarray(self.native.to_numpy(), np.float64)
        return np.asarray(self.native.to_numpy(np.float64, na_value=np.nan))

    def integers(self) -> NDArray[np.integer[Any]]:
        if hasattr(held := self.native.dtype, "numpy_dtype"):
            return np.asarray(self.native.to_numpy(held.numpy_dtype, na_value=0))
        return np.asarray(self.native.to_numpy())

    def times(self) -> tuple[NDArray[np.datetime64], tzinfo | None]:
        times = self.native.array
        if isinstance(times.dtype, pd.PeriodDtype):
            times = times.to_timestamp(how="start")
        return times.asi8.view(f"datetime64[{times.unit}]"), times.tz

    def factorize(self) -> tuple[list[Any], NDArray[np.integer[Any]]]:
        places, distinct = self.native.factorize()
        return distinct.tolist(), places

    def take(self, rows: Ints) -> Any:
        return self.native.array.take(rows)

    def item(self, row: int) -> Any:
        return self.native.iloc[row : row + 1].tolist()[0]


class PandasFrame(Frame):
    backend = "pandas"

    @staticmethod
    def column_names(native: Any) -> list[str]:
        return list(native.columns.tolist())

    def __init__(self, native: Any) -> None:
        super().__init__(native)
        levels = native.index.names
        for place, name in enumerate(levels):
            if name is None:  # as reset_index would name it
                name = "index" if len(levels) == 1 else f"level_{place}"
            taken = name in self.columns or name in self.index
            self.index.append(f"__index_level_{place}__" if taken else name)

    def column(self, name: str) -> Column:
        if name in self.index:
            values = self.native.index.get_level_values(self._level(name))
            series = pd.Series(values, copy=False)
        else:
            series = self.native[name]
        if isinstance(series.dtype, pd.ArrowDtype):
            from rescp.tables.libraries.for_pyarrow import ArrowColumn

            return ArrowColumn(name, series.array.__arrow_array__(), None)
        return PandasColumn(name, series)

    def _level(self, name: str) -> Any:
        """pandas reads a number as a level's name before it reads it as a position."""
        return name if name in self.native.index.names else self.index.index(name)

    def with_columns(self, columns: Mapping[str, Floats], drop: Collection[str]) -> Any:
        table = self.native.copy(deep=False)
        for name in drop:
            del table[name]
        new = {name: values for name, values in columns.items() if name not in table.columns}
        at_once = new if len(new) > _MOST_INSERTS else {}
        for name, values in columns.items():
            if name not in at_once:
                table[name] = pd.Series(values, table.index, copy=False)
        if at_once:
            table = pd.concat([table, pd.DataFrame(at_once, table.index, copy=False)], axis=1)
        return table

    @staticmethod
    def build(columns: dict[str, Any]) -> Any:
        return pd.DataFrame(
            {
                name: pd.arrays.ArrowExtensionArray(values) if _is_arrow(values) else values
                for name, values in columns.items()
            }
        )

    @staticmethod
    def integer_column(values: Ints) -> Any:
        return pd.arrays.IntegerArray(values, values == NO_TIME)

    @staticmethod
    def time_column(values: NDArray[np.datetime64], zone: tzinfo | None) -> Any:
        times = pd.DatetimeIndex(values)
        return (times if zone is None else times.tz_localize("UTC").tz_convert(zone)).array


def _is_arrow(values: Any) -> bool:
    return type(values).__module__.startswith("pyarrow")


FRAME = PandasFrame
