"""Before an experiment: what a design can recover, and how many people it needs."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from inducta.errors import InputError
from inducta.fitting.comparison import DECISIVE
from inducta.fitting.fit import labelled
from inducta.fitting.power import Power, checked_sizes, power_table, selection_effects
from inducta.fitting.recovery import Recovery, recover_models, true_values
from inducta.learning.learner import Learner
from inducta.learning.simulation import simulate_each
from inducta.workflow.analysis import Fitted, read_values
from inducta.workflow.models import Data, Models, get_data, get_design, get_models

FACILITATION_POOL, SELECTION_POOL = 2_000, 100


def recover(
    models: Models,
    trials: Data | None = None,
    *,
    participants: int = 50,
    task: Any = None,
    like: Fitted | None = None,
    method: str = "ml",
    fixed: Mapping[str, float] | None = None,
    free: Iterable[str] = (),
    starts: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    cluster: str | None = None,
) -> Recovery:
    """Simulate people from each model, and fit every model to them.

    Parameters
    ----------
    trials
        Data whose design is used: each person gets a simulated twin, who sees the same stimuli.
    participants, task
        Otherwise, how many people to simulate, and in which task; by default Braun et al.'s.
    like
        A fit, or a table of parameter values, to take the true values from in place of the priors.

    The other options are those of `fit`.

    Returns
    -------
    Recovery
        `parameters` says how well each is recovered, and `confusion` which model is taken for which.
    """
    found = get_models(models, fixed, free)
    table, design = (None, get_design(found, task)) if trials is None else get_data(found, trials, task)
    return recover_models(
        found,
        design,
        participants=participants,
        table=table,
        like=None
        if like is None
        else {name: read_values(like, name, m) for name, m in labelled(found).items()},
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
    target: float = 0.8,
    alpha: float = 0.05,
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

    With one learner the goal is to show facilitation by a signed-rank test; its people have its default
    parameters. With several models it is to tell them apart; their people are drawn from the priors.

    Parameters
    ----------
    participants
        The sizes of experiment to try; by default from 4 to 100.
    target
        The power wanted.
    alpha
        The two-sided significance level of a facilitation test.
    pool
        How many people to simulate from each model; 2,000 for facilitation and otherwise 100.
    like
        A fit, such as that of a pilot study, or a table of parameter values, to draw the people from.

    The other options are those of `fit`.

    Returns
    -------
    Power
        `needed` gives the size for each effect, and `table` the power at every size.
    """
    found, tried = get_models(models, fixed, free), checked_sizes(participants)
    if not (0 < target < 1 and 0 < alpha < 1):
        raise InputError(f"target and alpha must lie between 0 and 1; got {target:g} and {alpha:g}.")
    if len(found) > 1:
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
        success = (
            "An experiment succeeds if the model that its people use has a protected exceedance probability "
            f"of at least {DECISIVE}."
        )
    elif isinstance(model := found[0], Learner):
        from inducta.workflow.facilitation import facilitation_effects

        pool, design = FACILITATION_POOL if pool is None else pool, get_design(found, task)
        if like is None:
            model = model.fix(**dict(zip(model.names, model.defaults, strict=True)))
        values = true_values(
            model, pool, seed, None if like is None else read_values(like, next(iter(labelled(found))), model)
        )
        effects = facilitation_effects(simulate_each(model, values, design, seed, jobs), design, alpha)
        success = (
            f"An experiment succeeds if a ratio is below 1 by a two-sided signed-rank test at {alpha:g}."
        )
    else:
        raise InputError(f"{model.name} is no learner, so name a second model to tell it apart from.")
    settings = {"models": ", ".join(labelled(found)), "pool": pool, "seed": seed}
    return Power(power_table(effects, tried, seed, jobs), target, success, settings)
