"""Many series at once."""

from __future__ import annotations

import operator
import reprlib
import warnings
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from rescp import _core
from rescp._labels import in_order
from rescp._verbs import Verbs, rescaling, wrap
from rescp.model import METHODS, Model

SeriesId = int | str

# The check for series that are out of step visits them all, so it is not made at every tick.
_TICKS_BETWEEN_CHECKS = 64

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from typing_extensions import Self

    from rescp._arrays import Floats

    BySeries = ArrayLike | Mapping[Any, ArrayLike]


class Panel(Verbs, _core.Panel):
    """Many series, each with its own copy of a new model.

    With `share=True` they learn together instead: there is one set of learners, each series keeps
    only running means, and one that is added has finite bounds at once.

    The verbs are a model's, with a series axis in the order of `ids`. A dict, Series or frame
    that is labelled with the ids is matched by label. The verbs run on OpenMP's threads, at most
    `n_threads` of them, and give the same results whatever the count.

    All series tick together, unless a verb is given `ids=`. It then takes and returns only those
    series, in that order, and the others stay as they are, each on its own clock.
    """

    # Out of the instance's dictionary, so that it is no part of a pickle.
    __slots__ = ("_has_warned",)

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
        if n_threads is not None and n_threads < 1:
            raise ValueError(f"n_threads={n_threads} is too few; give 1 or more, or None for all")
        _core.Panel.__init__(self, model, _listed(ids), n_threads or 0, bool(share))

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
        *,
        ids: Iterable[SeriesId] | None = None,
    ) -> tuple[Any, Any]:
        """Issue each series' intervals, and return (lower, upper) in the order of `ids`."""
        some = _some(ids)
        inputs = self._in_order(0, some, forecast=forecast, x=x, phase=phase, band=band)
        return super().predict(*inputs) if some is None else self._predict_some(some, *inputs)

    def predict_distribution(
        self,
        forecast: BySeries,
        x: BySeries | None = None,
        phase: BySeries | None = None,
        band: tuple[BySeries, BySeries] | None = None,
        *,
        ids: Iterable[SeriesId] | None = None,
    ) -> _core.Distribution:
        """Issue each series' forecasts as `predict` does, and return their `Distribution`."""
        some = _some(ids)
        inputs = self._in_order(0, some, forecast=forecast, x=x, phase=phase, band=band)
        if some is None:
            return super().predict_distribution(*inputs)
        return self._predict_distribution_some(some, *inputs)

    def update(self, y: BySeries, *, ids: Iterable[SeriesId] | None = None) -> None:
        """Give each series' actual of its present step, NaN if it is missing, and move it on.

        With `ids`, only those series move.
        """
        some = _some(ids)
        (actuals,) = self._in_order(0, some, y=y)
        if some is not None:
            return self._update_some(some, actuals)
        super().update(actuals)
        if self.time % _TICKS_BETWEEN_CHECKS == 0:
            self._warn_if_out_of_step()

    def backfill(self, step: int, y: BySeries, *, ids: Iterable[SeriesId] | None = None) -> None:
        """Give actuals that were NaN at `step` of each series. NaN leaves a series as it is."""
        some = _some(ids)
        (actuals,) = self._in_order(0, some, y=y)
        if some is not None:
            return self._backfill_some(some, step, actuals)
        super().backfill(step, actuals)

    def rescale(
        self, factor: float, *, tick: float | None = None, ids: Iterable[SeriesId] | None = None
    ) -> None:
        """As a model's `rescale`, for all the series or those of `ids`."""
        some = _some(ids)
        if some is not None:
            return self._rescale_some(some, *rescaling(factor, tick))
        super().rescale(factor, tick=tick)

    def fit(
        self,
        y: BySeries,
        forecast: BySeries,
        x: BySeries | None = None,
        phase: BySeries | None = None,
        band: tuple[BySeries, BySeries] | None = None,
    ) -> Self:
        super().fit(*self._in_order(1, y=y, forecast=forecast, x=x, phase=phase, band=band))
        self._warn_if_out_of_step()
        return self

    def run(
        self,
        y: BySeries,
        forecast: BySeries,
        x: BySeries | None = None,
        phase: BySeries | None = None,
        band: tuple[BySeries, BySeries] | None = None,
    ) -> tuple[Floats, Floats]:
        bounds = super().run(
            *self._in_order(1, y=y, forecast=forecast, x=x, phase=phase, band=band)
        )
        self._warn_if_out_of_step()
        return bounds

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
        found = super().run_quantiles(actuals, forecasts, quantiles, *more)
        self._warn_if_out_of_step()
        return found

    def _warn_if_out_of_step(self) -> None:
        if hasattr(self, "_has_warned") or not (ids := self.out_of_step()):
            return
        self._has_warned = True
        warnings.warn(
            f"the series {reprlib.repr(ids)} get forecasts and actuals mostly for different steps, "
            "so few of their intervals are scored. A NaN in update is a missing actual, and moves "
            "its series on; where series tick apart, give predict and update only those that "
            "tick, with ids=",
            RuntimeWarning,
            stacklevel=3,
        )

    def _in_order(self, axis: int, some: list[SeriesId] | None = None, **inputs: Any) -> list[Any]:
        get_ids = self._ids if some is None else some.copy

        def ordered(name: str, value: Any) -> Any:
            if name == "band" and isinstance(value, tuple | list):
                return [in_order(end, name, get_ids, axis) for end in value]
            return in_order(value, name, get_ids, axis)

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


def _some(ids: Iterable[SeriesId] | None) -> list[SeriesId] | None:
    return None if ids is None else _listed(ids)


def _listed(ids: Iterable[SeriesId]) -> list[SeriesId]:
    if isinstance(ids, str) or not isinstance(ids, Iterable):
        raise TypeError(f"ids={ids!r} is not a collection; give a list or a range of ids")
    return [_checked(id) for id in ids]


def _checked(id: Any) -> SeriesId:
    if isinstance(id, str):
        return id
    if hasattr(id, "__index__") and -(2**63) <= operator.index(id) < 2**63:
        return operator.index(id)
    raise TypeError(f"id {id!r} is neither a string nor a 64-bit integer; convert it with str")
