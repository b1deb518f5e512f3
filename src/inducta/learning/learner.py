"""A learner, written once: start of block, choice, update. All else is derived from those three."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from inspect import signature
from keyword import iskeyword
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from inducta.errors import InputError
from inducta.fitting.model import Model
from inducta.fitting.parameters import Parameter
from inducta.learning.task import Task

if TYPE_CHECKING:
    from inducta.learning.scoring import TrialScorer
    from inducta.learning.taskfile import TaskLike


_ARGUMENTS = {
    "start": ("memory", "p", "block"),
    "choose": ("memory", "p", "block", "stimulus", "weights"),
    "update": ("memory", "p", "block", "stimulus", "response", "correct"),
}


def _no_extras(task: Task, blocks: int) -> Mapping[str, np.ndarray]:
    return {}


def _no_names(task: Task) -> Sequence[str]:
    return ()


@dataclass(frozen=True)
class Learner(Model):
    """A model that learns from right-or-wrong feedback.

    Its functions are plain Python, in the subset that Numba compiles. Each gets the learner's `memory`
    (arrays by name), its parameters `p` (by name) and the `block` (a `drivers.BlockView`). Stimuli and
    responses are indices from 0.

    Attributes
    ----------
    start
        ``start(memory, p, block)`` sets the memory up for a block; the tables are zero when it is called.
    choose
        ``choose(memory, p, block, stimulus, weights)`` writes a weight for every response, in proportion to
        its probability or, with `logits`, the logarithm of one.
    update
        ``update(memory, p, block, stimulus, response, correct)`` learns from one trial.
    tables
        Names of stimulus-by-response arrays in the memory. A learner with tables gets the parameter
        `carry`: the share of the way back to its last state that each table moves after `start`.
    extras
        ``extras(task, blocks)`` gives further arrays by name, as they are before a person's first block.
    lanes
        Score eight parameter sets at once. This needs functions that use no array expressions and never
        compare a parameter or a float in the memory.
    mastered
        ``mastered(memory, p, block)`` replaces the task's criterion in a simulation.
    observe, observed
        ``observe(memory, p, block, out)`` writes further columns of `predict`, named by ``observed(task)``.
    inert
        ``inert(task)`` names the parameters that cannot matter in that task.
    exact
        Whether it is an ideal observer, which cannot go on after feedback that no mapping could produce.
        Such data are refused. It has the parameters `stay` and `lapse`.
    """

    start: Callable[..., None]
    choose: Callable[..., None]
    update: Callable[..., None]
    _: KW_ONLY
    tables: Sequence[str] = ()
    extras: Callable[[Task, int], Mapping[str, np.ndarray]] = _no_extras
    logits: bool = False
    lanes: bool = False
    mastered: Callable[..., bool] | None = None
    observe: Callable[..., None] | None = None
    observed: Callable[[Task], Sequence[str]] = _no_names
    inert: Callable[[Task], Iterable[str]] = _no_names
    exact: bool = False

    def __post_init__(self) -> None:
        tables = (self.tables,) if isinstance(self.tables, str) else tuple(self.tables)
        parameters = tuple(self.parameters)
        if tables and "carry" not in self.names:
            parameters += (Parameter("carry", 0, 1, 0),)
        object.__setattr__(self, "tables", tables)
        object.__setattr__(self, "parameters", parameters)
        for names in (tables, self.names):
            usable = all(name.isidentifier() and not iskeyword(name) and name[0] != "_" for name in names)
            if not usable or len(set(names)) < len(names):
                raise InputError(f"In {self.name!r}, {', '.join(names)} must be different Python names.")
        for role, expected in _ARGUMENTS.items():
            if len(signature(getattr(self, role)).parameters) != len(expected):
                raise InputError(f"In {self.name!r}, {role} must take ({', '.join(expected)}).")
        if not parameters:
            raise InputError(f"The learner {self.name!r} needs a parameter or a table.")

    def bind(self, table: pd.DataFrame, design: TaskLike | None = None) -> TrialScorer:
        from inducta.learning.scoring import scorer_for

        scorer = scorer_for(self, table, design)
        scorer.check()
        return scorer

    def simulate(self, values: np.ndarray, design: Any = None, seed: int = 0) -> pd.DataFrame:
        from inducta.learning.simulation import simulate_each

        return simulate_each(self, values, design or "braun2010", seed, jobs=1)
