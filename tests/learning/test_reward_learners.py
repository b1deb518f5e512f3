"""The learners of rewards, against reference values and against plain Python."""

import pandas as pd
import pytest

import inducta
from inducta.learning.learners import get_learner

VKF = {"rate": 0.2, "volatility": 0.1, "noise": 0.5}
# Participant 1's log-likelihoods, from implementations that share no code with Inducta.
REFERENCE = [
    ("q-learning", "gershman2018", {"alpha": 0.3, "beta": 10}, -115.469231),
    ("q-learning", "rlwmp", {"alpha": 0.3, "beta": 5}, -706.920578),
    ("dual-rate", "reversal", {"alpha_pos": 0.6, "alpha_neg": 0.3, "beta": 5, "stick": 0.5}, -101.961710),
    ("pearce-hall", "reversal", {"kappa": 0.6, "eta": 0.3, "beta": 5}, -103.355200),
    (
        "kalman",
        "gershman2018",
        {"beta": 5, "directed": 5, "random": 1, "noise": 0.01, "drift": 0.001},
        -100.554222,
    ),
    ("volatile-kalman", "gershman2018", VKF | {"beta": 10}, -106.007928),
    ("volatile-kalman", "volatility", VKF | {"beta": 2, "binary": 1}, -120.654172),
    ("hgf", "volatility", {"omega": -2, "beta": 0.5}, -121.280643),
    ("hgf", "volatility", {"omega": -2, "beta": 0.5, "levels": 3, "omega_3": -3}, -121.360245),
    ("hidden-state", "reversal", {"switch": 0.1, "p_best": 0.8, "p_other": 0.3, "beta": 3}, -95.551950),
    (
        "go-no-go",
        "gonogo",
        {
            "beta_win": 7,
            "beta_lose": 6,
            "go_win": 1,
            "go_lose": 0.2,
            "alpha_win": 0.3,
            "alpha_lose": 0.4,
            "lapse": 0.1,
        },
        -361.329022,
    ),
    (
        "two-step",
        "twostep",
        {"alpha": 0.5, "beta_mb": 3, "beta_mf": 2, "beta_2": 4, "trace": 0.6, "stick": 1, "skip": 9},
        -174.139003,
    ),
]


@pytest.fixture(scope="module")
def real(shared):
    read = {}
    return lambda name: (
        read.setdefault(name, None)
        if name in read
        else read.setdefault(name, inducta.read_trials(shared / "rewards" / f"{name}.csv.gz"))
    )


@pytest.mark.parametrize(("name", "data", "values", "expected"), REFERENCE)
def test_reference_log_likelihoods(real, name, data, values, expected):
    trials = real(data)
    trace = inducta.predict(name, trials, **values)
    assert trace.log_p_response[trace.participant == "1"].sum() == pytest.approx(expected, abs=1e-6)

    learner = get_learner(name).fix(**values).for_data(trials)
    scorer = learner.bind(trials)
    person = scorer.participants.index("1")
    assert scorer.log_likelihood([person], learner.defaults[None]) == pytest.approx(expected, abs=1e-6)
    assert scorer.machines[0].in_lanes


def test_two_step_gives_the_published_log_likelihoods(real, shared):
    published = pd.read_csv(shared / "rewards/twostep_published.csv")
    trace = inducta.predict("two-step", real("twostep"), like=published, skip=9)
    assert trace.log_p_response.sum() == pytest.approx(-27557.12, abs=0.01)
