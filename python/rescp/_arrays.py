"""The arrays that the core reads."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rescp._core import as_floats as as_floats
from rescp._core import as_integers as as_integers

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Floats = NDArray[np.float64]
