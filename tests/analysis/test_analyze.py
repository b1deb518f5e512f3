from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import savgol_filter

from inducta.errors import InputError
from inducta.learning.analysis import (
    analyze,
    block_table,
    facilitation_ratios,
    facilitation_tests,
    signed_rank,
)
from inducta.learning.analysis.courses import smoothed
from inducta.learning.task import Block, Task, braun2010
from inducta.learning.trials import read_trials
from inducta.workflow import simulate

COLUMNS = ["participant", "block", "stimulus", "response", "correct"]


@pytest.fixture(scope="module")
def simulated():
    return simulate("hierarchical-bayes", 20, seed=1, jobs=1)


def count_by_definition(pairs):
    """Stimulus s goes with response s, and response 0 is a miss."""
    given, known, streak = set(), set(), set()
    repeated = forgotten = either = criterion = 0
    for place, (stimulus, response) in enumerate(pairs, 1):
        if response == stimulus:
            known.add(stimulus)
            streak.add(stimulus)
            criterion = criterion or place * (streak == {stimulus for stimulus, _ in pairs})
        elif response:
            streak = set()
            repeated += (stimulus, response) in given
            forgotten += stimulus in known
            either += (stimulus, response) in given or stimulus in known
            given.add((stimulus, response))
    return [len(pairs), repeated, forgotten, len(pairs) - either, criterion]


STREAM = st.lists(st.tuples(st.integers(1, 3), st.integers(0, 3)), max_size=15)


@given(st.lists(STREAM, min_size=4, max_size=4))
def test_counts_follow_their_definitions(streams):
    streams = [[(1, 2), (2, 2), (3, 1), *stream] for stream in streams]
    rows = [
        (index // 2, index % 2, stimulus, response or None, stimulus == response, place)
        for index, stream in enumerate(streams)
        for place, (stimulus, response) in enumerate(stream)
    ]
    interleaved = pd.DataFrame(rows, columns=[*COLUMNS, "trial"]).sort_values(
        ["block", "trial", "participant"]
    )
    names = [
        "trials",
        "repeated_errors",
        "forgotten_responses",
        "trials_without_forgetting",
        "criterion_trial",
    ]
    assert block_table(interleaved)[names].fillna(0).to_numpy().tolist() == list(
        map(count_by_definition, streams)
    )


def test_the_paper_s_tables(simulated):
    result = analyze(simulated, jobs=1)
    lengths = simulated.groupby(["group", "participant", "mapping"], observed=True).size().unstack()
    assert (result.blocks["criterion_trial"] == result.blocks["trials"]).all()
    assert result.tests["test"].value_counts().to_dict() == {"signed-rank": 30, "rank-sum": 6}
    for test in result.tests.query("test == 'signed-rank'").itertuples():
        assert test.p == signed_rank(lengths.loc[test.group, test.a] - lengths.loc[test.group, test.b]).p
    ratio = lengths["left-shift"] / lengths["right-shift"]
    median = result.facilitation.set_index("comparison")["median"]["second shift / first shift"]
    assert median == pytest.approx(np.median([*ratio["1"], *1 / ratio["2"]]))
    assert result.blocks["ideal_errors"].sum() == pytest.approx(result.blocks["errors"].sum(), rel=0.1)


def test_mappings_and_groups_are_recognised_without_their_columns(simulated):
    names = ["participant", "group", "mapping", "trials", "status"]
    bare = pd.DataFrame(simulated[COLUMNS].astype(str).to_dict("list"))
    pd.testing.assert_frame_equal(block_table(bare)[names], block_table(simulated)[names])


@pytest.mark.parametrize("stated", [True, False])
def test_an_unfinished_block_is_no_time_to_criterion(simulated, stated):
    cut = simulated.iloc[:-3].astype({"block_status": str})
    cut.loc[(cut["participant"] == cut["participant"].iloc[-1]) & (cut["block"] == 6), "block_status"] = (
        "abandoned"
    )
    result = analyze(cut if stated else cut.drop(columns="block_status"), jobs=1)
    assert result.blocks["status"].tolist() == ["complete"] * 119 + ["abandoned"]
    assert result.facilitation["participants"].tolist() == [19, 19, 20, 20]
    assert "block 6 (abandoned" in result.warnings[0]


def test_blocks_of_fixed_length_are_compared_by_errors():
    task = replace(braun2010(), groups={"1": [Block("right-shift", 40), Block("left-shift", 40)]})
    trials = simulate("hierarchical-bayes", 30, task=task, seed=0, jobs=1)
    ratios = facilitation_ratios(block_table(trials, task))
    assert ratios["denominator"].mean() == pytest.approx(1 - trials.query("block == 1")["correct"].mean())
    assert facilitation_tests(ratios)["p"].item() < 0.001


def test_errors_that_fit_the_previous_structure():
    # After the right shift, 1 -> 2 and 1 -> 3 are both shifts, and 1 -> 4 is none.
    rows = [("p", 1, 1, 2, 1, "right-shift")]
    rows += [("p", 2, 1, response, response == 7, "horizontal-mirror") for response in (2, 3, 4, 4, 7, 3)]
    totals = analyze(pd.DataFrame(rows, columns=[*COLUMNS, "mapping"]), "braun2010").error_course.sum()
    assert totals[["errors_after", "errors_fitting"]].tolist() == [5, 3]
    assert totals[["repeated_errors", "repeated_errors_fitting", "forgotten_responses_fitting"]].tolist() == [
        2,
        1,
        1,
    ]


def test_impossible_feedback_is_named():
    trials = pd.DataFrame([("p", 1, 1, 2, 1), ("p", 1, 1, 2, 0), ("p", 1, 2, 1, 1)], columns=COLUMNS)
    with pytest.raises(InputError, match=r"row 2 \(participant p"):
        analyze(trials, "braun2010")
    result = analyze(trials)
    assert "row 2 (participant p" in result.warnings[0]
    assert "ideal observer is left out" in result._repr_html_()


def test_people_with_keys_of_their_own_have_the_same_ideal_observer():
    task = Task(stimuli="abc", responses="fgh", groups={"1": [Block(trials=12)]})
    trials = pd.DataFrame(
        simulate("hierarchical-bayes", 3, task=task, seed=0, jobs=1)[COLUMNS].to_dict("list")
    )
    other_hand = trials["response"].replace({"f": "j", "g": "k", "h": "l"})
    mixed = trials.assign(response=other_hand.where(trials["participant"] == "3", trials["response"]))
    same, own = (analyze(each, jobs=1).blocks for each in (trials, mixed))
    assert same["ideal_errors"].notna().all()
    pd.testing.assert_frame_equal(own, same)


def test_smoothing_is_savitzky_golay():
    values = np.random.default_rng(0).random(40)
    np.testing.assert_allclose(smoothed(values), savgol_filter(values, 11, 1))


def test_the_command_on_du_s_people(shared, cli, tmp_path):
    result = cli("analyze", shared / "learning/du/criterion_blocks.csv", "--out", tmp_path)
    assert result.status == 0
    assert "28 participants" in result.err
    blocks = pd.read_csv(tmp_path / "blocks.csv")
    assert (len(blocks), blocks["trials"].sum()) == (56, 9454)
    assert set(blocks["status"]) == {"complete"}
    assert "participant 128, block 2 (complete at 1,000 trials)" in result.err
    assert blocks["errors"].sum() > blocks["ideal_errors"].sum() > 0
    assert pd.read_csv(tmp_path / "tests.csv")["n"].item() == 28
    assert "ideal observer" in (tmp_path / "curves.svg").read_text()


def test_other_designs_get_the_parts_that_apply(shared):
    collins = analyze(shared / "learning/collins/fmri.csv", jobs=1)
    third = collins.curves.query("presentation == 3").set_index("curve")["people"]
    assert third["set size 1"] > third["set size 6"]
    assert set(collins.tests["measure"]) == {"error_rate"}
    options = {"columns": {"stimulus": "StimulusNum"}, "where": {"trial_type": "feedback"}}
    bids = analyze(read_trials(shared / "learning/bids", **options), jobs=1)
    assert (len(bids.blocks), bids.blocks["missed"].sum(), len(bids.tests)) == (17, 80, 0)
    figures = {"learning-by-block", "curves", "errors"}
    assert set(collins.report.figures) == {*figures, "reaction-times"}
    assert figures <= set(bids.report.figures)
