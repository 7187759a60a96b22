"""Whether numbers that could be times are numbered steps, as the user or the job says."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path

from rescp.tables import job_file
from rescp.tables.times import INTEGERS


def are_wanted(args: Namespace) -> bool:
    """A job goes on as it began, and release 0.1 took every integer and period for a step."""
    return job_counts_them(args) if args.time_format is None else args.time_format == "steps"


def job_counts_them(args: Namespace) -> bool:
    """A state file may be large, so it is read only when asked about, and then once."""
    if "job_counts_steps" not in args:
        state = getattr(args, "state", None)
        exists = state is not None and Path(state).exists()
        job = job_file.read(Path(args.state)) if exists else None
        args.job_counts_steps = job is not None and job.fixed.get("time_kind") == INTEGERS
    return bool(args.job_counts_steps)
