"""The counts are those that the data's sources state."""

import pandas as pd
import pytest

from inducta.learning.trials import read_trials
from inducta.tables import read_table

DU = {"stimulus": "stim_val", "response": "actual_press", "block": "remap"}
BIDS = {"columns": {"stimulus": "StimulusNum"}, "where": {"trial_type": "feedback"}}


@pytest.mark.parametrize(
    ("path", "options", "counts"),
    [
        ("learning/du/criterion_blocks.csv", {}, {"people": 28, "trials": 9454, "keys": 8, "missed": 0}),
        ("learning/collins/cf12.csv", {"min_rt": 0.15}, {"people": 79, "trials": 52911, "keys": 3}),
        ("learning/collins/fmri.csv", {}, {"people": 26, "keys": 3, "missed": 533}),
        ("learning/collins/dev.csv.gz", {}, {"people": 300, "keys": 3}),
        ("learning/bids", BIDS, {"people": 17, "trials": 1699, "missed": 80, "keys": 2, "stimuli": 14}),
        (
            "exports/pavlovia_du_8key.csv",
            {"columns": DU, "where": {"block_type": "CR"}},
            {"people": 1, "trials": 146, "right": 126, "blocks": 2},
        ),
        ("exports/pavlovia_du_8key.csv", {"columns": DU, "where": {"block_type": "TR"}}, {"missed": 56}),
        ("exports/psychopy2024_lexical.csv", {"columns": {"stimulus": "text"}}, {"trials": 310, "keys": 2}),
        ("exports/opensesame3_arithmetic.csv", {}, {"trials": 272, "right": 226}),
        ("exports/jspsych8_timeout.json", {}, {"trials": 1, "missed": 1}),
    ],
)
def test_counts(shared, path, options, counts):
    trials = read_trials(shared / path, **options)
    names = {"people": "participant", "keys": "response", "stimuli": "stimulus", "blocks": "block"}
    found = {name: trials[column].nunique() for name, column in names.items()}
    found |= {
        "trials": len(trials),
        "right": trials["correct"].sum(),
        "missed": trials["correct"].isna().sum(),
    }
    assert {name: found[name] for name in counts} == counts
    assert not (trials["rt"].dropna() > 200).any()


def test_the_published_matrix_equals_its_tidy_copy(shared):
    tidy, published = read_trials(shared / "learning/collins/cf12.csv"), read_trials("collins2012")
    columns = tidy.columns.drop(["source_file", "source_row", "inducta_key"])
    pd.testing.assert_frame_equal(tidy[columns], published[columns], atol=1e-5)


def test_files_that_show_only_a_format(shared):
    assert read_table(shared / "exports/eprime_dataaid_export.txt").frame.shape == (72, 102)
    assert read_table(shared / "exports/jspsych8_keyboard.csv").text("response").tolist()[:3] == [
        "",
        "null",
        "y",
    ]
