"""Puts input that is labelled with a panel's ids into their order."""

from __future__ import annotations

import reprlib
from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from rescp._arrays import as_floats


def in_order(value: Any, name: str, get_ids: Callable[[], list[Any]], axis: int) -> Any:
    """`value`, whose series lie along `axis`, in the order of the ids.

    A mapping's keys and a frame's labels on that axis are matched with the ids. Labels that have
    nothing to do with the ids, such as row numbers, leave the values in their places.
    """
    if value is None or type(value) is np.ndarray:
        return value
    if isinstance(value, Mapping):
        _require_ids(list(value), ids := get_ids(), name)
        return np.moveaxis(as_floats([value[id] for id in ids], name), 0, axis) if ids else []
    labels = _labels(value, axis)
    if labels is None or (ids := get_ids()) == labels:
        return value
    if labels == list(range(len(labels))):
        if set(labels) != set(ids):
            return value
        raise ValueError(
            f"{name} has the labels 0 to {len(labels) - 1}, which may be row numbers or the ids "
            f"{reprlib.repr(ids)}; select the ids in that order, or give an array to go by position"
        )
    if set(map(str, labels)).isdisjoint(map(str, ids)):
        return value
    _require_ids(labels, ids, name)
    places = {label: place for place, label in enumerate(labels)}
    return as_floats(value, name).take([places[id] for id in ids], axis)


def _labels(value: Any, axis: int) -> list[Any] | None:
    if axis == 0:
        index = getattr(value, "index", None)  # a list's is a method
        return index.tolist() if index is not None and hasattr(index, "tolist") else None
    # An Arrow table's `columns` are its values.
    columns = getattr(
        value, "column_names" if hasattr(type(value), "column_names") else "columns", None
    )
    return None if columns is None else list(columns)


def _require_ids(labels: list[Any], ids: list[Any], name: str) -> None:
    counts, known = Counter(labels), set(ids)
    faults = {
        "lacks the series": [id for id in ids if id not in counts],
        "has the unknown labels": [label for label in counts if label not in known],
        "repeats the labels": [label for label, count in counts.items() if count > 1],
    }
    found = [f"{fault} {reprlib.repr(which)}" for fault, which in faults.items() if which]
    if found:
        raise ValueError(
            f"{name} {' and '.join(found)}; give each of the panel's ids once, with NaN where a "
            "series has no value, or an array to go by position"
        )
