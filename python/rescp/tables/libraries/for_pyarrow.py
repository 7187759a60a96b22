"""PyArrow tables, and the Arrow-backed columns of pandas."""

from __future__ import annotations

import uuid
from collections.abc import Collection, Mapping
from datetime import tzinfo
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from rescp.tables import zones
from rescp.tables.frames import NO_TIME, Floats, Ints, Mask
from rescp.tables.libraries.base import Column, Frame, Kind, nearest_doubles
from rescp.tables.libraries.periods import PERIOD, period_starts

_KINDS: dict[Kind, tuple[Any, ...]] = {
    "floats": (pa.types.is_floating,),
    "integers": (pa.types.is_integer,),
    "times": (pa.types.is_timestamp, pa.types.is_date),
    "text": (pa.types.is_string, pa.types.is_large_string, pa.types.is_dictionary),
    "decimals": (pa.types.is_decimal,),
    "booleans": (pa.types.is_boolean,),
}


class ArrowColumn(Column):
    def __init__(self, name: str, native: Any, metadata: Mapping[bytes, bytes] | None) -> None:
        # An extension type that nobody has registered shows only in its field's metadata.
        metadata = metadata or {}
        self._extension = metadata.get(b"ARROW:extension:name", b"").decode()
        self._details = metadata.get(b"ARROW:extension:metadata", b"")
        if isinstance(native.type, pa.BaseExtensionType):
            self._extension = native.type.extension_name
            if self._extension == PERIOD:
                self._details = native.type.__arrow_ext_serialize__()
            native = pa.chunked_array([c.storage for c in native.chunks], native.type.storage_type)
        super().__init__(name, native)

    @property
    def kind(self) -> Kind:
        if self._extension == PERIOD:
            return "times"
        held = self.native.type
        if self._extension == "arrow.uuid" or held == pa.string_view():
            return "text"
        return next((k for k, tests in _KINDS.items() if any(t(held) for t in tests)), "other")

    def nulls(self) -> Mask | None:
        return self.native.is_null().to_numpy() if self.native.null_count else None

    def floats(self) -> Floats:
        values = _doubles(self.native)
        if pa.types.is_decimal(self.native.type):
            return nearest_doubles(
                values, self.native.type.scale, lambda: _doubles(self.native.cast(pa.string()))
            )
        return values

    def integers(self) -> NDArray[np.integer[Any]]:
        filled = self.native.fill_null(0) if self.native.null_count else self.native
        return np.asarray(filled.to_numpy())

    def times(self) -> tuple[NDArray[np.datetime64], tzinfo | None]:
        if self._extension == PERIOD:
            return period_starts(self.integers(), self.nulls(), self._details), None
        zone = getattr(self.native.type, "tz", None)
        return self.native.to_numpy(), zones.find_zone(zone) if zone else None

    def factorize(self) -> tuple[list[Any], NDArray[np.integer[Any]]]:
        column = self._without_views()
        if pa.types.is_dictionary(column.type):
            # Its dictionary is in any order, and may have entries that no row uses.
            whole = column.unify_dictionaries().combine_chunks()
            encoded = whole.indices.dictionary_encode()
            entries = whole.dictionary.to_pylist()
            labels = [entries[place] for place in encoded.dictionary.to_pylist()]
        else:
            encoded = column.dictionary_encode().combine_chunks()
            labels = [self._label(value) for value in encoded.dictionary.to_pylist()]
        places = encoded.indices.fill_null(-1) if encoded.null_count else encoded.indices
        return labels, places.to_numpy()

    def take(self, rows: Ints) -> Any:
        if self._extension == PERIOD:
            return pa.array(self.times()[0][rows])
        taken = self._without_views().take(rows).combine_chunks()
        if self._extension == "arrow.uuid":
            return pa.ExtensionArray.from_storage(pa.uuid(), taken)
        return taken

    def item(self, row: int) -> Any:
        if self._extension == PERIOD:
            return self.times()[0][row].astype("datetime64[us]").item()
        return self._label(self.native[row].as_py())

    def _label(self, value: Any) -> Any:
        return uuid.UUID(bytes=value) if value and self._extension == "arrow.uuid" else value

    def _without_views(self) -> Any:
        """Few of Arrow's functions take the view types."""
        if self.native.type == pa.string_view():
            return self.native.cast(pa.large_string())
        if self.native.type == pa.binary_view():
            return self.native.cast(pa.large_binary())
        return self.native


def _doubles(column: Any) -> Floats:
    if column.type != pa.float64():
        column = column.cast(pa.float64(), safe=False)
    return np.asarray(column.to_numpy())


class ArrowFrame(Frame):
    backend = "pyarrow"

    @staticmethod
    def column_names(native: Any) -> list[str]:
        return list(native.column_names)

    def column(self, name: str) -> Column:
        return ArrowColumn(name, self.native.column(name), self.native.field(name).metadata)

    def with_columns(self, columns: Mapping[str, Floats], drop: Collection[str]) -> Any:
        table = self.native.drop_columns(list(drop)) if drop else self.native
        for name, values in columns.items():
            if (place := table.schema.get_field_index(name)) < 0:
                table = table.append_column(name, pa.array(values))
            else:
                table = table.set_column(place, name, pa.array(values))
        return table

    @staticmethod
    def build(columns: dict[str, Any]) -> Any:
        return pa.table(columns)

    @staticmethod
    def integer_column(values: Ints) -> Any:
        return pa.array(values, mask=values == NO_TIME)

    @staticmethod
    def time_column(values: NDArray[np.datetime64], zone: tzinfo | None) -> Any:
        times = pa.array(values, mask=np.isnat(values))
        if zone is None:
            return times
        return times.cast(pa.timestamp(times.type.unit, zones.portable_name(zone)))


FRAME = ArrowFrame
