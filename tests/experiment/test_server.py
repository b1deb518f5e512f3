import csv
import io
import json
import shutil
import time

import pandas as pd
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

import inducta
from inducta.experiment import export
from inducta.experiment.bids import subject_names
from inducta.experiment.monitor import curve

ODD_IDS = [
    "=1+1",
    "../../up",
    "x'); DROP TABLE runs;--",
    "<b>bold</b>",
    "Zoë 山田",
    'a,"b"',
    "007",
    "7",
    "NA",
]


def test_the_page_is_never_told_the_mapping(server):
    client = server.client("curious")
    place = {"status", "number", "stage", "block", "blocks", "trial", "practice", "test"}
    assert client.play(1).keys() == place | {"stimulus", "options", "counted", "correct"}
    for path in ("/", *(f"/static/{name}.js" for name in ("participant", "board", "keys", "connection"))):
        status, text = server.request("GET", path)
        assert status == 200
        assert not any(
            word in text.lower() for word in (b"shift", b"mirror", b"identity", b"structure", b"c0de")
        )


def test_knowing_an_id_gives_nothing(server):
    owner, other = server.client("owner"), server.client("owner")
    before = owner.play(2)
    assert [other.send("state"), other.send("join"), other.press(3), other.press(2), other.send("leave")] == [
        403
    ] * 5
    assert owner.send("state")["number"] == before["number"] == 3
    other.participant, other.key = "keyless", ""
    assert other.send("join") == 401


def test_readmission_moves_a_run_to_a_new_key(server):
    old, new = server.client("moved"), server.client("moved")
    stimulus = old.play(2)["stimulus"]
    server.experimenter("abandon", "moved")
    assert old.send("state")["status"] == "abandoned"
    new.key = server.experimenter("readmit", "moved")["key"]
    assert old.send("state") == 403
    assert (new.send("state")["number"], new.send("state")["stimulus"]) == (3, stimulus)


@pytest.mark.parametrize("path", ["", "/overview", "/observer", "/trials.csv", "/abandon", "/readmit"])
def test_the_experimenters_routes_need_the_secret(server, path):
    client = server.client(f"nosy{path}")
    client.send("join")
    method = "POST" if path in ("/abandon", "/readmit") else "GET"
    for query in ("", "?secret=", "?secret=%C3%A9", f"?secret={client.key}", f"?secret={server.secret[:-1]}"):
        body = json.dumps({"participant": client.participant})
        assert server.request(method, f"/experimenter{path}{query}", body)[0] == 403


def test_bad_requests_are_refused_and_store_nothing(server):
    client = server.client("clumsy")
    client.send("join")
    faults = [
        {"response": "10"},
        {"response": 1},
        {"rt": -1},
        {"rt": float("nan")},
        {"device": "=1"},
        {"nonce": ""},
    ]
    assert {client.press(1, **fault) for fault in faults} | {client.press(10**30)} == {422}
    assert {server.client(name).send("join") for name in (" ", "x" * 101, "a\nb", "a\0", "\ud800")} == {422}
    assert server.request("POST", "/api/press", b"\xff[")[0] == 422
    assert server.request("POST", "/api/press", b" " * 10_000)[0] == 413
    assert server.request("POST", "/api/press", iter([b" " * 10_000]))[0] == 413
    assert client.send("state")["number"] == 1


def test_ids_stay_text(start_server, cli, tmp_path):
    server = start_server()
    for name in ODD_IDS:
        server.client(name).play(3)
    done = cli("experiment", "export", "--data", server.data, "--out", tmp_path / "trials.csv")
    assert "27 trials" in done.out and "9 running" in done.out
    download = server.experimenter("trials.csv")
    assert download == (tmp_path / "trials.csv").read_bytes()
    assert next(csv.DictReader(io.StringIO(download.decode())))["participant"] == "'=1+1"
    assert inducta.read_trials(tmp_path / "trials.csv")["participant"].unique().tolist() == ODD_IDS

    bids = tmp_path / "deep" / "bids"
    assert (
        cli("experiment", "export", "--data", server.data, "--out", bids, "--bids", "--keep-ids").status == 0
    )
    people = pd.read_csv(bids / "participants.tsv", sep="\t", keep_default_na=False)
    assert people["participant"].tolist()[1:] == ODD_IDS[1:]
    expected = {bids / s / "beh" / f"{s}_task-braun2010_events.tsv" for s in people["participant_id"]}
    assert set(tmp_path.rglob("*_events.tsv")) == expected and len(expected) == len(ODD_IDS)
    events = pd.read_csv(min(expected), sep="\t")
    assert events.iloc[:, :3].to_dict("list") == {
        "onset": [0, 1, 2],
        "duration": [0.5] * 3,
        "response_time": [0.5] * 3,
    }
    assert set(events) < set(json.loads((bids / "task-braun2010_events.json").read_text()))


@given(st.lists(st.text("aAx2/é", min_size=1, max_size=3), unique=True))
def test_bids_names_are_distinct_and_never_change(ids):
    names = subject_names(ids)
    assert len({name.lower() for name in names.values()}) == len(ids)
    assert all(name.isascii() and name.removeprefix("sub-").isalnum() for name in names.values())
    assert subject_names(ids[:-1]).items() <= names.items()


def test_a_stopped_server_leaves_one_file_that_holds_everything(start_server, tmp_path):
    server = start_server()
    server.client("p").play(4)
    assert server.experimenter("overview")["runs"][0]["presses"] == 4
    server.process.terminate()
    assert server.process.wait() == 0
    shutil.copy(server.data / "experiment.sqlite", tmp_path)
    assert len(export(tmp_path)) == 4


def test_an_empty_study_exports_its_header(start_server, cli, tmp_path):
    data = start_server().data
    assert cli("experiment", "export", "--data", data, "--out", tmp_path / "trials.csv").status == 0
    assert (tmp_path / "trials.csv").read_text().startswith("participant,group,block,mapping,trial,")
    assert cli("experiment", "export", "--data", data, "--out", tmp_path / "bids", "--bids").status == 0
    assert "own store" in cli("experiment", "export", "--data", data, "--out", data / "experiment.sqlite").err


def test_bad_options_are_explained(server, cli, tmp_path):
    def refusal(*options):
        done = cli("experiment", "serve", "--data", tmp_path, "--port", 0, *options)
        assert done.status == 1
        return done.err

    assert f"port {server.port}" in refusal("--port", server.port)
    assert "missing.md" in refusal("--consent", tmp_path / "missing.md")
    assert "https://" in refusal("--completion-url", "javascript:alert(1)")
    assert "pause" in refusal("--pause", 300)


@given(st.lists(st.integers(0, 1), min_size=1, max_size=200))
def test_curves_are_moving_averages(correct):
    expected = pd.Series(correct).rolling(11, center=True, min_periods=1).mean()
    points = curve(correct)
    assert (points[0][0], points[-1][0]) == (1, len(correct))
    assert [mean for _, mean in points] == pytest.approx([expected[t - 1] for t, _ in points], abs=6e-4)


def test_the_experimenter_s_workers_end_with_a_killed_server(start_server):
    server = start_server()
    assert server.request("GET", f"/experimenter/overview?secret={server.secret}")[0] == 200
    workers = psutil.Process(server.process.pid).children()
    assert workers
    server.kill()
    for _ in range(600):
        if not any(map(_is_alive, workers)):
            break
        time.sleep(0.1)
    assert not any(map(_is_alive, workers))


def _is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
