"""The `rescp` command."""

from __future__ import annotations

import os
import sys
import warnings
from collections.abc import Sequence

from rescp._extras import require
from rescp._messages import Message
from rescp.cli.arguments import build_parser, flag_for


class _WithoutPandas:
    """PyArrow and DuckDB import pandas if they can, which doubles the time of a small job."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name == "pandas":
            raise ModuleNotFoundError("the command does not use pandas", name=name)


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status."""
    args = build_parser().parse_args(argv)
    if argv is None:  # the process is ours
        sys.meta_path.insert(0, _WithoutPandas())
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: _report("warning", message)
            if args.command == "demo":
                from rescp import demo

                demo.main()
            else:
                require("narwhals", "duckdb", "pyarrow", "tqdm", extra="cli")
                from rescp.cli import commands

                getattr(commands, args.command)(args)
            sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        _report("error", "interrupted")
        return 130
    except (ValueError, OSError, ImportError, MemoryError, NotImplementedError) as error:
        _report("error", error)
        return 1
    return 0


def _report(kind: str, problem: Exception | str) -> None:
    """Print one line, with the library's options spelled as flags."""
    first = problem.args[0] if isinstance(problem, Exception) and problem.args else None
    text = first.spelled(flag_for) if isinstance(first, Message) else str(problem)
    print(f"rescp: {kind}: {' '.join(text.splitlines())}", file=sys.stderr)
