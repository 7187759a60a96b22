"""Times written as one number: steps, Unix times, dates without punctuation, spreadsheet days."""

from __future__ import annotations

import warnings
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from rescp.cli import cells

_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
FORMATS = ("steps", "spreadsheet", *(f"epoch-{unit}" for unit in _PER_SECOND))
_EPOCH_SECONDS = (315_532_800, 4_102_444_800)  # 1980 to 2100; no counter of steps gets this far
_SPREADSHEET_DAYS = (36_526, 54_789)  # 2000 to 2050
_SPREADSHEET_1970 = 25_569
_WHOLE = r"^-?[1-8]?\d{1,18}(\.0*)?$"  # within 64 bits
_MONTH = r"(19|20)\d\d(0[1-9]|1[0-2])"
_DAY = rf"{_MONTH}(0[1-9]|[12]\d|3[01])"
_CLOCK = r"([01]\d|2[0-4])([0-5]\d){0,2}"


def are_whole(text: Any) -> bool:
    return cells.most_match(text, _WHOLE)


def punctuated(text: Any) -> Any:
    """Rewrite 20240313, 2024031312 and so on as ISO 8601, if that is what the numbers are."""
    if cells.most_match(text, rf"^{_DAY}(\.0*|[ T].*|{_CLOCK})?$"):
        for pattern, spelling in (
            (r"^(\d{8})\.0*$", r"\1"),
            (r"^(\d{8})[ T]?(\d\d)$", r"\1 \2:00"),
            (r"^(\d{8})[ T]?(\d\d)(\d\d)(Z|[+-].*)?$", r"\1 \2:\3\4"),
            (r"^(\d{8})[ T]?(\d\d)(\d\d)(\d\d)(Z|[+-].*)?$", r"\1 \2:\3:\4\5"),
            (r"^(\d{4})(\d\d)(\d\d)($|[ T])", r"\1-\2-\3\4"),
        ):
            text = pc.replace_substring_regex(text, pattern, spelling)
    elif cells.all_match(text, f"^{_MONTH}$") and len({cell[:4] for cell in text.to_pylist()}) > 1:
        # Only the turn of a year tells months from weeks or steps.
        text = pc.utf8_replace_slice(text, 4, 4, "-")
    return text


def read(name: str, text: Any, chosen: str | None) -> Any:
    """Return steps or times in the `chosen` format, null where a cell does not fit it.

    With none chosen, whole numbers are told apart by their size, and other text gives None.
    """
    if chosen == "spreadsheet":
        days = pc.replace_substring(_only(text, r"^\d{1,5}([.,]\d*)?$"), ",", ".")
        seconds = pc.multiply(pc.subtract(pc.cast(days, pa.float64()), _SPREADSHEET_1970), 86_400)
        return pc.cast(pc.cast(pc.round(seconds), pa.int64()), pa.timestamp("s"))
    if chosen is None and not are_whole(text):
        return None
    whole = pc.cast(pc.replace_substring_regex(_only(text, _WHOLE), r"\.0*$", ""), pa.int64())
    chosen = chosen or _by_size(name, whole)
    if chosen == "steps":
        return whole
    unit = chosen.removeprefix("epoch-")
    in_range = pc.less(pc.abs(whole), 9 * 10**9 * _PER_SECOND[unit])  # of times in nanoseconds
    return pc.cast(pc.if_else(in_range, whole, None), pa.timestamp(unit, "UTC"))


def _by_size(name: str, whole: Any) -> str:
    least, most = pc.min(whole).as_py(), pc.max(whole).as_py()
    for unit, ticks in _PER_SECOND.items():
        start, end = (seconds * ticks for seconds in _EPOCH_SECONDS)
        if start <= least and most < end:
            return f"epoch-{unit}"
    if most >= _EPOCH_SECONDS[0]:
        raise ValueError(
            f"column {name!r} runs from {least} to {most}: are those steps or Unix times? "
            "Set --time-format to steps, epoch-s, epoch-ms, epoch-us or epoch-ns"
        )
    if _SPREADSHEET_DAYS[0] <= least and most < _SPREADSHEET_DAYS[1]:
        warnings.warn(
            f"column {name!r} is read as numbered steps, but {least} may be a spreadsheet's "
            "day number; set --time-format to spreadsheet or steps",
            stacklevel=1,
        )
    return "steps"


def _only(text: Any, pattern: str) -> Any:
    return pc.if_else(cells.matches(text, pattern), text, None)
