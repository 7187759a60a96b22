"""A frame's rows, sorted into series."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NoReturn

import numpy as np

from rescp._messages import Message, Option
from rescp.tables.frames import Frame, Ints, Keys, Times, group_codes, numbers

_ROWS_PER_BATCH = 1 << 16


class Table:
    """A frame's key columns, and which rows belong to which series."""

    def __init__(self, frame: Frame, keys: Keys) -> None:
        self.frame, self.keys = frame, keys
        self.time = Times.read(frame, keys.time)
        self.y = numbers(frame, keys.target)
        self.cutoff = None
        if keys.cutoff is not None:
            self.cutoff = Times.read(frame, keys.cutoff, allow_null=True)
            self._check_cutoffs(self.cutoff)
        if keys.id is None or not len(frame):
            self.ids, self.codes = [None][: len(frame)], np.zeros(len(frame), np.uint16)
        else:
            self.ids, self.codes = group_codes(frame, keys.id)
        self.starts = np.append(0, np.cumsum(np.bincount(self.codes, minlength=len(self.ids))))
        self._order = np.argsort(self.codes, kind="stable")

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
        return [column.values[rows] for column in (self.time, self.cutoff) if column is not None]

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

    def describe(self, row: int | np.integer[Any]) -> str:
        names = (self.keys.id, self.keys.time, self.keys.cutoff)
        values = {
            name: self.frame.get_column(name)[[int(row)]].to_list()[0] for name in names if name
        }
        return ", ".join(
            f"{name}={value!r}" if isinstance(value, str) else f"{name}={value}"
            for name, value in values.items()
        )

    def _check_cutoffs(self, cutoff: Times) -> None:
        if cutoff.kind not in ("unknown", self.time.kind):
            raise ValueError(
                f"column {self.keys.time!r} holds {self.time.kind} but {self.keys.cutoff!r} "
                f"holds {cutoff.kind}; convert one of them"
            )
        if (past := self.time.values <= cutoff.values).any():
            raise ValueError(
                f"the row with {self.describe(past.argmax())} does not lie after its cutoff, "
                "which is the time of the last actual that the forecast could use"
            )


def _rising(time: Ints, cutoff: Ints | None = None) -> bool:
    later = time[:, 1:] > time[:, :-1]
    if cutoff is not None:
        later = (cutoff[:, 1:] > cutoff[:, :-1]) | ((cutoff[:, 1:] == cutoff[:, :-1]) & later)
    return bool(later.all())
