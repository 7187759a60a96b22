"""How grid operators name times: hours by their end, 24:00, and marks for clock changes."""

from __future__ import annotations

import re
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from rescp.cli import cells, layout
from rescp.cli.zones import REPEATED

DAY = pa.scalar(86_400, pa.duration("s"))
_MARK = r"(?P<clock>\d:\d\d(?:\.\d+)?(?: ?[AP]M)?) ?\(?(?P<mark>[A-Z]{3,5}|[X*])\)?(?P<rest> |$)"
_SAME_MARKS = {"X": REPEATED, "*": REPEATED, "MEZ": "CET", "MESZ": "CEST"}
_MIDNIGHT = r"([ T])24(:00(:00(\.0+)?)?($|[^:\d]))"


def as_text(name: str, column: Any) -> Any:
    column = cells.without_points(column)
    try:
        return pc.cast(column, pa.string())
    except pa.ArrowException:
        raise ValueError(f"column {name!r} holds {column.type}, which is not a time") from None


def names_hour_ending(name: str) -> bool:
    return re.search(r"(hour|hr|interval|time)end|^he$", layout.fold(name)) is not None


def split_marks(text: Any) -> tuple[Any, Any]:
    """Take marks such as `(CEST)` and `DST` off the times; the marks are None if none has one."""
    found = pc.extract_regex(text, _MARK)
    if found.null_count == len(found):
        return text, None
    marks = [_SAME_MARKS.get(mark, mark) for mark in pc.struct_field(found, "mark").to_pylist()]
    return pc.replace_substring_regex(text, _MARK, r"\1\3"), pa.array(marks, pa.string())


def any_repeated(marks: Any) -> bool:
    return marks is not None and bool(pc.any(pc.equal(marks, REPEATED)).as_py())


def split_midnights(text: Any) -> tuple[Any, Any]:
    """Rewrite 24:00 as 00:00, and return which times therefore lack a day."""
    return pc.replace_substring_regex(text, _MIDNIGHT, r"\100\2"), cells.matches(text, _MIDNIGHT)
