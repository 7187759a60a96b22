"""The core's tuned numbers, by the names that its two `tuning.inc` files give and explain."""

from types import SimpleNamespace

from rescp import _core

tuning = SimpleNamespace(**_core.tuning())
