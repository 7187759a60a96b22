"""Text that a spreadsheet would run as a formula gets an apostrophe, which reading takes off."""

from __future__ import annotations

from typing import Any

import pyarrow.compute as pc

# A signed number, or a sign alone, is harmless. Text that starts with apostrophes of its own
# gets one more, so that it too comes back as it was.
_FORMULA = r"'*\s*([=@]|[+-].*[^\d.,eE +-]|[+-].*[^eE][+-])"


def protect(text: Any) -> Any:
    risky = pc.match_substring_regex(text, f"(?s)^{_FORMULA}")
    return pc.if_else(risky, pc.utf8_replace_slice(text, 0, 0, "'"), text)


def restore(text: Any) -> Any:
    if not pc.any(pc.starts_with(text, "'")).as_py():
        return text
    protected = pc.match_substring_regex(text, f"(?s)^'{_FORMULA}")
    return pc.if_else(protected, pc.utf8_replace_slice(text, 0, 1, ""), text)
