"""A fit knows its data."""

import json
import shutil

import pandas as pd
import pytest
from fitting.toys import ONE, TWO, tosses
from hypothesis import given, settings
from hypothesis import strategies as st

import inducta
from inducta import InputError
from inducta.fitting.fingerprint import fingerprints, usual_facts

trial = st.tuples(st.integers(1, 3), st.integers(1, 3), st.integers(0, 1))
person = st.lists(trial, min_size=2, max_size=8)


def frame(rows, name="a"):
    table = pd.DataFrame(rows, columns=["stimulus", "response", "correct"])
    return table.assign(participant=name, block=1)


def mark(table):
    return fingerprints(usual_facts(table), [0, len(table)])[0]


@settings(max_examples=10)
@given(person, person)
def test_a_fingerprint_is_of_one_persons_trials_and_nothing_else(rows, others):
    table = frame(rows)
    assert (mark(table) == mark(frame(others))) == (rows == others)
    both = pd.concat([frame(others, "b").assign(forgone=0.5), table], ignore_index=True)
    assert fingerprints(usual_facts(both), [0, len(others), len(both)])[1] == mark(table)
    for same in (
        table[table.columns[::-1]],
        table.assign(age=30, rt=0.5, source_file="other.csv", block="first"),
        table.astype({"stimulus": str, "response": float, "correct": "Int64"}),
        table.rename(columns={"correct": "outcome"}),
    ):
        assert mark(same) == mark(table)
    for other in (table.assign(block=table.index), table.assign(outcome=7), table.assign(option_1=1)):
        assert mark(other) != mark(table)


def test_the_same_trials_from_other_files_have_the_same_fingerprints(tmp_path):
    task = inducta.Task(grid=(2, 2), groups={"1": [inducta.Block("random", 12)] * 2})
    columns = ["participant", "block", "trial", "stimulus", "response", "correct"]
    trials = inducta.simulate("q-learning", 2, task=task)[columns]
    trials.to_csv(tmp_path / "plain.csv", index=False)
    other = trials.sort_values("participant", ascending=False, kind="stable").assign(room="b")
    other.rename(columns={"response": "answered"}).to_json(tmp_path / "other.json", orient="records")
    model = "q-learning(alpha=0.3, beta=2, carry=0)"
    plain = inducta.fit(model, tmp_path / "plain.csv").table
    again = inducta.fit(
        model, inducta.read_trials(tmp_path / "other.json", columns={"response": "answered"})
    ).table
    assert plain["fingerprint"].nunique() == 2
    assert plain["fingerprint"].tolist() == again.sort_values("participant")["fingerprint"].tolist()


def test_compare_refuses_other_people_with_the_same_ids_and_as_many_trials():
    first = inducta.fit(TWO, tosses(a=(3, 7, 20, 1), b=(5, 5, 5, 5)))
    second = inducta.fit(ONE, tosses(a=(3, 7, 20, 1), b=(5, 5, 6, 4)))
    for fits in ((first, second), (first.table, second.table), (pd.concat([first.scores, second.scores]),)):
        with pytest.raises(InputError, match=r"fitted to different data.* participant b\."):
            inducta.compare(*fits)


def test_two_studies_do_not_compare(shared):
    folder = shared.parent / "cases" / "trials"
    fits = [
        inducta.fit(f"q-learning(alpha={alpha}, beta=3, carry=0)", folder / f"{study}.csv.gz").table
        for study, alpha in (("study1", 0.2), ("study2", 0.3))
    ]
    with pytest.raises(InputError, match="fitted to different data"):
        inducta.compare(*fits)


def test_a_released_fit_compares_with_a_new_one(cli, shared, tmp_path):
    released = shutil.copytree(shared.parent / "released" / "96d3c3a", tmp_path / "released")
    new = inducta.fit("q-learning(alpha=0.5, beta=0, carry=0)", released / "trials.csv")
    new.scores.to_csv(tmp_path / "new.csv", index=False)
    assert cli("compare", released / "fit", tmp_path / "new.csv", "--out", tmp_path / "out").status == 0
    found = pd.read_csv(tmp_path / "out" / "comparison.csv").set_index("model")
    stored = pd.read_csv(released / "fit" / "scores.csv")
    assert found["log_evidence"]["q-learning"] == pytest.approx(stored["log_evidence"].sum())
    assert "q-learning have no fingerprint" in (tmp_path / "out" / "report.html").read_text()


@pytest.mark.parametrize(
    ("text", "message"),
    [("{", "is damaged"), ("[]", "is damaged"), (json.dumps({"format": 2}), "later version")],
)
def test_a_fit_json_that_cannot_be_used_is_named(tmp_path, text, message):
    (tmp_path / "fit.json").write_text(text)
    with pytest.raises(InputError, match=f"fit.json .*{message}"):
        inducta.recover(ONE, like=tmp_path)
