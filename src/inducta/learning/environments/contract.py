"""An environment, written once: start of block, presenting a trial, answering a response."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from inspect import signature
from math import isfinite
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from inducta.errors import InputError
from inducta.learning.trial import BLANK

if TYPE_CHECKING:
    from inducta.learning.task import Task

_ARGUMENTS = {
    "start": ("world", "block", "rng"),
    "present": ("world", "block", "trial", "rng"),
    "answer": ("world", "block", "trial", "rng"),
}


class Outcomes(NamedTuple):
    """The outcomes that learners scale to 0 and to 1, and whether there are others."""

    low: float
    high: float
    graded: bool


@dataclass(frozen=True)
class Environment:
    """What a participant or a learner faces. The simulator compiles it, and `Run` calls it as it is.

    Its functions are plain Python, in the subset that Numba compiles. Each gets the `world` (arrays by name),
    the `block` (a `procedure.Round`) and a NumPy generator. Stimuli, responses and states are indices from 0.

    Attributes
    ----------
    start
        ``start(world, block, rng)`` sets the world up for a block.
    present
        ``present(world, block, trial, rng)`` may set `trial.stimulus`, `trial.correct_response`,
        `block.options`, `block.means` and the trial's own `columns`.
    answer
        ``answer(world, block, trial, rng)`` reads `trial.response` and sets `trial.outcome`. It may set
        `trial.forgone` and `trial.ends_block`. If it sets `trial.state`, it is called again with
        `trial.response_2`.
    arrays
        The world as it is before a person's first block; or a function of the task that gives it.
    stimuli, responses
        Labels, for a task that gives none.
    states
        The labels of a second stage's states.
    outcome_range, graded
        The lowest and highest outcome, and whether there are any between. With no range, the feedback is
        just whether the response was right.
    scale
        The outcomes that learners see as 0 and 1, if not those of `outcome_range`.
    offers
        How many options each trial has, if they change.
    columns
        Further columns of the trial table, each with its type: int or float.
    shows_means
        Whether `block.means` is filled with each option's expected outcome, for the table's `mean_` columns.
    features
        Those of its stimuli or responses, for a task that gives none.
    settings
        What a built-in environment was made from.
    traced
        Whether it presents people's own trials, so that learners' regressors are wanted.

    Examples
    --------
    The second of two options always pays:

    >>> def start(world, block, rng):
    ...     pass
    >>> def present(world, block, trial, rng):
    ...     pass
    >>> def answer(world, block, trial, rng):
    ...     trial.outcome = 1.0 if trial.response == 1 else 0.0
    >>> rigged = Environment("rigged", start, present, answer, responses=["left", "right"])
    >>> task = inducta.Task(environment=rigged, groups={"1": [inducta.Block(trials=10)]})
    >>> from inducta.learning.procedure import Run
    >>> Run(task, group="1", seed=0).answer("right").outcome
    1.0
    """

    name: str
    start: Callable[..., None]
    present: Callable[..., None]
    answer: Callable[..., None]
    _: KW_ONLY
    arrays: Mapping[str, Any] | Callable[[Task], Mapping[str, Any]] = field(
        default_factory=dict, compare=False
    )
    stimuli: Sequence[str] = ()
    responses: Sequence[str] = ()
    states: Sequence[str] = ()
    outcome_range: tuple[float, float] | None = (0, 1)
    graded: bool = False
    scale: tuple[float, float] | None = None
    offers: int = 0
    columns: Mapping[str, type] = field(default_factory=dict, hash=False)
    shows_means: bool = False
    features: Mapping[str, Mapping[str, Any]] = field(default_factory=dict, hash=False)
    settings: Mapping[str, Any] | None = field(default=None, hash=False)
    traced: bool = False

    def __post_init__(self) -> None:
        for role, expected in _ARGUMENTS.items():
            if len(signature(getattr(self, role)).parameters) != len(expected):
                raise InputError(
                    f"In the environment {self.name!r}, {role} must take ({', '.join(expected)})."
                )
        for kind in ("stimuli", "responses", "states"):
            object.__setattr__(self, kind, tuple(map(str, getattr(self, kind))))
        if self.outcome_range is not None:
            low, high = map(float, self.outcome_range)
            if not (isfinite(high - low) and low < high):
                raise InputError(f"The lowest outcome must be below the highest; got {low:g} and {high:g}.")
            object.__setattr__(self, "outcome_range", (low, high))
        for name, kind_of_number in self.columns.items():
            if name in BLANK or not name.isidentifier() or kind_of_number not in (int, float):
                raise InputError(f"The column {name!r} needs a Python name of its own, and int or float.")

    @property
    def outcomes(self) -> Outcomes | None:
        if self.scale:
            return Outcomes(*self.scale, graded=True)
        return Outcomes(*self.outcome_range, self.graded) if self.outcome_range else None

    def world(self, task: Task) -> dict[str, np.ndarray]:
        """Fresh copies of the arrays. A single number becomes an array of one."""
        arrays = self.arrays(task) if callable(self.arrays) else self.arrays
        return {name: np.array(array, ndmin=1) for name, array in arrays.items()}
