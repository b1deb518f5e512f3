"""The options of a hierarchical fit, checked before any work is done."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from inducta.errors import InputError, unknown
from inducta.fitting.population.formula import Formula, parse
from inducta.fitting.problem import Problem

SWEEPS, FEWEST_SWEEPS = 100_000, 1_000


class FitWarning(UserWarning):
    """People were left out of a fit for lack of a covariate, or its sampler did not converge."""


@dataclass(frozen=True)
class Question:
    """What a hierarchical fit is asked; see `inducta.fit`."""

    formulas: Sequence[Formula] = ()
    by: str | None = None
    correlated: bool = False
    sweeps: int = SWEEPS

    def columns(self, with_by: bool) -> list[str]:
        """Those that the formulas name, and perhaps `by`."""
        named = [name for formula in self.formulas for name in formula.variables]
        return list(dict.fromkeys([*named, *([self.by] if self.by and with_by else [])]))

    @property
    def settings(self) -> dict[str, Any]:
        """The options that were given, for the report."""
        formulas = "; ".join(formula.text for formula in self.formulas)
        given = {"by": self.by, "formula": formulas, "correlated": self.correlated}
        return {name: value for name, value in given.items() if value}

    def check(self, problems: Sequence[Problem]) -> None:
        """Refuse a formula for a parameter that none of the models fits."""
        fitted = [name for problem in problems for name in problem.space.names]
        for formula in self.formulas:
            for name in (name for name in formula.parameters if name not in fitted):
                if any(name in problem.model.names for problem in problems):
                    raise InputError(
                        f"{name} is fixed, or cannot matter in this design, so it can have no formula."
                    )
                raise unknown("fitted parameter", name, fitted)
            if not fitted:
                raise InputError(f"The formula {formula.text!r} has no fitted parameter to apply to.")


def ask(
    method: str,
    formula: str | Iterable[str] | None,
    by: str | None,
    correlated: bool,
    sweeps: int | None,
    has_people: bool,
) -> Question:
    """The question that these options of `inducta.fit` put."""
    formulas = parse(formula)
    for name, given in {"formula": formulas, "correlated": correlated, "sweeps": sweeps is not None}.items():
        if given and method != "hierarchical":
            raise InputError(f"The option {name} needs the method 'hierarchical'.")
    if has_people and not (formulas or by):
        raise InputError(
            "The option people needs a formula, or a column to fit by, that says what to do with it."
        )
    if sweeps is not None and sweeps < FEWEST_SWEEPS:
        raise InputError(f"sweeps must be at least {FEWEST_SWEEPS:,}; got {sweeps}.")
    for each in formulas:
        if by in each.variables:
            raise InputError(
                f"A fit by {by} treats each {by} apart, so {by} cannot also be in the formula {each.text!r}. "
                "Keep it in the formula for its effect, or fit by it for contrasts and reliability."
            )
    return Question(formulas, by, correlated, sweeps or SWEEPS)
