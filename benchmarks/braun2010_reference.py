"""Write the reference medians of `replicate braun2010`, from plain NumPy that shares no learner with Inducta.

The Bayesian models keep a weight for each of the 9! mappings. Only the grammar's list of programs and their
weights are taken from the package. It takes about two minutes.
"""

from functools import partial
from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd
from grammar import Enumeration, trials_to_criterion

OUT = Path(__file__).parents[1] / "src/inducta/studies/braun2010_reference.csv"
RUNS, STAY, ALPHA = 600, 0.99, 0.1

STRUCTURES = {
    "identity": [(0, 1, 2, 3, 4, 5, 6, 7, 8)],
    "shift": [(1, 2, 0, 4, 5, 3, 7, 8, 6), (2, 0, 1, 5, 3, 4, 8, 6, 7)],
    "mirror": [(6, 7, 8, 3, 4, 5, 0, 1, 2), (2, 1, 0, 5, 4, 3, 8, 7, 6)],
}
[IDENTITY], [RIGHT, LEFT] = STRUCTURES["identity"], STRUCTURES["shift"]
#: The mapping learned before, and the one to learn; None is a random one.
CONDITIONS = {"random": (IDENTITY, None), "first": (IDENTITY, RIGHT), "second": (RIGHT, LEFT)}

ALL = np.array(list(permutations(range(9))), np.int8)
COLUMNS = ALL.T.copy()


def place_of(mapping):
    return (mapping == ALL).all(1).argmax()


RANDOM = len(STRUCTURES)
STRUCTURE = np.full(len(ALL), RANDOM)
for number, members in enumerate(STRUCTURES.values()):
    STRUCTURE[[place_of(member) for member in members]] = number


def one_step(weights, state):
    """The chain stays where it is, or moves in proportion to the other states' weights."""
    prior = (1 - STAY) * weights / (weights.sum() - weights[state])
    prior[state] = STAY
    return prior


def flat_prior(before):
    return one_step(np.where(STRUCTURE == RANDOM, 1.0, 1000.0), place_of(before))


def hierarchical_prior(before):
    sizes = np.bincount(STRUCTURE)
    structures = one_step(np.array([2000.0, 2000, 2000, sizes[RANDOM]]), STRUCTURE[place_of(before)])
    return (structures / sizes)[STRUCTURE]


def grammar_prior(before):
    grammar = Enumeration()
    return grammar.prior(grammar.learn({0: 1.0}, before))


def bayesian(prior_after, before, truths, rng):
    prior = prior_after(before)
    return [trials_to_criterion(COLUMNS, prior, truth, rng) for truth in truths]


def network(before, truths, rng):
    """The delta rule on a stimulus's whole row, until every row is within 0.01 of its target."""
    lengths = []
    for truth in truths:
        weights, targets, seen, trials = np.eye(9)[list(before)], np.eye(9)[truth], set(), 0
        while len(seen) < 9 or np.linalg.norm(targets - weights, axis=1).max() >= 0.01:
            stimulus = rng.integers(9)
            weights[stimulus] += ALPHA * (targets[stimulus] - weights[stimulus])
            seen, trials = seen | {stimulus}, trials + 1
        lengths.append(trials)
    return lengths


def q_learning(before, truths, rng):
    """A softmax at beta = 1, until the right response has the highest value for every stimulus."""
    lengths = []
    for truth in truths:
        values, learned, trials = np.eye(9)[list(before)], set(), 0
        while len(learned) < 9:
            stimulus = rng.integers(9)
            own = values[stimulus]
            response = np.argmax(own + rng.gumbel(size=9))
            own[response] += ALPHA * ((response == truth[stimulus]) - own[response])
            if (own >= own[truth[stimulus]]).sum() == 1:
                learned.add(stimulus)
            trials += 1
        lengths.append(trials)
    return lengths


MODELS = {
    "network": network,
    "q-learning": q_learning,
    "flat-bayes": partial(bayesian, flat_prior),
    "hierarchical-bayes": partial(bayesian, hierarchical_prior),
    "grammar-bayes": partial(bayesian, grammar_prior),
}

if __name__ == "__main__":
    rng, rows = np.random.default_rng(2010), []
    for model, learn in MODELS.items():
        for condition, (before, mapping) in CONDITIONS.items():
            truths = np.tile(mapping, (RUNS, 1)) if mapping else rng.choice(ALL[STRUCTURE == RANDOM], RUNS)
            rows.append((model, condition, RUNS, np.median(learn(before, truths, rng))))
    table = pd.DataFrame(rows, columns=["model", "condition", "runs", "median_trials"])
    table.to_csv(OUT, index=False)
    print(table.to_string(index=False))
