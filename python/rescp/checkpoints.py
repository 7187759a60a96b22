"""Restores what `save` and `to_bytes` wrote, and saves snapshots."""

from __future__ import annotations

import os
from typing import Any

from rescp import _core
from rescp._verbs import wrap
from rescp.model import METHODS
from rescp.panel import Panel


def load(path: str | os.PathLike[str]) -> Any:
    """The model or panel in a checkpoint file.

    A truncated, corrupt, foreign or newer file raises a ValueError that says which.
    """
    try:
        return _restored(_core.load(path))
    except ValueError as error:
        raise ValueError(f"{os.fspath(path)}: {error}") from None


def from_bytes(data: bytes | bytearray | memoryview) -> Any:
    """The model or panel that `to_bytes` gave."""
    return _restored(_core.from_bytes(data if isinstance(data, bytes) else bytes(memoryview(data))))


def save_snapshot(data: bytes | bytearray | memoryview, path: str | os.PathLike[str]) -> None:
    """Write what `snapshot` or `to_bytes` gave as `save` would have: atomically and durably.

    It needs no model, so any thread can do it. Damaged bytes raise a ValueError.
    """
    _core.save_snapshot(bytes(memoryview(data)), path)


def _restored(core: _core.Model | _core.Panel) -> Any:
    if isinstance(core, _core.Panel):
        return wrap(core, Panel)
    return wrap(core, METHODS[core._method_name()])
