"""Numbers, names and missing values, as files spell them."""

from __future__ import annotations

import re
import unicodedata
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

POINT_OR_THOUSANDS = r"^[+-]?[1-9]\d{0,2}\.\d{3}$"
_MISSING = ["", "-", "--", "\u2013", "\u2014", "n/a", "#n/a", "na", "n/e", "nan", "nat", "null"]
_MISSING += ["none", "<na>"]
_PLAIN = r"(?i)^[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf|infinity)$"
_SPACE = "[ '\u2019\u00a0\u202f]"  # between thousands
_MINUS = "\u2212"


def is_text(column: pa.ChunkedArray) -> bool:
    return bool(pa.types.is_string(column.type) or pa.types.is_large_string(column.type))


def plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Unpack the compact kinds of column, which few of Arrow's functions take."""
    if pa.types.is_dictionary(column.type):
        column = pc.cast(column, column.type.value_type)
    return pc.cast(column, pa.large_string()) if pa.types.is_string_view(column.type) else column


def present(column: pa.ChunkedArray, missing: Sequence[str]) -> pa.ChunkedArray:
    """Turn the cells that mean "no value", usually or by the user's `missing`, into nulls."""
    if is_text(column):
        words = pa.array(_MISSING + [word.strip().lower() for word in missing])
        return pc.if_else(pc.is_in(pc.utf8_lower(column), words), None, column)
    codes = [float(word) for word in missing if re.match(_PLAIN, word)]  # such as -999
    if codes and (pa.types.is_integer(column.type) or pa.types.is_floating(column.type)):
        numbers = pc.cast(column, pa.float64(), safe=False)
        return pc.if_else(pc.is_in(numbers, pa.array(codes)), None, column)
    return column


def matches(column: pa.ChunkedArray, pattern: str) -> pa.ChunkedArray:
    return pc.match_substring_regex(column, pattern)


def all_match(column: pa.ChunkedArray, pattern: str) -> bool:
    return bool(pc.all(matches(column, pattern)).as_py())


def most_match(column: pa.ChunkedArray, pattern: str) -> bool:
    return bool((pc.mean(matches(column, pattern)).as_py() or 0) > 0.5)


def first_where(name: str, column: pa.ChunkedArray, mask: Any) -> str | None:
    """Describe the first cell that `mask` marks, if there is one."""
    row = pc.index(pa.array(mask) if isinstance(mask, np.ndarray) else mask, True).as_py()
    if row < 0:
        return None
    return f"column {name!r} has {str(column[row].as_py())!r} in data row {row + 1}"


def without_points(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Turn floats that are all whole into integers, which are never written with an exponent."""
    if pa.types.is_floating(column.type) and pc.all(pc.equal(pc.floor(column), column)).as_py():
        return pc.cast(column, pa.int64())
    return column


def series_name(text: str) -> str:
    """Unify the two ways to store an accent, and 7 with the 7.0 that an export makes of it."""
    return re.sub(r"^(-?\d+)\.0+$", r"\1", unicodedata.normalize("NFC", text))


def parse_names(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Give each series one name, and point out names that may be slips."""
    if not is_text(column):
        return without_points(column)
    distinct = pc.unique(column).drop_null()
    names = [series_name(name) for name in distinct.to_pylist()]
    alike: dict[str, str] = {}
    for name in names:
        visible = "".join(filter(str.isprintable, unicodedata.normalize("NFKC", name)))
        other = alike.setdefault(visible.casefold().strip(". "), name)
        if other != name:
            warnings.warn(f"{other!r} and {name!r} are treated as different series", stacklevel=1)
            break
    return pa.array(names, column.type).take(pc.index_in(column, distinct))


def look_numeric(text: pa.ChunkedArray) -> bool:
    """Tell whether most values are numbers; one bad cell must not hide a forecast column."""
    sample = text.drop_null()[:1000]
    if not len(sample):
        return False
    # Nor may a sign that is refused later, as in (5) or 5-.
    grouped = rf"^[(+{_MINUS}-]?\d+(([.,]|{_SPACE})\d{{3}})*([.,]\d+)?[)-]?$"
    return bool(pc.mean(pc.or_(matches(sample, _PLAIN), matches(sample, grouped))).as_py() >= 0.5)


def parse_numbers(
    name: str, text: pa.ChunkedArray, decimal: str | None, points_are_decimal: bool
) -> pa.ChunkedArray:
    if decimal is None and not points_are_decimal:
        pointed = pc.match_substring(text, ".")
        if all_match(text.filter(pointed), POINT_OR_THOUSANDS):
            raise ValueError(
                f"{first_where(name, text, pointed)}: are points for decimals or thousands? "
                "Set --decimal to . or ,"
            )
    if decimal is None:
        try:
            return pc.cast(text, pa.float64())
        except pa.ArrowInvalid:
            if cell := first_where(name, text, matches(text, r"^[^a-zA-Z]*\d,\d[^a-zA-Z]*$")):
                raise ValueError(
                    f"{cell}: is that a decimal comma? Set --decimal to , if so, "
                    "and to . if commas separate thousands"
                ) from None
    mark, other = (",", r"\.") if decimal == "," else (r"\.", ",")
    separator = f"({other}|{_SPACE})"
    signed = pc.replace_substring(text, _MINUS, "-")
    grouped = matches(signed, rf"^[+-]?[1-9]\d{{0,2}}({separator}\d{{3}})+({mark}\d*)?$")
    bare = pc.if_else(grouped, pc.replace_substring_regex(signed, separator, ""), signed)
    if cell := first_where(name, text, pc.invert(matches(bare, _PLAIN.replace(r"\.", mark)))):
        marked = f" with the decimal mark {decimal!r}" if decimal else ""
        raise ValueError(
            f"{cell}, which is not a number{marked}; correct it, "
            "or name it with --missing if it means that there is no value"
        )
    return pc.cast(pc.replace_substring(bare, ",", "."), pa.float64())
