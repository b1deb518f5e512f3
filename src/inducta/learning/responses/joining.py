"""Joining a learner to a response rule."""

from dataclasses import replace
from importlib import import_module
from typing import TypeVar

from inducta.errors import InputError, unknown
from inducta.learning.definition import Definition
from inducta.learning.response_rule import ResponseRule
from inducta.learning.trial import TIMES

#: The rules that may follow a learner's name, as in "dual-rate+race". Each has a module of its name.
RESPONSE_RULES = ("diffusion", "race")

L = TypeVar("L", bound=Definition)


def with_rule(learner: L, name: str) -> L:
    """See `Learner.with_rule`."""
    if name not in RESPONSE_RULES:
        raise unknown("response rule", name, RESPONSE_RULES)
    if learner.response_rule:
        raise InputError(f"{learner.name} already has a response rule.")
    if learner.withholds:
        raise InputError(f"{learner.name} cannot model times, because one of its responses is to do nothing.")
    for role in ("start", "choose"):
        if early := set(learner.further_arguments(role)) & set(TIMES):
            raise InputError(
                f"{learner.name} cannot model {min(early)}, because its {role} takes it as known."
            )

    rule: ResponseRule = getattr(import_module(f"{__package__}.{name}"), name.upper())
    parameters = [
        replace(p, name=f"{name}_{p.name}") if p.name in learner.names else p for p in rule.parameters
    ]
    return replace(
        learner,
        name=f"{learner.name}+{name}",
        parameters=(*learner.parameters, *parameters),
        limits={f"{nested}+{name}": values for nested, values in learner.limits.items()},
        response_rule=replace(rule, parameters=tuple(parameters)),
    )
