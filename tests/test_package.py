import re
import shlex
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import rescp
from rescp import cli, demo

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
SNIPPET = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)


def python(*arguments):
    return subprocess.check_output([sys.executable, *arguments], text=True)


def test_import_loads_only_numpy():
    program = (
        "import sys, numpy; before = set(sys.modules); import rescp;"
        "print(*{name.partition('.')[0] for name in set(sys.modules) - before})"
    )
    assert set(python("-c", program).split()) - sys.stdlib_module_names <= {"rescp", "numpy"}


def test_the_demo_reports_every_method():
    rows = [line.split() for line in python("-m", "rescp", "demo").splitlines() if "%  " in line]
    assert [row[0] for row in rows] == list(rescp.METHODS)
    assert all(85 < float(row[1].rstrip("%")) < 95 for row in rows)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_docs_snippets_run_and_their_links_lead_somewhere(page, tmp_path, monkeypatch):
    text = page.read_text(encoding="utf-8")
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", text)
    assert [link for link in links if not (page.parent / link).exists()] == []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "Agg")
    exec(compile("".join(SNIPPET.findall(text)), page.name, "exec"), {})


def test_the_docs_commands_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    y, forecast = demo.simulate_load(400)
    hours = pd.date_range("2024-01-01", periods=len(y), freq="h")
    table = pd.DataFrame({"unique_id": "north", "ds": hours, "y": y, "forecast": forecast})
    for name in "forecasts.csv", "load.csv", "today.csv":
        table.to_csv(name, index=False)
    table.rename(columns={"ds": "DATE & TIME", "y": "ACTUAL WIND(MW)"}).to_csv("wind.csv")
    day, period = divmod(table.index, 48)
    settled = {"SETTLEMENT_DATE": hours[24 * day].date, "SETTLEMENT_PERIOD": period + 1}
    pd.DataFrame({**settled, "ACTUAL": y, "FORECAST": forecast}).to_csv("demand.csv", index=False)

    text = "".join(page.read_text(encoding="utf-8") for page in PAGES).replace("\\\n", "")
    commands = re.findall(
        r"^rescp ((?:intervals|totals|paths|evaluate|plot|status) .*)", text, re.MULTILINE
    )
    assert len(commands) > 3
    for command in commands:
        assert cli.main(shlex.split(command)) == 0, command
