"""The learners of features, against the enumeration of all trees and the equations written out plainly."""

from collections import defaultdict
from dataclasses import replace
from itertools import combinations, product
from math import exp, prod

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import softmax

import inducta
from inducta.learning.learners import get_learner
from inducta.learning.learners.cells import features_of
from inducta.learning.learners.tree_words import weigh_rules

KEYS = ["j", "k", "l"]
VALUES = {"alpha_0": 0.2, "alpha_1": 0.5, "habit": -0.3, "beta": 4, "decay": 0.1, "eta": 2, "split": 0.4}
VALUES |= {"stick_0": -0.5, "stick_1": 0.3, "carry": 0.4}


def made_up(stimulus_levels, option_levels, seed=0, count=30):
    """Two blocks of random trials, their task, and the features of each response on offer in each trial."""
    rng = np.random.default_rng(seed)
    stimuli, options = (list(product(*map(range, levels))) for levels in (stimulus_levels, option_levels))
    stimulus_labels, option_labels = (
        [f"s{s}" for s in range(len(stimuli))],
        [f"o{o}" for o in range(len(options))],
    )
    features = {
        f"{kind}{place}": {
            label: f"{kind}{place}{'xyz'[own[place]]}" for label, own in zip(labels, items, strict=True)
        }
        for kind, labels, items in (("f", stimulus_labels, stimuli), ("g", option_labels, options))
        for place in range(len(items[0]))
    }
    rows, offers = [], []
    for trial in range(count):
        shown = rng.integers(len(stimuli))
        row = {
            "block": 1 + 2 * trial // count,
            "stimulus": stimulus_labels[shown],
            "outcome": rng.choice([0, 0.3, 1]),
        }
        if option_levels:
            offered = rng.choice(len(options), 2, replace=False)
            offers.append({option_labels[o]: stimuli[shown] + options[o] for o in offered})
            row |= dict(zip(("option_1", "option_2"), offers[-1], strict=True))
        else:
            offers.append(dict.fromkeys(KEYS, stimuli[shown]))
        rows.append(row | {"response": str(rng.choice(list(offers[-1])))})
    task = inducta.Task(
        stimuli=stimulus_labels,
        responses=option_labels if option_levels else KEYS,
        one_to_one=False,
        features=features,
    )
    return pd.DataFrame(rows), task, offers


def cells_of(levels):
    """A cell is a set of (feature, level)."""
    return [frozenset(c) for size in range(len(levels) + 1) for c in combinations(enumerate(levels), size)]


class AllTrees:
    """`feature-discovery` with no recursion over predictions: each one is a sum over a list of trees."""

    def __init__(self, sizes, has_keys, values):
        self.sizes, self.has_keys, self.p = sizes, has_keys, values
        self.values, self.evidence, self.leaning = defaultdict(float), defaultdict(float), defaultdict(float)

    def ways(self, cell):
        return [f for f in range(len(self.sizes)) if f not in dict(cell)] + ["stop"] * bool(cell)

    def trust(self, cell, way):
        splits = max(len(self.sizes) - len(cell), 1)
        weights = {
            w: exp(self.evidence[cell, w]) * (1 if w == "stop" else exp(self.p["split"]) / splits)
            for w in self.ways(cell)
        }
        return weights[way] / sum(weights.values())

    def trees(self, cell):
        """Every tree that grows from the cell: its probability, and the way that each of its cells takes."""
        found = []
        for way in self.ways(cell):
            parts = [] if way == "stop" else [cell | {(way, level)} for level in range(self.sizes[way])]
            for below in product(*map(self.trees, parts)):
                taken = {cell: way} | {c: w for _, tree in below for c, w in tree.items()}
                found.append((self.trust(cell, way) * prod(chance for chance, _ in below), taken))
        return found

    def predict(self, cell, levels, response):
        column, total = response if self.has_keys else None, 0
        for chance, tree in self.trees(cell):
            [leaf] = [c for c, way in tree.items() if way == "stop" and c <= set(enumerate(levels))]
            total += chance * self.values[leaf, column]
        return total

    def trial(self, offer, response, outcome):
        """The probability of the response, from which the learner then learns."""
        p, root, levels = self.p, frozenset(), offer[response]
        expected = {r: self.predict(root, offer[r], r) for r in offer}
        chance = softmax([p["beta"] * expected[r] + self.leaning[r] for r in offer])[
            list(offer).index(response)
        ]
        target, column = outcome + (1 - outcome) * p["habit"], response if self.has_keys else None
        said = {
            (cell, way): self.values[cell, column]
            if way == "stop"
            else self.predict(cell | {(way, levels[way])}, levels, response)
            for cell in cells_of(levels)
            for way in self.ways(cell)
        }
        in_play = {cell for own in offer.values() for cell in cells_of(own)}
        for table, kept in ((self.values, 1 - p["decay"]), (self.evidence, 1 / (1 + p["decay"]))):
            table.update({key: kept * number for key, number in table.items() if key[0] in in_play})
        for key, prediction in said.items():
            self.evidence[key] -= p["eta"] * (target - prediction) ** 2
        rate = outcome * p["alpha_1"] + (1 - outcome) * p["alpha_0"]
        for cell in cells_of(levels):
            self.values[cell, column] += rate * (target - expected[response])
        self.leaning.update({key: leaning / 2 for key, leaning in self.leaning.items()})
        self.leaning[response] += self.has_keys * (outcome * p["stick_1"] + (1 - outcome) * p["stick_0"])
        return chance

    def new_block(self):
        self.values.update({key: self.p["carry"] * value for key, value in self.values.items()})
        self.leaning.clear()


def by_enumeration(trials, offers, sizes, has_keys, values):
    oracle, chances = AllTrees(sizes, has_keys, values), []
    for row, offer in zip(trials.itertuples(), offers, strict=True):
        if row.Index == len(trials) // 2:
            oracle.new_block()
        chances.append(oracle.trial(offer, row.response, row.outcome))
    return np.log(chances)


def log_chances(name, trials, task, values):
    learner = get_learner(name).fix(**values)
    return learner.bind(trials, task).pointwise(learner.defaults[None])


@pytest.mark.parametrize(
    ("stimulus_levels", "option_levels"), [((2, 2, 2), ()), ((3,), ()), ((), (3, 2)), ((2,), (2, 2))]
)
def test_the_recursion_sums_over_all_trees(stimulus_levels, option_levels):
    trials, task, offers = made_up(stimulus_levels, option_levels, count=16)
    expected = by_enumeration(trials, offers, stimulus_levels + option_levels, not option_levels, VALUES)
    assert log_chances("feature-discovery", trials, task, VALUES) == pytest.approx(expected)


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.integers(0, 1000), st.lists(st.floats(0, 1), min_size=10, max_size=10))
def test_a_fit_scores_as_enumeration_does_for_any_parameters(seed, shares):
    learner, (trials, task, offers) = get_learner("feature-discovery"), made_up((2, 3), (), seed)
    values = {
        p.name: p.lower + share * (p.upper - p.lower)
        for p, share in zip(learner.parameters, shares, strict=True)
    }
    scorer = learner.bind(trials, task)
    [found] = scorer.log_likelihood([0], np.array([list(values.values())]))
    assert found == pytest.approx(by_enumeration(trials, offers, (2, 3), True, values).sum())
    assert scorer.machines[0].in_lanes


def test_a_rule_has_the_probability_of_all_trees_that_begin_so():
    trials, task, offers = made_up((2, 2, 2), (), count=8)
    oracle = AllTrees((2, 2, 2), True, VALUES)
    for row, offer in zip(trials[:3].itertuples(), offers, strict=False):
        oracle.trial(offer, row.response, row.outcome)
    expected = defaultdict(float)
    for chance, tree in oracle.trees(frozenset()):
        first = tree[frozenset()]
        ways = [tree[frozenset({(first, level)})] for level in (0, 1)]
        if ways == ["stop", "stop"]:
            values = [[oracle.values[frozenset({(first, level)}), key] for key in KEYS] for level in (0, 1)]
            differ = np.cov(values)[0, 1] < -1e-12  # With two levels, that is the same as the stated rule.
            words = f"go by f{first}" if differ else "no feature matters"
        elif ways[0] == ways[1]:
            words = "go by f{} and f{} together".format(*sorted((first, ways[0])))
        else:
            then = ["nothing else matters" if way == "stop" else f"go by f{way}" for way in ways]
            words = f"if f{first}x, {then[0]}; if f{first}y, {then[1]}"
        expected[words] += chance
    learner = get_learner("feature-discovery").fix(**VALUES)
    fourth = (
        inducta.discover(learner, trials.assign(participant="a", trial=range(1, 9)), task=task)
        .probabilities("a")
        .iloc[3]
    )
    assert fourth.nlargest(3).tolist() == pytest.approx(sorted(expected.values())[:-4:-1])
    assert fourth.to_dict() == pytest.approx({words: expected[words] for words in fourth.index})


def test_a_rule_about_options_names_the_best_level():
    snapshots = np.zeros((2, 10, 6))  # [trial, the root and nine levels, four ways, a value and the block]
    snapshots[:, 0, 1:4], snapshots[:, 1:, 0] = (0.7, 0.2, 0.1), 1
    snapshots[1, 2, -2] = 0.5  # red is the second of the sorted colours
    snapshots[1, 1, :2] = 0.5  # That blue may be split further does not matter.
    rules = weigh_rules(inducta.load_task("shifts"), snapshots.reshape(2, -1))
    assert rules["no feature matters"] == pytest.approx([1, 0.3]) and rules["choose red"].tolist() == [0, 0.7]


def test_the_runners_up_are_the_true_ones():
    """One trial has one best way for each level, so the second and third rules must be looked for."""
    snapshots = np.zeros((1, 10, 6))
    snapshots[0, 0, 1] = 1  # Split by colour. Each colour stops, or goes by shape or by pattern.
    snapshots[0, 1:4, :3] = [[0, 0.9, 0.1], [0, 0.2, 0.8], [0, 0.7, 0.3]]
    rules = weigh_rules(inducta.load_task("shifts"), snapshots.reshape(1, -1))
    assert {words: chance[0] for words, chance in rules.items()} == pytest.approx(
        {
            "if blue or yellow, go by shape; if red, go by pattern": 0.9 * 0.8 * 0.7,
            "if blue, go by shape; if red or yellow, go by pattern": 0.9 * 0.8 * 0.3,
            "go by colour and shape together": 0.9 * 0.2 * 0.7,
        }
    )


def test_a_rule_speaks_of_the_levels_that_its_block_shows():
    """Every block has two new colours and two new shapes."""
    block = np.arange(800) // 200
    colour, shape, filled, response = np.random.default_rng(0).integers(2, size=(4, 800))
    right = np.where(block < 3, np.where(colour, shape, filled), np.where(filled, colour, shape))
    trials = pd.DataFrame({"block": block + 1, "colour": 2 * block + colour, "shape": 2 * block + shape})
    trials = trials.assign(filled=np.where(filled, "yes", "no"), response=response, correct=response == right)
    trials = inducta.read_trials(trials, columns={"stimulus": "colour+shape+filled"})
    found = inducta.predict("feature-discovery(habit=0, decay=0.02)", trials)
    assert found["rule"].iloc[[199, 399, 799]].tolist() == [
        "if colour is 0, go by filled; if colour is 1, go by shape",
        "if colour is 2, go by filled; if colour is 3, go by shape",
        "if filled is no, go by shape; if filled is yes, go by colour",
    ]


def test_a_feature_that_one_stimulus_lacks_is_refused():
    """It is not dropped, nor taken for a feature of the keys, which share the stimuli's labels."""
    features = {"colour": {1: "red", 2: "blue", 3: "red", 4: "blue"}, "shape": {1: "x", 2: "y", 4: "x"}}
    task = inducta.Task(stimuli="1234", responses="12", one_to_one=False, features=features)
    with pytest.raises(inducta.InputError, match="'shape' has no level for 3"):
        features_of(task)


def test_favouring_one_key_is_not_taken_for_a_rule():
    trials, task, _ = made_up((2, 3, 3), (), count=60)
    trials = trials.assign(block=1, response="j")
    assert inducta.discover("feature-discovery(split=-6)", trials, task=task).held.empty


def test_structure_that_outlasts_the_values_speeds_the_next_block():
    ready = inducta.load_task("rules")
    gains = []
    for second in ("rule-22", "rule-58"):  # Shape decides under the first colour in rules 1 to 36.
        blocks = [inducta.Block("rule-1", 150), inducta.Block(second, 30)]
        task = replace(ready, groups={"1": blocks})
        keen = {"alpha_0": 0.5, "alpha_1": 0.5, "habit": -0.5, "decay": 0.01}
        trials = inducta.simulate("feature-discovery", 200, task=task, jobs=1, **keen)
        gains.append(trials.loc[trials["block"] == 2, "correct"].mean())
        assert trials.query("block == 1 and trial > 120")["correct"].mean() > 0.95
    assert gains[0] > gains[1] + 0.05


def test_experts_follow_their_equations():
    trials, task, offers = made_up((2, 3, 3), ())
    p = {"alpha_0": 0.1, "alpha_1": 0.4, "beta": 6, "decay": 0.05, "stick": 0.3, "carry": 0}
    p |= {"ln_c": -0.4, "ln_u1": 0.5, "ln_u2": -1}
    salience, expected = np.exp([p["ln_u1"], p["ln_u2"], 0]), []
    for row, offer in zip(trials.itertuples(), offers, strict=True):
        if row.Index in (0, len(trials) // 2):
            tables, last = defaultdict(lambda: np.zeros(3)), None
        cells, key = cells_of(offer["j"])[1:], KEYS.index(row.response)
        shares = [exp(p["ln_c"]) ** (len(cell) - 1) * salience[list(dict(cell))].mean() for cell in cells]
        value = np.average([tables[cell] for cell in cells], axis=0, weights=shares)
        expected.append(softmax(p["beta"] * value + p["stick"] * (np.arange(3) == last))[key])
        for values in tables.values():
            values *= 1 - p["decay"]
        rate, last = row.outcome * p["alpha_1"] + (1 - row.outcome) * p["alpha_0"], key
        for cell in cells:
            tables[cell][key] += rate * (row.outcome - 1 / 3 - tables[cell][key])
    assert log_chances("experts", trials, task, p) == pytest.approx(np.log(expected))


def test_feature_rl_follows_its_equations():
    trials, task, offers = made_up((), (3, 3, 3))
    p, weights, expected = {"eta": 0.3, "decay": 0.4, "beta": 5, "carry": 1}, np.zeros((3, 3)), []
    for row, offer in zip(trials.itertuples(), offers, strict=True):
        values = {option: weights[[0, 1, 2], levels].sum() for option, levels in offer.items()}
        expected.append(softmax(p["beta"] * np.array([*values.values()]))[list(offer).index(row.response)])
        chosen = np.eye(3, dtype=bool)[list(offer[row.response])]
        learned = weights + p["eta"] * (row.outcome - values[row.response])
        weights = np.where(chosen, learned, (1 - p["decay"]) * weights)
    assert log_chances("feature-rl", trials, task, p) == pytest.approx(np.log(expected))


def test_parameters_that_a_design_cannot_show_are_not_counted():
    trials, task, _ = made_up((), (3, 2))
    assert get_learner("feature-discovery").bind(trials, task).inert == {"stick_0", "stick_1"}
    assert get_learner("experts").bind(trials, task).inert == {"ln_u2", "ln_u3", "ln_u4"}


@pytest.mark.parametrize("name", ["feature-discovery", "experts", "feature-rl"])
def test_a_task_without_features_is_refused(name):
    with pytest.raises(inducta.InputError, match="differ in their features"):
        inducta.simulate(name, 1, task="bandit")


@pytest.mark.parametrize(
    ("stimuli", "responses", "in_options"), [("1234", "12", False), ("12", "1234", True)]
)
def test_labels_shared_by_stimuli_and_responses_give_features_to_one_kind(stimuli, responses, in_options):
    colour = {"1": "red", "2": "blue", "3": "red", "4": "blue"}
    task = inducta.Task(stimuli=stimuli, responses=responses, one_to_one=False, features={"colour": colour})
    assert features_of(task).in_options == in_options


def test_too_many_features_are_refused():
    trials, task, _ = made_up((2,) * 6, ())
    with pytest.raises(inducta.InputError, match="The limit is 5 features"):
        get_learner("feature-discovery").bind(trials, task)
