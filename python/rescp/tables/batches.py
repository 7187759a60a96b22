"""A table's rows, sorted into series."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NoReturn

import numpy as np

from rescp._messages import Message, Option
from rescp.tables import zones
from rescp.tables.frames import Ints
from rescp.tables.table import Table

_ROWS_PER_BATCH = 1 << 16


class Batches(Table):
    def __init__(self, native: Any, **names: Any) -> None:
        super().__init__(native, **names)
        if self.cutoff is not None and (past := self.time <= self.cutoff).any():
            raise ValueError(
                f"the row with {self.describe(past.argmax())} does not lie after its cutoff"
            )
        self.starts = np.append(0, np.cumsum(np.bincount(self.codes, minlength=len(self.ids))))
        self._order = np.argsort(self.codes, kind="stable")

    def local(self, rows: Ints) -> Ints:
        return self.time[rows] if self.zone is None else zones.to_local(self.zone, self.time[rows])

    def batches(self, least: int = 1) -> list[Ints]:
        """Split the series into batches of one length, and at least this many if possible."""
        lengths = np.diff(self.starts)
        order = np.argsort(lengths, kind="stable")
        batches = []
        for members in np.split(order, np.flatnonzero(np.diff(lengths[order])) + 1):
            size = max(min(_ROWS_PER_BATCH // lengths[members[0]], len(order) // least), 1)
            batches += [members[first : first + size] for first in range(0, len(members), size)]
        return batches[::-1]  # threads finish together if the longest go first

    def alike(self, batch: Ints) -> Iterator[Ints]:
        """Yield row numbers, as series x rows, for each set of series that have the same times.

        Each series' rows are ordered by cutoff and then time.
        """
        length = self.starts[batch[0] + 1] - self.starts[batch[0]]
        rows = self._order[self.starts[batch, None] + np.arange(length)]
        keys = self._keys_of(rows)
        if not _rising(*keys):
            order = np.argsort(keys[0]) if self.cutoff is None else np.lexsort(keys)
            rows = np.take_along_axis(rows, order, axis=1)
            keys = [np.take_along_axis(key, order, axis=1) for key in keys]
            if not _rising(*keys):
                self._refuse_duplicate()
        if all((key[1:] == key[0]).all() for key in keys):
            yield rows
            return
        sets: dict[bytes, list[int]] = {}
        for index, key in enumerate(np.hstack(keys)):
            sets.setdefault(key.tobytes(), []).append(index)
        yield from (rows[members] for members in sets.values())

    def _keys_of(self, rows: Ints | slice) -> list[Ints]:
        return [column[rows] for column in (self.time, self.cutoff) if column is not None]

    def _refuse_duplicate(self) -> NoReturn:
        keys = [*self._keys_of(slice(None)), self.codes.astype(np.int64)]
        order = np.lexsort(keys)
        repeats = np.logical_and.reduce([np.diff(key[order]) == 0 for key in keys])
        raise ValueError(
            Message(
                f"two rows have {self.describe(order[1:][repeats].min())}; drop one, tell them "
                "apart with ",
                Option("id_col"),
                " or ",
                Option("cutoff_col"),
                ", or set ",
                Option("timezone"),
                " if daylight saving repeats an hour",
            )
        )


def _rising(time: Ints, cutoff: Ints | None = None) -> bool:
    later = time[:, 1:] > time[:, :-1]
    if cutoff is not None:
        later = (cutoff[:, 1:] > cutoff[:, :-1]) | ((cutoff[:, 1:] == cutoff[:, :-1]) & later)
    return bool(later.all())
