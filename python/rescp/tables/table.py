"""A user's frame, read into arrays."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from datetime import tzinfo
from typing import Any

import numpy as np

from rescp._messages import Message, Option
from rescp.tables import labels, wall_clock, zones
from rescp.tables.columns import Keys, find_forecasts
from rescp.tables.frames import Floats, Ints, as_names, find_column
from rescp.tables.libraries import open_frame
from rescp.tables.times import AWARE, INTEGERS, NAIVE, UNKNOWN, Times, read_times


class Table:
    """The rows of a pandas, Polars or PyArrow table, in their own order.

    The arrays may be views of the user's data, and must not be written to.

    Attributes:
        ids: The series' labels in order of appearance: tuples if several columns name a series,
            and `[None]` if none does.
        names: For each id, a text that is the same whichever library holds it.
        codes: Each row's place in `ids`.
        time, cutoff: Integers, or nanoseconds since 1970, in UTC if there is a zone. A null cutoff
            is NO_TIME, and without the column `cutoff` is None.
        zone: The clock that the daily cycle follows.
    """

    def __init__(
        self,
        native: Any,
        *,
        id_col: str | Sequence[str] | None = "unique_id",
        time_col: str = "ds",
        target_col: str = "y",
        cutoff_col: str | None = "cutoff",
        timezone: str | tzinfo | None = None,
        needs_target: bool = True,
    ) -> None:
        self.frame = frame = open_frame(native)
        self.columns, self.backend = frame.columns, frame.backend
        self.keys = keys = Keys.find(frame, id_col, time_col, target_col, cutoff_col, needs_target)
        time = read_times(frame.column(keys.time))
        cutoff = None
        if keys.cutoff is not None:
            cutoff = read_times(frame.column(keys.cutoff), allow_null=True)
        self.y = self.numbers(keys.target) if self.has(keys.target) else np.full(len(self), np.nan)
        self.ids, self.names, self.codes = labels.read_ids(frame, keys.ids)
        if timezone is not None:
            time, cutoff = self._in_zone(zones.find_zone(timezone), time, cutoff)
        if cutoff is not None and cutoff.kind not in (UNKNOWN, time.kind):
            zoned = {time.kind, cutoff.kind} == {NAIVE, AWARE}
            raise ValueError(
                Message(
                    f"column {keys.time!r} holds {time.kind} but {keys.cutoff!r} holds "
                    f"{cutoff.kind}; convert one of them",
                    *((", or set ", Option("timezone")) if zoned else ()),
                )
            )
        self.time, self.time_kind, self.zone = time
        self.cutoff: Ints | None = None if cutoff is None else cutoff.values

    def __len__(self) -> int:
        return len(self.frame)

    def has(self, name: str) -> bool:
        """Tell whether a column or a level of the index has this name."""
        return name in self.columns or name in self.frame.index

    def numbers(self, name: str, *, allow_infinite: bool = False) -> Floats:
        """Return a column with NaN for its missing values."""
        column = self.frame.column(name)
        if column.kind not in ("floats", "integers", "decimals", "booleans"):
            nulls = column.nulls()
            if not len(self) or (nulls is not None and nulls.all()):
                return np.full(len(self), np.nan)
            example = column.item(0 if nulls is None else int(nulls.argmin()))
            raise ValueError(
                f"column {name!r} holds {column.type_name} such as {example!r}; "
                "convert it to numbers"
            )
        values = np.ascontiguousarray(column.floats())
        may_be_infinite = not allow_infinite and column.kind not in ("integers", "booleans")
        if may_be_infinite and (infinite := np.isinf(values)).any():
            row = int(infinite.argmax())
            raise ValueError(
                f"column {name!r} is {values[row]} in row {row + 1}; leave unknown values empty"
            )
        return values

    def covariates(self, names: str | Sequence[str] | None) -> list[Floats]:
        """Return one array for a column of numbers, and CATEGORY_WIDTH for one of categories."""
        arrays = []
        for name in as_names(names):
            if not self.has(name):
                find_column(self.columns, name, "features")
            column = self.frame.column(name)
            is_category = column.kind == "text"
            arrays += labels.category_numbers(column) if is_category else [self.numbers(name)]
        return arrays

    def forecast_names(
        self, named: list[str], features: list[str], several: bool, known: list[str]
    ) -> list[str]:
        return find_forecasts(self.frame, self.keys, named, features, several, known)

    def describe(self, row: int | np.integer[Any]) -> str:
        """Return a row's keys as the user wrote them, for a message."""
        names = (name for name in self.keys.names if name != self.keys.target)
        values = {name: self.frame.column(name).item(int(row)) for name in names}
        return ", ".join(
            f"{name}={value!r}" if isinstance(value, str) else f"{name}={labels.label_text(value)}"
            for name, value in values.items()
        )

    def with_columns(self, columns: Mapping[str, Floats], drop: Collection[str] = ()) -> Any:
        """Return a table of the user's kind, with these columns added or replaced."""
        return self.frame.with_columns(columns, [name for name in drop if name not in columns])

    def _in_zone(
        self, zone: tzinfo, time: Times, cutoff: Times | None
    ) -> tuple[Times, Times | None]:
        if time.kind == INTEGERS:
            raise ValueError(
                Message(
                    f"column {self.keys.time!r} holds integers such as {time.values[0]}, which "
                    "have no time zone; convert it to timestamps, or leave out ",
                    Option("timezone"),
                )
            )
        times, cutoffs = wall_clock.instants(zone, time, cutoff, self.codes)
        if cutoff is not None and cutoffs is not None and cutoff.kind == NAIVE:
            cutoff = Times(cutoffs, AWARE, zone)
        return Times(times, UNKNOWN if time.kind == UNKNOWN else AWARE, zone), cutoff
