"""What users stored with release 0.1 still opens."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from PIL import Image

import inducta
from inducta import characters
from inducta.experiment import export
from inducta.experiment.messages import About, Press, Visit
from inducta.experiment.sessions import Sessions
from inducta.experiment.setup import Setup
from inducta.experiment.store import reading, record_task, stored_task, writing

RELEASE = "96d3c3a"
OPENED = (
    "export.csv",
    "fit/fits.csv",
    "fit/posterior-q-learning.nc",
    "fit/scores.csv",
    "parses.json",
    "study/experiment.sqlite",
    "task.toml",
    "trials.csv",
)


@pytest.fixture(autouse=True)
def stored(shared, tmp_path, monkeypatch):
    """A copy that can be written to, as the working folder."""
    copy = tmp_path / "stored"
    shutil.copytree(shared.parent / "released" / RELEASE, copy)
    for path in (copy, *copy.rglob("*")):
        path.chmod(0o700)
    monkeypatch.chdir(copy)
    return copy


def test_no_stored_file_goes_without_a_test(shared):
    released = shared.parent / "released"
    found = {file.relative_to(released).as_posix() for file in released.glob("*/**/*") if file.is_file()}
    assert found == {f"{RELEASE}/{name}" for name in OPENED}


def test_the_store_has_its_task_and_gives_the_same_export(stored):
    with reading("study") as store:
        assert stored_task(store).to_dict() == inducta.load_task("task.toml").to_dict()
    export("study", "again.csv")
    then, now = (pd.read_csv(name, dtype=str) for name in ("export.csv", "again.csv"))
    pd.testing.assert_frame_equal(now.iloc[:, : then.shape[1]], then)
    trials = inducta.read_trials("export.csv", task="task.toml")
    last = trials.groupby("participant", observed=True)["block_status"].last()
    assert last.to_dict() == {"001": "complete", "002": "running", "003": "abandoned"}
    assert len(trials) == len(pd.read_csv("export.csv"))


def test_the_running_participant_goes_on_at_the_same_trial():
    with writing("study") as store:
        study = Sessions(store, record_task(store, None, None), Setup("", "", False, 0, None), None)
        key = study.readmit(About(participant="002"))["key"]
        state = study.state(Visit(participant="002"), key)
        assert (state["number"], state["stimulus"]) == (16, "stone")
        details = {"rt": 0.5, "shown": 0.0, "device": "mouse", "visible_cue": False, "interrupted": False}
        for number in range(16, 25):
            press = Press(participant="002", number=number, nonce="n", response="j", **details)
            state = study.press(press, key)
        assert state["status"] == "complete"


def test_a_fit_is_compared_and_gives_its_likelihoods_again(cli):
    fits = pd.read_csv("fit/fits.csv", dtype={"participant": str})
    assert cli("compare", "fit", "--out", "compared").status == 0
    compared = pd.read_csv("compared/comparison.csv")
    assert compared["log_likelihood"].tolist() == pytest.approx([fits["log_likelihood"].sum()])
    scores = pd.read_csv("fit/scores.csv")
    assert compared["log_evidence"].tolist() == pytest.approx([scores["log_evidence"].sum()])

    trials = inducta.read_trials("trials.csv", task="task.toml")
    for person in fits.itertuples():
        rows = trials[trials["participant"] == person.participant]
        values = {"alpha": person.alpha, "beta": person.beta, "carry": person.carry}
        chances = inducta.predict("q-learning", rows, **values)["p_response"]
        assert np.log(chances).sum() == pytest.approx(person.log_likelihood)


def test_a_posterior_opens_and_is_laid_out_as_a_new_one_is():
    inducta.fit("q-learning", "trials.csv", task="task.toml", jobs=1).write("again")
    then, now = (
        xr.load_dataset(f"{folder}/posterior-q-learning.nc", group="posterior", engine="h5netcdf")
        for folder in ("fit", "again")
    )
    assert (then.sizes, then.attrs["format"]) == (now.sizes, now.attrs["format"])
    assert then["participant"].to_numpy().tolist() == now["participant"].to_numpy().tolist()
    for name in ("alpha", "beta", "carry"):
        gap = then[name].mean(["chain", "draw"]) - now[name].mean(["chain", "draw"])
        assert (abs(gap) < then[name].std(["chain", "draw"]) / 2).all()


def test_the_library_of_characters_opens():
    command = [
        "git",
        "-C",
        Path(__file__).parent,
        "show",
        f"{RELEASE}:src/inducta/characters/model/omniglot.npz",
    ]
    shown = shutil.which("git") and subprocess.run(command, capture_output=True)
    if not shown or shown.returncode:
        pytest.skip("needs the repository's history")
    Path("library.npz").write_bytes(shown.stdout)
    assert len(characters.load_library("library.npz").alphabets) == 21


def test_people_are_simulated_like_a_fit():
    recovery = inducta.recover("q-learning", task="task.toml", like="fit", participants=4, starts=1, jobs=1)
    true = recovery.table.loc[recovery.table["parameter"] == "beta", "true"]
    fitted = pd.read_csv("fit/fits.csv")["beta"]
    assert len(true) == 4 and all(np.isclose(value, fitted, rtol=0.01).any() for value in true)


def test_parses_json_still_has_every_field_that_it_had(stored):
    old = json.loads((stored / "parses.json").read_text())
    ink = characters.render([np.array(stroke["path"]) for stroke in old["parses"][0]["strokes"]])
    new = characters.parse(Image.fromarray(~ink), keep=1).to_dict()
    assert new["format"] == old["format"]
    (then, *_), (now,) = old["parses"], new["parses"]
    assert then["n_strokes"] == now["n_strokes"]
    assert then.keys() <= now.keys() and then["strokes"][0].keys() <= now["strokes"][0].keys()
