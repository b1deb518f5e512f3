"""Calling a learner's functions with the columns that they name as further arguments."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from inducta.learning.definition import ARGUMENTS, Definition
from inducta.learning.engine.compiler import merged_into_callers
from inducta.learning.trial import BLANK

_SCALED = "(trial.{} - block.low) / (block.high - block.low)"
# What a learner gets for these names. Any other is a column, which it gets as it is.
_GIVEN = {
    "outcome": _SCALED.format("outcome"),
    "forgone": _SCALED.format("forgone"),
    "incidental": "incidental",
    **{
        name: f"trial.{name}"
        for name in ("stimulus", "response", "correct", "correct_response", "state", "response_2", "unchosen")
    },
}


def field_of(column: str) -> str:
    """The field of a trial that holds a column. The engine's own fields keep their names."""
    return f"{column}_" if column in BLANK else column


def columns_of(learner: Definition) -> list[str]:
    """The columns that the learner needs, besides those that every trial has."""
    names = (name for role in ARGUMENTS for name in learner.further_arguments(role))
    return [name for name in dict.fromkeys(names) if name not in _GIVEN]


def with_trial(learner: Definition, role: str) -> Callable[..., Any]:
    """One of the learner's functions, as a function of its usual arguments and then the trial."""
    return _caller(getattr(learner, role), role, tuple(learner.further_arguments(role)))


@lru_cache(256)
def _caller(function: Callable[..., Any], role: str, further: tuple[str, ...]) -> Callable[..., Any]:
    usual = ", ".join(ARGUMENTS[role])
    columns = "".join(f", {_GIVEN.get(name, f'trial.{field_of(name)}')}" for name in further)
    # An observer of the response has nothing to say about a miss.
    condition = "trial.response >= 0" if role == "observe" and "response" in further else "True"
    fault = "must write into its last argument, and return nothing"
    objection = f"raise TypeError('{role} {fault}')" if role in ("choose", "observe") else "pass"
    source = f"""
def {role}({usual}, {"incidental, " * (role == "update")}trial):
    if {condition}:
        if function({usual}{columns}) is not None:
            {objection}
"""
    scope = {"__name__": __name__, "function": function}
    exec(compile(source, f"<{role}>", "exec"), scope)
    return merged_into_callers(scope[role])
