"""Reading people's probability judgements."""

import re

import numpy as np
import pandas as pd

from inducta.errors import listing
from inducta.options import column_option, option
from inducta.tables import Table, fold
from inducta.tables.roles import refuse, require

ROLES = {
    "k": ("successes", "heads", "n_red"),
    "n": ("sample_size", "flips"),
    "failures": ("tails", "n_blue"),
    "chance": (),
    "rate": (),
    "prior": (),
    "response": ("judgement", "judgment", "probability", "estimate", "rating"),
}
_LONGEST_RATING_SCALE = 11


def parse_judgements(table: Table, notes: list[str]) -> pd.DataFrame:
    """The columns k, n, chance, rate (NaN if unknown), prior and response (NaN if none), checked."""
    k, n = _counts(table, notes)
    rate = _probabilities(table, "rate", np.nan)
    if np.isnan(rate).all() and table.find("n_red") and table.find("n_blue"):
        hint = (
            "Give the share of red balls in the urn that people judged, as in "
            f"{column_option('rate', '2/3')}."
        )
        raise table.error(None, f"These are draws from urns. {hint}")
    chance = _probabilities(table, "chance", np.nan)
    if (unstated := np.isnan(chance)).any():
        chance = np.where(unstated, np.where(np.isnan(rate), 0.5, 1 - rate), chance)
        notes.append(
            "People are taken to judge whether the rate of successes differs from a chance rate of 1/2."
            if np.isnan(rate).all()
            else "The other hypothesis is taken to have the opposite rate, 1 - rate."
        )
    columns = {"k": k, "n": n, "chance": chance, "rate": rate, "prior": _probabilities(table, "prior", 0.5)}
    return pd.DataFrame({**columns, "response": _responses(table, notes)}, table.frame.index)


def _counts(table: Table, notes: list[str]) -> tuple[np.ndarray, np.ndarray]:
    named = [name for name in table.frame if re.fullmatch(r"k(out)?of\d+", fold(name))]
    if "k" not in table.frame and len(named) == 1:  # as in "k of 100"
        column, n = named[0], np.full(len(table.frame), int(re.sub(r"\D", "", named[0])))
        notes.append(f"The column {column!r} was taken as k, with n = {n[0]}.")
    else:
        require(table, "k", "failures" if "failures" in table.frame else "n")
        column = "k"
        n = _whole(table, "n") if "n" in table.frame else _whole(table, "k") + _whole(table, "failures")
    k = _whole(table, column)
    refuse(table, k > n, column, "is above n, the number of observations.")
    return k, n


def _whole(table: Table, column: str) -> np.ndarray:
    values = table.numbers(column)
    refuse(table, (values < 0) | (values % 1 != 0) | (values > 1e12), column, "is not a count.")
    return values.astype(np.int64)


def _probabilities(table: Table, column: str, default: float) -> np.ndarray:
    if column not in table.frame:
        return np.full(len(table.frame), default)
    values = table.numbers(column, allow_missing=np.isnan(default))
    refuse(table, (values <= 0) | (values >= 1), column, "must be above 0 and below 1.")
    return values


def _responses(table: Table, notes: list[str]) -> np.ndarray:
    require(table, "response")
    values = table.numbers("response", allow_missing=True)
    refuse(
        table,
        (values < 0) | (values > 100),
        "response",
        f"is not a probability. For a code, use {option('missing')}.",
    )
    signed = table.frame["response"].str.endswith("%").to_numpy()
    refuse(table, signed & (values > 1), "response", "is not a probability.")
    if not (values > 1).any():
        return values
    return np.where(_in_per_cent(table, values, signed, notes) & ~signed, values / 100, values)


def _in_per_cent(table: Table, values: np.ndarray, signed: np.ndarray, notes: list[str]) -> np.ndarray:
    """Which rows are those of a person who answered in per cent, as their own responses show."""
    people, names = pd.factorize(table.frame.get("participant", np.zeros(len(values))))
    above, fraction = values > 1, (values > 0) & (values < 1) & ~signed
    n_above, n_fractions, n_signed = (np.bincount(people, rows)[people] for rows in (above, fraction, signed))
    per_cent = n_above > 0
    rating_scale = np.nanmax(values) <= _LONGEST_RATING_SCALE
    stray = above & (rating_scale | (n_fractions > n_above))
    refuse(table, stray, "response", "is above 1. Give all as probabilities, or all as percentages (5%).")
    unsettled = (values == 1) & (n_above + n_fractions + n_signed == 0)
    cause = "could be certainty or 1%, as others answered in per cent. Write it as 100% or as 1%."
    refuse(table, unsettled, "response", cause)
    others = names[np.unique(people[fraction & ~per_cent])].tolist()
    but = f", but for those of {listing(others, 10)}, which are probabilities" if others else ""
    notes.append(f"The responses were taken to be percentages{but}.")
    return per_cent
