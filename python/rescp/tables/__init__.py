"""Intervals, scores and plots for pandas, Polars, PyArrow and Dask tables.

`driver` takes a row through these stages, in order:

    table      reads the user's frame into arrays
    issuing    gives the row its cutoff
    merging    joins it to the history, and to the rows that a job holds
    borrowing  gives it a fleet's interval, while its series is young
    replaying  plays each series through a model of its own, in the core
    settling   keeps the bounds that a job has issued, and the rows that it still needs
    warning    tells the user what was unusual
"""

from rescp._extras import require

require("narwhals", extra="tables")

from rescp.tables.cutoffs import paths, totals  # noqa: E402
from rescp.tables.distribution_figures import plot_fan, plot_paths, plot_reliability  # noqa: E402
from rescp.tables.driver import intervals  # noqa: E402
from rescp.tables.figure import plot  # noqa: E402
from rescp.tables.monitor import status  # noqa: E402
from rescp.tables.scores import evaluate  # noqa: E402

__all__ = [
    "evaluate",
    "intervals",
    "paths",
    "plot",
    "plot_fan",
    "plot_paths",
    "plot_reliability",
    "status",
    "totals",
]
