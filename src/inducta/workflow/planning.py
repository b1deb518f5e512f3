"""Before an experiment: what a design can recover."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from inducta.errors import InputError
from inducta.fitting.fit import labelled
from inducta.fitting.model import Model
from inducta.fitting.recovery import Recovery, recover_models
from inducta.fitting.setting import Setting
from inducta.learning.repeating import portable
from inducta.repeat import repeating
from inducta.workflow.fitted import Fitted, about, name_of, read_fitted
from inducta.workflow.models import Data, Models, get_data, get_models, get_task


def recover(
    models: Models,
    trials: Data | None = None,
    *,
    participants: int | None = None,
    task: Any = None,
    like: Fitted | None = None,
    method: str = "ml",
    fixed: Mapping[str, float] | None = None,
    free: Iterable[str] = (),
    starts: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    cluster: str | None = None,
    **reading: Any,
) -> Recovery:
    """Simulate people from each model, and fit every model to them.

    Parameters
    ----------
    models
        One or several, as `fit` takes them.
    trials
        Data whose design is used: each person gets a simulated twin, in that person's design and schedule.
    participants
        How many people to simulate: by default one for each person in `trials`, or else 50. With `trials`,
        people's designs are used in turn.
    task
        The learners' task. Without `trials` it is their usual one by default.
    like
        A fit, or a table of parameter values, to take the true values from in place of the priors. A twin
        gets its own person's, if the ids match. The fit's outcome range is reused, unless one is given.
    method, fixed, free, starts, seed, jobs, cluster
        As for `fit`.
    **reading
        The options of `read_trials`, for `trials`.

    Returns
    -------
    Recovery
        `parameters` says how well each is recovered, and `confusion` which model is taken for which.

    References
    ----------
    Wilson & Collins (2019). Ten simple rules for the computational modeling of behavioral data. *eLife*.

    Examples
    --------
    Six people are too few for a verdict.

    >>> recovery = inducta.recover("q-learning", task="reversal", participants=6)
    >>> recovery.parameters[["parameter", "verdict"]].to_numpy().tolist()
    [['alpha', 'undecided'], ['beta', 'undecided']]
    """
    command = repeating("inducta.recover", recover, portable(locals()))
    found = get_models(models, fixed, free)
    setting = setting_for(found, trials, task, like, reading)
    found, values = as_fitted(like, found, setting)
    options: dict[str, Any] = {"method": method, "starts": starts, "jobs": jobs, "cluster": cluster}
    recovery = recover_models(found, setting, participants=participants, like=values, seed=seed, **options)
    settings = recovery.settings if like is None else {**recovery.settings, "like": name_of(like)}
    return replace(recovery, settings=settings, command=command)


def setting_for(
    models: Sequence[Model], trials: Data | None, task: Any, like: Fitted | None, reading: Mapping[str, Any]
) -> Setting:
    """The design of the trials, or else the task; with the outcome range of the fit, unless one is given."""
    reused = {} if like is None else about(like).reused
    if trials is None:
        refuse_idle("is for reading trials, and none were given", **reading)
        return Setting(get_task(models, task, reused.get("outcome_range")))
    given = {name: value for name, value in reading.items() if value is not None}
    return twins_of(models, *get_data(models, trials, task, **{**reused, **given}))


def twins_of(models: Sequence[Model], table: pd.DataFrame, task: Any) -> Setting:
    return Setting(task, table, lambda twins, settings: get_data(models, twins, task, **settings)[0])


def as_fitted(
    like: Fitted | None, models: Sequence[Model], setting: Setting
) -> tuple[list[Model], list[pd.DataFrame] | None]:
    """The models as they were fitted, and each one's fitted values if there is a fit."""
    if like is None:
        return [setting.suit(model) for model in models], None
    fitted = [read_fitted(like, setting.suit(model), label) for label, model in labelled(models).items()]
    return [each.model for each in fitted], [each.table for each in fitted]


def refuse_idle(reason: str, **options: object) -> None:
    """Refuse any of these options that was given, since it could have no effect."""
    for name, value in options.items():
        if value is not None:
            raise InputError(f"The option {name} {reason}.")
