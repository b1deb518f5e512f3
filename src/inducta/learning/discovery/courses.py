"""The probabilities of a learner's rules over each person's trials."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from inducta.errors import InputError
from inducta.learning.engine.machine import Machine
from inducta.learning.rules import Rules

if TYPE_CHECKING:
    from inducta.learning.scoring import TrialScorer

_NUMBERS_AT_ONCE = 2_000_000  # of snapshots. People are followed in batches of about this size.
_ROUNDING = 1e-6


class Course(NamedTuple):
    """One person's rules, and their `probabilities` as [trial, rule]."""

    words: list[str]
    probabilities: np.ndarray


def rules_of(scorer: TrialScorer) -> Rules:
    if scorer.learner.rules is None:
        raise InputError(
            f"{scorer.learner.name} has no rules to show. Use a learner of structure, such as grammar-bayes, "
            "feature-discovery or causal-structures, or give your own learner `rules`."
        )
    return scorer.learner.rules


def courses(
    scorer: TrialScorer, values: np.ndarray, trace: Mapping[str, np.ndarray] | None = None
) -> Iterator[Course]:
    """Each person's course in turn, at their own `values`. A `trace` at those values may save a pass."""
    rules, blocks = rules_of(scorer), scorer.data.block
    each = _snapshots(scorer, values) if rules.snapshot else _observed(scorer, trace or scorer.trace(values))
    for person, numbers in enumerate(each):
        weighed = rules.weigh(scorer.machines[scorer.of_person[person]].task, numbers)
        probabilities = _as_array(weighed, len(numbers), scorer.learner.name)
        if np.isnan(probabilities).any():  # A miss teaches nothing, so the next trial's belief was its own.
            own_blocks = blocks[scorer.offsets[person] : scorer.offsets[person + 1]]
            probabilities = pd.DataFrame(probabilities).groupby(own_blocks).bfill().to_numpy()
        yield Course([str(words) for words in weighed], probabilities)


def _observed(scorer: TrialScorer, trace: Mapping[str, np.ndarray]) -> Iterator[np.ndarray]:
    """Each person's [trial, column] of what `observe` wrote."""
    offsets = scorer.offsets
    for person, place in enumerate(scorer.of_person):
        rows, names = slice(offsets[person], offsets[person + 1]), scorer.machines[place].regressors
        yield np.array([trace[name][rows] for name in names]).reshape(-1, rows.stop - rows.start).T


def _snapshots(scorer: TrialScorer, values: np.ndarray) -> Iterator[np.ndarray]:
    """The same for `snapshot`, which takes the place of `observe` in a copy of the learner."""
    rules = rules_of(scorer)
    learner = replace(
        scorer.learner,
        observe=rules.snapshot,
        observed=lambda task: [f"number_{place}" for place in range(rules.size(task) if rules.size else 0)],
        after_feedback=(),
    )
    machines = [Machine(learner, each.task, each.blocks, each.parameter_sets) for each in scorer.machines]
    largest = max(len(each.regressors) for each in machines) * np.diff(scorer.offsets).max()
    at_once = max(1, _NUMBERS_AT_ONCE // max(largest, 1))
    for first in range(0, len(values), at_once):
        people = np.arange(first, min(first + at_once, len(values)))
        some = scorer.select(people)
        some.machines = [machines[place] for place in np.unique(scorer.of_person[people])]
        yield from _observed(some, some.trace(values[people]))


def _as_array(weighed: Mapping[str, np.ndarray], trials: int, learner: str) -> np.ndarray:
    """What `weigh` returned, checked, as [trial, rule]."""
    if not isinstance(weighed, Mapping) or any(np.shape(each) != (trials,) for each in weighed.values()):
        raise InputError(
            f"In {learner!r}, weigh must return a dictionary that gives each rule's words a probability for "
            "every trial."
        )
    probabilities = np.array(list(weighed.values()), float).reshape(-1, trials)
    if (probabilities < -_ROUNDING).any() or (probabilities.sum(axis=0) > 1 + _ROUNDING).any():
        raise InputError(
            f"In {learner!r}, the rules' probabilities on a trial must be 0 or more, and add up to 1 at most."
        )
    return probabilities.clip(0, 1).T
