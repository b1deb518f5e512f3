"""The manual's table of learners, and what it says of hBayesDM's models."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

import inducta
from inducta.learning.learners import NAMES


def test_every_learner_has_one_full_row():
    text = (Path(__file__).parents[2] / "docs" / "catalogue.md").read_text(encoding="utf-8")
    named = re.findall(r"^\| \[`([\w-]+)`\]\(\S+\)(?: \| [^|]+){3} \|$", text, re.MULTILINE)
    assert sorted(named) == sorted(NAMES)


@pytest.mark.parametrize(
    ("name", "rates", "rewarded", "punished"),
    [("q-learning", {"alpha": 0.3}, 0.3, 0.3), ("dual-rate", {"alpha_pos": 0.6, "alpha_neg": 0.2}, 0.6, 0.2)],
)
def test_hbayesdms_models_are_these_with_twice_the_beta(name, rates, rewarded, punished):
    """`bandit2arm_delta` and `prl_rp` of hBayesDM 1.1.1: values start at 0, and outcomes are -1 or 1."""
    rng, tau = np.random.default_rng(0), 1.7
    trials = pd.DataFrame({"subjID": 1, "choice": rng.choice([1, 2], 40), "outcome": rng.choice([-1, 1], 40)})
    values, expected = np.zeros(2), []
    for option, outcome in zip(trials.choice - 1, trials.outcome, strict=True):
        expected.append(softmax(tau * values)[option])
        values[option] += (rewarded if outcome > 0 else punished) * (outcome - values[option])
    np.testing.assert_allclose(inducta.predict(name, trials, beta=2 * tau, **rates).p_response, expected)
