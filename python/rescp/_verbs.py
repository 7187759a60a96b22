"""What models and panels have in common on top of the core."""

from __future__ import annotations

import copyreg
from typing import TYPE_CHECKING, Any, TypeVar

from rescp import _core
from rescp._options import as_number
from rescp.distribution import as_chances

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from typing_extensions import Buffer, Self

    from rescp._arrays import Floats
    from rescp._core import CoreVerbs
else:
    CoreVerbs = object


class Verbs(CoreVerbs):
    def fit(
        self,
        y: ArrayLike,
        forecast: ArrayLike,
        x: ArrayLike | None = None,
        phase: ArrayLike | None = None,
        band: tuple[ArrayLike, ArrayLike] | None = None,
    ) -> Self:
        """Forget everything, learn from history as `run` would, and return the model."""
        self._backtest(y, forecast, x, phase, band, True)
        return self

    def run(
        self,
        y: ArrayLike,
        forecast: ArrayLike,
        x: ArrayLike | None = None,
        phase: ArrayLike | None = None,
        band: tuple[ArrayLike, ArrayLike] | None = None,
    ) -> tuple[Floats, Floats]:
        """Continue the predict and update loop over arrays, and return (lower, upper).

        Row t of `forecast` forecasts `y[t]`, and its interval uses only what was known `horizon`
        steps before. `forecast` may run up to the longest horizon past `y`.
        """
        return self._backtest(y, forecast, x, phase, band, False)

    def run_quantiles(
        self,
        y: ArrayLike,
        forecast: ArrayLike,
        quantiles: ArrayLike,
        x: ArrayLike | None = None,
        phase: ArrayLike | None = None,
        band: tuple[ArrayLike, ArrayLike] | None = None,
    ) -> Floats:
        """As `run`, but return each forecast's quantiles, on a last axis.

        `quantiles` are fractions, or a whole number of evenly spaced ones. A forecast that was
        issued before this call gets NaN.
        """
        return self._run_quantiles(y, forecast, as_chances(quantiles), x, phase, band)

    def rescale(self, factor: float, *, tick: float | None = None) -> None:
        """From now on all values are `factor` times what they were: 1 / 7 after a 7:1 split.

        Pending forecasts and `bounds` go along, and late actuals come in the new unit. The grid
        stays as it is, unless a new `tick` is given. Covariates keep their own units.
        """
        self._rescale(*rescaling(factor, tick))

    def snapshot(self, buffer: Buffer) -> memoryview:
        """Write what `to_bytes` gives into a buffer, and return the part of it that was filled.

        Give a writable buffer of `snapshot_size()` bytes, such as a bytearray or shared memory.
        """
        view = memoryview(buffer)
        if view.readonly or not view.c_contiguous:
            fault = "read-only" if view.readonly else "not contiguous"
            raise ValueError(
                f"this {type(buffer).__name__} is {fault}; give bytearray(model.snapshot_size())"
            )
        flat = view.cast("B")
        return flat[: self._snapshot(flat)]

    def stats(self) -> dict[str, Any]:
        """The record so far, by series, horizon and level where there are such axes.

        `issued` and `scored` count intervals. `warming_up` counts the scored ones that were still
        open, which `coverage`, `recent_coverage` (a running mean over about the last 200) and
        `mean_width` leave out. By series only, `missing` counts the actuals still NaN, and
        `steps_since_actual` shows a feed that has stopped.
        """
        return self._stats()

    def __reduce__(self) -> tuple[Any, ...]:
        blank = copyreg.__newobj__  # type: ignore[attr-defined]
        return blank, (type(self),), (self.to_bytes(), vars(self))

    def __setstate__(self, saved: tuple[bytes, dict[str, Any]]) -> None:
        checkpoint, attributes = saved
        _adopt(self, _core.from_bytes(checkpoint))
        vars(self).update(attributes)


def rescaling(factor: float, tick: float | None) -> tuple[float, float | None]:
    """The arguments of `rescale`, as the core takes them."""
    return as_number("factor", factor), None if tick is None else as_number("tick", tick)


Wrapper = TypeVar("Wrapper", bound=Verbs)


def wrap(core: _core.Model | _core.Panel, kind: type[Wrapper]) -> Wrapper:
    """Gives a model or panel that the core made its Python class."""
    wrapper = kind.__new__(kind)
    _adopt(wrapper, core)
    return wrapper


def _adopt(wrapper: Verbs, core: Any) -> None:
    type(core).__init__(wrapper, core)
