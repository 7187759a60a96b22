"""Columns of any supported frame, as NumPy arrays."""

from __future__ import annotations

import datetime
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any, NoReturn, TypeVar

import narwhals.stable.v2 as nw
import numpy as np
from numpy.typing import NDArray

from rescp._messages import Message, Option

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Frame = nw.DataFrame[Any]
TableT = TypeVar("TableT")

NO_TIME = int(np.iinfo(np.int64).min)
_WORTH_A_CALL = 4096  # rows; a call into the frame library costs as much as converting these
_BOUND = re.compile(r"(.+)-(lo|hi)-(\d+(?:\.\d+)?)", re.DOTALL)


def as_frame(table: Any) -> Frame:
    frame = nw.from_native(table, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        raise TypeError("this table is lazy; call its collect() or compute() first")
    if not isinstance(frame, nw.DataFrame):
        raise TypeError(f"expected a pandas, Polars or PyArrow table, got {type(table).__name__}")
    return frame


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


@dataclass(frozen=True)
class Keys:
    """The columns that say which row is which, and the one with the actuals."""

    id: str | None
    time: str
    cutoff: str | None
    target: str

    @classmethod
    def find(
        cls, columns: Sequence[str], id_col: str | None, time: str, target: str, cutoff: str | None
    ) -> Keys:
        def optional(name: str | None, default: str, option: str) -> str | None:
            if name is None or (name == default and name not in columns):
                return None
            return find_column(columns, name, option)

        keys = cls(
            optional(id_col, "unique_id", "id_col"),
            find_column(columns, time, "time_col"),
            optional(cutoff, "cutoff", "cutoff_col"),
            find_column(columns, target, "target_col"),
        )
        if len(set(keys.names)) < len(keys.names):
            raise ValueError(f"one column is named for two roles: {listed(keys.names)}")
        return keys

    @property
    def names(self) -> list[str]:
        return [name for name in (self.id, self.time, self.cutoff, self.target) if name is not None]


def bound_name(forecast: str, side: str, level: float) -> str:
    return f"{forecast}-{side}-{(Decimal(repr(float(level))) * 100).normalize():f}"


def is_bound(name: object) -> bool:
    return _BOUND.fullmatch(str(name)) is not None


def find_bounds(columns: Sequence[str]) -> dict[str, dict[float, tuple[str, str]]]:
    """Map each forecast to its levels, lowest first, and those to their two columns."""
    found: dict[str, dict[float, tuple[str, str]]] = {}
    for name in columns:
        match = _BOUND.fullmatch(str(name))
        if match and match[2] == "lo" and (upper := f"{match[1]}-hi-{match[3]}") in columns:
            found.setdefault(match[1], {})[float(Decimal(match[3]) / 100)] = (name, upper)
    if not found:
        raise ValueError(
            "no interval columns such as 'forecast-lo-90' and 'forecast-hi-90' "
            f"among {listed(columns)}; add the intervals first"
        )
    return {forecast: dict(sorted(levels.items())) for forecast, levels in found.items()}


def numbers(frame: Frame, name: str, *, allow_infinite: bool = False) -> Floats:
    """Return a column with NaN for its missing values."""
    column = frame.get_column(name)
    if column.dtype != nw.Float64 and column.null_count() == len(column):
        return np.full(len(column), np.nan)
    if not (column.dtype.is_numeric() or column.dtype == nw.Boolean):
        raise ValueError(f"column {name!r} holds {column.dtype}; convert it to numbers")
    if column.dtype != nw.Float64:
        column = column.cast(nw.Float64)
    values: Floats = np.asarray(column.to_numpy(), np.float64)
    if not allow_infinite and (infinite := np.isinf(values)).any():
        row = int(infinite.argmax())
        raise ValueError(
            f"column {name!r} is {values[row]} in row {row + 1}; leave unknown values empty"
        )
    return values


@dataclass(frozen=True)
class Times:
    """A time column as integers: its own, or nanoseconds since 1970. NO_TIME marks a null."""

    column: nw.Series[Any]
    values: Ints
    kind: str

    @classmethod
    def read(cls, frame: Frame, name: str, *, allow_null: bool = False) -> Times:
        column = frame.get_column(name)
        nulls = column.null_count()
        if nulls and not allow_null:
            _refuse_null(column)
        if nulls == len(column):
            return cls(column, np.full(nulls, NO_TIME), "unknown")
        if column.dtype.is_numeric():
            known = (column.drop_nulls() if nulls else column).to_numpy()
            # pandas turns integers into floats to hold a null.
            if column.dtype.is_integer() or (known % 1 == 0).all():
                values = known.astype(np.int64, copy=False)
                if nulls:
                    values = np.full(len(column), NO_TIME)
                    values[~column.is_null().to_numpy()] = known
                return cls(column, values, "integers")
        elif column.dtype == nw.Date or (
            column.dtype == nw.Object and type(column.drop_nulls().item(0)) is datetime.date
        ):
            column = column.cast(nw.Datetime("us"))
        if not isinstance(column.dtype, nw.Datetime):
            raise ValueError(
                f"column {name!r} holds {column.dtype} such as {column.drop_nulls().item(0)!r}; "
                "convert it to timestamps, dates or integers"
            )
        if column.dtype.time_zone is None:
            return cls(column, _nanoseconds(column), "times without a zone")
        if column.implementation.is_pandas() and "pyarrow" in str(column.to_native().dtype):
            # From its Arrow-backed types pandas drops a zone by going to UTC, not to local time.
            column = column.to_frame().lazy().collect(backend="pyarrow").get_column(name)
        utc = column
        if column.implementation.is_pandas():  # a view, where narwhals would copy twice
            utc = nw.from_native(column.to_native().dt.tz_convert(None), series_only=True)
        return cls(column, _nanoseconds(utc), "times with a zone")

    def local(self, rows: Ints) -> Ints:
        """Return what the wall clock showed."""
        if self.kind != "times with a zone":
            return self.values[rows]
        if len(rows) < _WORTH_A_CALL:
            return self._all_local[rows]
        return _nanoseconds(self.column[rows].dt.replace_time_zone(None))

    @cached_property
    def _all_local(self) -> Ints:
        return _nanoseconds(self.column.dt.replace_time_zone(None))


def _refuse_null(column: nw.Series[Any]) -> NoReturn:
    raise ValueError(
        f"column {column.name!r} is empty in row {column.is_null().to_numpy().argmax() + 1}; "
        "fill it, or drop that row if it holds totals, units or notes"
    )


def _nanoseconds(column: nw.Series[Any]) -> Ints:
    times = column.to_numpy()
    if times.dtype != "datetime64[ns]":
        outside = (times < np.datetime64("1678")) | (times >= np.datetime64("2262"))
        if outside.any():
            raise ValueError(
                f"column {column.name!r} holds {times[outside.argmax()]}, outside the years "
                "1678 to 2261; correct it, or number the steps with integers"
            )
    values: Ints = times.astype("datetime64[ns]", copy=False).view(np.int64)
    return values


def group_codes(frame: Frame, name: str) -> tuple[list[Any], NDArray[Any]]:
    """Return a column's distinct values in order of appearance, and each row's place among them."""
    column = frame.get_column(name)
    if column.null_count():
        _refuse_null(column)
    if column.implementation.is_pandas():  # ten times faster than narwhals' way there
        codes, distinct = column.to_native().factorize()
        labels = distinct.tolist()
    else:
        labels = column.unique(maintain_order=True).to_list()
        places = list(range(len(labels)))
        codes = column.replace_strict(labels, places, return_dtype=nw.Int32).to_numpy()
    # NumPy sorts 16-bit keys by radix, in linear time.
    return labels, codes.astype(np.uint16 if len(labels) <= 1 << 16 else np.int32)
