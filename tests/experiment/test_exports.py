"""The exports: what they hold, what they may replace, and that they read back as what happened."""

import re

import pandas as pd
import pytest

import inducta
from inducta import InputError
from inducta.experiment import export, export_bids
from inducta.experiment.messages import About, Join, Press
from inducta.experiment.sessions import Sessions
from inducta.experiment.setup import Setup
from inducta.experiment.store import record_task, writing
from inducta.learning.task import Block, Task

KEY = "k" * 32
WORDS = Task(
    stimuli=["null", "eins", "None"],
    responses=["left", "down", "right"],
    groups={"EU": [Block("random", 6)] * 2, "NA": [Block("random", 6)] * 2},
)


def collect(folder, presses, leaving=()):
    """Let each person make so many presses."""
    with writing(folder) as store:
        study = Sessions(store, record_task(store, WORDS, None), Setup("", "", False, 0, None), 0)
        for name, count in presses.items():
            study.join(Join(participant=name, prolific_study="STUDYx", prolific_session="SESSIONx"), KEY)
            for number in range(1, count + 1):
                details = {"rt": 0.5, "shown": 1.8e9 + number, "device": "mouse", "nonce": "n"}
                flags = {"visible_cue": False, "interrupted": False}
                response = WORDS.responses[number % 2]
                study.press(
                    Press(participant=name, number=number, response=response, **details, **flags), KEY
                )
        for name in leaving:
            study.abandon(About(participant=name))
        study.commit()
    return folder


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_a_bids_folder_holds_no_ids_or_clock_times_and_the_key_is_apart(cli, tmp_path):
    data = collect(tmp_path / "data", {"PIDzoe": 12, "PIDidle": 0, "PIDann": 3})
    done = cli("experiment", "export", "--data", data, "--out", tmp_path / "bids", "--bids")
    assert f"{tmp_path / 'bids-key.csv'}. Do not share" in done.out
    for file, held in contents(tmp_path / "bids").items():
        assert not re.search(r"PID|STUDYx|SESSIONx|\d\d:\d\d:\d\d|\b18000000", f"{file} {held.decode()}")
    key = pd.read_csv(tmp_path / "bids-key.csv", index_col="participant_id")["participant"]
    assert key.to_dict() == {"sub-001": "PIDzoe", "sub-002": "PIDidle", "sub-003": "PIDann"}
    assert (tmp_path / "bids-key.csv").stat().st_mode & 0o777 == 0o600
    assert sorted(folder.name for folder in (tmp_path / "bids").glob("sub-*")) == ["sub-001", "sub-003"]

    with pytest.raises(InputError, match=r"The key.*cannot be in"):
        export_bids(data, tmp_path / "new", id_key=tmp_path / "new" / "code" / "key.csv")
    with pytest.raises(InputError, match=r"The data folder.*cannot be in"):
        export_bids(data, tmp_path)


def test_an_export_grows_with_its_study_and_keeps_the_users_description(cli, tmp_path):
    data, bids = collect(tmp_path / "data", {}), tmp_path / "bids"
    for name in ("a", "b"):
        export(data, data / "trials.csv")
        export_bids(data, bids, id_key=data / "key.csv")
        (bids / "dataset_description.json").write_text("mine")
        collect(data, {name: 4})
    for options in ([data / "trials.csv"], [bids, "--bids", "--id-key", data / "key.csv"]):
        assert cli("experiment", "export", "--data", data, "--out", *options).status == 0
    assert len(pd.read_csv(data / "trials.csv")) == 8
    assert len(pd.read_csv(data / "key.csv")) == len(list(bids.glob("sub-*"))) == 2
    assert (bids / "dataset_description.json").read_text() == "mine"


@pytest.mark.parametrize("keep_ids", [False, True])
def test_two_studies_or_namings_are_never_mixed(tmp_path, keep_ids):
    first, second = (collect(tmp_path / name, {"001": 4, "002": 4}) for name in ("first", "second"))
    out = tmp_path / "out"
    export_bids(first, out / "bids", keep_ids=keep_ids)
    export(first, out / "trials.csv")
    (out / "mri" / "sub-001" / "anat").mkdir(parents=True)
    before = contents(out)
    for attempt in (
        lambda: export_bids(second, out / "bids", keep_ids=keep_ids),
        lambda: export_bids(first, out / "bids", keep_ids=not keep_ids),
        lambda: export_bids(first, out / "mri", keep_ids=keep_ids),
        lambda: export(second, out / "trials.csv"),
    ):
        with pytest.raises(InputError, match="another study"):
            attempt()
    assert contents(out) == before


@pytest.mark.parametrize("task", [WORDS, None])
@pytest.mark.parametrize("form", ["trials.csv", "bids"])
def test_an_export_reads_back_as_what_happened(tmp_path, form, task):
    data = collect(tmp_path / "data", {"1": 12, "1.0": 12, "NA": 8, "01": 9}, leaving=["01"])
    stored = (export_bids if form == "bids" else export)(data, tmp_path / form)
    trials = inducta.read_trials(tmp_path / form, task=task)
    people = ["sub-001", "sub-002", "sub-003", "sub-004"] if form == "bids" else ["1", "1.0", "NA", "01"]
    runs = trials.groupby("participant", sort=False, observed=True).last()
    assert runs.index.tolist() == people
    assert runs["group"].tolist() == ["EU", "NA", "EU", "NA"]
    assert runs["block_status"].tolist() == ["complete", "complete", "running", "abandoned"]
    assert set(stored["stimulus"]) == set(WORDS.stimuli)
    for column in ("stimulus", "response", "correct_response", "correct", "rt"):
        assert trials[column].tolist() == stored[column].tolist()
