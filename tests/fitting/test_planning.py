import numpy as np
import pandas as pd
import pytest
from fitting.toys import ONE, TWO, tosses
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.stats import binom

import inducta
from inducta.fitting.power import Effect, power_table
from inducta.learning.analysis import found_negative, signed_rank
from inducta.workflow.facilitation import facilitation_effects


def test_parameters_recover_and_intervals_cover():
    found = inducta.recover(TWO, participants=200, starts=2).parameters
    # For a uniform p and 50 tosses, r² = var(p) / (var(p) + E[p(1 - p)] / 50).
    assert found["r"][0] == pytest.approx(np.sqrt(1 / (1 + 2 / 50)), abs=0.01)
    assert found["coverage"].to_numpy() == pytest.approx(0.95, abs=0.04)


def test_confusion_and_power_follow_from_the_true_values(tmp_path):
    like = pd.DataFrame({"model": ["two", "one"], "p": [0.1, 0.5], "q": [0.9, None]})
    recovery = inducta.recover([TWO, ONE], participants=12, like=like, starts=2)
    confusion = recovery.confusion.set_index(["simulated", "fitted"])["bic"]
    assert confusion["two", "two"] == 1
    assert confusion["one", "one"] > 0.8
    recovery.write(tmp_path)
    assert {"recovery.csv", "confusion.svg"} <= {file.name for file in tmp_path.iterdir()}
    # If all n people are certain, the omnibus risk is 1 / (1 + 2ⁿ / (n + 1)): 0.099 at 6 and 0.059 at 7.
    power = inducta.power([TWO, ONE], like=like, pool=6, participants=[5, 6, 7, 8], starts=2)
    assert power.needed.set_index("effect")["participants"]["two is selected"] == 7
    with pytest.raises(inducta.InputError, match="row 1: p must be from 0 to 1"):
        inducta.recover(TWO, like=like.assign(p=2))


def test_recovery_in_peoples_own_design():
    recovery = inducta.recover(TWO, tosses(x=(3, 7, 20, 1), y=(1, 1, 1, 1)))
    assert recovery.fits["two"].table[["participant", "n_trials"]].to_numpy().tolist() == [
        ["x", 31],
        ["y", 4],
    ]


def test_power_of_a_sign_test_is_binomial():
    pool = np.arange(400) < 280
    table = power_table({"sign": Effect(pool, lambda drawn: drawn.sum(axis=1) >= 15)}, [20], seed=0, jobs=1)
    assert table["power"][0] == pytest.approx(binom.sf(14, 20, 0.7), abs=0.04)
    error = 20 * binom.pmf(14, 19, 0.7) * np.sqrt(0.7 * 0.3 / 400)  # by the delta method
    assert table["upper"][0] - table["power"][0] == pytest.approx(error, rel=0.25)


@given(arrays(int, (5, 14), elements=st.integers(-6, 2)), st.sampled_from([0.01, 0.05, 0.3]))
def test_the_quick_signed_rank_verdict_is_the_exact_one(rows, alpha):
    tests = [signed_rank(row) for row in rows]
    expected = [test.p < alpha and test.statistic < test.n * (test.n + 1) / 4 for test in tests]
    assert found_negative(rows.astype(float), alpha=alpha).tolist() == expected


def test_people_who_fail_the_first_block_and_finish_the_second_show_facilitation():
    task = inducta.Task(grid=(2, 2), groups={"1": [inducta.Block("random")] * 2})
    trials = inducta.simulate("q-learning", 6, task=task, alpha=0.5, beta=20, carry=0)
    trials["block_status"] = np.where(trials["block"] == 1, "capped", "complete")
    (effect,) = facilitation_effects(trials, task, 0.05).values()
    assert effect.pool.tolist() == [-np.inf] * 6
    # n people who all improve give p = 2 / 2ⁿ.
    assert power_table({"": effect}, [5, 6], seed=0, jobs=1)["power"].tolist() == [0, 1]
