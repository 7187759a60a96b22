"""Online prediction intervals around any point forecast."""

from importlib import import_module
from typing import TYPE_CHECKING

from rescp._core import build_info
from rescp.alignment import by_target
from rescp.calibration import coverage_test, pit_test, shortfall_test, traffic_light
from rescp.checkpoints import from_bytes, load, save_snapshot
from rescp.distribution import Distribution
from rescp.methods import ACI, BCACI, AutoResCP, NexCP, ResCP, ResCQR, SplitCP
from rescp.metrics import coverage, crps, pinball, width, winkler
from rescp.model import METHODS, Explanation, Model
from rescp.panel import Panel
from rescp.parts import BiasCorrector, Reservoir, similarity_weights, weighted_quantile

__version__: str = build_info()["version"]

__all__ = [
    "ACI",
    "BCACI",
    "METHODS",
    "AutoResCP",
    "BiasCorrector",
    "Distribution",
    "Explanation",
    "Model",
    "NexCP",
    "Panel",
    "ResCP",
    "ResCQR",
    "Reservoir",
    "SplitCP",
    "build_info",
    "by_target",
    "coverage",
    "coverage_test",
    "crps",
    "from_bytes",
    "load",
    "pinball",
    "pit_test",
    "save_snapshot",
    "shortfall_test",
    "similarity_weights",
    "traffic_light",
    "weighted_quantile",
    "width",
    "winkler",
]

# Loaded on first use, so that `import rescp` stays quick and needs only NumPy.
_LAZY = {
    "evaluate": "rescp.tables",
    "intervals": "rescp.tables",
    "paths": "rescp.tables",
    "plot": "rescp.tables",
    "plot_fan": "rescp.tables",
    "plot_paths": "rescp.tables",
    "plot_reliability": "rescp.tables",
    "status": "rescp.tables",
    "totals": "rescp.tables",
    "tune": "rescp.tuning",
}

if TYPE_CHECKING:
    from rescp.tables import evaluate as evaluate
    from rescp.tables import intervals as intervals
    from rescp.tables import paths as paths
    from rescp.tables import plot as plot
    from rescp.tables import plot_fan as plot_fan
    from rescp.tables import plot_paths as plot_paths
    from rescp.tables import plot_reliability as plot_reliability
    from rescp.tables import status as status
    from rescp.tables import totals as totals
    from rescp.tuning import tune as tune
else:

    def __getattr__(name: str) -> object:
        if name == "reference":
            return import_module("rescp.reference")
        if name not in _LAZY:
            raise AttributeError(f"module 'rescp' has no attribute {name!r}")
        return getattr(import_module(_LAZY[name]), name)
