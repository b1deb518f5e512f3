"""The methods of learners in general: the parameters that all share, and a learner that says nothing."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from inducta.fitting.description import Description

#: What each parameter means that the engine applies in the same way to every learner.
SHARED = {
    "carry": Description(
        "When a new block had the same stimuli, what had been learned kept the share carry.",
        ["at a new block, each learned value ← start + carry · (its last value − start)"],
    ),
    "stick": Description("The parameter stick was added to the log weight of the previous response."),
    "lapse": Description(
        "With probability lapse, the response was one of the n on offer at random.",
        ["P(a) ← (1 − lapse) · P(a) + lapse / n"],
    ),
    "initial": Description("Values started at the parameter initial."),
    "skip": Description("Each participant's first skip trials were neither learned from nor scored."),
}


def describe_learner(
    given: Description, functions: Mapping[str, Callable[..., Any]], logits: bool, shared: Sequence[str]
) -> Description:
    """A learner's own description, or a general one; and then that of each of these shared parameters."""
    found = given if given.text else _from_functions(functions, logits)
    built_in = [str(function.__module__).startswith("inducta.") for function in functions.values()]
    if given.text and any(built_in) and not all(built_in):
        found += Description(
            "[This learner mixes your functions with Inducta's: check that this describes it.]"
        )
    return sum((SHARED[name] for name in shared if name in SHARED), found)


def _from_functions(functions: Mapping[str, Callable[..., Any]], logits: bool) -> Description:
    """What can be said of any learner, with the first paragraph of each function's docstring."""
    steps = {"start": "At the start of a block", "choose": "To choose", "update": "After feedback"}
    own = [
        f"{opening}: {_first_paragraph(text)}."
        for role, opening in steps.items()
        if (text := inspect.getdoc(functions[role]))
    ]
    general = (
        "This learner was our own. On each trial it gave each response a a weight w(a), from its memory and "
        "its parameters θ, and then updated its memory with the outcome."
    )
    return Description(
        " ".join([general, *(own or ["[State here how the weights are computed and updated.]"])]),
        ["P(a) = exp w(a) / Σ exp w(a′)" if logits else "P(a) = w(a) / Σ w(a′)"],
    )


def _first_paragraph(text: str) -> str:
    return " ".join(text.partition("\n\n")[0].split()).rstrip(".")
