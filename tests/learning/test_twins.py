"""Twins meet their people's schedules and procedures."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import inducta
from inducta import Block, Task
from inducta.errors import UnknownScheduleError
from inducta.learning.environments import mappings


def people(chances, trials=200, count=20):
    """Random choosers in a bandit whose chances are [trial, option]."""
    rng = np.random.default_rng(0)
    chances = np.tile(np.broadcast_to(chances, (trials, np.shape(chances)[-1])), (count, 1))
    response = rng.integers(chances.shape[1], size=len(chances))
    won = rng.random(len(chances)) < chances[np.arange(len(chances)), response]
    table = {"participant": np.repeat(range(count), trials), "trial": np.tile(range(1, trials + 1), count)}
    return pd.DataFrame(table | {"response": response + 1, "outcome": won * 1.0}), chances


def bare(trials, *columns):
    """These columns, without the task that a simulated table remembers."""
    return pd.DataFrame(trials[["participant", "response", *columns]].to_dict("list"))


def twins_of(trials, **values):
    twins = inducta.simulate("q-learning", design=trials, **{"beta": 0} | values)
    return twins, " ".join(twins.attrs["notes"])


@pytest.mark.parametrize("feedback", ["outcome", "correct"])
def test_a_steady_bandit_is_estimated_from_its_outcomes(feedback):
    trials, _ = people([0.7, 0.3])
    twins, said = twins_of(trials.rename(columns={"outcome": feedback}))
    assert twins.groupby("response")[feedback].mean().tolist() == pytest.approx([0.7, 0.3], abs=0.04)
    assert "estimated" in said


REVERSING = np.repeat([[0.9, 0.1], [0.1, 0.9]] * 2, 50, axis=0)


@pytest.mark.parametrize(
    ("told", "tolerance", "source"),
    [
        (lambda chances: {"p_1": 100 * chances[:, 0], "p_2": 100 * chances[:, 1]}, 0.03, "columns p_1, p_2"),
        (
            lambda chances: {"correct_response": chances.argmax(axis=1) + 1},
            0.03,
            "own run of right responses",
        ),
        (lambda chances: {}, 0.06, "the good one at a time"),
    ],
)
def test_a_reversing_schedule_is_replayed(told, tolerance, source):
    trials, chances = people(REVERSING)
    twins, said = twins_of(trials.assign(**told(chances)))
    best = twins.response.to_numpy() == chances.argmax(axis=1) + 1
    assert [twins.outcome[best].mean(), twins.outcome[~best].mean()] == pytest.approx(
        [0.9, 0.1], abs=tolerance
    )
    assert source in said


def test_a_hidden_reversal_is_found_though_people_avoid_the_bad_option():
    trials = inducta.simulate("dual-rate", 8, task="reversal", alpha_neg=0.4, beta=6)
    twins, _ = twins_of(bare(trials, "outcome"), alpha=0.4, beta=6)
    good = (twins.response.to_numpy() == trials.correct_response).to_numpy()
    assert good.mean() == pytest.approx(trials.correct.mean(), abs=0.08)
    assert twins.outcome[~good].mean() < 0.35


def test_drifting_points_are_followed():
    rng, trials = np.random.default_rng(0), people([0.5] * 3, 200, 4)[0]
    means = 50 + 30 * np.sin(trials.trial.to_numpy()[:, None] / [20, 30, 45] + [0, 2, 4])
    paid = means[trials.index, trials.response - 1] + rng.normal(0, 3, len(trials))
    twins, said = twins_of(trials.assign(outcome=paid.round()))
    assert (twins.outcome - means[twins.index, twins.response.to_numpy(int) - 1]).std() < 6
    assert (twins.outcome % 1 == 0).all()
    assert "drift" in said


def test_easy_and_hard_pairs_stay_so():
    rng, chances = np.random.default_rng(0), np.array([0.9, 0.1, 0.6, 0.4])
    first = 2 * rng.integers(2, size=3000)
    chosen = first + rng.integers(2, size=3000)
    trials = pd.DataFrame({"participant": np.arange(3000) // 300, "option_1": first, "option_2": first + 1})
    trials = trials.assign(
        response=chosen, correct_response=first, outcome=1.0 * (rng.random(3000) < chances[chosen])
    )
    assert twins_of(trials)[0].groupby("response").outcome.mean().tolist() == pytest.approx(chances, abs=0.06)


def test_chances_serve_where_wins_differ_in_size():
    trials, _ = people([0.8, 0.2])
    trials = trials.assign(outcome=trials.outcome * (10 + trials.trial % 50), p_1=0.8, p_2=0.2)
    twins, _ = twins_of(trials)
    assert (twins.outcome > 0).groupby(twins.response).mean().tolist() == pytest.approx([0.8, 0.2], abs=0.04)
    assert set(twins.outcome) <= set(trials.outcome)


def test_twins_of_two_stages_use_their_people_s_labels():
    trials = bare(inducta.simulate("two-step", 3), "state", "response_2", "outcome")
    aliens = (2 * trials.state + trials.response_2).map({3: "ann", 4: "bob", 5: "cat", 6: "dan"})
    trials = trials.assign(state=trials.state.map({1: "red", 2: "blue"}), response_2=aliens)
    twins = inducta.simulate("two-step", design=trials)
    assert set(twins.state + twins.response_2) == {"redann", "redbob", "bluecat", "bluedan"}
    assert ((twins.response == 1) == (twins.state == "red")).mean() == pytest.approx(0.7, abs=0.06)


def test_forgone_outcomes_give_the_very_schedule():
    rng, trials = np.random.default_rng(0), people([0.5, 0.5], 30, 2)[0]
    pays, rows = rng.integers(100, size=(60, 2)), np.arange(60)
    trials = trials.assign(
        outcome=pays[rows, trials.response - 1], forgone=pays[rows, 2 - trials.response], rt=1
    )
    twins, _ = twins_of(trials.assign(hand=trials.response * 10))
    chosen = twins.response.to_numpy(int) - 1
    assert (twins.outcome == pays[rows, chosen]).all()
    assert (twins.forgone == pays[rows, 1 - chosen]).all()
    assert "rt" not in twins


def test_columns_that_follow_from_the_answers_are_left_out():
    trials, _ = people([0.7, 0.3], 50, 2)
    twins, _ = twins_of(trials.assign(points=10 * trials.outcome, half=trials.trial > 25))
    assert ("points" in twins, "half" in twins) == (False, True)


def test_a_schedule_that_cannot_be_known():
    trials, _ = people(np.linspace(0.1, 0.9, 8), 60, 4)
    trials["block"] = (trials.trial - 1) // 5
    with pytest.raises(UnknownScheduleError, match="never tried"):
        twins_of(trials)
    fit = inducta.fit("q-learning", trials, starts=1)
    assert fit.predictive.empty


def test_twins_run_to_the_criterion_themselves():
    trials = pd.DataFrame(
        inducta.simulate("hierarchical-bayes", 6).drop(columns="inducta_key").to_dict("list")
    )
    twins, said = twins_of(trials, alpha=1, beta=30, carry=0)
    assert "runs until" in said
    assert len(twins) > 1.2 * len(trials)
    for _, block in twins.groupby(["participant", "block"]):
        since_error = block.stimulus[block.correct[::-1].cummin()[::-1] == 1]
        assert since_error.nunique() == 9 > since_error[:-1].nunique()


def test_twins_see_a_stimulus_again_after_their_own_errors():
    task = Task(grid=(1, 4), environment=mappings(repeat_errors=True), groups={"1": [Block(trials=60)]})
    trials = inducta.simulate("hierarchical-bayes", 5, task=task, lapse=0.3)
    twins, said = twins_of(trials)
    for _, own in twins.groupby("participant"):
        assert (own.stimulus.shift(-1) == own.stimulus)[own.correct == 0].all()
    assert "again after an error" in said


def test_recovery_in_a_bandit_uses_its_schedule():
    task = replace(inducta.load_task("bandit"), groups={"1": [Block(trials=100)] * 4})
    trials = bare(inducta.simulate("dual-rate", 30, task=task, beta=3), "block", "outcome")
    like = pd.DataFrame({"alpha": np.linspace(0.05, 0.9, 30), "beta": 5})
    recovery = inducta.recover("q-learning", trials, like=like, starts=2, jobs=1)
    assert recovery.parameters.set_index("parameter").r["alpha"] > 0.8
