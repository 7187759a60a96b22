"""Refuses a job that this machine cannot hold, before it is killed for it."""

from __future__ import annotations

import os
import sys
from pathlib import Path

# A container's limit, under either version of Linux's control groups.
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def limit() -> int:
    """Return the most bytes that this process can have."""
    if sys.platform == "win32":  # which pages to disk, and then raises MemoryError
        return sys.maxsize
    import resource

    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    limits += [resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA)]
    texts = [path.read_text().strip() for path in map(Path, _CONTAINER_LIMITS) if path.exists()]
    return min(size for size in (*limits, *map(int, filter(str.isdigit, texts))) if size > 0)


def check(needed: int, most: int) -> None:
    if needed > most:
        raise ValueError(
            f"this job would need about {needed / 1e6:,.0f} MB of memory, and there is "
            f"{most / 1e6:,.0f} MB; split its series over several state files, or give the model a "
            "shorter window"
        )
