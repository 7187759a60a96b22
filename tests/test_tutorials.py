"""Runs the README and the tutorials from their Markdown.

A `text` block after a `python` block is what that code prints. To write those blocks and the
pictures again, run `python tests/test_tutorials.py`, which needs statsforecast.
"""

import contextlib
import io
import os
import re
import shlex
import shutil
import tempfile
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
import pytest

import rescp
from rescp import cli

ROOT = Path(__file__).resolve().parent.parent
TUTORIALS = ROOT / "docs" / "tutorials"
BLOCK = re.compile(
    r"^(?P<source>```python\n(?P<code>.*?)^```\n)(?:\n```text\n(?P<shown>.*?)^```\n)?",
    re.DOTALL | re.MULTILINE,
)
PICTURE = re.compile(r"!\[.*?\]\(.*?([\w-]+\.png)\)")
NUMBER = re.compile(r"\d[\d,]*(?:\.\d+)?")

# A reader would see any warning.
pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")


def run_block(block, names):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(block["code"], names)
    return printed.getvalue()


def assert_alike(printed, shown):
    """Other processors and versions of a forecaster may move a figure a little."""
    advice = f"run `python tests/test_tutorials.py`; the code now prints\n{printed}"
    assert NUMBER.sub("0", printed).split() == NUMBER.sub("0", shown).split(), advice
    for found, expected in zip(NUMBER.findall(printed), NUMBER.findall(shown), strict=True):
        last_digit = 10.0 ** -len(expected.partition(".")[2])
        value = pytest.approx(float(expected.replace(",", "")), rel=0.02, abs=1.5 * last_digit)
        assert float(found.replace(",", "")) == value, advice


@pytest.fixture
def follow(tmp_path, monkeypatch):
    """Runs a page in an empty folder, checks what it shows, and returns its variables."""
    monkeypatch.chdir(tmp_path)
    matplotlib.use("Agg")

    def run_page(page):
        text, names = page.read_text(encoding="utf-8"), {}
        for block in BLOCK.finditer(text):
            assert_alike(run_block(block, names), block["shown"] or "")
        drawn = [path.name for path in tmp_path.glob("*.png")]
        assert len(drawn) == 1
        assert PICTURE.findall(text) == drawn
        return names

    return run_page


def widths(table):
    return (table["forecast-hi-90"] - table["forecast-lo-90"]).to_numpy()


def test_the_readme(follow):
    scores = follow(ROOT / "README.md")["scores"]
    np.testing.assert_allclose(scores.coverage, scores.level, atol=0.015)


def test_day_ahead_load(follow):
    page = follow(TUTORIALS / "load.md")
    backtest, corrected, energy = page["backtest"], page["corrected"], page["energy"]
    ends = page["ends"]
    assert page["scores"].coverage.item() == pytest.approx(0.9, abs=0.025)
    assert np.isinf(widths(backtest)).sum() == 48
    bias = page["first"]["forecast-q-50"] - page["first"].forecast
    assert bias.mean() == pytest.approx(500, abs=100)
    assert widths(page["misled"]).mean() > 1.5 * widths(backtest.loc[page["misled"].index]).mean()
    pd.testing.assert_frame_equal(corrected[ends], backtest.loc[corrected.index, ends])
    assert energy[ends[1]] - energy[ends[0]] < 0.7 * widths(corrected).sum()
    sums = page["scenarios"].groupby("path").forecast.sum()
    assert sums.between(*energy[ends]).mean() == pytest.approx(0.9, abs=0.08)

    page["rows"].to_csv("week.csv", index=False)
    text = (TUTORIALS / "load.md").read_text(encoding="utf-8").replace("\\\n", "")
    commands = re.findall(r"^rescp (\w+ .*)", text, re.MULTILINE)
    assert [cli.main(shlex.split(command)) for command in commands] == [0, 0]
    assert np.isfinite(widths(pd.read_csv("tomorrow.csv").tail(24))).all()


def test_value_at_risk(follow):
    page = follow(TUTORIALS / "market.md")
    returns, var_99, opens, split = page["returns"], page["var_99"], page["opens"], page["split"]
    for rows, slack in (~opens, 0.002), (opens, 0.012):
        scored = rows & np.isfinite(var_99)
        assert np.isinf(var_99[rows]).sum() == 99
        assert (returns < var_99)[scored].mean() == pytest.approx(0.01, abs=slack)
    bars = rescp.shortfall_test(returns[~opens], page["var_975"][~opens], page["shortfall"][~opens])
    assert bars.ratio == pytest.approx(1, abs=0.15)
    assert min(page["breaches"].kupiec_p, page["beyond"].p) > 0.05

    day, halt = page["BARS"], page["halt"]
    assert var_99[split] == pytest.approx(var_99[split - day], rel=0.35)
    before, after = var_99[split - day + 1 : split], var_99[split + 1 : split + day]
    assert after.mean() == pytest.approx(before.mean(), rel=0.35)
    assert np.isnan(var_99[halt : halt + 24]).all()
    assert var_99[halt + 24] < 2 * var_99[halt - 1] < 0
    assert var_99[halt + 25] == pytest.approx(var_99[halt - 1], rel=0.5)


def test_a_retail_catalogue(follow):
    pytest.importorskip("statsforecast")
    page = follow(TUTORIALS / "retail.md")
    np.testing.assert_allclose(page["scores"].coverage, [0.8, 0.95], atol=0.04)
    assert list(page["scores"].n) == [600, 600]
    bounds = page["result"].filter(regex="-(lo|hi)-").to_numpy()
    assert (bounds >= 0).all()
    assert (bounds % 1 == 0).all()
    assert (page["demand"] <= page["stock"]).mean() == pytest.approx(0.95, abs=0.03)
    assert page["launched"]["Theta-lo-80"].between(1, 49).all()
    assert page["launched"]["Theta-hi-80"].between(51, 150).all()


def rewrite(page):
    names = {}

    def with_output(block):
        printed = run_block(block, names)
        return block["source"] + (f"\n```text\n{printed}```\n" if printed else "")

    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        page.write_text(BLOCK.sub(with_output, page.read_text(encoding="utf-8")), encoding="utf-8")
        for picture in Path().glob("*.png"):
            shutil.copy(picture, ROOT / "docs" / "images")
        os.chdir(ROOT)


if __name__ == "__main__":
    matplotlib.use("Agg")
    for path in ROOT / "README.md", *sorted(TUTORIALS.glob("*.md")):
        rewrite(path)
