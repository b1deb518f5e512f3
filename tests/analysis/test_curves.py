"""Each statistic of behaviour against its definition, on tables that already keep the reader's contract."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inducta.errors import InputError
from inducta.fitting.averages import over_people, within_people
from inducta.learning.curves import Behaviour, learning_curves, plan_for
from inducta.learning.trials import read_trials


def table(**columns):
    return pd.DataFrame({"participant": "a", "block": 1, **columns})


behaviour = Behaviour.of


def rows(points, *names):
    return points[list(names)].to_numpy().tolist()


POINTS = st.tuples(st.sampled_from("abc"), st.sampled_from("xy"), st.integers(-1, 2), st.integers(0, 9))


@given(st.lists(POINTS, min_size=1, max_size=40), st.booleans())
def test_averages_are_those_of_pandas(points, median):
    points = pd.DataFrame(points, columns=["participant", "panel", "x", "y"]).astype({"panel": "category"})
    each = points.groupby(["panel", "x", "participant"], observed=True)["y"].agg(
        "median" if median else "mean"
    )
    expected = each.groupby(["panel", "x"], observed=True).agg(["mean", "sem", "count"]).reset_index()
    found = over_people(within_people(points, median))
    assert rows(found, "panel", "x") == rows(expected, "panel", "x")
    np.testing.assert_allclose(
        found.iloc[:, 2:].astype(float), expected.iloc[:, 2:].astype(float), atol=1e-12
    )


def test_a_miss_is_a_presentation_but_no_point():
    trials = table(
        block=[1, 1, 1, 1, 1, 2, 2, 2, 2],
        stimulus=[1, 2, 1, 1, 2, 1, 2, 1, 2],
        response=[*"ff", None, *"jfffjf"],
        correct=[0, 1, None, 1, 1, 0, 1, 1, 1],
    )
    points = learning_curves(trials)["correct"]
    assert list(points) == ["participant", "panel", "presentation of the stimulus", "proportion correct"]
    expected = [["block 1", 1, 0], ["block 1", 1, 1], ["block 1", 3, 1], ["block 1", 2, 1], ["block 2", 1, 0]]
    assert points.iloc[:5, 1:].to_numpy().tolist() == expected


TRIAL = st.tuples(st.integers(1, 2), st.sampled_from(["f", "j", "k", None]), st.integers(-3, 6))


@given(st.lists(st.lists(TRIAL, max_size=12), min_size=4, max_size=4))
def test_staying_after_graded_outcomes_follows_its_definition(blocks):
    blocks[0] = [*((1, "f", outcome) for outcome in (0, 5, 2, 3)), *blocks[0]]
    lines, expected = [], []
    for index, block in enumerate(blocks):
        history = {1: [], 2: []}
        for stimulus, response, outcome in block:
            lines.append((str(index // 2), index % 2, stimulus, response, outcome if response else None))
            if response and len(seen := history[stimulus]) > 1:
                margin = seen[-1][1] - np.mean([earlier for _, earlier in seen[:-1]])
                expected += [["win" if margin > 0 else "loss", response == seen[-1][0]]] * bool(margin)
            history[stimulus] += [(response, outcome)] * bool(response)
    trials = pd.DataFrame(lines, columns=["participant", "block", "stimulus", "response", "outcome"])
    assert sorted(rows(behaviour(trials).staying(), "after", "value")) == sorted(expected)


@pytest.mark.parametrize(
    ("columns", "after"),
    [
        ({"outcome": [25, -25, -25, 25, 25, 25]}, "wllww"),
        ({"outcome": [1, 0, -1, 1, 0, 0]}, "wlw"),
        ({"outcome": [1, 10, 1, -1, -10, -1], "stimulus": [1, 1, 1, 2, 2, 2]}, "lwwl"),
        ({"outcome": [40, 50, 60, 45, 30, 20], "forgone": [41, 44, 60, 44, 35, 9]}, "lwwl"),
    ],
)
def test_what_is_a_win(columns, after):
    points = behaviour(table(response="f", **columns)).staying()
    assert "".join(name[0] for name in points["after"]) == after


def test_options_are_the_same_on_either_side():
    trials = table(option_1=[*"ABCA"], option_2=[*"BADB"], response=[*"AACB"], outcome=[1, 0, 1, 1])
    assert rows(behaviour(trials).staying(), "condition", "after", "value") == [
        ["A or B", "win", 1],
        ["A or B", "loss", 0],
    ]


@pytest.mark.parametrize("source", ["correct_response", "schedule", "correct"])
def test_reversals_are_found_from_any_column_that_shows_them(source):
    best, response = np.repeat([1, 2, 1], [4, 4, 3]), np.array([1, 2, 1, 1, 1, 1, 2, 2, 2, 1, 1])
    columns = {
        "correct_response": {"correct_response": best},
        "schedule": {"mean_1": np.where(best == 1, 0.8, 0.2), "mean_2": 0.5},
        "correct": {"correct": (best == response).astype(int)},
    }[source]
    points = behaviour(table(response=response, outcome=[1, 0] * 5 + [1], **columns)).around_reversals()
    found = points.groupby("lag")["value"].mean().to_dict()
    assert found == {-4: 0.5, -3: 0, -2: 1, -1: 1, 0: 0, 1: 0.5, 2: 1, 3: 1}


def test_noise_drift_and_new_blocks_are_no_reversals():
    rng = np.random.default_rng(0)
    choices = {"response": rng.integers(1, 3, 200), "outcome": rng.integers(0, 2, 200)}
    wave = np.sin(np.arange(200) / 9)
    assert plan_for(table(**choices, correct_response=1 + (rng.random(200) < 0.15))).reversals is None
    assert plan_for(table(**choices, mean_1=wave, mean_2=-wave)).reversals is None
    halves = np.repeat([1, 2], 100)
    assert plan_for(table(**choices, block=halves, correct_response=halves)).reversals is None
    assert plan_for(table(**choices, correct_response=halves)).reversals is not None


def test_people_may_have_keys_and_transitions_of_their_own():
    rng = np.random.default_rng(1)
    first, rare = rng.integers(2, size=300), rng.random(300) < 0.3
    person = np.repeat([0, 1, 2], 100)
    trials = table(
        participant=person,
        response=np.array([*"fjfjdk"])[2 * person + first],
        state=first ^ rare ^ (person == 1),
        response_2=1,
        outcome=rng.integers(2, size=300),
    )
    points = behaviour(trials).two_step_staying()
    assert (points["transition"] == "rare").tolist() == np.delete(rare, [99, 199, 299]).tolist()
    bandit = behaviour(trials.drop(columns=["state", "response_2"])).choices()
    assert bandit.groupby("participant")["response"].agg("nunique").tolist() == [2, 2, 2]


def test_a_test_phase_with_new_pairs_leaves_the_curves_alone():
    pairs = ["AB", "CD"] * 4 + ["AC", "AD", "BC", "BD", "AB", "CA"]
    first, second = zip(*pairs, strict=True)
    trials = table(
        option_1=first, option_2=second, response=first, outcome=[1, 0] * 4 + [None] * 6, correct=1
    )
    found = behaviour(trials)
    assert rows(found.curve("correct"), "condition", "presentation") == [
        [name, step] for step in range(1, 5) for name in ("A or B", "C or D")
    ]
    shares = found.transfer_choices().groupby(["condition", "response"])["value"].mean()["all trials"]
    assert shares.to_dict() == {"A": 3 / 4, "B": 2 / 3, "C": 1 / 3, "D": 0}
    new = found.transfer_options().query("offers == 'new'").groupby("option")["value"].mean()
    assert (new["A"], new["B"]) == (2 / 3, 1)


def test_a_schedule_may_be_named_by_sides_or_numbers():
    chances = {"A": 0.8, "B": 0.2, "C": 0.6}
    trials = table(option_left=[*"ABCB"], option_right=[*"BAAC"], response=[*"ABCC"], outcome=[1, 0, 0, 1])
    sides = {f"p_{side}": trials[f"option_{side}"].map(chances) for side in ("left", "right")}
    assert behaviour(read_trials(trials.assign(**sides))).score("correct").tolist() == [1, 0, 0, 1]
    keys = table(response=[*"fjjf"], outcome=[1, 0, 0, 1], mean_1=0.9, mean_2=0.1)
    assert behaviour(keys).score("correct").tolist() == [1, 0, 0, 1]
    assert plan_for(keys.assign(mean_1=0.1, mean_2=0.9)).scores == ("outcome",)


def test_without_right_responses_each_cue_has_its_choices():
    trials = table(
        stimulus=[1, 2, 3] * 3, response=["go", "nogo", "go"] * 3, outcome=[1, 0, -1, 0, 1, 0, 1, 1, 0]
    )
    points = behaviour(trials.assign(drug="on"), ["drug"]).choices().query("response == 'go'")
    shares = points.groupby("condition")["value"].mean().to_dict()
    assert shares == {"on, stimulus 1": 1, "on, stimulus 2": 0, "on, stimulus 3": 1}


def test_twins_are_measured_by_the_people_s_plan():
    people = table(response=[1, 2, 2, 1, 2] * 4, outcome=[0, 10] * 10, correct_response=np.repeat([1, 2], 10))
    twin = people[:8].assign(outcome=10)
    curves = learning_curves(twin, plan_for(people))
    assert list(curves) == list(learning_curves(people)) == ["correct", "reversals", "staying"]
    assert set(curves["staying"].iloc[:, 2]) == {"after a win"}


def test_conditions_are_what_the_design_varies():
    rng = np.random.default_rng(2)
    trials = table(
        participant=np.repeat([1, 2], 80),
        block=np.tile(np.repeat([1, 2, 3, 4], 20), 2),
        response=rng.integers(2, size=160),
        outcome=rng.integers(2, size=160),
        half=np.tile(np.repeat([1, 2], 40), 2),
        sex=np.repeat(["f", "m"], 80),
        delay=rng.integers(3, size=160),
        drug=np.tile(np.repeat(["on", "off"], 20), 4),
    )
    assert plan_for(trials).conditions == ("drug",)
    assert set(behaviour(trials, ["sex", "half"]).condition) == {
        f"{s}, half {h}" for s in "fm" for h in (1, 2)
    }
    with pytest.raises(InputError, match="Did you mean 'drug'"):
        behaviour(trials, ["drugs"])
    with pytest.raises(InputError, match="160 conditions"):
        behaviour(trials.assign(onset=np.arange(160.0)), ["onset"])
