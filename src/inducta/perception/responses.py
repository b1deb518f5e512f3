"""Reading identification and same/different responses along one dimension."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from inducta.errors import InputError, listing
from inducta.options import column_option, option
from inducta.strings import STRING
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
Orders = dict[tuple[str, ...], list[str]]  # The people who have each order of responses.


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
    return frame.iloc[row].assign(response=pd.array(np.where(counted, "counted", "other"), dtype=STRING))


def name_responses(table: pd.DataFrame, categories: int, notes: list[str]) -> pd.DataFrame:
    """Call the categories 1, 2, ... from low stimuli to high, and the answers to pairs same or different.

    This is settled for each person, since people may have other keys, or the same keys the other way round.
    """
    answered = table.dropna(subset="response")
    pairs = answered["second"].notna()
    singles, coded = answered[~pairs], answered[pairs]
    coded = coded[~coded["response"].isin(PAIR_RESPONSES).groupby(coded["participant"]).transform("all")]
    named = table["response"].astype(STRING)
    if len(singles):
        names = [str(number + 1) for number in range(categories)]
        named[singles.index], orders = _named(singles, singles["stimulus"], names, "single sounds")
        if list(orders) != [tuple(names)]:
            notes.append(f"The categories are numbered from low stimuli to high: {_told(orders)}.")
    if len(coded):
        closeness = -(coded["stimulus"] - coded["second"]).abs()
        named[coded.index], orders = _named(coded, closeness, PAIR_RESPONSES, "pairs")
        same = _told({order[1:]: people for order, people in orders.items()})
        notes.append(f"The response {same} was taken to mean 'same', being given to the closer pairs.")
    return table.assign(response=named)


def _named(
    rows: pd.DataFrame, positions: pd.Series, names: Sequence[str], what: str
) -> tuple[np.ndarray, Orders]:
    """Each response's name, by the mean position at which that person gives it; and who has which order.

    Someone who never gives one of the responses has the order that is commonest among those that fit.
    """
    groups = positions.groupby([rows["participant"], rows["response"]])
    means = groups.mean()
    given: dict[str, list[str]] = {}
    for person, response in means.sort_values(kind="stable").index:
        given.setdefault(person, []).append(response)
    complete = Counter(tuple(own) for own in given.values() if len(own) == len(names))
    pooled = tuple(positions.groupby(rows["response"]).mean().sort_values(kind="stable").index)
    usual = [
        *(order for order, _ in complete.most_common()),
        *([pooled] if len(pooled) == len(names) else []),
    ]
    orders: Orders = {}
    meanings: dict[tuple[str, str], str] = {}
    for person, own in sorted(given.items()):
        fitting = (
            [tuple(own)] if len(own) == len(names) else [order for order in usual if set(own) <= set(order)]
        )
        if not fitting:
            raise _wrong_kinds(person, own, len(names), what)
        orders.setdefault(fitting[0], []).append(person)
        meanings |= {(person, response): name for response, name in zip(fitting[0], names, strict=True)}
    return np.array([meanings[key] for key in means.index])[groups.ngroup()], orders


def _told(orders: Orders) -> str:
    told = [", ".join(map(repr, order)) for order in orders]
    if len(orders) > 1:
        told = [
            f"{text} (for {listing(people, 3)})" for text, people in zip(told, orders.values(), strict=True)
        ]
    return "; ".join(told[:6])


def _wrong_kinds(person: str, found: list[str], count: int, what: str) -> InputError:
    hint = (
        f"Name a code for no response with {option('missing')}, and proportions with "
        f"{column_option('proportion')}."
    )
    if what != "pairs":
        hint += f" For more categories, use {option('fixed', {'categories': 3})}."
    shown = listing([repr(response) for response in found], 8)
    return InputError(
        f"The responses to {what} must be of {count} kinds, but those of participant {person} are: "
        f"{shown}. {hint}"
    )
