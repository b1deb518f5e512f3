"""The Bayesian learners against enumeration of every mapping."""

from math import perm

import numpy as np
import pandas as pd
import pytest
from enumeration import Enumeration
from hypothesis import given
from hypothesis import strategies as st

import inducta
from inducta import Block, InputError, Structure, Task
from inducta.learning import structures
from inducta.learning.learners import get_learner
from inducta.learning.procedure import Run

IDEAL = ["hierarchical-bayes", "flat-bayes"]


def stream(task, seed, accuracy=0.4):
    """Trials of someone who is right now and then, and otherwise guesses."""
    rng, run, rows = np.random.default_rng(seed), Run(task, next(iter(task.groups)), seed), []
    while not run.finished:
        right = task.responses[run._trial.correct_response]
        rows.append(run.answer(right if rng.random() < accuracy else str(rng.choice(task.responses))))
    trials = pd.DataFrame(rows).astype(
        {"stimulus": int, "response": int, "correct_response": int, "correct": int}
    )
    return trials.loc[:, :"correct"].assign(participant="p")


def assert_exact(model, task, trials, stay=0.99):
    found = inducta.predict(model, trials, task=task, stay=stay)
    oracle, block, expected = Enumeration(task, model == "flat-bayes", stay), None, []
    for row in trials.itertuples():
        if row.block != block:
            oracle.start()
        block, chances = row.block, oracle.probabilities(row.stimulus - 1)
        entropy = -(chances[chances > 0] * np.log(chances[chances > 0])).sum()
        expected.append(
            [chances[row.response - 1], chances[row.correct_response - 1], entropy, *oracle.structures()]
        )
        oracle.update(row.stimulus - 1, row.response - 1, bool(row.correct))
    columns = [
        "p_response",
        "p_correct",
        "entropy",
        *(f"p_{n.replace('-', '_')}" for n in task.structure_names),
    ]
    np.testing.assert_allclose(found[columns], expected, rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize("model", IDEAL)
def test_all_362880_mappings(model):
    braun = inducta.load_task()
    blocks = [
        Block("right-shift", 30),
        Block("left-shift", 4),
        Block("random", 9),
        Block("random", 40),
        Block("identity", 6),
    ]
    task = Task(grid=(3, 3), structures=braun.structures, initial="identity", groups={"1": blocks})
    assert_exact(model, task, stream(task, 5))


@st.composite
def small_tasks(draw):
    stimuli, one_to_one = draw(st.integers(2, 5)), draw(st.booleans())
    responses = draw(st.integers(max(stimuli, 3), 5) if one_to_one else st.integers(2, 4))
    numbers = range(1, responses + 1)
    mappings = (
        st.permutations(numbers).map(lambda order: tuple(order[:stimuli]))
        if one_to_one
        else st.tuples(*[st.sampled_from(numbers)] * stimuli)
    )
    pool, odds = draw(st.lists(mappings, min_size=1, max_size=3, unique=True)), st.floats(0.001, 5)
    chosen = draw(st.lists(st.sets(st.sampled_from(pool), min_size=1), max_size=3))
    listed = [
        Structure(f"s{i}", {str(m): m for m in sorted(some)}, draw(odds)) for i, some in enumerate(chosen)
    ]
    names = ["random", *(s.name for s in listed)]
    changing = [structures.few_changes(2, draw(odds))] * draw(st.booleans())
    later = st.sampled_from(names + [s.name for s in changing])
    order = [draw(st.sampled_from(names)), *draw(st.lists(later, max_size=4))]
    return Task(
        stimuli=range(1, stimuli + 1),
        responses=numbers,
        one_to_one=one_to_one,
        structures=listed + changing,
        other_mappings={"before": pool[0]},
        initial=draw(st.sampled_from([None, "before"])),
        recurring=draw(st.sampled_from([True, True, False])),
        groups={"1": [Block(name, draw(st.integers(1, 14))) for name in order]},
    )


@pytest.mark.parametrize("model", IDEAL)
@given(task=small_tasks(), seed=st.integers(0, 999), stay=st.floats(0.3, 0.999))
def test_any_small_task(model, task, seed, stay):
    assert_exact(model, task, stream(task, seed), stay)


@pytest.mark.parametrize(
    ("model", "initial", "stimulus", "expected"),
    [
        # Stimulus 1 goes to 2 under the right shift, and under 8! - 1 unlisted mappings.
        ("flat-bayes", "identity", 1, 0.01 * (1000 + 40319) / 366875),
        ("hierarchical-bayes", "identity", 1, 0.01 * (1000 + 40319) / 366875),
        ("flat-bayes", "left-shift", 1, 0.01 * (1000 + 40319) / 366875),
        ("hierarchical-bayes", "left-shift", 1, 0.99 / 2 + 0.01 * 40319 / 366875),
    ],
)
def test_the_papers_priors(model, initial, stimulus, expected):
    task = Task(grid=(3, 3), structures=inducta.load_task().structures, initial=initial)
    trial = pd.DataFrame({"stimulus": [stimulus], "response": [2], "correct": [1]})
    assert inducta.predict(model, trial, task=task)["p_response"].item() == pytest.approx(expected, rel=1e-12)


def test_sixteen_stimuli_count_derangements():
    """After each stimulus has failed on its own key, the last's chance of any other key is a closed form."""
    derangements = [1, 0]
    for n in range(2, 17):
        derangements.append((n - 1) * (derangements[-1] + derangements[-2]))
    trials = pd.DataFrame({"stimulus": range(1, 17), "response": range(1, 17), "correct": 0})
    found = inducta.predict("hierarchical-bayes", trials, task=Task(grid=(4, 4)))
    assert found["p_response"].iloc[-1] == pytest.approx(
        derangements[15] / (derangements[15] + derangements[16])
    )
    assert np.exp(-found["surprise"].sum()) == pytest.approx(derangements[16] / perm(16))


def test_a_larger_board_is_refused():
    with pytest.raises(InputError, match="limited to 20 stimuli"):
        inducta.simulate("hierarchical-bayes", 1, task=Task(grid=(5, 5)))


@pytest.mark.parametrize(
    "rows",
    [
        [(1, 1, 1), (1, 1, 0)],
        [(1, 1, 1), (1, 2, 1)],
        [(1, 1, 1), (2, 1, 1)],
        [(1, 1, 0), (2, 1, 0), (3, 1, 0)],
    ],
)
def test_impossible_feedback_names_participant_and_row(rows, tmp_path):
    lines = ["participant,stimulus,response,correct", "ann,1,1,1", *(f"bob,{s},{r},{c}" for s, r, c in rows)]
    (tmp_path / "t.csv").write_text("\n".join(lines))
    with pytest.raises(InputError, match=rf"t.csv, row {len(lines)} \(participant bob.*one-to-one"):
        inducta.predict(
            "flat-bayes", inducta.read_trials(tmp_path / "t.csv"), task=Task(grid=(1, 3)), lapse=0.1
        )


@given(task=small_tasks(), seed=st.integers(0, 999))
def test_forgetful_has_the_ideal_learner_as_its_limit(task, seed):
    trials, limit = stream(task, seed), get_learner("forgetful-bayes").limits["hierarchical-bayes"]
    forgetful = inducta.predict("forgetful-bayes", trials, task=task, lapse=0, **limit)
    ideal = inducta.predict("hierarchical-bayes", trials, task=task)
    np.testing.assert_allclose(forgetful.filter(regex="^p_"), ideal.filter(regex="^p_"), atol=1e-9)


@given(task=small_tasks(), seed=st.integers(0, 999))
def test_forgetful_against_enumeration(task, seed):
    p = dict(
        zip(
            ["gain", "loss", "decay", "habit", "carry", "lapse", "avoid"],
            np.random.default_rng(seed).uniform(0.05, 0.6, 7),
            strict=True,
        )
    )
    trials, oracle = stream(task, seed), Enumeration(task)
    fading, lasting = np.zeros((2, len(task.stimuli), len(task.responses)))
    gain, loss = (5 * p[name] / (1.0001 - p[name]) for name in ("gain", "loss"))
    likelihood = lambda: np.exp((fading + lasting)[np.arange(len(fading)), oracle.all].sum(1))  # noqa: E731
    expected = []
    for number, block in trials.groupby("block"):
        if number > 1:
            oracle.joint *= likelihood()
        oracle.start()
        fading, lasting = (table * p["carry"] * task.recurring for table in (fading, lasting))
        failures = []
        for s, r, correct in zip(block.stimulus - 1, block.response - 1, block.correct, strict=True):
            chances = (1 - p["lapse"]) * oracle.probabilities(s, likelihood()) + p["lapse"] / len(
                task.responses
            )
            failures = failures if failures and failures[-1][0] == s else []
            for key, ago in {key: len(failures) - i for i, (_, key) in enumerate(failures)}.items():
                chances[key] *= (1 - p["avoid"]) ** 2.0 ** (1 - ago)
            expected.append(chances[r] / chances.sum())
            fading *= 1 - p["decay"]
            if correct:
                fading[s], failures = 0, []
                fading[s, r] = gain
                lasting[s, r] += p["habit"]
            else:
                fading[s, r] -= loss
                failures.append((s, r))
    found = inducta.predict("forgetful-bayes", trials, task=task, **p)
    np.testing.assert_allclose(found["p_response"], expected, rtol=1e-9)
