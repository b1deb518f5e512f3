"""What a learner expects on each of people's trials."""

from typing import Any

import numpy as np
import pandas as pd

from inducta.learning.discovery.courses import courses
from inducta.learning.discovery.holding import rule_columns
from inducta.learning.layout import row_error
from inducta.learning.learners import LearnerLike, get_learner
from inducta.learning.responses.times import no_times
from inducta.learning.scoring import TrialScorer, scorer_for
from inducta.learning.taskfile import TaskLike
from inducta.learning.trials import as_trials, attach_record


def predict(
    model: LearnerLike,
    trials: pd.DataFrame,
    *,
    task: TaskLike | None = None,
    jobs: int | None = None,
    **parameters: float,
) -> pd.DataFrame:
    """The trials with a learner's trace, at the same parameters for everyone; see `inducta.predict`."""
    trials = as_trials(trials)
    learner = get_learner(model).fix(**parameters).for_data(trials)
    scorer = scorer_for(learner, trials, task)
    return with_trace(trials, scorer, np.tile(learner.defaults, (len(scorer.participants), 1)), jobs)


def with_trace(
    trials: pd.DataFrame, scorer: TrialScorer, values: np.ndarray, jobs: int | None
) -> pd.DataFrame:
    """The trials that `scorer` was made of, with what its learner expected at each person's `values`."""
    learner = scorer.learner
    if scorer.lacks_times:
        raise no_times(learner)
    trace = scorer.trace(values, jobs, label=f"Following {learner.name}")
    lapsing = "lapse" in learner.names and values[:, learner.names.index("lapse") :: len(learner.names)].any()
    scorer.check(None if lapsing else trace)
    trace |= _rules_in(trace, scorer, values)
    others, log_p, second = (trace.pop(name) for name in ("p_others", "log_p_response", "log_p_response_2"))
    if (failed := np.isnan(others)).any():
        cause = f"with these parameters, {learner.name} gives no response any probability."
        raise row_error(scorer.table, int(failed.argmax()), cause)

    columns = {"p_response": np.exp(log_p), "log_p_response": log_p}
    log_p_choice = log_p
    if learner.response_rule:
        columns["p_choice"] = np.where(scorer.data.trials["response"] >= 0, 1 - others, np.nan)
        with np.errstate(divide="ignore", invalid="ignore"):
            log_p_choice = np.log(columns["p_choice"])
        second = np.where(np.isnan(scorer.data.trials["rt_2"]), np.nan, second)
    if scorer.task.states:
        columns["p_response_2"] = np.where(scorer.scored, np.exp(second), np.nan)
    columns |= {name: trace.pop(name) for name in ("p_correct", "entropy")}
    if scorer.task.outcomes is None:
        with np.errstate(divide="ignore"):
            told = scorer.data.trials["outcome"]
            columns["surprise"] = 0.0 - np.select(
                [told == 1, told == 0], [log_p_choice, np.log(others)], np.nan
            )
    place = np.empty_like(scorer.order)
    place[scorer.order] = np.arange(len(place))
    added = {name: column[place] for name, column in (columns | trace).items()}
    # A column of the user's own is never replaced, but one of an earlier trace is.
    own = set() if "log_p_response" in trials else set(added) & set(trials)
    result = trials.assign(
        **{f"model_{name}" if name in own else name: column for name, column in added.items()}
    )
    return attach_record(result, scorer.record)


def _rules_in(trace: dict[str, np.ndarray], scorer: TrialScorer, values: np.ndarray) -> dict[str, Any]:
    """The columns on the likeliest rule, if the learner has rules in this task."""
    if scorer.learner.rules is None:
        return {}
    found = rule_columns(courses(scorer, values, trace), scorer.data.block, scorer.learner.rules.vague)
    return {name: found[name].values for name in found if name not in trace} if found["rule"].count() else {}
