import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
EXAMPLES = sorted((ROOT / "examples").glob("*.py"))


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.name)
def test_the_example_runs_and_its_own_checks_hold(example, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "Agg")
    monkeypatch.setattr("sys.argv", [example.name])
    runpy.run_path(str(example), run_name="__main__")
    assert "cover" in capsys.readouterr().out


def test_the_readme_for_pypi_has_only_absolute_links(tmp_path):
    readme, repository = tmp_path / "README.md", "https://example.org/rescp"
    sample = "![a](docs/a.png) [`b`](docs/b.md#c) [d](https://example.com) `e[0](f)`\n"
    readme.write_text(sample + (ROOT / "README.md").read_text("utf-8"), "utf-8")
    script = ROOT / "docs" / "tools" / "pypi_readme.py"
    subprocess.run([sys.executable, script, readme, repository, "v1"], check=True)

    first, _, rest = readme.read_text("utf-8").partition("\n")
    assert first == (
        f"![a]({repository}/raw/v1/docs/a.png) [`b`]({repository}/blob/v1/docs/b.md#c) "
        "[d](https://example.com) `e[0](f)`"
    )
    assert {link.partition(":")[0] for link in re.findall(r"\]\((.*?)\)", rest)} == {"https"}
