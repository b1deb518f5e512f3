"""A user's learner, in a file of its own, through the command line."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import inducta
from inducta import InputError
from inducta.learning.engine import compiler, drivers
from inducta.learning.engine.compiler import compiled
from inducta.learning.engine.machine import Machine
from inducta.learning.learners import NAMES, get_learner
from inducta.learning.replay.environment import REPLAY

MANUAL = Path(__file__).parents[2] / "docs" / "own-learner.md"
SOURCE = re.search(r'```python title="fading_q.py"\n(.*?)```', MANUAL.read_text(), re.DOTALL)[1]
TRIALS = pd.DataFrame({"stimulus": [1, 2, 1], "response": [1, 2, 1], "correct": 1})


def saved(folder, source):
    (folder / "mine.py").write_text(source)
    return folder / "mine.py"


def test_the_manuals_learner_gets_every_command(cli, tmp_path):
    mine, trials = saved(tmp_path, SOURCE), tmp_path / "trials.csv"
    assert cli("simulate", mine, "--participants", 3, "--set", "decay=0.001", "--out", trials).status == 0
    assert cli("fit", trials, "--model", mine, "--model", "q-learning", "--out", tmp_path / "fit").status == 0
    assert set(pd.read_csv(tmp_path / "fit" / "fits.csv").model) == {"fading-q", "q-learning"}
    assert (
        cli("predict", trials, "--model", mine, "--set", "decay=0", "--out", tmp_path / "a.csv").status == 0
    )
    # Without decay it is Q-learning. This run is a new process, so its code comes from the cache.
    command = [
        "predict",
        trials,
        "--model",
        f"{mine}:fading-q",
        "--set",
        "decay=0",
        "--out",
        tmp_path / "b.csv",
    ]
    subprocess.run([sys.executable, "-m", "inducta", *command], check=True)
    same = inducta.predict("q-learning", inducta.read_trials(trials), alpha=0.5, beta=8, carry=0)
    for name in ("a.csv", "b.csv"):
        np.testing.assert_allclose(pd.read_csv(tmp_path / name).p_response, same.p_response)


def test_an_edited_constant_or_helper_is_not_served_from_the_cache(tmp_path):
    source = (
        SOURCE.replace("p.beta *", "sharpened(p.beta) *") + "\nK = 1\ndef sharpened(x):\n    return K * x\n"
    )
    for edit, beta in (("K = 1", 8), ("K = 0.5", 4)):
        found = inducta.predict(saved(tmp_path, source.replace("K = 1", edit)), TRIALS, decay=0)
        assert found.p_response.iloc[2] == pytest.approx(1 / (1 + np.exp(-beta * 0.25)))


def test_a_table_can_be_assigned_to(tmp_path):
    source = SOURCE.replace(
        "    for s in range(block.stimuli):", "    memory.values *= 0.5\n    for s in range(0):"
    )
    found = inducta.predict(saved(tmp_path, source), TRIALS)
    assert found.p_response.iloc[2] == pytest.approx(1 / (1 + np.exp(-8 * (0.625 - 0.25) / 2)))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("p.beta", "p.temperature", r"(?s)cannot be compiled.*temperature.*mine.py"),
        ("[stimulus, response] +=", "[stimulus, response + 5] +=", "past the end of an array"),
        ("stimulus, logits):", "logits):", "choose must take"),
        ("\n\n\ndef update", "\n    return logits\n\n\ndef update", "must write into its last argument"),
        ("from inducta import", "from inducta imprt", "SyntaxError"),
        (
            'Parameter("alpha", 0, 1, 0.5)',
            'Parameter("alpha", 0, 1, 5)',
            r"mine.py, line \d+.*between 0 and 1",
        ),
    ],
)
def test_mistakes_are_explained(tmp_path, old, new, message):
    assert old in SOURCE
    with pytest.raises(InputError, match=message):
        inducta.predict(saved(tmp_path, SOURCE.replace(old, new)), TRIALS)


BRANCHING = """
import enum
import math

import helpers
from inducta import Learner, Parameter


class Scale(enum.IntEnum):
    GAIN = 1


def start(memory, p, block):
    memory.values[:] = 0.5


def choose(memory, p, block, stimulus, logits, weight):
    for response in range(block.responses):
        value = helpers.bent(memory.values[stimulus, response])
        logits[response] = weight * Scale.GAIN.value * p.beta * value


def update(memory, p, block, stimulus, response, outcome):
    error = outcome - memory.values[stimulus, response]
    if error > 0 and not p.alpha > 0.9:
        step = p.alpha * error
    elif abs(error) < 0.3 or p.beta > 5:
        step = error**3
    else:
        step = -math.tanh(error**2)
    memory.values[stimulus, response] += step
    memory.error[0] = error


def observe(memory, p, block, out):
    out[0] = memory.error[0]


parameters = [Parameter("alpha", 0, 1, 0.5), Parameter("beta", 0, 10, 2)]
learner = Learner(
    "branching", parameters, start, choose, update, tables=["values"], logits=True,
    extras=lambda task, blocks: {"error": [0.0]}, observe=observe, observed=["pe"],
)
"""
HELPERS = "from numba import njit\nK = 1\n@njit\ndef bent(x):\n    return K * x\n"
POINTS = pd.DataFrame(
    {"response": [1, 1, 2, 1, 2, 2], "outcome": [0.7, 0.55, 0, 1, 0.1, 0.6], "weight": [1, 2, 1, 3, 1, 2]}
)


def branching_by_hand(alpha, beta, scale=1):
    values, total, errors = np.full(2, 0.5), 0, []
    for response, outcome, weight in POINTS.itertuples(index=False):
        logits = weight * scale * beta * values
        total += logits[response - 1] - np.logaddexp(*logits)
        errors.append(error := outcome - values[response - 1])
        small = error**3 if abs(error) < 0.3 or beta > 5 else -np.tanh(error**2)
        values[response - 1] += alpha * error if error > 0 and alpha <= 0.9 else small
    return total, errors


def test_branches_powers_columns_and_stored_errors(tmp_path):
    (tmp_path / "helpers.py").write_text(HELPERS)
    learner = get_learner(saved(tmp_path, BRANCHING))
    scorer, values = learner.bind(POINTS), np.random.default_rng(0).random((40, 3)) * [1, 10, 0]
    expected = [branching_by_hand(alpha, beta)[0] for alpha, beta, _ in values]
    np.testing.assert_allclose(scorer.log_likelihood(np.zeros(40, int), values), expected, rtol=1e-12)
    assert scorer.machines[0].in_lanes
    np.testing.assert_allclose(inducta.predict(learner, POINTS).pe, branching_by_hand(0.5, 2)[1])
    with pytest.raises(InputError, match="needs a column 'weight'"):
        inducta.predict(learner, POINTS.drop(columns="weight"))


def test_whatever_a_learner_uses_is_in_its_cache_key(tmp_path):
    def key(source=BRANCHING, helpers=HELPERS):
        (tmp_path / "helpers.py").write_text(helpers)
        return compiled(get_learner(saved(tmp_path, source)).choose, {}).__qualname__

    edits = [key(BRANCHING.replace("GAIN = 1", "GAIN = 2"))]
    edits += [key(helpers=HELPERS.replace(*edit)) for edit in (("K = 1", "K = 2"), ("K * x", "K + x"))]
    assert key() == key()
    assert len({key(), *edits}) == 4


def test_lanes_that_disagree_with_plain_numbers_are_not_used(tmp_path):
    """Lanes take exp(-720) for 0."""
    source = SOURCE.replace("p.beta *", "p.beta * (math.exp(-720 - p.decay) > 0) *")
    learner = get_learner(saved(tmp_path, f"import math\n{source}")).fix(decay=0)
    scorer = learner.bind(TRIALS)
    assert scorer.log_likelihood([0], learner.defaults[None]) == pytest.approx(-np.log(4 + 4 * np.exp(-2)))
    assert not scorer.machines[0].in_lanes


@pytest.mark.parametrize("name", NAMES)
def test_another_process_would_find_a_built_in_learner_in_the_cache(name, monkeypatch):
    learner = get_learner(name)
    task, keys = inducta.load_task(learner.usual_task), set()
    machine = Machine(learner, task, 1)
    bindings = machine._bindings(True) | machine._play_bindings(REPLAY, False)
    for process in "ab":
        monkeypatch.setattr(compiler, "_THIS_RUN", process)
        monkeypatch.setattr(compiler, "_built_in", {})
        keys.add(
            tuple(compiled(driver, bindings, True).__qualname__ for driver in (drivers.score, drivers.play))
        )
    assert len(keys) == 1
