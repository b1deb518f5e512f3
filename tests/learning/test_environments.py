"""Environments, played as the experiment's server plays them, and against the simulator."""

import numpy as np
import pandas as pd
import pytest

import inducta
from inducta import Block, InputError, Task
from inducta.learning.environments import bandit, go_no_go, mappings, two_step
from inducta.learning.procedure import Run


def played(environment, trials=2000, choose=None, blocks=None, **options):
    """The trials of someone who answers at random, or by `choose`."""
    task = Task(environment=environment, groups={"1": blocks or [Block(trials=trials)]}, **options)
    run, rng, rows = Run(task, "1", 0), np.random.default_rng(0), []
    while not run.finished:
        if outcome := run.answer(choose(run) if choose else str(rng.choice(run.options))):
            rows.append(vars(outcome) | outcome.columns)
    return pd.DataFrame(rows)


def test_a_bandit_pays_at_its_rates():
    trials = played(bandit([0.7, 0.2], outcomes=[-1, 1], forgone=True))
    assert trials.groupby("response").outcome.mean().tolist() == pytest.approx([0.4, -0.6], abs=0.08)
    assert trials.groupby("response").forgone.mean().tolist() == pytest.approx([-0.6, 0.4], abs=0.08)
    assert (trials.correct == (trials.response == "1")).all()


def test_points_follow_means_that_drift_within_their_bounds():
    trials = played(bandit(means=[30, 60], sd=4, drift=2, bounds=[20, 80]))
    assert (trials.outcome - trials.mean_1)[trials.response == "1"].std() == pytest.approx(4, rel=0.1)
    assert trials.mean_2.diff().std() == pytest.approx(2, rel=0.1)
    assert trials.mean_2.between(20, 80).all()


def test_reversals_come_on_time_or_after_a_run_of_best_choices():
    best = played(bandit([0.8, 0.2, 0.2], reverse_every=10), 100).correct_response
    assert np.flatnonzero(best != best.shift()).tolist() == list(range(0, 100, 10))
    best = played(bandit([0.8, 0.2], reverse_after=4), 20, lambda run: "1").correct_response
    assert best.tolist() == ["1"] * 4 + ["2"] * 16


def test_offered_options_change_and_the_better_is_right():
    trials = played(bandit([0.8, 0.6, 0.4, 0.2], offered=2), 300)
    assert trials.options.nunique() == 12
    assert (trials.correct_response == trials.options.map(min)).all()


def test_noisy_feedback_and_a_test_without_any():
    blocks = [Block(trials=1500), Block(trials=50, feedback=False)]
    trials = played(mappings(valid=0.8), blocks=blocks, grid=(1, 3))
    assert (trials.outcome == trials.correct)[:1500].mean() == pytest.approx(0.8, abs=0.03)
    assert trials.outcome[1500:].isna().all()
    assert (trials.groupby("stimulus").correct_response.nunique() == 1).all()


def test_go_no_go():
    trials = played(go_no_go(valid=0.9))
    assert (trials.stimulus.value_counts() == 500).all()
    assert (trials.outcome == trials.correct).mean() == pytest.approx(0.9, abs=0.03)
    assert trials.groupby(["win", "outcome"]).points.unique().explode().tolist() == [-10, -1, 1, 10]


def test_two_step():
    trials = played(two_step())
    assert (trials.state == trials.response).mean() == pytest.approx(0.7, abs=0.03)
    chances = [row[f"mean_{row['state']}_{row['response_2']}"] for row in trials.to_dict("records")]
    assert np.polyfit(chances, trials.outcome, 1) == pytest.approx([1, 0], abs=0.2)


def test_the_simulator_meets_the_same_bandit():
    environment = bandit([[0.9, 0.5, 0.1], [0.1, 0.5, 0.9]], offered=2, forgone=True)
    task = Task(environment=environment, groups={"1": [Block(trials=100), Block(trials=20, feedback=False)]})
    trials = inducta.simulate("dual-rate", 40, task=task)
    learning, test = (trials[trials.phase == phase] for phase in ("learning", "test"))
    paid = learning.groupby(["stimulus", "response"]).outcome.mean()
    assert paid.tolist() == pytest.approx([0.9, 0.5, 0.1, 0.1, 0.5, 0.9], abs=0.07)
    assert ((trials.response == trials.option_1) | (trials.response == trials.option_2)).all()
    assert test.outcome.isna().all()
    assert test.correct.mean() > 0.75  # What was learned is still there.


@pytest.mark.parametrize("name", ["bandit", "reversal", "go-no-go", "two-step"])
def test_a_task_is_stored_whole(name):
    import json

    task = inducta.load_task(name)
    assert Task.from_dict(json.loads(json.dumps(task.to_dict()))) == task


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('kind = "bandt"', "Did you mean 'bandit'"),
        ('kind = "bandit"\nchance = [0.5, 0.2]', "Did you mean 'chances'"),
        ('kind = "bandit"\nchances = [70, 30]', "from 0 to 1"),
        ('kind = "bandit"\nchances = [0.5, 0.2, 0.1]\nforgone = true', "just 2"),
        ('kind = "bandit"\nmeans = [5, 9]\ndrift = 1', "need bounds"),
        ('kind = "go-no-go"\nlose = [-1, -10]', "the worse and then the better"),
        ('kind = "two-step"\ncommon = "often"', "common"),
    ],
)
def test_mistakes_in_a_task_file_are_named(tmp_path, text, message):
    (tmp_path / "bad.toml").write_text(f"trials = 10\n[environment]\n{text}")
    with pytest.raises(InputError, match=f"bad.toml: .*{message}"):
        inducta.load_task(tmp_path / "bad.toml")


@pytest.mark.parametrize("model", ["hierarchical-bayes", "flat-bayes"])
def test_a_listed_mapping_is_the_likelier_in_a_small_task(model):
    task = Task(grid=(2, 2), structures=[inducta.Structure("own", {"mine": [2, 1, 4, 3]})])
    trace = inducta.predict(model, pd.DataFrame({"stimulus": [1], "response": 2, "correct": 1}), task=task)
    assert trace.p_own.item() == pytest.approx(10 / (10 + 23))
