"""Many series at once."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from rescp import _core
from rescp._labels import in_order
from rescp._verbs import Verbs, wrap
from rescp.model import METHODS, Model

SeriesId = int | str

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from typing_extensions import Self

    from rescp._arrays import Floats

    BySeries = ArrayLike | Mapping[Any, ArrayLike]


class Panel(Verbs, _core.Panel):
    """Many series on one clock, each with its own copy of a new model.

    With `share=True` they learn together instead: there is one set of learners, each series keeps
    only running means, and one that is added has finite bounds at once.

    The verbs are a model's, with a series axis in the order of `ids`. A dict, Series or frame
    that is labelled with the ids is matched by label. The verbs run on OpenMP's threads, at most
    `n_threads` of them, and give the same results whatever the count.
    """

    def __init__(
        self,
        model: Model,
        ids: Iterable[SeriesId],
        n_threads: int | None = None,
        *,
        share: bool = False,
    ) -> None:
        if not isinstance(model, Model):
            raise TypeError(f"model={model!r} is not a model; give one such as rescp.AutoResCP()")
        if isinstance(ids, str) or not isinstance(ids, Iterable):
            raise TypeError(f"ids={ids!r} is not a collection; give a list or a range of ids")
        if n_threads is not None and n_threads < 1:
            raise ValueError(f"n_threads={n_threads} is too few; give 1 or more, or None for all")
        _core.Panel.__init__(self, model, [_checked(id) for id in ids], n_threads or 0, bool(share))

    @property
    def ids(self) -> list[SeriesId]:
        """The series, in the order of their axis."""
        return self._ids()

    def predict(
        self,
        forecast: BySeries,
        x: BySeries | None = None,
        phase: BySeries | None = None,
        band: tuple[BySeries, BySeries] | None = None,
    ) -> tuple[Any, Any]:
        """Issue each series' intervals, and return (lower, upper) in the order of `ids`."""
        return super().predict(*self._in_order(0, forecast=forecast, x=x, phase=phase, band=band))

    def predict_distribution(
        self,
        forecast: BySeries,
        x: BySeries | None = None,
        phase: BySeries | None = None,
        band: tuple[BySeries, BySeries] | None = None,
    ) -> _core.Distribution:
        """Issue each series' forecasts as `predict` does, and return their `Distribution`."""
        return super().predict_distribution(
            *self._in_order(0, forecast=forecast, x=x, phase=phase, band=band)
        )

    def update(self, y: BySeries) -> None:
        """Give each series' actual of step `time`, NaN if it is missing, and advance the clock."""
        super().update(*self._in_order(0, y=y))

    def backfill(self, step: int, y: BySeries) -> None:
        """Give actuals that were NaN at `step`. NaN leaves a series as it is."""
        super().backfill(step, *self._in_order(0, y=y))

    def fit(
        self,
        y: BySeries,
        forecast: BySeries,
        x: BySeries | None = None,
        phase: BySeries | None = None,
        band: tuple[BySeries, BySeries] | None = None,
    ) -> Self:
        return super().fit(*self._in_order(1, y=y, forecast=forecast, x=x, phase=phase, band=band))

    def run(
        self,
        y: BySeries,
        forecast: BySeries,
        x: BySeries | None = None,
        phase: BySeries | None = None,
        band: tuple[BySeries, BySeries] | None = None,
    ) -> tuple[Floats, Floats]:
        return super().run(*self._in_order(1, y=y, forecast=forecast, x=x, phase=phase, band=band))

    def run_quantiles(
        self,
        y: BySeries,
        forecast: BySeries,
        quantiles: ArrayLike,
        x: BySeries | None = None,
        phase: BySeries | None = None,
        band: tuple[BySeries, BySeries] | None = None,
    ) -> Floats:
        actuals, forecasts, *more = self._in_order(
            1, y=y, forecast=forecast, x=x, phase=phase, band=band
        )
        return super().run_quantiles(actuals, forecasts, quantiles, *more)

    def _in_order(self, axis: int, **inputs: Any) -> list[Any]:
        def ordered(name: str, value: Any) -> Any:
            if name == "band" and isinstance(value, tuple | list):
                return [in_order(end, name, self._ids, axis) for end in value]
            return in_order(value, name, self._ids, axis)

        return [ordered(name, value) for name, value in inputs.items()]

    def add(
        self,
        id: SeriesId,
        y: ArrayLike | None = None,
        forecast: ArrayLike | None = None,
        x: ArrayLike | None = None,
        phase: ArrayLike | None = None,
        band: tuple[ArrayLike, ArrayLike] | None = None,
    ) -> None:
        """Append a series at the panel's time, warmed up from a history if one is given.

        The history is as one model's `run` takes it. Its last actual is that of step `time - 1`.
        """
        if all(part is None for part in (y, forecast, x, phase, band)):
            self._add(_checked(id))
        elif y is None or forecast is None:
            raise ValueError(f"the history of series {id!r} needs both y and forecast; give both")
        else:
            self._add(_checked(id), y, forecast, x, phase, band)

    def remove(self, id: SeriesId) -> None:
        """Drop a series. Those after it move up one place."""
        self._remove(_checked(id))

    def __getitem__(self, id: SeriesId) -> Model:
        """The live model of a series, not a copy. Only the panel can move its clock."""
        return wrap(self._series(_checked(id)), METHODS[self._method_name()])

    def __iter__(self) -> Iterator[SeriesId]:
        return iter(self.ids)

    def __repr__(self) -> str:
        kind = "series that share" if self.share else "models"
        return f"<Panel of {len(self)} {self._method_name()} {kind} at time {self.time}>"


def _checked(id: Any) -> SeriesId:
    if isinstance(id, str):
        return id
    if hasattr(id, "__index__") and -(2**63) <= operator.index(id) < 2**63:
        return operator.index(id)
    raise TypeError(f"id {id!r} is neither a string nor a 64-bit integer; convert it with str")
