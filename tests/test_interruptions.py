"""Ctrl-C, a full disk and a second run into one folder."""

import errno
import resource
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import pandas as pd
import pytest

import inducta
from inducta.errors import InputError
from inducta.files import replacing, replacing_in
from inducta.report import Report, new_figure, save_figure


def contents(folder):
    files = (file for file in folder.rglob("*") if file.is_file())
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def report(title, *names):
    made = Report(title)
    for name in names:
        made.section(name).table(name, pd.DataFrame({"run": ["+".join(names)]}))
    return made


def test_an_earlier_run_s_files_are_set_aside_and_nothing_else_is(tmp_path):
    (tmp_path / "mine.csv").write_text("notes")
    report("Analysis", "blocks", "ratios").write(tmp_path)
    with replacing_in(tmp_path, "Fits") as scratch:
        (scratch / "fits.csv").write_text("run\nfits\n")
    report("Analysis", "blocks").write(tmp_path)
    tables = {name: data for name, data in contents(tmp_path).items() if name.endswith(".csv")}
    assert tables == {
        "mine.csv": b"notes",
        "fits.csv": b"run\nfits\n",
        "blocks.csv": b"run\nblocks\n",
        "earlier-run/ratios.csv": b"run\nblocks+ratios\n",
    }


@pytest.mark.parametrize("ending", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space")])
def test_a_write_that_stops_leaves_the_old_results(tmp_path, ending):
    report("Analysis", "blocks").write(tmp_path)
    before = contents(tmp_path)
    with pytest.raises(type(ending)), replacing_in(tmp_path, "Analysis") as scratch:
        (scratch / "blocks.csv").write_text("ha")
        raise ending
    with pytest.raises(type(ending)), replacing(tmp_path / "blocks.csv") as scratch:
        scratch.write_text("ha")
        raise ending
    assert contents(tmp_path) == before


def test_ctrl_c_between_two_files_does_not_mix_runs(tmp_path, monkeypatch):
    move, endings = Path.replace, [KeyboardInterrupt]

    def interrupted(file, destination):
        move(file, destination)
        if endings:
            raise endings.pop()

    monkeypatch.setattr(Path, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt), replacing_in(tmp_path) as scratch:
        for name in "abc":
            (scratch / name).write_text("new")
    assert [contents(tmp_path)[name] for name in "abc"] == [b"new"] * 3


def test_a_folder_in_a_result_s_place_changes_nothing(tmp_path):
    (tmp_path / "ratios.csv").mkdir()
    with pytest.raises(InputError, match="is a folder"):
        report("Analysis", "blocks", "ratios").write(tmp_path)
    assert contents(tmp_path) == {}


@contextmanager
def room_for(size):
    """As under `ulimit -f`. A module that is imported meanwhile would leave its bytecode cut short."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        with patch("sys.dont_write_bytecode", True):
            yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize("name", ["plot.pdf", "plot.png"])
def test_a_plot_that_runs_out_of_room_names_the_file(tmp_path, name):
    figure, _ = new_figure()
    with pytest.raises(OSError, match=f"File too large.*{name}"), room_for(500):
        save_figure(figure, tmp_path / name)
    assert not any(tmp_path.iterdir())


def test_a_fits_draws_that_run_out_of_room_name_the_folder(tmp_path):
    task = inducta.Task(grid=(2, 2), groups={"1": [inducta.Block("random", 20)]})
    fit = inducta.fit("q-learning", inducta.simulate("q-learning", 2, task=task), starts=1, jobs=1)
    with pytest.raises(OSError, match=f"File too large.*{tmp_path.name}"), room_for(10_000):
        fit.write(tmp_path)
    assert not any(tmp_path.iterdir())


def test_a_command_that_runs_out_of_room_names_the_folder(tmp_path):
    report("Replication").write(tmp_path)
    before = contents(tmp_path)
    run = subprocess.run(
        [sys.executable, "-B", "-m", "inducta", "replicate", "bayes", "--out", tmp_path],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000)),
        capture_output=True,
        text=True,
    )
    assert run.returncode == 1 and "Traceback" not in run.stderr
    assert run.stderr.endswith(f"Error: {tmp_path}: File too large\n")
    assert contents(tmp_path) == before
