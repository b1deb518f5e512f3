"""One contract for every learner, and each against its published values."""

import os
import pickle
import signal
import threading
from dataclasses import replace

import cloudpickle
import numpy as np
import pandas as pd
import pytest

import inducta
from inducta import Block, InputError, Task
from inducta.learning.learners import get_learner

NAMES = ("network", "q-learning", "flat-bayes", "hierarchical-bayes", "forgetful-bayes", "rlwm", "wm-habit")
SHORT = replace(
    inducta.load_task(), groups={"1": [Block(m, 60) for m in ("right-shift", "left-shift", "random")]}
)
NOISY = {
    "network": {"beta": 4},
    "q-learning": {"alpha": 0.4, "beta": 6},
    "flat-bayes": {"lapse": 0.1},
    "hierarchical-bayes": {"lapse": 0.1},
}


@pytest.mark.parametrize("name", NAMES)
def test_simulation_likelihood_and_trace_agree(name):
    learner = get_learner(name).fix(**NOISY.get(name, {}))
    trials = inducta.simulate(learner, 130, task=SHORT, seed=3, jobs=1)
    pd.testing.assert_frame_equal(trials, inducta.simulate(learner, 130, task=SHORT, seed=3, jobs=2))
    assert not trials.equals(inducta.simulate(learner, 130, task=SHORT, seed=4))

    # Simulated answers are right as often as the trace says that they should be.
    traced = inducta.predict(learner, trials)
    variance = (traced.p_correct * (1 - traced.p_correct)).sum()
    assert abs((traced.correct - traced.p_correct).sum()) < 4 * variance**0.5

    # Parameter sets scored side by side get what each gets alone, in any company.
    scorer, rng = learner.bind(trials), np.random.default_rng(0)
    people = np.array([0] * 11 + [5, 0, 129])
    values = np.array([[rng.uniform(p.lower, p.upper) for p in learner.parameters] for _ in people])
    alone = [
        np.nansum(scorer.select(np.array([i])).pointwise(v[None]))
        for i, v in zip(people, values, strict=True)
    ]
    np.testing.assert_allclose(scorer.log_likelihood(people, values), alone, rtol=1e-10)
    copy = pickle.loads(cloudpickle.dumps(scorer))
    assert (
        copy.log_likelihood(people[::-1], values[::-1])[::-1] == scorer.log_likelihood(people, values)
    ).all()


@pytest.mark.parametrize("name", NAMES)
def test_simulate_then_fit(name):
    """The fit is at least as good as the truth, and better only by what chance allows."""
    learner = get_learner(name).fix(**NOISY.get(name, {}))
    trials = inducta.simulate(learner, 4, task=SHORT, seed=1)
    truth = inducta.predict(learner, trials).groupby("participant").log_p_response.sum()
    gain = inducta.fit(name, trials, starts=3).table.set_index("participant").log_likelihood - truth
    assert gain.min() > -0.01
    assert gain.mean() < 8


@pytest.mark.parametrize(
    ("name", "medians", "tolerance"),
    [
        ("flat-bayes", (60, 39, 39), 2),
        ("hierarchical-bayes", (60, 39, 24), 2),
        ("network", (512, 518, 513), 12),
        ("q-learning", (606, 592, 598), 45),
    ],
)
def test_reference_medians(name, medians, tolerance):
    conditions = [("identity", "random"), ("identity", "right-shift"), ("right-shift", "left-shift")]
    for (before, mapping), expected in zip(conditions, medians, strict=True):
        task = replace(inducta.load_task(), initial=before, groups={"1": [mapping]})
        lengths = (
            inducta.simulate(name, 1000, task=task, **({} if "bayes" in name else {"primed": 1}))
            .groupby("participant")
            .size()
        )
        assert lengths.median() == pytest.approx(expected, abs=tolerance)


@pytest.mark.parametrize("dataset", ["cf12.csv", "fmri.csv", "dev.csv.gz"])
def test_collins_published_log_likelihoods(shared, dataset):
    trials = inducta.read_trials(shared / "learning/collins" / dataset, min_rt=0.15)
    published = pd.read_csv(shared / "learning/collins/published_fits.csv", dtype={"participant": str})
    published = published[published.dataset == dataset.split(".")[0]]
    assert set(published.model) == {2, 6, 8, 9, 26}
    for number, fits in published.groupby("model"):
        learner = get_learner("wm-habit" if number == 26 else "rlwm")
        scorer = learner.bind(trials)
        fits = (
            fits.set_index("participant")
            .loc[scorer.participants]
            .assign(bias_ratio=float(number not in (2, 8)), carry=0)
        )
        found = scorer.log_likelihood(np.arange(len(fits)), fits[learner.names].to_numpy())
        np.testing.assert_allclose(found, fits.loglik, atol=1e-8, rtol=0)


def test_q_learning_matches_the_reference_fits(shared):
    trials = inducta.read_trials(shared / "learning/collins/cf12.csv", min_rt=0.15)
    fits = pd.read_csv(shared / "learning/collins/reference_fits_cf12.csv").query("model == 'q_basic'")
    scorer = get_learner("q-learning").bind(trials)
    assert scorer.inert == {"carry", "primed"}
    found = scorer.log_likelihood(
        np.arange(79), fits.assign(carry=1, primed=0)[scorer.learner.names].to_numpy()
    )
    np.testing.assert_allclose(found, fits.loglik, atol=1e-8)


def test_one_pass_of_an_ideal_observer_serves_every_lapse_rate():
    trials = inducta.simulate("hierarchical-bayes", 3, lapse=0.1)
    scorer, counted = get_learner("hierarchical-bayes").bind(trials), trials.trial.to_numpy() % 2 == 0
    people, lapses = np.array([2, 0, 2, 1]), [0.05, 0.3, 1, 0]
    expected = [
        inducta.predict("hierarchical-bayes", trials, lapse=lapse)
        .log_p_response[counted & (trials.participant == str(person + 1))]
        .sum()
        for person, lapse in zip(people, lapses, strict=True)
    ]
    values = np.column_stack([[0.99] * 4, lapses])
    np.testing.assert_allclose(scorer.log_likelihood(people, values, counted), expected)
    some = scorer.select(np.array([2, 0]))
    assert (some.log_likelihood([0, 1], values[:2]) == scorer.log_likelihood([2, 0], values[:2])).all()


def test_a_sharp_softmax_keeps_its_log_probability():
    trials = pd.DataFrame({"stimulus": 1, "response": [1, 2, 2], "correct": [1, 0, 0]})
    learner = get_learner("q-learning").fix(alpha=1, beta=1000)
    assert inducta.predict(learner, trials).log_p_response.tolist() == pytest.approx(
        [np.log(0.5), -500, -1000]
    )
    assert learner.bind(trials).log_likelihood([0], learner.defaults[None]) == pytest.approx(
        np.log(0.5) - 1500
    )


def test_carry_moves_a_table_part_of_the_way_back():
    trials = pd.DataFrame({"block": [1, 2], "stimulus": 1, "response": 1, "correct": 1})
    task = Task(stimuli=[1], responses=[1, 2])
    for carry in (0, 0.3, 1):
        found = inducta.predict(
            "q-learning", trials, task=task, alpha=1, beta=2, carry=carry
        ).p_response.iloc[1]
        assert found == pytest.approx(1 / (1 + np.exp(-2 * 0.5 * carry)))


def test_the_network_learns_the_right_response_after_an_error():
    trials = pd.DataFrame({"stimulus": 1, "response": [1, 2], "correct": [0, 1], "correct_response": 2})
    found = inducta.predict("network", trials, task=Task(stimuli=[1], responses=[1, 2, 3]), alpha=1, beta=2)
    assert found.p_response.iloc[1] == pytest.approx(np.exp(2) / (np.exp(2) + 2))


def test_ctrl_c_stops_compiled_work():
    """These people would take about a minute."""
    squares = np.arange(3_000) % 20 + 1
    trials = pd.DataFrame({"stimulus": squares, "response": squares, "correct": 0})
    trials = pd.concat([trials.assign(participant=person) for person in "ab"], ignore_index=True)
    scorer = get_learner("forgetful-bayes").bind(trials, Task(grid=(4, 5)))
    inducta.predict("forgetful-bayes", trials[:1], task=Task(grid=(4, 5)))
    before, timer = threading.enumerate(), threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT))
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores Ctrl-C.
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        scorer.trace(np.tile(scorer.learner.defaults, (2, 1)))
    signal.signal(signal.SIGINT, handler)
    assert set(threading.enumerate()) <= {*before, timer}


def test_bad_requests_are_named(cli, tmp_path):
    for arguments, message in {
        ("q-lerning",): "Did you mean 'q-learning'",
        ("rlwm", "--set", "K=2.5"): "K must be a whole number",
        ("network", "--set", "alpha=2"): "alpha must lie between 0 and 1",
        ("network", "--set", "gamma=2"): "no network parameter 'gamma'",
        ("network", "--participants", "0"): "participants must be from 1",
        ("network", "--task", "absent.toml"): "neither a file nor one of braun2010",
    }.items():
        result = cli("simulate", *arguments, "--out", tmp_path / "x.csv")
        assert result.status == 1
        assert message in result.err
    with pytest.raises(InputError, match="the limit is"):
        inducta.simulate("network", 1000, task=Task(grid=(3, 3), groups={"1": [Block(trials=10**6)]}))
