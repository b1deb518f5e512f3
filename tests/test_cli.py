"""What holds for every command."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from inducta.cli import build, walk

COMMANDS = dict(walk(build()))


@pytest.mark.parametrize("name", COMMANDS)
def test_help_lists_each_summary_in_full(cli, name):
    listing = "".join(cli(*name.split()[1:-1], "--help").out.split())
    assert "".join(COMMANDS[name].help.splitlines()[0].split()) in listing


def test_text_that_the_terminal_cannot_show_is_escaped(tmp_path):
    (tmp_path / "h.csv").write_text("hypothesis,prior,likelihood\nμ,1,3\nν,1,1\n", encoding="utf-8")
    command = [sys.executable, "-m", "inducta", "bayes", tmp_path / "h.csv"]
    printed = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert rb"\u03bc against \u03bd" in printed


def test_a_rate_can_be_a_fraction_or_a_percentage(cli):
    for rate in ("0.25", "1/4", "25%"):
        assert json.loads(cli("coincidence", "coin", 3, 10, "--chance", rate, "--json").out)["chance"] == 0.25
    urn = cli("conservatism", "predict", 1, "--n", 3, "--rate", "2/3", "--json")
    assert json.loads(urn.out)["belief"]["optimal"] == pytest.approx([1 / 3])
    assert cli("coincidence", "coin", 3, 10, "--prior-odds", "1:").status == 1


def test_compiled_code_gets_a_folder_where_neither_install_nor_home_can_be_written(cli, monkeypatch):
    def report_folder(*arguments, **options):
        folder = Path(os.environ["NUMBA_CACHE_DIR"])
        (folder / "compiled").touch()
        return folder

    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    monkeypatch.setattr(os, "access", lambda path, mode: False)  # Root could write anywhere.
    monkeypatch.setattr("inducta.coincidences.outcomes.coin", report_folder)
    result = cli("coincidence", "coin", 1, 2)
    assert result.status == 0 and not Path(result.out.strip()).exists()
    assert "NUMBA_CACHE_DIR" not in os.environ
