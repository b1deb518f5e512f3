"""What each person was shown, and how each response is scored."""

import math
import re
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from inducta.errors import InputError
from inducta.learning.trials import labels
from inducta.learning.trials.codes import anywhere, changes, codes_of, different, joint, numbers_of
from inducta.learning.trials.findings import Findings, place, question
from inducta.learning.trials.responses import Responses
from inducta.learning.trials.roles import ROLES, SCORES
from inducta.options import column_option, option
from inducta.tables import MISSING, fold
from inducta.tables.cells import plain

_REWARD_NAME = re.compile(
    r"^(?!.*(start|stop|time|onset|dur|total|cum|sum|mean|avg|p_))"
    r"(.*(point|payoff|reward|money|reinforc|outcome|feedback|won)|(win|fb|score|gain)$)",
    re.IGNORECASE,
)
_OUTCOME_CODES = (-9999, -999, -99, 99, 999, 9999)


def given_scores(trials: pd.DataFrame, missing: Collection[str]) -> tuple[np.ndarray, np.ndarray]:
    """The file's scores as 1, 0, -1, NaN (empty) or 2 (unreadable); and which are the user's miss code."""
    if "correct" not in trials:
        return numbers_of(trials, "correct"), np.zeros(len(trials), bool)
    codes, texts = trials["correct"].array.factorize()
    words = [*(plain(text).strip().lower() for text in texts.tolist()), ""]
    scores = np.array([np.nan if word in MISSING else SCORES.get(word, 2) for word in words])
    declared = np.array([word in missing and word not in ("", "0", "1") for word in words])
    return scores[codes], declared[codes]


def check_outcome_column(trials: pd.DataFrame, name: str, score: np.ndarray, findings: Findings) -> bool:
    """Whether a column that was found as `feedback` or `reward` beside a score is what people were shown.

    It may instead say whether feedback was given, or when, or what was at stake.
    """
    outcome = numbers_of(trials, "outcome")
    both = ~np.isnan(outcome) & np.isin(score, (-1, 0, 1))
    outcome, right = outcome[both], score[both] == 1
    if fold(name) not in ("feedback", "reward") or right.all() or not right.any():
        return True
    constant = np.ptp(outcome) == 0
    link = 0 if constant else np.corrcoef(outcome, right)[0, 1]
    unused = constant and both.sum() > 0.9 * np.isfinite(score).sum()
    if (
        fold(name) == "feedback" and (outcome % 1 != 0).mean() > 0.5
    ):  # A time, or a regressor made of the score
        kind = joint(codes_of(trials, "source_file")[both], codes_of(trials, "participant")[both], right)
        unused |= link < 3 / math.sqrt(len(right)) or different(kind, outcome) == different(kind)
    if unused:
        text = (
            f"The column {name!r} was not taken for what people were shown; "
            f"{column_option('outcome', name)} would."
        )
        findings.assumed("roles", text)
        return False
    if len(right) >= 30 and (link < 0.05 or 5 * changes(outcome).sum() < changes(right).sum()):
        raise question(
            str(trials["source_file"].iloc[0]),
            f"The column {name!r} hardly goes with the score. If it is what people were shown, give "
            f"{column_option('outcome', name)}; if they were shown right or wrong, "
            f"{column_option('outcome', 'none')}.",
        )
    return True


def check_no_other_feedback(trials: pd.DataFrame, score: np.ndarray) -> None:
    """Where the score is the feedback, ask about a column of rewards that goes with it but says more."""
    for name in filter(_REWARD_NAME.search, trials.columns):
        if not pd.api.types.is_numeric_dtype(trials[name]) or name in ROLES:
            continue
        values = numbers_of(trials, name)
        both = ~np.isnan(values) & np.isin(score, (-1, 0, 1))
        values, right = values[both], score[both] == 1
        says_more = different(right) == 2 and different(values) > 1 and different(right, values) > 2
        per_trial = says_more and np.diff(values).var() > 0.4 * values.var()  # and no running total
        if per_trial and np.corrcoef(values, right)[0, 1] > 0.2:
            raise question(
                str(trials["source_file"].iloc[0]),
                f"The column {name!r} looks like rewards, and differs from the score. If people were shown "
                f"it, give {column_option('outcome', name)}; if they were shown right or wrong, "
                f"{column_option('outcome', 'none')}.",
            )


def check_everyone_has_outcomes(
    trials: pd.DataFrame, name: str, score: np.ndarray, rewarded: np.ndarray
) -> None:
    """Ask about a person who has scores, but nothing in the column that was found for outcomes."""
    person = codes_of(trials, "participant")
    if (lacking := rewarded & (score == 1) & ~anywhere(person, trials["outcome"].notna().to_numpy())).any():
        raise question(
            place(trials, lacking),
            f"This participant has scores, but {name!r} is empty throughout. If they had no feedback, give "
            f"{column_option('outcome', name)}; if everyone was shown right or wrong, "
            f"{column_option('outcome', 'none')}.",
        )


def settle_scores(responses: Responses, findings: Findings) -> np.ndarray:
    """Each trial's score as 1, 0 or NaN. A score of -1 may mark more misses in `responses`."""
    trials, response, answer = responses.trials, responses.response, responses.answer
    score = np.where(response < 0, np.nan, responses.score)
    if (unreadable := score == 2).any():
        raise InputError(
            f"{place(trials, unreadable)}: correct is {trials['correct'].iloc[unreadable.argmax()][:60]!r}, "
            f"but must be 0/1, true/false or -1/1. Name another column with {column_option('correct')}, "
            f"read rewards with {column_option('outcome')}, or keep only the trials with {option('where')}."
        )
    if (score == -1).any():
        response[_minus_one_misses(responses, score)] = -1
        score = np.where(response < 0, np.nan, score.clip(min=0))

    keyed = (answer >= 0) & (response >= 0)
    at_odds = keyed & ((response == answer) == (score == 0)) & ~np.isnan(score)
    # An answer key in other terms than the responses, such as "left" for the key f
    useless = anywhere(responses.person, at_odds) & ~anywhere(responses.person, keyed & (response == answer))
    if useless.any():
        answer[useless] = -1
        findings.assumed("scores", "correct_response never equals the response, so it was not used.")
    if (at_odds := at_odds & ~useless).any():
        kept = "" if "outcome" in trials else ", as the feedback that was given"
        text = f"{at_odds.sum():,} scores contradict correct_response, first at {place(trials, at_odds)}."
        findings.warning("scores", f"{text} They were kept{kept}.", at_odds.sum())
    return score


def _minus_one_misses(responses: Responses, score: np.ndarray) -> np.ndarray:
    """Where a person's errors are scored 0, a score of -1 is a miss, if its response is no real key."""
    sitting = joint(responses.person, codes_of(responses.trials, "source_file"))
    third = (score == -1) & anywhere(sitting, score == 0)
    if (doubtful := third & anywhere(joint(responses.person, responses.response + 1), score >= 0)).any():
        key = responses.name_at(doubtful)
        raise question(
            place(responses.trials, doubtful),
            f"correct is -1, which is ambiguous: other errors are scored 0, but the response {key!r} is a "
            f"real one. If -1 is a loss, read the column as rewards with {column_option('outcome')}; if it "
            f"means missed, give {option('missing', -1)}; if wrong, change it to 0.",
        )
    return third


def settle_feedback(
    responses: Responses, score: np.ndarray, rewarded: np.ndarray, findings: Findings
) -> None:
    """Set `correct`, and `outcome` if it says more. `rewarded` are the rows whose files have outcomes.

    Feedback is never invented: a trial that the file leaves unscored among scored ones had none.
    """
    trials, person = responses.trials, responses.person
    answered, keyed = responses.response >= 0, responses.answer >= 0
    by_key = np.isnan(score) & answered & keyed
    full = np.where(by_key, responses.response == responses.answer, score)
    sitting = joint(person, codes_of(trials, "source_file"))
    shown = np.where(anywhere(sitting, ~np.isnan(score)), score, full)
    if (blank := answered & ~rewarded & ~anywhere(person, ~np.isnan(shown))).any():
        raise InputError(
            f"{place(trials, blank)}: correct is empty, on this and all the participant's other trials. "
            f"Name another column with {column_option('correct')} or {column_option('outcome')}."
        )
    if (by_key & ~rewarded).any():
        text = f"{by_key.sum():,} trials had no score, and were scored by their correct_response."
        findings.assumed("scores", text, by_key.sum())

    outcome = np.where(answered, np.where(rewarded, responses.outcome, shown), np.nan)
    mixed = answered & ~rewarded
    if rewarded.any() and mixed.any() and not (np.isin(outcome, (0, 1)) | np.isnan(outcome)).all():
        raise question(
            place(trials, mixed),
            "This file has no outcomes, and others have. Read them apart, or give "
            f"{column_option('outcome', 'none')}.",
        )
    silent = answered & np.isnan(outcome)
    if {"state", "response_2"} <= set(trials.columns):
        silent &= trials["response_2"].notna().to_numpy()
    if rewarded.any() or silent.any():
        trials["outcome"] = outcome
    if silent.any():
        findings.assumed(
            "feedback", f"{silent.sum():,} trials had no feedback, and teach nothing.", silent.sum()
        )
    if "forgone" in trials:
        trials["forgone"] = trials["forgone"].where(answered)
    trials["correct"] = labels.integers(pd.Series(full, trials.index))
    if "outcome" in trials and np.isnan(full).all():
        del trials["correct"]


def check_range(trials: pd.DataFrame, given: Sequence[float] | None) -> tuple[float, float] | None:
    """The user's range, if any. An outcome that looks like a code is refused, unless the range holds it."""
    outcomes = np.column_stack([numbers_of(trials, "outcome"), numbers_of(trials, "forgone")])
    low, high = (math.nan, math.nan) if given is None else _two_numbers(given)
    coded = np.isin(outcomes, _OUTCOME_CODES) & ~((low <= outcomes) & (outcomes <= high))
    if coded.any() and np.abs(outcomes[coded]).min() > 9 * np.nanmax(np.abs(outcomes[~coded]), initial=1):
        raise question(
            place(trials, coded.any(axis=1)),
            f"The outcome {outcomes[coded][0]:g} lies far from all others. If it is a code for no feedback, "
            f"give {option('missing', float(outcomes[coded][0]))}; if it is real, give an "
            f"{option('outcome_range')} that holds it.",
        )
    return None if given is None else (low, high)


def _two_numbers(given: Sequence[float]) -> tuple[float, float]:
    try:
        low, high = map(float, given)
    except (TypeError, ValueError):
        low = high = math.nan
    if not -math.inf < low < high < math.inf:
        raise InputError(f"{option('outcome_range')} takes two numbers, the lower first, not {given}.")
    return low, high
