"""Checks the C header and a shared library against the ABI recorded in cpp/c_abi.txt."""

import argparse
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent
HEADER = ROOT / "cpp/include/rescp/rescp.h"
RECORD = ROOT / "cpp/c_abi.txt"
CPP_API = re.compile(
    r"RESCP_CXX_|rescp::((Model|Panel|Distribution)::[~\w=]+|build_info|save_snapshot)[(\[]"
)
# Accidents that the check must notice, each as a change to the header.
ACCIDENTS = {
    "a renamed function": ("rescp_model_update(", "rescp_model_observe("),
    "a changed signature": ("rescp_model* model, double y)", "rescp_model* model, float y)"),
    "a new member of a struct": ("} rescp_bounds;", "int more; } rescp_bounds;"),
    "swapped members": ("double* lower;\n  double* upper;", "double* upper; double* lower;"),
    "a changed status": ("RESCP_FILE_ERROR = 4", "RESCP_FILE_ERROR = 7"),
}


def declarations(header: str) -> list[str]:
    """A line for each function, type and constant, free of comments and layout."""
    source = re.sub(r"^#include.*", "", header, flags=re.MULTILINE)
    text = subprocess.check_output(
        ["cc", "-x", "c", "-E", "-P", "-DRESCP_API=", "-"], input=source, text=True
    )
    text = re.sub(r"\( ", "(", " ".join(text.split()))
    lines = []
    for declaration in re.findall(r"((?:[^;{]|\{[^}]*\})+;)", text):
        constants = re.fullmatch(r" ?enum \{(.*)\};", declaration)
        lines += constants[1].split(",") if constants else [declaration]
    return [line.strip() for line in lines]


def exports(library: str) -> list[str]:
    """The soname, and each symbol but those of the public C++ classes, which have no stable ABI."""
    listed = subprocess.check_output(
        ["nm", "--dynamic", "--defined-only", "--demangle", library], text=True
    )
    symbols = [line.split(maxsplit=2)[2] for line in listed.splitlines()]
    headers = subprocess.check_output(["readelf", "--dynamic", library], text=True)
    return [
        *(f"soname {name}" for name in re.findall(r"soname: \[(.*)\]", headers)),
        *(f"exports {symbol}" for symbol in sorted(symbols) if not CPP_API.match(symbol)),
    ]


def differences(found: list[str], recorded: list[str]) -> list[str]:
    return [f"gone: {line}" for line in recorded if line not in found] + [
        f"new:  {line}" for line in found if line not in recorded
    ]


def main() -> str | None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library")
    parser.add_argument("--add", action="store_true", help="record what is new, if nothing is gone")
    arguments = parser.parse_args()

    header, exported = HEADER.read_text(), exports(arguments.library)
    recorded = RECORD.read_text().splitlines()
    found = declarations(header) + exported
    declared = set(re.findall(r"(rescp_\w+)\(", " ".join(declarations(header))))
    if undefined := declared - set(re.findall(r"rescp_\w+", " ".join(exported))):
        return f"The library lacks {', '.join(sorted(undefined))}."
    if arguments.add and set(recorded) <= set(found):
        RECORD.write_text("".join(f"{line}\n" for line in found))
        return None
    if changes := differences(found, recorded):
        return "\n".join(
            [*changes, "The C ABI may only grow. If that is meant, run this with --add."]
        )

    for accident, (before, after) in ACCIDENTS.items():
        if not differences(declarations(header.replace(before, after)) + exported, recorded):
            return f"This check has missed {accident}."
    print(f"The C ABI is as recorded, with {len(declared)} functions.")
    return None


if __name__ == "__main__":
    sys.exit(main())
