"""No result replaces an input, a file that is not Inducta's, or a result of another kind."""

import os
import shutil
import subprocess
import sys

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inducta import InputError, files
from inducta.cli import build, results, walk
from inducta.files import replacing, replacing_in
from inducta.tables import write_table

HYPOTHESES = "hypothesis,prior,likelihood\nfair,0.9,0.5\nbiased,0.1,0.9\n"


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def contents(folder):
    return {
        file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*") if file.is_file()
    }


def visible(folder):
    return {name: data.decode() for name, data in contents(folder).items() if not name.startswith(".")}


def write(folder, kind, text, *names):
    with replacing_in(folder, kind) as scratch:
        for name in names:
            (scratch / name).write_text(text)


def write_one(path, text):
    with replacing(path) as scratch:
        scratch.write_text(text)


NAMES = st.sampled_from("abc")
STEPS = st.one_of(
    st.tuples(st.sampled_from(["fits", "power"]), st.sets(NAMES, min_size=1)),
    st.tuples(st.sampled_from(["single", "user", "delete"]), st.sets(NAMES, min_size=1, max_size=1)),
)


@given(st.lists(STEPS, min_size=3, max_size=12))
def test_a_file_is_replaced_only_by_the_kind_that_wrote_it_last(tmp_path_factory, steps):
    folder = tmp_path_factory.mktemp("out")
    for number, (who, names) in enumerate(steps):
        text, before, name = f"{who} {number:02}", visible(folder), min(names)
        if who in ("user", "delete"):
            (folder / name).write_text(text) if who == "user" else (folder / name).unlink(missing_ok=True)
            continue
        others = {name for name, held in before.items() if "/" in name or not held.startswith(who)}
        try:
            write_one(folder / name, text) if who == "single" else write(folder, who, text, *names)
        except InputError:
            assert others and visible(folder) == before
            continue
        after = visible(folder)
        assert all(after[name] == before[name] for name in others)
        assert all(after[name] == text for name in names)
        assert all(held in after.values() for name, held in before.items() if name not in names)


def test_a_refusal_says_whose_the_file_is(tmp_path):
    write(tmp_path, "Model fits", "fit", "report.html", "fits.csv")
    with pytest.raises(InputError, match=r"report.html belongs to another kind of result \(Model fits\)"):
        write(tmp_path, "Model comparison", "new", "report.html")
    (tmp_path / "fits.csv").write_text("fat")
    with pytest.raises(InputError, match=r"fits\.csv has been changed.*move the file away"):
        write(tmp_path, "Model fits", "new", "report.html", "fits.csv")


def test_earlier_runs_are_never_overwritten(tmp_path):
    for run in "123":
        write(tmp_path, "Analysis", run, "blocks", "ratios")
        write(tmp_path, "Analysis", run, "blocks")
    assert visible(tmp_path) == {
        "blocks": "3",
        "earlier-run/ratios": "1",
        "earlier-run-2/ratios": "2",
        "earlier-run-3/ratios": "3",
    }


def test_a_copied_folder_can_be_written_again(tmp_path):
    write(tmp_path / "a", "Analysis", "old", "blocks")
    shutil.copytree(tmp_path / "a", tmp_path / "b", copy_function=shutil.copyfile)
    (tmp_path / "b" / "blocks").chmod(0o600)
    write(tmp_path / "b", "Analysis", "new", "blocks")
    assert visible(tmp_path / "b") == {"blocks": "new"}
    assert (tmp_path / "b" / "blocks").stat().st_mode & 0o777 == 0o600


def test_the_last_releases_results_are_set_aside_since_they_may_have_been_edited(tmp_path):
    (tmp_path / ".inducta-replication-bayes-rule").write_text("Files written by Inducta, format 1\na\nb")
    for name in "abc":
        (tmp_path / name).write_text("old")
    with pytest.raises(InputError, match="another kind of result"):
        write(tmp_path, "Power", "new", "a")
    with pytest.raises(InputError, match="c is not listed"):
        write(tmp_path, "Replication", "new", "a", "c")
    for _ in range(2):
        write(tmp_path, "Replication", "new", "a")
    assert visible(tmp_path) == {"a": "new", "c": "old", "earlier-run/a": "old", "earlier-run/b": "old"}


@pytest.mark.parametrize("listed", ["{", "[]", "Files written by Inducta, format 1\na\n../b"])
def test_a_damaged_list_vouches_for_nothing(tmp_path, listed):
    write(tmp_path / "out", "fits", "old", "a")
    (tmp_path / "out" / ".inducta-fits").write_text(listed)
    with pytest.raises(InputError, match="not listed"):
        write(tmp_path / "out", "fits", "new", "a")


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_an_input_that_inducta_wrote_is_kept_under_any_name(tmp_path, link):
    write(tmp_path, "drawings", "old", "a", "b")
    link("b", "input")
    for names in ("ab", "a"):
        with files.command("draw", ["input"]), pytest.raises(InputError, match="b is an input"):
            write(tmp_path, "drawings", "new", *names)
    assert visible(tmp_path) == {"a": "old", "b": "old", "input": "old"}


def test_a_file_that_a_reader_finds_in_a_folder_is_refused_at_once(tmp_path):
    write(tmp_path, "drawings", "old", "a")
    with files.command("draw", [tmp_path]):
        files.check_folder(tmp_path, "drawings")
        with pytest.raises(InputError, match="a is an input"):
            files.protect([tmp_path / "a"])


def test_a_link_is_followed_to_a_single_result_but_never_to_the_users_file(tmp_path):
    (tmp_path / "link").symlink_to("result")
    for text in ("old", "new"):
        write_one("link", text)
    assert (tmp_path / "link").is_symlink() and (tmp_path / "result").read_text() == "new"
    (tmp_path / "result").write_text("mine")
    for attempt in (lambda: write_one("link", "x"), lambda: write(tmp_path, "fits", "x", "link")):
        with pytest.raises(InputError, match="not replaced"):
            attempt()


def test_streams_and_empty_files_take_a_table(tmp_path, capfd):
    for path in ("/dev/stdout", "/dev/null", "empty.csv", "empty.csv"):
        (tmp_path / "empty.csv").write_text("")
        write_table(pd.DataFrame({"a": [1], "inducta_key": ["x"]}), path)
    assert capfd.readouterr().out == (tmp_path / "empty.csv").read_text() == "a\n1\n"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("analyze blocks.csv --out .", "blocks.csv is an input"),
        ("analyze h.csv --out b", "tests.csv is not listed"),
        ("fit b/scores.csv --model q-learning --out b", "scores.csv is an input"),
        ("fit h.csv --model q-learning --out h.csv", "h.csv is a file"),
        ("predict h.csv --out b/../h.csv", "h.csv is an input"),
        ("simulate q-learning --out h.csv", "h.csv is not listed"),
        ("predict h.csv --out p.parquet", "written as .csv"),
        ("bayes h.csv --plot p.doc", "must end in .png"),
        ("bayes h.csv --history h.csv", "h.csv is an input"),
        ("magnet --category 0,1 --noise 1 --plot b/sample-001.png", "sample-001.png is not listed"),
        ("characters turing score h.csv --key blocks.csv --out h.csv", "h.csv is an input"),
        ("characters generate b/sample-012.png --count 3 --out b", "sample-001.png is not listed"),
        ("characters learn --out h.csv", "h.csv is not listed"),
        ("compare A b --out A", "report.html belongs to another kind of result (Model fits)"),
    ],
)
def test_commands_refuse_before_they_read_or_work(cli, tmp_path, words, cause):
    (tmp_path / "b").mkdir()
    for name in (
        "blocks.csv",
        "h.csv",
        "b/tests.csv",
        "b/scores.csv",
        "b/sample-001.png",
        "b/sample-012.png",
    ):
        (tmp_path / name).write_text("mine, and of no use to any command")
    write(tmp_path / "A", "Model fits", "fit", "report.html", "scores.csv")
    before = contents(tmp_path)
    done = cli(*words.split())
    assert done.status == 1 and cause in done.err
    assert contents(tmp_path) == before


def test_a_command_replaces_its_own_single_file_and_no_other_commands(cli, tmp_path):
    for heads in (3, 9):
        assert cli("coincidence", "coin", heads, 10, "--plot", "p.svg").status == 0
    (tmp_path / "h.csv").write_text(HYPOTHESES)
    assert "(inducta coincidence coin)" in cli("bayes", "h.csv", "--plot", "p.svg").err
    (tmp_path / "p.svg").unlink()
    assert cli("bayes", "h.csv", "--history", "history.csv").status == 0
    assert {file.name for file in tmp_path.iterdir()} == {"h.csv", "history.csv", ".inducta-history.csv.list"}


def test_a_command_keeps_its_own_result_once_that_is_read_from_a_folder(cli, tmp_path):
    (tmp_path / "data").mkdir()
    trials = "participant,stimulus,response,correct\n1,a,x,1\n1,b,x,0\n1,b,y,1\n"
    (tmp_path / "data" / "raw.csv").write_text(trials)
    predict = "predict", "data", "--model", "q-learning", "--out", "data/predicted.csv"
    for _ in range(2):  # Beside the raw trials, it is left out.
        assert cli(*predict).status == 0
    (tmp_path / "data" / "raw.csv").unlink()
    before = contents(tmp_path)
    assert cli(*predict).status == 1
    assert contents(tmp_path) == before


def test_every_command_that_fills_a_folder_is_checked_before_its_work():
    filling = {
        words
        for words, command in walk(build())
        if any(option.name == "out" and option.metavar == "DIR" for option in command.params)
    }
    assert filling == results.FOLDERS.keys()


def test_a_killed_runs_leftovers_are_cleared_and_a_live_runs_are_not(tmp_path):
    script = """
from inducta.files import replacing_in
with replacing_in(".", "slow") as scratch:
    (scratch / "slow").write_text("half")
    print(flush=True)
    input()
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    path = {"PYTHONPATH": os.pathsep.join(sys.path)}
    for killed in (False, True):
        with subprocess.Popen([sys.executable, "-c", script], env=os.environ | path, **pipes) as run:
            run.stdout.readline()
            write(tmp_path, "quick", "done", "quick")
            run.kill() if killed else run.communicate(b"\n")
        assert (run.returncode != 0) == killed == any(tmp_path.glob(".partial-*"))
    write(tmp_path, "quick", "done", "quick")
    assert contents(tmp_path).keys() == {"slow", "quick", ".inducta-slow", ".inducta-quick"}
    assert not any(tmp_path.glob(".partial-*"))


@pytest.mark.parametrize("moves", range(1, 5))
def test_a_run_that_is_killed_between_two_moves_can_be_repeated(tmp_path, monkeypatch, moves):
    write(tmp_path, "fits", "old", "a", "b", "c")
    move = files.writing._move
    with monkeypatch.context() as patch:
        patch.setattr(files.writing, "_move", lambda waiting: move(waiting[-moves:]))
        write(tmp_path, "fits", "cut", "a", "b")
    write(tmp_path, "fits", "new", "a", "b")
    assert visible(tmp_path) == {"a": "new", "b": "new", "earlier-run/c": "old"}


def test_clearing_checkpoints_leaves_the_users_files(tmp_path):
    files.save_checkpoint(tmp_path / "saved" / f"{'0' * 64}.npz", b"work")
    (tmp_path / "saved" / "mine.npz").write_text("mine")
    files.clear_checkpoints(tmp_path / "saved")
    assert visible(tmp_path) == {"saved/mine.npz": "mine"}
