"""Tasks, structures, task files and the procedure."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import inducta
from inducta import Block, InputError, Task
from inducta.learning import structures
from inducta.learning.procedure import Run

BRAUN = inducta.load_task("braun2010")
FILE = """
grid = [3, 3]  # the paper's board, café edition
structures = ["identity", "shift", "mirror"]
initial = "identity"
[groups]
1 = ["identity", "right-shift", "left-shift", "horizontal-mirror", "vertical-mirror", "random"]
2 = ["identity", "left-shift", "right-shift", "vertical-mirror", "horizontal-mirror", "random"]
"""


def test_the_papers_mappings():
    found = {name: "".join(str(r + 1) for r in mapping) for name, mapping in BRAUN.mappings.items()}
    assert found == {
        "identity": "123456789",
        "right-shift": "231564897",
        "left-shift": "312645978",
        "horizontal-mirror": "789456123",
        "vertical-mirror": "321654987",
    }
    assert Task.from_dict(json.loads(json.dumps(BRAUN.to_dict()))) == BRAUN


def test_a_task_shows_its_boards_in_a_notebook():
    page = replace(BRAUN, groups={"<b>": ["identity"]})._repr_html_()
    assert "2 3 1 / 5 6 4 / 8 9 7" in page
    assert "&lt;b&gt;" in page


def test_the_larger_structures():
    sizes = {name: len(build((4, 4)).mappings) for name, build in structures.ON_GRID.items()}
    assert list(sizes.values()) == [1, 2, 2, 15, 3, 4, 23, 23, 575]
    assert structures.rotation((3, 3)).mappings["rotate-90"] == (3, 6, 9, 2, 5, 8, 1, 4, 7)
    assert structures.translation((2, 3)).mappings["down-1-right-1"] == (5, 6, 4, 2, 3, 1)
    assert list(structures.rotation((2, 3)).mappings) == ["rotate-180"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_gives_the_same_task(tmp_path, encoding):
    (tmp_path / "braun2010.toml").write_bytes(
        FILE.replace("grid", "Grid").replace("left-s", "Left S").replace("\n", "\r\n").encode(encoding)
    )
    assert inducta.load_task(tmp_path / "braun2010.toml") == BRAUN


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("grid = [3, 3", "not valid TOML"),
        ("grid = [3, 3]\nintial = 1", "no key 'intial'. Did you mean 'initial'"),
        ("grid = [3000, 3000]", "2 to 200 squares"),
        ("stimuli = 10000000000\nresponses = 2", "too many"),
        ("", "from 2 to 200 responses"),
        ('grid = [3, 3]\nblocks = ["shift"]', "no mapping or structure 'shift'"),
        ('grid = [9, 9]\nstructures = ["row-column-permutation"]', "over 20,000 mappings"),
        ("stimuli = 2\nresponses = 2\nmappings = {a = [1, 1]}", "uses a response twice"),
        ('stimuli = 2\nresponses = ["f", "j"]\nmappings = {a = ["f", "k"]}', "no response 'k'"),
        ("stimuli = 4\nresponses = 2\none_to_one = true", "cannot go one-to-one"),
        ("grid = [2, 2]\ntrials = 0", "from 1 to 1,000,000 trials"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, text, message):
    (tmp_path / "bad.toml").write_text(text)
    with pytest.raises(InputError, match=f"bad.toml: .*{message}"):
        inducta.load_task(tmp_path / "bad.toml")


def perfect(task, seed):
    run, outcomes = Run(task, "1", seed), []
    while not run.finished:
        outcomes.append(run.answer(task.responses[run._trial.correct_response]))
    return outcomes


def test_a_perfect_learner_collects_coupons():
    lengths = [o.trial for seed in range(150) for o in perfect(BRAUN, seed) if o.ending == "complete"]
    assert np.mean(lengths) == pytest.approx(9 * sum(1 / k for k in range(1, 10)), abs=1)


def test_simulated_blocks_end_exactly_at_the_criterion():
    for _, block in inducta.simulate("hierarchical-bayes", 20, lapse=0.05).groupby(["participant", "block"]):
        streak, met = set(), []
        for stimulus, correct in zip(block.stimulus, block.correct, strict=True):
            streak = streak | {stimulus} if correct else set()
            met.append(len(streak) == 9)
        assert met == [False] * (len(block) - 1) + [True]
        assert block.trial.tolist() == list(range(1, len(block) + 1))


def test_a_block_is_capped():
    task, run = replace(BRAUN, max_trials=5), Run(replace(BRAUN, max_trials=5), "1", 0)
    assert [run.answer("1").ending for _ in range(6)] == [None] * 4 + ["capped", None]
    assert inducta.simulate("hierarchical-bayes", 2, task=task).block_status.tolist() == ["capped"] * 60


@given(st.integers(2, 6), st.booleans(), st.integers(0, 999))
def test_few_changes_changes_just_so_many(changes, one_to_one, seed):
    blocks = {"1": ["random", "few-changes"]}
    task = Task(
        grid=(2, 3), one_to_one=one_to_one, structures=[structures.few_changes(changes)], groups=blocks
    )
    first, second = (
        {o.stimulus: o.correct_response for o in perfect(task, seed) if o.block == b} for b in (1, 2)
    )
    assert sum(first[stimulus] != second[stimulus] for stimulus in first) == changes
    assert not one_to_one or len(set(second.values())) == 6


def test_random_mappings_are_uniform_over_the_unlisted():
    task = Task(grid=(1, 3), structures=[structures.shift((1, 3))])
    drawn = [tuple(Run(task, "1", seed)._world.mapping) for seed in range(800)]
    assert set(drawn) == {(0, 1, 2), (0, 2, 1), (1, 0, 2), (2, 1, 0)}
    assert all(abs(drawn.count(mapping) - 200) < 45 for mapping in set(drawn))


def test_words_set_sizes_and_uneven_groups():
    groups = {"long": [Block(trials=30, set_size=2), Block(trials=40)], "short": [Block(trials=5)]}
    task = Task(stimuli=["cat", "dog", "owl"], responses=["f", "j"], one_to_one=False, groups=groups)
    trials = inducta.simulate("rlwm", 3, task=task)
    assert trials.groupby(["participant", "group"], observed=True).size().to_dict() == {
        ("1", "long"): 70,
        ("2", "short"): 5,
        ("3", "long"): 70,
    }
    assert set(trials[trials.set_size == 2].stimulus) == {"cat", "dog"}
    assert (trials.correct == (trials.response == trials.correct_response)).all()
