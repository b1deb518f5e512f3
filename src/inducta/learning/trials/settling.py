"""What happened on each trial: the steps times, responses and feedback."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from inducta.learning.trials import feedback, misses, times
from inducta.learning.trials.codes import codes_of
from inducta.learning.trials.responses import Responses
from inducta.learning.trials.rows import Request
from inducta.learning.trials.strays import mark_strays
from inducta.learning.trials.vocabulary import SILENCE, Vocabulary


def settle(
    trials: pd.DataFrame, task_keys: Sequence[str], request: Request, min_rt: float | None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The trials with their final responses, feedback and times; and a row for each stray press."""
    findings = request.findings
    timed_out = times.to_seconds(trials, "rt", request.units, findings)
    score, coded_score = feedback.given_scores(trials, request.missing)
    rewarded = trials["source_file"].isin(request.rewarded).to_numpy()
    if "outcome" not in request.columns:
        trials = _confirm_feedback(trials, score, rewarded, request)
    if "q_init" in trials:
        findings.assumed("roles", "HDDM's q_init is not used: values start at the learner's `initial`.")
    if "response_2" in request.roles and "response_2" in trials:
        _settle_second_stage(trials, request)

    responses = Responses(trials, score, task_keys, request.labels)
    misses.read_space_bar(responses)
    withheld = misses.read_withholding(responses, request.missing, findings)
    responses.response[coded_score] = -1
    misses.mark_misses(responses, request.missing, timed_out, findings)
    stray = mark_strays(responses, task_keys, findings)

    score = feedback.settle_scores(responses, findings)
    feedback.settle_feedback(responses, score, rewarded & ("outcome" in trials), findings)
    trials = trials.assign(**responses.words.typed())
    if (responses.answer < 0).all():
        trials = trials.drop(columns="correct_response", errors="ignore")

    missed = responses.response < 0
    untimed = (timed_out | withheld) & ~missed
    kept = (
        np.ones(len(trials), bool) if min_rt is None else ~times.too_fast(trials, min_rt, untimed, findings)
    )
    if "rt" in trials:
        trials["rt"] = trials["rt"].mask(untimed | missed)
    if count := (missed & kept).sum():
        findings.left_out("misses", f"{count:,} of {kept.sum():,} trials were missed (no response).", count)
    strays = pd.DataFrame({"participant": trials["participant"][stray & kept], "strays": 1})
    return trials if kept.all() else trials[kept], strays


def _confirm_feedback(
    trials: pd.DataFrame, score: np.ndarray, rewarded: np.ndarray, request: Request
) -> pd.DataFrame:
    """See that the column that was found by its name, or else the score, is what people were shown."""
    if "outcome" not in trials:
        feedback.check_no_other_feedback(trials, score)
        return trials
    name = next(iter(request.roles["outcome"]))
    if feedback.check_outcome_column(trials, name, score, request.findings):
        feedback.check_everyone_has_outcomes(trials, name, score, rewarded)
        return trials
    del request.roles["outcome"]
    return trials.rename(columns={"outcome": name})


def _settle_second_stage(trials: pd.DataFrame, request: Request) -> None:
    """A trial that lacks its state or second response keeps its first."""
    timed_out = times.to_seconds(trials, "rt_2", request.units, request.findings)
    person = codes_of(trials, "participant")
    for role in {"state", "response_2"} & set(trials):
        words = Vocabulary(trials, [role], person, ())
        indices = words.columns[role]
        absent = words.among({*SILENCE, *request.missing, " ", "-1"} - request.labels)[indices]
        indices[absent | (timed_out & (role == "response_2"))] = -1
        trials[role] = words.typed()[role]
    lacking = trials["response_2"].isna()
    for role in {"rt_2", "outcome"} & set(trials):
        trials[role] = trials[role].mask(lacking)
    if count := (lacking & ~trials["response"].fillna("").str.lower().isin(SILENCE)).sum():
        request.findings.left_out(
            "misses", f"{count:,} trials have no second response, and so no outcome.", count
        )
