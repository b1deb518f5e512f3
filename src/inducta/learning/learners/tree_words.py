"""The trees of `feature-discovery` as rules in words.

A rule is the top two levels of a tree: the first split, and the way that each of its parts goes on. Its
probability is that of all trees which begin so, whatever exceptions they make further down.
"""

from collections import defaultdict

import numpy as np

from inducta.learning.learners.cells import Features, features_of
from inducta.learning.task import Task

STOP = 0  # the way of a cell that is split no further
LIKELIEST = 3  # A rule is given if it is ever among so many.


def top_cells(features: Features) -> np.ndarray:
    """The cell that fixes no feature, and then those that fix one: each level of each feature in turn."""
    parts = [
        stride * np.arange(1, size + 1) for stride, size in zip(features.strides, features.sizes, strict=True)
    ]
    return np.concatenate([[0], *parts])


def snapshot_size(task: Task) -> int:
    features = features_of(task)
    return len(top_cells(features)) * (len(features.names) + 2)


def weigh_rules(task: Task, numbers: np.ndarray) -> dict[str, np.ndarray]:
    """The likeliest rules' probabilities on each trial, from the learner's snapshots."""
    features = features_of(task)
    count = len(features.names)
    if count == 1:
        return {}
    cells = numbers.reshape(len(numbers), -1, count + 2)  # [trial, top cell, each way's trust and a value]
    root, *parts = np.split(cells, np.cumsum([1, *features.sizes[:-1]]), axis=1)
    chances: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(numbers)))
    for feature, part in enumerate(parts):
        trust, values = part[:, :, :count], part[:, :, -1]
        levels = np.arange(features.sizes[feature])
        # Splitting all parts alike is always included, since another first split gives the same rule.
        alike = np.repeat(np.arange(count)[:, None], len(levels), axis=1)
        for ways in np.unique(np.vstack([trust.argmax(axis=2), alike]), axis=0):
            chance = root[:, 0, 1 + feature] * trust[:, levels, ways].prod(axis=1)
            if (ways == STOP).all() and features.of_response[:, feature].any():
                has_best = (values == values.max(axis=1, keepdims=True)).sum(axis=1) == 1
                for level in levels:
                    is_best = has_best & (values.argmax(axis=1) == level)
                    chances[f"choose {_level_name(features, feature, level, '{} {}')}"] += chance * is_best
                chance = chance * ~has_best
            chances[_in_words(features, feature, ways)] += chance
    table = np.array(list(chances.values()))
    ever_likely = (table >= np.sort(table, axis=0)[-LIKELIEST]) & (table > 0)
    return {
        words: chances[words] for words, kept in zip(chances, ever_likely.any(axis=1), strict=True) if kept
    }


def _in_words(features: Features, feature: int, ways: np.ndarray) -> str:
    """The rule that splits by `feature`, and whose parts take these `ways`."""
    first = features.names[feature]
    others = [name for name in features.names if name != first]
    if (ways == STOP).all():
        return f"go by {first}"
    if (ways == ways[0]).all():
        both = [name for name in features.names if name in (first, others[ways[0] - 1])]
        return f"go by {both[0]} and {both[1]} together"
    clauses = []
    for way in dict.fromkeys(ways):
        levels = [_level_name(features, feature, level, "{} is {}") for level in np.flatnonzero(ways == way)]
        then = "nothing else matters" if way == STOP else f"go by {others[way - 1]}"
        clauses.append(f"if {' or '.join(levels)}, {then}")
    return "; ".join(clauses)


def _level_name(features: Features, feature: int, level: int, with_feature: str) -> str:
    """A level's label. Its feature is named too, in the given form, if the label alone would be unclear."""
    label = features.levels[feature][level]
    is_shared = sum(label in levels for levels in features.levels) > 1
    is_word = len(label) > 1 and label[0].isalpha()
    return label if is_word and not is_shared else with_feature.format(features.names[feature], label)
