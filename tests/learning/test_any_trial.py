"""Q-learning on every kind of trial, against the same rules in plain Python."""

import math
from collections import defaultdict

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import inducta
from inducta import InputError, Task
from inducta.learning.learners import get_learner

VALUES = {"alpha": 0.4, "beta": 4.0}


def by_hand(trials, keys, low=0.0, high=1.0, stick=0.0, lapse=0.0, initial=0.5, alpha=0.4, beta=4.0):
    """Each row's log-probability and prediction error."""
    found, block = [], None
    for row in trials.to_dict("records"):
        if row.get("block", 1) != block:
            block, values, previous = row.get("block", 1), defaultdict(lambda: initial), None
        if pd.isna(row["response"]):
            found.append((math.nan, math.nan))
            continue
        stimulus, chosen = row.get("stimulus"), row["response"]
        offered = [row[name] for name in row if name.startswith("option_")] or keys
        weights = {k: math.exp(beta * values[stimulus, k] + stick * (k == previous)) for k in offered}
        chance = (1 - lapse) * weights[chosen] / sum(weights.values()) + lapse / len(offered)
        found.append((math.log(chance), (row["outcome"] - low) / (high - low) - values[stimulus, chosen]))
        for key in offered:
            shown = row["outcome"] if key == chosen else row.get("forgone", math.nan)
            if not math.isnan(shown):
                values[stimulus, key] += alpha * ((shown - low) / (high - low) - values[stimulus, key])
        previous = chosen
    return np.array(found)


@st.composite
def studies(draw):
    rng, count = np.random.default_rng(draw(st.integers(0, 9999))), 40
    trials = pd.DataFrame(
        {"block": np.repeat([1, 2], count // 2), "outcome": rng.integers(-5, 21, count) * 1.0}
    )
    keys = list("abcd")
    if draw(st.booleans()):
        trials["stimulus"] = rng.choice(["x", "y"], count)
    if draw(st.booleans()):
        trials[["option_1", "option_2"]] = [rng.permutation(keys)[:2] for _ in range(count)]
        trials["response"] = trials.option_1.where(rng.random(count) < 0.5, trials.option_2)
        if draw(st.booleans()):
            trials["forgone"] = rng.integers(-5, 21, count) * 1.0
    else:
        trials["response"] = rng.permutation(keys * (count // 4))
    trials.loc[rng.random(count) < 0.1, trials.filter(["outcome", "forgone"]).columns] = np.nan
    trials.loc[rng.random(count) < 0.05, trials.filter(["response", "outcome", "forgone"]).columns] = np.nan
    shared = {"stick": st.floats(-2, 2), "lapse": st.floats(0, 0.5), "initial": st.floats(0, 1)}
    return trials, draw(st.fixed_dictionaries({}, optional=shared))


@given(studies())
def test_the_shared_rules(study):
    trials, shared = study
    expected = by_hand(trials, list("abcd"), -5, 20, **shared)
    trace = inducta.predict("q-learning", trials, outcome_range=(-5, 20), **VALUES, **shared)
    np.testing.assert_allclose(trace[["log_p_response", "prediction_error"]], expected, atol=1e-12)
    learner = get_learner("q-learning").fix(**VALUES, **shared).for_data(trace)
    scored = learner.bind(trace).log_likelihood([0], learner.defaults[None])
    assert scored == pytest.approx(np.nansum(expected[:, 0]))


def test_points_fit_as_zeros_and_ones_do_and_the_range_is_said():
    wins = pd.DataFrame({"response": [1, 1, 2, 1], "outcome": [1.0, 0, 0, 1]})
    points = inducta.predict("q-learning", wins.assign(outcome=20 * wins.outcome - 10), **VALUES)
    np.testing.assert_allclose(points.log_p_response, by_hand(wins, [1, 2])[:, 0])
    assert any("from -10 to 10" in note for note in points.attrs["notes"])


def test_a_block_without_feedback_tests_the_block_before():
    trials = pd.DataFrame(
        {"block": [1, 1, 2, 2], "response": [1, 2, 1, 2], "outcome": [1, 0, np.nan, np.nan]}
    )
    expected = by_hand(trials.assign(block=1), [1, 2])[:, 0]
    np.testing.assert_allclose(inducta.predict("q-learning", trials, **VALUES).log_p_response, expected)


def test_blocks_start_afresh_unless_carry_is_asked_for():
    trials = pd.DataFrame({"block": [1, 1, 2, 2], "response": [1, 2, 1, 2], "outcome": [1.0, 0, 1, 0]})
    carried = inducta.predict("q-learning", trials, carry=1, **VALUES).log_p_response
    np.testing.assert_allclose(carried, by_hand(trials.assign(block=1), [1, 2])[:, 0])
    assert inducta.fit("q-learning", trials, starts=1).table.n_parameters.item() == 2
    assert inducta.fit("q-learning", trials, starts=1, free="carry").table.n_parameters.item() == 3


def test_an_option_that_someone_never_took_still_counts():
    trials = pd.DataFrame({"participant": list("aaabbb"), "response": [1, 2, 3, 1, 2, 1], "outcome": 1.0})
    assert inducta.predict("q-learning", trials).p_response[3] == pytest.approx(1 / 3)


def test_a_learner_of_one_stage_credits_both_with_the_outcome():
    trials = pd.DataFrame(
        {"response": [1, 1, 2], "state": [1, 1, 2], "response_2": [2, 2, 1], "outcome": [1.0, 0, 1]}
    )
    trace = inducta.predict("q-learning", trials, **VALUES)
    chance = 1 / (1 + math.exp(-4 * 0.2))
    assert (trace.p_response[1], trace.p_response_2[1]) == pytest.approx((chance**2, chance))


def test_two_step_does_not_depend_on_how_states_are_named():
    trials = inducta.simulate("two-step", 2)
    renamed = trials.assign(
        state=trials.state.map({1: "red", 2: "blue"}), response_2=trials.response_2 + 2 * trials.state
    )
    np.testing.assert_allclose(*(inducta.predict("two-step", t).p_response for t in (trials, renamed)))


def test_each_trial_uses_the_parameters_of_its_condition():
    trials = pd.DataFrame({"response": [1, 1, 1, 2], "outcome": [1.0, 1, 0, 1]})
    learner = get_learner("q-learning")
    scorer = learner.bind(trials).by_condition(np.array([0, 1, 0, 1]))
    values = np.append(learner.fix(alpha=0.5, beta=2).defaults, learner.fix(alpha=0.2, beta=6).defaults)[None]
    leads = np.array([0, 6 * 0.25, 2 * 0.3, 6 * 0.1])  # The first value goes 0.5, 0.75, 0.8, 0.4.
    np.testing.assert_allclose(scorer.pointwise(values), -np.log1p(np.exp(-leads)))
    assert scorer.log_likelihood([0], values) == pytest.approx(-np.log1p(np.exp(-leads)).sum())


def test_a_column_of_the_users_is_not_replaced():
    trace = inducta.predict("q-learning", pd.DataFrame({"response": [1, 2], "outcome": [1, 0], "value": 7}))
    assert (trace.value.tolist(), trace.model_value.tolist()) == ([7, 7], [0.5, 0.5])


def test_features_reach_a_learner_through_its_task():
    from inducta.learning.assignment import task_for

    trials = pd.DataFrame({"hue": ["red", "blue", "red"], "form": ["o", "x", "x"], "response": [1, 2, 1]})
    task = task_for(inducta.read_trials(trials.assign(outcome=[1, 0, 1]), columns={"stimulus": "hue+form"}))
    assert list(task.features) == ["hue", "form"]
    assert task.levels_of(task.stimuli).tolist() == [[0, 1], [1, 0], [1, 1]]


def test_bids_events(tmp_path):
    trials = pd.DataFrame({"participant": "p_1", "response": [1, None, 1, 2], "outcome": [1, None, 0, 1]})
    trials = trials.assign(
        block=[1, 1, 1, 2], onset=[2.0, 8, 14, 3], feedback_onset=[4.0, 10, 16, 5], rt=[0.5, None, 0.7, 0.6]
    )
    inducta.predict("q-learning", trials, bids=tmp_path / "out", **VALUES)
    first, second = sorted(tmp_path.glob("out/sub-p1/func/*_events.tsv"))
    events = pd.read_csv(first, sep="\t")
    assert events[["onset", "trial_type"]].to_numpy().tolist() == [
        [2, "choice"],
        [4, "feedback"],
        [8, "miss"],
        [14, "choice"],
        [16, "feedback"],
    ]
    assert events.prediction_error.dropna().tolist() == pytest.approx([0.5, -0.7])
    assert events.value.dropna().tolist() == pytest.approx([0.5, 0.7])
    assert second.name == "sub-p1_task-learning_run-2_events.tsv"
    assert "n/a" in first.read_text()


@pytest.mark.parametrize(
    ("columns", "task", "message"),
    [
        ({"response": [1, 2, 3], "outcome": [1, 0, 1], "forgone": 0}, None, "not just two options"),
        ({"response": [1, 2], "outcome": [5, 5]}, None, "Every outcome is 5"),
        ({"response": [1, 2], "outcome": [0, 50]}, "bandit", "outside the task's"),
        ({"stimulus": [1, 2], "response": 1, "correct": 1}, Task(grid=(1, 2)), "is one-to-one, but"),
        ({"stimulus": [9, 1], "response": [9, 2], "correct": 1, "mapping": "right-shift"}, None, "is 7, but"),
    ],
)
def test_trials_that_cannot_be_followed(columns, task, message):
    with pytest.raises(InputError, match=message):
        inducta.predict("q-learning", pd.DataFrame(columns), task=task)
