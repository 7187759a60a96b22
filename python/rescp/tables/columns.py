"""Which column plays which role, and the names of bounds."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from decimal import Decimal

from rescp._messages import Message, Option
from rescp.tables.frames import as_names, find_column, listed
from rescp.tables.libraries import Frame
from rescp.tables.times import ISO_DATE

_LEVEL_DIGITS = 12  # more than anybody types, and fewer than arithmetic on levels spoils
_QUANTILE_DIGITS = 6  # evenly spaced ones, such as thirds, never end
_BOUND = re.compile(r"(.+)-(lo|hi)-(\d+(?:\.\d+)?)", re.DOTALL)
_QUANTILE = re.compile(r".+-(median|q-?\d+(?:\.\d+)?)", re.DOTALL)
_OWN_QUANTILE = re.compile(r"(.+)-q-(\d+(?:\.\d+)?)", re.DOTALL)
_DETAIL = re.compile(r"(.+)(-bias|-scale|-pit|_lower|_upper)", re.DOTALL)
# What pandas and Dask leave of an index when it is reset or saved.
_INDEX = re.compile(r"index|level_\d+|__index_level_\d+__|__null_dask_index__|Unnamed: \d+|")
_PROPHET_PARTS = {
    "trend",
    "cap",
    "floor",
    "daily",
    "weekly",
    "yearly",
    "holidays",
    "additive_terms",
    "multiplicative_terms",
    "extra_regressors_additive",
    "extra_regressors_multiplicative",
}


@dataclass(frozen=True)
class Keys:
    """The columns, or levels of the index, that say which row is which, and the actuals."""

    ids: tuple[str, ...]
    time: str
    cutoff: str | None
    target: str

    @classmethod
    def find(
        cls,
        frame: Frame,
        id_col: str | Sequence[str] | None,
        time_col: str,
        target_col: str,
        cutoff_col: str | None,
        needs_target: bool,
    ) -> Keys:
        """A name left at its default may be absent. Then the index is looked at."""

        def named(name: str, option: str) -> str:
            return name if name in frame.index else find_column(frame.columns, name, option)

        known = frame.columns + frame.index
        ids = [id_col] if isinstance(id_col, int) else as_names(id_col)
        if cutoff_col == "cutoff" and cutoff_col not in known:
            cutoff_col = None
        if time_col == "ds" and time_col not in known:
            times = [n for n in frame.index if n not in (*ids, cutoff_col) and _is_time(frame, n)]
            if len(times) > 1:
                raise ValueError(
                    Message("set ", Option("time_col"), f" to one of the levels {listed(times)}")
                )
            time_col = times[0] if times else time_col
        if id_col == "unique_id" and id_col not in known:
            # Beside a column of times, an index is most likely what is left of row numbers.
            levels = frame.index if time_col in frame.index else []
            ids = [n for n in levels if n not in (time_col, cutoff_col, target_col)]
        keys = cls(
            tuple(named(name, "id_col") for name in ids),
            named(time_col, "time_col"),
            None if cutoff_col is None else named(cutoff_col, "cutoff_col"),
            named(target_col, "target_col") if needs_target else target_col,
        )
        if len(set(keys.names)) < len(keys.names):
            raise ValueError(f"one column is named for two roles: {listed(keys.names)}")
        return keys

    @property
    def names(self) -> list[str]:
        return [n for n in (*self.ids, self.time, self.cutoff, self.target) if n is not None]


def _is_time(frame: Frame, name: str) -> bool:
    column = frame.column(name)
    if column.kind == "text" and len(frame.index) == 1:  # Dask turns an index of dates into text
        return not len(column) or ISO_DATE.fullmatch(str(column.item(0))) is not None
    return column.kind in ("times", "dates")


def find_forecasts(
    frame: Frame, keys: Keys, named: list[str], features: list[str], several: bool, known: list[str]
) -> list[str]:
    """Return the named forecasts, or else the other numeric column, or if `several` all of them.

    The `known` ones are a job's. Today they may be empty, with no type, or not there at all.
    """
    if keys.target in named + features:
        raise ValueError(
            f"{keys.target!r} holds the actuals, so it cannot be a forecast or feature"
        )
    if named:
        return [find_column(frame.columns, name, "forecast_cols") for name in dict.fromkeys(named)]
    taken, texts = {*keys.names, *features}, set(map(str, frame.columns))
    numeric = [
        name
        for name in frame.columns
        if name not in taken and frame.column(name).kind in ("floats", "integers", "decimals")
    ]
    found = [name for name in numeric if not is_by_product(str(name), texts)]
    # A median is the forecast where there is no other, as with a model of quantiles alone.
    found = found or [name for name in numeric if str(name).endswith("-median")]
    present = [name for name in known if name in frame.columns]
    if present and not several:
        return present
    found = list(dict.fromkeys(present + found))
    if len(found) == 1 or (found and several) or (known and not found):
        return found
    if found:
        raise ValueError(
            Message("set ", Option("forecast_cols"), f" to one or more of {listed(found)}")
        )
    raise ValueError(
        Message(
            f"no numeric column is left for the forecast among {listed(frame.columns)}; add one, "
            "or name it with ",
            Option("forecast_cols"),
        )
    )


def is_by_product(name: str, columns: Collection[str]) -> bool:
    """Tell whether a column is an old index, or describes a forecast without being one."""
    if is_bound(name) or _INDEX.fullmatch(name) or _QUANTILE.fullmatch(name):
        return True
    if (match := _DETAIL.fullmatch(name)) and match[1] in columns:
        return True
    if "yhat" not in columns or name == "yhat":
        return False
    # Prophet gives each holiday, regressor and season of the user's own a band too.
    has_band = f"{name}_lower" in columns and f"{name}_upper" in columns
    return name in _PROPHET_PARTS or (has_band and "trend" in columns)


def bound_name(forecast: str, side: str, level: float) -> str:
    return f"{forecast}-{side}-{(_rounded(level) * 100).normalize():f}"


def quantile_name(forecast: str, chance: float) -> str:
    return bound_name(forecast, "q", float(f"{chance:.{_QUANTILE_DIGITS}g}"))


def is_bound(name: object) -> bool:
    return _BOUND.fullmatch(str(name)) is not None


def bounds_of(forecast: str, columns: Sequence[str]) -> dict[str, float]:
    """Return the columns that hold a bound of this forecast, with their levels."""
    matches = (_BOUND.fullmatch(str(name)) for name in columns)
    return {
        m[0]: float(_rounded(float(m[3])) / 100) for m in matches if m and m[1] == str(forecast)
    }


def find_bounds(columns: Sequence[str]) -> dict[str, dict[float, tuple[str, str]]]:
    """Map each forecast to its levels, lowest first, and those to their two columns."""
    sides: dict[tuple[str, float], dict[str, str]] = {}
    for name in columns:
        if match := _BOUND.fullmatch(str(name)):
            level = float(_rounded(float(match[3])) / 100)
            sides.setdefault((match[1], level), {})[match[2]] = name
    found: dict[str, dict[float, tuple[str, str]]] = {}
    for (forecast, level), pair in sides.items():
        if len(pair) == 2:
            found.setdefault(forecast, {})[level] = pair["lo"], pair["hi"]
    if not found:
        raise ValueError(
            "no interval columns such as 'forecast-lo-90' and 'forecast-hi-90' "
            f"among {listed(columns)}; add the intervals first"
        )
    return {forecast: dict(sorted(levels.items())) for forecast, levels in found.items()}


def find_quantiles(columns: Sequence[str]) -> dict[str, dict[float, str]]:
    """Map each forecast to its chances, lowest first, and those to their columns."""
    found: dict[str, dict[float, str]] = {}
    for name in columns:
        if match := _OWN_QUANTILE.fullmatch(str(name)):
            found.setdefault(match[1], {})[float(match[2]) / 100] = name
    if not found:
        raise ValueError(
            Message(
                f"no quantile columns such as 'forecast-q-10' among {listed(columns)}; "
                "add them with ",
                Option("quantiles"),
            )
        )
    return {forecast: dict(sorted(chances.items())) for forecast, chances in found.items()}


def _rounded(level: float) -> Decimal:
    return Decimal(f"{float(level):.{_LEVEL_DIGITS}g}")
