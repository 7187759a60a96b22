"""What the tests of the command line share."""

import io
from pathlib import Path

import pandas as pd
import pytest
from frames import HI, LO

from rescp.cli import main

ACI = ["--horizon", "1", "--method", "aci"]


@pytest.fixture
def run(capfd, tmp_path, monkeypatch):
    """Runs a command on a file with this content; returns its output, or else its one error."""
    monkeypatch.chdir(tmp_path)

    def run(content, *options, command="intervals", status=0, name="in [1].csv"):
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
        code = main([command, name, *options])
        out, error = capfd.readouterr()
        assert code == status, error
        lines = error.splitlines()
        # The library's warnings about short tables are beside the point here.
        assert sum(not line.startswith("rescp: warning: ") for line in lines) == status
        run.warnings = error
        assert not (out and status)
        return error if status else out

    return run


def parsed(text):
    exact = dict.fromkeys([LO, HI], lambda cell: float(cell or "nan"))
    options = {"dtype": {"unique_id": str}, "keep_default_na": False, "na_values": ""}
    return pd.read_csv(io.StringIO(text), converters=exact, **options)
