"""Every method in plain NumPy: the oracle for tests and the baseline for speed.

The classes take the options and verbs of their namesakes in `rescp`, and trust their input.
"""

from rescp.reference.auto_rescp.method import AutoResCP
from rescp.reference.rescqr import ResCQR
from rescp.reference.reservoir import ResCP
from rescp.reference.windows import ACI, BCACI, NexCP, SplitCP

__all__ = ["ACI", "BCACI", "AutoResCP", "NexCP", "ResCP", "ResCQR", "SplitCP"]
