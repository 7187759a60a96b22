"""Grid search over a model's options, forward in time."""

from __future__ import annotations

import itertools
import math
import threading
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np

from rescp._arrays import as_floats
from rescp._core import build_info
from rescp.metrics import interval_scores
from rescp.model import Model

if TYPE_CHECKING:
    from collections.abc import Iterator

    from numpy.typing import ArrayLike

    from rescp._arrays import Floats

Tuned = TypeVar("Tuned", bound=Model)

MOST_TRIALS = 10_000
_FIXED = ("level", "horizon", "side", "n_features")  # they define the task and its score
_CELLS_A_PIECE = 4096  # a trial can be stopped between pieces


def tune(
    model: Tuned,
    y: ArrayLike,
    forecast: ArrayLike,
    grid: Mapping[str, Iterable[Any]],
    *,
    x: ArrayLike | None = None,
    phase: ArrayLike | None = None,
    validation: float = 0.5,
    tolerance: float | None = None,
    n_threads: int | None = None,
) -> tuple[Tuned, list[dict[str, Any]]]:
    """Backtest every combination of the options in `grid`, and return (best model, trials).

    `model` gives the class and the other options, and is left alone. Each trial is a `run` over
    all the data, scored on the last `validation` share of the rows by the Winkler score (with one
    side, the pinball loss), averaged over horizons and levels. It is rejected if, at any horizon
    and level, its coverage is more than `tolerance` short: by default a fifth of `1 - level`.

    The best model is as `fit` leaves it. The trials are best first, each a dict of its options,
    `winkler`, `coverage`, `shortfall` (the worst of level - coverage) and `accepted`.
    """
    if not isinstance(model, Model):
        raise TypeError(f"model={model!r} is not a model; give one such as rescp.ResCP()")
    if not 0 < validation < 1:
        raise ValueError(f"validation={validation} is outside (0, 1); give a share, such as 0.5")
    if tolerance is not None and not 0 <= tolerance <= 1:
        raise ValueError(f"tolerance={tolerance} is outside [0, 1]; give a share, such as 0.02")
    if n_threads is not None and n_threads < 1:
        raise ValueError(f"n_threads={n_threads} is too few; give 1 or more, or None for all")
    settings = _combinations(model, grid)
    given = {"forecast": forecast, "x": x, "phase": phase}
    inputs = {name: as_floats(rows, name) for name, rows in given.items() if rows is not None}
    search = _Search(model, as_floats(y, "y"), inputs, validation, tolerance)

    pool = ThreadPoolExecutor(n_threads or build_info()["max_threads"])
    try:
        trials = list(pool.map(search.attempt, itertools.count(), settings))
    finally:
        search.stopped.set()
        pool.shutdown(cancel_futures=True)

    trials.sort(key=lambda trial: (not trial["accepted"], trial["winkler"]))
    if search.best is None:
        raise _none_accepted(trials, list(grid))
    return search.best, trials


def _combinations(model: Model, grid: Mapping[str, Iterable[Any]]) -> list[dict[str, Any]]:
    if not isinstance(grid, Mapping):
        raise TypeError(f"grid={grid!r} is not a dict; give one such as {{'window': [200, 1000]}}")
    choices = {}
    for name, values in grid.items():
        if name in _FIXED:
            raise ValueError(f"grid has {name!r}, which no score can choose; set it on the model")
        is_list = isinstance(values, Iterable) and not isinstance(values, str)
        choices[name] = list(itertools.islice(values, MOST_TRIALS + 1)) if is_list else []
        if not choices[name]:
            raise ValueError(f"grid[{name!r}]={values!r} lists no values; give a list of them")
    if math.prod(map(len, choices.values())) > MOST_TRIALS:
        raise ValueError(f"grid has over {MOST_TRIALS} combinations; give fewer values")
    settings = [dict(zip(grid, one, strict=True)) for one in itertools.product(*choices.values())]
    # A mistyped value is refused now, not after every trial before it.
    for name, values in choices.items():
        for value in values:
            model.replace(**settings[0] | {name: value})
    return settings


class _Search(Generic[Tuned]):
    """Runs trials on any thread, and keeps only the best model."""

    def __init__(
        self,
        model: Tuned,
        y: Floats,
        inputs: dict[str, Floats],
        validation: float,
        tolerance: float | None,
    ) -> None:
        self.best: Tuned | None = None
        self.stopped = threading.Event()
        self._best_rank = (math.inf, 0)
        self._lock = threading.Lock()
        self._model, self._y = model, y
        self._inputs: dict[str, Any] = inputs
        self._first_scored = y.size - round(validation * y.size)
        options = model.options
        self._side = options["side"]
        self._leads, self._levels = np.ravel(options["horizon"]), np.ravel(options["level"])
        self._tolerance = (1 - self._levels) / 5 if tolerance is None else tolerance

    def attempt(self, number: int, setting: dict[str, Any]) -> dict[str, Any]:
        model = self._model.replace(**setting)
        totals = np.zeros((3, len(self._leads), len(self._levels)))
        for y, lower, upper in self._validation_pieces(model):
            known = ~np.isnan(y) & ~np.isnan(lower)
            scores = interval_scores(y, lower, upper, 1 - self._levels, self._side)
            totals += np.sum([known, (lower <= y) & (y <= upper), np.where(known, scores, 0)], 1)
        if not totals[0].all():
            raise ValueError(
                f"the last {self._y.size - self._first_scored} rows have no actual with a forecast "
                "at some horizon; give more data or a larger validation share"
            )
        coverage, scores = totals[1:] / totals[0]
        shortfall, score = self._levels - coverage, float(scores.mean())
        accepted = math.isfinite(score) and bool(np.all(shortfall <= self._tolerance + 1e-12))
        with self._lock:
            if accepted and (score, number) < self._best_rank:
                self.best, self._best_rank = model, (score, number)
        return setting | {
            "winkler": score,
            "coverage": float(coverage.mean()),
            "shortfall": float(shortfall.max()),
            "accepted": accepted,
        }

    def _validation_pieces(self, model: Model) -> Iterator[tuple[Floats, Floats, Floats]]:
        """Runs the model, and yields scored actuals with their bounds, [time, horizon, level]."""
        steps, cells = self._y.size, (len(self._leads), len(self._levels))
        length = max(_CELLS_A_PIECE // len(self._leads), self._leads.max())
        for start in range(0, steps, length):
            if self.stopped.is_set():
                raise InterruptedError
            stop = start + length
            rows = slice(start, stop + self._leads.max() - 1 if stop < steps else None)
            try:
                y = self._y[start:stop]
                bounds = model.run(y, **{name: one[rows] for name, one in self._inputs.items()})
            except (IndexError, ValueError):
                model.fit(self._y, **self._inputs)  # for a message about the whole arrays
                raise
            scored = slice(max(self._first_scored - start, 0), len(y))
            lower, upper = (bound.reshape(-1, *cells)[scored] for bound in bounds)
            yield y[scored, None, None], lower, upper


def _none_accepted(trials: list[dict[str, Any]], names: list[str]) -> ValueError:
    finite = [trial for trial in trials if math.isfinite(trial["winkler"])]
    if not finite:
        return ValueError(
            "every trial was still warming up, with infinite bounds, in the validation rows; "
            "give more data or a smaller validation share"
        )
    closest = min(finite, key=lambda trial: trial["shortfall"])
    setting = {name: closest[name] for name in names}
    return ValueError(
        f"all {len(trials)} settings under-cover: the closest, {setting}, falls "
        f"{closest['shortfall']:.3g} short of the level; try a larger gamma, a class that steers "
        "coverage, or a larger tolerance"
    )
