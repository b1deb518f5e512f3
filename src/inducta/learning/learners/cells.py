"""The features of a task's stimuli and options, and the cells into which they divide trials.

A *cell* fixes some features and leaves the rest open, as "red squares" or "anything red" do. A choice lies
in one cell for each *subset* of the features. A subset is a number, whose bit d is set if it has feature d.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from math import prod
from typing import Any

import numpy as np

from inducta.errors import InputError, listing
from inducta.fitting.parameters import Parameter
from inducta.learning.task import Task
from inducta.options import column_option, option

MOST_FEATURES = 5
MOST_CELLS = 5_000
CARRY = Parameter("carry", 0, 1, 0)


@dataclass(frozen=True)
class Features:
    """The features that vary among a task's stimuli or among its options.

    Attributes
    ----------
    names, levels
        Each feature's name, and the labels of its levels.
    of_stimulus, of_response
        [stimulus or response, feature]: the level, from 0. It is 0 for a feature of the other kind.
    """

    names: tuple[str, ...]
    levels: tuple[tuple[str, ...], ...]
    of_stimulus: np.ndarray
    of_response: np.ndarray

    @property
    def in_options(self) -> bool:
        """Whether options have features. They are then known by those alone."""
        return bool(self.of_response.any())

    @property
    def sizes(self) -> list[int]:
        return [len(levels) for levels in self.levels]

    @property
    def columns(self) -> int:
        """How many values a cell holds: one for each response, unless the cell itself says which it is."""
        return 1 if self.in_options else len(self.of_response)

    @property
    def shape(self) -> tuple[int, ...]:
        """Cells are numbered as in an array of this shape. Index 0 leaves a feature open."""
        return tuple(size + 1 for size in self.sizes)

    @property
    def subsets(self) -> np.ndarray:
        """[subset, feature]: 1 if the feature is in the subset."""
        count = len(self.names)
        return np.arange(2**count)[:, None] >> np.arange(count) & 1

    @property
    def strides(self) -> np.ndarray:
        """What each level of a feature adds to the number of a cell."""
        return np.array([prod(self.shape[feature + 1 :]) for feature in range(len(self.shape))])

    def cell_arrays(self) -> dict[str, np.ndarray]:
        """The `values` of all cells, and the arrays with which `cell_of` and `column_of` find them."""
        if len(self.names) > MOST_FEATURES or prod(self.shape) > MOST_CELLS:
            raise InputError(
                f"The features {', '.join(self.names)} have {' x '.join(map(str, self.sizes))} levels, which "
                f"is too many. The limit is {MOST_FEATURES} features, whose numbers of levels, each plus "
                f"one, multiply to at most {MOST_CELLS:,}. Leave a feature out, or use feature-rl."
            )
        steps = (self.subsets * self.strides).T
        return {
            "values": np.zeros((prod(self.shape), self.columns)),
            "by_stimulus": (self.of_stimulus + 1) @ steps,
            "by_response": self.of_response @ steps,
        }


def features_of(task: Task) -> Features:
    """The task's features, in order.

    Stimuli and responses may share labels, such as 1, 2, 3. A feature is then of those that are more.
    """
    if task.states:
        raise InputError("A learner of features cannot take trials that have a second stage.")
    names, levels, of_stimulus, of_response = [], [], [], []
    for name, level_of in task.features.items():
        described = max(task.stimuli, task.responses, key=partial(_how_well_described, level_of))
        if not _varies(level_of, described):
            continue
        if lacking := [label for label in described if label not in level_of]:
            raise InputError(f"The task's feature {name!r} has no level for {listing(lacking, 8)}.")
        labels, own = np.unique(np.array([level_of[label] for label in described]), return_inverse=True)
        of_stimuli = described is task.stimuli
        names.append(name)
        levels.append(tuple(map(str, labels)))
        of_stimulus.append(own if of_stimuli else np.zeros(len(task.stimuli), int))
        of_response.append(np.zeros(len(task.responses), int) if of_stimuli else own)
    if not names:
        raise InputError(
            "This learner needs stimuli or options that differ in their features, and these have none. Give "
            f"a table of them with {option('features')}, a task that has them with {option('task')}, or the "
            f"stimulus's columns, as in {column_option('stimulus', 'colour+shape')}."
        )
    return Features(tuple(names), tuple(levels), np.transpose(of_stimulus), np.transpose(of_response))


def _varies(level_of: Mapping[str, Any], labels: Sequence[str]) -> bool:
    return len({level_of[label] for label in labels if label in level_of}) > 1


def _how_well_described(level_of: Mapping[str, Any], labels: Sequence[str]) -> tuple[bool, int, int]:
    """Whether a feature varies among these labels; then how many of them have it; then how few lack it."""
    having = len(level_of.keys() & labels)
    return _varies(level_of, labels), having, having - len(labels)


def cell_of(m: Any, stimulus: int, response: int, subset: int) -> int:
    return m.by_stimulus[stimulus, subset] + m.by_response[response, subset]


def column_of(m: Any, response: int) -> int:
    return min(response, m.values.shape[1] - 1)


def scale(table: np.ndarray, factor: float) -> None:
    for row in range(table.shape[0]):
        for column in range(table.shape[1]):
            table[row, column] *= factor


def carry_values(m: Any, p: Any, block: Any) -> None:
    """A block starts with the share `carry` of the last one's values, unless its stimuli are new."""
    scale(m.values, p.carry * (not block.fresh))
