"""Times every class through every interface, beside NumPy and the fastest peers.

Needs `pip install ".[all,bench]"`, CMake and a quiet machine. Prints Markdown, and then the
targets that were missed. Everything runs on one thread, apart from panels, tables and tune.
"""

import report
from threadpoolctl import threadpool_limits
from timings import chart, compiled, fleets, lifecycle, native, release, single, workflows

import rescp

SECTIONS = {
    section.__name__: section
    for section in (
        single.ticks,
        native.latency,
        native.c_ticks,
        compiled.numba_ticks,
        single.sizes,
        single.backtests,
        single.reservoirs,
        fleets.panels,
        workflows.tables,
        workflows.table_extras,
        workflows.tuning,
        lifecycle.checkpoints,
        lifecycle.startup,
        single.scaling,
        fleets.fleet_scaling,
        native.instruction_sets,
        native.kernels,
        release.against_release,
    )
}


def table(rows):
    cells = [row.cells() for row in rows]
    columns = [name for name in cells[0] if any(row[name] for row in cells)]
    return report.table(columns, [[row[name] for name in columns] for row in cells])


def main():
    parser = report.make_parser(__doc__)
    parser.add_argument("sections", nargs="*", help=f"by default all of: {', '.join(SECTIONS)}")
    parser.add_argument("--release", help="a Python that has an earlier release, and pandas")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(SECTIONS):
        parser.error(f"no section {min(unknown)!r}; choose from {', '.join(SECTIONS)}")

    print(rescp.build_info(), end="\n\n")
    shortfalls = []
    for name in arguments.sections or SECTIONS:
        print(SECTIONS[name].__doc__, end="\n\n", flush=True)
        with threadpool_limits(limits=1, user_api="blas"):
            section = SECTIONS[name]
            rows = list(section(arguments.release) if name == "against_release" else section())
        if not rows:
            continue
        report.publish(name, table(rows), arguments.write, "performance.md")
        shortfalls += [text for row in rows for text in row.shortfalls()]
        if name == "ticks" and arguments.write:
            chart.draw(rows[: len(rescp.METHODS)], report.DOCS / "images" / "ticks.png")
    print("Missed targets:", *(f"- {text}" for text in shortfalls or ["none"]), sep="\n")


if __name__ == "__main__":
    main()
