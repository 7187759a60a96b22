"""The base of all methods."""

from __future__ import annotations

import copy
import sys
from inspect import Parameter, Signature
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np

from rescp import _core
from rescp._options import from_settings, to_settings
from rescp._verbs import Verbs, wrap

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from typing_extensions import Self

METHODS: dict[str, type[Model]] = {}
"""Every method's class, by name."""


class Explanation(NamedTuple):
    """Why a horizon's intervals are what they are now."""

    steps: NDArray[np.int64]
    """The past steps whose errors weigh most, heaviest first."""
    weights: NDArray[np.float64]
    """Their shares of the window's whole weight."""
    effective_sample_size: float
    bias: float | None
    scale: float | None


class Model(Verbs, _core.Model):
    """Prediction intervals for one series. Every method takes these keywords:

    level
        Coverage as a fraction, or a sequence of them.
    horizon
        How many steps ahead the forecasts are: one lead, or a sequence such as `range(1, 25)`.
    side
        "upper" or "lower" spends all the misses on that tail and leaves the other side open.
    bounds
        Physical limits that every returned bound stays inside.
    tick
        The actuals lie on its multiples, as counts and prices do, and so will the bounds.
    max_delay
        How many steps late `backfill` accepts an actual.
    pool
        Leads in one block of this many steps share a learner, for when each has few errors.
        By default each has its own, and those of an `AutoResCP` with many horizons learn in teams.
    """

    _method: ClassVar[str]
    _defaults: ClassVar[dict[str, Any]]
    # In the instance's dictionary it would cost every call of `predict` and `update` a look-up.
    __slots__ = ("_named",)

    def __init_subclass__(cls, *, options: type | None = None) -> None:
        """A class that names the TypedDict of its `options` is the core's method of that name."""
        if options is None:
            return
        cls._method = cls.__name__
        cls._defaults = from_settings(_core.default_settings(cls._method), options.__annotations__)
        METHODS[cls._method] = cls
        # So that `help` shows the defaults.
        keywords = [
            Parameter(k, Parameter.KEYWORD_ONLY, default=v) for k, v in cls._defaults.items()
        ]
        signature = Signature([Parameter("self", Parameter.POSITIONAL_ONLY), *keywords])
        cls.__init__.__signature__ = signature  # type: ignore[attr-defined]

    def __init__(self, **options: Any) -> None:
        if unknown := options.keys() - self._defaults:
            known = ", ".join(self._defaults)
            raise TypeError(f"{self._method} has no option {min(unknown)!r}; it takes {known}")
        _core.Model.__init__(self, self._method, to_settings(options))
        self._named = frozenset(options)

    @property
    def options(self) -> dict[str, Any]:
        """Every keyword of the constructor, with its value."""
        return from_settings(self._settings(), self._defaults)

    @property
    def _given(self) -> frozenset[str]:
        """The options that were named, even at their defaults.

        A checkpoint does not say, so of a loaded model they are those that differ from the default.
        """
        if hasattr(self, "_named"):
            return self._named
        return frozenset(k for k, value in self.options.items() if value != self._defaults[k])

    @property
    def _numba_type_(self) -> Any:
        """Numba asks this of an argument that it does not know."""
        if "numba" not in sys.modules:  # so it is some other inspection
            raise AttributeError("_numba_type_")
        from rescp._numba import type_of

        return type_of(self)

    def replace(self, **changes: Any) -> Self:
        """A new model, which has seen no data, with these options changed."""
        model = type(self).__new__(type(self))  # a subclass may have another constructor
        Model.__init__(model, **self.options | changes)
        vars(model).update(vars(self))
        model._named = self._given.union(changes)
        return model

    def __sklearn_clone__(self) -> Self:
        """What `sklearn.clone` returns: the same options, and no data."""
        model = self.replace()
        vars(model).update(copy.deepcopy(vars(self)))
        return model

    def __copy__(self) -> Self:
        model = wrap(self._copy(), type(self))
        vars(model).update(vars(self))
        model._named = self._given
        return model

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        model = memo[id(self)] = self.__copy__()
        vars(model).update(copy.deepcopy(vars(self), memo))
        return model

    def __reduce__(self) -> tuple[Any, ...]:
        blank, kind, (checkpoint, attributes) = super().__reduce__()
        # Sorted, so that equal models give equal pickles, which Dask names its tasks by.
        return blank, kind, (checkpoint, {**attributes, "_named": sorted(self._given)})

    def __setstate__(self, saved: tuple[bytes, dict[str, Any]]) -> None:
        super().__setstate__(saved)
        if "_named" in vars(self):
            self._named = frozenset(vars(self).pop("_named"))

    def __repr__(self) -> str:
        shown = (
            f"{name}={value!r}"
            for name, value in self.options.items()
            if name in ("level", "horizon") or value != self._defaults[name]
        )
        return f"{type(self).__name__}({', '.join(shown)})"


class SimilarityModel(Model):
    """A model that weighs past errors by how much their situation resembles the present."""

    def explain(self, horizon: int | None = None, top: int = 10) -> Explanation:
        """The `top` heaviest past steps at a horizon, by default the first. Changes nothing."""
        if top < 0:
            raise ValueError(f"top={top} is negative; give how many steps to list")
        lead = int(np.ravel(self.options["horizon"])[0]) if horizon is None else horizon
        steps, weights, size, bias, scale = self._explain(lead, top)
        return Explanation(np.array(steps, dtype=np.int64), np.array(weights), size, bias, scale)
