"""Fitting models to people's data."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from inducta.files import PathLike
from inducta.fitting.fit import Fit, fit_models
from inducta.learning.repeating import portable
from inducta.repeat import repeating
from inducta.workflow.models import Data, Models, get_data, get_models
from inducta.workflow.pilot import source_of


def fit(
    models: Models,
    trials: Data,
    method: str = "ml",
    *,
    task: Any = None,
    by: str | None = None,
    people: PathLike | pd.DataFrame | None = None,
    formula: str | Iterable[str] | None = None,
    correlated: bool = False,
    sweeps: int | None = None,
    fixed: Mapping[str, float] | None = None,
    free: Iterable[str] = (),
    starts: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    cluster: str | None = None,
    checkpoint: PathLike | None = None,
    **reading: Any,
) -> Fit:
    """Fit each model to each participant.

    Parameters
    ----------
    models
        One or several: a `Model`, a name, a learner's Python file, or a variant such as "rlwm(stick=0)".
    trials
        A table or its files.
    method
        "ml" for maximum likelihood, "map" for the posterior mode under each model's prior, or
        "hierarchical" for the posterior median in a joint model of the group and its people.
    task
        The learners' task or its file. By default it is worked out from the data.
    by
        A column of groups or conditions. Each gets parameters, and a group prior, of its own. A
        hierarchical fit is paired, and gives reliabilities, if the column varies within people.
    people
        A table with a row for each participant, or its file, whose columns `formula` and `by` may name.
    formula
        One or several, such as "alpha ~ age + group * drug", for a hierarchical fit.
    correlated
        Whether a hierarchical fit estimates the correlations between parameters.
    sweeps
        The most that a hierarchical fit's sampler may take; 100,000 by default. It stops once it has
        converged.
    fixed, free
        Parameters to hold at values, and to estimate, as NAME or MODEL.NAME.
    starts
        Random starting points for each person. By default there are 10, and more where rival optima appear.
    seed
        With a participant's id, it decides all of that person's random numbers.
    jobs, cluster
        How many cores to use, or a Dask scheduler's address. Neither changes the results.
    checkpoint
        A folder that keeps each finished person's results, so that a repeated call resumes.
    **reading
        The options of `read_trials`, such as `columns`, `where`, `outcome_range` and `features`.

    Returns
    -------
    Fit
        Its `table` has a row for each participant and model. Intervals, draws, the comparison and the
        report are computed when they are first used.

    Examples
    --------
    >>> trials = inducta.simulate("q-learning", 3, task="reversal", alpha=0.4, beta=6)
    >>> fit = inducta.fit("q-learning", trials)
    >>> fit.table[["participant", "status"]].to_numpy().tolist()
    [['1', 'ok'], ['2', 'ok'], ['3', 'ok']]
    >>> print(fit.cautions[0])
    With 3 participants, fewer than 10, the results say little about people in general.
    """
    command = repeating("inducta.fit", fit, portable(locals()))
    found = get_models(models, fixed, free)
    table, loaded_task = get_data(found, trials, task, **reading)
    result = fit_models(
        found,
        table,
        loaded_task,
        method=method,
        by=by,
        people=people,
        formula=formula,
        correlated=correlated,
        sweeps=sweeps,
        starts=starts,
        seed=seed,
        jobs=jobs,
        cluster=cluster,
        checkpoint=checkpoint,
    )
    return replace(result, source=source_of(trials, task, reading), command=command)
