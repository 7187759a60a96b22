"""Numbers and missing values, as files spell them."""

from __future__ import annotations

import unicodedata
import warnings

import pyarrow as pa
import pyarrow.compute as pc

_MISSING = pa.array(
    ["", "-", "--", "\u2013", "\u2014", "n/a", "#n/a", "na", "n/e", "nan", "nat", "null", "none"]
)
_PLAIN = r"(?i)^[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf|infinity)$"
_SPACE = "[ '\u2019\u00a0\u202f]"  # between thousands


def is_text(column: pa.ChunkedArray) -> bool:
    return bool(pa.types.is_string(column.type) or pa.types.is_large_string(column.type))


def present(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Turn the cells that mean "no value" into nulls."""
    return pc.if_else(pc.is_in(pc.utf8_lower(column), _MISSING), None, column)


def matches(column: pa.ChunkedArray, pattern: str) -> pa.ChunkedArray:
    return pc.match_substring_regex(column, pattern)


def first_where(name: str, column: pa.ChunkedArray, mask: pa.ChunkedArray) -> str | None:
    """Describe the first cell that `mask` marks, if there is one."""
    row = pc.index(mask, True).as_py()
    return None if row < 0 else f"column {name!r} has {column[row].as_py()!r} in data row {row + 1}"


def parse_names(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Unify the two ways to store an accent, and point out names that may be slips."""
    distinct = pc.unique(column).drop_null()
    names = [unicodedata.normalize("NFC", name) for name in distinct.to_pylist()]
    alike: dict[str, str] = {}
    for name in names:
        other = alike.setdefault(unicodedata.normalize("NFKC", name).casefold().strip(". "), name)
        if other != name:
            warnings.warn(f"{other!r} and {name!r} are treated as different series", stacklevel=1)
            break
    return pa.array(names, column.type).take(pc.index_in(column, distinct))


def look_numeric(column: pa.ChunkedArray) -> bool:
    """Tell whether most values are numbers; one bad cell must not hide a forecast column."""
    sample = present(column).drop_null()[:1000]
    if not len(sample):
        return False
    grouped = rf"^[+-]?\d+(([.,]|{_SPACE})\d{{3}})*([.,]\d+)?$"
    return bool(pc.mean(pc.or_(matches(sample, _PLAIN), matches(sample, grouped))).as_py() >= 0.5)


def parse_numbers(
    name: str, column: pa.ChunkedArray, decimal: str | None, commas: bool
) -> pa.ChunkedArray:
    """Parse a column; `commas` says that commas separate the fields, and so not the decimals."""
    text = present(column)
    if decimal is None and not commas:
        pointed = text.filter(pc.match_substring(text, "."))
        if pc.all(matches(pointed, r"^[+-]?[1-9]\d{0,2}\.\d{3}$")).as_py() and len(pointed):
            cell = first_where(name, text, pc.match_substring(text, "."))
            raise ValueError(
                f"{cell}: are points for decimals or thousands? Set --decimal to . or ,"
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
    grouped = matches(text, rf"^[+-]?[1-9]\d{{0,2}}({separator}\d{{3}})+({mark}\d*)?$")
    plain = pc.if_else(grouped, pc.replace_substring_regex(text, separator, ""), text)
    if cell := first_where(name, text, pc.invert(matches(plain, _PLAIN.replace(r"\.", mark)))):
        marked = f" with the decimal mark {decimal!r}" if decimal else ""
        raise ValueError(f"{cell}, which is not a number{marked}; correct it or leave it empty")
    return pc.cast(pc.replace_substring(plain, ",", "."), pa.float64())
