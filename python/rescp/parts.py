"""Parts of the methods, for use on their own."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from rescp import _core
from rescp._arrays import as_floats
from rescp.methods import BCACI, Decay, ResCP

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    from rescp._arrays import Floats

_RESCP, _BCACI = ResCP._defaults, BCACI._defaults


class Reservoir:
    """A fixed random echo state network: `h <- (1 - leak) h + leak tanh(W h + W_in u + b)`.

    `W` has `connectivity` of its entries non-zero, uniform on a grid of 254 values, and is scaled
    to `spectral_radius`. `W_in` is plus or minus `input_scaling`, and `b` is uniform within
    `bias_scaling`. A seed gives the same draws on every platform, and those of `ResCP`.
    """

    def __init__(
        self,
        *,
        units: int = _RESCP["units"],
        n_inputs: int = 1,
        connectivity: float = _RESCP["connectivity"],
        spectral_radius: float = _RESCP["spectral_radius"],
        leak: float = _RESCP["leak"],
        input_scaling: float = _RESCP["input_scaling"],
        bias_scaling: float = _RESCP["bias_scaling"],
        seed: int = _RESCP["seed"],
    ) -> None:
        if not 0 <= seed < 2**32:
            raise ValueError(f"seed={seed} is out of range; use a value from 0 to 2**32 - 1")
        self._core = _core.Reservoir(
            units, n_inputs, connectivity, spectral_radius, leak, input_scaling, bias_scaling, seed
        )
        self.units, self.n_inputs, self.leak = units, n_inputs, leak

    def run(self, inputs: ArrayLike) -> NDArray[np.float32]:
        """Advance through inputs of shape (time, n_inputs), and return each state."""
        values = as_floats(inputs, "inputs")
        if values.shape[1:] != (self.n_inputs,) and (values.ndim, self.n_inputs) != (1, 1):
            raise ValueError(f"inputs have shape {values.shape}; give (time, {self.n_inputs})")
        return self._core.run(values)

    def step(self, inputs: ArrayLike) -> NDArray[np.float32]:
        """Advance by one step, and return the state."""
        return self.run(as_floats(inputs, "inputs")[None]).reshape(-1)

    def reset(self) -> None:
        """Return to the zero state."""
        self._core.reset()

    @property
    def state(self) -> NDArray[np.float32]:
        """A copy of `h`."""
        return self._core.state()

    @property
    def weights(self) -> NDArray[np.float32]:
        """A copy of `W`, of shape (units, units)."""
        return self._core.recurrent_weights().reshape(self.units, self.units)

    @property
    def input_weights(self) -> NDArray[np.float32]:
        """A copy of `W_in`, of shape (units, n_inputs)."""
        return self._core.padded_input_weights().reshape(self.n_inputs, -1).T[: self.units].copy()

    @property
    def bias(self) -> NDArray[np.float32]:
        """A copy of `b`."""
        return self._core.bias()


class BiasCorrector(_core.BiasCorrector):
    """`BCACI`'s centre: a running mean of the errors, used once it exceeds `dead_zone` times the
    median absolute deviation of the last `window`.
    """

    def __init__(
        self,
        *,
        rate: float = _BCACI["rate"],
        dead_zone: float = _BCACI["dead_zone"],
        window: int = _BCACI["window"],
    ) -> None:
        super().__init__(rate, dead_zone, window)


def similarity_weights(
    query: ArrayLike,
    states: ArrayLike,
    *,
    temperature: float = _RESCP["temperature"],
    decay: Decay = _RESCP["decay"],
    forgetting: float = _RESCP["forgetting"],
) -> Floats:
    """`ResCP`'s weights for `states`, one a row and oldest first. They sum to 1."""
    now, past = as_floats(query, "query"), as_floats(states, "states")
    if now.ndim != 1 or now.size == 0 or past.shape[1:] != now.shape:
        raise ValueError(
            f"query and states have shapes {now.shape} and {past.shape}; "
            "give (units,) and (time, units)"
        )
    return _core.similarity_weights(now, past, temperature, decay, forgetting)


def weighted_quantile(values: ArrayLike, weights: ArrayLike, q: ArrayLike) -> Any:
    """The smallest value with at least the share `q` of the weight at or below it."""
    sample, masses = as_floats(values, "values"), as_floats(weights, "weights")
    if sample.ndim != 1 or masses.shape != sample.shape:
        raise ValueError(
            f"values and weights have shapes {sample.shape} and {masses.shape}; give (n,) for both"
        )
    shares = as_floats(q, "q")
    quantiles = _core.weighted_quantiles(sample, masses, shares).reshape(shares.shape)
    return float(quantiles) if shares.ndim == 0 else quantiles
