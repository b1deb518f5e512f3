"""Telling right from wrong from missed."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from inducta.errors import InputError
from inducta.learning.trials import labels
from inducta.learning.trials.labels import each
from inducta.learning.trials.roles import SCORES
from inducta.tables import MISSING
from inducta.tables.cells import plain

_NO_RESPONSE = MISSING | {"-1", "timeout", "timed out", "miss", "missed", "no response", "no_response"}
_ALSO_KEYS = ("-1", "-", ".")  # Real responses, if they are ever right.


def place(trials: pd.DataFrame, flagged: pd.Series) -> str:
    """The file and row of the first flagged trial."""
    first = flagged.idxmax()
    return f"{trials['source_file'][first]}, row {trials['source_row'][first]}"


def score(trials: pd.DataFrame, missing: Sequence[str], keys: Sequence[str], notes: list[str]) -> None:
    """Set `response`, `correct_response` and `correct`, with NA for a miss. `keys` are the task's."""
    given = trials.get("correct", pd.Series(np.nan, trials.index, dtype="str"))
    scores = each(given, lambda text: SCORES.get(plain(text).lower(), np.nan), "float")
    missed = _missed(trials, scores, missing, keys)
    declared = [text for text in missing if text not in ("0", "1")]
    if declared:
        missed |= given.isin([text for text in given.dropna().unique() if plain(text).lower() in declared])

    both = [trials["response"].mask(missed)]
    if "correct_response" in trials:
        no_key = MISSING - set(_ALSO_KEYS) - {key.lower() for key in keys}
        both.append(trials["correct_response"].mask(trials["correct_response"].str.lower().isin(no_key)))
    spelled = labels.keys(pd.concat(both), keys)
    response, answer = spelled.iloc[: len(trials)], spelled.iloc[len(trials) :].reindex(trials.index)

    if (scores == -1).any():
        missed |= _minus_one_misses(trials, scores.mask(missed), response)
        scores = scores.clip(lower=0)
    matches = (response == answer).astype(float).mask(answer.isna() | missed)
    if (unscored := scores.isna() & ~missed).any():
        blank = given.isna() | given.str.lower().isin(MISSING)
        if (bad := unscored & (~blank | answer.isna())).any():
            raise InputError(
                f"{place(trials, bad)}: correct is {given.fillna('')[bad.idxmax()][:60]!r}, but must be 0/1, "
                "true/false or -1/1. Name another column with --column correct=NAME, or keep only the trials "
                "with --where."
            )
        scores = scores.fillna(matches)
        notes.append(f"{unscored.sum():,} trials had no score, and were scored by their correct_response.")

    at_odds = matches.notna() & (matches != scores)
    if answer.isna().all() or (at_odds.any() and not (matches == 1).any()):
        if at_odds.any():
            notes.append("correct_response never equals the response, so it was not used.")
        if "correct_response" in trials:
            del trials["correct_response"]
        trials["response"] = labels.as_numbers(response.mask(missed))
    else:
        if at_odds.any():
            notes.append(
                f"Warning: {at_odds.sum():,} scores contradict correct_response, first at "
                f"{place(trials, at_odds)}. They were kept, as the feedback that was given."
            )
        typed = labels.as_numbers(pd.concat([response.mask(missed), answer]))
        for role, values in (
            ("response", typed.iloc[: len(trials)]),
            ("correct_response", typed.iloc[len(trials) :]),
        ):
            trials[role] = values if values.dtype == "str" else labels.integers(values)
    trials["correct"] = labels.integers(scores.mask(missed))


def _missed(
    trials: pd.DataFrame, scores: pd.Series, missing: Sequence[str], keys: Sequence[str]
) -> pd.Series:
    """The trials whose response or time says that there was no response. Other trials lose coded times."""
    response = trials["response"]
    right = (scores == 1) | (scores.isna() & (response == trials.get("correct_response", None)))
    timed_out = trials.pop("timed_out").fillna(False).astype(bool) if "timed_out" in trials else right & False
    real = {key for key in _ALSO_KEYS if (right & (response == key)).any()}
    if (
        "rt" in trials
        and (trials["rt"][(response == "-1") & ~timed_out] > 0).any()
        and (response == "1").any()
    ):
        real |= {"-1"} if set(response.unique()) <= {"-1", "1", *MISSING} else set()
    no_response = (_NO_RESPONSE - real - {key.lower() for key in keys}) | set(missing)
    silent = each(response, lambda text: text.lower() in no_response, "bool")
    if not timed_out.any():
        return silent
    # A time that right answers often have too means "not recorded".
    often = right.astype(float).where(timed_out & ~silent).groupby(trials["source_file"]).transform("mean")
    missed = silent | (timed_out & ~right & ~response.isin(real) & (often < 0.2))
    trials["rt"] = trials["rt"].mask(timed_out & ~missed)
    return missed


def _minus_one_misses(trials: pd.DataFrame, scores: pd.Series, response: pd.Series) -> pd.Series:
    """Where a file scores errors 0, a score of -1 is a miss, provided that its response is no real key."""
    third = (scores == -1) & (scores == 0).groupby(trials["source_file"]).transform("any")
    doubtful = third & response.isin(response[scores >= 0].unique())
    if doubtful.any():
        raise InputError(
            f"{place(trials, doubtful)}: correct is -1, which is ambiguous: other errors are scored 0, so it "
            f"could mean missed, but the response {response[doubtful.idxmax()]!r} is a real one, so it could "
            "mean wrong. If it means missed, give --missing=-1; if wrong, change it to 0."
        )
    return third
