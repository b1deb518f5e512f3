"""The trees of `feature-discovery` as rules in words.

A rule is the top two levels of a tree: the first split, and the way that each of its parts goes on. Its
probability is that of all trees which begin so, whatever exceptions they make further down. A rule
speaks only of the levels that its block shows, since later blocks may bring new colours or shapes.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import compress

import numpy as np

from inducta.learning.learners.cells import Features, features_of
from inducta.learning.task import Task

STOP = 0  # the way of a cell that is split no further
LIKELIEST = 3  # A rule is given if it is ever among so many.
NO_RULE = "no feature matters"
_YES_OR_NO = ("yes", "no", "true", "false")

Weighed = Iterator[tuple[str, np.ndarray]]  # words, and their probability on each trial given the first split


def top_cells(features: Features) -> np.ndarray:
    """The cell that fixes no feature, and then those that fix one: each level of each feature in turn."""
    parts = [
        stride * np.arange(1, size + 1) for stride, size in zip(features.strides, features.sizes, strict=True)
    ]
    return np.concatenate([[0], *parts])


def snapshot_size(task: Task) -> int:
    features = features_of(task)
    return len(top_cells(features)) * (len(features.names) + 1 + features.columns + 1)


def weigh_rules(task: Task, numbers: np.ndarray) -> dict[str, np.ndarray]:
    """The likeliest rules' probabilities on each trial, from the learner's snapshots."""
    features = features_of(task)
    count = len(features.names)
    if count == 1:
        return {}
    cells = numbers.reshape(len(numbers), len(top_cells(features)), -1)  # [trial, top cell, number]
    root, *parts = np.split(cells, np.cumsum([1, *features.sizes[:-1]]), axis=1)
    chances: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(numbers)))
    for feature, part in enumerate(parts):
        rules_after = _rules_of_options if features.of_response[:, feature].any() else _rules_of_stimuli
        for shown, trials in _by_levels_shown(root[:, 0, -1], part[:, :, -1]).items():
            own = part[trials][:, list(shown)]
            trust, values = own[:, :, :count], own[:, :, count + 1 : -1]
            for words, chance in rules_after(_narrowed(features, feature, shown), feature, trust, values):
                chances[words][trials] += root[trials, 0, 1 + feature] * chance
    return _ever_likely(chances)


def _by_levels_shown(blocks: np.ndarray, in_play: np.ndarray) -> dict[tuple[bool, ...], np.ndarray]:
    """For each set of a feature's levels, whether each trial lies in a block that shows just those.

    A feature that varies only from block to block keeps all its levels.
    """
    groups: dict[tuple[bool, ...], np.ndarray] = defaultdict(lambda: np.zeros(len(blocks), bool))
    for block in np.unique(blocks):
        shown = (in_play == block).any(axis=0)
        groups[tuple(shown | (shown.sum() < 2))] |= blocks == block
    return groups


def _narrowed(features: Features, feature: int, shown: tuple[bool, ...]) -> Features:
    levels = list(features.levels)
    levels[feature] = tuple(compress(levels[feature], shown))
    return replace(features, levels=tuple(levels))


def _rules_of_options(features: Features, feature: int, trust: np.ndarray, values: np.ndarray) -> Weighed:
    """To choose the level of highest value is one rule, whatever is made of the other levels."""
    trials, values = np.arange(len(trust)), values[:, :, 0]
    best = values.argmax(axis=1)
    tied = (values == values.max(axis=1, keepdims=True)).sum(axis=1) > 1
    stops_at_best = trust[trials, best, STOP]
    yield NO_RULE, stops_at_best * tied
    for level, name in enumerate(_level_names(features, feature, " ")):
        yield f"choose {name}", stops_at_best * ~tied * (best == level)
    otherwise = trust.copy()
    otherwise[trials, best, STOP] = 0
    yield from _deeper_rules(features, feature, otherwise)


def _rules_of_stimuli(features: Features, feature: int, trust: np.ndarray, values: np.ndarray) -> Weighed:
    """Every tree splits, even for someone who just favours a key. That is not to go by the feature."""
    stops = trust[:, :, STOP].prod(axis=1)
    preferences = values - values.mean(axis=2, keepdims=True)  # [trial, level, key]
    in_common = preferences.mean(axis=1, keepdims=True)
    levels_differ = ((preferences - in_common) ** 2).mean(axis=(1, 2)) > (in_common**2).mean(axis=(1, 2))
    levels_differ |= features.in_options  # There are then no keys to favour.
    yield f"go by {features.names[feature]}", stops * levels_differ
    yield NO_RULE, stops * ~levels_differ
    yield from _deeper_rules(features, feature, trust)


def _deeper_rules(features: Features, feature: int, trust: np.ndarray) -> Weighed:
    """The likeliest ways to split some of a feature's parts again. `trust` is [trial, level, way]."""
    levels = np.arange(features.sizes[feature])
    # Splitting all parts alike is always included, since another first split gives the same rule.
    alike = np.repeat(np.arange(trust.shape[2])[:, None], len(levels), axis=1)
    for ways in np.unique(np.vstack([*_likeliest_ways(trust), alike]), axis=0):
        if (ways != STOP).any():
            yield _in_words(features, feature, ways), trust[:, levels, ways].prod(axis=1)


def _likeliest_ways(trust: np.ndarray) -> Iterator[np.ndarray]:
    """As [trial, level]: each level's most trusted way, and then runners-up that differ in one level."""
    trials, best = np.arange(len(trust)), trust.argmax(axis=2)
    yield best
    beside_best = trust / trust.max(axis=2, keepdims=True, initial=1e-300)
    np.put_along_axis(beside_best, best[:, :, None], -1, axis=2)
    for change in np.argsort(-beside_best.reshape(len(trust), -1))[:, :LIKELIEST].T:
        level, way = np.divmod(change, trust.shape[2])
        runner_up = best.copy()
        runner_up[trials, level] = way
        yield runner_up


def _ever_likely(chances: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    needed = np.sort(list(chances.values()), axis=0)[-LIKELIEST]
    return {words: chance for words, chance in chances.items() if ((chance >= needed) & (chance > 0)).any()}


def _in_words(features: Features, feature: int, ways: np.ndarray) -> str:
    """The rule that splits by `feature`, and whose parts take these `ways`."""
    first = features.names[feature]
    others = [name for name in features.names if name != first]
    if (ways == ways[0]).all():
        both = [name for name in features.names if name in (first, others[ways[0] - 1])]
        return f"go by {both[0]} and {both[1]} together"
    names, clauses = _level_names(features, feature, " is "), []
    for way in dict.fromkeys(ways):
        levels = [names[level] for level in np.flatnonzero(ways == way)]
        then = "nothing else matters" if way == STOP else f"go by {others[way - 1]}"
        clauses.append(f"if {' or '.join(levels)}, {then}")
    return "; ".join(clauses)


def _level_names(features: Features, feature: int, link: str) -> list[str]:
    """The levels' labels. The feature's name and the `link` precede any that would be unclear alone."""
    names = []
    for label in features.levels[feature]:
        is_shared = sum(label in levels for levels in features.levels) > 1
        is_word = len(label) > 1 and label[0].isalpha() and label.lower() not in _YES_OR_NO
        names.append(label if is_word and not is_shared else features.names[feature] + link + label)
    return names
