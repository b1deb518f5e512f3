"""A learner joined to a response rule."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from importlib import import_module
from typing import Any, Self

import pandas as pd

from inducta.errors import InputError, unknown
from inducta.fitting.model import Model
from inducta.learning.learner import RESPONSE_RULES, Learner
from inducta.learning.responses.rule import MAX_RT, ResponseRule
from inducta.learning.trial import TIMES


@dataclass(frozen=True)
class TimedLearner(Learner):
    """Unless it is given, its `max_rt` is the data's longest time, or the task's deadline."""

    def for_data(self, table: pd.DataFrame) -> Self:
        longest = table.loc[table["response"].notna()].filter(items=TIMES).astype(float).max().max()
        return super().for_data(table)._guessing_until(longest)

    def for_design(self, design: Any) -> Self:
        return super().for_design(design)._guessing_until(design.deadline)

    @property
    def _max_rt(self) -> str:
        assert self.response_rule is not None
        return self.response_rule.parameters[MAX_RT].name

    def _guessing_until(self, seconds: float | None) -> Self:
        if self._max_rt in self.asked or seconds is None or not seconds > 0:
            return self
        return Model._changed(self, {self._max_rt: {"default": float(seconds)}})

    def _changed(self, changes: Mapping[str, Mapping[str, Any]]) -> Self:
        if changes.get(self._max_rt, {}).get("free"):
            raise InputError(f"{self._max_rt} is a setting, which cannot be estimated.")
        return super()._changed(changes)


def with_rule(learner: Learner, name: str) -> TimedLearner:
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
    changes = {
        "name": f"{learner.name}+{name}",
        "parameters": (*learner.parameters, *parameters),
        "limits": {f"{nested}+{name}": values for nested, values in learner.limits.items()},
        "response_rule": replace(rule, parameters=tuple(parameters)),
    }
    return TimedLearner(**{each.name: getattr(learner, each.name) for each in fields(Learner)} | changes)
