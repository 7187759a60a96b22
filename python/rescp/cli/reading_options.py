"""The options that say how to read a file."""

from __future__ import annotations

import argparse
from functools import partial


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    column = partial(
        parser.add_argument_group("columns").add_argument, metavar="NAME", type=str.strip
    )
    column(
        "--id-col",
        action="append",
        help="series names; may be repeated (default: unique_id, if present)",
    )
    column(
        "--time-col",
        action="append",
        help="the times forecast; repeat it for a date and a clock, hour or period (default: ds)",
    )
    column("--target-col", help="actuals (default: y)")
    column(
        "--cutoff-col", help="the last time that each forecast knew (default: cutoff, if present)"
    )
    column(
        "--forecast-col",
        action="append",
        help="may be repeated (default: the other numeric column)",
    )

    add = parser.add_argument_group("times").add_argument
    add("--timezone", metavar="ZONE", help="where the times are local, such as Europe/Berlin")
    add(
        "--date-order",
        choices=("dmy", "mdy", "ymd"),
        help="whether 01/02/03 has the day, the month or the year first",
    )
    add(
        "--time-format",
        metavar="FORMAT",
        help="a strptime format; or for numbers steps, spreadsheet, epoch-s, epoch-ms, "
        "epoch-us or epoch-ns",
    )
    add = (
        parser.add_argument_group("operators' calendars")
        .add_mutually_exclusive_group()
        .add_argument
    )
    add("--hour-ending", action="store_true", help="each time or hour names the end of its hour")
    add(
        "--period-minutes",
        type=partial(_at_least, 1),
        metavar="N",
        help="the length of a day's numbered periods (default: from the whole days)",
    )

    add = parser.add_argument_group("the file's form").add_argument
    add(
        "--separator",
        type=_separator,
        metavar="CHAR",
        help="between cells, or the word tab (default: , ; | or tab, as in the header)",
    )
    add(
        "--decimal",
        choices=(".", ","),
        metavar="MARK",
        help="the decimal mark, . or , (the other one then separates thousands)",
    )
    add(
        "--missing",
        action="append",
        default=[],
        metavar="WORD",
        help="a word or number that means no value; may be repeated",
    )
    add(
        "--encoding",
        default="utf-8-sig",
        help="of a CSV file, such as cp1252 or utf-16 (default: UTF-8)",
    )
    add("--sheet", metavar="NAME", help="of a workbook (default: the one that has the columns)")
    add(
        "--skip-footer",
        type=partial(_at_least, 0),
        default=0,
        metavar="N",
        help="leave out the last N rows of a CSV file or sheet, such as totals",
    )


def _separator(text: str) -> str:
    separator = "\t" if text in ("tab", r"\t") else text
    if len(separator) != 1 or separator in '"\r\n':
        raise argparse.ArgumentTypeError(f"expected one character or the word tab, got {text!r}")
    return separator


def _at_least(least: int, text: str) -> int:
    if not text.isdecimal() or int(text) < least:
        raise argparse.ArgumentTypeError(f"expected a whole number from {least}, got {text!r}")
    return int(text)
