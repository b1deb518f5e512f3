from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from inducta.learning.analysis import analyze, block_table, facilitation_ratios, facilitation_tests
from inducta.learning.analysis.comparisons import pairwise_tests, quartiles
from inducta.learning.task import Block, Task

TASK = Task("two", ["a", "b"], ["f", "j"], max_trials=60)


def trials_of(lengths, ending=None):
    """Blocks of these lengths. Only the last two trials are right, and none in a block of `ending`."""
    rows = []
    for person, own in enumerate(lengths):
        for block, length in enumerate(own, 1):
            for trial in range(length):
                right = trial >= length - 2 and length != ending
                rows.append(
                    (f"p{person}", block, "ab"[trial % 2], "fj"[(trial + (not right)) % 2], int(right))
                )
    return pd.DataFrame(rows, columns=["participant", "block", "stimulus", "response", "correct"])


def test_capped_blocks_rank_above_all_finished_ones():
    lengths = [(60, 50), (60, 58), (60, 20), (60, 31), (60, 44), (60, 60), (12, 59), (20, 11), (25, 21)]
    result = analyze(trials_of(lengths, ending=60), TASK, jobs=1)
    test = result.tests.iloc[0]
    differences = np.array([1e9] * 5 + [-47, 9, 4])
    exact = stats.wilcoxon(differences, method=stats.PermutationMethod())
    assert (test["median_a"], test["median_b"], test["n"]) == (np.inf, 44, 8)
    assert test["p"] == pytest.approx(exact.pvalue)
    assert result.facilitation[["participants", "median"]].to_numpy().tolist() == [[9, 0]]
    assert result.report.tables["conditions"]["capped"].tolist() == [6, 1]
    assert "rank above" in result.warnings[0]


@given(st.lists(st.integers(1, 9), min_size=1, max_size=9), st.integers(0, 6))
def test_quartiles_are_those_of_any_large_value_in_place_of_infinity(values, capped):
    large = np.quantile([*values, *[1e9] * capped], [0.25, 0.5, 0.75])
    assert quartiles(np.array([*values, *[np.inf] * capped])) == pytest.approx(
        np.where(large > 9, np.inf, large)
    )


@pytest.mark.parametrize("longest", [500, 2000])
def test_a_round_length_is_no_cap(longest):
    trials = trials_of([(longest, 30), (21, longest), (40, 33), (52, 17)])
    trials.loc[trials.groupby(["participant", "block"]).cumcount(ascending=False) == 1, ["correct"]] = 0
    trials["response"] = np.where((trials["stimulus"] == "a") == (trials["correct"] == 1), "f", "j")
    assert set(block_table(trials)["status"]) == {"complete"}
    told = block_table(trials, replace(TASK, max_trials=longest))
    assert told.query("status == 'capped'")["trials"].tolist() == [longest] * 2


def test_blocks_that_never_meet_the_criterion_of_the_others_are_capped():
    lengths = [(47, 12), (47, 47), (47, 9), (47, 30), (22, 47)]
    blocks = block_table(trials_of(lengths, ending=47))
    assert (blocks["status"] == "capped").tolist() == [n == 47 for own in lengths for n in own]
    assert set(blocks["measure"]) == {"trials"}


@pytest.mark.parametrize("stated", [True, False])
@pytest.mark.parametrize("task", [None, replace(TASK, groups={"1": [Block(trials=30)] * 2})])
@pytest.mark.parametrize("unfinished", [(11,), (30, 11)])
def test_one_person_mid_run_does_not_hide_a_fixed_length(stated, task, unfinished):
    trials = trials_of([(30, 30), (30, 30), unfinished], ending=11)
    trials["group"] = trials["participant"].map({"p0": "A", "p1": "B", "p2": "A"})
    early = trials.groupby(["participant", "block"]).cumcount() < 2
    trials.loc[early, "correct"], trials.loc[early, "response"] = (
        1,
        trials["stimulus"].map({"a": "f", "b": "j"}),
    )
    if stated:
        trials["block_status"] = ["complete"] * (len(trials) - 11) + ["running"] * 11
    blocks = block_table(trials if task is None else trials.drop(columns="group"), task)
    assert (blocks["status"] != "complete").tolist() == (blocks["trials"] == 11).tolist()
    assert facilitation_ratios(blocks)["numerator"].tolist() == pytest.approx([26 / 30] * 2)


def test_a_block_table_means_the_same_after_it_was_saved(tmp_path):
    trials = trials_of([(30, 30)] * 4, ending=30)
    blocks = block_table(trials)
    blocks.to_csv(tmp_path / "blocks.csv", index=False)
    again = pd.read_csv(tmp_path / "blocks.csv")
    assert facilitation_ratios(again)["numerator"].tolist() == [1] * 4
    assert facilitation_tests(facilitation_ratios(again))["p"].item() == 1
    assert pairwise_tests(again, "error_rate")["median_a"].item() == 1
