"""Working out the task, and encoding trials for it."""

import numpy as np
import pandas as pd
import pytest

import inducta
from inducta import Block, InputError, Task
from inducta.learning.assignment import task_for


def bare(trials, *dropped):
    return pd.DataFrame(trials.drop(columns=[*dropped, "inducta_key"]).to_dict("list"))


def scores(trials, model="hierarchical-bayes", **options):
    return inducta.predict(model, trials, **options).p_response.to_numpy()


@pytest.fixture(scope="module")
def four_keys():
    task = Task(grid=(2, 2), groups={"1": [Block(trials=25)] * 3})
    return bare(inducta.simulate("hierarchical-bayes", 3, task=task, lapse=0.2), "mapping")


def test_brauns_task_is_recognised_with_or_without_names():
    trials = inducta.simulate("hierarchical-bayes", 2)
    for dropped in ((), ("mapping",), ("mapping", "correct_response")):
        task = task_for(bare(trials, *dropped))
        assert task == inducta.load_task("braun2010")
        assert "Assumed" in task.notes[0]
    assert not task_for(bare(inducta.simulate("hierarchical-bayes", 2, task=Task(grid=(3, 3))))).structures


@pytest.mark.parametrize(
    ("file", "expected"),
    [("du/criterion_blocks.csv", (8, 8, True, True)), ("collins/fmri.csv", (6, 3, False, False))],
)
def test_real_designs(shared, file, expected):
    task = task_for(inducta.read_trials(shared / "learning" / file))
    assert (len(task.stimuli), len(task.responses), task.one_to_one, task.recurring) == expected


def test_labels_do_not_matter(four_keys):
    for keys in ([0, 1, 2, 3], list("fdsa")):
        names = dict(enumerate(keys, 1))
        relabelled = four_keys.assign(
            **{c: four_keys[c].map(names) for c in ("response", "correct_response")}
        )
        np.testing.assert_allclose(scores(relabelled), scores(four_keys))


@pytest.mark.parametrize("owner", ["participant", "block"])
@pytest.mark.parametrize("model", ["hierarchical-bayes", "rlwm"])
def test_pictures_of_ones_own(four_keys, owner, model):
    own = four_keys.assign(stimulus=four_keys[owner].astype(str) + "-" + four_keys.stimulus.astype(str))
    np.testing.assert_allclose(scores(own, model), scores(four_keys, model))


def test_interleaved_people_keep_their_rows(four_keys):
    mixed = four_keys.sort_values(["block", "trial"], kind="stable")
    np.testing.assert_allclose(scores(mixed), scores(four_keys)[mixed.index])


def test_a_miss_is_kept_but_neither_scored_nor_learned_from():
    trials = pd.DataFrame({"stimulus": [1, 2, 1], "response": [1, None, 1], "correct": [1, None, 1]})
    np.testing.assert_allclose(scores(trials, task="braun2010")[1:], [np.nan, 1])


def test_chance_follows_the_given_task(tmp_path):
    pd.DataFrame({"stimulus": [1], "response": [1], "correct": [0]}).to_csv(tmp_path / "t.csv", index=False)
    assert scores(inducta.read_trials(tmp_path / "t.csv", task=Task(grid=(3, 3)))) == pytest.approx(1 / 9)


@pytest.mark.parametrize("model", ["q-learning", "network", "rlwm"])
def test_one_key_in_a_nine_key_task(model):
    trials = pd.DataFrame({"stimulus": 1, "response": [1] * 10, "correct": 1})
    assert scores(trials, model, task="braun2010")[0] == pytest.approx(1 / 9)


def test_a_key_outside_the_task_is_named():
    trials = pd.DataFrame({"participant": "p", "stimulus": [1, 2], "response": [1, 12], "correct": [1, 0]})
    with pytest.raises(InputError, match=r"'?12'? is not"):
        scores(trials, task="braun2010")


def test_real_trials_against_their_tasks(shared):
    cases = shared.parent / "cases/trials"
    with pytest.raises(InputError, match="one_to_one = false"):
        inducta.predict("forgetful-bayes", cases / "cf3-small.csv.gz", task=cases / "three.toml")
    with pytest.raises(InputError, match=r"under the mapping .* of braun2010"):
        inducta.analyze(cases / "hb20-mislabelled.csv.gz")
    assert task_for(inducta.read_trials(cases / "hb20-stray.csv.gz")).name == "braun2010"
    assert not task_for(inducta.read_trials(shared / "rewards/rlwmp.csv.gz")).recurring


def test_a_person_s_task_is_their_own(four_keys):
    other = pd.DataFrame({"participant": "x", "block": 1, "stimulus": [7, 8, 9] * 4, "response": [5, 6] * 6})
    together = pd.concat([four_keys, other.assign(correct=[1, 0] * 6, trial=range(1, 13))], ignore_index=True)
    found = scores(together, "forgetful-bayes")
    np.testing.assert_allclose(found[: len(four_keys)], scores(four_keys, "forgetful-bayes"))
    assert found[len(four_keys)] == pytest.approx(1 / 2)


def test_people_named_by_the_index_stay_apart(four_keys):
    np.testing.assert_allclose(scores(four_keys.set_index("participant")), scores(four_keys))
