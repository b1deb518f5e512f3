"""What a learner consists of. The engine works from this, and `Learner` adds what the engine can do."""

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
from inducta.learning.response_rule import MAX_RT, ResponseRule
from inducta.learning.rules import Rules
from inducta.learning.shared import SHARED, Shared
from inducta.learning.task import Task
from inducta.learning.trial import ANSWERS, TIMES

if TYPE_CHECKING:
    from inducta.learning.taskfile import TaskLike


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
class Definition(Model):
    """A learner's functions and parameters, which `learner.Learner` describes."""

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

    def described(self) -> Description:
        own = {role: getattr(self, role) for role in ("start", "choose", "update")}
        choices = describe_learner(self.description, own, self.logits, self._shared)
        if "carry" in self.names and "carry" not in self._shared:
            choices += Description("Learning began afresh in each block (carry = 0).")
        return choices + self.response_rule.description if self.response_rule else choices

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

    def for_data(self, table: pd.DataFrame) -> Self:
        learner = self._for_outcomes() if has_outcomes(table) else self
        if not self.response_rule:
            return learner
        times = table.loc[table["response"].notna()].filter(items=TIMES).astype(float)
        return learner._guessing_until(times.max().max())

    def for_task(self, task: Any) -> Self:
        return (self._for_outcomes() if task.outcomes else self)._guessing_until(task.deadline)

    @property
    def _max_rt(self) -> str | None:
        """The name of the response rule's `max_rt`."""
        return self.response_rule.parameters[MAX_RT].name if self.response_rule else None

    def _guessing_until(self, seconds: float | None) -> Self:
        """This learner with `max_rt` at so many seconds, unless it was given."""
        if not self._max_rt or self._max_rt in self.asked or seconds is None or not seconds > 0:
            return self
        return Model._changed(self, {self._max_rt: {"default": float(seconds)}})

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
        for name, change in changes.items():
            if name in ("skip", self._max_rt) and change.get("free"):
                raise InputError(f"{name} is a setting, which cannot be estimated.")
        return replace(Model._changed(self, changes), asked=self.asked | set(changes))
