"""Many series at once."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator
from typing import Any

from rescp import _core
from rescp._verbs import Verbs, wrap
from rescp.model import METHODS, Model

SeriesId = int | str


class Panel(Verbs, _core.Panel):
    """Independent copies of a new model, one for each id, on one clock.

    The verbs are a model's, with a series axis in the order of `ids`. They run on OpenMP's
    threads, at most `n_threads` of them, and give the same results whatever the count.
    """

    def __init__(self, model: Model, ids: Iterable[SeriesId], n_threads: int | None = None) -> None:
        if not isinstance(model, Model):
            raise TypeError(f"model={model!r} is not a model; give one such as rescp.AutoResCP()")
        if isinstance(ids, str) or not isinstance(ids, Iterable):
            raise TypeError(f"ids={ids!r} is not a collection; give a list or a range of ids")
        if n_threads is not None and n_threads < 1:
            raise ValueError(f"n_threads={n_threads} is too few; give 1 or more, or None for all")
        _core.Panel.__init__(self, model, [_checked(id) for id in ids], n_threads or 0)

    @property
    def ids(self) -> list[SeriesId]:
        """The series, in the order of their axis."""
        return self._ids()

    def add(self, id: SeriesId) -> None:
        """Append a series, which starts its warm-up at the panel's time."""
        self._add(_checked(id))

    def remove(self, id: SeriesId) -> None:
        """Drop a series. Those after it move up one place."""
        self._remove(_checked(id))

    def __getitem__(self, id: SeriesId) -> Model:
        """The live model of a series, not a copy."""
        return wrap(self._series(_checked(id)), METHODS[self._method_name()])

    def __iter__(self) -> Iterator[SeriesId]:
        return iter(self.ids)

    def __repr__(self) -> str:
        return f"<Panel of {len(self)} {self._method_name()} models at time {self.time}>"


def _checked(id: Any) -> SeriesId:
    if isinstance(id, str):
        return id
    if hasattr(id, "__index__") and -(2**63) <= operator.index(id) < 2**63:
        return operator.index(id)
    raise TypeError(f"id {id!r} is neither a string nor a 64-bit integer; convert it with str")
