"""A learner, written once: start of block, choice, update. All else is derived from those three."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import lru_cache
from inspect import signature
from keyword import iskeyword
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from inducta.errors import InputError
from inducta.fitting.description import Description
from inducta.fitting.model import Model
from inducta.fitting.parameters import Parameter
from inducta.learning.descriptions import describe_learner
from inducta.learning.layout import has_outcomes
from inducta.learning.rules import Rules
from inducta.learning.task import Task
from inducta.learning.trial import ANSWERS

if TYPE_CHECKING:
    from inducta.learning.responses.rule import ResponseRule
    from inducta.learning.scoring import TrialScorer
    from inducta.learning.taskfile import TaskLike


@dataclass(frozen=True)
class Shared(Parameter):
    """A parameter that the engine applies, in the same way for every learner."""


STICK = Shared("stick", -10, 10, 0, prior=(8, 8), free=False)
LAPSE = Shared("lapse", 0, 1, 0, prior=(1, 3), free=False)
INITIAL = Shared("initial", 0, 1, 0.5, free=False, allowed=(-1e6, 1e6))
SKIP = Shared("skip", 0, 1_000_000, 0, integer=True, free=False)
#: A learner without a parameter of one of these names gets it when it is fixed or freed.
SHARED = (STICK, LAPSE, INITIAL, SKIP)
#: The response rules that may follow a learner's name, as in "dual-rate+race".
RESPONSE_RULES = ("diffusion", "race")

#: The arguments that each function must begin with. Any further ones name columns of the trial table.
ARGUMENTS = {
    "start": ("memory", "p", "block"),
    "choose": ("memory", "p", "block", "stimulus", "weights"),
    "update": ("memory", "p", "block", "stimulus", "response", "outcome"),
    "observe": ("memory", "p", "block", "out"),
}
_PREDICTION_ERROR = re.compile(r"(.*_)?(prediction_?error|error|r?pe|delta)", re.IGNORECASE)


@lru_cache(256)
def _arguments(function: Callable[..., Any]) -> tuple[Any, ...]:
    return tuple(signature(function).parameters.values())


def _no_extras(task: Task, blocks: int) -> Mapping[str, np.ndarray]:
    return {}


def _no_names(given: Any) -> Sequence[str]:
    return ()


@dataclass(frozen=True)
class Learner(Model):
    """A model that learns from feedback.

    Its functions are plain Python, in the subset that Numba compiles. Each gets the learner's `memory`
    (arrays by name), its parameters `p` (by name) and the `block` (a `views.BlockView`). Stimuli and
    responses are indices from 0. A further argument gets the trial's value in the column of that name.

    Attributes
    ----------
    start
        ``start(memory, p, block)`` sets the memory up for a block; the tables are zero when it is called.
    choose
        ``choose(memory, p, block, stimulus, weights)`` writes a weight for every response, in proportion to
        its probability or, with `logits`, the logarithm of one.
    update
        ``update(memory, p, block, stimulus, response, outcome)`` learns from one trial. The outcome is
        scaled to lie from 0 to 1. Just before, it is called for a forgone outcome or a second stage too,
        unless it takes `forgone` or `state` and so deals with that itself.
    tables
        Names of stimulus-by-response arrays in the memory. A learner with tables gets the parameter
        `carry`: the share of the way back to its last state that each table moves after `start`.
    extras
        ``extras(task, blocks)`` gives further arrays by name, as they are before a person's first block. It
        may refuse a task with `InputError`.
    lanes
        Whether to score eight parameter sets at once, if the functions allow it.
    mastered
        ``mastered(memory, p, block)`` replaces the task's criterion in a simulation of mappings.
    observe, observed
        ``observe(memory, p, block, out)`` writes further columns of `predict`, before the feedback.
        `observed` is their names, or a function of the task that gives them.
    after_feedback
        Those of the columns that are taken after the trial's update. By default they are the ones named
        as prediction errors, unless `observe` takes the `outcome` and can work them out beforehand.
    rules
        Its hypotheses in words, for `discover`, `predict` and the report of a fit.
    inert, idle
        ``inert(task)`` names the parameters that cannot matter in that task, and ``idle(values)`` those
        that cannot matter given the values of the fixed ones.
    with_outcomes
        The parameters that are fixed at a value, or freed by None, for trials that have an `outcome`.
    usual_task
        The task that it is simulated in if none is given.
    exact
        Whether it is an ideal observer, which cannot go on after feedback that no mapping could produce.
        Such data are refused. It has the parameters `stay` and `lapse`.
    withholds
        Whether one of its responses is to do nothing, so that it can take no response rule.
    response_rule
        What `with_rule` has put in place of the softmax.
    asked
        The parameters that have been fixed or freed, which `with_outcomes` leaves alone.
    """

    start: Callable[..., None]
    choose: Callable[..., None]
    update: Callable[..., None]
    _: KW_ONLY
    tables: Sequence[str] = ()
    extras: Callable[[Task, int], Mapping[str, np.ndarray]] = _no_extras
    logits: bool = False
    lanes: bool = True
    mastered: Callable[..., bool] | None = None
    observe: Callable[..., None] | None = None
    observed: Callable[[Task], Sequence[str]] | Sequence[str] = ()
    after_feedback: Sequence[str] | None = None
    rules: Rules | None = None
    inert: Callable[[Task], Iterable[str]] = _no_names
    idle: Callable[[Mapping[str, float]], Iterable[str]] = _no_names
    with_outcomes: Mapping[str, float | None] = field(default_factory=lambda: {"carry": 0}, hash=False)
    usual_task: TaskLike = "braun2010"
    exact: bool = False
    withholds: bool = False
    response_rule: ResponseRule | None = None
    asked: frozenset[str] = field(default=frozenset(), compare=False)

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
        for role, expected in ARGUMENTS.items():
            function = getattr(self, role)
            if function and len(_arguments(function)) < len(expected):
                raise InputError(f"In {self.name!r}, {role} must take ({', '.join(expected)}).")
        for role in ("start", "choose"):
            if early := set(self.further_arguments(role)) & set(ANSWERS):
                raise InputError(
                    f"In {self.name!r}, {role} cannot take {min(early)}, which is not known yet."
                )
        if not parameters:
            raise InputError(f"The learner {self.name!r} needs a parameter or a table.")

    def with_rule(self, name: str) -> Learner:
        """This learner as a model of choices and their times.

        Parameters
        ----------
        name
            "diffusion", for two options, or "race", for any number.

        Returns
        -------
        Learner
            It learns as before, and has the rule's parameters too. If one of those has the name of one of
            the learner's own, the rule's name goes before it, as in `diffusion_bias`.

        Examples
        --------
        >>> from inducta.learning.learners import get_learner
        >>> timed = get_learner("q-learning").with_rule("race")
        >>> timed.name, [p.name for p in timed.parameters if p.free]
        ('q-learning+race', ['alpha', 'beta', 'carry', 'threshold', 'ndt', 'urgency'])
        """
        from inducta.learning.responses.timed import with_rule

        return with_rule(self, name)

    def described(self) -> Description:
        own = {role: getattr(self, role) for role in ("start", "choose", "update")}
        return describe_learner(self.description, own, self.logits, self._shared)

    @property
    def _shared(self) -> list[str]:
        """The parameters in force that the engine applies, and not the learner's own functions."""
        in_force = [p for p in self.parameters if p.free or p.default or p.name == "initial"]
        return [p.name for p in in_force if isinstance(p, Shared) or p.name == "carry"]

    def further_arguments(self, role: str) -> list[str]:
        """The names of the columns that one of the functions takes."""
        function = getattr(self, role)
        further = _arguments(function)[len(ARGUMENTS[role]) :] if function else ()
        return [argument.name for argument in further if argument.default is argument.empty]

    def regressors(self, task: Task) -> dict[str, bool]:
        """The columns that `observe` writes, and whether each is taken after the feedback."""
        names = list(self.observed(task) if callable(self.observed) else self.observed)
        if self.after_feedback is None:
            foresees = "outcome" in self.further_arguments("observe")
            return {name: not foresees and bool(_PREDICTION_ERROR.fullmatch(name)) for name in names}
        if strange := set(self.after_feedback) - set(names):
            raise InputError(
                f"In {self.name!r}, after_feedback has {min(strange)!r}, which observed has not."
            )
        return {name: name in self.after_feedback for name in names}

    def bind(self, table: pd.DataFrame, design: TaskLike | None = None) -> TrialScorer:
        from inducta.learning.scoring import scorer_for

        scorer = scorer_for(self, table, design)
        scorer.check()
        return scorer

    def simulate(self, values: np.ndarray, design: Any = None, seed: int = 0) -> pd.DataFrame:
        from inducta.learning.simulation import simulate_each

        return simulate_each(self, values, design or self.usual_task, seed, jobs=1)

    def for_data(self, table: pd.DataFrame) -> Self:
        return self._for_outcomes() if has_outcomes(table) else self

    def for_design(self, design: Any) -> Self:
        return self._for_outcomes() if design.outcomes else self

    def _for_outcomes(self) -> Self:
        changes: dict[str, dict[str, Any]] = {}
        for p in self.parameters:
            if p.name in self.with_outcomes and p.name not in self.asked:
                if (value := self.with_outcomes[p.name]) is None:
                    changes[p.name] = {"free": True}
                elif p.free and p.lower <= value <= p.upper:
                    changes[p.name] = {"free": False, "default": value}
        return Model._changed(self, changes)

    @property
    def optional(self) -> tuple[Parameter, ...]:
        return tuple(parameter for parameter in SHARED if parameter.name not in self.names)

    def _changed(self, changes: Mapping[str, Mapping[str, Any]]) -> Self:
        if changes.get("skip", {}).get("free"):
            raise InputError("skip is a setting, which cannot be estimated.")
        return replace(Model._changed(self, changes), asked=self.asked | set(changes))
