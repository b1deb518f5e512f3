"""Misses, withholding, strays, outcomes, options, features and second stages."""

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

from inducta import Task
from inducta.errors import InputError
from inducta.learning.trials import as_trials, read_trials, record_of


def cells(trials, name):
    return [None if pd.isna(value) else value for value in trials[name]]


def times(lines, count):
    return " / ".join([lines] * count)


LEARNING = "stimulus,response,correct / " + times("a,f,1 / b,f,0 / b,j,1 / a,j,0", 15)
BANDIT = "choice,outcome / " + times("1,1 / 2,0 / 2,1 / 1,0", 15)


@pytest.mark.parametrize(
    ("lines", "strays"),
    [
        (f"{LEARNING} / a,g,0", 1),
        (f"{LEARNING} / {times('a,escape,0', 4)}", 4),
        (f"{LEARNING} / {times('a,k,0', 8)}", 0),  # A key that is never right, but is tried like the others
        (f"{LEARNING} / c,g,0", 0),  # It may be the right key for c.
        (f"{BANDIT} / 3,0", 0),
        (f"{BANDIT} / space,0", 1),
        (f"{BANDIT} / 7,", 1),
    ],
    ids=range(7),
)
def test_strays(write, lines, strays):
    assert record_of(read_trials(write(lines))).people[["strays", "misses"]].to_numpy().tolist() == [
        [strays] * 2
    ]


def test_a_task_says_which_keys_are_strays(write):
    task = Task(stimuli=["a", "b"], responses=list("fgj"), one_to_one=False)
    assert cells(read_trials(write(f"{LEARNING} / a,g,0 / a,h,0"), task=task), "response")[-2:] == ["g", None]


@pytest.mark.parametrize(("key", "rt"), [(0, 0), (0, ""), (0, 3000), ("TO", ""), ("Too slow", 3000)])
def test_a_miss_that_is_written_as_a_key(write, key, rt):
    path = write(f"stimulus,response,correct,rt / a,1,1,500 / b,{key},0,{rt} / b,2,1,700 / a,{key},0,{rt}")
    assert cells(read_trials(path), "response") == [1, None, 2, None]


@pytest.mark.parametrize(
    "lines",
    [
        "stimulus,response,correct / a,space,1 / b,,1 / a,,0",
        "stimulus,response,correct_response / a,space,space / b,None,None / a,None,space",
        "stimulus,response,reward / a,space,10 / b,None,10 / a,None,-10",
    ],
)
def test_withholding_is_a_response(write, lines):
    assert cells(read_trials(write(lines)), "response") == ["space", "nogo", "nogo"]


def test_a_rare_right_score_without_a_response_is_asked_about(write):
    path = write(f"{LEARNING} / {times('a,None,0', 9)} / b,None,1")
    with pytest.raises(InputError, match="missing='None'"):
        read_trials(path)
    assert read_trials(path, missing="None")["response"].isna().sum() == 10


def test_newer_gorilla_exports(write):
    lines = "1,info,,0,a / 1,response,f,1,a / 2,action,PLAY,0,b / 2,timedOut,,0,b"
    trials = read_trials(write(f"Trial Number,Response Type,Response,Correct,stimulus / {lines}"))
    assert cells(trials, "response") == ["f", None]


@pytest.mark.parametrize("log", ["", ",trial_type"])
def test_an_empty_score_is_no_feedback(write, log):
    lines = [
        f"stimulus,response,correct_response,correct{log}",
        *(f"a,f,f,{score}{log}" for score in (1, "")),
    ]
    trials = read_trials(write(" / ".join(lines)))
    assert (cells(trials, "correct"), cells(trials, "outcome")) == ([1, 1], [1, None])
    assert "outcome" not in record_of(trials).roles


@pytest.mark.parametrize(
    ("written", "read"),
    [
        (["-1", "0", "1"], [-1, 0, 1]),
        (["+$10", "2,5 €", "NA"], [10, 2.5, None]),
        (["Win!", "loss", ""], [1, 0, None]),
    ],
)
def test_outcomes_as_they_are_written(write, written, read):
    path = write(" / ".join(["choice;reward", *(f"1;{outcome}" for outcome in written)]))
    assert cells(read_trials(path, missing=-1), "outcome") == read


def test_an_outcome_that_may_be_a_code(write):
    path = write(f"{BANDIT} / 1,-999")
    with pytest.raises(InputError, match="missing=-999"):
        read_trials(path)
    assert cells(read_trials(path, missing=-999), "outcome")[-1] is None
    assert record_of(read_trials(path, outcome_range=(-999, 1))).outcome_range == (-999, 1)
    with pytest.raises(InputError, match="row 62: The outcome -999 lies far from"):
        read_trials(path, outcome_range=(0, 1))
    assert record_of(as_trials(read_trials(write(BANDIT)), outcome_range=(0, 5))).outcome_range == (0, 5)


def test_a_column_that_says_whether_feedback_was_given(write):
    phases = [times(f"a,f,1,{shown} / a,j,0,{shown}", 10) for shown in (1, 0)]
    path = write(" / ".join(["stimulus,response,correct,feedback", *phases]))
    with pytest.raises(InputError, match="'outcome': 'none'"):
        read_trials(path)
    assert "outcome" not in read_trials(path, columns={"outcome": "none"})
    assert "outcome" not in read_trials(path, where={"feedback": 1})


def test_collins_s_matrix_with_rewards_that_differ_from_the_score(tmp_path):
    matrix = np.ones((3, 17))
    matrix[:, 3], matrix[:, 12] = (1, 2, 3), (1, 0, 1)
    savemat(tmp_path / "Expe14.mat", {"expe_data": matrix})
    trials = read_trials(tmp_path / "Expe14.mat")
    assert (cells(trials, "correct"), cells(trials, "outcome")) == ([1, 1, 1], [1, 0, 1])


@pytest.mark.parametrize("responses", [("b", "c"), ("2", "1"), ("1", "0"), ("Right", "Left")])
def test_the_response_is_the_option_chosen(write, responses):
    path = write("option_1,option_2,response,outcome / a,b,{},1 / c,a,{},0".format(*responses))
    assert cells(read_trials(path), "response") == ["b", "c"]


def test_keys_that_are_no_options(write):
    with pytest.raises(InputError, match="row 2: The response 'f' is neither"):
        read_trials(write("option_1,option_2,response,outcome / a,b,f,1 / c,a,j,0"))


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("choice,gain,loss,subjID / 1,100,-250,1 / 3,50,0,1", {"outcome": [-150, 50]}),
        ("subjID,type,choice,reward / 1,12,0,0 / 1,65,1,0", {"option_1": [1, 6], "response": [2, 6]}),
        (
            "cue,keyPressed,outcome,subjID / 1,1,1,1 / 3,0,-1,1",
            {"response": ["go", "nogo"], "win": [1, 0], "stimulus": [1, 3]},
        ),
        (
            "subjID,level1_choice,level2_choice,reward / 1,1,4,1 / 1,2,1,0",
            {"state": [2, 1], "response_2": [2, 1]},
        ),
        (
            "subj_idx,split_by,response,feedback,rt,q_init / 4,0,1,1,0.8,0.5 / 4,1,0,0,0.9,0.5",
            {"stimulus": [0, 1], "outcome": [1, 0]},
        ),
    ],
)
def test_the_layouts_of_hbayesdm_and_hddm(write, lines, expected):
    trials = read_trials(write(lines))
    assert {name: cells(trials, name) for name in expected} == expected


def test_a_trial_without_its_second_response_keeps_its_first(write):
    trials = read_trials(write("response,state,response_2,rt_2,outcome / f,1,j,500,1 / j,2,-1,-1,0"))
    assert [cells(trials, name) for name in ("response", "response_2", "rt_2", "outcome")] == [
        ["f", "j"],
        ["j", None],
        [0.5, None],
        [1, None],
    ]


@pytest.mark.parametrize(
    ("names", "feedback"), [("Bild,n", "outcome"), ("cue,context", "outcome"), ("x,n", "correct")]
)
def test_an_unused_stimulus_is_not_ignored(write, names, feedback):
    lines = times("sun,1,1,1 / moon,2,1,0 / sun,2,2,0 / moon,1,2,1", 3)
    path = write(f"{names},choice,{feedback} / {lines}")
    with pytest.raises(InputError, match=rf"change within blocks: {names.split(',')[0]}.*'stimulus': 'none'"):
        read_trials(path)
    assert "stimulus" not in read_trials(path, columns={"stimulus": "none"})


def test_features(write):
    path = write("colour,shape,response,correct / red,1,f,1 / blue,1,j,0")
    joined = read_trials(path, columns={"stimulus": "colour+shape"})
    assert record_of(joined).features.loc[joined["stimulus"][1]].to_dict() == {"colour": "blue", "shape": "1"}
    options = {"columns": {"stimulus": "colour"}}
    listed = read_trials(path, features=write("label,warm / Red,yes / blue,no", "features.csv"), **options)
    assert record_of(listed).features["warm"].to_dict() == {"red": "yes", "blue": "no"}
    with pytest.raises(InputError, match="no features: blue"):
        read_trials(path, features=write("label,warm / red,yes", "features.csv"), **options)


def test_columns_that_together_tell_the_right_response_are_the_stimulus(write):
    lines = times("red,ring,f,f / blue,star,f,f / red,star,j,f / blue,ring,j,j", 3)
    trials = read_trials(write(f"Farbe,Form,correct_response,response / {lines}"))
    assert record_of(trials).features.loc["red/star"].tolist() == ["red", "star"]


@pytest.mark.parametrize(
    ("lines", "zero"), [(LEARNING, "a,0,0"), (BANDIT, "0,0")], ids=["learning", "bandit"]
)
def test_a_frequent_zero_without_times_is_asked_about(write, lines, zero):
    path = write(f"{lines} / {times(zero, 8)}")
    with pytest.raises(InputError, match="missing=0"):
        read_trials(path)
    assert read_trials(path, missing=0)["response"].isna().sum() == 8


def test_rewards_under_another_name_are_asked_about(write):
    path = write("stimulus,response,correct,points / " + times("a,f,1,1 / a,j,0,0 / a,f,1,1 / a,f,1,0", 3))
    with pytest.raises(InputError, match="'outcome': 'points'"):
        read_trials(path)
    trials = read_trials(path, columns={"outcome": "none"})
    assert "outcome" not in as_trials(trials, where={"stimulus": "a"})


def test_a_person_with_scores_and_no_outcomes_is_asked_about(write):
    path = write("participant,stimulus,response,correct,reward / 1,a,f,1,5 / 2,a,f,1,")
    with pytest.raises(InputError, match="row 3: This participant has scores"):
        read_trials(path)
    assert cells(read_trials(path, columns={"outcome": "reward"}), "outcome") == [5, None]
