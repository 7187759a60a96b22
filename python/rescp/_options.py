"""Converts between a model's keyword options and the core's settings."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any, Literal, TypedDict

import numpy as np

Setting = float | list[float] | str

# Past the core's limits on any list, so a huge range is refused without being built.
_MOST_ITEMS = 10_000


class Common(TypedDict, total=False):
    """The options that every class takes."""

    level: float | Sequence[float]
    horizon: int | Sequence[int]
    side: Literal["both", "upper", "lower"]
    bounds: tuple[float | None, float | None]
    tick: float | None
    max_delay: int
    pool: int | None


def to_settings(options: Mapping[str, Any]) -> dict[str, Setting]:
    settings = {name: _setting(name, value) for name, value in options.items() if name != "bounds"}
    bounds = options.get("bounds", (None, None))
    try:
        least, most = bounds
    except (TypeError, ValueError):
        raise ValueError(f"bounds={bounds!r} is not a pair; give one such as (0, None)") from None
    settings["lower_limit"] = -math.inf if least is None else as_number("bounds", least)
    settings["upper_limit"] = math.inf if most is None else as_number("bounds", most)
    return settings


def from_settings(settings: Mapping[str, Any], names: Iterable[str]) -> dict[str, Any]:
    """The options of these names, as a constructor takes them."""
    options = {name: tuple(v) if isinstance(v, list) else v for name, v in settings.items()}
    seasons = options["season"]
    options["season"] = seasons[0] if len(seasons) == 1 else seasons or None
    limits = settings["lower_limit"], settings["upper_limit"]
    options["bounds"] = tuple(None if math.isinf(limit) else limit for limit in limits)
    return {name: options[name] for name in names}


def _setting(name: str, value: Any) -> Setting:
    if value is None:
        return []
    if isinstance(value, str):
        return value
    if not isinstance(value, Iterable) or getattr(value, "ndim", 1) == 0:
        return as_number(name, value)
    items = [as_number(name, item) for item in islice(value, _MOST_ITEMS + 1)]
    if len(items) > _MOST_ITEMS:
        raise ValueError(f"{name} has over {_MOST_ITEMS} values; give at most 1000")
    return items


def as_number(name: str, value: Any) -> float:
    if isinstance(value, np.float32 | np.float16):
        return float(str(value))  # a float32 0.9 means 0.9
    try:
        if not isinstance(value, str | bytes):
            return float(value)
    except (TypeError, ValueError, OverflowError):
        pass
    raise ValueError(f"{name}={value!r} is not valid; give a number")
