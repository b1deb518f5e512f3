"""`grammar-bayes` against enumeration, and the effects that it is there to explain."""

from collections import defaultdict
from dataclasses import replace
from itertools import permutations, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import inducta
from inducta import InputError, Move, Task
from inducta.learning import structures
from inducta.learning.learners import get_learner
from inducta.learning.learners.grammar.moves import BUILT_IN
from inducta.learning.learners.grammar.programs import families

RING = Move(
    "ring",
    {
        "the edge turns clockwise": [[2, 3, 6], [1, 5, 9], [4, 7, 8]],
        "the edge turns anticlockwise": [4, 1, 2, 7, 5, 3, 8, 9, 6],
    },
)
DU_LAYOUT = "1 2 3 4 / a b c d -> a w e f / h u i l"


class Histories:
    """The manual's model by brute force: a weight for every mapping, and for every history of families."""

    def __init__(self, task, trust, caution):
        squares = range(len(task.stimuli))
        self.all = np.array(
            list(permutations(squares) if task.one_to_one else product(squares, repeat=len(squares))), np.int8
        )
        self.trust, self.novelty = trust, len(self.all) ** -caution
        self.families = families(BUILT_IN, task.grid)
        places = {mapping: place for place, mapping in enumerate(map(tuple, self.all.tolist()))}
        self.members = [[places[mapping] for mapping in family.programs] for family in self.families]
        self.histories = {frozenset(): 1.0}

    def chances(self, history):
        """Of each family, after blocks whose programs were of these families."""
        met = [self.families[index].moves for index in history]
        known = {move for moves in met for move in moves}
        by_length = [0.25, 1, 4 if any(len(moves) == 2 for moves in met) else 0.25]
        familiar, whole = [], []
        for moves, programs in self.families:
            familiar.append(by_length[len(moves)] if set(moves) <= known else 0)
            plain = len(moves) == 0 or (len(moves) == 1 and moves[0].combines)
            whole.append(len(programs) * (1 if plain else 0.1))
        familiar, whole = np.array(familiar) / sum(familiar), np.array(whole) / sum(whole)
        return self.trust * ((1 - self.novelty) * familiar + self.novelty * whole)

    def start(self):
        """Set the prior of each family, and of each mapping."""
        self.of_family = sum(weight * self.chances(history) for history, weight in self.histories.items())
        self.prior = np.full(len(self.all), (1 - self.trust) / len(self.all))
        for members, chance in zip(self.members, self.of_family, strict=True):
            self.prior[members] += chance / len(members)

    def finish(self, likelihood):
        after = defaultdict(float)
        support, anything = [likelihood[members].mean() for members in self.members], likelihood.mean()
        for history, weight in self.histories.items():
            after[history] += weight * (1 - self.trust) * anything
            for index, chance in enumerate(self.chances(history)):
                after[history | {index}] += weight * chance * support[index]
        total = sum(after.values())
        self.histories = {history: weight / total for history, weight in after.items() if weight}

    def likelihood(self, evidence):
        return np.exp(evidence[np.arange(len(evidence)), self.all].sum(1))


def expected_trace(task, trials, trust, caution, gain=None, loss=None, decay=0, habit=0, carry=0):
    """For each trial: the chance of its response, of a shift, and of no program. Without `gain`, ideally."""
    oracle, rows = Histories(task, trust, caution), []
    fading, lasting = np.zeros((2, len(task.stimuli), len(task.stimuli)))
    if task.initial:
        oracle.finish((oracle.all == task.mappings[task.initial]).all(1).astype(float))
    for _, block in trials.groupby("block"):
        oracle.start()
        fading, lasting = carry * fading, carry * lasting
        likelihood = oracle.likelihood(fading + lasting)
        for s, r, correct in zip(block.stimulus - 1, block.response - 1, block.correct, strict=True):
            total, agrees = oracle.prior @ likelihood, oracle.all[:, s] == r
            shifts = sum(
                chance * likelihood[members].mean()
                for family, members, chance in zip(
                    oracle.families, oracle.members, oracle.of_family, strict=True
                )
                if BUILT_IN[0] in family.moves
            )
            found = oracle.prior @ (likelihood * agrees), shifts, (1 - trust) * likelihood.mean()
            rows.append(np.array(found) / total)
            if gain is None:
                likelihood = likelihood * (agrees == correct)
                continue
            fading *= 1 - decay
            if correct:
                fading[s] = 0
                lasting[s, r] += habit
            fading[s, r] += 5 * gain / (1.0001 - gain) if correct else -5 * loss / (1.0001 - loss)
            likelihood = oracle.likelihood(fading + lasting)
        oracle.finish(likelihood)
    return np.array(rows)


def guessing(mappings, lengths, rng):
    """The trials of someone who is right now and then, and otherwise guesses."""
    blocks = []
    for number, (mapping, length) in enumerate(zip(mappings, lengths, strict=True), 1):
        stimulus, guess = rng.integers(len(mapping), size=(2, length))
        right = np.array(mapping)[stimulus]
        response = np.where(rng.random(length) < 0.4, right, guess)
        columns = {"stimulus": stimulus + 1, "response": response + 1, "correct": 1 * (response == right)}
        blocks.append(pd.DataFrame({"block": number, **columns}))
    return pd.concat(blocks, ignore_index=True)


def assert_exact(task, trials, **values):
    found = inducta.predict("grammar-bayes", trials, task=task, **values)
    expected = expected_trace(task, trials, **values)
    np.testing.assert_allclose(found[["p_response", "p_shift", "p_random"]], expected, rtol=1e-9, atol=1e-13)
    return expected


def test_all_362880_mappings():
    task, rng = inducta.load_task("braun2010"), np.random.default_rng(0)
    mappings = [task.mappings["right-shift"], rng.permutation(9), task.mappings["left-shift"]]
    assert_exact(task, guessing(mappings, [14, 8, 14], rng), trust=0.95, caution=0.58)


@settings(max_examples=25)
@given(
    grid=st.sampled_from([(2, 2), (1, 4), (2, 3), (3, 2)]),
    forgets=st.booleans(),
    primed=st.booleans(),
    one_to_one=st.booleans(),
    seed=st.integers(0, 999),
)
def test_any_small_board(grid, forgets, primed, one_to_one, seed):
    rng, squares = np.random.default_rng(seed), grid[0] * grid[1]
    task = Task(
        grid=grid,
        one_to_one=one_to_one or squares > 4,
        other_mappings={"before": rng.permutation(squares) + 1},
        initial="before" if primed else None,
    )
    programs = [mapping for family in families(BUILT_IN, grid) for mapping in family.programs]
    mappings = rng.permutation([*rng.choice(programs, 2), rng.permutation(squares)])
    names = ["trust", "caution", *(["gain", "loss", "decay", "habit", "carry"] if forgets else [])]
    values = dict(zip(names, rng.uniform(0.05, 0.6, len(names)), strict=True))
    assert_exact(task, guessing(mappings, rng.integers(1, 14, 3), rng), **values)


def test_a_fit_scores_what_enumeration_does():
    task, rng = Task(grid=(2, 3)), np.random.default_rng(1)
    trials = guessing([(1, 2, 0, 4, 5, 3), (2, 1, 0, 5, 4, 3), (2, 0, 1, 5, 3, 4)], [20] * 3, rng)
    learner = get_learner("grammar-bayes")
    names = ["trust", "caution", "gain", "loss", "decay", "habit", "carry"]
    sets = [dict(zip(names, row, strict=True)) for row in rng.uniform(0.05, 0.6, (3, len(names)))]
    scorer = learner.bind(trials, task)
    found = scorer.log_likelihood(np.zeros(3, int), np.array([learner.fix(**own).defaults for own in sets]))
    assert scorer.machines[0].in_lanes
    np.testing.assert_allclose(
        found, [np.log(expected_trace(task, trials, **own)[:, 0]).sum() for own in sets]
    )


def test_without_trust_it_is_forgetful_bayes():
    trials = guessing([(1, 0, 3, 2), (3, 1, 0, 2)], [30, 30], np.random.default_rng(2))
    values = {"gain": 0.5, "loss": 0.4, "decay": 0.1, "habit": 0.2, "carry": 0.3, "lapse": 0.1, "avoid": 0.6}
    grammar = inducta.predict("grammar-bayes", trials, task="2x2", trust=0, **values)
    forgetful = inducta.predict("forgetful-bayes", trials, task="2x2", **values)
    np.testing.assert_allclose(grammar["p_response"], forgetful["p_response"], rtol=1e-10)


def test_contradictory_feedback_is_survived():
    """The latest right answer counts, as it does for a learner that is all but certain."""
    trials = pd.DataFrame({"stimulus": 1, "response": [2, 3, 3], "correct": 1})
    assert inducta.predict("grammar-bayes", trials, task="2x2")["p_response"].iloc[-1] == pytest.approx(1)


def test_it_never_reads_the_tasks_structures():
    braun = inducta.load_task("braun2010")
    trials = guessing([braun.mappings["right-shift"]] * 2, [30, 30], np.random.default_rng(3))
    bare = Task(grid=(3, 3), other_mappings={"identity": range(1, 10)}, initial="identity")
    listed, unlisted = (inducta.predict("grammar-bayes", trials, task=task) for task in (braun, bare))
    pd.testing.assert_frame_equal(listed.filter(regex="^p_"), unlisted.filter(regex="^p_"))


def medians(grid, mappings, learner="grammar-bayes", people=200):
    """The median trials to criterion for each of these mappings in turn, after the identity."""
    named = {f"block-{place}": np.ravel(mapping) for place, mapping in enumerate(mappings)}
    task = Task(
        grid=grid,
        other_mappings={"identity": range(1, grid[0] * grid[1] + 1), **named},
        initial="identity",
        groups={"1": list(named)},
    )
    trials = inducta.simulate(learner, people, task=task, jobs=1)
    return pd.crosstab(trials["participant"], trials["block"]).median().to_numpy()


def board(grid):
    return np.arange(1, grid[0] * grid[1] + 1).reshape(grid)


def test_both_of_the_papers_effects():
    square, scrambled = board((3, 3)), [5, 1, 8, 9, 3, 2, 6, 4, 7]
    first, second, random = medians(
        (3, 3), [np.roll(square, 1, 1), np.roll(square, -1, 1), scrambled], people=600
    )
    assert first / random <= 0.8
    assert second / first <= 0.7


@pytest.mark.parametrize("grid", [(3, 3), (2, 4)])
def test_a_second_member_of_every_family_comes_faster(grid):
    rng = np.random.default_rng(0)
    for family in families(BUILT_IN, grid):
        if len(family.programs) > 1:
            pair = rng.choice(list(family.programs), 2, replace=False) + 1
            for order in (pair, pair[::-1]):
                first, second = medians(grid, order, people=100)
                assert second / first <= 0.8, family.name


def test_the_two_diagonals_help_each_other_on_the_largest_board():
    pair = [board((4, 4)).T, board((4, 4))[::-1, ::-1].T]
    for order in (pair, pair[::-1]):
        first, second = medians((4, 4), order, people=20)
        assert second / first <= 0.8


def test_unrelated_mappings_show_no_gain():
    square, rng = board((3, 3)), np.random.default_rng(0)
    unrelated = [np.roll(square, 1, 1), square[[1, 0, 2]], np.rot90(square), rng.permutation(9) + 1]
    for before, mapping in permutations(unrelated, 2):
        assert medians((3, 3), [before, mapping])[1] / medians((3, 3), [mapping])[0] > 0.9


def test_a_move_is_remembered_through_other_blocks():
    square = board((3, 3))
    between = [np.random.default_rng(0).permutation(9) + 1, square[::-1]]
    first, *_, second = medians((3, 3), [np.roll(square, 1, 0), *between, np.roll(square, -1, 0)])
    assert second / first <= 0.8


def test_moves_of_ones_own():
    ways = list(RING.ways.values())
    first, second = medians((3, 3), ways, inducta.grammar_bayes(RING))
    assert second / first <= 0.7
    first, second = medians((3, 3), ways)
    assert second / first > 0.9


@pytest.mark.parametrize(
    ("words", "structure", "name"),
    [
        ("every square moves one to the right", structures.shift, "right-shift"),
        ("left and right are mirrored", structures.mirror, "vertical-mirror"),
        ("the board turns a quarter clockwise", structures.rotation, "rotate-90"),
        ("rows 1 and 2 change places", structures.row_permutation, "rows-213-columns-123"),
        ("the board is mirrored in the diagonal from the top left", structures.reflection, "diagonal-mirror"),
        (
            "every square moves one to the right, and then every square moves one down",
            structures.translation,
            "down-1-right-1",
        ),
    ],
)
def test_the_likeliest_rule_is_put_in_words(words, structure, name):
    buttons = structure((3, 3)).mappings[name]
    trials = pd.DataFrame({"stimulus": range(1, 10), "response": buttons, "correct": 1})
    last = inducta.predict("grammar-bayes", trials, task="3x3").iloc[-1]
    assert last["rule"] == words
    assert last["p_rule"] == pytest.approx(1 - last["p_random"], abs=1e-6)


@pytest.mark.parametrize("grid", [(1, 2), (1, 20), (2, 4), (3, 3), (4, 3), (4, 4), (4, 5)])
def test_words_name_one_mapping(grid):
    meaning = {}
    for family in families(BUILT_IN, grid):
        for mapping, words in family.programs.items():
            assert meaning.setdefault(words, mapping) == mapping


def test_a_layout_is_a_task():
    assert inducta.load_task(DU_LAYOUT) == Task("2x4", "1234abcd", "awefhuil", grid=(2, 4))
    assert inducta.load_task("1,2/3,4->1,2/3,4") == inducta.load_task("2x2")
    with pytest.raises(InputError, match="stimuli have rows of 2, 2, and its responses of 2, 1"):
        inducta.load_task("1 2 / 3 4 -> a b / c")


def test_what_is_missing_or_wrong_is_named():
    trials = pd.DataFrame({"stimulus": list("wxyz"), "response": list("abcd"), "correct": 1})
    with pytest.raises(InputError, match="needs to know where the stimuli and the responses lie"):
        inducta.predict("grammar-bayes", trials)
    with pytest.raises(InputError, match="the stimulus 'w' is not one of the task's"):
        inducta.predict("grammar-bayes", trials, task="1 2 / 3 4 -> a b / c d")
    with pytest.raises(InputError, match="must give the 2x4 squares the buttons 1 to 8"):
        inducta.simulate(inducta.grammar_bayes(RING), task="2x4")
    with pytest.raises(InputError, match="'shift' is taken"):
        inducta.grammar_bayes(replace(RING, name="shift"))
    with pytest.raises(InputError, match="limited to 20 stimuli"):
        inducta.simulate("grammar-bayes", task="5x5")


def test_it_explains_first_sight_in_du(shared):
    """On five of the people who were kept aside while the learner's form was chosen."""
    trials = inducta.read_trials(shared / "learning/du/criterion_blocks.csv", task=DU_LAYOUT)
    trials = trials[(trials["block"] == 1) & trials["participant"].isin(["104", "105", "108", "109", "111"])]
    gain = {
        trust: inducta.fit(learner, trials, starts=2, jobs=1).table["log_likelihood"].mean()
        for trust, learner in {"free": "grammar-bayes", "none": "grammar-bayes(trust=0)"}.items()
    }
    assert gain["free"] - gain["none"] > 3
