"""Formulas such as ``alpha ~ age + group * drug``, and the columns that they make of a table."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from inducta.errors import InputError

EXAMPLE = "'alpha ~ age + drug'"
MAX_COLUMNS = 50
_CARET = re.compile(r"""(`[^`]*`|'[^']*'|"[^"]*")|\^""")  # a power in R, but "exclusive or" in Python
_QUOTED = re.compile(r"`([^`]*)`")


@dataclass(frozen=True)
class Formula:
    """Terms that some parameters depend on; with no `parameters`, all of them do."""

    text: str
    parameters: tuple[str, ...]
    terms: str
    variables: tuple[str, ...]

    def applies_to(self, parameter: str) -> bool:
        return parameter in self.parameters or not self.parameters


def parse(texts: str | Iterable[str] | None) -> list[Formula]:
    return [_parse(text) for text in ([texts] if isinstance(texts, str) else texts or ())]


def _parse(text: str) -> Formula:
    import formulaic
    from formulaic.parser.algos import tokenize

    left, tilde, terms = text.partition("~")
    if not tilde or "~" in terms:
        raise InputError(f"The formula {text!r} needs one ~, as in {EXAMPLE}.")
    if "|" in terms:
        raise InputError(
            f"Leave the part with | out of {text!r}: everyone has an intercept of their own, and a slope for "
            "each term that varies within people."
        )
    terms = _CARET.sub(lambda found: found[1] or "**", terms)
    try:
        tokens = list(tokenize(terms))
        parsed = formulaic.Formula(terms)
        variables = tuple(sorted({name for term in parsed for each in term.factors for name in _named(each)}))
    except (formulaic.errors.FormulaicError, SyntaxError) as error:
        raise InputError(f"The formula {text!r} cannot be read: {_first_line(error)}") from None
    for base, operator in pairwise(map(str, tokens)):
        if operator == "**" and base != ")":
            raise InputError(
                f"In a formula, a power of {base} is written as I({base} ** 2). Change {text!r}."
            )
    if "1" not in map(str, parsed):
        raise InputError(f"The formula {text!r} must keep its intercept: leave out the 0 or the -1.")
    return Formula(text, tuple(re.findall(r"[^\s+,]+", left)), terms, variables)


def _named(factor: Any) -> set[str]:
    """The columns that a factor needs. Formulaic's own list misses those inside `scale` and `center`."""
    from formulaic.transforms import TRANSFORMS

    if factor.eval_method is factor.EvalMethod.LITERAL:
        return set()
    if factor.eval_method is factor.EvalMethod.LOOKUP:
        return {factor.expr}
    code = _QUOTED.sub(lambda quoted: f"Q({quoted[1]!r})", factor.expr)  # Q is formulaic's other way to quote
    nodes = list(ast.walk(ast.parse(code, mode="eval")))
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    quoted = {ast.literal_eval(name) for call in calls if ast.unparse(call.func) == "Q" for name in call.args}
    names = {node.id for node in nodes if isinstance(node, ast.Name)}
    functions = {ast.unparse(call.func) for call in calls}
    arguments = {node.arg for node in nodes if isinstance(node, ast.arg)}  # of a lambda
    return quoted | (names - arguments - functions - set(TRANSFORMS))


def columns(formulas: list[Formula], table: pd.DataFrame) -> pd.DataFrame:
    """The numbers that the formulas' terms take in each row, main effects first and without the intercept."""
    if not formulas:
        return pd.DataFrame(index=table.index)
    import formulaic

    texts = " and ".join(repr(formula.text) for formula in formulas)
    try:
        with np.errstate(all="ignore"):
            terms = " + ".join(f"({formula.terms})" for formula in formulas)
            matrix = formulaic.model_matrix(
                terms, table.reset_index(drop=True), context={}, na_action="ignore"
            )
    except Exception as error:  # a term is the user's Python, which can raise anything
        raise InputError(f"The formula {texts} cannot be worked out: {_first_line(error)}") from None
    found = pd.DataFrame(matrix, dtype=float).drop(columns="Intercept")
    if found.shape[1] > MAX_COLUMNS:
        raise InputError(f"The formula {texts} has {found.shape[1]} effects; a fit takes {MAX_COLUMNS}.")
    if len(wrong := found.columns[~np.isfinite(found).all()]):
        raise InputError(f"The term {wrong[0]} of {texts} is not a finite number for everyone.")
    return found


def _first_line(error: Exception) -> str:
    return str(error).splitlines()[0]
