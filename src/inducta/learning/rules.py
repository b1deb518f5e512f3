"""How a learner says which rules it entertains, and how likely it finds each."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass

import numpy as np

from inducta.errors import InputError
from inducta.learning.task import Task


@dataclass(frozen=True)
class Rules:
    """A learner's hypotheses in words, with their probabilities before each trial's feedback.

    Parameters
    ----------
    weigh
        ``weigh(task, numbers)`` is ordinary Python, and is called once for each person. `numbers` has a row
        for each of the person's trials: what `snapshot` wrote or, without one, what `observe` wrote. It
        returns each rule's words, with its probability on every trial. Rules exclude one another, so a
        trial's probabilities add up to 1 at most. Where rules are many it may leave out those that are
        never among the likeliest. It returns nothing for a task in which the learner has no rules.
    snapshot, size
        ``snapshot(memory, p, block, out)`` is compiled as `observe` is, and writes the ``size(task)``
        numbers that `weigh` needs. It runs only when rules are asked for, so it never slows a fit.
    vague
        The words that stand for having found no rule, such as "any other mapping". These never take hold.

    Examples
    --------
    For a learner whose `observe` writes the probability that the left lever is the better one:

    >>> def levers(task, numbers):
    ...     return {"left pays more": numbers[:, 0], "right pays more": 1 - numbers[:, 0]}
    >>> rules = Rules(levers)
    >>> rules.weigh(None, np.array([[0.5], [0.75]]))["right pays more"].tolist()
    [0.5, 0.25]
    """

    weigh: Callable[[Task, np.ndarray], Mapping[str, np.ndarray]]
    _: KW_ONLY
    snapshot: Callable[..., None] | None = None
    size: Callable[[Task], int] | None = None
    vague: Sequence[str] = ()

    def __post_init__(self) -> None:
        if (self.snapshot is None) != (self.size is None):
            raise InputError("Rules take a snapshot and its size together, or neither.")
        object.__setattr__(self, "vague", (self.vague,) if isinstance(self.vague, str) else tuple(self.vague))
