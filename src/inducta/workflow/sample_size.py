"""Before an experiment: how many people it needs."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from inducta.errors import InputError, counted
from inducta.fitting.comparison import DECISIVE
from inducta.fitting.effects import RELIABILITY, Plan, parameter_effects
from inducta.fitting.fit import labelled, record_with_notes
from inducta.fitting.model import Model
from inducta.fitting.power import Effect, Power, checked_sizes, power_table, selection_effects
from inducta.fitting.recovery import recover_models
from inducta.fitting.reports.settings import model_settings
from inducta.fitting.runner import Runner
from inducta.fitting.setting import Setting
from inducta.fitting.true_values import SPREAD, describe_spread, spread_values, true_values
from inducta.learning.learner import Learner
from inducta.learning.repeating import portable
from inducta.repeat import repeating
from inducta.report.intervals import FEW_PEOPLE
from inducta.workflow.fitted import Fitted, about, cautions_of, fitted_table, name_of, read_fitted
from inducta.workflow.models import Data, Models, get_models
from inducta.workflow.pilot import pilot_data
from inducta.workflow.planning import as_fitted, refuse_idle, setting_for, twins_of

EFFECT_POOL, FACILITATION_POOL, SELECTION_POOL = 500, 2_000, 100
ALPHA = 0.05
_LIKE_FIT = "People have the fitted values of the fit that was given."


@dataclass(frozen=True)
class _Goal:
    """What experiments may show, what counts as success, who the people are, and the options in force."""

    effects: Mapping[str, Effect]
    success: str
    people: str
    settings: Mapping[str, Any]


@dataclass(frozen=True)
class _Simulation:
    """The options that every goal shares. Those that were not given are None."""

    setting: Setting
    like: Fitted | None
    pool: int | None
    spread: float | None
    seed: int
    runner: Runner

    def size(self, usual: int) -> int:
        return usual if self.pool is None else self.pool

    def people(self, model: Model, usual_pool: int) -> tuple[Any, np.ndarray, str, dict[str, Any]]:
        """The model as it is simulated, a row of values for each person, how they differ, and the options."""
        model, pool = self.setting.suit(model), self.size(usual_pool)
        if self.like is not None:
            fitted = read_fitted(self.like, model)
            values = true_values(fitted.model, pool, self.seed, fitted.table)
            return fitted.model, values, _LIKE_FIT, {"pool": pool}
        spread = SPREAD if self.spread is None else self.spread
        values = spread_values(model, pool, self.seed, spread)
        return model, values, describe_spread(model, values, spread), {"spread": spread, "pool": pool}


def power(
    models: Models,
    trials: Data | None = None,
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
    **reading: Any,
) -> Power:
    """Find how many participants a design needs.

    With an `effect`, the goal is to find that one model's parameters depend on a term. Otherwise, with one
    learner, it is to show facilitation by a signed-rank test. In both, people differ round the model's
    defaults and the `fixed` values. With several models it is to tell them apart; their people are drawn from
    the priors.

    Parameters
    ----------
    models
        One or several, as `fit` takes them.
    trials
        Data whose design is planned for: the simulated people are twins of these.
    task
        The task to plan for. By default it is the design of `trials`, or that of the fit `like`, or else the
        learner's usual task.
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
    fixed, free, starts, seed, jobs, cluster
        As for `fit`.
    **reading
        The options of `read_trials`, for `trials`.

    Returns
    -------
    Power
        `needed` gives the size for each effect, and `table` the power at every size.

    Examples
    --------
    >>> plan = inducta.power("q-learning", task="reversal", effect={"alpha": 2}, participants=60, pool=20)
    >>> plan.needed["participants"].tolist()
    [60]
    """
    command = repeating("inducta.power", power, portable(locals()))
    found, tried = get_models(models, fixed, free), checked_sizes(participants)
    level = ALPHA if alpha is None else alpha
    if not (0 < target < 1 and 0 < level < 1):
        raise InputError(f"target and alpha must lie between 0 and 1; got {target:g} and {level:g}.")
    if like is not None:
        refuse_idle("cannot be used with like, whose people differ as they did in the fit", spread=spread)
    if term != "condition":
        refuse_idle("is for the term 'condition'", reliability=reliability)
    if not effect:
        refuse_idle("needs an effect", term=term)

    pilot = pilot_data(like, found) if like is not None and trials is None and task is None else None
    if pilot:
        refuse_idle("is for reading trials, and none were given", **reading)
    setting = twins_of(found, *pilot) if pilot else setting_for(found, trials, task, like, reading)
    simulation = _Simulation(setting, like, pool, spread, seed, Runner(jobs, cluster))
    if effect:
        refuse_idle("is for a search, and the power for an effect needs none", starts=starts)
        plan = Plan(effect, term or "group", RELIABILITY if reliability is None else reliability, level)
        goal = _effect(found, plan, simulation)
    elif len(found) > 1:
        reason = "is for the facilitation of one learner, and several were named"
        refuse_idle(reason, alpha=alpha, spread=spread)
        goal = _selection(found, starts, simulation)
    else:
        refuse_idle("is for fits, and the power of one learner needs none", starts=starts, cluster=cluster)
        goal = _facilitation(found[0], level, simulation)

    real = setting.real_people(setting.suit(found[0]))
    settings = {
        **model_settings(labelled([setting.suit(model) for model in found])),
        **setting.settings(real),
        **({} if like is None else {"like": name_of(like)}),
        **goal.settings,
        "target": target,
        "seed": seed,
    }
    table = power_table(goal.effects, tried, seed, jobs)
    record = record_with_notes([real], real.notes) if real else None
    cautions = _cautions(like, unasked=real is None and task is None, design=setting.words(real))
    people = f"{goal.people} {real.replay}" if real else goal.people
    return Power(
        table,
        target,
        success=goal.success,
        people=people,
        settings=settings,
        design=setting.words(real),
        cautions=cautions,
        record=record,
        command=command,
    )


def _effect(models: Sequence[Model], plan: Plan, simulation: _Simulation) -> _Goal:
    if len(models) > 1:
        raise InputError("The power for an effect is that of one model, and several were named.")
    model, values, people, settings = simulation.people(models[0], EFFECT_POOL)
    effects = parameter_effects(model, values, simulation.setting, plan, simulation.seed, simulation.runner)
    settings |= {"effect": ", ".join(effects), "significance level": plan.alpha}
    if plan.term == "condition":
        settings["reliability"] = plan.reliability
    return _Goal(effects, plan.success, people, settings)


def _selection(models: Sequence[Model], starts: int | None, simulation: _Simulation) -> _Goal:
    like, pool, runner = simulation.like, simulation.size(SELECTION_POOL), simulation.runner
    models, values = as_fitted(like, models, simulation.setting)
    options: dict[str, Any] = {"starts": starts, "jobs": runner.jobs, "cluster": runner.cluster}
    recovery = recover_models(
        models, simulation.setting, participants=pool, like=values, seed=simulation.seed, **options
    )
    success = (
        "An experiment succeeds if the model that its people use has a protected exceedance probability "
        f"of at least {DECISIVE}."
    )
    people = "People's parameters are drawn from each model's prior." if like is None else _LIKE_FIT
    return _Goal(selection_effects(recovery), success, people, {"pool": pool})


def _facilitation(model: Model, alpha: float, simulation: _Simulation) -> _Goal:
    from inducta.workflow.facilitation import facilitation_effects, simulate_pool

    if not isinstance(model, Learner):
        raise InputError(f"{model.name} is no learner, so give an effect, or a second model to tell it from.")
    learner, values, people, settings = simulation.people(model, FACILITATION_POOL)
    trials, task, measure = simulate_pool(
        learner, values, simulation.setting, simulation.seed, simulation.runner.jobs
    )
    success = (
        "An experiment succeeds if it shows facilitation: a ratio of one block's trials or errors to "
        f"another's that is below 1, by a two-sided signed-rank test at {alpha:g}."
    )
    return _Goal(
        facilitation_effects(trials, task, alpha, measure),
        success,
        people,
        {**settings, "significance level": alpha},
    )


def _cautions(like: Fitted | None, unasked: bool, design: str) -> list[str]:
    """`unasked` says that neither the user nor the fit chose the design."""
    if like is None:
        return ["The people's parameters are assumed, not measured. Other values may need another size."]
    cautions = []
    if unasked:
        cautions.append(f"The values given do not say which design they come from. {design}")
    table = fitted_table(like, "table")
    people = table.text("participant").nunique() if table.find("participant") else len(table.frame)
    if people < FEW_PEOPLE:
        cautions.append(f"The plan rests on {counted(people, 'participant')}, who may not be typical.")
    if about(like).settings.get("method") == "ml":
        cautions.append(
            "Maximum-likelihood estimates differ more than people do. A hierarchical fit is a better guide."
        )
    return cautions + [f"In the fit that this plan rests on: {sentence}" for sentence in cautions_of(like)]
