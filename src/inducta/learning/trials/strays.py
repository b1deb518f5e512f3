"""Presses of keys that are not among a person's responses, or not on offer."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from inducta.errors import InputError, listing
from inducta.learning.trials.codes import anywhere, codes_of, joint, repeats, total
from inducta.learning.trials.findings import Findings, place
from inducta.learning.trials.responses import Presses, Responses
from inducta.learning.trials.roles import options_in
from inducta.options import column_option

# The largest share of a person's trials that a stray key can have: one like their keys, and any other.
_RARE, _UNCOMMON = 0.025, 0.1
_CONTROL_KEY = re.compile(
    r"[lr]?(space(bar)?|esc(ape)?|return|enter|tab|backspace|delete|shift|ctrl|control|alt|meta|capslock)",
    re.IGNORECASE,
)
_SIDES = (("left", "right"), ("arrowleft", "arrowright"), ("l", "r"))


def mark_strays(responses: Responses, task_keys: Sequence[str], findings: Findings) -> np.ndarray:
    """Mark stray presses as misses, and give their trials."""
    if options_in(responses.trials.columns):
        stray = _not_on_offer(responses, findings)
    else:
        presses = Presses(responses)
        stray = _stray_keys(presses, task_keys)[presses.pair]
    if count := stray.sum():
        pressed = listing(
            [repr(responses.words.names[key]) for key in pd.unique(responses.response[stray])], 10
        )
        first = place(responses.trials, stray)
        findings.left_out(
            "strays", f"Stray presses ({count:,}) count as misses: {pressed}, first at {first}.", count
        )
        responses.response[stray] = -1
    return stray


def _stray_keys(presses: Presses, task_keys: Sequence[str]) -> np.ndarray:
    share = presses.count / presses.of_person(presses.count)
    few = (
        presses.pressed
        & ((share <= _UNCOMMON) | (presses.count == 1))
        & ~presses.any(presses.responses.score == 1)
    )
    if not few.any():
        return few
    if task_keys:
        listed = presses.among({key.lower() for key in task_keys})
        uses_task_keys = (
            presses.of_person(presses.count * listed) > presses.of_person(presses.count * presses.pressed) / 2
        )
        return few & ~listed & uses_task_keys
    usual = presses.real | (presses.pressed & ~few)
    out_of_place = (
        _of_another_kind(presses, usual)
        | _never_answered(presses)
        | (_hardly_tried(presses) & (share <= _RARE))
    )
    return ~usual & few & out_of_place & (presses.of_person(usual) > 1)


def _of_another_kind(presses: Presses, usual: np.ndarray) -> np.ndarray:
    """A key such as Escape among letters, or a letter among digits."""
    control = presses.named(_CONTROL_KEY.fullmatch)
    text = ~presses.named(lambda name: name.lstrip("-").isdecimal())
    return (control & (presses.of_person(usual & control) == 0)) | (
        text & (presses.of_person(usual & text) == 0)
    )


def _never_answered(presses: Presses) -> np.ndarray:
    """A key that brings no outcome, for a person whose presses nearly always do."""
    outcomes = presses.sum(~np.isnan(presses.responses.outcome))
    nearly_always = presses.of_person(outcomes) >= (1 - _RARE) * presses.of_person(
        presses.count * presses.pressed
    )
    return (outcomes == 0) & nearly_always


def _hardly_tried(presses: Presses) -> np.ndarray:
    """A key that is tried far less than a real one is in error, once each stimulus's right key is known.

    With one stimulus or none, the keys are a bandit's arms, and any of them may be rare.
    """
    responses = presses.responses
    person, keyed = responses.person, responses.answer >= 0
    stimulus = joint(person, codes_of(responses.trials, "stimulus"))
    several = np.bincount(person, ~repeats(stimulus)) > 1
    all_solved = np.bincount(person, ~anywhere(stimulus, (responses.score == 1) | keyed)) == 0
    errors = presses.sum((responses.score <= 0) | (keyed & (responses.answer != responses.response)))
    errors_a_key = presses.of_person(errors * presses.real) / np.maximum(presses.of_person(presses.real), 1)
    return (several & all_solved)[presses.person] & (presses.count <= errors_a_key / 2)


def _not_on_offer(responses: Responses, findings: Findings) -> np.ndarray:
    """The trials whose response is none of their options, once positions have been read as options."""
    offered = np.column_stack(
        [responses.words.columns[name] for name in options_in(responses.trials.columns)]
    )
    for indices in (responses.response, responses.answer):
        _read_positions(responses, indices, offered, findings)
    stray = _outside(responses.response, offered)
    allowed = np.maximum(_UNCOMMON * total(responses.person, responses.response >= 0), 1)
    if (many := stray & (total(responses.person, stray) > allowed)).any():
        raise InputError(
            f"{place(responses.trials, many)}: The response {responses.name_at(many)!r} is neither one of "
            "the trial's options nor the position of one (1, 2, ...). Name the column of the option chosen "
            f"with {column_option('response')}."
        )
    return stray


def _outside(indices: np.ndarray, offered: np.ndarray) -> np.ndarray:
    return (indices >= 0) & ~(offered == indices[:, None]).any(axis=1)


def _read_positions(
    responses: Responses, indices: np.ndarray, offered: np.ndarray, findings: Findings
) -> None:
    """Where a person's responses are often not on offer, but all are positions, make them options."""
    person, count = responses.person, offered.shape[1]
    trials = total(person, indices >= 0)
    numbered = [tuple(map(str, range(first, first + count))) for first in (1, 0)]
    for names in (*numbered, *(_SIDES if count == 2 else ())):
        lost = total(person, _outside(indices, offered)) > _UNCOMMON * trials
        if not lost.any():
            return
        places = {name: index for index, name in enumerate(names)}
        position = np.array([*(places.get(name.lower(), -1) for name in responses.words.names), -1])[indices]
        rows = lost & (position >= 0) & (total(person, position >= 0) >= (1 - _RARE) * trials)
        if rows.any():
            indices[rows] = offered[rows, position[rows]]
            findings.assumed(
                "options", f"The responses {', '.join(names)} were taken as the options' positions."
            )
