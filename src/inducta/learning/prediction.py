"""What a learner expects on each of people's trials."""

import numpy as np
import pandas as pd

from inducta.learning.encoding import row_error
from inducta.learning.engine.drivers import ENTROPY, LOG_P_RESPONSE, OBSERVED, P_CORRECT, P_OTHERS
from inducta.learning.learners import LearnerLike, get_learner
from inducta.learning.scoring import scorer_for
from inducta.learning.taskfile import TaskLike
from inducta.learning.trials import as_trials


def predict(
    model: LearnerLike,
    trials: pd.DataFrame,
    *,
    task: TaskLike | None = None,
    jobs: int | None = None,
    **parameters: float,
) -> pd.DataFrame:
    """The trials, with what the learner expected on each after seeing that person's earlier ones.

    Parameters
    ----------
    model
        A learner, its name, or the Python file that defines it.
    task
        A task or its file. Without it the task is worked out, and `attrs["notes"]` says what was assumed.
    **parameters
        Values in place of the learner's defaults.

    Returns
    -------
    pandas.DataFrame
        The rows in their order. Each added column holds before the trial's feedback; logarithms are natural.

        - `p_response`, `log_p_response`: the probability of the response given (empty for a miss)
        - `p_correct`: the probability of the right response, where that is known
        - `entropy`: of the probabilities of the responses
        - `surprise`: -log `p_response` if it was right, and -log(1 - `p_response`) if wrong
        - `p_<structure>`, for Bayesian learners: the posterior over structures
    """
    learner, trials = get_learner(model).fix(**parameters), as_trials(trials)
    scorer = scorer_for(learner, trials, task)
    trace = scorer.trace(np.tile(learner.defaults, (len(scorer.participants), 1)), jobs=jobs)
    scorer.check(None if dict(zip(learner.names, learner.defaults, strict=True)).get("lapse") else trace)
    if (failed := np.isnan(trace[:, P_OTHERS])).any():
        cause = f"with these parameters, {learner.name} gives no response any probability."
        raise row_error(scorer.table, int(failed.argmax()), cause)
    log_p = trace[:, LOG_P_RESPONSE]
    with np.errstate(divide="ignore"):
        surprise = 0.0 - np.where(scorer.data.correct | ~scorer.scored, log_p, np.log(trace[:, P_OTHERS]))
    columns = {
        "p_response": np.exp(log_p),
        "log_p_response": log_p,
        "p_correct": trace[:, P_CORRECT],
        "entropy": trace[:, ENTROPY],
        "surprise": surprise,
    } | dict(zip(learner.observed(scorer.task), trace[:, OBSERVED:].T, strict=True))
    place = np.empty_like(scorer.order)
    place[scorer.order] = np.arange(len(place))
    result = trials.assign(**{name: column[place] for name, column in columns.items()})
    result.attrs["notes"] = [*trials.attrs.get("notes", ()), *scorer.notes]
    return result
