"""Before an experiment: what a design can recover, and how many people it needs."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from inducta.errors import InputError
from inducta.fitting.comparison import DECISIVE
from inducta.fitting.fit import labelled
from inducta.fitting.model import Model
from inducta.fitting.people import SPREAD, describe_spread, spread_values, true_values
from inducta.fitting.population.planning import RELIABILITY, Plan, parameter_effects
from inducta.fitting.power import Power, checked_sizes, power_table, selection_effects
from inducta.fitting.recovery import Recovery, recover_models
from inducta.fitting.runner import Runner
from inducta.learning.learner import Learner
from inducta.learning.simulation import simulate_each
from inducta.workflow.fitted import Fitted, M, about, read_fitted
from inducta.workflow.models import Data, Models, get_data, get_design, get_models

EFFECT_POOL, FACILITATION_POOL, SELECTION_POOL = 500, 2_000, 100
ALPHA = 0.05
_LIKE_FIT = "People have the fitted values of the fit that was given."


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
    trials
        Data whose design is used: each person gets a simulated twin, in that person's design and schedule.
    participants
        How many people to simulate: by default one for each person in `trials`, or else 50. With `trials`,
        people's designs are used in turn.
    task
        The learners' task. Without `trials` it is Braun et al.'s by default.
    like
        A fit, or a table of parameter values, to take the true values from in place of the priors. A twin
        gets its own person's, if the ids match. The fit's outcome range is reused, unless one is given.
    **reading
        The options of `read_trials`, for `trials`.

    The other options are those of `fit`.

    Returns
    -------
    Recovery
        `parameters` says how well each is recovered, and `confusion` which model is taken for which.
    """
    found = get_models(models, fixed, free)
    reused = {} if like is None else about(like).reused
    if trials is None:
        _refuse_idle("is for reading trials, and none were given", **reading)
        table, design = None, get_design(found, task, reused.get("outcome_range"))
        found = [model.for_design(design) for model in found]
    else:
        given = {name: value for name, value in reading.items() if value is not None}
        table, design = get_data(found, trials, task, **{**reused, **given})
    values = None
    if like is not None:
        found, values = _like(like, found, table)
    return recover_models(
        found,
        design,
        participants=participants,
        table=table,
        like=values,
        reread=lambda twins, settings: get_data(found, twins, task, **settings)[0],
        method=method,
        starts=starts,
        seed=seed,
        jobs=jobs,
        cluster=cluster,
    )


def power(
    models: Models,
    *,
    task: Any = None,
    participants: int | Sequence[int] | None = None,
    effect: Mapping[str, float] | None = None,
    term: str | None = None,
    reliability: float | None = None,
    target: float = 0.8,
    alpha: float | None = None,
    spread: float | None = None,
    pool: int | None = None,
    like: Fitted | None = None,
    fixed: Mapping[str, float] | None = None,
    free: Iterable[str] = (),
    starts: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    cluster: str | None = None,
) -> Power:
    """How many participants a design needs.

    With an `effect`, the goal is to find that one model's parameters depend on a term. Otherwise, with one
    learner, it is to show facilitation by a signed-rank test. In both, people differ round the model's
    defaults and the `fixed` values. With several models it is to tell them apart; their people are drawn from
    the priors.

    Parameters
    ----------
    participants
        The sizes of experiment to try; by default from 4 to 100.
    effect
        The true change in some parameters, on the probit scale, as in ``{"alpha": 0.4}``.
    term
        What makes that change: "group" (the default), "condition" within people, or one standard deviation of
        a "covariate".
    reliability
        For a "condition", the correlation of people's true values between the two; 0.7 by default.
    target
        The power wanted.
    alpha
        The two-sided significance level of the test of an effect, or of facilitation; 0.05 by default.
    spread
        How much one model's people differ, as a share of the standard deviation of each parameter's prior
        on the probit scale; 0.5 by default. With 0 they are identical.
    pool
        How many people to simulate from each model; 500 for an effect, 2,000 for facilitation, otherwise 100.
    like
        A fit, such as that of a pilot study, or a table of parameter values, to draw the people from.

    The other options are those of `fit`.

    Returns
    -------
    Power
        `needed` gives the size for each effect, and `table` the power at every size.
    """
    found, tried = get_models(models, fixed, free), checked_sizes(participants)
    level = ALPHA if alpha is None else alpha
    if not (0 < target < 1 and 0 < level < 1):
        raise InputError(f"target and alpha must lie between 0 and 1; got {target:g} and {level:g}.")
    if like is not None:
        _refuse_idle("cannot be used with like, whose people differ as they did in the fit", spread=spread)
    settings: dict[str, Any] = {"models": ", ".join(labelled(found))}
    if term != "condition":
        _refuse_idle("is for the term 'condition'", reliability=reliability)
    if not effect:
        _refuse_idle("needs an effect", term=term)
    if effect:
        if len(found) > 1:
            raise InputError("The power for an effect is that of one model, and several were named.")
        _refuse_idle("is for a search, and the power for an effect needs none", starts=starts)
        plan = Plan(effect, term or "group", RELIABILITY if reliability is None else reliability, level)
        settings |= {"reliability": plan.reliability} if term == "condition" else {}
        design = get_design(found, task, None if like is None else about(like).reused.get("outcome_range"))
        pool = EFFECT_POOL if pool is None else pool
        model, values, people = _people(found[0].for_design(design), pool, seed, spread, like, settings)
        effects = parameter_effects(model, values, design, plan, seed, Runner(jobs, cluster))
        success = plan.success
    elif len(found) > 1:
        _refuse_idle(
            "is for the facilitation of one learner, and several were named", alpha=alpha, spread=spread
        )
        pool = SELECTION_POOL if pool is None else pool
        recovery = recover(
            found,
            participants=pool,
            task=task,
            like=like,
            starts=starts,
            seed=seed,
            jobs=jobs,
            cluster=cluster,
        )
        effects = selection_effects(recovery)
        people = "People's parameters are drawn from each model's prior." if like is None else _LIKE_FIT
        success = (
            "An experiment succeeds if the model that its people use has a protected exceedance probability "
            f"of at least {DECISIVE}."
        )
    elif isinstance(found[0], Learner):
        from inducta.workflow.facilitation import facilitation_effects

        _refuse_idle("is for fits, and the power of one learner needs none", starts=starts, cluster=cluster)
        pool, design = FACILITATION_POOL if pool is None else pool, get_design(found, task)
        learner, values, people = _people(found[0].for_design(design), pool, seed, spread, like, settings)
        effects = facilitation_effects(simulate_each(learner, values, design, seed, jobs), design, level)
        success = (
            f"An experiment succeeds if a ratio is below 1 by a two-sided signed-rank test at {level:g}."
        )
    else:
        raise InputError(
            f"{found[0].name} is no learner, so give an effect, or a second model to tell it from."
        )
    table = power_table(effects, tried, seed, jobs)
    return Power(table, target, success, people, {**settings, "pool": pool, "seed": seed})


def _people(
    model: M, pool: int, seed: int, spread: float | None, like: Fitted | None, settings: dict[str, Any]
) -> tuple[M, np.ndarray, str]:
    """The model as it is simulated, a row of values for each person, and a sentence on how they differ."""
    if like is not None:
        fitted = read_fitted(like, model)
        return fitted.model, true_values(fitted.model, pool, seed, fitted.table), _LIKE_FIT
    settings["spread"] = SPREAD if spread is None else spread
    values = spread_values(model, pool, seed, settings["spread"])
    return model, values, describe_spread(model, values, settings["spread"])


def _like(
    like: Fitted, models: Sequence[Model], table: pd.DataFrame | None
) -> tuple[list[Model], list[pd.DataFrame]]:
    """The models as they were fitted, and each one's fitted values."""
    fitted = [
        read_fitted(like, model if table is None else model.for_data(table), label)
        for label, model in labelled(models).items()
    ]
    return [each.model for each in fitted], [each.table for each in fitted]


def _refuse_idle(reason: str, **options: object) -> None:
    """Refuse any of these options that was given, since it could have no effect."""
    for name, value in options.items():
        if value is not None:
            raise InputError(f"The option {name} {reason}.")
