"""Polars tables."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from datetime import tzinfo
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from rescp.tables import zones
from rescp.tables.frames import NO_TIME, Floats, Ints, Mask
from rescp.tables.libraries.base import Column, Frame, Kind, nearest_doubles
from rescp.tables.libraries.periods import PERIOD, period_starts

_KINDS: dict[Any, Kind] = {
    pl.Datetime: "times",
    pl.Date: "times",
    pl.String: "text",
    pl.Categorical: "text",
    pl.Enum: "text",
    pl.Decimal: "decimals",
    pl.Boolean: "booleans",
}


class PolarsColumn(Column):
    def __init__(self, name: str, native: Any) -> None:
        self._period = None
        if hasattr(held := native.dtype, "ext_name"):
            self._period = held.ext_metadata() if held.ext_name() == PERIOD else None
            native = native.ext.storage()
        super().__init__(name, native)

    @property
    def kind(self) -> Kind:
        held = self.native.dtype
        if self._period:
            return "times"
        if held.is_float():
            return "floats"
        return "integers" if held.is_integer() else _KINDS.get(held.base_type(), "other")

    def nulls(self) -> Mask | None:
        return self.native.is_null().to_numpy() if self.native.null_count() else None

    def floats(self) -> Floats:
        values = _doubles(self.native)
        if isinstance(held := self.native.dtype, pl.Decimal):
            return nearest_doubles(
                values, held.scale, lambda: _doubles(self.native.cast(pl.String))
            )
        return values

    def integers(self) -> NDArray[np.integer[Any]]:
        filled = self.native.fill_null(0) if self.native.null_count() else self.native
        return np.asarray(filled.to_numpy())

    def times(self) -> tuple[NDArray[np.datetime64], tzinfo | None]:
        if self._period:
            return period_starts(self.integers(), self.nulls(), self._period), None
        zone = getattr(self.native.dtype, "time_zone", None)
        return self.native.to_numpy(), zones.find_zone(zone) if zone else None

    def factorize(self) -> tuple[list[Any], NDArray[np.integer[Any]]]:
        if self.native.dtype == pl.Object:
            seen: dict[Any, int] = {}
            found = [seen.setdefault(value, len(seen)) for value in self.native.to_list()]
            return list(seen), np.array(found, np.int32)
        if self.native.dtype.is_nested():
            raise TypeError
        distinct = self.native.unique(maintain_order=True)
        places = self.native.to_physical().replace_strict(
            distinct.to_physical(), pl.Series(np.arange(len(distinct), dtype=np.int32))
        )
        return distinct.to_list(), places.to_numpy()

    def take(self, rows: Ints) -> Any:
        return pl.Series(self.times()[0][rows]) if self._period else self.native.gather(rows)

    def item(self, row: int) -> Any:
        return self.take(np.array([row])).item()


def _doubles(column: Any) -> Floats:
    return np.asarray(
        (column if column.dtype == pl.Float64 else column.cast(pl.Float64)).to_numpy()
    )


class PolarsFrame(Frame):
    backend = "polars"

    @staticmethod
    def column_names(native: Any) -> list[str]:
        return list(native.columns)

    def column(self, name: str) -> Column:
        return PolarsColumn(name, self.native.get_column(name))

    def with_columns(self, columns: Mapping[str, Floats], drop: Collection[str]) -> Any:
        table = self.native.drop(list(drop)) if drop else self.native
        return table.with_columns([pl.Series(name, values) for name, values in columns.items()])

    @staticmethod
    def build(columns: dict[str, Any]) -> Any:
        return pl.DataFrame(columns)

    @staticmethod
    def integer_column(values: Ints) -> Any:
        return pl.Series(values).replace(NO_TIME, None)

    @staticmethod
    def time_column(values: NDArray[np.datetime64], zone: tzinfo | None) -> Any:
        times = pl.Series(values)
        if zone is None:
            return times
        name = zones.portable_name(zone)
        # Polars has no zones that are a bare offset.
        return times.dt.replace_time_zone("UTC").dt.convert_time_zone(
            "UTC" if name[0] in "+-" else name
        )


FRAME = PolarsFrame
