"""Reading identification and same/different responses along one dimension."""

import numpy as np
import pandas as pd

from inducta.errors import InputError
from inducta.tables import Table
from inducta.tables.roles import labels, refuse, require

ROLES = {
    "stimulus": ("stimulus_a", "stim_a", "stimulus_1", "first", "stim", "vot", "step"),
    "second": ("stimulus_b", "stim_b", "stimulus_2", "second_stimulus"),
    "response": ("resp", "answer", "choice", "resp_p"),
    "k": (),
    "proportion": (),
    "n": (),
}
PAIR_RESPONSES = ("different", "same")
MAX_EXPANDED = 10_000_000


def parse_responses(table: Table, notes: list[str]) -> pd.DataFrame:
    """The columns stimulus, second (NaN unless the trial is a pair) and response, a row for each trial."""
    require(table, "stimulus")
    second = table.numbers("second", allow_missing=True) if "second" in table.frame else np.nan
    frame = pd.DataFrame({"stimulus": table.numbers("stimulus"), "second": second}, table.frame.index)
    for role in frame:
        refuse(table, frame[role].abs() > 1e50, role, "is too large.")
    if "response" in table.frame and not {"k", "proportion"} & set(table.frame):
        return frame.assign(response=labels(table.frame["response"]).replace("", None))
    require(table, "n" if {"k", "proportion"} & set(table.frame) else "response")
    n = table.numbers("n")
    refuse(table, (n < 0) | (n % 1 != 0), "n", "is not a count.")
    refuse(table, n.cumsum() > MAX_EXPANDED, "n", f"takes the trials past the limit of {MAX_EXPANDED:,}.")
    if "k" in table.frame:
        k = table.numbers("k")
        refuse(table, (k < 0) | (k % 1 != 0), "k", "is not a count.")
        refuse(table, k > n, "k", "is above n, the number of trials.")
    else:
        shares = table.numbers("proportion")
        refuse(table, (shares < 0) | (shares > 1), "proportion", "is not between 0 and 1.")
        k = np.round(shares * n)
    notes.append("Each row stands for n trials. The responses that it counts are called 'counted'.")
    row = np.repeat(np.arange(len(n)), n.astype(int))
    counted = np.arange(len(row)) - (n.cumsum() - n)[row] < k[row]
    return frame.iloc[row].assign(response=pd.array(np.where(counted, "counted", "other"), dtype="str"))


def name_responses(table: pd.DataFrame, categories: int, notes: list[str]) -> pd.DataFrame:
    """Call the categories 1, 2, ... from low stimuli to high, and the answers to pairs same or different."""
    pairs, given = table["second"].notna(), table["response"]
    order = _ordered(table["stimulus"][~pairs], given, categories, "single sounds")
    names = dict(zip(order, map(str, range(1, categories + 1)), strict=False))
    answers = _ordered(-(table["stimulus"] - table["second"]).abs()[pairs], given, 2, "pairs", PAIR_RESPONSES)
    meanings = {name: name for name in answers}
    if not set(answers) <= set(PAIR_RESPONSES):
        meanings = dict(zip(answers, PAIR_RESPONSES, strict=True))
    if any(old != new for old, new in names.items()):
        notes.append(f"The categories are numbered from low stimuli to high: {', '.join(map(repr, order))}.")
    if any(old != new for old, new in meanings.items()):
        notes.append(
            f"The response {answers[1]!r} was taken to mean 'same', being given to the closer pairs."
        )
    return table.assign(
        response=given.map(meanings).astype("str").where(pairs, given.map(names).astype("str"))
    )


def _ordered(
    positions: pd.Series, responses: pd.Series, count: int, what: str, known: tuple[str, ...] = ()
) -> list[str]:
    """The different responses, by the mean position at which each is given."""
    found = positions.groupby(responses[positions.index]).mean().sort_values().index.tolist()
    if len(found) == count or set(found) <= set(known):
        return found
    hint = "Name a code for no response with --missing, and proportions with --column proportion=NAME."
    if not known:
        hint += " For more categories, use --set categories=N."
    shown = ", ".join(map(repr, found[:8])) + (", ..." if len(found) > 8 else "")
    raise InputError(f"The responses to {what} must be of {count} kinds, but they are: {shown}. {hint}")
