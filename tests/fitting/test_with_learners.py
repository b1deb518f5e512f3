"""What a learner's scorer tells a fit."""

import numpy as np
import pandas as pd

import inducta


def test_carry_is_neither_fitted_nor_charged_in_the_first_block():
    task = inducta.Task(grid=(2, 2), groups={"1": [inducta.Block("random", 20)] * 2})
    fit = inducta.fit("q-learning", inducta.simulate("q-learning", 2, task=task), by="block", starts=1)
    assert fit.table["n_parameters"].tolist() == [2, 2, 3, 3]
    assert "carry cannot matter in block 1, so it was not fitted there." in fit.notes


def test_reading_options_reach_the_reader_and_like_reuses_the_outcome_range(tmp_path):
    random = np.random.default_rng(0)
    trials = pd.DataFrame(
        {
            "participant": np.repeat(["a", "b", "c"], 30),
            "pressed": random.integers(1, 3, 90),
            "outcome": random.choice([10, 50], 90),
        }
    )
    trials.to_csv(file := tmp_path / "trials.csv", index=False)
    reading = {"columns": {"response": "pressed"}, "where": {"participant": ["a", "b"]}}
    fit = inducta.fit("q-learning", file, starts=1, outcome_range=(0, 100), **reading)
    assert fit.record.files == (str(file),)
    recovery = inducta.recover("q-learning", file, like=fit, participants=4, starts=1, **reading)
    assert recovery.truths["q-learning"]["alpha"].tolist() == fit.table["alpha"].tolist() * 2
    assert recovery.fits["q-learning"].about.reused == {"outcome_range": [0, 100]}
