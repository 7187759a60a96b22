"""Each method's class and options. The core does their work, and holds their defaults."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from rescp._options import Common
from rescp.model import Model, SimilarityModel

if TYPE_CHECKING:
    from collections.abc import Sequence

    from typing_extensions import Unpack

Decay = Literal["ramp", "inverse", "exponential", "none"]


class AutoResCPOptions(Common, total=False):
    season: int | Sequence[int] | None
    n_features: int
    band: bool
    units: int
    window: int
    gamma: float
    seed: int


class AutoResCP(SimilarityModel, options=AutoResCPOptions):
    """The method to use. It predicts each error's bias and scale online, and takes quantiles of
    what is left, weighted by similarity. It needs no tuning. See `Model` for the common options.

    season
        Steps a cycle, or several such as (24, 168). One alone is taken for a day, and its week
        is learned too.
    n_features
        How many covariates `x` come with each forecast.
    band
        Whether each forecast comes with its forecaster's own `band=(lower, upper)`, at any level.
    units, seed
        The reservoir that reads the errors.
    window
        How many standardised errors are kept.
    gamma
        How fast coverage is steered to the level; 0 turns that off.
    """

    def __init__(self, **options: Unpack[AutoResCPOptions]) -> None:
        super().__init__(**options)


class ReservoirOptions(Common, total=False):
    n_features: int
    units: int
    connectivity: float
    spectral_radius: float
    leak: float
    input_scaling: float
    bias_scaling: float
    seed: int


class ResCPOptions(ReservoirOptions, total=False):
    temperature: float
    window: int
    decay: Decay
    forgetting: float
    shortest: bool
    gamma: float


class ResCP(SimilarityModel, options=ResCPOptions):
    """Reservoir conformal prediction: quantiles of past errors, weighted by how much the
    reservoir's state then resembles its state now. See `Model` for the common options.

    n_features
        How many covariates `x` come with each forecast.
    units, connectivity, spectral_radius, leak, input_scaling, bias_scaling, seed
        The `Reservoir`.
    temperature
        Weights are exp(cosine / temperature): lower is more selective.
    window, decay, forgetting
        How many errors are kept, and how their weights fall with age. `forgetting` is the
        factor a step of the "exponential" decay.
    shortest
        Split the misses between the tails so that the interval is shortest, not equally.
    gamma
        How fast coverage is steered to the level; 0 is the paper's method.
    """

    def __init__(self, **options: Unpack[ResCPOptions]) -> None:
        super().__init__(**options)


class ResCQROptions(ReservoirOptions, total=False):
    season: int | Sequence[int] | None
    ridge: float
    memory: int
    gamma: float


class ResCQR(Model, options=ResCQROptions):
    """Reservoir quantile regression: each bound is a linear readout of the reservoir's state, the
    recent errors, the season and the covariates, trained online on the pinball loss.
    See `Model` for the common options.

    season
        The steps in a cycle, or in several, such as `(24, 168)`.
    n_features
        How many covariates `x` come with each forecast.
    units, connectivity, spectral_radius, leak, input_scaling, bias_scaling, seed
        The `Reservoir`.
    ridge
        The penalty on the readouts' weights, at horizon 1. It grows with the horizon.
    memory
        About how many errors the readouts remember, at horizon 1.
    gamma
        How fast coverage is steered to the level; 0 turns steering off.
    """

    def __init__(self, **options: Unpack[ResCQROptions]) -> None:
        super().__init__(**options)


class WindowOptions(Common, total=False):
    window: int


class ACIOptions(WindowOptions, total=False):
    gamma: float


class BCACIOptions(ACIOptions, total=False):
    rate: float
    dead_zone: float


class NexCPOptions(WindowOptions, total=False):
    forgetting: float | None


class BCACI(Model, options=BCACIOptions):
    """Bias-corrected `ACI`. The interval moves to the errors' running mean, taken at `rate`,
    once that exceeds `dead_zone` times their median absolute deviation.
    """

    def __init__(self, **options: Unpack[BCACIOptions]) -> None:
        super().__init__(**options)


class ACI(Model, options=ACIOptions):
    """Adaptive conformal inference: a quantile of the last `window` absolute errors, at a level
    that each hit or miss moves by up to `gamma / sqrt(horizon)`.
    """

    def __init__(self, **options: Unpack[ACIOptions]) -> None:
        super().__init__(**options)


class NexCP(Model, options=NexCPOptions):
    """A quantile of the last `window` absolute errors, weighted by `forgetting ** age`.

    `forgetting` is 0.99 by default, or `1 - (1 - level) / 10` for levels above 0.9.
    Coverage is not steered. See `Model` for the common options.
    """

    def __init__(self, **options: Unpack[NexCPOptions]) -> None:
        super().__init__(**options)


class SplitCP(Model, options=WindowOptions):
    """The conformal quantile of the last `window` absolute errors.

    Coverage is not steered. See `Model` for the common options.
    """

    def __init__(self, **options: Unpack[WindowOptions]) -> None:
        super().__init__(**options)
