"""Every kind of task through the server's rules, held to `Run` and read back from the export."""

import json
import random
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from visits import KEY, answer, play, study_of

import inducta
from inducta import Block, Environment, InputError, Task
from inducta.experiment import export, export_bids, export_bonuses
from inducta.experiment.messages import Answers, Join, Refusal, Visit
from inducta.learning import environments
from inducta.learning.assignment import task_for
from inducta.learning.presentation import Bonus, Question
from inducta.learning.procedure import Run
from inducta.learning.taskfile import READY

TESTED = {"1": [Block(trials=12), Block(trials=4, feedback=False), Block(trials=6)]}


def short(name):
    task = READY[name]()
    return replace(task, groups={"1": [replace(block, trials=14) for block in task.groups["1"][:2]]})


def _start(world, block, rng):
    world.food[:] = 10.0


def _present(world, block, trial, rng):
    trial.seed = int(world.food.sum() > 12)  # named like a column of the export


def _answer(world, block, trial, rng):
    trial.outcome = world.food[trial.response] * rng.random()
    world.food[trial.response] *= 0.7


PATCHES = Environment(
    "patches",
    _start,
    _present,
    _answer,
    arrays={"food": np.zeros(2)},
    responses=["north", "south"],
    outcome_range=(0, 10),
    graded=True,
    columns={"seed": int},
)
PAIRS = environments.bandit(means=[20, 30, 40, 50], sd=5, drift=2, bounds=[0, 99], offered=2, forgone=True)
TASKS = {name: short(name) for name in READY} | {
    "pairs": Task(environment=PAIRS, groups=TESTED, deadline=2),
    "noisy": Task(stimuli="ab", responses="xy", environment=environments.mappings(0.6), groups=TESTED),
    "timed two-step": replace(short("two-step"), deadline=2),
    "own": Task(environment=PATCHES, groups=TESTED),
}


@pytest.mark.parametrize("name", TASKS)
def test_what_is_shown_stored_and_read_back_is_what_run_gives(tmp_path, name):
    task, rng = TASKS[name], random.Random(1)
    timed = task.deadline or name == "go-no-go"

    def choose(state):
        study.commit()
        study.roll_back()  # as after a restart
        return None if timed and rng.random() < 0.25 else rng.choice(state["options"])

    with study_of(tmp_path / "data", task) as study:
        states = play(study, choose)
    trials = export(tmp_path / "data", tmp_path / "trials.csv")
    run, expected = Run(task, "1", int(trials["seed"].iloc[0])), []
    for row in trials.to_dict("records"):
        for response in (row["response"], row.get("response_2")):
            if outcome := run.miss() if pd.isna(response) else run.answer(response):
                expected.append(vars(outcome) | outcome.columns | {"seed": row["seed"]})
                break
    assert run.finished
    expected = pd.DataFrame(expected).filter(items=trials.columns)
    pd.testing.assert_frame_equal(trials[expected.columns], expected.astype(trials.dtypes[expected.columns]))
    assert trials["response"].hasnans == bool(task.deadline)

    told = [
        state.get("points", state.get("correct")) for state in states if {"points", "correct"} & set(state)
    ]
    shown = trials[next(name for name in ("points", "outcome", "correct") if name in trials)].dropna()
    assert told == shown.tolist()
    assert states[-1]["total"] == pytest.approx(shown.sum())

    export_bids(tmp_path / "data", tmp_path / "bids")
    for form in ("trials.csv", "bids"):
        read = inducta.read_trials(tmp_path / form)
        assert ("stimulus" in read) == ("stimulus" in trials)
        for column in trials.filter(regex=r"^(stimulus|option_\d|response|response_2|state)$"):
            assert read[column].dropna().astype(str).tolist() == trials[column].dropna().tolist()
        for column in trials.filter(items=["outcome", "forgone", "rt"]):
            np.testing.assert_allclose(read[column], trials[column])
        found = task_for(read)
        assert (
            found.inferred
            if name == "own"
            else (found.groups, found.features) == (task.groups, task.features)
        )


def test_the_export_has_the_columns_of_a_simulation(tmp_path):
    task = TASKS["pairs"]
    with study_of(tmp_path, task) as study:
        play(study, lambda state: state["options"][0])
    simulated = inducta.simulate("q-learning", 1, task=task, jobs=1)
    assert set(simulated) <= set(export(tmp_path))


@settings(max_examples=25)
@given(st.sampled_from(sorted(TASKS)), st.integers(0, 2**40), st.integers(0, 13))
def test_a_saved_run_goes_on_whatever_its_seed_now_gives(name, seed, steps):
    run = Run(TASKS[name], "1", seed)
    for _ in range(steps):
        run.answer(run.options[0])
    again = Run(TASKS[name], "1", seed + 1, json.loads(json.dumps(run.save())))
    while not run.finished:
        response = run.options[-1]
        assert again.answer(response) == run.answer(response)


def test_pictured_labels_and_true_scores_never_reach_the_page(tmp_path):
    with study_of(tmp_path / "a", TASKS["go-no-go"]) as study:
        assert "to-" not in json.dumps(play(study, lambda state: "go"))
    with study_of(tmp_path / "b", TASKS["noisy"]) as study:
        told = [state["correct"] for state in play(study, lambda state: "x") if "correct" in state]
    assert told != export(tmp_path / "b").query("phase == 'learning'")["correct"].tolist()


def test_only_what_is_on_offer_counts_and_a_miss_needs_a_deadline(tmp_path):
    with study_of(tmp_path, TASKS["bandit"]) as study:
        state = study.join(Join(participant="p"), KEY)
        for response in (None, "1"):
            with pytest.raises(Refusal, match="on offer"):
                answer(study, state, response)


def test_feedback_that_was_never_given_teaches_nothing(tmp_path):
    with study_of(tmp_path / "data", TASKS["set-sizes"]) as study:
        state = study.join(Join(participant="p"), KEY)
        later = answer(study, state, "j", visible_cue=True)
        answer(study, state, "j", visible_cue=True, unseen=True)
        answer(study, later, "j", visible_cue=True)
    trials = export(tmp_path / "data", tmp_path / "trials.csv")
    assert trials[["visible_cue", "feedback_shown"]].values.tolist() == [[0, 0], [1, 1]]
    assert inducta.read_trials(tmp_path / "trials.csv")["outcome"].isna().tolist() == [True, False]


def test_an_environment_of_ones_own_is_given_again_and_its_fault_stops_one_run(tmp_path):
    def failing(world, block, trial, rng):
        trial.outcome = 1 / int(trial.response)

    task = replace(TASKS["own"], environment=replace(PATCHES, answer=failing))
    with study_of(tmp_path, task) as study:
        state = study.join(Join(participant="p"), KEY)
        with pytest.raises(Refusal, match="has a fault"):
            answer(study, state, "north")
        assert answer(study, state, "south")["points"] == 1
    with pytest.raises(InputError, match="Give its task again"), study_of(tmp_path, None):
        pass
    assert export(tmp_path)["task_seed"].tolist() == [1]


def test_practice_questions_and_bonus(tmp_path, cli):
    question = Question("Which?", ["this", "that"], right="that")
    sure = environments.bandit([1, 1], outcomes=[0, 10])
    task = Task(environment=sure, groups={"1": [Block(trials=5)]}, deadline=1, practice=[Block(trials=3)])
    with study_of(tmp_path, replace(task, questions=[question], bonus=Bonus(0.02, 0.1, maximum=1))) as study:
        assert study.check(Answers(participant="p", answers=[0]), KEY) == {"wrong": [0]}
        for answers in ([], [0]):
            with pytest.raises(Refusal, match="questions"):
                study.join(Join(participant="p", answers=answers), KEY)
        states = play(study, lambda state: state["options"][0], "capped", answers=[1], quiz_attempts=2)
        play(study, lambda state: state["options"][0] if state["trial"] < 3 else None, "slow", answers=[1])
        play(study, lambda state: None, "=1,2", answers=[1])
        study.join(Join(participant="unfinished", answers=[1]), KEY)
    assert [state["total"] for state in states] == [0, 10, 20, 0, 10, 20, 30, 40, 50]
    assert not set(states[0]["options"]) & set(states[3]["options"])
    assert (len(export(tmp_path)), len(export(tmp_path, practice=True))) == (15, 9)
    assert export(tmp_path)["quiz_attempts"].iloc[0] == 2
    assert export_bonuses(tmp_path)["points"].tolist() == [50, 20, 0]
    done = cli("experiment", "export", "--data", tmp_path, "--bonus", "--out", tmp_path / "bonus.csv")
    assert (tmp_path / "bonus.csv").read_text() == "capped,1.00\nslow,0.50\n"
    assert "'=1,2' cannot stand" in done.out
    done = cli("experiment", "export", "--data", tmp_path, "--out", tmp_path / "trials.csv")
    assert "3 complete, 1 running (1 of all these without a trial)" in done.out


def test_a_completion_link_is_only_for_the_study_that_was_done(tmp_path):
    with study_of(tmp_path, TASKS["noisy"], "https://example.org/first") as study:
        play(study, lambda state: "x", prolific_study="first")
    with study_of(tmp_path, None, "https://example.org/second") as study:
        for visit in (Visit(participant="p", prolific_study="first"), Visit(participant="p")):
            assert study.state(visit, KEY)["completion_url"] == "https://example.org/first"
        with pytest.raises(Refusal, match="taken part"):
            study.state(Visit(participant="p", prolific_study="second"), KEY)
        with pytest.raises(Refusal, match="complete"):
            study.readmit(Visit(participant="p"))


def test_shifts_pay_for_one_feature_that_changes_after_16_to_25_trials():
    task = READY["shifts"]()
    run, outcomes = Run(task, "1", 0), []
    while not run.finished:
        assert len({level for option in run.options for level in option.split("-")}) == 9
        outcomes.append(run.answer(run.options[0]))
    features = [(one.columns["rewarded_dimension"], one.columns["rewarded_level"]) for one in outcomes]
    rewarded = [
        one.correct_response.split("-")[d - 1] for one, (d, _) in zip(outcomes, features, strict=True)
    ]
    assert len(set(zip(features, rewarded, strict=True))) == len(set(features)) == len(set(rewarded))
    lasted = np.diff([0, *(t for t in range(1, len(features)) if features[t] != features[t - 1])])
    assert 16 <= lasted.min() < lasted.max() <= 25
    paid = pd.DataFrame(map(vars, outcomes)).groupby("correct")["outcome"].mean()
    assert paid.tolist() == pytest.approx([0.2, 0.8], abs=0.08)


def test_in_rules_the_colour_says_which_other_feature_decides():
    task = READY["rules"]()
    assert len(set(task.mappings.values())) == 72
    for mapping in task.mappings.values():
        keys = np.reshape(mapping, (2, 3, 3))
        constant = {(bool((half == half[:, :1]).all()), bool((half == half[:1]).all())) for half in keys}
        assert constant == {(True, False), (False, True)}
