"""What a call wants beyond the bounds, and the arrays in which the core puts it."""

from __future__ import annotations

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from rescp import _core
from rescp._messages import Message, Option
from rescp.distribution import as_chances
from rescp.tables.columns import bound_name, quantile_name
from rescp.tables.frames import NO_TIME, Floats, Ints
from rescp.tables.rows import Rows

if TYPE_CHECKING:
    from rescp.tables.inputs import Inputs

TOTALS = ("sum", "mean", "max", "min")
DETAILS = ("-bias", "-scale", "-pit")


@dataclass(frozen=True)
class Wanted:
    """What `rescp.intervals` may add. `totals` and `paths` have subclasses."""

    chances: tuple[float, ...] = ()
    joint: bool = False
    details: bool = False
    total: str | None = None
    paths: int = 0
    seed: int = 0
    verb: ClassVar[str] = "intervals"

    def __bool__(self) -> bool:
        return self != Wanted()

    def check(self, inputs: Inputs) -> None:
        if self:
            _core.require_distributions(inputs.options.model._method)
        if (self.joint or self.total or self.paths) and not inputs.options.has_cutoffs:
            raise ValueError(
                Message(
                    Option("joint") if self.joint else self.verb,
                    " needs to know which forecasts were issued together; say that with ",
                    Option("cutoff_col"),
                    " or ",
                    Option("issued_at"),
                    ", in place of ",
                    Option("horizon"),
                )
            )

    def keys(self, levels: Sequence[float]) -> tuple[list[str], list[str], list[str]]:
        """Return what a job calls the columns of the core's quantiles, bands and details."""
        kind = self.total or ""
        bands = [bound_name(kind or "joint", s, level) for level in levels for s in ("lo", "hi")]
        details = [f"{kind}-forecast", f"{kind}-actual"] if kind else list(DETAILS) * self.details
        quantiles = [quantile_name(kind, chance) for chance in self.chances]
        return quantiles, bands if kind or self.joint else [], details

    def path_rows(self, series: Any, cutoff: Ints) -> Ints:
        """Return which of the table's rows get paths."""
        return np.zeros(0, np.int64)

    def result(
        self, inputs: Inputs, bounds: dict[str, list[Floats]], by_forecast: ByForecast
    ) -> Any:
        """Return the user's table with the new columns."""
        if self.joint:
            bounds = {name: list(extras.bands) for name, extras in by_forecast.items()}
        columns = {name: bounds[f][index] for name, (f, index) in inputs.outputs.items()}
        for name, extras in by_forecast.items():
            columns |= self.quantile_columns(name, extras.quantiles)
            columns |= {f"{name}{d}": c for d, c in zip(DETAILS, extras.details, strict=False)}
        return inputs.table.with_columns(columns, inputs.replaced)

    def quantile_columns(self, forecast: str, quantiles: Floats) -> dict[str, Floats]:
        names = (quantile_name(forecast, chance) for chance in self.chances)
        return dict(zip(names, quantiles, strict=True))


def checked_chances(quantiles: Any) -> tuple[float, ...]:
    """Return them in order, each once."""
    chances = () if quantiles is None else np.unique(as_chances(quantiles)).tolist()
    by_name = {quantile_name("", chance): chance for chance in chances}
    return tuple(by_name.values())


class Extras:
    """One forecast's columns beyond the bounds, by row. Rows that were not issued have NaN."""

    def __init__(
        self,
        wanted: Wanted,
        inputs: Inputs,
        rows: Rows,
        place: Ints | slice,
        held: Iterable[str] = (),
    ) -> None:
        """`place` says where the table's own rows are among `rows`. `held` are a job's keys."""
        groups = wanted.keys(inputs.options.levels)
        self.keys = [key for group in groups for key in group]
        self._ends = np.cumsum([len(group) for group in groups])
        self._place = place
        self.columns = np.full((len(self.keys), len(rows)), np.nan)
        self.cutoff = rows.cutoff[place]  # of the table's rows
        self.path_rows = wanted.path_rows(inputs.table.codes, self.cutoff)
        self.paths = np.full((len(self.path_rows), wanted.paths), np.nan)
        places = np.full(len(rows) if wanted.paths else 0, -1)
        if wanted.paths:
            places[np.arange(len(rows))[place][self.path_rows]] = np.arange(len(self.path_rows))
        # By name, so that a series' paths do not depend on which others come with it.
        names = inputs.table.names if wanted.paths else []
        hashes = np.array([zlib.crc32(n.encode(errors="surrogatepass")) for n in names], np.uint32)
        totals = wanted.total, {key.partition("-")[0] for key in held}.intersection(TOTALS)
        self._held = places, hashes[inputs.table.codes[self.path_rows]]
        self.for_core = _core.DistributionResults(
            len(rows),
            wanted.chances,
            *totals,
            *self._groups(),
            wanted.seed,
            *self._held,
            self.paths,
        )

    def _groups(self) -> list[Floats]:
        return np.split(self.columns, self._ends[:-1])

    def keep_own_rows(self) -> Extras:
        """Leave out the rows of the history and the job, once the core has finished."""
        del self.for_core
        self.columns = self.columns[:, self._place]
        self.quantiles, self.bands, self.details = self._groups()
        return self


ByForecast = dict[str, Extras]


def by_cutoff(series: Any, cutoff: Ints, time: Ints) -> tuple[Ints, Any]:
    """Return the forecasts' rows by series, cutoff and time, and mark each cutoff's last."""
    rows = np.lexsort((time, cutoff, series))
    rows = rows[cutoff[rows] != NO_TIME]
    is_last = np.ones(len(rows), bool)
    is_last[:-1] = (np.diff(series[rows]) != 0) | (np.diff(cutoff[rows]) != 0)
    return rows, is_last
