"""The C++ library with no Python, through the C++ in programs/."""

import json
import os
import subprocess
import sysconfig
from functools import cache
from pathlib import Path

import rescp
from timings.races import Figure, duration

SOURCE = Path(__file__).parent / "programs"
BUILD = Path(__file__).parents[2] / "build" / "bench"


@cache
def build():
    eigen = f"-DCMAKE_PREFIX_PATH={sysconfig.get_path('purelib')}"
    for step in (
        ["-S", SOURCE, "-B", BUILD, "-DCMAKE_BUILD_TYPE=Release", eigen],
        ["--build", BUILD, "-j2"],
    ):
        subprocess.run(["cmake", *step], check=True, stdout=subprocess.DEVNULL)


@cache
def measure(program, isa=""):
    build()
    output = subprocess.check_output([BUILD / program], env=os.environ | {"RESCP_ISA": isa})
    return [json.loads(line) for line in output.splitlines()]


def latency():
    """The 99.9th-percentile C++ tick over the median"""
    for row in measure("ticks"):
        raw, own, floor = (row[key][1] / row[key][0] for key in ("raw", "own", "floor"))
        times = " and ".join(map(duration, row["raw"]))
        details = f"{times}; noise floor {floor:.2f}; without interrupts {own:.2f}"
        yield Figure(row["name"], raw, most=3, details=details)


def c_ticks():
    """Nanoseconds that a tick takes longer through C than in C++"""
    for row in measure("c_ticks"):
        yield Figure(
            row["name"], 1e9 * row["extra"], most=20, details=f"{duration(row['cpp'])} in C++"
        )


def instruction_sets():
    """The C++ tick on each instruction set, over that on the best"""
    *lower, best = rescp.build_info()["available_isas"]
    for isa in lower:
        for slow, fast in zip(measure("ticks", isa), measure("ticks", best), strict=True):
            details = f"{duration(slow['mean'])} and {duration(fast['mean'])}"
            most = 1.6 if isa == "avx2" else float("inf")
            job = f"{slow['name']}: {isa} over {best}"
            yield Figure(job, slow["mean"] / fast["mean"], most=most, details=details)


def kernels():
    """Kernels, as a share of this machine's measured limit"""
    for row in measure("kernels"):
        details = f"{duration(row['seconds'])}; {row['limit']}: {duration(row['least'])}"
        yield Figure(row["name"], row["least"] / row["seconds"], details=details)
