"""A store of format 1, as release 0.1 wrote it."""

import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from visits import study_of

from inducta.experiment import export, schema
from inducta.experiment.messages import About, Refusal, Visit
from inducta.experiment.setup import remember
from inducta.experiment.store import FILE_NAME, writing


@pytest.fixture
def old(shared, tmp_path):
    (tmp_path / "study").mkdir()
    shutil.copyfile(shared.parent / "released/96d3c3a/study" / FILE_NAME, tmp_path / "study" / FILE_NAME)
    return tmp_path / "study"


def dump(file):
    with closing(sqlite3.connect(file)) as store:
        return [*store.iterdump(), *store.execute("PRAGMA user_version")]


def state_of(study, participant):
    return study.state(Visit(participant=participant), study.readmit(About(participant=participant))["key"])


def test_a_copy_is_kept_and_the_runs_go_on_under_other_random_numbers(old, monkeypatch):
    before, trials = dump(old / FILE_NAME), export(old)
    assert dump(old / FILE_NAME) == before
    with writing(old) as store:
        assert remember(store, {})["completion_url"] == "https://example.org/done"
    assert dump(old / f"{FILE_NAME}.format-1") == before
    pd.testing.assert_frame_equal(export(old), trials)

    monkeypatch.setattr(np.random, "default_rng", lambda seed: np.random.Generator(np.random.MT19937(seed)))
    with study_of(old, None) as study:
        assert [state_of(study, "002")[name] for name in ("number", "stimulus")] == [16, "stone"]
        assert state_of(study, "003")["number"] == 6


def test_a_migration_that_fails_changes_nothing(old, monkeypatch):
    before = dump(old / FILE_NAME)
    monkeypatch.setattr(schema, "Place", None)
    with pytest.raises(TypeError), writing(old):
        pass
    assert dump(old / FILE_NAME) == before


def test_only_a_run_that_does_not_follow_from_its_seed_is_stopped(old):
    with closing(sqlite3.connect(old / FILE_NAME)) as store, store:
        store.execute("UPDATE presses SET stimulus = 'apple' WHERE run = 3")
    with study_of(old, None) as study:
        assert state_of(study, "002")["number"] == 16
        with pytest.raises(Refusal, match="do not follow from its seed"):
            state_of(study, "003")
