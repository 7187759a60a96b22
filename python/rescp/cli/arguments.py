"""The commands' options."""

from __future__ import annotations

import argparse
from typing import NoReturn

import rescp

_FLAGS = {"forecast_cols": "--forecast-col", "features": "--feature", "n_threads": "--threads"}


def flag_for(option: str) -> str:
    """The flag that stands for an option of the library."""
    return _FLAGS.get(option, "--" + option.replace("_", "-"))


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"rescp: error: {message}; see '{self.prog} --help'\n")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="rescp", description="Prediction intervals around any point forecast.")
    parser.add_argument("--version", action="version", version=f"rescp {rescp.__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, output: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=summary, description=summary.capitalize() + ".")
        sub.add_argument(
            "input", metavar="IN", help="a CSV or Parquet file; - reads CSV from standard input"
        )
        sub.add_argument("-o", "--output", metavar="OUT", required=name == "plot", help=output)
        _add_reading_options(sub)
        return sub

    table = "a CSV or .parquet file (default: CSV on standard output)"
    add = command(
        "intervals", "add intervals to a file of forecasts and actuals", table
    ).add_argument
    add(
        "--horizon",
        type=int,
        metavar="H",
        help="how many rows ahead the forecasts were made; required without a cutoff column",
    )
    add(
        "--level",
        type=float,
        nargs="+",
        action="extend",
        metavar="L",
        help=f"coverage, such as 0.8 0.95 (default: {rescp.AutoResCP._defaults['level']})",
    )
    add(
        "--method",
        metavar="M",
        default="AutoResCP",
        help=f"one of {', '.join(rescp.METHODS)} (default: %(default)s)",
    )
    add("--state", metavar="FILE", help="continue from this file, and save the progress in it")
    add(
        "--max-delay", type=int, metavar="STEPS", help="with --state, how late an actual may arrive"
    )
    add(
        "--season",
        type=int,
        nargs="+",
        metavar="STEPS",
        help="steps a cycle, or 0 for none (default: from the timestamps)",
    )
    add(
        "--side",
        choices=("both", "upper", "lower"),
        default="both",
        help="which side to bound (default: both)",
    )
    add("--min", type=float, help="no bound lies below this")
    add("--max", type=float, help="no bound lies above this")
    add(
        "--feature",
        action="append",
        metavar="NAME",
        help="a column known when the forecast was made; may be repeated",
    )
    add(
        "--threads",
        type=int,
        metavar="N",
        help="how many series to work on at once (default: one for each core)",
    )

    window = "how many consecutive intervals make up the rolling coverage (default: %(default)s)"
    add = command("evaluate", "score the intervals in a file", table).add_argument
    add("--by", choices=("series", "horizon"), nargs="+", action="extend", help="score each apart")
    add(
        "--side",
        choices=("upper", "lower"),
        help="of one-sided intervals that end at a physical limit",
    )
    add("--window", type=int, default=100, metavar="N", help=window)

    add = command("plot", "draw the intervals in a file", "a .png, .svg or .pdf file").add_argument
    add("--series", metavar="ID", help="which series to draw (default: the first)")
    add(
        "--horizon",
        type=int,
        metavar="H",
        help="which lead to draw (default: the newest forecasts)",
    )
    add(
        "--last",
        type=int,
        default=336,
        metavar="N",
        help="how many times the bands show (default: %(default)s)",
    )
    add("--window", type=int, default=100, metavar="N", help=window)

    commands.add_parser("demo", help="compare the methods on simulated grid load")
    return parser


def _add_reading_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading the file").add_argument
    add("--id-col", metavar="NAME", help="series names (default: unique_id, if present)")
    add("--time-col", metavar="NAME", default="ds", help="the times forecast (default: ds)")
    add("--target-col", metavar="NAME", default="y", help="actuals (default: y)")
    add(
        "--cutoff-col",
        metavar="NAME",
        help="the last time that each forecast knew (default: cutoff, if present)",
    )
    add(
        "--forecast-col",
        metavar="NAME",
        action="append",
        help="may be repeated (default: the other numeric column)",
    )
    add("--timezone", metavar="ZONE", help="where the times are local, such as Europe/Berlin")
    add(
        "--date-order",
        choices=("dmy", "mdy"),
        help="whether 01/02/2024 has the day or the month first",
    )
    add("--time-format", metavar="FORMAT", help="a strptime format, for unusual times")
    add(
        "--decimal",
        choices=(".", ","),
        metavar="MARK",
        help="the decimal mark, . or , (the other one then separates thousands)",
    )
    add(
        "--encoding",
        default="utf-8-sig",
        help="of a CSV file, such as cp1252 or utf-16 (default: UTF-8)",
    )
