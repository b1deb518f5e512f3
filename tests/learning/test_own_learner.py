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
