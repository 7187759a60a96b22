"""What the table layer asks of a frame library."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from datetime import tzinfo
from typing import Any, ClassVar, Literal

import narwhals.stable.v2 as nw
import numpy as np
from numpy.typing import NDArray

from rescp.tables.frames import Floats, Ints, Mask

Kind = Literal["integers", "floats", "decimals", "booleans", "times", "dates", "text", "other"]
"""Categories count as text. Dates are Python's objects; a library's own dates are times."""

_EXACT_POWERS_OF_TEN = 22  # a double holds 10**22, and no higher power, exactly
_SAFE_DIGITS = 2.0**48  # below this, a few roundings cannot add up to half a unit


class Column(ABC):
    """A column or a level of an index. Arrays may be views of the user's data."""

    def __init__(self, name: str, native: Any) -> None:
        self.name, self.native = name, native

    def __len__(self) -> int:
        return len(self.native)

    @property
    def type_name(self) -> str:
        """The type, in the same words for every library."""
        return str(nw.from_native(self.native, series_only=True).dtype)

    @property
    @abstractmethod
    def kind(self) -> Kind: ...

    @abstractmethod
    def nulls(self) -> Mask | None:
        """Return which rows are null, or None if none is."""

    @abstractmethod
    def floats(self) -> Floats:
        """Return numbers or booleans, with NaN for null."""

    @abstractmethod
    def integers(self) -> NDArray[np.integer[Any]]:
        """Return integers, with 0 for null."""

    @abstractmethod
    def times(self) -> tuple[NDArray[np.datetime64], tzinfo | None]:
        """Return times in any unit, with NaT for null, and their zone. With one they are in UTC."""

    @abstractmethod
    def factorize(self) -> tuple[list[Any], NDArray[np.integer[Any]]]:
        """Return the distinct values in order of appearance, and each row's place among them.

        A null has the place -1, or the place of a value that is None or NaN.
        """

    @abstractmethod
    def take(self, rows: Ints) -> Any:
        """Return these rows as a column that the library's `Frame.build` takes."""

    @abstractmethod
    def item(self, row: int) -> Any:
        """Return one value as a Python object."""


class Frame(ABC):
    backend: ClassVar[str]

    def __init__(self, native: Any) -> None:
        columns = self.column_names(native)
        self.native, self.columns = native, columns
        self.index: list[str] = []  # a name for each level of the index, unlike any column's
        if len(set(columns)) < len(columns):
            name, count = Counter(columns).most_common(1)[0]
            raise ValueError(f"{count} columns are named {name!r}; rename or drop all but one")

    def __len__(self) -> int:
        return len(self.native)

    @staticmethod
    @abstractmethod
    def column_names(native: Any) -> list[str]: ...

    @abstractmethod
    def column(self, name: str) -> Column: ...

    @abstractmethod
    def with_columns(self, columns: Mapping[str, Floats], drop: Collection[str]) -> Any:
        """Return a new table. A column whose name exists takes the old one's place."""

    @staticmethod
    @abstractmethod
    def build(columns: dict[str, Any]) -> Any: ...

    @staticmethod
    @abstractmethod
    def integer_column(values: Ints) -> Any:
        """Return a column that is null where the values are NO_TIME."""

    @staticmethod
    @abstractmethod
    def time_column(values: NDArray[np.datetime64], zone: tzinfo | None) -> Any:
        """The reverse of `Column.times`."""


def nearest_doubles(rough: Floats, scale: int, through_text: Callable[[], Floats]) -> Floats:
    """Correct a library's cast of decimals, which may be off in the last bit.

    Dividing the exact digits by an exact power of ten rounds once, and so to the nearest double.
    """
    if 0 <= scale <= _EXACT_POWERS_OF_TEN:
        power = float(10**scale)
        digits = np.rint(rough * power)
        if not (np.abs(digits) >= _SAFE_DIGITS).any():
            return np.asarray(digits / power)
    return through_text()
