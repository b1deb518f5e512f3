"""`simulate`, `predict` and `discover`: a learner at given values, or at each person's fitted ones."""

from __future__ import annotations

from inspect import signature
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import pandas as pd

from inducta.errors import InputError
from inducta.files import PathLike
from inducta.learning import prediction, simulation
from inducta.learning.discovery import LASTING, LEVEL
from inducta.learning.learner import Learner
from inducta.learning.learners import LearnerLike
from inducta.learning.scoring import TrialScorer, scorer_for
from inducta.learning.taskfile import TaskLike, load_task
from inducta.learning.trials import TrialSource, as_trials, attach_record, read_trials
from inducta.options import option
from inducta.repeat import repeating
from inducta.workflow.models import get_models

if TYPE_CHECKING:
    from inducta.learning.discovery.result import Discovery
    from inducta.workflow.fitted import Fitted


def simulate(
    model: LearnerLike,
    participants: int | None = None,
    *,
    task: TaskLike | None = None,
    design: TrialSource | None = None,
    like: Fitted | None = None,
    seed: int = 0,
    jobs: int | None = None,
    **keywords: Any,
) -> pd.DataFrame:
    """Simulate participants in a task, or a twin for each of some real people.

    Parameters
    ----------
    model
        A learner, its name, or the Python file that defines it.
    participants
        How many to simulate, who join the task's groups in turn: by default 20, or as many as `like` has.
    task
        A task, its name or its file. By default it is the one that the learner was made for.
    design
        Trials, or their files. Each person gets a twin, in their own design and reward schedule.
    like
        A fit or its folder, whose values the participants have in place of the learner's defaults.
    seed
        The same seed gives the same trials.
    jobs
        How many cores to use; by default all. It does not change the result.
    **keywords
        Values of the learner's parameters; and the options of `read_trials`, for `design`.

    Returns
    -------
    pandas.DataFrame
        A trial table, whose `block_status` is "capped" where a block ran out of trials. Where twins' schedule
        came from is in ``record_of(table).notes``.

    Examples
    --------
    >>> trials = simulate("dual-rate", 3, task="reversal", alpha_neg=0.1)
    >>> len(trials)
    600
    """
    learner, reading = _learner_and_reading(model, keywords)
    if design is not None:
        if participants is not None:
            raise InputError(
                "With a design, each of its people gets one twin, so participants cannot be given."
            )
        _, scorer, values = _bound(learner, design, task, like, reading)
        scorer.check()
        twins = scorer.resample(values, seed, jobs)
        return attach_record(twins, scorer.record.assuming(scorer.replay))
    if idle := reading.keys() - {"outcome_range"}:
        raise InputError(f"The option {min(idle)} is for reading a design's trials, and none were given.")
    task = load_task(task or learner.usual_task)
    if like is None:
        count = 20 if participants is None else participants
        simulation.check_participants(count)
        learner, task = (
            learner.for_task(task),
            simulation.with_outcome_range(task, reading.get("outcome_range")),
        )
        return simulation.simulate_each(learner, np.tile(learner.defaults, (count, 1)), task, seed, jobs)
    from inducta.workflow.fitted import read_fitted

    fitted = read_fitted(like, learner.for_task(task))
    count = len(fitted.table) if participants is None else participants
    simulation.check_participants(count)
    values = fitted.table[fitted.model.names].to_numpy()[np.arange(count) % len(fitted.table)]
    task = simulation.with_outcome_range(task, {**fitted.settings, **reading}.get("outcome_range"))
    return simulation.simulate_each(fitted.model, values, task, seed, jobs)


def predict(
    model: LearnerLike,
    trials: TrialSource,
    *,
    task: TaskLike | None = None,
    like: Fitted | None = None,
    bids: PathLike | None = None,
    jobs: int | None = None,
    **keywords: Any,
) -> pd.DataFrame:
    """The trials, with what the learner expected on each after seeing that person's earlier ones.

    Parameters
    ----------
    model
        A learner, its name, or the Python file that defines it.
    task
        A task, its name or its file. Without it the task is worked out.
    like
        A fit or its folder. Each person then has their own fitted values, and the fit's outcome range holds.
    bids
        A folder into which the result is also written as BIDS events. The trials need an `onset`.
    jobs
        How many cores to use; by default all.
    **keywords
        Values of the learner's parameters, and the options of `read_trials`.

    Returns
    -------
    pandas.DataFrame
        The rows, with these columns. Logarithms are natural, and values are on the scale from 0 to 1.

        - `p_response`, `log_p_response`: the probability of the response, or of both (empty for a miss)
        - `p_choice`, with a response rule: the probability of the choice at whatever time. `p_response` is
          then the density of the choice at its time
        - `p_correct`: the probability of the right response, where that is known
        - `entropy`: of the probabilities of the responses
        - `surprise`, for right-or-wrong feedback: -log `p_response` if right, -log(1 - `p_response`) if wrong
        - the learner's own, such as `value` (of the choice, before the feedback) and `prediction_error`
        - for a learner that has rules: the likeliest `rule` in words, its probability `p_rule`, and 1 or 0
          for whether it holds (`rule_held`) and has just taken hold (`rule_onset`); see `discover`

    Examples
    --------
    >>> trials = pd.DataFrame({"response": [1, 1, 2], "outcome": [1, 0, 1]})
    >>> predict("q-learning", trials, alpha=0.5)["prediction_error"].tolist()
    [0.5, -0.75, 0.5]
    """
    learner, reading = _learner_and_reading(model, keywords)
    source = _numbered(trials) if isinstance(trials, pd.DataFrame) else trials
    trace = prediction.with_trace(*_bound(learner, source, task, like, reading), jobs)
    if bids is not None:
        from inducta.learning.events import write_events

        write_events(trace, bids)
    if isinstance(trials, pd.DataFrame):  # Its rows go back as they came.
        trace = trace.sort_index()
        trace.index = trials.index[trace.index]
    return trace


def discover(
    model: LearnerLike,
    trials: TrialSource,
    *,
    task: TaskLike | None = None,
    like: Fitted | None = None,
    level: float = LEVEL,
    lasting: int = LASTING,
    **keywords: Any,
) -> Discovery:
    """The rules that a learner finds in each person's trials, in words, and when each took hold.

    Parameters
    ----------
    model
        A learner that has `rules`, its name, or the Python file that defines it.
    trials
        A table or its files.
    task
        A task, its name or its file. Without it the task is worked out.
    like
        A fit or its folder. Each person then has their own fitted values.
    level, lasting
        A rule holds while its probability stays above `level` for at least `lasting` trials of one block.
    **keywords
        Values of the learner's parameters, and the options of `read_trials`.

    Returns
    -------
    Discovery
        It has the tables `summary`, `held` and `trials`, and the methods `likeliest`, `probabilities`,
        `plot` and `write`.

    Examples
    --------
    >>> trials = simulate("hierarchical-bayes", 1)
    >>> found = discover("hierarchical-bayes", trials)
    >>> found.likeliest(participant=1, block=3, trial=1)["rule"][0]
    'one of the shift mappings'
    """
    command = repeating("inducta.discover", discover, locals())
    from inducta.learning.discovery.result import Discovery

    learner, reading = _learner_and_reading(model, keywords)
    _, scorer, values = _bound(learner, trials, task, like, reading)
    scorer.check()
    found = Discovery(scorer, values, level, lasting, command)
    if not found.trials["rule"].count():
        raise InputError(
            f"{learner.name} has no rules to weigh in this task. Give one that lists structures "
            f"({option('task')}), or use a learner that finds its own, such as grammar-bayes."
        )
    return found


def _numbered(trials: pd.DataFrame) -> pd.DataFrame:
    """The frame with its rows numbered from 0. Named levels of its index become columns."""
    levels = [name for name in trials.index.names if name is not None and name not in trials]
    return (trials.reset_index(levels) if levels else trials).reset_index(drop=True)


def _learner_and_reading(model: LearnerLike, keywords: dict[str, Any]) -> tuple[Learner, dict[str, Any]]:
    """The learner with the keywords that are its parameters fixed, and the keywords that are for reading."""
    [learner] = get_models(model)
    if not isinstance(learner, Learner):
        raise InputError(f"{learner.name} is not a learner.")
    options = signature(read_trials).parameters.keys() - set(learner.names)
    reading = {name: value for name, value in keywords.items() if name in options and value is not None}
    return learner.fix(**{name: value for name, value in keywords.items() if name not in options}), reading


def _bound(
    learner: Learner, source: TrialSource, task: TaskLike | None, like: Fitted | None, reading: dict[str, Any]
) -> tuple[pd.DataFrame, TrialScorer, np.ndarray]:
    """The trials, the learner bound to them, and each person's values."""
    if like is None:
        trials = as_trials(source, task, **reading)
        learner = learner.for_data(trials)
        scorer = scorer_for(learner, trials, task)
        return trials, scorer, np.tile(learner.defaults, (len(scorer.participants), 1))
    from inducta.workflow.fitted import about, read_fitted

    trials = as_trials(source, task, **{**about(like).reused, **reading})
    fitted = read_fitted(like, learner.for_data(trials))
    by_person, values = fitted.for_scorer(scorer_for(fitted.model, trials, task))
    return trials, cast(TrialScorer, by_person), values
