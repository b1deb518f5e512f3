"""The learners of rewards, against reference values and against plain Python."""

from functools import cache
from itertools import pairwise, permutations, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import inducta
from inducta import Block, InputError, Task
from inducta.learning import environments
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
    return cache(lambda name: inducta.read_trials(shared / "rewards" / f"{name}.csv.gz"))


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


# For each learner, the range of each parameter that people are drawn from.
PEOPLE = {
    "dual-rate": {"alpha_pos": (0.1, 0.9), "alpha_neg": (0.05, 0.9), "beta": (2, 10)},
    "pearce-hall": {"kappa": (0.1, 1), "beta": (2, 10)},
    "kalman": {"beta": (2, 15), "directed": (-20, 20)},
    "volatile-kalman": {"beta": (1, 10), "noise": (0.2, 5)},
    "hgf": {"omega": (-5, -0.5), "beta": (0.3, 2.5)},
    "hidden-state": {"switch": (0.01, 0.3), "beta": (1, 6)},
    "go-no-go": {"beta_win": (1, 8), "go_win": (-2, 2), "go_lose": (-2, 2), "alpha_lose": (0.05, 0.8)},
    "two-step": {
        "alpha": (0.2, 0.9),
        "beta_mb": (0, 8),
        "beta_mf": (0, 5),
        "beta_2": (1, 8),
        "stick": (0, 2),
    },
}
SETTINGS = {"kalman": {"drift": 0.002}, "volatile-kalman": {"rate": 0.01}}


@cache
def design(task):
    task = inducta.load_task(task)
    longer = Task(environment=task.environment, groups={"1": [Block(trials=200)] * 4})
    return inducta.simulate(task.name.replace("reversal", "dual-rate"), 20, task=longer)


@pytest.mark.parametrize("name", PEOPLE)
def test_the_contract(name):
    """Simulation, trace and likelihood agree, and a fit finds the values that people were given."""
    learner, rng = get_learner(name).fix(**SETTINGS.get(name, {})), np.random.default_rng(1)
    held = {p.name: p.default for p in learner.parameters if p.free and p.name not in PEOPLE[name]}
    learner = learner.fix(**held)
    truth = pd.DataFrame({key: rng.uniform(*span, 20) for key, span in PEOPLE[name].items()})
    truth["participant"] = [str(person + 1) for person in range(20)]
    trials = inducta.simulate(learner, design=design(learner.usual_task), like=truth)

    trace = inducta.predict(learner, trials, like=truth)
    first = trace.p_response / trace.get("p_response_2", 1)
    chance = np.where(trace.response == trace.response[0], first, 1 - first)
    assert (
        abs(((trace.response == trace.response[0]) - chance).sum()) < 4 * (chance * (1 - chance)).sum() ** 0.5
    )

    fit = inducta.fit(learner, trials, starts=3, jobs=1)
    at_truth, at_fit = (
        each.groupby("participant", sort=False).log_p_response.sum().to_numpy()
        for each in (trace, inducta.predict(learner, trials, like=fit))
    )
    np.testing.assert_allclose(fit.table.log_likelihood, at_fit, rtol=1e-9)
    assert (at_fit > at_truth - 0.01).all()
    for key, (low, high) in PEOPLE[name].items():
        assert truth[key].corr(fit.table[key], method="spearman") > 0.7, key
        assert abs((fit.table[key] - truth[key]).median()) < 0.1 * (high - low), key


@given(st.lists(st.tuples(st.integers(1, 3), st.integers(0, 1)), min_size=1, max_size=5))
def test_hidden_state_against_every_path(rows):
    trials = pd.DataFrame(rows, columns=["response", "outcome"])
    found = inducta.predict("hidden-state", trials, task=Task(responses=[1, 2, 3]), switch=0.2, p_other=0.3)
    weights = np.zeros(3)
    for path in product(range(3), repeat=len(rows)):
        weight = np.prod([0.8 if a == b else 0.1 for a, b in pairwise(path)])
        for best, (response, outcome) in zip(path, rows[:-1], strict=False):
            win = 0.8 if best == response - 1 else 0.3
            weight *= win if outcome else 1 - win
        weights[path[-1]] += weight
    assert found.belief.iloc[-1] == pytest.approx(weights[rows[-1][0] - 1] / weights.sum())


def test_forgetful_bayes_can_be_the_exact_observer_of_noisy_feedback():
    task = Task(grid=(1, 4), environment=environments.mappings(valid=0.8), groups={"1": [Block(trials=40)]})
    trials = inducta.simulate("q-learning", 1, task=task)
    strength = 1.0001 * np.log(4) / (5 + np.log(4))
    values = {
        "gain": strength,
        "loss": strength,
        "accumulate": 1,
        "decay": 0,
        "habit": 0,
        "lapse": 0,
        "avoid": 0,
    }
    every, expected = np.array(list(permutations(range(1, 5)))), []
    weights = np.ones(len(every))
    for row in trials.itertuples():
        agrees = every[:, row.stimulus - 1] == row.response
        expected.append(weights[agrees].sum() / weights.sum())
        weights *= np.where(agrees == bool(row.outcome), 0.8, 0.2)
    assert (trials.outcome != trials.correct).any()
    np.testing.assert_allclose(inducta.predict("forgetful-bayes", trials, **values).p_response, expected)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("hgf", "just two outcomes"),
        ("hierarchical-bayes", "right or wrong"),
        ("two-step", "`state`"),
        ("go-no-go", "one of them nogo"),
    ],
)
def test_a_learner_refuses_a_design_that_it_cannot_take(name, message):
    with pytest.raises(InputError, match=message):
        inducta.predict(name, pd.DataFrame({"response": [1, 2, 1], "outcome": [3, 5, 9]}))
