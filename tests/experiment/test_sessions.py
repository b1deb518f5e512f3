import asyncio
import sqlite3
from contextlib import contextmanager
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inducta import InputError, read_trials
from inducta.experiment import export, sessions
from inducta.experiment.commits import Committer
from inducta.experiment.messages import About, Join, Press, Refusal, Visit
from inducta.experiment.sessions import Sessions
from inducta.experiment.setup import Setup
from inducta.experiment.store import FILE_NAME, reading, record_task, writing
from inducta.experiment.wording import read_wording
from inducta.learning.assignment import task_for
from inducta.learning.procedure import Run
from inducta.learning.task import Block, Task, braun2010

KEY = "k" * 32
SETUP = Setup("", "", False, 0, None)
SMALL = Task(stimuli="ab", responses="xy", groups={"1": [Block(), Block(), Block()]}, max_trials=4)


@contextmanager
def opened(folder, task=SMALL, seed=0):
    with writing(folder) as store:
        study = Sessions(store, record_task(store, task, None), SETUP, seed)
        yield study
        study.commit()


def press(number, response="x", nonce="n"):
    details = {"rt": 0.5, "shown": 0.0, "device": "mouse", "visible_cue": False, "interrupted": False}
    return Press(participant="p", number=number, nonce=nonce, response=response, **details)


@given(
    st.lists(
        st.tuples(st.sampled_from(["new", "resent", "stale", "early", "restart"]), st.sampled_from("xy"))
    )
)
def test_a_run_is_the_procedures_whatever_else_is_sent(tmp_path_factory, steps):
    folder, answered = tmp_path_factory.mktemp("data"), []
    with opened(folder) as study:
        study.join(Join(participant="p"), KEY)
        study.commit()
        with reading(folder) as store:
            run = Run(SMALL, "1", store.execute("SELECT seed FROM runs").fetchone()["seed"])
        for step, response in steps:
            if step == "new" and not run.finished:
                answered.append(run.answer(response))
                assert study.press(press(len(answered), response), KEY)["correct"] == answered[-1].correct
            elif step == "resent" and answered:
                again = press(len(answered), answered[-1].response)
                assert study.press(again, KEY)["correct"] == answered[-1].correct
            elif step == "stale" and answered:
                assert "correct" not in study.press(press(len(answered), response, "other tab"), KEY)
            elif step == "early":
                assert "correct" not in study.press(press(len(answered) + 2, response), KEY)
            elif step == "restart":
                study.commit()
                study.roll_back()
            state = study.state(Visit(participant="p"), KEY)
            assert state.get("stimulus") == (None if run.finished else run.stimulus)
    stored = export(folder)[["block", "trial", "stimulus", "response"]].values.tolist()
    assert stored == [[one.block, one.trial, one.stimulus, one.response] for one in answered]


def test_groups_stay_even_and_an_abandoned_place_is_filled(tmp_path):
    with opened(tmp_path, braun2010()) as study:
        for name in "abcd":
            study.join(Join(participant=name), KEY)
        study.abandon(About(participant="b"))
        for name in "aef":
            study.join(Join(participant=name), KEY)
    with reading(tmp_path) as store:
        assert [row[0] for row in store.execute('SELECT "group" FROM runs ORDER BY run')] == list("121221")


def test_seeds_repeat_only_when_asked(tmp_path):
    def seeds(name, seed):
        with opened(tmp_path / name, seed=seed) as study:
            study.join(Join(participant="p"), KEY)
            study.join(Join(participant="q"), KEY)
        with reading(tmp_path / name) as store:
            return {row["seed"] for row in store.execute("SELECT seed FROM runs")}

    assert seeds("a", 1) == seeds("b", 1)
    assert len(seeds("a", 1) | seeds("c", 2) | seeds("d", None) | seeds("e", None)) == 8


def test_caps_and_abandonment_are_marked(tmp_path):
    task = replace(SMALL, stimuli="abcde", responses="vwxyz")  # Five stimuli cannot be met in four trials.
    with opened(tmp_path, task) as study:
        study.join(Join(participant="p"), KEY)
        for number in range(1, 7):
            study.press(press(number), KEY)
    assert export(tmp_path)["block_status"].tolist() == ["capped"] * 4 + ["running"] * 2
    with opened(tmp_path, task) as study:
        study.leave(About(participant="p"), KEY)
        assert study.press(press(7), KEY) == {"status": "abandoned"}
    trials = export(tmp_path)
    assert trials["block_status"].tolist() == ["capped"] * 4 + ["abandoned"] * 2
    assert set(trials["run_status"]) == {"abandoned"}


def test_an_export_remembers_its_task(tmp_path, cli):
    with opened(tmp_path) as study:
        study.join(Join(participant="p"), KEY)
        study.press(press(1), KEY)
    assert task_for(export(tmp_path)).to_dict() == SMALL.to_dict()
    assert "--task" not in cli("experiment", "export", "--data", tmp_path, "--out", tmp_path / "t.csv").out
    assert task_for(read_trials(tmp_path / "t.csv")) == SMALL


def test_a_full_disk_acknowledges_nothing_and_the_press_can_be_resent(tmp_path, monkeypatch):
    def full():
        raise sqlite3.OperationalError("database or disk is full")

    with opened(tmp_path) as study:
        committer = Committer(study)
        asyncio.run(committer.commit(lambda: study.join(Join(participant="p"), KEY)))
        with monkeypatch.context() as patch, pytest.raises(Refusal, match="could not save"):
            patch.setattr(study, "commit", full)
            asyncio.run(committer.commit(lambda: study.press(press(1), KEY)))
        assert study.state(Visit(participant="p"), KEY)["number"] == 1
        assert asyncio.run(committer.commit(lambda: study.press(press(1), KEY)))["number"] == 2
        assert len(export(tmp_path)) == 1


def test_commits_are_flushed_and_the_store_is_private(tmp_path):
    with writing(tmp_path / "data") as store:
        assert store.execute("PRAGMA synchronous").fetchone()[0] == 2
        assert (tmp_path / "data" / FILE_NAME).stat().st_mode & 0o077 == 0
        with pytest.raises(InputError, match="Another server"), writing(tmp_path / "data"):
            pass


def test_the_task_is_fixed_once_someone_has_joined(tmp_path):
    with opened(tmp_path, braun2010()):
        pass
    with opened(tmp_path, SMALL) as study:
        study.join(Join(participant="p"), KEY)
    with writing(tmp_path) as store:
        assert record_task(store, None, None) == record_task(store, SMALL, 4) == SMALL
        with pytest.raises(InputError, match="differs in: max_trials"):
            record_task(store, None, 5)
        with pytest.raises(InputError, match="differs in: stimuli"):
            record_task(store, replace(SMALL, stimuli="ba"), None)


def test_a_study_has_a_limit_on_runs(tmp_path, monkeypatch):
    monkeypatch.setattr(sessions, "MAX_RUNS", 1)
    with opened(tmp_path) as study:
        assert study.join(Join(participant="p"), KEY) == study.join(Join(participant="p"), KEY)
        with pytest.raises(Refusal, match="full"):
            study.join(Join(participant="q"), KEY)


def test_other_stores_are_refused(tmp_path):
    with pytest.raises(InputError, match="not an experiment's data folder"):
        export(tmp_path)
    with writing(tmp_path) as store:
        store.execute("PRAGMA user_version = 99")
    with pytest.raises(InputError, match="format version 99"):
        export(tmp_path)
    (tmp_path / FILE_NAME).write_text("participant,block\n" * 100)
    with pytest.raises(InputError, match="not a database"), writing(tmp_path):
        pass


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_wording_is_read_as_it_was_saved(tmp_path, encoding):
    file = tmp_path / "consent.md"
    file.write_bytes("# Étude\r\n\r\nÉcrivez à <nom> si vous êtes **gêné**.\r\n".encode(encoding))
    assert read_wording(file) == (
        "<h1>Étude</h1>\n<p>Écrivez à &lt;nom&gt; si vous êtes <strong>gêné</strong>.</p>\n"
    )
