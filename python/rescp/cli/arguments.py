"""The commands' options."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from typing import NoReturn

import rescp
from rescp.cli.reading_options import add_reading_options

_FLAGS = {
    "forecast_cols": "--forecast-col",
    "features": "--feature",
    "n": "--paths",
    "n_threads": "--threads",
    "bounds": "--min/--max",
}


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
            "input",
            metavar="IN",
            help="a CSV, Parquet or Excel file, or a folder of Parquet; - reads standard input",
        )
        sub.add_argument("-o", "--output", metavar="OUT", required=name == "plot", help=output)
        add_reading_options(sub)
        return sub

    table = "a .csv, .tsv, .csv.gz or .parquet file (default: CSV on standard output)"
    add = command(
        "intervals", "add intervals to a file of forecasts and actuals", table
    ).add_argument
    _add_model_options(add)
    _add_quantiles(add)
    add("--joint", action="store_true", help="a band that holds at all of a cutoff's leads at once")
    add("--details", action="store_true", help="add each row's bias, scale and PIT")

    add = command("totals", "give intervals for the total of each cutoff", table).add_argument
    add(
        "--how",
        choices=("sum", "mean", "max", "min"),
        default="sum",
        help="which total (default: %(default)s)",
    )
    _add_model_options(add)
    _add_quantiles(add)

    add = command("paths", "draw sample paths from each series' newest cutoff", table).add_argument
    add("-n", "--paths", dest="n", type=int, metavar="N", help="how many (default: 200)")
    add("--seed", type=int, help="the same seed gives the same paths (default: 0)")
    _add_model_options(add)

    window = "how many consecutive intervals make up the rolling coverage (default: by the step)"
    add = command("evaluate", "score the intervals in a file", table).add_argument
    add(
        "--by",
        metavar="NAME",
        nargs="+",
        action="extend",
        help="score each apart: series, horizon, hour, weekday or any column",
    )
    add(
        "--side",
        choices=("upper", "lower"),
        help="of one-sided intervals that end at a physical limit",
    )
    add("--window", type=int, metavar="N", help=window)

    add = command("plot", "draw the intervals in a file", "a .png, .svg or .pdf file").add_argument
    add(
        "--series",
        action="append",
        metavar="ID",
        help="which series to draw, once for each --id-col (default: the first)",
    )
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
    add("--window", type=int, metavar="N", help=window)

    summary = "show where each series of a scheduled job stands"
    add = commands.add_parser(
        "status", help=summary, description=summary.capitalize() + "."
    ).add_argument
    add("state", metavar="STATE", help="the job's state file")
    add("--series", action="append", metavar="ID", help="only this series; once for each --id-col")
    add("--at", metavar="TIME", help="say why the interval for this time is what it is")
    add("-o", "--output", metavar="OUT", help=table)

    commands.add_parser("demo", help="compare the methods on simulated grid load")
    return parser


def _add_quantiles(add: Callable[..., object]) -> None:
    add(
        "--quantiles",
        type=float,
        nargs="+",
        action="extend",
        metavar="Q",
        help="fractions such as 0.1 0.5 0.9, or a whole number of evenly spaced ones",
    )


def _add_model_options(add: Callable[..., object]) -> None:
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
    add("--history", metavar="FILE", help="earlier rows to learn from; IN then needs no actuals")
    add(
        "--issued-at",
        metavar="HH:MM",
        help="forecasts are issued at this local time on the day before; replaces --horizon",
    )
    add(
        "--share",
        nargs="?",
        const="yes",
        metavar="yes|no|COLUMN",
        help="whether young series borrow from the others, or within which groups (default: yes)",
    )
    add(
        "--band-cols",
        nargs=2,
        metavar=("LOWER", "UPPER"),
        help="the forecaster's own band, as a hint of the spread",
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
        help="which side to bound (default: both)",
    )
    add("--min", type=float, help="no bound lies below this")
    add("--max", type=float, help="no bound lies above this")
    add("--tick", type=float, metavar="STEP", help="actuals and bounds are multiples of this")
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
